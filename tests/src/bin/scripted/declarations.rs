//! Reads words and declarations from the few forms that test projects are written in: one
//! declaration a line, nested by indentation.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Namespace,
    Class,
    Interface,
    Method,
    Constructor,
    Property,
    Field,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Word<'a> {
    pub(crate) uri: &'a str,
    pub(crate) text: &'a str,
    pub(crate) line: usize,
    /// In UTF-16 units.
    pub(crate) column: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Declaration<'a> {
    pub(crate) name: Word<'a>,
    pub(crate) form: Form,
    /// Its first line, trimmed.
    pub(crate) header: &'a str,
    /// The word before its name.
    pub(crate) result: &'a str,
    indent: usize,
    pub(crate) last_line: usize,
    last_column: usize,
}

impl Word<'_> {
    pub(crate) fn end(&self) -> usize {
        self.column + self.text.encode_utf16().count()
    }

    pub(crate) fn range(&self) -> Value {
        range((self.line, self.column), (self.line, self.end()))
    }

    pub(crate) fn location(&self) -> Value {
        json!({ "uri": self.uri, "range": self.range() })
    }
}

impl Declaration<'_> {
    pub(crate) fn range(&self) -> Value {
        range((self.name.line, self.indent), (self.last_line, self.last_column))
    }

    pub(crate) fn holds(&self, word: &Word<'_>) -> bool {
        word.uri == self.name.uri && (self.name.line..=self.last_line).contains(&word.line) && *word != self.name
    }

    pub(crate) fn is_type(&self) -> bool {
        matches!(self.form, Form::Class | Form::Interface)
    }

    pub(crate) fn kind(&self) -> u8 {
        match self.form {
            Form::Namespace => 3,
            Form::Class => 5,
            Form::Method => 6,
            Form::Property => 7,
            Form::Field => 8,
            Form::Constructor => 9,
            Form::Interface => 11,
        }
    }
}

pub(crate) fn range(start: (usize, usize), end: (usize, usize)) -> Value {
    json!({ "start": { "line": start.0, "character": start.1 }, "end": { "line": end.0, "character": end.1 } })
}

/// The words outside comments.
pub(crate) fn words<'a>(uri: &'a str, text: &'a str) -> Vec<Word<'a>> {
    text.lines().enumerate().flat_map(|(number, line)| words_of_line(uri, number, line)).collect()
}

pub(crate) fn declarations<'a>(uri: &'a str, text: &'a str) -> Vec<Declaration<'a>> {
    let lines: Vec<&str> = text.lines().collect();
    let indent_of = |line: &str| line.len() - line.trim_start().len();
    let declaration = |(number, line): (usize, &&'a str)| {
        let (form, result, name) = declared(uri, number, line)?;
        let indent = indent_of(line);
        let is_inside = |later: &&&str| {
            form == Form::Namespace
                || later.trim().is_empty()
                || indent_of(later) > indent
                || indent_of(later) == indent && ["{", "}"].contains(&later.trim())
        };
        let inside: Vec<_> = lines[number + 1..].iter().take_while(is_inside).collect();
        let last_line = number + inside.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |at| at + 1);
        let last_column = lines[last_line].encode_utf16().count();
        Some(Declaration { name, form, header: line.trim(), result, indent, last_line, last_column })
    };
    lines.iter().enumerate().filter_map(declaration).collect()
}

fn words_of_line<'a>(uri: &'a str, line: usize, text: &'a str) -> Vec<Word<'a>> {
    let code = text.split("//").next().unwrap().split('#').next().unwrap();
    let word = |text: &'a str| {
        let column = code[..text.as_ptr() as usize - code.as_ptr() as usize].encode_utf16().count();
        Word { uri, text, line, column }
    };
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|text| !text.is_empty()).map(word).collect()
}

fn declared<'a>(uri: &'a str, number: usize, line: &'a str) -> Option<(Form, &'a str, Word<'a>)> {
    let end = line.find(['(', '{', '=', ';', ':']).unwrap_or(line.len());
    let words = words_of_line(uri, number, &line[..end]);
    let keywords =
        [("namespace", Form::Namespace), ("class", Form::Class), ("interface", Form::Interface), ("def", Form::Method)];
    for (keyword, form) in keywords {
        if let Some(at) = words.iter().position(|word| word.text == keyword) {
            return Some((form, "", *words.get(at + 1)?));
        }
    }
    let [.., result, name] = words[..] else { return None };
    let form = match line[end..].chars().next()? {
        '(' if words.len() == 2 => Form::Constructor,
        '(' => Form::Method,
        '{' => Form::Property,
        _ => Form::Field,
    };
    (words[0].text == "public").then_some((form, result.text, name))
}

//! This file reads a name path from the text that an agent has typed.

use symbridge_base::error::{self, Code};
use symbridge_base::wildcard::Wildcard;

use super::pattern::NamePath;
use super::segment::{Segment, is_name_char, is_operator};

/// The longest path that is read.
const MAX_BYTES: usize = 2000;
/// Each of these parts two names, so that a name can be pasted from code: `Cart.Add`, `Cart::add` or `Shop\Cart`.
const SEPARATORS: [&str; 4] = ["/", "::", ".", "\\"];
const OPENERS: [char; 3] = ['<', '(', '['];
const OPERATOR_SYMBOLS: &str = "+-*/%&|^!~<>=";

impl NamePath {
    /// Reads the argument of a tool call. The error says how to write one.
    pub fn read(text: &str) -> error::Result<Self> {
        Self::parse(text).map_err(|problem| {
            Code::InvalidArgument.error(format!(
                "the name path cannot be read: {problem}. Write it like Method, Class/Method[1] or Method(int, string)"
            ))
        })
    }

    /// Reads `text`, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if text.len() > MAX_BYTES {
            return Err("it is too long");
        }
        let mut parser = Parser { rest: text.trim() };
        let is_absolute = parser.skip_separator();

        let mut segments = Vec::new();
        while !parser.rest.is_empty() {
            segments.push(parser.segment()?);
            if !parser.skip_separator() && !parser.rest.is_empty() {
                return Err("text follows a closing bracket");
            }
        }
        let leaf = segments.pop().ok_or("it holds no name")?;
        Ok(Self { is_absolute, outer: segments, leaf })
    }
}

/// Each method reads one thing from the start of `rest`, and moves past it.
struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    /// Returns whether there was a separator to skip.
    fn skip_separator(&mut self) -> bool {
        for separator in SEPARATORS {
            if let Some(after) = self.rest.strip_prefix(separator) {
                self.rest = after;
                return true;
            }
        }
        false
    }

    /// Reads a name, plain or in backticks, with all the brackets after it.
    fn segment(&mut self) -> Result<Segment, &'static str> {
        let mut segment = match self.rest.strip_prefix('`') {
            Some(quoted) => {
                self.rest = quoted;
                Segment { name: self.quoted_name()?, ..Segment::default() }
            }
            None => self.plain_name(),
        };
        if segment.name.is_empty() {
            return Err("a name is missing");
        }

        while let Some(opener) = self.rest.trim_start().chars().next()
            && OPENERS.contains(&opener)
        {
            let items = self.bracketed_items()?;
            match (opener, items.as_slice()) {
                // `Repo<>` has no item, and stands for one type argument.
                ('<', _) => segment.type_arguments = Some(items.len().max(1)),
                ('[', [number]) if number.parse::<u32>().is_ok() => segment.overload = number.parse().ok(),
                // Empty square brackets, as in `this[]`, say nothing about the parameters, and so fit any.
                ('[', []) => {}
                // An indexer has its parameters in square brackets: `this[int]`.
                _ => segment.parameters = Some(items),
            }
        }
        Ok(segment)
    }

    /// Reads a name that is not in backticks. The `*` of `operator *` is no wildcard.
    fn plain_name(&mut self) -> Segment {
        let length = operator_length(self.rest).unwrap_or_else(|| plain_length(self.rest));
        let (name, rest) = self.rest.split_at(length);
        self.rest = rest;

        let mut segment = Segment { name: name.trim().to_owned(), ..Segment::default() };
        if name.contains(['*', '?']) && !is_operator(name) {
            segment.wildcard = Some(Wildcard::new(&segment.name));
        }
        segment
    }

    /// Reads up to the closing backtick. Two backticks stand for one.
    fn quoted_name(&mut self) -> Result<String, &'static str> {
        let mut name = String::new();
        loop {
            let (part, after) = self.rest.split_once('`').ok_or("a backtick is not closed")?;
            name.push_str(part);
            let Some(after_second) = after.strip_prefix('`') else {
                self.rest = after;
                return Ok(name);
            };
            name.push('`');
            self.rest = after_second;
        }
    }

    /// Reads a pair of brackets, and returns the comma-separated items in it.
    fn bracketed_items(&mut self) -> Result<Vec<String>, &'static str> {
        let text = self.rest.trim_start();
        let mut items = Vec::new();
        // The first item begins after the opening bracket.
        let mut item_start = 1;
        let mut depth = 0;
        for (at, c) in text.char_indices() {
            match c {
                '<' | '(' | '[' | '{' => depth += 1,
                // The arrow of a function type, `=>` or `->`, closes nothing.
                '>' if text[..at].ends_with(['=', '-']) => {}
                '>' | ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            let ends_item = depth == 0 || (depth == 1 && c == ',');
            if ends_item {
                items.push(text[item_start..at].trim().to_owned());
                item_start = at + 1;
            }
            if depth == 0 {
                self.rest = &text[item_start..];
                return Ok(if items == [""] { Vec::new() } else { items });
            }
        }
        Err("a bracket is not closed")
    }
}

/// The length of `text` up to its first separator or opening bracket.
pub(super) fn plain_length(text: &str) -> usize {
    for (at, _) in text.char_indices() {
        let rest = &text[at..];
        if rest.starts_with(OPENERS) || SEPARATORS.iter().any(|separator| rest.starts_with(separator)) {
            return at;
        }
    }
    text.len()
}

/// The length of a leading `operator /` or `operator[]`, whose symbols would otherwise be syntax.
pub(super) fn operator_length(text: &str) -> Option<usize> {
    let symbols = text.strip_prefix("operator")?.trim_start();
    let length = match symbols.get(..2) {
        Some("()" | "[]") => 2,
        _ => symbols.find(|c| !OPERATOR_SYMBOLS.contains(c)).unwrap_or(symbols.len()),
    };
    // In `operator/Apply`, `operator` is a plain name.
    if length == 0 || symbols[length..].starts_with(is_name_char) {
        return None;
    }
    Some(text.len() - symbols.len() + length)
}

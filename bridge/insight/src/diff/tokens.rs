//! A text as the tokens that matter to what it does.

use symbridge_cache::index::Document;
use symbridge_cache::text::any_holds;
use symbridge_cache::text::words::is_word_char;

/// Comments that the compiler acts on.
const DIRECTIVES: [&str; 6] = ["#if", "#el", "#endif", "#define", "#undef", "//go:"];

#[derive(Hash)]
pub(crate) enum Token<'a> {
    Text(&'a str),
    /// How many blocks a line of Python is in.
    Depth(usize),
}

/// Each with its offset.
pub(crate) fn tokens(document: &Document) -> Vec<(u32, Token<'_>)> {
    let (text, outline, language) = (document.source.text(), &document.outline, document.grammar.language_name());
    let (mut tokens, mut prose) = (Vec::new(), outline.prose.iter().peekable());
    let (mut at, mut brackets, mut indents, mut line_start) = (0, 0_usize, vec![0], Some(0));
    while let Some(c) = text.get(at..).and_then(|rest| rest.chars().next()) {
        let (offset, literal) = (at as u32, prose.next_if(|it| it.start as usize <= at));
        let length = match literal {
            Some(span) => (span.end as usize).saturating_sub(at),
            None if is_word_char(c) => text[at..].find(|c| !is_word_char(c)).unwrap_or(text.len() - at),
            None => c.len_utf8(),
        };
        let token = text.get(at..at + length).unwrap_or_default();
        at += length;
        let is_comment = literal.is_some_and(|it| any_holds(&outline.comments, it.start));
        if literal.is_none() && c.is_whitespace() {
            let is_continued = matches!(tokens.last(), Some((_, Token::Text("\\"))));
            line_start = if c == '\n' && brackets == 0 && !is_continued { Some(at) } else { line_start };
            let parts_words = language == "bash" && text[..offset as usize].ends_with(|c: char| !c.is_whitespace());
            tokens.extend(
                (parts_words && c == ' ' && !text[at..].trim_start_matches(' ').starts_with(['#', '\n', '\r']))
                    .then_some((offset, Token::Text(" "))),
            );
            continue;
        } else if is_comment
            && !(DIRECTIVES.iter().any(|it| token.starts_with(it)) && matches!(language, "csharp" | "go"))
        {
            continue;
        }
        if let Some(start) = line_start.take().filter(|_| matches!(language, "python" | "ruby" | "bash" | "elixir")) {
            let indent = offset as usize - start;
            indents.retain(|&it| it < indent);
            indents.push(indent);
            tokens.push((offset, if language == "python" { Token::Depth(indents.len()) } else { Token::Text("\n") }));
        }
        match token {
            "(" | "[" | "{" => brackets += usize::from(token != "{" || language == "python"),
            ")" | "]" | "}" => {
                brackets = brackets.saturating_sub(usize::from(token != "}" || language == "python"));
                // A formatter adds a last comma, on a line of its own. `(a,)` is a tuple.
                let is_own_line = |comma: u32| text[comma as usize..at].contains('\n');
                tokens.pop_if(|(at, last)| matches!(last, Token::Text(",")) && (token == "}" || is_own_line(*at)));
            }
            _ => {}
        }
        // Line by line, so that CRLF and LF in a string are the same.
        tokens.extend(token.lines().map(|line| (offset, Token::Text(line))));
    }
    tokens
}

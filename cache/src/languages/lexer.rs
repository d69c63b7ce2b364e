//! A rough lexer for languages of the C family, for text that a grammar is not shown or takes whole.

use crate::outliner::Collector;
use crate::text::Span;
use crate::text::words::is_word_char;

/// The quote, a delimiter of up to 16 characters, and the parenthesis: `"delimiter(`.
const MAX_RAW_OPENING_BYTES: usize = 18;

/// A word, a number, a string, a comment, `::`, or any other single character.
#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) text: &'t str,
    pub(super) span: Span,
    /// How many lines have ended since the last token, other than by an escaped line end. The first
    /// token counts one more, since it begins a line.
    pub(super) breaks_before: usize,
}

impl Token<'_> {
    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    fn is_prose(&self) -> bool {
        self.is_comment() || self.text.starts_with(['"', '\''])
    }
}

/// The tokens of `text`, in order.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        // A backslash between tokens continues its line, so it is skipped, and its line end is not counted.
        let rest = text[at..].trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\\' | '\u{feff}'));
        let start = text.len() - rest.len();
        let breaks = text[at..start].split_inclusive('\n').filter(|line| line.ends_with('\n') && !line.contains('\\'));
        let breaks_before = breaks.count() + usize::from(at == 0);
        at = start + token_length(&text[..start], rest)?;
        Some(Token { text: &text[start..at], span: Span::new(start, at), breaks_before })
    })
}

/// How a token changes the depth of parentheses and braces.
pub(super) fn bracket_step(token: &str) -> isize {
    match token {
        "(" | "{" => 1,
        ")" | "}" => -1,
        _ => 0,
    }
}

/// Overwrites `tokens` with spaces in a copy of their text.
pub(super) fn blank(tokens: &[Token<'_>], masked: &mut [u8]) {
    for token in tokens {
        masked[token.span.range()].fill(b' ');
    }
}

/// Marks the strings and comments in `span` as prose.
pub(super) fn add_prose_within(cx: &mut Collector<'_>, span: Span) {
    for token in tokens(span.of(cx.source())).filter(Token::is_prose) {
        cx.add_prose(token.span.shifted(span.start));
    }
}

/// The length of the token that `text` begins with, or `None` if `text` is empty. `before` is the text before it, which
/// tells whether a quote opens a raw string.
fn token_length(before: &str, text: &str) -> Option<usize> {
    let length = match text.chars().next()? {
        '/' if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
        '/' if text.starts_with("/*") => length_through(text, 2, "*/"),
        ':' if text.starts_with("::") => 2,
        // `R"(...)"` is a raw string of C++.
        '"' if before.ends_with('R') => raw_string_length(text).unwrap_or_else(|| quoted_length(text, '"')),
        quote @ ('"' | '\'') => quoted_length(text, quote),
        first if is_word_char(first) => {
            // An apostrophe in a number separates digits.
            let goes_on = |c: char| is_word_char(c) || (c == '\'' && first.is_ascii_digit());
            text.find(|c| !goes_on(c)).unwrap_or(text.len())
        }
        other => other.len_utf8(),
    };
    Some(length)
}

/// The length of `text` through the first `end` after `from`, or all of it if there is none.
fn length_through(text: &str, from: usize, end: &str) -> usize {
    text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
}

/// The length of C++'s `"delimiter(...)delimiter"`.
fn raw_string_length(text: &str) -> Option<usize> {
    let open = text.bytes().take(MAX_RAW_OPENING_BYTES).position(|byte| byte == b'(')?;
    let delimiter = &text[1..open];
    Some(length_through(text, open, &format!("){delimiter}\"")))
}

/// The length of a string or character. One that is not closed ends with its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if is_escaped {
            // A backslash escapes both characters of a CRLF.
            is_escaped = c == '\r';
        } else if c == quote {
            return at + 1;
        } else if c == '\n' {
            return at;
        } else {
            is_escaped = c == '\\';
        }
    }
    text.len()
}

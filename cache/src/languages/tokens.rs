//! A rough lexer for languages of the C family, for text that a grammar is not shown or takes whole.

use crate::syntax::outliner::Outliner;
use crate::text::Span;
use crate::text::words::is_word_char;

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) text: &'t str,
    pub(super) span: Span,
    /// The line ends since the last token, other than escaped ones. The first token has one.
    pub(super) breaks_before: usize,
}

impl Token<'_> {
    fn is_prose(&self) -> bool {
        self.is_comment() || self.text.starts_with(['"', '\''])
    }

    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\\' | '\u{feff}'));
        let start = text.len() - rest.len();
        let breaks = text[at..start].split_inclusive('\n').filter(|line| line.ends_with('\n') && !line.contains('\\'));
        let breaks_before = breaks.count() + usize::from(at == 0);
        at = start + token_length(rest, text[..start].ends_with('R'))?;
        Some(Token { text: &text[start..at], span: Span::new(start, at), breaks_before })
    })
}

fn token_length(text: &str, may_be_raw: bool) -> Option<usize> {
    let through = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
    let raw_opening = || text.bytes().take(18).position(|byte| byte == b'(');
    Some(match text.chars().next()? {
        '/' if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
        '/' if text.starts_with("/*") => through(2, "*/"),
        ':' if text.starts_with("::") => 2,
        '"' if may_be_raw && let Some(open) = raw_opening() => through(open, &format!("){}\"", &text[1..open])),
        quote @ ('"' | '\'') => {
            let mut is_escaped = false;
            let is_end = |c: char| {
                let is_end = !is_escaped && (c == quote || c == '\n');
                is_escaped = if is_escaped { c == '\r' } else { c == '\\' };
                is_end
            };
            text[1..].find(is_end).map_or(text.len(), |at| at + 1 + usize::from(text[at + 1..].starts_with(quote)))
        }
        first if is_word_char(first) => {
            // An apostrophe in a number separates digits.
            text.find(|c| !(is_word_char(c) || c == '\'' && first.is_ascii_digit())).unwrap_or(text.len())
        }
        other => other.len_utf8(),
    })
}

pub(super) fn bracket_step(token: &str) -> isize {
    match token {
        "(" | "{" => 1,
        ")" | "}" => -1,
        _ => 0,
    }
}

/// Marks the strings and comments in `span` as prose.
pub(super) fn add_prose_within(cx: &mut Outliner<'_>, span: Span) {
    for token in tokens(span.of(cx.source())).filter(Token::is_prose) {
        cx.add_prose(Span { start: span.start + token.span.start, end: span.start + token.span.end });
    }
}

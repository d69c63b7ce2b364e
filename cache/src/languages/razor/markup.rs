//! Finds the end of an HTML element that stands among C# code.

use super::literals::{end_of_literal, end_of_next};

/// The elements that HTML never closes.
const VOID_ELEMENTS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

/// The end of the element or HTML comment whose `<` is at `start`, or `None` if it is never closed.
pub(super) fn end_of_element(text: &[u8], start: usize) -> Option<usize> {
    if text[start..].starts_with(b"<!--") {
        return end_of_next(text, start, "-->");
    }
    let name = name_at(text, start + 1);
    if VOID_ELEMENTS.iter().any(|void| void.as_bytes().eq_ignore_ascii_case(name)) {
        return end_of_tag(text, start);
    }

    // Only tags of the same name are counted, so it does not matter whether the others are closed.
    let mut open = 0_usize;
    let mut at = start;
    loop {
        at += memchr::memchr2(b'<', b'@', text.get(at..)?)?;
        match &text[at..] {
            [b'@', b'*', ..] => at = end_of_next(text, at + 2, "*@")?,
            [b'@', b'@', ..] => at += 2,
            [b'<', b'/', ..] if name_at(text, at + 2).eq_ignore_ascii_case(name) => {
                at = end_of_tag(text, at)?;
                open = open.saturating_sub(1);
            }
            [b'<', ..] if name_at(text, at + 1).eq_ignore_ascii_case(name) => {
                at = end_of_tag(text, at)?;
                if !text[..at].ends_with(b"/>") {
                    open += 1;
                }
            }
            _ => at += 1,
        }
        if open == 0 {
            return Some(at);
        }
    }
}

/// The name of a tag, which begins at `at`.
fn name_at(text: &[u8], at: usize) -> &[u8] {
    let rest = text.get(at..).unwrap_or_default();
    let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(byte)).count();
    &rest[..length]
}

/// The position just after the tag's `>`. One in an attribute's value, as in `@onclick="() => Add()"`,
/// does not count.
fn end_of_tag(text: &[u8], mut at: usize) -> Option<usize> {
    let mut open_quote = None;
    loop {
        let byte = *text.get(at)?;
        if text[at..].starts_with(b"@(") {
            at = end_of_parentheses(text, at + 1)?;
            continue;
        }
        match open_quote {
            Some(quote) if byte == quote => open_quote = None,
            None if byte == b'"' || byte == b'\'' => open_quote = Some(byte),
            None if byte == b'>' => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

/// The end of the C# expression whose `(` is at `at`.
fn end_of_parentheses(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0;
    loop {
        if let Some(end) = end_of_literal(text, at) {
            at = end;
            continue;
        }
        match text.get(at)? {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(at + 1),
            b')' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

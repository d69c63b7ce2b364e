//! Finds where C#'s comments, directives and literals end, so that the braces in them are not counted.
//!
//! A *hole* is the `{code}` in an interpolated string.

/// Strings that are nested deeper than this in each other's holes are read as if they had no holes.
const MAX_NESTING: usize = 16;
/// The length of `'\U0001F600'`.
const LONGEST_CHARACTER: usize = 12;

/// The end of the comment or directive that begins at `at`, if one does.
pub(super) fn end_of_comment(text: &[u8], at: usize) -> Option<usize> {
    match text.get(at..)? {
        [b'/', b'/', ..] | [b'#', ..] => Some(end_of_line(text, at)),
        [b'/', b'*', ..] => Some(end_of_next(text, at + 2, "*/").unwrap_or(text.len())),
        _ => None,
    }
}

/// The end of the string or character that begins at `at`, if one does.
pub(super) fn end_of_literal(text: &[u8], at: usize) -> Option<usize> {
    end_of_nested_literal(text, at, 0)
}

/// Where the line at `at` ends, before its line break.
pub(super) fn end_of_line(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// The end of the first `mark` from `at` on.
pub(super) fn end_of_next(text: &[u8], at: usize, mark: &str) -> Option<usize> {
    let distance = memchr::memmem::find(text.get(at..)?, mark.as_bytes())?;
    Some(at + distance + mark.len())
}

/// Like [`end_of_literal`], for a literal that stands inside `nesting` holes.
fn end_of_nested_literal(text: &[u8], at: usize, nesting: usize) -> Option<usize> {
    let may_have_holes = nesting < MAX_NESTING;
    let end = match text.get(at..)? {
        [b'\'', ..] => end_of_character(text, at)?,
        [b'"', b'"', b'"', ..] => end_of_raw_string(text, at),
        // The `$` of `$"""` is passed over. The caller then meets a plain raw string, whose holes cannot end it.
        [b'$', b'"', b'"', b'"', ..] => return None,
        [b'"', ..] => Quoted { is_verbatim: false, has_holes: false }.end(text, at + 1, nesting),
        [b'@', b'"', ..] => Quoted { is_verbatim: true, has_holes: false }.end(text, at + 2, nesting),
        [b'$', b'"', ..] => Quoted { is_verbatim: false, has_holes: may_have_holes }.end(text, at + 2, nesting),
        [b'$', b'@', b'"', ..] | [b'@', b'$', b'"', ..] => {
            Quoted { is_verbatim: true, has_holes: may_have_holes }.end(text, at + 3, nesting)
        }
        _ => return None,
    };
    Some(end)
}

fn end_of_character(text: &[u8], at: usize) -> Option<usize> {
    // The first character may be an escaped quote.
    let first_possible = if text.get(at + 1) == Some(&b'\\') { at + 3 } else { at + 2 };
    let closing = (first_possible..at + LONGEST_CHARACTER).find(|&candidate| text.get(candidate) == Some(&b'\''))?;
    Some(closing + 1)
}

/// The end of a string such as `"""text"""`, which closes with as many quotes as it opens with.
fn end_of_raw_string(text: &[u8], start: usize) -> usize {
    let opening = text[start..].iter().take_while(|&&byte| byte == b'"').count();
    let mut quotes = 0;
    for (at, &byte) in text.iter().enumerate().skip(start + opening) {
        quotes = if byte == b'"' { quotes + 1 } else { 0 };
        if quotes == opening {
            return at + 1;
        }
    }
    text.len()
}

/// A string that opens and closes with one `"`.
struct Quoted {
    is_verbatim: bool,
    has_holes: bool,
}

impl Quoted {
    /// The end of the string whose opening quote is just before `at`.
    fn end(&self, text: &[u8], mut at: usize, nesting: usize) -> usize {
        while at < text.len() {
            match &text[at..] {
                [b'"', b'"', ..] if self.is_verbatim => at += 2,
                [b'"', ..] => return at + 1,
                [b'\\', ..] if !self.is_verbatim => at += 2,
                // A string that is not closed yet must not swallow the members below it.
                [b'\n' | b'\r', ..] if !self.is_verbatim => return at,
                [b'{', b'{', ..] => at += 2,
                [b'{', ..] if self.has_holes => at = end_of_hole(text, at + 1, nesting),
                _ => at += 1,
            }
        }
        text.len()
    }
}

/// The end of the hole whose `{` is just before `at`.
fn end_of_hole(text: &[u8], mut at: usize, nesting: usize) -> usize {
    let mut depth = 0;
    while at < text.len() {
        if let Some(end) = end_of_nested_literal(text, at, nesting + 1) {
            at = end;
            continue;
        }
        match text[at] {
            b'{' => depth += 1,
            b'}' if depth == 0 => return at + 1,
            b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

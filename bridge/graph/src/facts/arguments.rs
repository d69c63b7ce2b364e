//! Counts the arguments of calls from their brackets and commas, without a syntax tree.

use symbridge_cache::syntax::Arity;

/// How many arguments stand in each pair of parentheses of a file.
///
/// A count is a range, since the comma in `f(a < b, c > d)` may part two arguments or two types.
#[derive(Default)]
pub(super) struct ArgumentCounts {
    /// The offset of each `(`, in order, with the count for it.
    calls: Vec<(usize, Arity)>,
}

/// A bracket of any kind that has not been closed yet.
#[derive(Default)]
struct OpenBracket {
    /// For a `(`, its position in [`ArgumentCounts::calls`].
    call: Option<usize>,
    /// How many `<` directly inside it have had no `>` yet.
    open_angles: u32,
    /// The least and the most arguments that have been read directly inside it so far.
    count: Arity,
    /// It holds a directive such as `#if`, so only some of its arguments may be compiled.
    has_directive: bool,
}

impl ArgumentCounts {
    /// Counts for all the parentheses in `code`, whose comments and strings must have been blanked out.
    pub(super) fn of(code: &str) -> Self {
        let mut calls: Vec<(usize, Arity)> = Vec::new();
        let mut open: Vec<OpenBracket> = Vec::new();
        for (offset, byte) in code.bytes().enumerate() {
            if byte.is_ascii_whitespace() {
                continue;
            }
            if matches!(byte, b')' | b']' | b'}') {
                // Parentheses that hold a directive, or are never closed, keep the `Arity::ANY` that they began with.
                if let Some(OpenBracket { call: Some(call), count, has_directive: false, .. }) = open.pop() {
                    calls[call].1 = count;
                }
                continue;
            }

            if let Some(innermost) = open.last_mut() {
                innermost.read(byte);
            }
            if byte == b'(' {
                open.push(OpenBracket { call: Some(calls.len()), ..OpenBracket::default() });
                calls.push((offset, Arity::ANY));
            } else if matches!(byte, b'[' | b'{') {
                open.push(OpenBracket::default());
            }
        }
        Self { calls }
    }

    /// The count for the `(` at `offset`. Where it is not known, any number is possible.
    pub(super) fn at(&self, offset: usize) -> Arity {
        match self.calls.binary_search_by_key(&offset, |(start, _)| *start) {
            Ok(call) => self.calls[call].1,
            Err(_) => Arity::ANY,
        }
    }
}

impl OpenBracket {
    /// Takes in a byte that stands directly inside this bracket, and is no space.
    fn read(&mut self, byte: u8) {
        let count = &mut self.count;
        // Any text at all makes a first argument.
        count.least = count.least.max(1);
        count.most = count.most.max(1);
        match byte {
            b'<' => self.open_angles += 1,
            b'>' => self.open_angles = self.open_angles.saturating_sub(1),
            b',' => {
                count.most = count.most.saturating_add(1);
                // After a `<` that is still open, the comma may part two type arguments, as in `new Map<K, V>()`.
                if self.open_angles == 0 {
                    count.least = count.least.saturating_add(1);
                }
            }
            b'#' => self.has_directive = true,
            _ => {}
        }
    }
}

/// Skips the type arguments that `text` begins with, if it does: `<int>(1)` gives `(1)`.
pub(super) fn after_type_arguments(text: &str) -> &str {
    /// A `<` that is not closed within this many bytes is taken for a comparison.
    const LONGEST: usize = 400;

    let mut depth = 0;
    for (offset, byte) in text.bytes().enumerate().take(LONGEST) {
        match byte {
            b'<' => depth += 1,
            _ if depth == 0 => break,
            b'>' if depth == 1 => return text[offset + 1..].trim_start(),
            b'>' => depth -= 1,
            // Type arguments hold none of these, so the `<` was a comparison, as in `a < b && c > d`.
            b';' | b'{' | b'=' | b'&' | b'|' => break,
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_arguments_is_never_too_narrow() {
        let first = |code: &str| ArgumentCounts::of(code).at(1);
        assert_eq!(first("f( )"), Arity { least: 0, most: 0 });
        assert_eq!(first("f(a, g(b, c), [d, e], x => { h(i, j); })"), Arity { least: 4, most: 4 });
        assert_eq!(first("f(new Map<K, V>(), b)"), Arity { least: 2, most: 3 });
        assert_eq!(first("f(a < b, c > d)"), Arity { least: 1, most: 2 });
        assert_eq!(first("f(a,\n#\nb\n#\nc, d\n#\n)"), Arity::ANY);
        assert_eq!(first("f(a, "), Arity::ANY);
    }
}

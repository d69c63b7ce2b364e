//! Finds a Razor file's member blocks, comments and `@using` lines, in one pass.

use super::literals::{end_of_comment, end_of_line, end_of_literal, end_of_next};
use super::markup::end_of_element;
use crate::text::Span;
use crate::text::words::is_word_char;

/// Razor lets these statements begin with an `@` where C# is being written already.
const STATEMENT_KEYWORDS: [&str; 9] = ["do", "for", "foreach", "if", "lock", "switch", "try", "using", "while"];

/// What a scan has found. Each list is in file order.
#[derive(Default)]
pub(super) struct Found {
    pub(super) blocks: Vec<Block>,
    pub(super) comments: Vec<Span>,
    pub(super) imports: Vec<Span>,
}

/// What stands between the braces of `@code` or `@functions`.
pub(super) struct Block {
    /// The position just after the `{`.
    pub(super) start: usize,
    /// The block as plain C#. Markup is overwritten with spaces, so that no byte moves.
    pub(super) code: String,
}

pub(super) fn scan(text: &str) -> Found {
    let mut scanner = Scanner { text, found: Found::default(), has_open_comment: false, has_open_element: false };
    let mut at = 0;
    while let Some(distance) = memchr::memchr(b'@', &text.as_bytes()[at..]) {
        at = scanner.transition(at + distance);
    }
    scanner.found
}

struct Scanner<'t> {
    text: &'t str,
    found: Found,
    // These say that a comment, or an element, was found never to be closed. Finding that out reads the rest of the
    // file, so it is not tried again, which would take quadratic time.
    has_open_comment: bool,
    has_open_element: bool,
}

impl Scanner<'_> {
    /// Reads what the `@` at `at` begins in markup, and returns where to go on. A *transition* is Razor's word for the
    /// `@` that switches from markup to code.
    fn transition(&mut self, at: usize) -> usize {
        let before = &self.text[..at];
        let after = &self.text[at + 1..];
        // `@@` is an escaped `@`.
        if after.starts_with('@') {
            return at + 2;
        }
        // This is an e-mail address, or a string such as "@*" in code that the scan does not follow.
        // Taking it for a comment would hide the uses after it.
        if before.ends_with(is_word_char) || before.ends_with('"') {
            return at + 1;
        }
        if let Some(end) = self.comment(at) {
            return end;
        }
        let word = first_word(after);
        let rest = after[word.len()..].trim_start();
        match word {
            "code" | "functions" if rest.starts_with('{') => self.block(self.text.len() - rest.len() + 1),
            // `@using Shop.Core` is an import, but `@using (resource) { ... }` is a statement.
            "using" if starts_line(before) && rest.starts_with(is_word_char) => self.import(at + 1),
            _ => at + 1,
        }
    }

    /// Records the `@* *@` comment at `at`, if there is one, and returns its end.
    fn comment(&mut self, at: usize) -> Option<usize> {
        let text = self.text.as_bytes();
        if self.has_open_comment || !text[at..].starts_with(b"@*") {
            return None;
        }
        let Some(end) = end_of_next(text, at + 2, "*@") else {
            self.has_open_comment = true;
            return None;
        };
        self.found.comments.push(Span::new(at, end));
        Some(end)
    }

    /// Records the directive whose `using` is at `start`, and returns its end.
    fn import(&mut self, start: usize) -> usize {
        let line = &self.text[start..end_of_line(self.text.as_bytes(), start)];
        // An `@* comment *@` may follow on the line, and is no part of the directive.
        let directive = line.split('@').next().unwrap_or_default().trim_end();
        let end = start + directive.len();
        self.found.imports.push(Span::new(start, end));
        end
    }

    /// Records the block whose `{` is just before `start`, and returns where its `}` is.
    fn block(&mut self, start: usize) -> usize {
        let text = self.text.as_bytes();
        let mut code = Vec::new();
        let mut depth = 0;
        // The last byte of code, which tells whether a statement can begin.
        let mut previous = b'{';
        let mut at = start;
        while at < text.len() && (depth > 0 || text[at] != b'}') {
            // Statements stand only inside the braces of a member. The `:` is that of a label such as `case 1:`.
            let starts_statement = depth > 0 && b"{};:".contains(&previous);
            if let Some(end) = self.comment(at) {
                push_blanks(&mut code, &text[at..end]);
            } else if text[at..].starts_with(b"@<") {
                // `@<p>...</p>` is a value, so the name `_` stands in for it. The name takes the last byte, so that a
                // field with this value has an extent that reaches the end of the markup.
                let end = self.markup(at + 1);
                push_blanks(&mut code, &text[at..end - 1]);
                code.push(b'_');
                previous = b'_';
            } else if starts_statement && let Some(end) = self.razor_in_statement(at) {
                push_blanks(&mut code, &text[at..end]);
            } else if let Some(end) = end_of_comment(text, at) {
                code.extend_from_slice(&text[at..end]);
            } else {
                let end = end_of_literal(text, at).unwrap_or(at + 1);
                code.extend_from_slice(&text[at..end]);
                match text[at] {
                    b'{' => depth += 1,
                    b'}' => depth -= 1,
                    _ => {}
                }
                if !text[at].is_ascii_whitespace() {
                    previous = text[at];
                }
            }
            // Each branch adds as many bytes to `code` as it has read.
            at = start + code.len();
        }
        // Only whole characters were overwritten, so the code is still UTF-8.
        self.found.blocks.push(Block { start, code: String::from_utf8(code).unwrap_or_default() });
        at
    }

    /// If the statement at `at` begins with Razor's own syntax, returns where that ends. It may be an element, a line
    /// of text after `@:`, or the `@` of `@if`.
    fn razor_in_statement(&mut self, at: usize) -> Option<usize> {
        let text = self.text.as_bytes();
        match &text[at..] {
            [b'<', next, ..] if next.is_ascii_alphabetic() || *next == b'!' => Some(self.markup(at)),
            [b'@', b':', ..] => Some(end_of_line(text, at)),
            [b'@', ..] if STATEMENT_KEYWORDS.contains(&first_word(&self.text[at + 1..])) => Some(at + 1),
            _ => None,
        }
    }

    /// The end of the element at `start`, whose comments are recorded. One that is never closed
    /// ends with its line.
    fn markup(&mut self, start: usize) -> usize {
        let text = self.text.as_bytes();
        let closed = if self.has_open_element { None } else { end_of_element(text, start) };
        let Some(end) = closed else {
            self.has_open_element = true;
            return end_of_line(text, start);
        };
        self.comments_in_markup(start, end);
        end
    }

    /// Records the `@* *@` comments between `at` and `end`.
    fn comments_in_markup(&mut self, mut at: usize, end: usize) {
        let text = self.text.as_bytes();
        while let Some(distance) = memchr::memchr(b'@', &text[at..end]) {
            at += distance;
            if text[at..end].starts_with(b"@@") {
                at += 2;
            } else if text[at..end].starts_with(b"@*") {
                let Some(comment_end) = end_of_next(&text[..end], at + 2, "*@") else { break };
                self.found.comments.push(Span::new(at, comment_end));
                at = comment_end;
            } else {
                at += 1;
            }
        }
    }
}

fn first_word(text: &str) -> &str {
    text.split(|c| !is_word_char(c)).next().unwrap_or_default()
}

fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '\r'])
}

/// Adds a space to `code` for each byte of `markup`. Line breaks stay, since they end C#'s comments and directives.
fn push_blanks(code: &mut Vec<u8>, markup: &[u8]) {
    for &byte in markup {
        code.push(if byte == b'\n' || byte == b'\r' { byte } else { b' ' });
    }
}

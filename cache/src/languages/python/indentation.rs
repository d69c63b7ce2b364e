//! Finds wrong indentation in Python, which the grammar accepts although the interpreter does not.
//!
//! *Prose* is the outline's word for comments and strings. Brackets and colons in prose do not count.

use crate::languages::rules::checking::SyntaxError;
use crate::outline::Outline;
use crate::text::{Source, Span, any_holds};

const BLOCK_EXPECTED: &str = "an indented block is expected";
const NO_SUCH_BLOCK: &str = "the indentation matches no enclosing block";

/// Finds the first line that is indented wrongly.
pub(super) fn find_wrong_indentation(source: &Source, outline: &Outline) -> Option<SyntaxError> {
    let text = source.text();
    // The indentation of each open block, outermost first.
    let mut blocks = vec![""];
    let mut previous = LineEnd { open_brackets: 0, last_character: ' ' };
    for line in (0..).map_while(|number| source.lines().span_of(number, text)) {
        let whole = line.of(text);
        let code = whole.trim_start();
        // If the line end before this line is prose, a string of several lines goes on here.
        let begins_in_string = line.start > 0 && any_holds(&outline.prose, line.start - 1);
        let is_continuation = previous.open_brackets > 0 || previous.last_character == '\\' || begins_in_string;

        if !is_continuation {
            if code.is_empty() || code.starts_with('#') {
                continue;
            }
            // Python ignores a form feed at the start of a line.
            let indentation = whole[..whole.len() - code.len()].trim_start_matches('\u{c}');
            // After a `:` the line must be indented further. Any other line must be level with an open block.
            if previous.last_character == ':' {
                let outer = *blocks.last()?;
                // It must also continue the outer indentation, which two spaces below one tab do not.
                if indentation.len() <= outer.len() || !indentation.starts_with(outer) {
                    return Some(SyntaxError { span: line, message: BLOCK_EXPECTED });
                }
                blocks.push(indentation);
            } else if let Some(level) = blocks.iter().position(|block| *block == indentation) {
                blocks.truncate(level + 1);
            } else {
                return Some(SyntaxError { span: line, message: NO_SUCH_BLOCK });
            }
        }
        previous = scan_line(line, text, outline, previous.open_brackets);
    }

    // A file must not end with a header that has no block.
    if previous.last_character != ':' {
        return None;
    }
    let end = text.trim_end().len();
    Some(SyntaxError { span: Span::new(end, end), message: BLOCK_EXPECTED })
}

/// The state at the end of a line, which decides how the next line may be indented.
struct LineEnd {
    open_brackets: usize,
    /// The last character before any comment. Any character of a string counts as `"`.
    last_character: char,
}

/// Reads one line, which begins inside `open_brackets` brackets.
fn scan_line(line: Span, text: &str, outline: &Outline, open_brackets: usize) -> LineEnd {
    let mut end = LineEnd { open_brackets, last_character: ' ' };
    for (at, character) in line.of(text).char_indices() {
        if character.is_whitespace() {
            continue;
        }
        let offset = line.start + at as u32;
        if any_holds(&outline.comments, offset) {
            break;
        }

        end.last_character = if any_holds(&outline.prose, offset) { '"' } else { character };
        match end.last_character {
            '(' | '[' | '{' => end.open_brackets += 1,
            ')' | ']' | '}' => end.open_brackets = end.open_brackets.saturating_sub(1),
            _ => {}
        }
    }
    end
}

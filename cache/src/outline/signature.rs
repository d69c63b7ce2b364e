//! Puts a piece of a header on one line, whole or cut to the length that is shown.

const MAX_SIGNATURE_BYTES: usize = 300;

/// `text` with each run of white space as one space, cut to the length of a signature.
///
/// A list that was written one item a line reads as if it had not been: `(\n a,\n b,\n)` becomes `(a, b)`.
pub(crate) fn one_line(text: &str) -> String {
    one_line_within(text, MAX_SIGNATURE_BYTES)
}

/// Like [`one_line`], but never cut.
pub(super) fn whole_line(text: &str) -> String {
    // Joining the words never makes the text longer.
    one_line_within(text, text.len())
}

fn one_line_within(text: &str, max_bytes: usize) -> String {
    let mut line = String::with_capacity(text.len().min(max_bytes));
    for word in text.split_whitespace() {
        if word.starts_with(')') && line.ends_with(',') {
            line.pop();
        }
        if !line.is_empty() && !line.ends_with('(') && !word.starts_with([')', ',']) {
            line.push(' ');
        }
        // One character beyond the limit is enough to tell that the line must be cut.
        line.push_str(&word[..word.ceil_char_boundary(max_bytes + 1)]);
        if line.len() > max_bytes {
            line.truncate(line.floor_char_boundary(max_bytes));
            line.push('…');
            break;
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::one_line;

    #[test]
    fn a_long_word_of_wide_characters_is_marked_as_cut() {
        assert_eq!(one_line(&"語".repeat(100)), "語".repeat(100));
        assert_eq!(one_line(&"語".repeat(101)), "語".repeat(100) + "…");
    }
}

//! Puts a piece of a header on one line of bounded length.

const MAX_SIGNATURE_BYTES: usize = 300;

/// `text` with each run of white space as one space, cut to the length of a signature.
///
/// A list that was written one item a line reads as if it had not been: `(\n a,\n b,\n)` becomes `(a, b)`.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len().min(MAX_SIGNATURE_BYTES));
    for word in text.split_whitespace() {
        if word.starts_with(')') && line.ends_with(',') {
            line.pop();
        }
        if !line.is_empty() && !line.ends_with('(') && !word.starts_with([')', ',']) {
            line.push(' ');
        }
        // One byte beyond the limit is enough to tell that the line must be cut.
        line.push_str(&word[..word.floor_char_boundary(MAX_SIGNATURE_BYTES + 1)]);
        if line.len() > MAX_SIGNATURE_BYTES {
            line.truncate(line.floor_char_boundary(MAX_SIGNATURE_BYTES));
            line.push('…');
            break;
        }
    }
    line
}

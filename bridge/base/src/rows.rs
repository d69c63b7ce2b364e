//! This module lays out rows of text under headings, as errors and answers list places.

use symbridge_cache::text::Source;

/// The most rows in a list that has no pages.
pub const LISTED_IN_ERRORS: usize = 20;

/// The line above the rows that no server has confirmed.
pub const UNVERIFIED: &str = "unverified, by name only:";

/// The most that is shown of one source line. Minified files have lines of megabytes.
const MAX_LINE_BYTES: usize = 240;

/// One entry of a list, of one or more lines.
#[derive(Clone)]
pub struct Row {
    /// The headings above it, outermost first. Each is printed when it differs from the last row's.
    pub headings: Vec<String>,
    pub text: String,
}

impl Row {
    /// Makes a row with one heading, which is usually its file.
    pub fn under(heading: impl ToString, text: String) -> Self {
        Self { headings: vec![heading.to_string()], text }
    }

    /// Makes a row with no heading.
    pub fn plain(text: String) -> Self {
        Self { headings: Vec::new(), text }
    }

    /// Puts `title` above the headings of each of `rows`.
    pub fn section(title: &str, mut rows: Vec<Self>) -> Vec<Self> {
        for row in &mut rows {
            row.headings.insert(0, title.to_owned());
        }
        rows
    }

    /// Returns what is printed for this row if the row before it had `headings`: the headings that differ, and then
    /// the text. Each line begins with a line end.
    pub fn after(&self, headings: &[String]) -> String {
        let shared = headings.iter().zip(&self.headings).take_while(|(a, b)| a == b).count();
        let mut printed = String::new();
        for line in self.headings[shared..].iter().chain([&self.text]) {
            if !line.is_empty() {
                printed.push('\n');
                printed.push_str(line);
            }
        }
        printed
    }
}

/// Prints `header` and `rows`, which are the first of `total`, as a list that has no pages.
pub fn list(header: &str, rows: Vec<Row>, total: usize) -> String {
    let left_out = total - rows.len();
    let mut text = header.to_owned();
    let mut headings = Vec::new();
    for row in rows {
        text += &row.after(&headings);
        headings = row.headings;
    }
    if left_out > 0 {
        text += &format!("\nand {left_out} more");
    }
    text
}

/// Returns the trimmed text of `line`, which counts from 0.
///
/// Of a very long line, only the part around `focus` is returned. That is an offset in the file, and any offset before
/// the line, such as 0, gives the line's start.
pub fn excerpt(source: &Source, line: u32, focus: u32) -> String {
    let text = source.line(line).unwrap_or_default();
    if text.trim().len() <= MAX_LINE_BYTES {
        return text.trim().to_owned();
    }
    let column = focus.saturating_sub(source.lines().start_of(line).unwrap_or_default()) as usize;
    // A third of the excerpt comes before the focus.
    let start = text.floor_char_boundary(column.min(text.len()).saturating_sub(MAX_LINE_BYTES / 3));
    let end = text.floor_char_boundary(start + MAX_LINE_BYTES);
    let before = if start > 0 { "…" } else { "" };
    let after = if end < text.len() { "…" } else { "" };
    format!("{before}{}{after}", text[start..end].trim())
}

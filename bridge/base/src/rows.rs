//! Rows of text under headings, as errors and answers list places.

use symbridge_cache::text::Source;

/// The most rows in a list that has no pages.
pub const LISTED_IN_ERRORS: usize = 20;

/// The line above the rows that no server has confirmed.
pub const UNVERIFIED: &str = "unverified, by name only:";

/// Minified files have lines of megabytes.
const MAX_LINE_BYTES: usize = 240;

/// One entry of a list, of one or more lines.
#[derive(Clone)]
pub struct Row {
    /// The headings above it, outermost first. Each is printed when it differs from the last row's.
    pub headings: Vec<String>,
    pub text: String,
}

impl Row {
    pub fn under(heading: impl ToString, text: String) -> Self {
        Self { headings: vec![heading.to_string()], text }
    }

    pub fn plain(text: String) -> Self {
        Self { headings: Vec::new(), text }
    }

    /// `rows`, with `title` above their own headings.
    pub fn section(title: &str, mut rows: Vec<Self>) -> Vec<Self> {
        rows.iter_mut().for_each(|row| row.headings.insert(0, title.to_owned()));
        rows
    }

    /// Its lines, each after a line end, below a row that had `headings`.
    pub fn after(&self, headings: &[String]) -> String {
        let same = headings.iter().zip(&self.headings).take_while(|(a, b)| a == b).count();
        let lines = self.headings[same..].iter().chain([&self.text]).filter(|line| !line.is_empty());
        lines.flat_map(|line| ["\n", line]).collect()
    }
}

/// `header` and `rows`, which are the first of `total`, with no way to page on.
pub fn list(header: &str, rows: Vec<Row>, total: usize) -> String {
    let (mut text, mut headings) = (header.to_owned(), Vec::new());
    let rest = total - rows.len();
    for row in rows {
        text += &row.after(&headings);
        headings = row.headings;
    }
    if rest > 0 { format!("{text}\nand {rest} more") } else { text }
}

/// The line, counted from 0, trimmed; if it is very long, only the part around `focus`.
pub fn excerpt(source: &Source, line: u32, focus: u32) -> String {
    let text = source.line(line).unwrap_or_default();
    if text.trim().len() <= MAX_LINE_BYTES {
        return text.trim().to_owned();
    }
    let column = focus.saturating_sub(source.lines().start_of(line).unwrap_or_default()) as usize;
    let start = text.floor_char_boundary(column.min(text.len()).saturating_sub(MAX_LINE_BYTES / 3));
    let end = text.floor_char_boundary(start + MAX_LINE_BYTES);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), text[start..end].trim(), mark(end < text.len()))
}

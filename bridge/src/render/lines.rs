//! Lines of code, as rows show them.

use std::ops::Range;

use symbridge_base::rows::excerpt;
use symbridge_base::secrets::{Exposure, HIDDEN_LINE};
use symbridge_cache::text::{RelPath, Source};

/// More than a private key has.
const KEY_LINES: u32 = 120;

/// As many of `lines`, counted from 0, as fit, just as they are; and where they end.
pub(crate) fn window(source: &Source, lines: Range<u32>, budget: usize) -> (String, u32) {
    /// Kept free for the line that says how to go on.
    const RESERVE: usize = 100;
    let start_of = |line| start_of_line(source, line);
    let whole = source.text().get(start_of(lines.start)..start_of(lines.end)).unwrap_or_default();
    if whole.chars().nth(budget).is_none() {
        return (whole.to_owned(), lines.end);
    }
    let fits = whole.char_indices().nth(budget.saturating_sub(RESERVE)).map_or(0, |(at, _)| at);
    let end = source.lines().line_of((start_of(lines.start) + fits) as u32);
    if end == lines.start {
        let needed = source.line(end).unwrap_or_default().chars().count() + 1000;
        return (
            format!("{}\nline {} is cut: repeat the call with max_answer_chars={needed}", &whole[..fits], end + 1),
            end + 1,
        );
    }
    let shown = &whole[..start_of(end) - start_of(lines.start)];
    (format!("{shown}{} more lines: repeat the call with start_line={}", lines.end - end, end + 1), end)
}

/// The end of the text for a line past the last.
fn start_of_line(source: &Source, line: u32) -> usize {
    source.lines().start_of(line).map_or(source.text().len(), |at| at as usize)
}

/// Rows for the lines around a match. A `-` after the number tells them from the match.
fn context(source: &Source, lines: Range<u32>, exposure: &Exposure<'_>) -> Vec<String> {
    let mut rows = Vec::new();
    for line in lines.start..lines.end.min(source.lines().count(source.text())) {
        let text = source.line(line).unwrap_or_default();
        let is_hidden = !text.trim().is_empty() && exposure.may_be_in(text);
        let shown = if is_hidden { HIDDEN_LINE.to_owned() } else { excerpt(source, line, 0) };
        rows.push(format!("  {}- {shown}", line + 1).trim_end().to_owned());
    }
    rows
}

/// How much context to show around rows, without repeating a line that a neighbouring row shows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub(crate) before: u32,
    pub(crate) after: u32,
}

impl Context {
    /// Puts the context around `rows`, which show `own` lines. `previous` is the last line of the
    /// row before in the same file, and `next` the first of the row after.
    pub(crate) fn around(
        self,
        path: &RelPath,
        source: &Source,
        own: (u32, u32),
        rows: String,
        previous: Option<u32>,
        next: Option<u32>,
    ) -> String {
        if self.before == 0 && self.after == 0 {
            return rows;
        }
        let first = own.0.saturating_sub(self.before).max(previous.map_or(0, |line| line + self.after + 1));
        let end = (own.1 + self.after + 1).min(next.unwrap_or(u32::MAX));
        // Only the text nearby is searched, since a large file may have a hundred rows.
        let start_of = |line| start_of_line(source, line);
        let nearby = &source.text()[start_of(own.0.saturating_sub(self.before + KEY_LINES))..start_of(end.max(own.1))];
        let exposure = Exposure::of(path, [nearby]);
        let before = context(source, first..own.0, &exposure);
        let after = context(source, own.1 + 1..end, &exposure);
        [before, vec![rows], after].concat().join("\n")
    }
}

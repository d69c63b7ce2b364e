//! Picks the lines of a text that an answer shows.
//!
//! A *window* is as many consecutive lines of a file as fit in an answer. A *row* is one entry of a list, such as one
//! match of a search, and its *context* is the lines above and below it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::gap::Gap;
use symbridge_base::rows::excerpt;
use symbridge_base::secrets::{Exposure, HIDDEN_LINE, redact};
use symbridge_cache::text::{RelPath, Source};

use crate::results::code::LineRange;
use crate::results::files::{Context, Cut, NumberedLine, TextWindow};

/// A window that is cut keeps this many characters free for the line that says how to go on.
const ROOM_FOR_FOOTER: usize = 100;

/// When an answer suggests a larger `max_answer_chars`, it adds this much to the length of the text that did not fit.
pub(super) const ROOM_FOR_HEADINGS: usize = 1000;

/// How many lines above a row's context are searched for secrets too. A line in the middle of a private key is
/// recognized only by the `-----BEGIN` line above it, and a key has fewer lines than this.
const MAX_PRIVATE_KEY_LINES: u32 = 120;

/// As many of `lines`, counted from 0, as fit in `budget` characters.
pub(super) fn window(source: &Source, lines: Range<u32>, budget: usize) -> TextWindow {
    let wanted = text_of_lines(source, lines.clone());
    if fits(wanted, budget) {
        return TextWindow { lines: counted_from_one(lines), code: wanted.to_owned(), cut: None };
    }

    let room = budget.saturating_sub(ROOM_FOR_FOOTER);
    let fitting_bytes = wanted.char_indices().nth(room).map_or(0, |(offset, _)| offset);
    let mut first_left_out = source.lines().line_of((start_of_line(source, lines.start) + fitting_bytes) as u32);
    // Not even the first line fits in `room`.
    if first_left_out == lines.start {
        let first_line = lines.start..lines.start + 1;
        // The room for the footer can take up all of a small budget. A short line is then still shown whole.
        let is_short = fits(text_of_lines(source, first_line.clone()), budget.min(ROOM_FOR_FOOTER));
        if !is_short {
            let length = source.line(lines.start).unwrap_or_default().chars().count();
            return TextWindow {
                lines: counted_from_one(first_line),
                code: wanted[..fitting_bytes].to_owned(),
                cut: Some(Cut::LongLine { max_answer_chars: length + ROOM_FOR_HEADINGS }),
            };
        }
        first_left_out = first_line.end;
    }

    let shown = lines.start..first_left_out;
    TextWindow {
        lines: counted_from_one(shown.clone()),
        code: text_of_lines(source, shown).to_owned(),
        cut: Some(Cut::MoreLines { count: lines.end - first_left_out }),
    }
}

/// Whether `text` has at most `max_chars` characters. It does not count the rest of a longer text.
fn fits(text: &str, max_chars: usize) -> bool {
    text.chars().nth(max_chars).is_none()
}

/// Turns a range that counts from 0 and excludes its end into one that counts from 1 and includes it.
/// The end keeps its number: `0..3` is the lines 1 to 3.
fn counted_from_one(lines: Range<u32>) -> LineRange {
    LineRange { start_line: lines.start + 1, end_line: lines.end }
}

/// The text of `lines`, counted from 0, with their line ends.
fn text_of_lines(source: &Source, lines: Range<u32>) -> &str {
    source.text().get(start_of_line(source, lines.start)..start_of_line(source, lines.end)).unwrap_or_default()
}

/// The coverage of an answer that shows `source` as it is.
pub(super) fn coverage_of_text(source: &Source) -> Coverage {
    let mut coverage = Coverage::complete();
    if !source.is_encoding_known() {
        coverage.add(Gap::TextInUnknownEncoding);
    }
    coverage
}

/// The arguments that ask for lines around each row.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub(super) struct ContextLines {
    /// Lines above a row.
    #[serde(default)]
    #[schemars(range(max = 500))]
    context_lines_before: u32,
    /// Lines below a row.
    #[serde(default)]
    #[schemars(range(max = 500))]
    context_lines_after: u32,
}

/// Where a row and its neighbours are in their file. Lines count from 0.
pub(super) struct RowPosition {
    pub(super) first_line: u32,
    pub(super) last_line: u32,
    /// The last line of the row before, if that is in the same file.
    pub(super) previous_row_last_line: Option<u32>,
    /// The first line of the row after, if that is in the same file.
    pub(super) next_row_first_line: Option<u32>,
}

impl ContextLines {
    /// The lines around a row, without those that a neighbouring row shows. A line that may hold a secret is hidden.
    pub(super) fn around(self, path: &RelPath, source: &Source, row: &RowPosition) -> Context {
        let Self { context_lines_before: before, context_lines_after: after } = self;
        if before == 0 && after == 0 {
            return Context::default();
        }
        // No line is shown twice. A line that is near enough to two rows goes below the upper one, so this row's
        // context begins only after that of the row before.
        let past_previous_context = row.previous_row_last_line.map_or(0, |line| line + after + 1);
        let first = row.first_line.saturating_sub(before).max(past_previous_context);
        let end = (row.last_line + after + 1).min(row.next_row_first_line.unwrap_or(u32::MAX));

        // Only the text nearby is searched for secrets. This runs for each row, and a large file may have a hundred.
        let nearby = row.first_line.saturating_sub(before + MAX_PRIVATE_KEY_LINES)..end.max(row.last_line);
        let exposure = Exposure::of(path, [text_of_lines(source, nearby)]);
        Context {
            before: lines_without_secrets(source, first..row.first_line, &exposure),
            after: lines_without_secrets(source, row.last_line + 1..end, &exposure),
        }
    }
}

/// Each of `lines`, trimmed and numbered from 1. A line that may hold a secret is replaced by [`HIDDEN_LINE`].
fn lines_without_secrets(source: &Source, lines: Range<u32>, exposure: &Exposure<'_>) -> Vec<NumberedLine> {
    let line_count = source.lines().count(source.text());
    let mut shown = Vec::new();
    for index in lines.start..lines.end.min(line_count) {
        let text = source.line(index).unwrap_or_default();
        let is_hidden = !text.trim().is_empty() && exposure.may_be_in(text);
        // A line of context has no match to centre on, so a very long one is shown from its start.
        let focus = start_of_line(source, index) as u32;
        let code = if is_hidden { HIDDEN_LINE.to_owned() } else { excerpt(source, index, focus) };
        shown.push(NumberedLine { line: index + 1, code });
    }
    shown
}

/// Hides in `value` what would be hidden in `name: value`, as in `Password: "hunter2"`.
///
/// A row's text has the name and the value on one line, where the name gives the secret away. In JSON they are two
/// strings, which the dispatcher redacts one by one, so it would miss that secret.
pub(super) fn redact_beside(name: &str, value: &mut String) {
    let label = format!("{name}: ");
    if let Some(redacted) = redact(&format!("{label}{value}")).strip_prefix(&label) {
        *value = redacted.to_owned();
    }
}

/// The offset of a line, or the end of the text for a line past the last.
fn start_of_line(source: &Source, line: u32) -> usize {
    source.lines().start_of(line).map_or(source.text().len(), |offset| offset as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_budget_shows_a_short_first_line_whole() {
        let shown = window(&Source::new("short\n".repeat(50)), 0..50, 80);
        assert_eq!(shown.code, "short\n");
        assert_eq!(shown.lines, LineRange { start_line: 1, end_line: 1 });
        assert!(matches!(shown.cut, Some(Cut::MoreLines { count: 49 })));
    }

    #[test]
    fn a_first_line_that_is_longer_than_the_budget_is_cut() {
        let shown = window(&Source::new("x".repeat(90) + "\nshort\n"), 0..2, 80);
        assert!(matches!(shown.cut, Some(Cut::LongLine { max_answer_chars: 1090 })));
    }
}

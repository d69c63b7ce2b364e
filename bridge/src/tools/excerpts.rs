//! Picks the lines of a text that an answer shows: a window that fits a budget, or the context of a row.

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

/// A size that an answer suggests for another call is this much more than the text that did not fit.
pub(super) const ROOM_FOR_HEADINGS: usize = 1000;

/// A private key has fewer lines than this.
const KEY_LINES: u32 = 120;

/// As many of `lines`, counted from 0, as fit in `budget` characters.
pub(super) fn window(source: &Source, lines: Range<u32>, budget: usize) -> TextWindow {
    let start_line = lines.start + 1;
    let start = start_of_line(source, lines.start);
    let whole = source.text().get(start..start_of_line(source, lines.end)).unwrap_or_default();
    if whole.chars().nth(budget).is_none() {
        return TextWindow { lines: LineRange { start_line, end_line: lines.end }, code: whole.to_owned(), cut: None };
    }

    let room = budget.saturating_sub(ROOM_FOR_FOOTER);
    let fitting_bytes = whole.char_indices().nth(room).map_or(0, |(offset, _)| offset);
    let first_left_out = source.lines().line_of((start + fitting_bytes) as u32);
    if first_left_out == lines.start {
        let length = source.line(lines.start).unwrap_or_default().chars().count();
        return TextWindow {
            lines: LineRange { start_line, end_line: start_line },
            code: whole[..fitting_bytes].to_owned(),
            cut: Some(Cut::LongLine { max_answer_chars: length + ROOM_FOR_HEADINGS }),
        };
    }
    TextWindow {
        lines: LineRange { start_line, end_line: first_left_out },
        code: source.text()[start..start_of_line(source, first_left_out)].to_owned(),
        cut: Some(Cut::MoreLines { count: lines.end - first_left_out }),
    }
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
    pub(super) previous_row: Option<u32>,
    /// The first line of the row after, if that is in the same file.
    pub(super) next_row: Option<u32>,
}

impl ContextLines {
    /// The lines around a row, without those that a neighbouring row shows. A line that may hold a secret is hidden.
    pub(super) fn around(self, path: &RelPath, source: &Source, row: &RowPosition) -> Context {
        let Self { context_lines_before: before, context_lines_after: after } = self;
        if before == 0 && after == 0 {
            return Context::default();
        }
        let past_previous_row = row.previous_row.map_or(0, |line| line + after + 1);
        let first = row.first_line.saturating_sub(before).max(past_previous_row);
        let end = (row.last_line + after + 1).min(row.next_row.unwrap_or(u32::MAX));

        // Only the text nearby is searched, since a large file may have a hundred rows.
        let nearby_start = start_of_line(source, row.first_line.saturating_sub(before + KEY_LINES));
        let nearby_end = start_of_line(source, end.max(row.last_line));
        let exposure = Exposure::of(path, [&source.text()[nearby_start..nearby_end]]);
        Context {
            before: lines_without_secrets(source, first..row.first_line, &exposure),
            after: lines_without_secrets(source, row.last_line + 1..end, &exposure),
        }
    }
}

fn lines_without_secrets(source: &Source, lines: Range<u32>, exposure: &Exposure<'_>) -> Vec<NumberedLine> {
    let line_count = source.lines().count(source.text());
    let mut shown = Vec::new();
    for index in lines.start..lines.end.min(line_count) {
        let text = source.line(index).unwrap_or_default();
        let is_hidden = !text.trim().is_empty() && exposure.may_be_in(text);
        let code = if is_hidden { HIDDEN_LINE.to_owned() } else { excerpt(source, index, 0) };
        shown.push(NumberedLine { line: index + 1, code });
    }
    shown
}

/// Hides in `value` what would be hidden in `name: value`, as in `Password: "hunter2"`.
///
/// The text of a row has the two on one line. Its JSON has them in two strings, which are redacted one by one.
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

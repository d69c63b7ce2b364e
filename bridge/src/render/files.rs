//! Prints the text of files, lists of files, and matches with the lines around them.

use symbridge_base::coverage::Coverage;
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_workspace::{Place, in_place};

use super::Answer;
use super::listing::{Header, ToRow};
use crate::results::code::LineRange;
use crate::results::files::{
    Context, Cut, FileSearch, FileText, FolderSummary, NumberedLine, PathRow, SearchedPlace, TextMatch, TextSearch,
    TextWindow,
};

impl Answer for FileText {
    fn text(&self) -> String {
        let Self { path, hash, total_lines, coverage, window } = self;
        if *total_lines == 0 {
            return format!("{path} is empty hash={hash}");
        }
        let LineRange { start_line, end_line } = window.lines;
        let gaps = gaps_if_any(coverage);
        format!("{path} {start_line}-{end_line} of {total_lines} hash={hash}{gaps}\n{}", window_text(window))
    }
}

/// The lines, and how to get those that did not fit.
pub(super) fn window_text(window: &TextWindow) -> String {
    let code = &window.code;
    let end_line = window.lines.end_line;
    match window.cut {
        None => code.clone(),
        Some(Cut::MoreLines { count }) => {
            format!("{code}{count} more lines: repeat the call with start_line={}", end_line + 1)
        }
        Some(Cut::LongLine { max_answer_chars }) => {
            format!("{code}\nline {end_line} is cut: repeat the call with max_answer_chars={max_answer_chars}")
        }
    }
}

impl Header for FolderSummary {
    fn header(&self) -> String {
        let mut header = format!("{} and {}", plural(self.folders, "folder"), plural(self.files, "file"));
        if !self.path.is_root() {
            header += &format!(" in {}", self.path);
        }
        if self.skips_ignored {
            header += ", without ignored ones";
        }
        header + &gaps_if_any(&self.coverage)
    }
}

impl Header for FileSearch {
    fn header(&self) -> String {
        format!("{} for {}{}", plural(self.files, "file"), self.file_mask, within(&self.place))
    }
}

impl ToRow for PathRow {
    fn to_row(&self) -> Row {
        Row::plain(self.path.clone())
    }
}

impl Header for TextSearch {
    fn header(&self) -> String {
        let matches = plural(self.matches, "match");
        format!("{matches} in {}{} {}", plural(self.files, "file"), within(&self.place), self.coverage)
    }
}

impl ToRow for TextMatch {
    fn to_row(&self) -> Row {
        let mut lines = Vec::new();
        for NumberedLine { line, code } in &self.lines {
            lines.push(format!("  {line} {code}"));
        }
        // Only the first lines of a long match are shown.
        let first_hidden = self.range.start_line + self.lines.len() as u32;
        if first_hidden <= self.range.end_line {
            lines.push(format!("  {first_hidden}-{} … the match goes on", self.range.end_line));
        }
        Row::under(&self.path, with_context(lines.join("\n"), &self.context))
    }
}

/// Puts the lines of `context` around `text`. A context line has a `-` after its number, as in `12- code`.
pub(super) fn with_context(text: String, context: &Context) -> String {
    let mut lines: Vec<String> = context.before.iter().map(context_line).collect();
    lines.push(text);
    lines.extend(context.after.iter().map(context_line));
    lines.join("\n")
}

fn context_line(NumberedLine { line, code }: &NumberedLine) -> String {
    format!("  {line}- {code}").trim_end().to_owned()
}

/// Gives ` in src/Core`, or nothing for the whole project.
pub(super) fn within(place: &SearchedPlace) -> String {
    in_place(&Place { path: place.path.clone(), is_ignored: place.is_ignored, ..Place::everywhere() })
}

/// Gives ` (partial: why)` for each gap. It is for answers that do not say so when they are complete.
pub(super) fn gaps_if_any(coverage: &Coverage) -> String {
    coverage.gaps().iter().map(|gap| format!(" (partial: {gap})")).collect()
}

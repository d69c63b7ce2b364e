//! Prints which tests would run, and what became of those that did.

use symbridge_base::error::Code;
use symbridge_base::phrases::{cut, plural};
use symbridge_base::rows::Row;

use super::Answer;
use super::listing::{Header, ToRow};
use super::test_notes::{plan_note, run_note, summary, trouble};
use crate::results::page::Listing;
use crate::results::test_runs::{
    ChosenTest, FailedBuild, FailedTest, ListNote, NotRunReason, TestList, TestRow, TestRun, TestsResult,
};

/// The heading of the failures that are in no known file.
pub(crate) const ELSEWHERE: &str = "elsewhere";

const MAX_NAME_CHARS: usize = 200;
/// How much is shown of a message that an earlier failure has shown in full.
const MAX_REPEATED_MESSAGE_CHARS: usize = 60;

impl Answer for TestsResult {
    fn text(&self) -> String {
        let mut text = match self {
            Self::Listed(listing) => listing.text(),
            Self::BuildFailed(listing) => listing.text(),
            Self::Ran(listing) => run_text(listing),
        };
        if self.error_code() == Some(Code::Timeout) {
            text += "\nMend what hangs, or raise timeout_seconds";
        }
        text
    }

    fn reports_failure(&self) -> bool {
        match self {
            Self::Listed(_) => false,
            Self::BuildFailed(_) => true,
            Self::Ran(listing) => listing.summary.failed > 0 || !listing.summary.troubles.is_empty(),
        }
    }

    fn error_code(&self) -> Option<Code> {
        let is_late = match self {
            Self::Listed(_) => false,
            Self::BuildFailed(listing) => listing.summary.is_out_of_time,
            Self::Ran(listing) => listing.summary.is_out_of_time || !listing.summary.hung.is_empty(),
        };
        if is_late { Some(Code::Timeout) } else { None }
    }
}

/// Gives the listing of a run, and says how many failures did not fit in it. The usual footer does not say that, because a run has
/// no cursor: asking for a second page would run the tests again.
fn run_text(listing: &Listing<TestRun, FailedTest>) -> String {
    let page = &listing.page;
    match page.total_rows.saturating_sub(page.skipped_rows + page.rows.len()) {
        0 => listing.text(),
        rest => format!("{}\nand {rest} more failed: raise max_answer_chars, or narrow with filter", listing.text()),
    }
}

impl Header for TestList {
    fn header(&self) -> String {
        let mut header = String::new();
        // The parts join up as in `3 match the filter, of 12 of 340 tests affected by Cart/Add`.
        if let Some(count) = self.matching_filter {
            header += &format!("{count} match the filter, of ");
        }
        header += match self.reason {
            NotRunReason::DryRun => "",
            NotRunReason::NoTests => "nothing to run: ",
            NotRunReason::UnsupportedRunner => "not run, as symbridge does not know their runner: ",
        };
        header += &summary(&self.tests);

        for note in &self.notes {
            header.push('\n');
            match note {
                ListNote::Plan(note) => header += &plan_note(note),
                ListNote::FilterNotApplied => {
                    header += "the list is from before the filter, which only the runner can apply";
                }
            }
        }
        for command in &self.commands {
            header += &format!("\ncommand: {command}");
        }
        header
    }
}

impl Header for FailedBuild {
    fn header(&self) -> String {
        format!("no test ran: the build of {} {}", self.project, self.build)
    }
}

impl Header for TestRun {
    fn header(&self) -> String {
        let is_finished = self.troubles.is_empty() && self.hung.is_empty();
        let unfinished = if is_finished { "" } else { "not finished: " };

        let mut lines = vec![format!("{unfinished}{}, of {}", counts(self), summary(&self.tests))];
        lines.extend(self.hung.iter().map(|name| format!("killed while it ran: {name}")));
        lines.extend(self.troubles.iter().map(trouble));
        lines.extend(self.run_notes.iter().map(run_note));
        lines.extend(self.notes.iter().map(plan_note));
        lines.join("\n")
    }
}

/// Gives a phrase such as `1 failed, 12 passed in 3.4 s`.
fn counts(run: &TestRun) -> String {
    let all = [(run.failed, "failed"), (run.hung.len(), "hung"), (run.passed, "passed"), (run.skipped, "skipped")];
    let mut parts = Vec::new();
    for (count, outcome) in all {
        if count > 0 {
            parts.push(format!("{count} {outcome}"));
        }
    }
    if run.uncounted_projects > 0 {
        parts.push(format!("{} passed uncounted", plural(run.uncounted_projects, "project")));
    }
    if parts.is_empty() {
        return "no test ran".to_owned();
    }
    format!("{} in {:.1} s", parts.join(", "), run.seconds)
}

impl ToRow for TestRow {
    fn to_row(&self) -> Row {
        match self {
            Self::Test(test) => test.to_row(),
            Self::TestFile { path, count } => Row::plain(format!("{path}: {}", plural(*count, "test"))),
            Self::MoreTestFiles { count } => {
                Row::plain(format!("and {} further away; run_tests with dry_run lists all", plural(*count, "file")))
            }
        }
    }
}

/// Prints `12 CartTests/Adds > Cart/Add` under the file's path.
impl ToRow for ChosenTest {
    fn to_row(&self) -> Row {
        let mut text = format!("  {} {}", self.line, title(self));
        for step in &self.via {
            text += &format!(" > {step}");
        }
        Row::under(&self.path, text)
    }
}

fn title(test: &ChosenTest) -> &str {
    test.name_path.as_deref().unwrap_or("the whole file")
}

impl ToRow for FailedTest {
    fn to_row(&self) -> Row {
        let name = cut(&failure_name(self), MAX_NAME_CHARS);
        let details = if self.is_repeat {
            let first_line = self.message.lines().next().unwrap_or_default();
            format!("{}, as above", cut(first_line, MAX_REPEATED_MESSAGE_CHARS))
        } else {
            failure_details(self)
        };
        let text = match self.line {
            Some(line) => format!("  {line} {name}: {details}"),
            None => format!("  {name}: {details}"),
        };
        Row::under(self.path.as_deref().unwrap_or(ELSEWHERE), text)
    }
}

/// Gives the test's name path with the arguments of the case that failed, or else the runner's name for it.
fn failure_name(failure: &FailedTest) -> String {
    let Some(test) = &failure.test else { return failure.name.clone() };
    if title(test) == failure.name {
        return failure.name.clone();
    }
    // The runner's name for a case ends in its arguments: `Adds(a: 1)` in .NET, `test_adds[1]` in pytest, and
    // `TestAdds/one` in Go.
    let arguments = failure.name.find(['(', '[', '/']).map_or("", |start| &failure.name[start..]);
    format!("{}{arguments}", title(test))
}

/// Gives the message, the frames, and why the test was chosen.
fn failure_details(failure: &FailedTest) -> String {
    let lines: Vec<&str> = failure.message.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let mut text = lines.join("\n      ");
    for frame in &failure.frames {
        text += format!("\n    at {}:{} {}", frame.path, frame.line, frame.function).trim_end();
    }
    if let Some(test) = &failure.test
        && !test.via.is_empty()
    {
        text += &format!("\n    chosen for: {}", test.via.join(" > "));
    }
    text
}

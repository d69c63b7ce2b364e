//! Which tests would run, and what became of those that did.

use std::collections::HashMap;

use symbridge_base::error::Result;
use symbridge_base::phrases::{cut, plural};
use symbridge_base::rows::Row;
use symbridge_insight::testing::plan::{Plan, Test};
use symbridge_insight::testing::run::{Failure, Outcome};

use super::page::{LIST_BUDGET, Paging};
use super::test_notes::{plan_note, run_note, summary, title, trouble, via};

const MAX_MESSAGE_CHARS: usize = 700;
const MAX_NAMED_TESTS: usize = 12;
const MAX_FRAMES: usize = 6;
/// A longer one is of no use to read; calling again without dry_run runs it.
const MAX_COMMAND_CHARS: usize = 1600;

/// A row for each test, or if they are many, for each file.
pub(crate) fn test_rows(plan: &Plan) -> Vec<Row> {
    let tests: Vec<&Test> = plan.suites.iter().flat_map(|suite| &suite.tests).collect();
    if tests.len() <= MAX_NAMED_TESTS {
        return tests.into_iter().map(test_row).collect();
    }
    let steps = |test: &Test| if test.via.is_empty() { usize::MAX } else { test.via.len() };
    let mut files: Vec<&[&Test]> = tests.chunk_by(|a, b| a.file == b.file).collect();
    files.sort_by_key(|file| file.iter().map(|it| steps(it)).min());
    let row = |file: &&[&Test]| Row::plain(format!("{}: {}", file[0].file, plural(file.len(), "test")));
    let rest = files.len().checked_sub(MAX_NAMED_TESTS).filter(|&it| it > 0);
    let rest =
        rest.map(|it| Row::plain(format!("and {} further away; run_tests with dry_run lists all", plural(it, "file"))));
    files.iter().take(MAX_NAMED_TESTS).map(row).chain(rest).collect()
}

fn test_row(test: &Test) -> Row {
    let via = if test.via.is_empty() { String::new() } else { format!(" > {}", via(test)) };
    Row::under(&test.file, format!("  {} {}{via}", test.line, title(test)))
}

pub(crate) fn listing(
    summary: String,
    notes: Vec<String>,
    tests: &[&Test],
    commands: &[String],
    paging: &Paging,
) -> Result<String> {
    let is_first_page = paging.cursor.as_deref().is_none_or(str::is_empty);
    let commands = commands.iter().filter(|it| it.len() <= MAX_COMMAND_CHARS).map(|it| format!("command: {it}"));
    let details = notes.into_iter().chain(commands).filter(|_| is_first_page);
    let header = std::iter::once(summary).chain(details).collect::<Vec<_>>().join("\n");
    Ok(paging.page(&header, tests.len(), paging.budget(LIST_BUDGET), |at| Ok(test_row(tests[at])))?.text)
}

pub(crate) fn results(plan: &Plan, outcome: &Outcome, seconds: f64, paging: &Paging) -> Result<String> {
    let counts = [
        (outcome.failures.len(), "failed"),
        (outcome.hung.len(), "hung"),
        (outcome.passed, "passed"),
        (outcome.skipped, "skipped"),
    ];
    let mut verdict: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect();
    verdict
        .extend((outcome.uncounted > 0).then(|| format!("{} passed uncounted", plural(outcome.uncounted, "project"))));
    let unfinished = if outcome.troubles.is_empty() && outcome.hung.is_empty() { "" } else { "not finished: " };
    let mut lines = vec![match verdict.is_empty() {
        true => format!("{unfinished}no test ran, of {}", summary(&plan.summary)),
        false => format!("{unfinished}{} in {seconds:.1} s, of {}", verdict.join(", "), summary(&plan.summary)),
    }];
    lines.extend(outcome.hung.iter().map(|name| format!("killed while it ran: {name}")));
    lines.extend(outcome.troubles.iter().map(trouble));
    lines.extend(outcome.notes.iter().map(run_note));
    lines.extend(plan.notes.iter().map(plan_note));
    let mut failures: Vec<&Failure> = outcome.failures.iter().collect();
    failures.sort_by_key(|it| (place(it), &it.name));
    let mut first_with = HashMap::new();
    let row = |at: usize| {
        let failure = failures[at];
        let cause = (&failure.message, failure.frames.first().map(|it| (&it.path, it.line)));
        Ok(failure_row(failure, *first_with.entry(cause).or_insert(at) < at))
    };
    // A later page would take another run.
    let page = paging.page(&lines.join("\n"), failures.len(), paging.budget(LIST_BUDGET), row)?;
    Ok(match (failures.len() - page.shown.end, page.text.rsplit_once('\n')) {
        (rest @ 1.., Some((text, _))) => {
            format!("{text}\nand {rest} more failed: raise max_answer_chars, or narrow with filter")
        }
        _ => page.text,
    })
}

fn place(failure: &Failure) -> (String, u32) {
    match (&failure.test, failure.frames.last()) {
        (Some(test), _) => (test.file.clone(), test.line),
        (None, Some(frame)) => (frame.path.to_string(), frame.line),
        (None, None) => ("elsewhere".into(), 0),
    }
}

fn failure_row(failure: &Failure, is_repeat: bool) -> Row {
    let ((file, line), test) = (place(failure), failure.test.as_ref());
    let arguments = failure.name.find(['(', '[']).map_or("", |at| &failure.name[at..]);
    let name = cut(&test.map_or(failure.name.clone(), |it| format!("{}{arguments}", title(it))), 200);
    let mut text = if line > 0 { format!("  {line} {name}: ") } else { format!("  {name}: ") };
    if is_repeat {
        return Row::under(
            file,
            format!("{text}{}, as above", cut(failure.message.lines().next().unwrap_or_default(), 60)),
        );
    }
    text += &cut(&failure.message, MAX_MESSAGE_CHARS)
        .lines()
        .map(str::trim_end)
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("\n      ");
    let mut frames: Vec<_> = failure.frames.iter().collect();
    frames.dedup();
    // The innermost say where it broke, and the last where the test was.
    let last = frames.len().saturating_sub(1);
    for (_, frame) in frames.iter().enumerate().filter(|(at, _)| at + 1 < MAX_FRAMES || *at == last) {
        text += &format!("\n    at {}:{} {}", frame.path, frame.line, frame.function);
    }
    text.extend(test.filter(|it| !it.via.is_empty()).map(|it| format!("\n    chosen for: {}", via(it))));
    Row::under(file, text)
}

//! Words the summary and notes of a test plan, and the troubles and notes of a run.

use symbridge_base::phrases::{listed, plural};
use symbridge_insight::testing::plan::{Cause, PlanNote, SuiteName, Summary, Untraceable};
use symbridge_insight::testing::run::{RunNote, Trouble};

/// How many files, suites or functions a note names.
const MAX_NAMED: usize = 5;

/// Gives a line such as `12 of 340 tests affected by 2 changed declarations since HEAD (syntax)`.
pub(crate) fn summary(summary: &Summary) -> String {
    let coverage = &summary.coverage.text;
    let place = summary.within.as_ref().map(|within| format!(" in {within}")).unwrap_or_default();
    let cause = match &summary.cause {
        Cause::AllTests => return format!("{}{place} {coverage}", plural(summary.chosen, "test")),
        Cause::Symbol { name_path } => name_path.clone(),
        Cause::Changes { files, declarations, other_files, base } => {
            let since = base.as_ref().map(|base| format!(" since {base}")).unwrap_or_default();
            changes(*files, *declarations, *other_files) + &since
        }
    };
    match summary.total {
        Some(total) if total == summary.chosen && total > 1 => {
            format!("all {total} tests{place} affected by {cause} {coverage}")
        }
        Some(total) => format!("{} of {}{place} affected by {cause} {coverage}", summary.chosen, plural(total, "test")),
        // No language's tests had to be looked at, so none were chosen, and none were counted.
        None => format!("0 tests affected by {cause} {coverage}"),
    }
}

/// Names what has changed, such as `2 changed declarations and 1 other file`.
///
/// `files` counts all changed files that could affect a test. `other_files` counts those of them with a change that no
/// declaration accounts for.
fn changes(files: usize, declarations: usize, other_files: usize) -> String {
    match (declarations, other_files) {
        (0, 0) if files == 0 => "no change to code".to_owned(),
        (0, 0) => "changes to layout and comments alone".to_owned(),
        (0, _) => plural(other_files, "changed file"),
        (_, 0) => plural(declarations, "changed declaration"),
        _ => format!("{} and {}", plural(declarations, "changed declaration"), plural(other_files, "other file")),
    }
}

pub(crate) fn plan_note(note: &PlanNote) -> String {
    match note {
        // Such as `not narrowed: Index.razor is markup, so all tests run in Shop.Tests`.
        PlanNote::NotNarrowed { reason, files, suites } => {
            let suites: Vec<String> = suites.iter().map(suite_name).collect();
            format!(
                "not narrowed: {}{} {}, so all tests run in {}",
                if files.len() > 1 { "each of " } else { "" },
                listed(files, MAX_NAMED),
                untraceable(*reason),
                listed(&suites, MAX_NAMED)
            )
        }
        PlanNote::Untested { name_paths } => format!("no test is known to reach {}", listed(name_paths, MAX_NAMED)),
        PlanNote::StartPrograms { count } => {
            format!("{} chosen for starting a program, which may hold this code", plural(*count, "test"))
        }
        PlanNote::RuledOut { count } => format!("the language server ruled out {} more", plural(*count, "test")),
        PlanNote::Inert { files } => format!("taken to affect no test: {}", listed(files, MAX_NAMED)),
        PlanNote::GraphTooLarge { message } => message.clone(),
    }
}

fn suite_name(suite: &SuiteName) -> String {
    match suite {
        SuiteName::Project { name } => name.clone(),
        SuiteName::Folder { language, folder } => format!("{language} under {folder}"),
    }
}

/// Gives a phrase that follows a file's name.
fn untraceable(reason: Untraceable) -> &'static str {
    match reason {
        Untraceable::Source => "cannot be traced to tests",
        Untraceable::PackageVersions => "changes package versions",
        Untraceable::ForeignToProject => "is in a .NET project, and no C#",
        Untraceable::Markup => "is markup",
        Untraceable::NoSource => "is no source file",
        Untraceable::BuildTool => "is part of an analyzer, generator or tool",
        Untraceable::UnknownTests => "is used by tests of an unknown kind",
        Untraceable::OtherDotnetLanguage => "is used from F# or Visual Basic",
        Untraceable::TestData => "may be read by tests",
        Untraceable::BuildSettings => "shapes the build",
        Untraceable::Deleted => "was deleted",
    }
}

/// Says why a suite, which is a test project or folder, did not run to a normal end.
pub(crate) fn trouble(trouble: &Trouble) -> String {
    let with_output = |suite: &str, event: &str, output: &str| format!("{suite} {event}. Its output ends:\n{output}");
    match trouble {
        Trouble::NotStarted { suite } => format!("{suite} was not started"),
        Trouble::Killed { suite, output } => with_output(suite, "was killed before it finished", output),
        Trouble::Crashed { suite, tests, output } => format!("{suite} crashed in {}:\n{output}", tests.join(", ")),
        Trouble::Failed { suite, output } => with_output(suite, "failed", output),
        Trouble::FailedWithoutTest { suite, output } => with_output(suite, "failed, although no test did", output),
        Trouble::RanNothing { suite, output } => with_output(suite, "ran none of its chosen tests", output),
        Trouble::BadFilter { suite, output } => format!("{suite}: {output}"),
        Trouble::UnreadableReport { suite, problem } => format!("{suite}: its report {problem}"),
    }
}

pub(crate) fn run_note(note: &RunNote) -> String {
    const TOO_MANY: &str = "the chosen tests cannot all be named on a command line";
    match note {
        RunNote::NotRun { command: Some(command) } => format!("not run by symbridge; run: {command}"),
        RunNote::NotRun { command: None } => "not run by symbridge: tests for which it knows no command".to_owned(),
        RunNote::TooFewResults { suite, results, tests } => {
            format!("{suite} gave {} for {} in its source", plural(*results, "result"), plural(*tests, "test"))
        }
        RunNote::NoReport { suite } => {
            format!(
                "{suite} passed, but writes no report to count from. Add Microsoft.Testing.Extensions.TrxReport to it"
            )
        }
        RunNote::WidenedToGroups { suite } => format!("{suite}: {TOO_MANY}, so their whole classes or files run"),
        RunNote::StoppedEarly => {
            "the run stops at the first failures, so chosen tests may be left. run_all=true runs them all".to_owned()
        }
        RunNote::WidenedToSuite { suite } => format!("{suite}: {TOO_MANY}, so all its tests run"),
    }
}

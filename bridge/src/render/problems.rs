//! Rows for errors and warnings.

use symbridge_base::gap::sentences;
use symbridge_base::phrases::{cut, plural};
use symbridge_base::rows::{LISTED_IN_ERRORS, Row, list};
use symbridge_servers::Severity;
use symbridge_verify::{Problem, Verdict};

use super::verdict_notes;

const MAX_MESSAGE_CHARS: usize = 400;

/// `12:5 CS0103: message`, and below it the code.
pub(crate) fn problem_row(problem: &Problem) -> Row {
    let severity = if problem.severity == Severity::Error { "" } else { severity_name(problem.severity) };
    let label = [severity, &problem.code].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ");
    let message = cut(&problem.message, MAX_MESSAGE_CHARS);
    let label = if label.is_empty() { label } else { label + ": " };
    let mut text = format!("  {}:{} {label}{message}", problem.line + 1, problem.column + 1);
    for detail in [&problem.text, &verdict_notes::hints(&problem.hints)].into_iter().filter(|it| !it.is_empty()) {
        text += &format!("\n    {detail}");
    }
    Row::under(&problem.path, text)
}

pub(crate) fn problem_list(header: &str, problems: &[Problem]) -> String {
    list(header, problems.iter().take(LISTED_IN_ERRORS).map(problem_row).collect(), problems.len())
}

/// The sections for what a change brings that does not make it broken.
pub(crate) fn lesser_problems(verdict: &Verdict) -> Vec<String> {
    let mut sections = Vec::new();
    if !verdict.uncertain.is_empty() {
        sections.push(problem_list("errors that may only be for what is missing:", &verdict.uncertain));
    }
    // Beside errors, warnings are mostly their echo.
    if !verdict.warnings.is_empty() && verdict.introduced.is_empty() {
        sections.push(problem_list(&format!("{}:", plural(verdict.warnings.len(), "new warning")), &verdict.warnings));
    }
    sections
}

pub(crate) fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
        Severity::Hint => "hint",
    }
}

/// `clean`, `introduces 2 errors` or `unverified: why`, and what was checked.
pub(crate) fn verdict(verdict: &Verdict) -> String {
    let mut details = verdict_notes::checks(&verdict.checks);
    details.extend(
        (!verdict.preexisting.is_empty())
            .then(|| format!("{} from before", plural(verdict.preexisting.len(), "error"))),
    );
    let word = match (verdict.introduced.len(), sentences(&verdict.gaps)) {
        (0, gaps) if gaps.is_empty() => "clean".into(),
        (0, gaps) if verdict.was_compiled && verdict.uncertain.is_empty() => {
            format!("unverified: no new error was found, but {gaps}")
        }
        (0, gaps) => format!("unverified: {gaps}"),
        (count, _) => format!("introduces {}", plural(count, "error")),
    };
    if details.is_empty() { word } else { format!("{word} ({})", details.join("; ")) }
}

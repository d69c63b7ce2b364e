//! Words diagnostics and verdicts.

use std::fmt;

use symbridge_base::gap::{Gap, sentences};
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::{Row, list};
use symbridge_verify::Status;

use super::listing::ToRow;
use super::verdict_notes;
use crate::results::problems::{Diagnostic, Diagnostics, SeverityName, VerdictReport};

/// Gives `clean`, `introduces 2 errors` or `unverified: why`, and then what was checked.
pub(super) fn verdict_line(verdict: &VerdictReport) -> String {
    let gaps = sentences(&verdict.gaps);
    let outcome = match verdict.status {
        Status::Clean => "clean".to_owned(),
        Status::Broken => format!("introduces {}", plural(verdict.errors.total_rows, "error")),
        Status::Unknown if verdict.was_compiled && verdict.uncertain_errors.total_rows == 0 => {
            format!("unverified: no new error was found, but {gaps}")
        }
        Status::Unknown => format!("unverified: {gaps}"),
    };

    let mut details = verdict_notes::checks(&verdict.checks);
    if verdict.preexisting_errors > 0 {
        details.push(format!("{} from before", plural(verdict.preexisting_errors, "error")));
    }
    if verdict.status == Status::Broken && verdict.gaps.contains(&Gap::StoppedAtErrors) {
        details.push(Gap::StoppedAtErrors.to_string());
    }
    if details.is_empty() { outcome } else { format!("{outcome} ({})", details.join("; ")) }
}

/// Gives the verdict on changes that were written before it was known. `subjects` are what they are called.
pub(crate) fn late_verdict(subjects: &[String], verdict: &VerdictReport) -> String {
    let header = format!("the check of {} has ended: {}", listed(subjects, 5), verdict_line(verdict));
    let mut sections = vec![diagnostic_list(&header, &verdict.errors)];
    sections.extend(lesser_problems(verdict));
    sections.join("\n")
}

/// Gives `header`, and below it the diagnostics, grouped by file.
pub(super) fn diagnostic_list(header: &str, diagnostics: &Diagnostics) -> String {
    let rows = diagnostics.rows.iter().map(Diagnostic::to_row).collect();
    list(header, rows, diagnostics.total_rows)
}

/// Gives the sections for what does not make a change broken: its new warnings, and errors that may not fail the
/// project's own build.
pub(super) fn lesser_problems(verdict: &VerdictReport) -> Vec<String> {
    let mut sections = Vec::new();
    if !verdict.uncertain_errors.rows.is_empty() {
        sections.push(diagnostic_list("errors that may be no fault of the change:", &verdict.uncertain_errors));
    }
    if !verdict.warnings.rows.is_empty() {
        let header = format!("{}:", plural(verdict.warnings.total_rows, "new warning"));
        sections.push(diagnostic_list(&header, &verdict.warnings));
    }
    sections
}

/// Prints `12:5 CS0103: message` under the file's path, and below it the line of code and the hints.
impl ToRow for Diagnostic {
    fn to_row(&self) -> Row {
        // An error is not labelled as one.
        let label = match (self.severity, self.id.as_str()) {
            (SeverityName::Error, "") => String::new(),
            (SeverityName::Error, id) => format!("{id}: "),
            (severity, "") => format!("{severity}: "),
            (severity, id) => format!("{severity} {id}: "),
        };
        let mut text = format!("  {}:{} {label}{}", self.line, self.column, self.message);
        for detail in [&self.code, &verdict_notes::hints(&self.hints)] {
            if !detail.is_empty() {
                text += &format!("\n    {detail}");
            }
        }
        Row::under(&self.path, text)
    }
}

impl fmt::Display for SeverityName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
            Self::Hint => "hint",
        })
    }
}

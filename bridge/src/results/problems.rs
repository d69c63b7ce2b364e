//! The parts that every result of a check shares: a diagnostic, a short list of them, and a verdict.

use serde::{Serialize, Serializer};
use symbridge_base::coverage::Coverage;
use symbridge_base::gap::Gap;
use symbridge_base::phrases::cut;
use symbridge_base::rows::LISTED_IN_ERRORS;
use symbridge_cache::text::RelPath;
use symbridge_servers::Severity;
use symbridge_verify::{Check, Hint, Problem, Status, Verdict};

/// A compiler's or a build's message is cut after this many characters.
pub(super) const MAX_MESSAGE_CHARS: usize = 400;

/// What the check of a change has found, and what it could not find out.
#[derive(Serialize)]
pub(crate) struct VerdictReport {
    pub(crate) status: Status,
    /// The errors that make the change broken.
    pub(crate) errors: Diagnostics,
    /// New errors that may not be the change's fault, since they can come from what a project lacks on this
    /// machine, such as its packages.
    pub(crate) uncertain_errors: Diagnostics,
    /// The new warnings. If the change introduces errors too, `rows` is empty and only the count is given.
    pub(crate) warnings: Diagnostics,
    /// How many errors the checked files had before the change.
    pub(crate) preexisting_errors: usize,
    #[serde(serialize_with = "serialize_gaps")]
    pub(crate) gaps: Vec<Gap>,
    /// What did the checking, and how much it checked.
    pub(crate) checks: Vec<Check>,
    /// Whether a compiler took part, and not only a grammar.
    pub(crate) was_compiled: bool,
}

/// The first diagnostics of a list that has no pages.
#[derive(Serialize)]
pub(crate) struct Diagnostics {
    pub(crate) rows: Vec<Diagnostic>,
    pub(crate) total_rows: usize,
}

/// An error, a warning or a lesser diagnostic, at its place in a file.
#[derive(Clone, Serialize)]
pub(crate) struct Diagnostic {
    pub(crate) path: RelPath,
    pub(crate) line: u32,
    /// The column in characters, counted from 1.
    pub(crate) column: usize,
    pub(crate) severity: SeverityName,
    /// Such as `CS0103`. It is empty if the compiler gives none.
    pub(crate) id: String,
    pub(crate) message: String,
    /// The line that it is on, trimmed.
    pub(crate) code: String,
    pub(crate) hints: Vec<Hint>,
}

/// A severity as results name it.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SeverityName {
    Error,
    Warning,
    Info,
    Hint,
}

impl VerdictReport {
    pub(crate) fn of(verdict: &Verdict) -> Self {
        let mut warnings = Diagnostics::of(&verdict.warnings);
        // When a change brings errors, most of its new warnings follow from those errors. They are only counted.
        if !verdict.introduced.is_empty() {
            warnings.rows.clear();
        }
        Self {
            status: verdict.status(),
            errors: Diagnostics::of(&verdict.introduced),
            uncertain_errors: Diagnostics::of(&verdict.uncertain),
            warnings,
            preexisting_errors: verdict.preexisting.len(),
            gaps: verdict.gaps.clone(),
            checks: verdict.checks.clone(),
            was_compiled: verdict.was_compiled,
        }
    }
}

impl Diagnostics {
    pub(crate) fn of(problems: &[Problem]) -> Self {
        let rows = problems.iter().take(LISTED_IN_ERRORS).map(Diagnostic::of).collect();
        Self { rows, total_rows: problems.len() }
    }
}

impl Diagnostic {
    pub(crate) fn of(problem: &Problem) -> Self {
        Self {
            path: problem.path.clone(),
            line: problem.line + 1,
            column: problem.column + 1,
            severity: problem.severity.into(),
            id: problem.code.clone(),
            message: cut(&problem.message, MAX_MESSAGE_CHARS),
            code: problem.text.clone(),
            hints: problem.hints.clone(),
        }
    }
}

impl From<Severity> for SeverityName {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            Severity::Info => Self::Info,
            Severity::Hint => Self::Hint,
        }
    }
}

/// Writes gaps as a `Coverage` writes its own, each with its text beside its fields.
pub(super) fn serialize_gaps<S: Serializer>(gaps: &[Gap], serializer: S) -> Result<S::Ok, S::Error> {
    // Only a `Coverage` writes that form, so the gaps are put into one, and its `gaps` field is taken from the JSON.
    let mut coverage = Coverage::complete();
    coverage.add_all(gaps.iter().cloned());
    let json = serde_json::to_value(coverage).map_err(serde::ser::Error::custom)?;
    json["gaps"].serialize(serializer)
}

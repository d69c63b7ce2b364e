//! This module defines what the check of an edit returns.

use serde::Serialize;
use symbridge_base::gap::Gap;

use crate::evidence::Evidence;
use crate::problem::Problem;

/// What the check of an edit has found, and what it could not find out.
#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    /// The errors that the edit brings.
    pub introduced: Vec<Problem>,
    /// The errors in the checked files that were there before the edit.
    pub preexisting: Vec<Problem>,
    /// New errors that may not fail the project's own build. A gap says so.
    pub uncertain: Vec<Problem>,
    /// The warnings that the edit brings. They block nothing.
    pub warnings: Vec<Problem>,
    /// The warnings that a project's own compiler has in the edited files, whether or not they are new.
    #[serde(skip)]
    pub warnings_in_files: Vec<Problem>,
    pub gaps: Vec<Gap>,
    /// What did the checking, and how much it checked.
    pub checks: Vec<Check>,
    /// Whether a compiler took part, and not only a grammar.
    pub was_compiled: bool,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// The three answers that a check can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There is no error, and a compiler has checked all that could have one.
    Clean,
    /// There is at least one error.
    Broken,
    /// No error was found, but one may be hidden in what could not be checked.
    Unknown,
}

/// One run of a compiler.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Check {
    /// A language server checked this many files.
    Server { server: String, files: usize },
    /// The project's own compiler checked this many files, on a copy of the project.
    Compiler { program: String, files: usize },
    /// `dotnet build` ran on a copy of the project. `reason` is what kept a server from checking.
    Build { reason: Gap },
}

impl Verdict {
    /// Says whether the edit is clean, broken or unknown. Errors that were there before it do not count.
    pub fn status(&self) -> Status {
        self.status_with(&self.introduced)
    }

    /// As [`Self::status`], for a caller that counts other `errors` than the new ones.
    pub fn status_with(&self, errors: &[Problem]) -> Status {
        Status::of(errors, &self.gaps, &self.evidence)
    }

    /// Returns the verdict on an edit that could not be checked at all.
    pub(crate) fn unknown(reason: Gap) -> Self {
        Self { gaps: vec![reason], ..Self::default() }
    }

    /// Adds the verdict on another part of the same edit.
    pub(crate) fn extend(&mut self, other: Verdict) {
        self.introduced.extend(other.introduced);
        self.preexisting.extend(other.preexisting);
        self.uncertain.extend(other.uncertain);
        self.warnings.extend(other.warnings);
        self.warnings_in_files.extend(other.warnings_in_files);
        self.gaps.extend(other.gaps);
        self.checks.extend(other.checks);
        self.was_compiled |= other.was_compiled;
        self.evidence.extend(other.evidence);
    }
}

impl Status {
    /// Returns the status of a check that found `errors`, and had `gaps`. This is the one place that says `Clean`.
    pub(crate) fn of(errors: &[Problem], gaps: &[Gap], evidence: &Evidence) -> Self {
        if !errors.is_empty() {
            Self::Broken
        } else if !gaps.is_empty() || evidence.shortfall().is_some() {
            Self::Unknown
        } else {
            Self::Clean
        }
    }
}

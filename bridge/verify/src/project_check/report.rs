//! This module defines what the check of a project is asked for, and what it returns.

use std::collections::BTreeSet;

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, Extent, Severity};
use symbridge_workspace::Place;

use crate::evidence::Evidence;
use crate::problem::Problem;
use crate::verdict::{Check, Status};

/// Says which diagnostics are wanted, and of which files.
pub struct Selection {
    pub place: Place,
    /// Whether the analyzers' diagnostics are wanted, or only the compiler's.
    pub extent: Extent,
    /// The least severe diagnostic that counts. It is ignored if there are `ids`.
    pub severity: Severity,
    /// The codes that count. If it is empty, all do.
    pub ids: Vec<String>,
    pub includes_generated: bool,
}

/// The diagnostics of the files as they are on disk.
#[derive(Serialize)]
pub struct ProjectReport {
    pub problems: Vec<Problem>,
    /// How many files were checked.
    pub checked: usize,
    pub coverage: Coverage,
    pub notes: Vec<ReportNote>,
    /// The codes that the server has a fix for.
    pub fixable: BTreeSet<String>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// Says what checked the files, or what was left out on purpose. Unlike a gap, it does not make a report partial.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ReportNote {
    Checked {
        check: Check,
    },
    /// The place has so little of this language that its server was not started.
    MinorLanguage {
        language: String,
        files: usize,
    },
    /// Some files were not checked, because a build would not compile them either.
    StrayFiles {
        reason: Gap,
    },
    /// The server loaded with warnings, which can cause errors.
    LoadWarnings,
    AnalyzersRan,
    /// This server runs no analyzers.
    NoAnalyzers {
        server: String,
    },
}

impl Selection {
    /// Selects the compiler's errors in `place`.
    pub fn errors_in(place: Place) -> Self {
        Self { place, extent: Extent::Compiler, severity: Severity::Error, ids: Vec::new(), includes_generated: true }
    }

    /// Whether `diagnostic`, which is about `document`, is wanted.
    pub fn keeps(&self, document: &Document, diagnostic: &Diagnostic) -> bool {
        self.keeps_kind(&diagnostic.code, diagnostic.severity)
            && (self.keeps_generated_files() || !document.is_generated())
    }

    /// Whether diagnostics with this code and severity are wanted.
    pub(crate) fn keeps_kind(&self, code: &str, severity: Severity) -> bool {
        if self.ids.is_empty() {
            // The most severe sorts first.
            return severity <= self.severity;
        }
        self.ids.iter().any(|id| names_code(id, code))
    }

    /// Whether generated files count. One that was asked for by name always does.
    pub(crate) fn keeps_generated_files(&self) -> bool {
        self.includes_generated || self.place.is_file
    }
}

/// Whether `id`, as an agent typed it, means the server's `code`.
fn names_code(id: &str, code: &str) -> bool {
    // tsc prints TS2304 for what its server calls 2304.
    let without_prefix = id.trim_start_matches("TS");
    id.trim().eq_ignore_ascii_case(code) || without_prefix.trim().eq_ignore_ascii_case(code)
}

impl ProjectReport {
    /// Says whether the files are clean, broken or unknown. Every selected diagnostic counts as an error.
    pub fn status(&self) -> Status {
        self.status_with(&self.problems)
    }

    /// As [`Self::status`], for a caller that counts only these `errors`.
    pub fn status_with(&self, errors: &[Problem]) -> Status {
        Status::of(errors, self.coverage.gaps(), &self.evidence)
    }

    /// Whether it has all the errors that the project's build would report, as a baseline needs.
    ///
    /// A `NotCompiled` gap is allowed, since a file that no compiler reads, for example, gives a build no errors
    /// either. The exception is a file that was left out because of earlier errors: its own show once those are mended.
    pub fn has_all_errors(&self) -> bool {
        let is_never_read = |gap: &Gap| match gap {
            Gap::NotCompiled { reason, .. } => *reason != WhyNotCompiled::EarlierErrors,
            _ => false,
        };
        self.coverage.gaps().iter().all(is_never_read)
    }

    pub(crate) fn empty() -> Self {
        Self {
            problems: Vec::new(),
            checked: 0,
            coverage: Coverage::complete(),
            notes: Vec::new(),
            fixable: BTreeSet::new(),
            evidence: Evidence::default(),
        }
    }

    /// Adds the report on other files.
    pub(crate) fn extend(&mut self, other: ProjectReport) {
        self.problems.extend(other.problems);
        self.checked += other.checked;
        self.coverage.extend(other.coverage);
        self.notes.extend(other.notes);
        self.fixable.extend(other.fixable);
        self.evidence.extend(other.evidence);
    }

    /// Records that `server` has checked the files at `paths`.
    pub(crate) fn note_checked(&mut self, server: &str, paths: Vec<RelPath>) {
        let files = paths.len();
        self.checked += files;
        self.notes.push(ReportNote::Checked { check: Check::Server { server: server.to_owned(), files } });
        self.evidence.add_checked(paths);
    }

    /// Requires that each of `paths` has been checked, unless it is known to be in no project. That is read from the
    /// `StrayFiles` notes, so this has to be called after the check has added them.
    pub(crate) fn require(&mut self, paths: &[RelPath]) {
        let mut required: BTreeSet<&RelPath> = paths.iter().collect();
        for note in &self.notes {
            if let ReportNote::StrayFiles { reason: Gap::InNoProject { paths: stray } } = note {
                for path in stray {
                    required.remove(path);
                }
            }
        }
        self.evidence.require(required.into_iter().cloned());
    }
}

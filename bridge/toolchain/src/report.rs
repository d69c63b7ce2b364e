//! This module defines what a check has found, and which files that is known to hold for.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};

/// The result of all the runs of a compiler that one check has taken.
#[derive(Clone, Default)]
pub struct Report {
    /// The files that have to be checked for the answer to be complete.
    pub required: BTreeSet<RelPath>,
    /// The files that each program has checked, by the program's name.
    pub checked: BTreeMap<String, BTreeSet<RelPath>>,
    /// The files that a compiler has not checked because it has shown that the edit cannot break them.
    pub(crate) unaffected: BTreeSet<RelPath>,
    /// The files whose check proves nothing, with the reason. Unlike `skipped`, this holds even if a run has checked
    /// them.
    pub(crate) doubts: BTreeMap<RelPath, WhyNotCompiled>,
    /// Why one run has not checked a file. That does not matter if another run has.
    pub(crate) skipped: BTreeMap<RelPath, WhyNotCompiled>,
    pub findings: Vec<Finding>,
    /// Whether this compiler reports some errors only once others are mended, as one that works in phases does.
    pub errors_hide_others: bool,
    /// Whether the check was ended at what seemed a new error. If that does not count after all, nothing is proved.
    pub has_stopped_at_error: bool,
    /// What has kept a compiler from running, or from finishing.
    pub gaps: Vec<Gap>,
}

/// One of a compiler's diagnostics.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The text that the compiler has read, without an outline.
    pub document: Arc<Document>,
    pub span: Span,
    /// The compiler's name or number for this kind of diagnostic. It is empty if it has none.
    pub code: String,
    pub message: String,
    pub weight: Weight,
}

/// Says how much a finding counts, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It fails the project's build.
    Error,
    /// It says that a module or a member is not found. That is an error, unless the compiler missed the same thing
    /// before the edit too. It is then likely to be something that is only not installed, or is made at run time.
    NotFound,
    /// It may be no fault of the code, since the compiler's options had to be guessed.
    Doubtful,
    /// It fails nothing.
    Warning,
}

impl Report {
    /// Says why the check of the file at `path` cannot be relied on, or `None` if it can.
    pub fn why_not_compiled(&self, path: &RelPath) -> Option<WhyNotCompiled> {
        if let Some(&reason) = self.doubts.get(path) {
            return Some(reason);
        }
        if self.has_checked(path) {
            return None;
        }
        Some(self.skipped.get(path).copied().unwrap_or(WhyNotCompiled::NotRead))
    }

    /// Whether any finding is more than a warning.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.weight != Weight::Warning)
    }

    /// Begins the report of a check that has to cover `required`.
    pub(crate) fn requiring(required: BTreeSet<RelPath>) -> Self {
        Self { required, ..Self::default() }
    }

    /// Returns the report of a run that has checked nothing.
    pub(crate) fn failed(gap: Gap) -> Self {
        Self { gaps: vec![gap], ..Self::default() }
    }

    /// Adds the report of one more run.
    pub(crate) fn extend(&mut self, other: Report) {
        for (program, paths) in other.checked {
            self.checked.entry(program).or_default().extend(paths);
        }
        self.required.extend(other.required);
        self.unaffected.extend(other.unaffected);
        self.doubts.extend(other.doubts);
        self.skipped.extend(other.skipped);
        self.gaps.extend(other.gaps);
        self.findings.extend(other.findings);
        remove_repeats(&mut self.findings);
    }

    /// Records that `program` has checked the file at `path`.
    pub(crate) fn add_checked(&mut self, program: &str, path: RelPath) {
        self.checked.entry(program.to_owned()).or_default().insert(path);
    }

    /// Whether a compiler has checked the file at `path`, or has shown that there is no need to.
    pub(crate) fn has_checked(&self, path: &RelPath) -> bool {
        self.unaffected.contains(path) || self.checked.values().any(|paths| paths.contains(path))
    }

    /// Returns the required files that no run has checked so far.
    pub(crate) fn unchecked(&self) -> Vec<RelPath> {
        self.required.iter().filter(|path| !self.has_checked(path)).cloned().collect()
    }
}

/// Keeps each finding once. A file that is compiled in several configurations has its errors reported for each.
fn remove_repeats(findings: &mut Vec<Finding>) {
    // The sort is stable. It keeps a doubt that one run has from hiding the same error of another.
    findings.sort_by_key(|finding| finding.weight);
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.document.path.clone(), finding.span, finding.message.clone())));
}

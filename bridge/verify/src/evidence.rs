//! This module keeps count of which files have to be checked, and which a compiler has checked.

use std::collections::BTreeSet;

use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::text::RelPath;

/// The grounds for calling something clean. Nothing is clean without them, whether or not anybody has noted a gap.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    required: BTreeSet<RelPath>,
    checked: BTreeSet<RelPath>,
    has_compiler_run: bool,
}

impl Evidence {
    /// Adds files that have to be checked.
    pub(crate) fn require(&mut self, paths: impl IntoIterator<Item = RelPath>) {
        self.required.extend(paths);
    }

    /// Records that a compiler has run, and has checked the files at `paths`.
    pub(crate) fn add_checked(&mut self, paths: impl IntoIterator<Item = RelPath>) {
        self.has_compiler_run = true;
        self.checked.extend(paths);
    }

    /// Adds the evidence on other files.
    pub(crate) fn extend(&mut self, other: Evidence) {
        self.required.extend(other.required);
        self.checked.extend(other.checked);
        self.has_compiler_run |= other.has_compiler_run;
    }

    pub(crate) fn has_checked(&self, path: &RelPath) -> bool {
        self.checked.contains(path)
    }

    /// Says what is lacking, or `None` if a compiler has checked all that is required.
    pub(crate) fn shortfall(&self) -> Option<Gap> {
        let paths: Vec<RelPath> = self.required.difference(&self.checked).cloned().collect();
        if !paths.is_empty() {
            Some(Gap::NotCompiled { reason: WhyNotCompiled::NotRead, paths })
        } else if !self.has_compiler_run {
            Some(Gap::NothingCompiled)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::Status;

    #[test]
    fn nothing_is_clean_until_every_required_file_is_checked() {
        let status = |evidence: &Evidence| Status::of(&[], &[], evidence);
        let mut evidence = Evidence::default();
        assert_eq!(status(&evidence), Status::Unknown);

        evidence.require(["a.rs", "b.rs"].map(RelPath::parse));
        evidence.add_checked(["a.rs", "c.rs"].map(RelPath::parse));
        assert_eq!(status(&evidence), Status::Unknown);
        assert_eq!(evidence.shortfall().unwrap().to_string(), "b.rs is read by no compiler here");

        evidence.add_checked([RelPath::parse("b.rs")]);
        assert_eq!(status(&evidence), Status::Clean);
    }
}

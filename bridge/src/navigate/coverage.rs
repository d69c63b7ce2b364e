//! How far an answer can be trusted.

use std::fmt;

use symbridge_cache::index::{Gaps, Index};
use symbridge_cache::syntax::{Grammar, Skip};

use crate::render::{listed, plural};

const NAMED_FILES: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Coverage {
    /// What it is called if nothing is missing.
    whole: &'static str,
    gaps: Vec<String>,
}

impl Coverage {
    /// For an answer from the index.
    pub(crate) fn syntax() -> Self {
        Self { whole: "syntax", gaps: Vec::new() }
    }

    /// For an answer that nothing further could add to.
    pub(crate) fn complete() -> Self {
        Self { whole: "complete", gaps: Vec::new() }
    }

    pub(crate) fn is_partial(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub(crate) fn lacks(&mut self, why: impl Into<String>) {
        let why = why.into();
        if !self.gaps.contains(&why) {
            self.gaps.push(why);
        }
    }

    pub(crate) fn into_gaps(self) -> Vec<String> {
        self.gaps
    }

    pub(crate) fn extend(&mut self, other: Coverage) {
        other.gaps.into_iter().for_each(|why| self.lacks(why));
    }

    /// Notes the files that a lookup could not see into.
    pub(crate) fn note_unseen(&mut self, gaps: &Gaps) {
        if gaps.unparsed > 0 {
            self.lacks(format!(
                "{} that may matter had not been indexed yet. Ask again",
                plural(gaps.unparsed, "file")
            ));
        }
        let skipped = gaps.skipped.iter().filter(|(_, skip)| *skip != Skip::Binary);
        let skipped: Vec<String> = skipped.map(|(path, skip)| format!("{path} is {skip}")).collect();
        if !skipped.is_empty() {
            self.lacks(format!("skipped: {}", listed(&skipped, NAMED_FILES)));
        }
    }

    /// Notes the files that may declare a name although their outlines do not show it. Templates
    /// mostly use names, so they count only when nothing else was found.
    pub(crate) fn note_unread(&mut self, index: &Index, gaps: &Gaps, has_matches: bool) {
        let counts = |grammar: Grammar| grammar.has_outline() || grammar == Grammar::PLAIN || !has_matches;
        let unread =
            gaps.incomplete.iter().filter(|file| counts(file.grammar) && !index.store().has_reported(file.hash, None));
        let (damaged, unparsed): (Vec<_>, Vec<_>) = unread.partition(|file| file.grammar.has_outline());
        for (files, why) in [(damaged, "syntax errors may hide a match in"), (unparsed, "no grammar reads")] {
            if !files.is_empty() {
                let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
                self.lacks(format!("{why} {}", listed(&paths, NAMED_FILES)));
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_partial() { write!(f, "(partial: {})", self.gaps.join("; ")) } else { write!(f, "({})", self.whole) }
    }
}

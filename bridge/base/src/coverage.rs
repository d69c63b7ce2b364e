//! A coverage says how far an answer can be trusted: it is `complete`, by `syntax` alone, or `partial`.

use std::fmt;

use serde::{Serialize, Serializer};
use symbridge_cache::index::{Index, LookupGaps};
use symbridge_cache::syntax::{Grammar, Skip};

use crate::gap::{Gap, SkippedFile, Sought, sentences};

/// Where an answer comes from, and what it may lack. An answer is `complete` only in that no gap was recorded.
#[derive(Clone, Debug)]
pub struct Coverage {
    basis: Basis,
    gaps: Vec<Gap>,
}

/// What an answer rests on, which is its status if it has no gap.
#[derive(Clone, Copy, Debug)]
enum Basis {
    Syntax,
    Complete,
}

impl Coverage {
    /// Begins the coverage of an answer from the index.
    pub fn syntax() -> Self {
        Self { basis: Basis::Syntax, gaps: Vec::new() }
    }

    /// Begins the coverage of an answer that nothing further could add to.
    pub fn complete() -> Self {
        Self { basis: Basis::Complete, gaps: Vec::new() }
    }

    pub fn is_partial(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// Adds `gap`, unless one that reads the same is there already.
    pub fn add(&mut self, gap: Gap) {
        // Gaps that differ can read the same, since a text names only the first few items of a list.
        let text = gap.to_string();
        if !self.gaps.iter().any(|known| known.to_string() == text) {
            self.gaps.push(gap);
        }
    }

    pub fn add_all(&mut self, gaps: impl IntoIterator<Item = Gap>) {
        for gap in gaps {
            self.add(gap);
        }
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    pub fn into_gaps(self) -> Vec<Gap> {
        self.gaps
    }

    /// Takes over the gaps of `other`.
    pub fn extend(&mut self, other: Coverage) {
        self.add_all(other.gaps);
    }

    fn status(&self) -> &'static str {
        if self.is_partial() {
            return "partial";
        }
        match self.basis {
            Basis::Syntax => "syntax",
            Basis::Complete => "complete",
        }
    }

    /// Adds gaps for the files that a lookup did not search at all: those not indexed yet, and those skipped.
    pub fn note_unseen(&mut self, gaps: &LookupGaps) {
        if gaps.unparsed > 0 {
            self.add(Gap::NotIndexed { count: gaps.unparsed });
        }
        let mut files = Vec::new();
        for (path, reason) in &gaps.skipped {
            // A binary file holds no source to miss.
            if *reason != Skip::Binary {
                files.push(SkippedFile { path: path.clone(), reason: *reason });
            }
        }
        if !files.is_empty() {
            self.add(Gap::FilesSkipped { files });
        }
    }

    /// Adds gaps for the files that may declare a name although their outlines do not show it, because they have
    /// syntax errors or no grammar. `has_matches` says whether the lookup found a declaration elsewhere.
    pub fn note_unread(&mut self, index: &Index, gaps: &LookupGaps, has_matches: bool) {
        let mut with_syntax_errors = Vec::new();
        let mut without_grammar = Vec::new();
        for file in &gaps.incomplete {
            // A template, such as a `.xaml` or `.vue` file, mostly uses names and seldom declares one. So it is
            // reported only when no declaration was found elsewhere. A `PLAIN` file has no outline either, but it is
            // source code in a language that we have no grammar for, and may well declare the name.
            let is_template = !file.grammar.has_outline() && file.grammar != Grammar::PLAIN;
            if is_template && has_matches {
                continue;
            }
            // Once any language server has listed the file's symbols, the outline has what the grammar missed.
            if index.store().has_reported(file.hash, None) {
                continue;
            }
            if file.grammar.has_outline() {
                with_syntax_errors.push(file.path.clone());
            } else {
                without_grammar.push(file.path.clone());
            }
        }

        if !with_syntax_errors.is_empty() {
            self.add(Gap::SyntaxErrors { sought: Sought::Match, paths: with_syntax_errors });
        }
        if !without_grammar.is_empty() {
            self.add(Gap::NoGrammar { paths: without_grammar });
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_partial() {
            write!(f, "(partial: {})", sentences(self.gaps()))
        } else {
            write!(f, "({})", self.status())
        }
    }
}

/// Writes the status, and each gap with its text beside its fields.
impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shown<'a> {
            status: &'static str,
            gaps: Vec<GapWithText<'a>>,
        }

        #[derive(Serialize)]
        struct GapWithText<'a> {
            #[serde(flatten)]
            gap: &'a Gap,
            text: String,
        }

        let gaps = self.gaps.iter().map(|gap| GapWithText { gap, text: gap.to_string() }).collect();
        Shown { status: self.status(), gaps }.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use symbridge_cache::text::RelPath;

    use super::*;

    #[test]
    fn gaps_serialize_with_their_kind_fields_and_text() {
        let mut coverage = Coverage::syntax();
        assert_eq!(json!(coverage), json!({"status": "syntax", "gaps": []}));

        coverage.add(Gap::NoGrammar { paths: vec![RelPath::parse("a.x")] });
        coverage.add(Gap::CheckTurnedOff);
        coverage.add(Gap::CheckTurnedOff);
        let gaps = json!([
            {"kind": "no_grammar", "paths": ["a.x"], "text": "no grammar reads a.x"},
            {"kind": "check_turned_off", "text": "verify=none"},
        ]);
        assert_eq!(json!(coverage), json!({"status": "partial", "gaps": gaps}));
    }
}

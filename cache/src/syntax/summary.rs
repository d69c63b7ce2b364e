//! Boils an outline down to the little that the index keeps in memory about each file.

use serde::{Deserialize, Serialize};

use super::{Grammar, skeleton};
use crate::outline::{Outline, Skip, Symbol};
use crate::text::{Source, WordFilter, WordSet};

/// What the index needs to tell whether a file may declare or use a name, without opening it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The distinct names that the file declares, one a line.
    pub(crate) names: String,
    /// The words of its code, which leaves out comments and strings.
    pub(crate) words: WordFilter,
    pub(crate) skip: Option<Skip>,
    /// The words on the lines that the grammar could not make sense of, if there are such lines.
    pub(crate) damaged_words: Option<WordFilter>,
    /// Whether the text holds U+FFFD, as that of a file in an unknown encoding does.
    pub(crate) has_replacement_character: bool,
    /// See [`Source::may_be_misread`].
    pub(crate) may_be_misread: bool,
    /// The hash of its [`Skeleton`](super::Skeleton), unless that is the whole text.
    pub(crate) skeleton: Option<u64>,
}

impl Summary {
    /// Adds declared `names`, which are one a line.
    pub(crate) fn add_names(&mut self, names: &str) {
        self.names.push('\n');
        self.names.push_str(names);
    }
}

/// Makes the summary of `outline`, which must be that of `source`.
pub(crate) fn summarize(grammar: Grammar, outline: &Outline, source: &Source) -> Summary {
    let text = source.text();
    let may_be_misread = source.may_be_misread();
    // In a text that may have been decoded wrongly, what seems to be a string may be code.
    let prose = if may_be_misread { &[] } else { outline.prose.as_slice() };

    let mut words = WordSet::default();
    let mut code_start = 0;
    for span in prose {
        words.add_text(text.get(code_start..span.start as usize).unwrap_or_default());
        code_start = span.end as usize;
    }
    words.add_text(text.get(code_start..).unwrap_or_default());

    // A quoted name, such as a module's, is declared without being a word of the code.
    let names = distinct_names(outline.symbols.iter());
    words.add_text(&names);

    Summary {
        names,
        words: words.into_filter(),
        skip: outline.skip,
        damaged_words: damaged_words(outline, source),
        may_be_misread,
        skeleton: skeleton::hash(grammar, source, outline),
        has_replacement_character: text.contains(char::REPLACEMENT_CHARACTER),
    }
}

/// The names of `symbols`, sorted, one a line and each once.
pub(crate) fn distinct_names<'a>(symbols: impl Iterator<Item = &'a Symbol>) -> String {
    let mut names: Vec<&str> = symbols.map(|symbol| &*symbol.name).collect();
    names.sort_unstable();
    names.dedup();
    names.join("\n")
}

/// The words on the lines that the grammar could not make sense of, or `None` if it read all of the file.
fn damaged_words(outline: &Outline, source: &Source) -> Option<WordFilter> {
    let misread = outline.misread();
    if misread.is_empty() {
        return None;
    }

    let lines = source.lines();
    let mut words = WordSet::default();
    // Damaged spans can overlap, and no line needs reading twice.
    let mut next_unread = 0;
    for damage in &misread {
        let first = lines.line_of(damage.start).max(next_unread);
        let last = lines.line_of(damage.end);
        for line in first..=last {
            words.add_text(source.line(line).unwrap_or_default());
        }
        next_unread = next_unread.max(last + 1);
    }
    Some(words.into_filter())
}

//! From a text to its declarations and the places where its names occur.

mod conditional;
pub(crate) mod declaration;
mod excerpt;
pub(crate) mod grammar;
mod kind;
mod merge;
mod outline;
pub(crate) mod outliner;
mod parse;
pub(crate) mod rules;

pub use declaration::NodeExt;
pub use excerpt::{Excerpt, NameKey};
pub use grammar::Grammar;
pub use kind::Kind;
pub use merge::ReportedSymbol;
pub use outline::{Outline, Symbol, SymbolId, TOP_LEVEL_NAME, Visibility};
pub use parse::{parse_only, tree};
pub use tree_sitter::{Node, Tree};

use serde::{Deserialize, Serialize};

use crate::text::Source;
use crate::text::words::{WordFilter, WordSet};

/// Raise this with any change to a grammar, to a language's rules, or to the types stored from
/// this module: entries of other versions are never read.
pub(crate) const EXTRACTOR_VERSION: u32 = 7;

/// Why a source file has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Skip {
    #[error("binary")]
    Binary,
    #[error("larger than {} MB", crate::text::MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("nested too deeply")]
    TooDeep,
    #[error("too slow to parse")]
    TooSlow,
    #[error("unreadable")]
    Unreadable,
    #[error("{}", crate::text::UNKNOWN_ENCODING)]
    UnknownEncoding,
}

/// The little that the index keeps in memory about each file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The distinct names that the file declares, one a line.
    pub(crate) names: String,
    pub(crate) words: WordFilter,
    pub(crate) skip: Option<Skip>,
    /// The words on the lines that the grammar could not make sense of, if there are any.
    pub(crate) damaged_words: Option<WordFilter>,
    /// Whether the text holds U+FFFD, as that of a file in an unknown encoding does.
    pub(crate) has_replacement_character: bool,
    pub(crate) may_be_misread: bool,
}

/// Outlines a text. One that has to be skipped has no symbols, but its words are still known.
pub fn outline(grammar: Grammar, source: &Source) -> Outline {
    let mut outline =
        grammar.extract(source.text()).unwrap_or_else(|skip| Outline { skip: Some(skip), ..Outline::default() });
    if let Err(skip) = outline.arrange(source) {
        outline.symbols.clear();
        outline.skip = Some(skip);
    }
    outline
}

pub(crate) fn summarize(outline: &Outline, source: &Source) -> Summary {
    let text = source.text();
    let mut words = WordSet::default();
    let mut code_start = 0;
    let may_be_misread = source.may_be_misread();
    // What seems to be a string may then be code.
    let prose = if may_be_misread { &[] } else { outline.prose.as_slice() };
    for prose in prose {
        words.add_text(text.get(code_start..prose.start as usize).unwrap_or_default());
        code_start = prose.end as usize;
    }
    words.add_text(text.get(code_start..).unwrap_or_default());
    let names = distinct_names(outline.symbols.iter());
    // A quoted name, such as a module's, is declared without being a word of the code.
    words.add_text(&names);
    Summary {
        names,
        words: words.into_filter(),
        skip: outline.skip,
        damaged_words: damaged_words(outline, source),
        may_be_misread,
        has_replacement_character: text.contains(char::REPLACEMENT_CHARACTER),
    }
}

fn damaged_words(outline: &Outline, source: &Source) -> Option<WordFilter> {
    let lines = source.lines();
    let mut words = WordSet::default();
    let mut next_line = 0;
    let misread = outline.misread();
    for damage in &misread {
        let last = lines.line_of(damage.end);
        (lines.line_of(damage.start).max(next_line)..=last)
            .filter_map(|line| source.line(line))
            .for_each(|it| words.add_text(it));
        next_line = next_line.max(last + 1);
    }
    (!misread.is_empty()).then(|| words.into_filter())
}

pub(crate) fn distinct_names<'a>(symbols: impl Iterator<Item = &'a Symbol>) -> String {
    let mut names: Vec<&str> = symbols.map(|symbol| &*symbol.name).collect();
    names.sort_unstable();
    names.dedup();
    names.join("\n")
}

//! From a text to its declarations and the places where its names occur.

mod conditional;
mod declaration;
mod grammar;
mod kind;
mod languages;
mod merge;
mod outline;
mod outliner;
mod parse;

pub use grammar::Grammar;
pub use kind::Kind;
pub use merge::ReportedSymbol;
pub use outline::{Outline, Symbol, SymbolId, TOP_LEVEL_NAME, Visibility};
pub use parse::parse_only;

use serde::{Deserialize, Serialize};

use crate::text::Source;
use crate::text::words::{WordFilter, WordSet};

/// Raise this with any change to a grammar, to a language's rules, or to the types stored from
/// this module: entries of other versions are never read.
pub(crate) const EXTRACTOR_VERSION: u32 = 1;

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
}

/// The little that the index keeps in memory about each file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The distinct names that the file declares, one a line.
    pub(crate) names: String,
    pub(crate) words: WordFilter,
    pub(crate) skip: Option<Skip>,
    /// Whether the grammar met syntax that it could not make sense of.
    pub(crate) is_damaged: bool,
}

/// Outlines a text. One that has to be skipped has no symbols, but its words are still known.
pub fn outline(grammar: Grammar, source: &Source) -> Outline {
    let mut outline = outliner::extract(grammar, source.text())
        .unwrap_or_else(|skip| Outline { skip: Some(skip), ..Outline::default() });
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
    for prose in &outline.prose {
        words.add_text(text.get(code_start..prose.start as usize).unwrap_or_default());
        code_start = prose.end as usize;
    }
    words.add_text(text.get(code_start..).unwrap_or_default());
    Summary {
        names: distinct_names(outline.symbols.iter()),
        words: words.into_filter(),
        skip: outline.skip,
        is_damaged: !outline.damage.is_empty(),
    }
}

pub(crate) fn distinct_names<'a>(symbols: impl Iterator<Item = &'a Symbol>) -> String {
    let mut names: Vec<&str> = symbols.map(|symbol| &*symbol.name).collect();
    names.sort_unstable();
    names.dedup();
    names.join("\n")
}

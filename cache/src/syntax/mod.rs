//! Turns a text into its outline, choosing the language's rules by the file's [`Grammar`].
//!
//! This module also publishes the outline's types.

mod grammar;
mod skeleton;
mod summary;

pub use grammar::Grammar;
pub use skeleton::Skeleton;
pub(crate) use summary::{Summary, distinct_names, summarize};
pub use tree_sitter::{Node, Tree};

pub use crate::outline::{
    Alias, Arity, Excerpt, Import, Kind, Modifiers, NameKey, Outline, ReportedSymbol, Skip, Symbol, SymbolId,
    TOP_LEVEL_NAME, Visibility, preprocessor,
};
pub use crate::outliner::NodeExt;
use crate::text::{Source, Span, any_holds, words};

/// Raise this with any change to a grammar, to a language's syntax rules, or to the stored types
/// ([`Outline`] and [`Summary`]). Entries of other versions are never read.
pub(crate) const EXTRACTOR_VERSION: u32 = 11;

/// Outlines a text. One that has to be skipped has no symbols, but its words are still known.
pub fn outline(grammar: Grammar, source: &Source) -> Outline {
    let mut outline = match grammar.extract(source.text()) {
        Ok(outline) => outline,
        Err(skip) => Outline { skip: Some(skip), ..Outline::default() },
    };
    if let Err(skip) = outline.arrange(source) {
        outline.symbols.clear();
        outline.skip = Some(skip);
    }
    outline
}

/// The syntax tree of `text`, for what an outline does not say. Of each C# `#if`, it has only the first branch.
pub fn tree(grammar: Grammar, text: &str) -> Result<Tree, Skip> {
    grammar.parser().ok_or(Skip::Unreadable)?.parse(text, None)
}

/// Parses and keeps nothing. Indexing speed is measured against this floor.
pub fn parse_only(grammar: Grammar, text: &str) -> bool {
    tree(grammar, text).is_ok()
}

impl Outline {
    /// Where `name` stands as an identifier in `text`, which must be the text that was outlined.
    pub fn occurrences(&self, grammar: Grammar, text: &str, name: &str) -> Vec<Span> {
        self.occurrences_in(grammar, text, Span::new(0, text.len()), name)
    }

    /// Like [`Outline::occurrences`], but only inside `within`.
    pub fn occurrences_in(&self, grammar: Grammar, text: &str, within: Span, name: &str) -> Vec<Span> {
        words::find_whole(within.of(text), name, grammar.name_characters())
            .map(|at| Span::new(at, at + name.len()).shifted(within.start))
            .filter(|span| !any_holds(&self.prose, span.start))
            .collect()
    }
}

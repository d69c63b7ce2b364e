//! Says which graph holds a file. Mostly each language has its own, but Java and Kotlin share one.

use rustc_hash::FxHashSet;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::Grammar;

/// The language whose graph holds the files of `grammar`. A file of no known language is in no graph.
pub fn graph_language(grammar: Grammar) -> Option<&'static Language> {
    let language = grammar.language();
    if language.is_plain() {
        return None;
    }
    Some(language.linking.shares_graph_with.unwrap_or(language))
}

/// Every language that has a graph of its own.
pub fn graph_languages() -> impl Iterator<Item = &'static Language> {
    Language::all().filter(|language| language.linking.shares_graph_with.is_none())
}

/// The languages whose graphs hold files of any of `grammars`, in the order of [`graph_languages`].
pub(crate) fn graph_languages_of(grammars: impl Iterator<Item = Grammar>) -> Vec<&'static Language> {
    let present: FxHashSet<&Language> = grammars.filter_map(graph_language).collect();
    graph_languages().filter(|language| present.contains(language)).collect()
}

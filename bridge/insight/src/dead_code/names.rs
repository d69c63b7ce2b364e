//! Finds the declarations whose names stand somewhere that the graph's links do not cover.
//!
//! `Click="OnSave"` in XAML and `GetMethod("Run")` in C# both use a method, although neither is linked to it.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{Word, words};
use symbridge_graph::{Graph, MentionKind, NodeId, TypeRelation, UseKind};
use symbridge_navigate::strings::NAMING_EXTENSIONS;
use symbridge_workspace::Query;

use super::reason::PossibleUse;

/// Where the names of a graph's declarations stand, other than in code that is linked to them.
pub(super) struct StrayNames<'a> {
    graph: &'a Graph,
    in_markup: FxHashSet<Word>,
    in_imports: FxHashSet<Word>,
    /// The names in code that the graph has not linked to every declaration of that name.
    in_unlinked_code: FxHashSet<Word>,
    /// All that is declared or named in the files that go through members by reflection.
    near_reflection: FxHashSet<Word>,
    /// By node, whether it or a type that derives from it is in `near_reflection`.
    is_type_near_reflection: Vec<bool>,
    /// By node, whether a string holds its name.
    is_in_string: Vec<bool>,
}

impl<'a> StrayNames<'a> {
    /// This blocks.
    pub(super) fn read(query: &Query, graph: &'a Graph) -> Result<Self> {
        let near_reflection = names_near_reflection(graph);
        let is_near_reflection = |node| near_reflection.contains(&Word::of(graph.name(node)));
        Ok(Self {
            graph,
            in_markup: names_in_markup(query, graph)?,
            in_imports: graph.files.iter().flat_map(|file| &file.facts.imported).copied().collect(),
            in_unlinked_code: names_in_unlinked_code(graph),
            is_type_near_reflection: graph.with_relative(TypeRelation::Descendants, is_near_reflection),
            is_in_string: graph.links.used(UseKind::InString),
            near_reflection,
        })
    }

    /// How something that holds the name of `node` may use it.
    pub(super) fn possible_use(&self, node: NodeId) -> Option<PossibleUse> {
        let is_in = |names: &FxHashSet<Word>| self.graph.node_facts(node).names.iter().any(|name| names.contains(name));
        if is_in(&self.in_markup) {
            Some(PossibleUse::NameInMarkup)
        } else if self.is_in_string[node] {
            Some(PossibleUse::NameInString)
        } else if self.may_be_reflected(node) {
            Some(PossibleUse::ReflectionOverMembers)
        } else if is_in(&self.in_imports) {
            Some(PossibleUse::NameInImport)
        } else if is_in(&self.in_unlinked_code) {
            Some(PossibleUse::NameInOtherCode)
        } else {
            None
        }
    }

    /// Whether code that goes through members by reflection could come upon `node`.
    fn may_be_reflected(&self, node: NodeId) -> bool {
        let graph = self.graph;
        match graph.nodes[node].owner {
            Some(owner) => self.is_type_near_reflection[owner],
            // In a script, `globals()` or `eval` can reach a name that belongs to no type. Names are compared and not
            // files, so a namesake in any file with such reflection counts too.
            None => graph.rules().is_script && self.near_reflection.contains(&Word::of(graph.name(node))),
        }
    }
}

/// Those of the graph's names that markup or settings hold.
fn names_in_markup(query: &Query, graph: &Graph) -> Result<FxHashSet<Word>> {
    let index = &query.workspace.index;
    let paths = index.paths(&RelPath::root(), |path| path.has_extension(NAMING_EXTENSIONS));
    let names_in = |path: &RelPath| -> Result<FxHashSet<Word>> {
        query.cancelled.check()?;
        let Ok(source) = index.read_source(path) else { return Ok(FxHashSet::default()) };
        Ok(words(source.text()).map(Word::of).filter(|&name| !graph.named(name).is_empty()).collect())
    };
    paths.par_iter().map(names_in).try_reduce(FxHashSet::default, |mut all, more| {
        all.extend(more);
        Ok(all)
    })
}

/// Every name that is declared or used in a file that makes one of its language's reflection calls.
fn names_near_reflection(graph: &Graph) -> FxHashSet<Word> {
    let calls: FxHashSet<Word> = graph.language.review.reflection_calls.iter().map(|call| Word::of(call)).collect();
    let reflecting = graph.files.iter().filter(|file| file.facts.mentioned().any(|name| calls.contains(&name)));
    reflecting.flat_map(|file| file.facts.words()).collect()
}

/// The names that code uses, and that have a declaration to which no use is linked. That link may be missing.
fn names_in_unlinked_code(graph: &Graph) -> FxHashSet<Word> {
    let mut names = FxHashSet::default();
    // With strict lookup, scopes are modelled well enough that a missing link means that there is no use.
    if graph.rules().has_strict_lookup {
        return names;
    }
    for node in 0..graph.nodes.len() {
        for (mention, _) in &graph.node_facts(node).mentions {
            if mention.kind != MentionKind::Module {
                names.insert(mention.name);
            }
        }
    }
    let is_linked = graph.links.used(UseKind::Named);
    names.retain(|&name| graph.named(name).iter().any(|&node| !is_linked[node]));
    names
}

//! Estimates, by names alone, how likely it is that a use means one particular of its targets.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::{Word, pieces};

use crate::confirm::Confirmed;
use crate::ids::{NodeId, UseId};
use crate::model::{Graph, TypeRelation, UseKind};
use crate::sets::{PartId, SMALL};

/// How many targets a name may have and still count as rare.
/// A name with more says little about which one is meant.
pub(crate) const FEW_MEANINGS: usize = 3;
/// A name of one word that is shorter than this is often a library's name too.
const LONG_NAME: usize = 9;

/// How sure it is that one declaration uses another. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A language server says so.
    Confirmed,
    /// The name is rare, or the user's file also names the member's type.
    Likely,
    /// Only the name fits.
    Possible,
}

/// One use, with one of its targets.
#[derive(Clone, Copy)]
pub struct Edge {
    pub user: NodeId,
    pub used: NodeId,
    pub certainty: Certainty,
    /// The use that it comes from.
    pub(crate) id: UseId,
}

impl Edge {
    /// How sure the edge is after a server's `answers`, or `None` if they rule it out.
    pub(crate) fn certainty_after(&self, graph: &Graph, answers: &Confirmed) -> Option<Certainty> {
        let Some(meant) = answers.0.get(&self.id) else { return Some(self.certainty) };
        let named = graph.named_as(self.used);
        if meant.possible.binary_search(&named).is_err() {
            // Without nominal types a server guesses at the receiver, so its "no" is not sure.
            return if graph.rules().has_nominal_types { None } else { Some(self.certainty) };
        }
        // That a type is used does not show that its constructor or operator is.
        let is_proved = named == self.used && meant.proved.binary_search(&named).is_ok();
        Some(if is_proved { Certainty::Confirmed } else { self.certainty })
    }
}

/// Rates the edges of one graph, and caches what it learns about its files.
pub(crate) struct Estimator<'a> {
    graph: &'a Graph,
    /// For each file, all the names that it declares or mentions.
    words: FxHashMap<usize, FxHashSet<Word>>,
    /// For each part of the hierarchy, the names of its types.
    type_names: FxHashMap<PartId, FxHashSet<Word>>,
    /// For a file and a part with many names, whether the file has any of them.
    has_type_name: FxHashMap<(usize, PartId), bool>,
}

impl<'a> Estimator<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            words: FxHashMap::default(),
            type_names: FxHashMap::default(),
            has_type_name: FxHashMap::default(),
        }
    }

    /// Rates the use `id` as an edge to `used`. It is `None` unless the use is a name in code or a telling name in a
    /// string: imports, reflection and the uses that no code writes down are not listed as users.
    pub(crate) fn edge(&mut self, id: UseId, used: NodeId) -> Option<Edge> {
        let graph = self.graph;
        let (user, _) = id;
        let certainty = match graph.links.get(id).kind {
            UseKind::Named if self.is_rare(id, used) || self.is_near(graph.nodes[user].file, used) => Certainty::Likely,
            UseKind::Named => Certainty::Possible,
            // A common word in a string is mostly just a word, but in markup it may well be a binding.
            UseKind::InString if is_distinctive(graph.name(used)) || !graph.facts(user).file.grammar.can_parse() => {
                Certainty::Possible
            }
            _ => return None,
        };
        Some(Edge { user, used, certainty, id })
    }

    /// As [`Self::edge`], but code inside `used` is no user of it, and a constructor is rated by its type's name.
    pub(crate) fn edge_into(&mut self, id: UseId, used: NodeId) -> Option<Edge> {
        let (user, _) = id;
        let named = self.graph.named_as(used);
        if self.graph.self_and_owners(user).any(|outer| outer == named) {
            return None;
        }
        Some(Edge { used, ..self.edge(id, named)? })
    }

    /// The type that `used` is called on. A function, an extension method and an outermost type have none.
    pub(crate) fn receiver_type(&self, used: NodeId) -> Option<NodeId> {
        let graph = self.graph;
        if graph.node_facts(used).is_extension_method {
            return None;
        }
        graph.nodes[used].owner.filter(|&owner| graph.kind(owner) != Some(Kind::Module))
    }

    /// Whether `file` names the type that `used` is called on, or an ancestor or descendant of that type. If there is
    /// no such type, whether `file` declares `used`.
    pub(crate) fn is_near(&mut self, file: usize, used: NodeId) -> bool {
        let graph = self.graph;
        let Some(owner) = self.receiver_type(used) else { return file == graph.nodes[used].file };
        for relation in [TypeRelation::Ancestors, TypeRelation::Descendants] {
            let parts = graph.hierarchy.sets.parts_of(graph.hierarchy.set(relation, owner));
            if parts.iter().any(|&part| self.names_any_type(file, part)) {
                return true;
            }
        }
        false
    }

    /// Whether the use has few targets, and is unlikely to mean a library's member instead. `items.Add(x)` may well
    /// call a library's method even if the project has only one `Add`, so a member also needs a distinctive name.
    fn is_rare(&self, id: UseId, used: NodeId) -> bool {
        let links = &self.graph.links;
        links.few_targets(links.get(id), FEW_MEANINGS).is_some()
            && (self.receiver_type(used).is_none() || is_distinctive(self.graph.name(used)))
    }

    /// Whether `file` has the name of any type in this part of the hierarchy.
    fn names_any_type(&mut self, file: usize, part: PartId) -> bool {
        let graph = self.graph;
        let words = self.words.entry(file).or_insert_with(|| graph.files[file].facts.words().collect());
        let types = graph.hierarchy.sets.part(part).iter();
        let names =
            self.type_names.entry(part).or_insert_with(|| types.map(|&node| Word::of(graph.name(node))).collect());
        // Few names are compared faster than the result is cached.
        if names.len() <= SMALL {
            return !names.is_disjoint(words);
        }
        *self.has_type_name.entry((file, part)).or_insert_with(|| !names.is_disjoint(words))
    }
}

/// Whether a library is unlikely to have `name` too, because it has several words or is long.
pub(crate) fn is_distinctive(name: &str) -> bool {
    pieces(name).nth(1).is_some() || name.len() >= LONG_NAME
}

//! How likely it is, by names alone, that a use means one of its targets.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::{Word, pieces};

use crate::confirm::UseId;
use crate::neighbours::{Certainty, Edge};
use crate::sets::SMALL;
use crate::{Graph, NodeId, PartId, TypeRelation, UseKind};

/// A name with more meanings than this says little about which is meant.
pub(crate) const FEW_MEANINGS: usize = 3;
/// A single word that is shorter is often a library's name too.
const LONG_NAME: usize = 9;

pub(crate) struct Odds<'a> {
    graph: &'a Graph,
    /// By file, all that it declares or names.
    words: FxHashMap<usize, FxHashSet<Word>>,
    /// By part of the hierarchy, the names of its types.
    type_names: FxHashMap<PartId, FxHashSet<Word>>,
    /// Whether a file has any of those, for the parts that have many.
    has_type_name: FxHashMap<(usize, PartId), bool>,
}

impl<'a> Odds<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            words: FxHashMap::default(),
            type_names: FxHashMap::default(),
            has_type_name: FxHashMap::default(),
        }
    }

    /// Code inside a declaration is no user of it.
    pub(crate) fn edge_into(&mut self, id @ (user, _): UseId, used: NodeId) -> Option<Edge> {
        let named = self.graph.named_as(used);
        if self.graph.self_and_owners(user).any(|it| it == named) {
            return None;
        }
        Some(Edge { used, ..self.edge(id, named)? })
    }

    pub(crate) fn edge(&mut self, id @ (user, at): UseId, used: NodeId) -> Option<Edge> {
        let graph = self.graph;
        let link = &graph.links.uses[user][at];
        let is_likely = match link.kind {
            UseKind::Named => {
                let is_rare = graph.links.few_targets(link, FEW_MEANINGS).is_some();
                is_rare && (self.owner(used).is_none() || is_telling(graph.name(used)))
                    || self.is_near(graph.nodes[user].file, used)
            }
            UseKind::InString if is_telling(graph.name(used)) || !graph.facts(user).file.grammar.can_parse() => false,
            _ => return None,
        };
        Some(Edge { user, used, id, certainty: if is_likely { Certainty::Likely } else { Certainty::Possible } })
    }

    /// The type that `used` is called on.
    pub(crate) fn owner(&self, used: NodeId) -> Option<NodeId> {
        let graph = self.graph;
        if graph.node_facts(used).is_extension_method {
            return None;
        }
        graph.nodes[used].owner.filter(|&it| graph.kind(it) != Some(Kind::Module))
    }

    /// Whether `file` names the type of `used`, a base of that or a derived one; without a type, whether it declares it.
    pub(crate) fn is_near(&mut self, file: usize, used: NodeId) -> bool {
        let graph = self.graph;
        let Some(owner) = self.owner(used) else { return file == graph.nodes[used].file };
        let kin = [TypeRelation::Ancestors, TypeRelation::Descendants].map(|kin| graph.hierarchy.set(kin, owner));
        kin.iter().flat_map(|&set| graph.hierarchy.sets.parts_of(set)).any(|&part| self.names_any(file, part))
    }

    fn names_any(&mut self, file: usize, part: PartId) -> bool {
        let graph = self.graph;
        let words = self.words.entry(file).or_insert_with(|| graph.files[file].facts.words().collect());
        let types = graph.hierarchy.sets.part(part).iter();
        let names = self.type_names.entry(part).or_insert_with(|| types.map(|&it| Word::of(graph.name(it))).collect());
        if names.len() <= SMALL {
            return !names.is_disjoint(words);
        }
        *self.has_type_name.entry((file, part)).or_insert_with(|| !names.is_disjoint(words))
    }
}

/// Whether a library is unlikely to have the name too.
pub(crate) fn is_telling(name: &str) -> bool {
    pieces(name).nth(1).is_some() || name.len() >= LONG_NAME
}

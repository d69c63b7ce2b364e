//! What the names in each type's base list can mean.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::Word;
use symbridge_navigate::supertypes::base_name;
use tokio_util::sync::CancellationToken;

use crate::aliases::Aliases;
use crate::hierarchy::has_members;
use crate::{Graph, NodeId};

/// A graph whose vertices are the types, and after them the names that they give as bases. A type
/// leads to names and a name to types, so a thousand types that derive from a name with a thousand
/// meanings take two thousand edges. The other parts of a type count as its bases.
pub(crate) struct Bases {
    /// In order.
    pub(crate) types: Vec<NodeId>,
    /// By vertex.
    pub(crate) edges: Vec<Vec<usize>>,
    /// By type, the bases that the project does not declare.
    pub(crate) foreign: FxHashMap<NodeId, Vec<Box<str>>>,
    /// By name, home of the type that gives it, and what it has to mean.
    names: FxHashMap<(Word, usize, Wanted), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wanted {
    Any,
    Generic(bool),
    Extension,
    /// A part of a partial type with this many type parameters.
    Part(usize),
}

impl Bases {
    pub(crate) fn of(graph: &Graph, aliases: &Aliases, cancelled: &CancellationToken) -> Result<Self> {
        let types: Vec<NodeId> = (0..graph.nodes.len()).filter(|&node| has_members(graph, node)).collect();
        let edges = vec![Vec::new(); types.len()];
        let mut bases = Self { types, edges, foreign: FxHashMap::default(), names: FxHashMap::default() };
        for vertex in 0..bases.types.len() {
            cancelled.check()?;
            bases.add_type(graph, aliases, vertex);
        }
        Ok(bases)
    }

    fn add_type(&mut self, graph: &Graph, aliases: &Aliases, vertex: usize) {
        let node = self.types[vertex];
        let Some(symbol) = graph.symbol(node) else { return };
        let parts = match graph.language.name {
            "csharp" if symbol.is_partial => Some(Wanted::Part(symbol.type_parameters.len())),
            "csharp" => None,
            "ruby" => Some(Wanted::Any),
            _ if symbol.kind == Kind::Extension => Some(Wanted::Any),
            _ => Some(Wanted::Extension),
        };
        if let Some(wanted) = parts {
            self.link(graph, aliases, vertex, Word::of(&symbol.name), wanted);
        }
        for written in &symbol.bases {
            let name = base_name(written);
            let is_exact = graph.rules().has_strict_lookup && !aliases.has(Word::of(name));
            let wanted = if is_exact { Wanted::Generic(written.contains('<')) } else { Wanted::Any };
            if !self.link(graph, aliases, vertex, Word::of(name), wanted) {
                self.foreign.entry(node).or_default().push(name.into());
            }
        }
    }

    /// Returns whether `name` can mean any type but the one that gives it.
    fn link(&mut self, graph: &Graph, aliases: &Aliases, vertex: usize, name: Word, wanted: Wanted) -> bool {
        let node = self.types[vertex];
        let arity = |node| graph.symbol(node).map_or(0, |it| it.type_parameters.len());
        let fits = |other: NodeId| match wanted {
            Wanted::Any => true,
            Wanted::Generic(is_generic) => is_generic == (arity(other) > 0),
            Wanted::Extension => graph.kind(other) == Some(Kind::Extension),
            Wanted::Part(count) => arity(other) == count && graph.sees(other, node),
        };
        let named = *self.names.entry((name, graph.file_of(node).home, wanted)).or_insert_with(|| {
            let candidates = aliases.meanings(name).flat_map(|name| graph.named(name));
            let meant = candidates.filter(|&&other| graph.sees(node, other) && fits(other));
            self.edges.push(meant.filter_map(|other| self.types.binary_search(other).ok()).collect());
            self.edges.len() - 1
        });
        let has_other = self.edges[named].iter().any(|&other| other != vertex);
        if has_other {
            self.edges[vertex].push(named);
        }
        has_other
    }
}

//! Finds the types that each name in a base list can mean.
//!
//! A type does not lead straight to its bases, but to a vertex for the name that it writes, and that vertex leads to
//! the types of that name. If a thousand classes derive from `Base`, and a thousand namespaces each declare a `Base`,
//! that takes two thousand edges in place of a million.
//!
//! The other parts of a type count as its bases. The parts so form a cycle, and each gets the ancestors and the
//! descendants of all the others.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::linking::TypeParts;
use symbridge_cache::syntax::{Kind, Symbol};
use symbridge_cache::text::words::{Word, words};
use symbridge_navigate::supertypes::{TypeArity, WrittenType};
use tokio_util::sync::CancellationToken;

use crate::ids::NodeId;
use crate::model::{Aliases, Graph};

/// The direct bases of all types, as a directed graph.
pub(super) struct Bases {
    /// The nodes that can have members, sorted. These are the first vertices, and the names come after them.
    pub(super) types: Vec<NodeId>,
    /// By vertex, the vertices that it leads to.
    pub(super) edges: Vec<Vec<usize>>,
    /// For each type, the names of its bases that the project does not declare.
    pub(super) foreign: FxHashMap<NodeId, Vec<Box<str>>>,
}

/// A name, with all else that decides which types it means.
#[derive(PartialEq, Eq, Hash)]
struct NameVertex {
    name: Word,
    /// The compilation of the type that writes the name.
    compilation: usize,
    wanted: Wanted,
}

/// Which of the declarations of a name are meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wanted {
    /// The types of that name that have this many type parameters.
    Types(TypeArity),
    /// The blocks such as `impl Order`.
    ExtensionBlocks,
    /// The parts of a partial type with this many type parameters.
    PartialParts(usize),
}

struct Builder<'a> {
    graph: &'a Graph,
    aliases: &'a Aliases,
    bases: Bases,
    name_vertices: FxHashMap<NameVertex, usize>,
}

impl Bases {
    pub(super) fn of(graph: &Graph, aliases: &Aliases, cancelled: &CancellationToken) -> Result<Self> {
        let types: Vec<NodeId> = (0..graph.nodes.len()).filter(|&node| graph.has_members(node)).collect();
        let type_count = types.len();
        let bases = Self { types, edges: vec![Vec::new(); type_count], foreign: FxHashMap::default() };
        let mut builder = Builder { graph, aliases, bases, name_vertices: FxHashMap::default() };
        for vertex in 0..type_count {
            cancelled.check()?;
            builder.add_edges(vertex);
        }
        Ok(builder.bases)
    }
}

impl Builder<'_> {
    /// Adds the edges from one type to its other parts and to its bases.
    fn add_edges(&mut self, vertex: usize) {
        let graph = self.graph;
        let node = self.bases.types[vertex];
        let Some(symbol) = graph.symbol(node) else { return };
        if let Some(wanted) = other_parts(symbol, graph.rules().type_parts) {
            self.add_edge(vertex, last_word(&symbol.name), wanted);
        }

        for base in &symbol.bases {
            let written = WrittenType::parse(base);
            let name = last_word(written.name);
            // An alias stands for a type together with its type arguments, so those that are written say nothing.
            let arity = if self.aliases.has(name) { TypeArity::Any } else { TypeArity::of(&written, graph.language) };
            let is_declared_in_project = self.add_edge(vertex, name, Wanted::Types(arity));
            if !is_declared_in_project {
                self.bases.foreign.entry(node).or_default().push(written.name.into());
            }
        }
    }

    /// Adds an edge from a type to `name`, if that can mean any type but itself. Returns whether it can.
    fn add_edge(&mut self, vertex: usize, name: Word, wanted: Wanted) -> bool {
        let name_vertex = self.name_vertex(self.bases.types[vertex], name, wanted);
        let means_other = self.bases.edges[name_vertex].iter().any(|&other| other != vertex);
        if means_other {
            self.bases.edges[vertex].push(name_vertex);
        }
        means_other
    }

    /// Finds or adds the vertex for `name` as the type `writer` means it.
    fn name_vertex(&mut self, writer: NodeId, name: Word, wanted: Wanted) -> usize {
        let graph = self.graph;
        let key = NameVertex { name, compilation: graph.compilation_of(writer), wanted };
        if let Some(&known) = self.name_vertices.get(&key) {
            return known;
        }

        let mut meant = Vec::new();
        for &other in self.aliases.meanings(name).flat_map(|name| graph.named(name)) {
            if let Ok(other_vertex) = self.bases.types.binary_search(&other)
                && can_mean(graph, writer, wanted, other)
            {
                meant.push(other_vertex);
            }
        }
        let vertex = self.bases.edges.len();
        self.bases.edges.push(meant);
        self.name_vertices.insert(key, vertex);
        vertex
    }
}

/// Which declarations with the name of `symbol` are parts of the same type, if any can be.
fn other_parts(symbol: &Symbol, parts: TypeParts) -> Option<Wanted> {
    match parts {
        TypeParts::Partial if symbol.is_partial => Some(Wanted::PartialParts(symbol.type_parameters.len())),
        TypeParts::Partial => None,
        TypeParts::Reopened => Some(Wanted::Types(TypeArity::Any)),
        // `impl Order` leads to the type `Order`, and the type leads back to its blocks.
        TypeParts::ExtensionBlocks if symbol.kind == Kind::Extension => Some(Wanted::Types(TypeArity::Any)),
        TypeParts::ExtensionBlocks => Some(Wanted::ExtensionBlocks),
    }
}

/// Whether a name in the declaration of the type `writer` can mean `other`, which has that name.
fn can_mean(graph: &Graph, writer: NodeId, wanted: Wanted, other: NodeId) -> bool {
    let Some(symbol) = graph.symbol(other) else { return false };
    let is_wanted = match wanted {
        Wanted::Types(arity) => arity.admits(symbol),
        Wanted::ExtensionBlocks => symbol.kind == Kind::Extension,
        // The parts of one type are compiled together, so each sees the other.
        Wanted::PartialParts(count) => TypeArity::Exactly(count).admits(symbol) && graph.sees(other, writer),
    };
    is_wanted && graph.sees(writer, other)
}

/// The graph knows a declaration such as `$Cart` by its last word.
fn last_word(name: &str) -> Word {
    Word::of(words(name).last().unwrap_or(name))
}

//! Derives the [`LinkTables`] from the declarations and imports of all files, and from the project files.

use rustc_hash::FxHashSet;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::{Word, words};
use tokio_util::sync::CancellationToken;

use crate::ids::NodeId;
use crate::implicit::ImplicitUses;
use crate::model::{Aliases, Graph, LinkTables, TypeRelation};

/// Gathers the aliases that imports and project files give.
pub(super) fn aliases(graph: &Graph, cancelled: &CancellationToken) -> Result<Aliases> {
    let mut pairs = Vec::new();
    for file in &graph.files {
        pairs.extend_from_slice(&file.facts.aliases);
    }
    // A project file can give one too: `<Using Include="Shop.Cart" Alias="Basket" />`.
    for using in graph.projects.all.iter().flat_map(|project| &project.usings) {
        if let Some(alias) = &using.alias {
            pairs.extend(words(&using.name).map(|name| (Word::of(alias), Word::of(name))));
        }
    }
    Aliases::of(&pairs, cancelled)
}

/// Gathers the types whose members imports and project files make usable without a receiver.
pub(super) fn opened_types(graph: &Graph) -> FxHashSet<Word> {
    let mut types = FxHashSet::default();
    for file in &graph.files {
        types.extend(&file.facts.opened_types);
    }
    for using in graph.projects.all.iter().flat_map(|project| &project.usings) {
        if using.is_static {
            types.extend(words(&using.name).map(Word::of));
        }
    }
    types
}

/// Completes the tables. The graph must have its hierarchy.
pub(super) fn link_tables(
    graph: &Graph,
    aliases: Aliases,
    opened_types: FxHashSet<Word>,
    cancelled: &CancellationToken,
) -> Result<LinkTables> {
    // Without projects every file sees every member, so none has to be called through another.
    let callable_through = if graph.projects.all.is_empty() {
        vec![Vec::new(); graph.nodes.len()]
    } else {
        // A counterpart is a member through which another can be called, such as the interface method that it implements.
        // All of them count here.
        graph.counterpart_compilations(TypeRelation::Family, |_| true, cancelled)?
    };

    let implicit_uses = ImplicitUses::new(graph, cancelled)?;
    let all_nodes = || 0..graph.nodes.len();
    Ok(LinkTables {
        aliases,
        opened_types,
        callable_through,
        implicit: all_nodes().filter(|&node| implicit_uses.reason(node).is_some()).collect(),
        discoverable: all_nodes().filter(|&node| implicit_uses.is_discoverable(node)).collect(),
        public_data: all_nodes().filter(|&node| is_public_data(graph, node)).collect(),
        has_unknown_base: implicit_uses.has_unknown_base,
    })
}

/// Whether `node` is a public property or field, which a serializer may read or set.
fn is_public_data(graph: &Graph, node: NodeId) -> bool {
    let Some(symbol) = graph.symbol(node) else { return false };
    symbol.visibility == Visibility::Public && matches!(symbol.kind, Kind::Property | Kind::Field)
}

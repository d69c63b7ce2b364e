//! Numbers the nodes of all files, and works out each node's owner and the names that it goes by.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::Word;

use crate::facts::FileFacts;
use crate::ids::NodeId;
use crate::model::{File, Graph, NameTable, Node};

/// Adds the files and their nodes. Each node gets the owner that it is declared in.
pub(super) fn add_files(graph: &mut Graph, all_facts: Vec<Arc<FileFacts>>) {
    let mut nodes = Vec::new();
    let mut folders = FxHashMap::default();
    for (file, facts) in all_facts.into_iter().enumerate() {
        let first = nodes.len();
        for node in &facts.nodes {
            nodes.push(Node { file, owner: node.owner.map(|position| first + position), required_type: None });
        }
        // A folder goes by the number of its first file. The compilation is filled in by a later step.
        let folder = *folders.entry(facts.file.path.parent()).or_insert(file);
        graph.files.push(File { facts, nodes: first..nodes.len(), compilation: 0, folder });
    }
    graph.nodes = nodes.into();
}

/// Returns the nodes with each member's true owner, which can be in another file, and its [`Node::required_type`].
pub(super) fn with_owners(graph: &Graph, opened_types: &FxHashSet<Word>) -> Vec<Node> {
    let first_types = FirstTypes::of(graph);
    let mut nodes = graph.nodes.to_vec();
    for (id, node) in nodes.iter_mut().enumerate() {
        let Some(symbol) = graph.symbol(id) else { continue };
        // A type or a module keeps the owner that it is declared in, and needs no object of that owner.
        if symbol.kind.has_members() {
            continue;
        }
        // Go and C++ declare a method apart from its type, as in `void Cart::add() {}`.
        if let Some(type_name) = symbol.qualifiers.last()
            && let Some(owner) = first_types.nearest(Word::of(type_name), graph.file_of(id).folder)
        {
            node.owner = Some(owner);
        }

        let Some(owner) = node.owner else { continue };
        let owner_name = Word::of(graph.name(owner));
        let is_type_or_block = graph.has_members(owner) && graph.kind(owner) != Some(Kind::Module);
        // A member can run although no code names its owner: one of `impl Shout for String`, since a library makes the
        // objects, `Abs(x)` after `using static Math`, and an extension method, which is called on another type.
        let runs_without_owner = || {
            let extends_library_type = !first_types.anywhere.contains_key(&owner_name);
            extends_library_type || opened_types.contains(&owner_name) || graph.node_facts(id).is_extension_method
        };
        if is_type_or_block && !runs_without_owner() {
            node.required_type = Some(owner);
        }
    }
    nodes
}

/// Lists the nodes that go by each name.
pub(super) fn name_table(graph: &Graph) -> NameTable {
    let mut names = NameTable::default();
    for node in 0..graph.nodes.len() {
        for &name in &graph.node_facts(node).names {
            names.entry(name).or_default().push(node);
        }
    }
    add_foreign_extensions(graph, &mut names);
    names
}

/// Nothing in the project names a block that extends a library's type, such as `impl From<Order> for String`. So the
/// block also goes by the names in its header, and whatever uses `Order` uses the block.
fn add_foreign_extensions(graph: &Graph, names: &mut NameTable) {
    let type_names: FxHashSet<Word> = types(graph).flat_map(|node| &graph.node_facts(node).names).copied().collect();
    for block in 0..graph.nodes.len() {
        if graph.kind(block) != Some(Kind::Extension) || type_names.contains(&Word::of(graph.name(block))) {
            continue;
        }
        let facts = graph.node_facts(block);
        let in_header: FxHashSet<Word> = facts.mentioned().filter(|name| !facts.names.contains(name)).collect();
        for name in in_header {
            if let Some(nodes) = names.get_mut(&name) {
                nodes.push(block);
            }
        }
    }
}

/// The first type of each name. It gives `void Cart::add() {}` its owner, which has to be one type even if several are
/// called `Cart`.
#[derive(Default)]
struct FirstTypes {
    by_folder: FxHashMap<(Word, usize), NodeId>,
    anywhere: FxHashMap<Word, NodeId>,
}

impl FirstTypes {
    fn of(graph: &Graph) -> Self {
        let mut first = Self::default();
        for node in types(graph) {
            for &name in &graph.node_facts(node).names {
                first.by_folder.entry((name, graph.file_of(node).folder)).or_insert(node);
                first.anywhere.entry(name).or_insert(node);
            }
        }
        first
    }

    /// The first type called `name` in `folder`, or else in the project.
    fn nearest(&self, name: Word, folder: usize) -> Option<NodeId> {
        self.by_folder.get(&(name, folder)).or_else(|| self.anywhere.get(&name)).copied()
    }
}

fn types(graph: &Graph) -> impl Iterator<Item = NodeId> {
    (0..graph.nodes.len()).filter(|&node| graph.kind(node).is_some_and(Kind::is_type))
}

//! One graph of what may use what, for each language, from the index alone.
//!
//! It errs one way only: a name is linked to every declaration that it could mean. A ready server
//! can take links away, and nothing adds any.

mod aliases;
mod bases;
mod batch;
mod build;
mod cargo;
pub mod confirm;
mod counterparts;
mod facts;
mod hierarchy;
pub mod implicit;
mod languages;
mod links;
mod mentions;
pub mod neighbours;
mod odds;
pub mod reach;
mod resolve;
mod scopes;
mod sets;
mod starts;
mod store;
mod test_bodies;
pub mod test_cases;
mod test_patterns;
#[cfg(test)]
mod tests;
mod units;
pub mod usage;
mod view;

pub use facts::{FileFacts, NodeFacts, arity, takes_arguments};
pub use hierarchy::TypeRelation;
pub use languages::{family_of, graph_language, graph_languages};
pub use links::{Links, Use, UseKind};
pub use mentions::MentionKind;
pub use sets::{PartId, SetId};
pub use store::{Graphs, all_graphs, graph, locate, locate_line};
pub use units::NodeLayout;
pub use view::Overlay;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_base::coverage::Coverage;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_workspace::projects::Projects;

use hierarchy::Hierarchy;
use test_cases::TestCase;

/// A declaration that is no local, or a file's code outside all declarations.
pub type NodeId = usize;

pub struct Graph {
    pub language: &'static Language,
    /// In path order.
    pub files: Vec<File>,
    pub nodes: Vec<Node>,
    pub links: Links,
    pub tests: Vec<TestCase>,
    pub projects: Arc<Projects>,
    pub coverage: Coverage,
    pub hierarchy: Hierarchy,
    /// Only then can a server be asked about it.
    pub is_of_disk: bool,
    named: FxHashMap<Word, Vec<NodeId>>,
    homes: Homes,
    known_runs: reach::KnownRuns,
}

pub struct File {
    pub facts: Arc<FileFacts>,
    /// The first stands for the file itself.
    pub nodes: Range<NodeId>,
    home: usize,
    /// Files in one folder have the same number.
    folder: usize,
}

pub struct Node {
    pub file: usize,
    /// The type or module that it is a member of.
    pub owner: Option<NodeId>,
    /// The type that has to be in use for it to run.
    pub required_type: Option<NodeId>,
}

/// The distinct sets of .NET projects that compile a file, and the Cargo packages. A file of none
/// sees all, and all see it.
#[derive(Default)]
struct Homes {
    projects: Vec<Vec<usize>>,
    /// Whose declarations its code can name. A Rust macro can name those of its user.
    sees: Vec<Vec<bool>>,
    /// Whose code is in the program that runs its tests.
    runs: Vec<Vec<bool>>,
}

impl Graph {
    pub fn rules(&self) -> &'static symbridge_cache::languages::LinkingRules {
        &self.language.linking
    }

    pub fn facts(&self, node: NodeId) -> &FileFacts {
        &self.file_of(node).facts
    }

    pub fn file_of(&self, node: NodeId) -> &File {
        &self.files[self.nodes[node].file]
    }

    pub fn path(&self, node: NodeId) -> &RelPath {
        &self.facts(node).file.path
    }

    pub fn node_facts(&self, node: NodeId) -> &NodeFacts {
        let file = self.file_of(node);
        &file.facts.nodes[node - file.nodes.start]
    }

    pub fn symbol(&self, node: NodeId) -> Option<&Symbol> {
        self.node_facts(node).symbol.map(|id| &self.facts(node).outline.symbols[id])
    }

    pub fn kind(&self, node: NodeId) -> Option<Kind> {
        self.symbol(node).map(|symbol| symbol.kind)
    }

    pub fn name(&self, node: NodeId) -> &str {
        self.symbol(node).map_or_else(|| self.path(node).file_name(), |symbol| &symbol.name)
    }

    /// Its name path, or for a file its path.
    pub fn title(&self, node: NodeId) -> String {
        let facts = self.facts(node);
        match self.node_facts(node).symbol {
            Some(id) => facts.printer.print(id),
            None => facts.file.path.to_string(),
        }
    }

    /// `node`, and then what it is a member of, innermost first.
    pub fn self_and_owners(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].owner)
    }

    pub fn named(&self, name: Word) -> &[NodeId] {
        self.named.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn file(&self, path: &RelPath) -> Option<&File> {
        self.files.binary_search_by(|file| file.facts.file.path.cmp(path)).ok().map(|at| &self.files[at])
    }

    /// The node that is the symbol or holds it. `None` if the graph was made from another text.
    pub fn node_of(&self, document: &Document, id: SymbolId) -> Option<NodeId> {
        self.file(&document.path).filter(|file| file.facts.file.hash == document.source.hash())?.node_of(id).into()
    }

    /// The .NET projects that compile the file of `node`.
    pub fn projects_of(&self, node: NodeId) -> &[usize] {
        &self.homes.projects[self.file_of(node).home]
    }

    /// Whether the code of `user` is compiled with that of `used` in sight.
    pub fn sees(&self, user: NodeId, used: NodeId) -> bool {
        self.homes.sees[self.file_of(user).home][self.file_of(used).home]
    }
}

impl File {
    pub fn node_of(&self, id: SymbolId) -> NodeId {
        let unit = |id| self.facts.nodes.binary_search_by_key(&Some(id), |unit| unit.symbol).ok();
        self.nodes.start + std::iter::once(id).chain(self.facts.outline.ancestors(id)).find_map(unit).unwrap_or(0)
    }
}

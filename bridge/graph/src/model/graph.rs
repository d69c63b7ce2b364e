//! Defines [`Graph`], with the simple questions about its files and nodes.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_base::coverage::Coverage;
use symbridge_cache::index::Document;
use symbridge_cache::languages::{Language, LinkingRules};
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_workspace::projects::Projects;

use super::compilations::Compilations;
use super::hierarchy::{Hierarchy, TypeRelation};
use super::link_tables::LinkTables;
use super::links::Links;
use super::test_case::TestCase;
use super::test_set::KnownRuns;
use crate::cargo::Packages;
use crate::facts::{FileFacts, NodeFacts};
use crate::ids::NodeId;

/// What may use what among the files of one language, at one moment.
///
/// The tables behind an `Arc` depend only on what the files declare, so an edit of a body leaves them shared.
pub struct Graph {
    pub language: &'static Language,
    /// The files, in the order of their paths.
    pub files: Vec<File>,
    pub nodes: Arc<[Node]>,
    pub links: Links,
    pub hierarchy: Arc<Hierarchy>,
    pub tests: Vec<TestCase>,
    /// The .NET projects. There are none for a language that they do not compile.
    pub projects: Arc<Projects>,
    /// It names the files that could not be read.
    pub coverage: Coverage,
    /// Whether it describes the files as they are on disk. Only then can a server be asked about it.
    pub is_of_disk: bool,
    /// How many files were linked to make it. The uses of the others were copied from an earlier graph.
    pub linked_files: usize,
    pub(crate) names: Arc<NameTable>,
    /// Its Cargo packages. There are none for other languages.
    pub(crate) packages: Packages,
    pub(crate) compilations: Arc<Compilations>,
    pub(crate) link_tables: Arc<LinkTables>,
    /// Which tests can run which nodes, as far as that has been worked out.
    pub(crate) known_runs: KnownRuns,
}

/// The nodes that go by each name.
pub(crate) type NameTable = FxHashMap<Word, Vec<NodeId>>;

/// A file of the graph, with the numbers that it has there.
#[derive(Clone)]
pub struct File {
    pub facts: Arc<FileFacts>,
    /// Its nodes. The first stands for the file itself.
    pub nodes: Range<NodeId>,
    /// Its number in [`Compilations`].
    pub(crate) compilation: usize,
    /// A number that the files of one folder share.
    pub(crate) folder: usize,
}

/// Where a node, which is a declaration or a whole file, stands in the project. What its own file says of it is in [`NodeFacts`].
#[derive(Clone, Copy)]
pub struct Node {
    /// The position of its file in [`Graph::files`].
    pub file: usize,
    /// The type or module that it is a member of.
    pub owner: Option<NodeId>,
    /// The type that has to be in use for this member to run, since there is no object to call it on otherwise. It is
    /// `Cart` for the method `Cart.Add`, and `None` for a free function or an extension method.
    pub required_type: Option<NodeId>,
}

impl Graph {
    pub fn rules(&self) -> &'static LinkingRules {
        &self.language.linking
    }

    pub fn file(&self, path: &RelPath) -> Option<&File> {
        let position = self.files.binary_search_by(|file| file.facts.file.path.cmp(path)).ok()?;
        Some(&self.files[position])
    }

    pub fn file_of(&self, node: NodeId) -> &File {
        &self.files[self.nodes[node].file]
    }

    /// The facts of the file that `node` is in.
    pub fn facts(&self, node: NodeId) -> &FileFacts {
        &self.file_of(node).facts
    }

    pub fn path(&self, node: NodeId) -> &RelPath {
        &self.facts(node).file.path
    }

    pub fn node_facts(&self, node: NodeId) -> &NodeFacts {
        let file = self.file_of(node);
        &file.facts.nodes[node - file.nodes.start]
    }

    /// The declaration of `node`. The node of a file has none.
    pub fn symbol(&self, node: NodeId) -> Option<&Symbol> {
        let file = self.file_of(node);
        file.facts.symbol(node - file.nodes.start)
    }

    pub fn kind(&self, node: NodeId) -> Option<Kind> {
        self.symbol(node).map(|symbol| symbol.kind)
    }

    /// The name of a declaration, or the name of a file without its folder.
    pub fn name(&self, node: NodeId) -> &str {
        match self.symbol(node) {
            Some(symbol) => &symbol.name,
            None => self.path(node).file_name(),
        }
    }

    /// The name path of a declaration, or the path of a file.
    pub fn title(&self, node: NodeId) -> String {
        let facts = self.facts(node);
        match self.node_facts(node).symbol {
            Some(id) => facts.printer.print(id),
            None => facts.file.path.to_string(),
        }
    }

    /// `node`, and then the types and modules that it is a member of, innermost first.
    pub fn self_and_owners(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].owner)
    }

    /// The nodes that go by `name`.
    pub fn named(&self, name: Word) -> &[NodeId] {
        self.names.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The node that is the symbol or holds it. It is `None` if the graph was made from another text of the file.
    pub fn node_of(&self, document: &Document, id: SymbolId) -> Option<NodeId> {
        let file = self.file(&document.path)?;
        if file.facts.file.hash != document.source.hash() {
            return None;
        }
        Some(file.node_of(id))
    }

    /// The .NET projects that compile the file of `node`, by their positions in [`Graph::projects`].
    pub fn projects_of(&self, node: NodeId) -> &[usize] {
        &self.compilations.projects[self.compilation_of(node)]
    }

    /// Whether the code of `user` is compiled so that it can name `used`.
    pub fn sees(&self, user: NodeId, used: NodeId) -> bool {
        self.compilations.sees[self.compilation_of(user)][self.compilation_of(used)]
    }

    /// Says for each node whether `is_wanted` accepts any of the types that have this `relation` to it.
    pub fn with_relative(&self, relation: TypeRelation, is_wanted: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let by_set = self.hierarchy.sets.having(is_wanted);
        (0..self.nodes.len()).map(|node| by_set[self.hierarchy.set(relation, node)]).collect()
    }

    /// Says for each node whether a type with this `relation` to it derives from a library's type whose name
    /// `is_wanted` accepts.
    pub fn with_foreign_base(&self, relation: TypeRelation, is_wanted: impl Fn(&str) -> bool) -> Vec<bool> {
        self.with_relative(relation, |node| self.hierarchy.foreign_bases(node).any(&is_wanted))
    }

    /// Whether `node` is a type, a module or a block of extensions.
    pub(crate) fn has_members(&self, node: NodeId) -> bool {
        self.kind(node).is_some_and(Kind::has_members)
    }

    pub(crate) fn compilation_of(&self, node: NodeId) -> usize {
        self.file_of(node).compilation
    }

    /// The node that code names in order to use `node`. A constructor has no name, so for it that is its type.
    pub(crate) fn named_as(&self, node: NodeId) -> NodeId {
        match self.nodes[node].owner {
            Some(owner) if self.node_facts(node).names.is_empty() => owner,
            _ => node,
        }
    }
}

impl File {
    /// The node that is the symbol `id`, or else the innermost node that holds it.
    pub fn node_of(&self, id: SymbolId) -> NodeId {
        let position_of = |id| self.facts.nodes.binary_search_by_key(&Some(id), |node| node.symbol).ok();
        // A local has no node, so its ancestors are tried. If none has a node either, position 0 is the file's own.
        let position = position_of(id).or_else(|| self.facts.outline.ancestors(id).find_map(position_of));
        self.nodes.start + position.unwrap_or(0)
    }
}

//! Goes from what has changed in a file to the nodes of the graph that may behave differently.
//!
//! A *node* is a declaration, or a file's code outside all declarations, which is the first of the file's nodes.
//! A node *mentions* each name that its code holds. A *script* is a file whose code runs when it is loaded.
//!
//! A changed declaration is itself such a node. This module adds those that the graph's links cannot lead to,
//! such as the callers of a function that is gone.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::testing::ImportEffect;
use symbridge_cache::syntax::{Arity, Import, Kind, Modifiers, Symbol, SymbolId, Visibility};
use symbridge_cache::text::words::{Word, words};
use symbridge_graph::{File, Graph, NodeId};

use crate::diff::file_diff::{FileDiff, ImportStatement, SymbolEdit};
use crate::public_api::is_less_visible;

/// Finds the affected nodes for all the changed files of one language.
pub(super) struct AffectedFinder {
    graph: Arc<Graph>,
    /// By name, the nodes that mention it, in order.
    mentioners: OnceCell<FxHashMap<Word, Vec<NodeId>>>,
    /// By the last name of a namespace, the extension methods in the files that declare it.
    extension_methods: OnceCell<FxHashMap<Word, Vec<NodeId>>>,
    /// The sets that have been listed, each with whether it had any nodes. Thousands of changes may lead to
    /// the same set, and it is listed only once.
    listed: FxHashMap<NodeSet, bool>,
}

/// The nodes that one file's changes affect.
#[derive(Default)]
pub(super) struct Affected {
    /// The nodes, except some that an earlier file has given.
    pub(super) nodes: Vec<NodeId>,
    /// Whether there are any, counting those too.
    pub(super) has_any: bool,
}

/// Some nodes, described in a few bytes so that a repeat is noticed before they are listed.
#[derive(PartialEq, Eq, Hash)]
enum NodeSet {
    Range(Range<NodeId>),
    /// The nodes of `among` that mention `name`.
    Mentioning {
        name: Word,
        among: Range<NodeId>,
    },
    /// The types called `name` that can see the code of these .NET projects, which are those of the changed file.
    /// Listing goes by that file, so `projects` only tells the sets of different projects apart.
    TypesNamed {
        name: Word,
        projects: Vec<usize>,
    },
    /// The files of these .NET projects.
    FilesOf {
        projects: Vec<usize>,
    },
}

impl NodeSet {
    fn one(node: NodeId) -> Self {
        Self::Range(node..node + 1)
    }

    /// It goes by the last word of `name`, and is `None` for a name without words, such as an operator's.
    fn mentioning(name: &str, among: Range<NodeId>) -> Option<Self> {
        Some(Self::Mentioning { name: Word::of(words(name).last()?), among })
    }
}

impl AffectedFinder {
    pub(super) fn new(graph: Arc<Graph>) -> Self {
        Self { graph, mentioners: OnceCell::new(), extension_methods: OnceCell::new(), listed: FxHashMap::default() }
    }

    /// `file` is the graph's file for the text that `diff` leads to.
    pub(super) fn find(&mut self, file: &File, before: Option<&Document>, diff: &FileDiff) -> Affected {
        let mut affected = Affected::default();
        for set in self.affected_sets(file, before, diff) {
            if let Some(&had_any) = self.listed.get(&set) {
                affected.has_any |= had_any;
                continue;
            }
            let nodes = self.list(&set, file);
            affected.has_any |= !nodes.is_empty();
            self.listed.insert(set, !nodes.is_empty());
            affected.nodes.extend(nodes);
        }
        affected
    }

    fn affected_sets(&self, file: &File, before: Option<&Document>, diff: &FileDiff) -> Vec<NodeSet> {
        let graph = &*self.graph;
        // After a new syntax error the differences may be misread, so the file counts as new.
        let Some(before) = before.filter(|before| file.facts.outline.damage.len() <= before.outline.damage.len())
        else {
            return vec![NodeSet::Range(file.nodes.clone())];
        };

        let mut sets = Vec::new();
        if diff.is_loose_code_changed {
            sets.push(NodeSet::one(file.nodes.start));
        }
        for &edit in &diff.edits {
            match edit {
                SymbolEdit::Removed { old } => sets.extend(by_removal(graph, file, before, old)),
                SymbolEdit::Added { new } => sets.extend(by_edit(graph, file, None, new)),
                SymbolEdit::Signature { old, new } | SymbolEdit::Body { old, new } => {
                    sets.extend(by_edit(graph, file, Some(&before.outline.symbols[old]), new));
                }
            }
        }
        sets.extend(self.by_imports(file, diff));
        sets
    }

    /// What may behave differently because imports were added or removed.
    fn by_imports(&self, file: &File, diff: &FileDiff) -> Vec<NodeSet> {
        let changed: Vec<&ImportStatement> = diff.added_imports.iter().chain(&diff.removed_imports).collect();
        if changed.is_empty() {
            return Vec::new();
        }
        // A `global using` applies to every file of its project.
        if changed.iter().any(|statement| statement.import.is_global) {
            return vec![NodeSet::FilesOf { projects: self.graph.projects_of(file.nodes.start).to_vec() }];
        }

        let effect = self.graph.language.testing.import_effect;
        let is_swap = !diff.added_imports.is_empty() && !diff.removed_imports.is_empty();
        // The file's own node is enough for all of it: each declaration is linked to the type or file that holds it, so
        // a test that reaches any of them reaches that node too.
        if changed.iter().any(|statement| affects_whole_file(effect, &statement.import, is_swap)) {
            return vec![NodeSet::one(file.nodes.start)];
        }
        if effect == ImportEffect::ExtensionMethods {
            return self.callers_of_extension_methods(file, &changed);
        }
        let names = changed.iter().flat_map(|statement| words(&statement.text));
        names.filter_map(|name| NodeSet::mentioning(name, file.nodes.clone())).collect()
    }

    /// The nodes of `file` that could call an extension method from one of the imported namespaces.
    /// A namespace that comes into view can bring one that fits a call better.
    fn callers_of_extension_methods(&self, file: &File, imports: &[&ImportStatement]) -> Vec<NodeSet> {
        let links = &self.graph.links;
        let by_namespace = self.extension_methods.get_or_init(|| extension_methods_by_namespace(&self.graph));
        let mut parts = FxHashSet::default();
        for namespace in imports.iter().filter_map(|statement| words(&statement.text).last()) {
            let Some(methods) = by_namespace.get(&Word::of(namespace)) else { continue };
            parts.extend(methods.iter().flat_map(|&method| links.parts_with(method)).copied());
        }

        let mut callers = Vec::new();
        for node in file.nodes.clone() {
            let mut used_parts = links.uses[node].iter().flat_map(|link| links.groups.parts_of(link.group()));
            if used_parts.any(|part| parts.contains(part)) {
                callers.push(NodeSet::one(node));
            }
        }
        callers
    }

    /// The nodes of `set`, which a change to `file` has led to.
    fn list(&self, set: &NodeSet, file: &File) -> Vec<NodeId> {
        let graph = &*self.graph;
        match set {
            NodeSet::Range(nodes) => nodes.clone().collect(),
            NodeSet::Mentioning { name, among } => {
                let Some(all) = self.mentioners.get_or_init(|| mentioners(graph)).get(name) else { return Vec::new() };
                let start = all.partition_point(|&node| node < among.start);
                let end = all.partition_point(|&node| node < among.end);
                all[start..end].to_vec()
            }
            NodeSet::TypesNamed { name, .. } => {
                let types = graph.named(*name).iter().filter(|&&node| graph.kind(node).is_some_and(Kind::has_members));
                types.copied().filter(|&node| graph.sees(node, file.nodes.start)).collect()
            }
            NodeSet::FilesOf { projects } => {
                let file_nodes = graph.files.iter().map(|file| file.nodes.start);
                // A file that several projects compile is concerned by a change to any of them.
                let is_concerned = |own: &[_]| own == *projects || own.iter().any(|project| projects.contains(project));
                file_nodes.filter(|&node| is_concerned(graph.projects_of(node))).collect()
            }
        }
    }
}

/// Whether adding or removing `import` can change any code of its file, and not only code that has certain names.
/// `is_swap` says that the file has both lost and gained imports, so that a name may mean something else.
fn affects_whole_file(effect: ImportEffect, import: &Import, is_swap: bool) -> bool {
    match effect {
        ImportEffect::WholeFile => true,
        ImportEffect::ItsNames => import.is_wildcard || import.is_export,
        ImportEffect::ItsNamesAndMethods => import.is_wildcard || import.is_export || is_swap,
        ImportEffect::ExtensionMethods => import.is_static || import.alias().is_some() || is_swap,
    }
}

/// What may behave differently because the declaration `id` was added, or has changed from `old`.
fn by_edit(graph: &Graph, file: &File, old: Option<&Symbol>, id: SymbolId) -> Vec<NodeSet> {
    let node = file.node_of(id);
    let symbol = &file.facts.outline.symbols[id];
    let facts = graph.node_facts(node);
    let mut sets = vec![NodeSet::one(node)];

    // A call with arguments that it no longer takes, or from where it is no longer visible, has lost its link to it.
    // Such a caller still names its type, so the type counts as affected. So does the type of an enum's member, since
    // code can come by the member's value without naming it, as in `(Color)2`.
    let refuses_calls = graph.rules().has_strict_lookup && old.is_some_and(|old| accepts_fewer_calls(old, symbol));
    let became_less_visible = old.is_some_and(|old| is_less_visible(symbol, old));
    if symbol.kind == Kind::EnumMember || refuses_calls || became_less_visible {
        sets.extend(graph.nodes[node].owner.map(NodeSet::one));
    }
    // The callers of an extension method do not name its type.
    if refuses_calls && facts.is_extension_method {
        sets.extend(NodeSet::mentioning(&symbol.name, 0..graph.nodes.len()));
    }

    // In a script, a value that calls something is worked out whenever its file is loaded.
    let is_data = !symbol.kind.is_callable() && symbol.kind != Kind::Property;
    if graph.rules().is_script && is_data && facts.mentions.iter().any(|(mention, _)| mention.is_call()) {
        sets.push(NodeSet::one(file.nodes.start));
    }
    sets
}

/// Whether some number of arguments that `old` took is too few or too many for `new`.
fn accepts_fewer_calls(old: &Symbol, new: &Symbol) -> bool {
    let old = old.arity.unwrap_or(Arity::ANY);
    let new = new.arity.unwrap_or(Arity::ANY);
    new.least > old.least || new.most < old.most
}

/// What may behave differently because the declaration `old` is gone.
fn by_removal(graph: &Graph, file: &File, before: &Document, old: SymbolId) -> Vec<NodeSet> {
    let outline = &before.outline;
    let symbol = &outline.symbols[old];
    let owner = outline.parent(old).map(|owner| &outline.symbols[owner]).filter(|owner| !owner.kind.is_container());
    if let Some(owner) = owner {
        // Only code in the same file can have called a plain private method, unless its type is partial. One with an
        // attribute may be called by a framework, and an explicit implementation through its interface.
        let is_plain_method = symbol.kind == Kind::Method && symbol.attributes.is_empty() && symbol.bases.is_empty();
        if is_plain_method && symbol.visibility == Visibility::Private && !owner.is_partial {
            return Vec::from_iter(NodeSet::mentioning(&symbol.name, file.nodes.clone()));
        }
        // Whatever used any other member also uses its type.
        if !symbol.has(Modifiers::EXTENSION) {
            let projects = graph.projects_of(file.nodes.start).to_vec();
            return vec![NodeSet::TypesNamed { name: Word::of(&owner.name), projects }];
        }
    }

    let anywhere = |name: &str| NodeSet::mentioning(name, 0..graph.nodes.len());
    let mut sets = Vec::from_iter(anywhere(&symbol.name));
    // A type that a framework finds by scanning is named nowhere, and the scan no longer links to it.
    if !symbol.bases.is_empty() {
        sets.extend(graph.rules().type_scanners.iter().filter_map(|scanner| anywhere(scanner)));
    }
    // Its decorators ran when the file was loaded.
    if !symbol.attributes.is_empty() && graph.rules().is_script {
        sets.push(NodeSet::one(file.nodes.start));
    }
    sets
}

fn mentioners(graph: &Graph) -> FxHashMap<Word, Vec<NodeId>> {
    let mut by_name = FxHashMap::<Word, Vec<NodeId>>::default();
    for node in 0..graph.nodes.len() {
        for (mention, _) in &graph.node_facts(node).mentions {
            by_name.entry(mention.name).or_default().push(node);
        }
    }
    by_name
}

fn extension_methods_by_namespace(graph: &Graph) -> FxHashMap<Word, Vec<NodeId>> {
    let mut by_namespace = FxHashMap::<Word, Vec<NodeId>>::default();
    for file in &graph.files {
        let methods: Vec<NodeId> =
            file.nodes.clone().filter(|&node| graph.node_facts(node).is_extension_method).collect();
        let namespaces = file.facts.outline.symbols.iter().filter(|symbol| symbol.kind.is_namespace());
        let names: FxHashSet<Word> = namespaces.map(|namespace| Word::of(&namespace.name)).collect();
        for name in names {
            by_namespace.entry(name).or_default().extend(&methods);
        }
    }
    by_namespace
}

/// `declarations`, each with all that its own file declares inside it.
pub(super) fn with_members(graph: &Graph, declarations: &[NodeId]) -> Vec<NodeId> {
    let wanted: FxHashSet<NodeId> = declarations.iter().copied().collect();
    let mut seen_files = FxHashSet::default();
    let mut nodes = Vec::new();
    for &declaration in declarations {
        if !seen_files.insert(graph.nodes[declaration].file) {
            continue;
        }
        let in_file = &graph.file_of(declaration).nodes;
        for node in in_file.clone() {
            if graph.self_and_owners(node).any(|outer| wanted.contains(&outer) && in_file.contains(&outer)) {
                nodes.push(node);
            }
        }
    }
    nodes
}

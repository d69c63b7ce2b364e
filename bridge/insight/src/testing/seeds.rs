//! From what changed in a file to the nodes whose behaviour may have changed with it.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId, Visibility};
use symbridge_cache::text::words::{Word, words};
use symbridge_graph::{File, Graph, NodeId, arity};

use crate::diff::file_diff::{Change, FileDiff};

/// For all the changed files of one language.
pub(super) struct Seeder {
    graph: Arc<Graph>,
    /// By name, the nodes that mention it, in order.
    mentioners: OnceCell<FxHashMap<Word, Vec<NodeId>>>,
    /// By the last name of a namespace, the extension methods in the files that declare it.
    extensions: OnceCell<FxHashMap<Word, Vec<NodeId>>>,
    /// Each with whether it gave any. Thousands of changes may have one, and it gives its seeds once.
    followed: FxHashMap<Source, bool>,
}

#[derive(Default)]
pub(super) struct Seeds {
    /// Without some that an earlier file has given.
    pub(super) nodes: Vec<NodeId>,
    /// Counting those too.
    pub(super) has_any: bool,
}

/// Where seeds come from.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Nodes(Range<NodeId>),
    /// Those among the nodes that mention the name.
    Naming(Range<NodeId>, Word),
    /// The types of the name that can see the code of these .NET projects.
    Types(Word, Vec<usize>),
    /// The files of these .NET projects.
    Files(Vec<usize>),
}

impl Source {
    fn node(node: NodeId) -> Self {
        Self::Nodes(node..node + 1)
    }

    fn naming(among: Range<NodeId>, name: &str) -> Option<Self> {
        Some(Self::Naming(among, Word::of(words(name).last()?)))
    }
}

impl Seeder {
    pub(super) fn new(graph: Arc<Graph>) -> Self {
        Self { graph, mentioners: OnceCell::new(), extensions: OnceCell::new(), followed: FxHashMap::default() }
    }

    /// `file` is the graph's for the text that `delta` leads to.
    pub(super) fn seeds(&mut self, file: &File, before: Option<&Document>, delta: &FileDiff) -> Seeds {
        let mut seeds = Seeds::default();
        for source in self.sources(file, before, delta) {
            if let Some(gave_any) = self.followed.get(&source) {
                seeds.has_any |= gave_any;
                continue;
            }
            let nodes = self.nodes_of(&source, file);
            seeds.has_any |= !nodes.is_empty();
            self.followed.insert(source, !nodes.is_empty());
            seeds.nodes.extend(nodes);
        }
        seeds
    }

    fn nodes_of(&self, source: &Source, file: &File) -> Vec<NodeId> {
        let graph = &*self.graph;
        match source {
            Source::Nodes(nodes) => nodes.clone().collect(),
            Source::Naming(among, name) => {
                let all = self.mentioners.get_or_init(|| mentioners(graph)).get(name).map_or(&[][..], Vec::as_slice);
                let rest = &all[all.partition_point(|&node| node < among.start)..];
                rest.iter().copied().take_while(|&node| node < among.end).collect()
            }
            Source::Types(name, _) => {
                let in_sight = graph.named(*name).iter().copied().filter(|&it| graph.sees(it, file.nodes.start));
                in_sight.filter(|&it| graph.kind(it).is_some_and(Kind::has_members)).collect()
            }
            Source::Files(projects) => {
                graph.files.iter().map(|it| it.nodes.start).filter(|&it| graph.projects_of(it) == projects).collect()
            }
        }
    }

    fn sources(&self, file: &File, before: Option<&Document>, delta: &FileDiff) -> Vec<Source> {
        let graph = &*self.graph;
        let whole_file = || vec![Source::Nodes(file.nodes.clone())];
        let Some(before) = before else { return whole_file() };
        if file.facts.outline.damage.len() > before.outline.damage.len() {
            return whole_file();
        }
        let mut sources = Vec::new();
        if delta.is_loose_code_changed {
            sources.push(Source::node(file.nodes.start));
        }
        for change in &delta.changes {
            let (old, id) = match *change {
                Change::Removed(old) => {
                    sources.extend(left_behind(graph, file, before, old));
                    continue;
                }
                Change::Added(id) => (None, id),
                Change::Signature(old, id) | Change::Body(old, id) => (Some(&before.outline.symbols[old]), id),
            };
            let node = file.node_of(id);
            let symbol = &file.facts.outline.symbols[id];
            // Callers that no longer fit are not linked to it.
            let refuses_calls = old.is_some_and(|old| {
                graph.rules().has_strict_lookup && (arity(symbol).0 > arity(old).0 || arity(symbol).1 < arity(old).1)
            });
            let is_hidden = old.is_some_and(|old| symbol.visibility > old.visibility);
            sources.push(Source::node(node));
            if symbol.kind == Kind::EnumMember || refuses_calls || is_hidden {
                sources.extend(graph.nodes[node].owner.map(Source::node));
            }
            if refuses_calls && graph.node_facts(node).is_extension_method {
                sources.extend(Source::naming(0..graph.nodes.len(), &symbol.name));
            }
            let is_data = !symbol.kind.is_callable() && symbol.kind != Kind::Property;
            let runs_on_load = graph.rules().is_script
                && is_data
                && graph.node_facts(node).mentions.iter().any(|(it, _)| it.is_call());
            if runs_on_load {
                sources.push(Source::node(file.nodes.start));
            }
        }
        sources.extend(self.by_imports(file, delta));
        sources
    }

    fn by_imports(&self, file: &File, delta: &FileDiff) -> Vec<Source> {
        let graph = &*self.graph;
        let changed: Vec<&String> = delta.added_imports.iter().chain(&delta.removed_imports).collect();
        let is_swap = !delta.added_imports.is_empty() && !delta.removed_imports.is_empty();
        let has = |statement: &str, word: &str| words(statement).any(|it| it == word);
        let is_sweeping = |statement: &&String| match graph.language.name {
            "csharp" => is_swap || has(statement, "static") || statement.contains('='),
            "java" | "rust" => {
                statement.contains('*') || statement.starts_with("pub") || is_swap && graph.language.name == "rust"
            }
            _ => true,
        };
        if changed.iter().any(|it| it.starts_with("global ")) {
            return vec![Source::Files(graph.projects_of(file.nodes.start).to_vec())];
        }
        if changed.iter().any(is_sweeping) {
            return vec![Source::node(file.nodes.start)];
        }
        if graph.language.name != "csharp" {
            let names = changed.iter().flat_map(|it| words(it));
            return names.filter_map(|name| Source::naming(file.nodes.clone(), name)).collect();
        }
        // A namespace that comes into view can bring an extension method that fits better.
        let mut parts = FxHashSet::default();
        for namespace in changed.iter().filter_map(|it| words(it).last()) {
            let brought = self.extensions.get_or_init(|| extensions(graph)).get(&Word::of(namespace));
            parts.extend(brought.into_iter().flatten().flat_map(|&node| graph.links.parts_with(node)).copied());
        }
        let uses_any = |&node: &NodeId| {
            let mut used = graph.links.uses[node].iter().flat_map(|it| graph.links.groups.parts_of(it.group()));
            used.any(|part| parts.contains(part))
        };
        file.nodes.clone().filter(uses_any).map(Source::node).collect()
    }
}

/// What may behave otherwise now that the declaration `old` is gone.
fn left_behind(graph: &Graph, file: &File, before: &Document, old: SymbolId) -> Vec<Source> {
    let outline = &before.outline;
    let symbol = &outline.symbols[old];
    let owner = outline.parent(old).map(|it| &outline.symbols[it]).filter(|it| !it.kind.is_container());
    let is_only_called = symbol.kind == Kind::Method && symbol.attributes.is_empty() && symbol.bases.is_empty();
    match owner {
        Some(owner) if is_only_called && symbol.visibility == Visibility::Private && !owner.is_partial => {
            Vec::from_iter(Source::naming(file.nodes.clone(), &symbol.name))
        }
        Some(owner) if !symbol.signature.contains("(this ") => {
            vec![Source::Types(Word::of(&owner.name), graph.projects_of(file.nodes.start).to_vec())]
        }
        _ => {
            let everywhere = |name| Source::naming(0..graph.nodes.len(), name);
            let mut sources = Vec::from_iter(everywhere(&symbol.name));
            // What a framework finds by itself is named nowhere, and what it found can no longer be seen.
            if !symbol.bases.is_empty() {
                sources.extend(graph.rules().type_scanners.iter().copied().filter_map(everywhere));
            }
            if !symbol.attributes.is_empty() && graph.rules().is_script {
                sources.push(Source::node(file.nodes.start));
            }
            sources
        }
    }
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

fn extensions(graph: &Graph) -> FxHashMap<Word, Vec<NodeId>> {
    let mut by_namespace = FxHashMap::<Word, Vec<NodeId>>::default();
    for file in &graph.files {
        let methods: Vec<NodeId> =
            file.nodes.clone().filter(|&node| graph.node_facts(node).is_extension_method).collect();
        let namespaces = file.facts.outline.symbols.iter().filter(|it| it.kind.is_namespace());
        for name in namespaces.map(|it| Word::of(&it.name)).collect::<FxHashSet<_>>() {
            by_namespace.entry(name).or_default().extend(&methods);
        }
    }
    by_namespace
}

/// Some declarations, each with all that its file declares in it.
pub(super) fn whole(graph: &Graph, declarations: &[NodeId]) -> Vec<NodeId> {
    let wanted: FxHashSet<NodeId> = declarations.iter().copied().collect();
    let mut seen_files = FxHashSet::default();
    let mut nodes = Vec::new();
    for &declaration in declarations.iter().filter(|&&it| seen_files.insert(graph.nodes[it].file)) {
        let own = graph.file_of(declaration).nodes.clone();
        let is_wanted = |it: NodeId| wanted.contains(&it) && own.contains(&it);
        nodes.extend(own.clone().filter(|&node| graph.self_and_owners(node).any(is_wanted)));
    }
    nodes
}

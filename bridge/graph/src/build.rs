//! Joins the facts of all files into a graph.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_cache::index::Index;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::{Word, words};
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;

use crate::aliases::Aliases;
use crate::cargo::Packages;
use crate::hierarchy::{Hierarchy, has_members};
use crate::implicit::ImplicitUses;
use crate::reach::KnownRuns;
use crate::resolve::Resolver;
use crate::scopes::Scopes;
use crate::sets::Sets;
use crate::test_patterns::TestPatterns;
use crate::{
    File, FileFacts, Graph, Homes, Links, MentionKind, Node, NodeFacts, NodeId, TypeRelation, Use, UseKind, test_cases,
};

/// What a graph rests on besides its sources.
#[derive(Default)]
pub(crate) struct Manifests {
    projects: Arc<Projects>,
    packages: Packages,
    test_patterns: TestPatterns,
}

impl Manifests {
    pub(crate) fn read(index: &Index, language: &Language, projects: Arc<Projects>) -> Self {
        let packages = if language.name == "rust" { Packages::read(index) } else { Packages::default() };
        Self { projects, packages, test_patterns: TestPatterns::read(index, language) }
    }
}

/// `facts` are in path order.
pub(crate) fn build(
    language: &'static Language,
    facts: Vec<Arc<FileFacts>>,
    manifests: Manifests,
    coverage: Coverage,
    cancelled: &CancellationToken,
) -> Result<Graph> {
    let (files, nodes, links, tests, hierarchy, named, homes, known_runs) = Default::default();
    let mut graph = Graph {
        language,
        files,
        nodes,
        links,
        tests,
        projects: manifests.projects,
        coverage,
        hierarchy,
        is_of_disk: true,
        named,
        homes,
        known_runs,
    };
    add_nodes(&mut graph, facts);
    add_homes(&mut graph, manifests.packages, cancelled)?;
    let usings = || graph.projects.all.iter().flat_map(|project| &project.usings);
    let in_projects = usings().flat_map(|using| {
        using.alias.iter().flat_map(|alias| words(&using.name).map(|name| (Word::of(alias), Word::of(name))))
    });
    let in_files = graph.files.iter().flat_map(|it| it.facts.aliases.iter().copied());
    let aliases = Aliases::of(in_files.chain(in_projects), cancelled)?;
    let in_projects = usings().filter(|it| it.is_static).flat_map(|it| words(&it.name).map(Word::of));
    let opened = graph.files.iter().flat_map(|it| it.facts.opened.iter().copied()).chain(in_projects).collect();
    add_gates(&mut graph, &opened);
    add_stand_ins(&mut graph);
    graph.hierarchy = Hierarchy::of(&graph, &aliases, cancelled)?;
    graph.tests = test_cases::find(&graph, &manifests.test_patterns, cancelled)?;
    graph.links = link(&graph, &aliases, &opened, cancelled)?;
    graph.known_runs = KnownRuns::for_graph(&graph);
    Ok(graph)
}

fn add_nodes(graph: &mut Graph, facts: Vec<Arc<FileFacts>>) {
    let mut folders = FxHashMap::default();
    for facts in facts {
        let (file, first) = (graph.files.len(), graph.nodes.len());
        for unit in &facts.nodes {
            unit.names.iter().for_each(|&name| graph.named.entry(name).or_default().push(graph.nodes.len()));
            graph.nodes.push(Node { file, owner: unit.owner.map(|owner| first + owner), required_type: None });
        }
        let folder = *folders.entry(facts.file.path.parent()).or_insert(file);
        graph.files.push(File { facts, nodes: first..graph.nodes.len(), home: 0, folder });
    }
}

fn add_homes(graph: &mut Graph, mut packages: Packages, cancelled: &CancellationToken) -> Result<()> {
    let (mut homes, include) = (Vec::<(Vec<usize>, Option<usize>)>::new(), Word::of("include"));
    let mut numbers = FxHashMap::default();
    for file in &mut graph.files {
        cancelled.check()?;
        let own = (graph.projects.holding(&file.facts.file.path), packages.holding(&file.facts.file.path));
        let may_borrow_source = |unit: &NodeFacts| {
            unit.has_attribute(&["path"])
                || unit.mentions.iter().any(|(it, _)| it.name == include && it.kind == MentionKind::Bare)
        };
        own.1.filter(|_| file.facts.nodes.iter().any(may_borrow_source)).inspect(|&it| packages.open(it));
        file.home = *numbers.entry(own.clone()).or_insert(homes.len());
        if file.home == homes.len() {
            homes.push(own);
        }
    }
    let uses = |own: &[usize], others: &[usize]| {
        own.is_empty() || others.is_empty() || own.iter().any(|&a| others.iter().any(|&b| graph.projects.uses(a, b)))
    };
    let rows = homes.iter().map(|(projects, package)| {
        cancelled.check()?;
        let sees: Vec<bool> = homes.iter().map(|(others, _)| uses(projects, others)).collect();
        let built = package.map(|it| packages.built_with(it));
        let is_built = |other: Option<usize>| built.as_ref().zip(other).is_none_or(|(built, other)| built[other]);
        let runs = sees.iter().zip(&homes).map(|(sees, (_, other))| *sees && is_built(*other)).collect();
        Ok((sees, runs))
    });
    let (sees, runs) = rows.collect::<Result<_>>()?;
    graph.homes = Homes { projects: homes.into_iter().map(|(projects, _)| projects).collect(), sees, runs };
    Ok(())
}

fn add_gates(graph: &mut Graph, opened: &FxHashSet<Word>) {
    // The first type of each name in each folder, and under `None` the first of all.
    let mut first_types = FxHashMap::<(Word, Option<usize>), NodeId>::default();
    for node in types(graph) {
        for &name in &graph.node_facts(node).names {
            first_types.entry((name, Some(graph.file_of(node).folder))).or_insert(node);
            first_types.entry((name, None)).or_insert(node);
        }
    }
    let type_named = |name: &str, folder: Option<usize>| first_types.get(&(Word::of(name), folder)).copied();
    for node in 0..graph.nodes.len() {
        let Some(symbol) = graph.symbol(node) else { continue };
        if symbol.kind.has_members() {
            continue;
        }
        // Go and C++ declare a method apart from its type.
        let nearest = |name: &str| type_named(name, Some(graph.file_of(node).folder)).or(type_named(name, None));
        let owner = symbol.qualifiers.last().and_then(|name| nearest(name)).or(graph.nodes[node].owner);
        let is_gate = |&owner: &NodeId| {
            let is_type = has_members(graph, owner) && type_named(graph.name(owner), None).is_some();
            is_type && graph.kind(owner) != Some(Kind::Module) && !opened.contains(&Word::of(graph.name(owner)))
        };
        if !graph.node_facts(node).is_extension_method {
            graph.nodes[node].required_type = owner.filter(is_gate);
        }
        graph.nodes[node].owner = owner;
    }
}

/// Nothing names a block that extends a library's type, so the types in its header stand for it.
fn add_stand_ins(graph: &mut Graph) {
    let type_names: FxHashSet<Word> = types(graph).flat_map(|node| &graph.node_facts(node).names).copied().collect();
    for node in 0..graph.nodes.len() {
        if graph.kind(node) != Some(Kind::Extension) || type_names.contains(&Word::of(graph.name(node))) {
            continue;
        }
        let unit = graph.node_facts(node);
        let in_header = unit.mentions.iter().map(|(mention, _)| mention.name);
        for name in in_header.filter(|name| !unit.names.contains(name)).collect::<FxHashSet<_>>() {
            if let Some(nodes) = graph.named.get_mut(&name) {
                nodes.push(node);
            }
        }
    }
}

fn types(graph: &Graph) -> impl Iterator<Item = NodeId> {
    (0..graph.nodes.len()).filter(|&node| graph.kind(node).is_some_and(Kind::is_type))
}

fn link(graph: &Graph, aliases: &Aliases, opened: &FxHashSet<Word>, cancelled: &CancellationToken) -> Result<Links> {
    let all = 0..graph.nodes.len();
    let judge = ImplicitUses::new(graph, cancelled)?;
    let entrances = if graph.language.name == "csharp" {
        graph.counterparts_by_home(TypeRelation::Family, |_| true, cancelled)?
    } else {
        vec![Vec::new(); all.len()]
    };
    let mut groups = Sets::default();
    let mut resolver =
        Resolver::new(Scopes { graph, opened, entrances }, aliases, &judge.has_unknown_base, &mut groups);
    let mut uses: Vec<Vec<Use>> = Vec::with_capacity(all.len());
    for file in &graph.files {
        uses.extend(named_uses(graph, &mut resolver, file, cancelled)?);
    }
    let tests = graph.test_bodies();
    let mut implied = vec![Vec::new(); all.len()];
    for node in all.clone() {
        cancelled.check()?;
        let Some(holder) = holder(graph, node) else { continue };
        uses[node].push(Use::new(groups.join(&[], &[holder]), UseKind::Within, 0));
        if judge.reason(node).is_some() && !tests.contains(&node) {
            implied[holder].push(node);
        }
    }
    for (node, members) in implied.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
        uses[node].push(Use::new(groups.join(&[], members), UseKind::Implied, 0));
    }
    let is_public_data = |&node: &NodeId| {
        let symbol = graph.symbol(node).filter(|it| it.visibility == Visibility::Public);
        symbol.is_some_and(|it| matches!(it.kind, Kind::Property | Kind::Field))
    };
    let discoverable: Vec<NodeId> = all.clone().filter(|&node| judge.is_discoverable(node)).collect();
    let data: Vec<NodeId> = all.clone().filter(is_public_data).collect();
    for (calls, found) in [(graph.rules().type_scanners, discoverable), (graph.rules().serializers, data)] {
        // The project's own method of such a name is followed as any other.
        let calls: FxHashSet<Word> = calls.iter().copied().map(Word::of).collect();
        let group = groups.join(&[], &found);
        for node in all.clone().filter(|_| !calls.is_empty()) {
            let call = graph
                .node_facts(node)
                .mentions
                .iter()
                .find(|(it, _)| it.kind != MentionKind::Text && calls.contains(&it.name));
            uses[node].extend(call.map(|&(_, offset)| Use::new(group, UseKind::Reflected, offset)));
        }
    }
    Ok(Links::new(uses, groups))
}

/// What is in use whenever `node` is: its type, else its file, and for a Python file its package.
fn holder(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let (file, path) = (graph.file_of(node).nodes.start, graph.path(node));
    if node != file {
        return graph.nodes[node].owner.or(Some(file));
    }
    let folder = if path.stem() == "__init__" { path.parent().parent() } else { path.parent() };
    graph.file(&folder.child("__init__.py")).map(|it| it.nodes.start).filter(|&package| package != node)
}

/// For each of the file's nodes, the uses that its names make.
fn named_uses(
    graph: &Graph,
    resolver: &mut Resolver<'_>,
    file: &File,
    cancelled: &CancellationToken,
) -> Result<Vec<Vec<Use>>> {
    let mut known = FxHashMap::default();
    let mut all = Vec::with_capacity(file.nodes.len());
    for node in file.nodes.clone() {
        cancelled.check()?;
        let context = (
            graph.self_and_owners(node).find(|&it| has_members(graph, it)),
            graph.kind(node).is_some_and(Kind::is_callable),
        );
        let mut uses = Vec::new();
        for (mention, offset) in &graph.node_facts(node).mentions {
            if !resolver.may_know(mention.name) {
                continue;
            }
            let group = *known.entry((context, *mention)).or_insert_with(|| resolver.meanings(node, mention));
            let kind = match mention.kind {
                MentionKind::Text => UseKind::InString,
                MentionKind::Module => UseKind::Imported,
                _ => UseKind::Named,
            };
            uses.extend(group.map(|group| Use::new(group, kind, *offset)));
        }
        all.push(uses);
    }
    Ok(all)
}

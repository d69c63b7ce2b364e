//! Joins the facts of all files into a graph.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::index::Index;
use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::{Word, words};

use super::cargo::Packages;
use super::hierarchy::{Hierarchy, has_members};
use super::implicit::Judge;
use super::links::LinksBuilder;
use super::reach::KnownRuns;
use super::resolve::Resolver;
use super::test_cases::{self, Conventions};
use super::{File, FileFacts, Form, Graph, Habits, Homes, How, Links, Node, NodeId, Unit, Use};
use crate::dotnet::Projects;
use crate::navigate::coverage::Coverage;

/// The names that imports give, anywhere in the project: one can be exported again.
#[derive(Default)]
pub(super) struct Aliases(FxHashMap<Word, Vec<Word>>);

impl Aliases {
    /// `name`, and those that it may stand for.
    pub(super) fn meanings(&self, name: Word) -> impl Iterator<Item = Word> {
        std::iter::once(name).chain(self.0.get(&name).into_iter().flatten().copied())
    }

    fn of(pairs: impl Iterator<Item = (Word, Word)>) -> Self {
        let mut direct = FxHashMap::<Word, FxHashSet<Word>>::default();
        pairs.for_each(|(alias, name)| _ = direct.entry(alias).or_default().insert(name));
        let follow = |alias: Word| {
            let (mut names, mut next) = (vec![alias], 0);
            while let Some(further) = names.get(next).map(|name| direct.get(name)) {
                let new: Vec<Word> = further.into_iter().flatten().filter(|it| !names.contains(it)).copied().collect();
                names.extend(new);
                next += 1;
            }
            (alias, names.split_off(1))
        };
        Self(direct.keys().copied().map(follow).collect())
    }
}

pub(super) fn build(
    habits: &'static Habits,
    facts: Vec<Arc<FileFacts>>,
    projects: Arc<Projects>,
    index: &Index,
    coverage: Coverage,
) -> Graph {
    let (files, nodes, links, tests, hierarchy, named, homes, known_runs) = Default::default();
    let mut graph = Graph {
        habits,
        files,
        nodes,
        links,
        tests,
        projects,
        coverage,
        hierarchy,
        is_of_disk: true,
        named,
        homes,
        known_runs,
    };
    add_nodes(&mut graph, facts);
    add_homes(&mut graph, if habits.language == "rust" { Packages::read(index) } else { Packages::default() });
    let usings = || graph.projects.all.iter().flat_map(|project| &project.usings);
    let in_projects = usings().flat_map(|using| {
        using.alias.iter().flat_map(|alias| words(&using.name).map(|name| (Word::of(alias), Word::of(name))))
    });
    let aliases = Aliases::of(graph.files.iter().flat_map(|it| it.facts.aliases.iter().copied()).chain(in_projects));
    let in_projects = usings().filter(|it| it.is_static).flat_map(|it| words(&it.name).map(Word::of));
    let opened = graph.files.iter().flat_map(|it| it.facts.opened.iter().copied()).chain(in_projects).collect();
    add_gates(&mut graph, &opened);
    graph.hierarchy = Hierarchy::of(&graph, &aliases);
    graph.tests = test_cases::find(&graph, &Conventions::read(index, habits));
    graph.links = link(&graph, &aliases, &opened);
    graph.known_runs = KnownRuns::for_graph(&graph);
    graph
}

fn add_nodes(graph: &mut Graph, facts: Vec<Arc<FileFacts>>) {
    for facts in facts {
        let (file, first) = (graph.files.len(), graph.nodes.len());
        for unit in &facts.units {
            unit.names.iter().for_each(|&name| graph.named.entry(name).or_default().push(graph.nodes.len()));
            graph.nodes.push(Node { file, owner: unit.owner.map(|owner| first + owner), gate: None });
        }
        graph.files.push(File { facts, nodes: first..graph.nodes.len(), home: 0 });
    }
}

fn add_homes(graph: &mut Graph, mut packages: Packages) {
    let (mut homes, include) = (Vec::<(Vec<usize>, Option<usize>)>::new(), Word::of("include"));
    for file in &mut graph.files {
        let own = (graph.projects.holding(&file.facts.file.path), packages.holding(&file.facts.file.path));
        let may_borrow_source = |unit: &Unit| {
            unit.has_attribute(&["path"])
                || unit.mentions.iter().any(|(it, _)| it.name == include && it.form == Form::Bare)
        };
        own.1.filter(|_| file.facts.units.iter().any(may_borrow_source)).inspect(|&it| packages.open(it));
        file.home = homes.iter().rposition(|it| *it == own).unwrap_or(homes.len());
        homes.extend((file.home == homes.len()).then_some(own));
    }
    let uses = |own: &[usize], others: &[usize]| {
        own.is_empty() || others.is_empty() || own.iter().any(|&a| others.iter().any(|&b| graph.projects.uses(a, b)))
    };
    let rows = homes.iter().map(|(projects, package)| {
        let sees: Vec<bool> = homes.iter().map(|(others, _)| uses(projects, others)).collect();
        let built = package.map(|it| packages.built_with(it));
        let is_built = |other: Option<usize>| built.as_ref().zip(other).is_none_or(|(built, other)| built[other]);
        let runs = sees.iter().zip(&homes).map(|(sees, (_, other))| *sees && is_built(*other)).collect();
        (sees, runs)
    });
    let (sees, runs) = rows.unzip();
    graph.homes = Homes { projects: homes.into_iter().map(|(projects, _)| projects).collect(), sees, runs };
}

fn add_gates(graph: &mut Graph, opened: &FxHashSet<Word>) {
    for node in 0..graph.nodes.len() {
        let Some(symbol) = graph.symbol(node) else { continue };
        let types_named = |name: &str| {
            graph.named(Word::of(name)).iter().copied().filter(|&it| graph.kind(it).is_some_and(Kind::is_type))
        };
        // Go and C++ declare a method apart from its type.
        let receiver =
            symbol.qualifiers.last().filter(|_| !symbol.kind.has_members()).and_then(|name| {
                types_named(name).min_by_key(|&it| graph.path(it).parent() != graph.path(node).parent())
            });
        let owner = receiver.or(graph.nodes[node].owner);
        let is_gate = |&owner: &NodeId| {
            let is_type = has_members(graph, owner) && types_named(graph.name(owner)).next().is_some();
            is_type && graph.kind(owner) != Some(Kind::Module) && !opened.contains(&Word::of(graph.name(owner)))
        };
        let gate =
            owner.filter(is_gate).filter(|_| !symbol.kind.has_members() && !graph.unit(node).is_extension_method);
        (graph.nodes[node].owner, graph.nodes[node].gate) = (owner, gate);
    }
    // Nothing names a block that extends a library's type, so the types in its header stand for it.
    let is_loose_block = |&node: &NodeId| {
        let namesakes = graph.named(Word::of(graph.name(node)));
        graph.kind(node) == Some(Kind::Extension)
            && !namesakes.iter().any(|&it| graph.kind(it).is_some_and(Kind::is_type))
    };
    let in_header = |node: NodeId| graph.unit(node).mentions.iter().map(move |(mention, _)| (mention.name, node));
    let stand_ins: Vec<(Word, NodeId)> = (0..graph.nodes.len()).filter(is_loose_block).flat_map(in_header).collect();
    for (name, node) in stand_ins {
        graph
            .named
            .get_mut(&name)
            .filter(|nodes| !nodes.contains(&node))
            .into_iter()
            .for_each(|nodes| nodes.push(node));
    }
}

fn link(graph: &Graph, aliases: &Aliases, opened: &FxHashSet<Word>) -> Links {
    let (judge, all) = (Judge::new(graph), 0..graph.nodes.len());
    let entrances: Vec<Vec<NodeId>> = all.clone().into_par_iter().map(|node| entrances(graph, node)).collect();
    let resolver =
        Resolver { graph, aliases, opened, entrances: &entrances, has_unknown_base: &judge.has_unknown_base };
    let mut builder = LinksBuilder::default();
    let mut uses: Vec<Vec<Use>> = Vec::with_capacity(all.len());
    for (groups, of_file) in graph.files.par_iter().map(|file| named_uses(&resolver, file)).collect::<Vec<_>>() {
        let numbers: Vec<u32> = groups.iter().map(|group| builder.group(group)).collect();
        let renumber = |it: Use| Use { group: numbers[it.group as usize], ..it };
        uses.extend(of_file.into_iter().map(|own| own.into_iter().map(renumber).collect()));
    }
    let tests: FxHashSet<NodeId> = graph.tests.iter().flat_map(|test| &test.bodies).copied().collect();
    let mut implied = vec![Vec::new(); all.len()];
    for node in all.clone() {
        let Some(holder) = holder(graph, node) else { continue };
        uses[node].push(Use { group: builder.group(&[holder]), how: How::Within, offset: 0 });
        implied[holder].extend(judge.why(node).filter(|_| !tests.contains(&node)).map(|_| node));
    }
    for (node, members) in implied.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
        uses[node].push(Use { group: builder.group(members), how: How::Implied, offset: 0 });
    }
    let is_public_data = |&node: &NodeId| {
        let symbol = graph.symbol(node).filter(|it| it.visibility == Visibility::Public);
        symbol.is_some_and(|it| matches!(it.kind, Kind::Property | Kind::Field))
    };
    let discoverable: Vec<NodeId> = all.clone().filter(|&node| judge.is_discoverable(node)).collect();
    let data: Vec<NodeId> = all.clone().filter(is_public_data).collect();
    for (calls, found) in [(graph.habits.scanners, discoverable), (graph.habits.serializers, data)] {
        // The project's own method of such a name is followed as any other.
        let calls: FxHashSet<Word> = calls.split_whitespace().map(Word::of).collect();
        let group = builder.group(&found);
        for node in all.clone().filter(|_| !calls.is_empty()) {
            let call =
                graph.unit(node).mentions.iter().find(|(it, _)| it.form != Form::Text && calls.contains(&it.name));
            uses[node].extend(call.map(|&(_, offset)| Use { group, how: How::Reflected, offset }));
        }
    }
    builder.finish(uses)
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

fn entrances(graph: &Graph, node: NodeId) -> Vec<NodeId> {
    let has_family = graph.nodes[node].owner.is_some_and(|owner| graph.hierarchy.family(owner).len() > 1);
    let mut found: Vec<NodeId> =
        if has_family && graph.habits.is_csharp() { graph.counterparts(node).collect() } else { Vec::new() };
    found.sort_by_key(|&it| graph.file_of(it).home);
    found.dedup_by_key(|it| graph.file_of(*it).home);
    found
}

/// The file's own groups, and for each of its nodes the uses of those.
fn named_uses(resolver: &Resolver<'_>, file: &File) -> (Vec<Vec<NodeId>>, Vec<Vec<Use>>) {
    let (graph, mut groups, mut known) = (resolver.graph, Vec::new(), FxHashMap::default());
    let mut uses_of = |node: NodeId| {
        let context =
            (graph.outwards(node).find(|&it| has_members(graph, it)), graph.kind(node).is_some_and(Kind::is_callable));
        let mut uses = Vec::new();
        for (mention, offset) in &graph.unit(node).mentions {
            if !resolver.aliases.meanings(mention.name).any(|name| graph.named.contains_key(&name)) {
                continue;
            }
            let group = *known.entry((context, *mention)).or_insert_with(|| {
                let meanings = Some(resolver.meanings(node, mention)).filter(|it| !it.is_empty())?;
                groups.push(meanings);
                Some(groups.len() as u32 - 1)
            });
            let how = match mention.form {
                Form::Text => How::Spelt,
                Form::Module => How::Imported,
                _ => How::Named,
            };
            uses.extend(group.map(|group| Use { group, how, offset: *offset }));
        }
        uses
    };
    let uses = file.nodes.clone().map(&mut uses_of).collect();
    (groups, uses)
}

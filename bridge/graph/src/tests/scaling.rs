//! Tests graphs of projects in which many declarations share a name or a base, where cost could grow quadratically.

use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use tokio_util::sync::CancellationToken;

use super::{facts_of, inputs_of, node};
use crate::build::{Manifests, build};
use crate::confirm::{Confirmed, Meant};
use crate::model::{Graph, TypeRelation, UseKind};
use crate::neighbours::apply_answers;
use crate::reach::tests_reaching;
use crate::usage::{NAMED_USERS, UserCounter};

/// An extension, and code in which `$n` is the number of its file and `$p` that of the one before.
type Shape = (&'static str, &'static str);

const MEMBERS: Shape = ("cs", "class C$n { public int Id { get; } int Own() => Id; int Other(C$p it) => it.Id; }");
const IMPLEMENTERS: Shape = ("cs", "class C$n : C0 { public void Run() => Run(); void Go(C0 it) => it.Run(); }");
const NAMESPACES: Shape = (
    "cs",
    "namespace N$n; interface I$n; class Base : I$n { public void Run() { } } \
     class C$n : Base { public new void Run() { } void Go() => Run(); }",
);
const CHAIN: Shape = ("cs", "class C$n : C$p { public void Run() { } void Go() => Run(); }");
const SHAPES: [Shape; 8] = [
    MEMBERS,
    IMPLEMENTERS,
    NAMESPACES,
    CHAIN,
    ("cs", "partial class Writer { void Write(C$n it) => Write(null); } class C$n { void Go() => Writer.Write(1); }"),
    ("py", "import os\ndef helper(): pass\nclass C$n(C0):\n    def run(self): self.run(); helper(); os.run()\n"),
    ("rs", "struct Config; impl Config { fn new() {} } fn f$n() { Config::new() }"),
    (
        "java",
        "interface I$n {} class C$n { class Builder extends Message.Builder implements I$n { Builder copy() {} } }",
    ),
];

fn try_graph((extension, code): Shape, files: usize, cancelled: &CancellationToken) -> Result<Graph> {
    let facts = |number: usize| {
        let text = code.replace("$n", &number.to_string()).replace("$p", &number.saturating_sub(1).to_string());
        facts_of(&format!("f{number:05}.{extension}"), text)
    };
    build(inputs_of((0..files).map(facts).collect(), Manifests::default()), None, cancelled)
}

fn graph(shape: Shape, files: usize) -> Graph {
    try_graph(shape, files, &CancellationToken::new()).unwrap()
}

/// The members called `name` that the code of `user` may mean.
fn meanings(graph: &Graph, user: &str, name: &str) -> Vec<String> {
    let named = graph.links.uses[node(graph, user)].iter().filter(|link| link.kind == UseKind::Named);
    let targets = named.flat_map(|link| graph.links.targets(link).into_owned());
    targets.filter(|&target| graph.name(target) == name).map(|target| graph.title(target)).collect()
}

#[test]
fn four_times_the_files_take_about_four_times_the_room() {
    for shape in SHAPES {
        let [small, large] = [200, 800].map(|files| {
            let graph = graph(shape, files);
            graph.links.groups.size() + graph.hierarchy.sets.size()
        });
        assert!(large < 6 * small, "from {small} to {large} for {shape:?}");
    }
}

#[test]
fn a_shared_name_keeps_every_meaning_and_gains_none() {
    let members = graph(MEMBERS, 100);
    assert_eq!(meanings(&members, "C7/Own", "Id"), ["C7/Id"]);
    assert_eq!(meanings(&members, "C7/Other", "Id").len(), 100);

    let implementers = graph(IMPLEMENTERS, 100);
    assert_eq!(meanings(&implementers, "C7/Run", "Run"), ["C0/Run", "C7/Run"]);
    assert_eq!(meanings(&implementers, "C0/Run", "Run").len(), 100);

    let mut expected = vec!["Base/Run"; 100];
    expected.insert(8, "C7/Run");
    assert_eq!(meanings(&graph(NAMESPACES, 100), "C7/Go", "Run"), expected);
}

#[test]
fn a_long_line_of_bases_is_followed_to_both_ends() {
    let graph = graph(CHAIN, 1500);
    let middle = node(&graph, "C1200");
    assert_eq!(graph.hierarchy.list(TypeRelation::ProperAncestors, middle).len(), 1200);
    assert_eq!(graph.hierarchy.list(TypeRelation::ProperDescendants, middle).len(), 299);
    assert_eq!(meanings(&graph, "C1200/Go", "Run").len(), 1500);
}

#[test]
fn counterparts_are_the_same_for_all_nodes_at_once_as_for_each() {
    for shape in SHAPES {
        let graph = graph(shape, 50);
        for relation in [TypeRelation::Ancestors, TypeRelation::ProperAncestors, TypeRelation::Family] {
            let singly: Vec<bool> =
                (0..graph.nodes.len()).map(|node| graph.counterparts(relation, node).next().is_some()).collect();
            assert_eq!(
                graph.with_counterpart(relation, |_| true, &CancellationToken::new()).unwrap(),
                singly,
                "{shape:?}"
            );
        }
    }
}

#[test]
fn users_that_are_counted_together_are_those_of_the_edges() {
    let running = CancellationToken::new();
    let mut random = fastrand::Rng::with_seed(1);
    for shape in SHAPES {
        let graph = Arc::new(graph(shape, 60));
        // A server has answered for some uses, with some of their targets.
        let mut answers = Confirmed::default();
        for (user, uses) in graph.links.uses.iter().enumerate() {
            for (position, link) in uses.iter().enumerate() {
                if link.kind == UseKind::Named && random.u8(..8) == 0 {
                    let possible: Vec<_> =
                        graph.links.targets(link).iter().copied().filter(|_| random.bool()).collect();
                    let proved = possible.iter().copied().filter(|_| random.bool()).collect();
                    answers.0.insert((user, position), Arc::new(Meant { possible, proved }));
                }
            }
        }
        let counts: Vec<bool> = graph.nodes.iter().map(|_| random.u8(..8) > 0).collect();
        let counter = UserCounter {
            graph: graph.clone(),
            nodes: (0..graph.nodes.len()).collect(),
            counts_as_user: counts.clone(),
        };
        let mut counted = Vec::new();
        for usage in counter.usages(&answers, &running).unwrap() {
            counted
                .extend(usage.users.into_iter().map(|users| (usage.used, users.certainty, users.count, users.first)));
        }
        let mut expected = Vec::new();
        for used in 0..graph.nodes.len() {
            let mut edges = graph.edges_into(&[used], &running).unwrap();
            edges.retain(|edge| counts[edge.user]);
            edges.sort_by_key(|edge| edge.certainty);
            apply_answers(&graph, &answers, &mut edges);
            for alike in edges.chunk_by(|a, b| a.certainty == b.certainty) {
                let first = alike.iter().take(NAMED_USERS).map(|edge| edge.user).collect();
                expected.push((used, alike[0].certainty, alike.len(), first));
            }
        }
        assert!(!expected.is_empty() && counted == expected, "{shape:?}");
    }
}

#[test]
fn work_that_is_cancelled_fails_and_leaves_nothing_behind() {
    let shape = ("cs", "class C$n { public void Run() { } [Fact] public void Works() => new C$n().Run(); }");
    let cancelled = CancellationToken::new();
    cancelled.cancel();
    assert_eq!(try_graph(shape, 3, &cancelled).err().map(|error| error.code), Some(Code::Timeout));

    let graph = graph(shape, 3);
    let seeds = [node(&graph, "C1/Run")];
    assert_eq!(tests_reaching(&graph, None, &seeds, &cancelled).err().map(|error| error.code), Some(Code::Timeout));
    assert_eq!(tests_reaching(&graph, None, &seeds, &CancellationToken::new()).unwrap().tests.len(), 1);
}

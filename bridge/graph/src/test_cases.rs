//! Finds a graph's tests, and the setup that runs before them, by its language's `TestingRules`.
//!
//! A test function is *marked* by an attribute such as `[Fact]`, *named* by a fixed rule such as Go's `TestAdd`, or
//! *collected* by patterns that the project can set, such as pytest's `test_*`.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::testing::{SetupScope, TestFunctions};
use symbridge_cache::syntax::{Kind, Modifiers};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

use crate::ids::NodeId;
pub use crate::model::TestCase;
use crate::model::{Bodies, Graph, TypeRelation};
use crate::sets::SetId;
use crate::test_bodies::BodyFinder;
use crate::test_patterns::TestPatterns;

/// All the tests of `graph`, in the order of their classes' files.
pub(crate) fn find(graph: &Graph, patterns: &TestPatterns, cancelled: &CancellationToken) -> Result<Vec<TestCase>> {
    let mut tests = Finder::new(graph, patterns).test_functions(cancelled)?;

    // A test file without test functions counts as one test. Its tests are calls, such as `it("adds", ...)`.
    let files_with_functions: FxHashSet<usize> = tests.iter().map(|test| graph.nodes[test.node].file).collect();
    for (position, file) in graph.files.iter().enumerate() {
        // A graph can hold the files of several languages, and each has its own names for tests.
        let indexed = &file.facts.file;
        if indexed.grammar.language().testing.test_files.matches(&indexed.path)
            && !files_with_functions.contains(&position)
        {
            let bodies = Bodies::of(graph, file.nodes.clone().collect());
            tests.push(TestCase { node: file.nodes.start, class: None, bodies });
        }
    }
    for node in modules_with_test_macros(graph) {
        tests.push(TestCase { node, class: None, bodies: Bodies::of(graph, vec![node]) });
    }

    tests.sort_by_key(|test| (graph.nodes[test.home()].file, test.class, test.node));
    Ok(tests)
}

/// The code that runs before tests which do not ask for it, each with the folder that holds those tests.
pub(crate) fn setup_code(graph: &Graph) -> Vec<(NodeId, RelPath)> {
    let setup = &graph.language.testing.setup;
    let mut found = Vec::new();
    for node in 0..graph.nodes.len() {
        let name = graph.symbol(node).map(|symbol| &*symbol.name);
        let is_marked = match name {
            Some(_) => graph.node_facts(node).has_attribute(setup.attributes),
            // A file's own node has no attributes, so `[assembly: ...]` is known by its keyword.
            None => setup.file_keywords.iter().any(|keyword| mentions(graph, node, Word::of(keyword))),
        };
        let scope = if is_marked { Some(SetupScope::AllTests) } else { (setup.by_name)(graph.path(node), name) };
        match scope {
            Some(SetupScope::AllTests) => found.push((node, RelPath::root())),
            Some(SetupScope::Folder) => found.push((node, graph.path(node).parent())),
            None => {}
        }
    }
    found
}

/// Finds the functions that are tests, and the classes that run them.
struct Finder<'a> {
    graph: &'a Graph,
    functions: &'static TestFunctions,
    patterns: &'a TestPatterns,
    /// The names of the project's own attributes that derive from one that marks tests: `Slow` for
    /// `class SlowAttribute : FactAttribute`.
    own_attributes: FxHashSet<Word>,
    /// By node, whether it derives from a library's base class for tests.
    has_test_base: Vec<bool>,
    /// The names of tests, each with a set of classes that have already inherited a test of that name.
    inherited: FxHashSet<(&'a str, SetId)>,
}

impl<'a> Finder<'a> {
    fn new(graph: &'a Graph, patterns: &'a TestPatterns) -> Self {
        let functions = &graph.language.testing.test_functions;
        let mut own_attributes = FxHashSet::default();
        let mut has_test_base = Vec::new();
        match functions {
            TestFunctions::Marked(attributes) => {
                let marks_tests = |base: &str| attributes.contains(base.trim_end_matches("Attribute"));
                let derives_from_marker = graph.with_foreign_base(TypeRelation::Ancestors, marks_tests);
                for node in (0..graph.nodes.len()).filter(|&node| derives_from_marker[node]) {
                    own_attributes.extend(&graph.node_facts(node).names);
                }
            }
            TestFunctions::Collected(collection) => {
                let is_test_base = |base: &str| base.ends_with(collection.base_class_ending);
                has_test_base = graph.with_foreign_base(TypeRelation::Ancestors, is_test_base);
            }
            TestFunctions::None | TestFunctions::Named(_) => {}
        }
        Self { graph, functions, patterns, own_attributes, has_test_base, inherited: FxHashSet::default() }
    }

    /// Lists a test for each test function, in each class that runs it.
    fn test_functions(mut self, cancelled: &CancellationToken) -> Result<Vec<TestCase>> {
        let graph = self.graph;
        let mut bodies = BodyFinder::default();
        // Overloads and overrides are one test, since a runner chooses tests by class and name.
        let mut by_place_and_name = BTreeMap::<(NodeId, &str), TestCase>::new();
        for node in 0..graph.nodes.len() {
            if !self.is_test(node) {
                continue;
            }
            cancelled.check()?;
            for class in self.classes_running(node) {
                let place = class.or(graph.nodes[node].owner).unwrap_or(graph.file_of(node).nodes.start);
                let test = || TestCase { node, class, bodies: bodies.find(graph, node, class) };
                by_place_and_name.entry((place, graph.name(node))).or_insert_with(test);
            }
        }
        Ok(by_place_and_name.into_values().collect())
    }

    fn is_test(&self, node: NodeId) -> bool {
        let graph = self.graph;
        if !matches!(graph.kind(node), Some(Kind::Method | Kind::Function)) {
            return false;
        }
        match self.functions {
            TestFunctions::None => false,
            TestFunctions::Marked(markers) => {
                let mut attributes = graph.node_facts(node).attributes.iter();
                attributes.any(|name| markers.contains(name) || self.own_attributes.contains(&Word::of(name)))
            }
            TestFunctions::Named(is_test) => {
                graph.nodes[node].owner.is_none() && is_test(graph.path(node), graph.name(node))
            }
            TestFunctions::Collected(collection) => {
                self.patterns.collects_function(graph.name(node))
                    && !graph.node_facts(node).has_attribute(collection.excluding_attributes)
            }
        }
    }

    /// The classes in which the function `test` is run, or one `None` if it runs outside any class.
    /// Classes that have already inherited a test of its name may be left out.
    fn classes_running(&mut self, test: NodeId) -> Vec<Option<NodeId>> {
        let graph = self.graph;
        let is_collected = matches!(self.functions, TestFunctions::Collected(_));
        let Some(owner) = graph.nodes[test].owner.filter(|&owner| graph.kind(owner).is_some_and(Kind::is_type)) else {
            let is_run = !is_collected || self.patterns.collects_file(graph.path(test));
            return if is_run { vec![None] } else { Vec::new() };
        };

        // The heirs of a class inherit its tests. `Descendants` also has the other parts of a partial class, which are
        // one class to the runner and must not count again. Python, whose tests are collected, has no such parts: what
        // looks like one is a class whose base names form a cycle with this one's, and it may be a true heir.
        let heirs = if is_collected { TypeRelation::Descendants } else { TypeRelation::ProperDescendants };
        let mut classes = vec![owner];
        // Thousands of classes may declare a test of one name and have the same heirs, who are listed only once.
        if self.inherited.insert((graph.name(test), graph.hierarchy.set(heirs, owner))) {
            classes.extend(graph.hierarchy.list(heirs, owner).iter());
        }
        classes.retain(|&class| if is_collected { self.collects(class) } else { is_concrete(graph, class) });
        classes.into_iter().map(Some).collect()
    }

    /// Whether a runner that collects tests by patterns looks in `class`.
    fn collects(&self, class: NodeId) -> bool {
        let graph = self.graph;
        if !self.patterns.collects_file(graph.path(class)) {
            return false;
        }
        self.has_test_base[class]
            || graph.self_and_owners(class).all(|outer| self.patterns.collects_class(graph.name(outer)))
    }
}

fn is_concrete(graph: &Graph, class: NodeId) -> bool {
    graph.symbol(class).is_some_and(|symbol| symbol.kind != Kind::Interface && !symbol.has(Modifiers::ABSTRACT))
}

/// The files and modules in which a macro, such as `proptest!`, declares tests.
fn modules_with_test_macros(graph: &Graph) -> Vec<NodeId> {
    let mut macros: FxHashSet<Word> = graph.language.testing.test_macros.iter().map(|name| Word::of(name)).collect();
    if macros.is_empty() {
        return Vec::new();
    }

    // The project's own macros declare tests if their text holds the attribute for one.
    if let TestFunctions::Marked(attributes) = &graph.language.testing.test_functions {
        for node in 0..graph.nodes.len() {
            let is_macro = graph.symbol(node).is_some_and(|symbol| symbol.has(Modifiers::MACRO));
            if is_macro && attributes.names.iter().any(|name| mentions(graph, node, Word::of(name))) {
                macros.extend(&graph.node_facts(node).names);
            }
        }
    }

    // A node without a kind is a file.
    let is_module = |node: NodeId| graph.kind(node).is_none_or(|kind| kind == Kind::Module);
    let uses_macro =
        |node: NodeId| graph.node_facts(node).mentions.iter().any(|(mention, _)| macros.contains(&mention.name));
    (0..graph.nodes.len()).filter(|&node| is_module(node) && uses_macro(node)).collect()
}

fn mentions(graph: &Graph, node: NodeId, name: Word) -> bool {
    graph.node_facts(node).mentions.iter().any(|(mention, _)| mention.name == name)
}

//! Which declarations are tests, by each language's conventions, and what runs with each.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Index;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;
use wildmatch::WildMatch;

use crate::implicit::has_word;
use crate::test_bodies::{Bodies, BodyFinder};
use crate::{Graph, Habits, Kin, NodeId, SetId};

const TEST_ATTRIBUTES: [&str; 12] = [
    "Test",
    "TestCase",
    "TestCaseSource",
    "TestMethod",
    "DataTestMethod",
    "Property",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "test",
    "rstest",
    "test_case",
];
/// They run once for all the tests of an assembly.
const ASSEMBLY_HOOKS: [&str; 6] = [
    "ModuleInitializer",
    "AssemblyInitialize",
    "AssemblyCleanup",
    "SetUpFixture",
    "GlobalTestInitialize",
    "GlobalTestCleanup",
];
pub const PYTEST_SETTINGS: [&str; 5] = ["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

pub struct TestCase {
    /// The function, or the file where tests have no declarations.
    pub node: NodeId,
    /// The class that it runs in, which may have inherited it.
    pub class: Option<NodeId>,
    /// `node`, with its overloads and overrides.
    pub bodies: Arc<Bodies>,
}

/// Where pytest looks for tests.
#[derive(Default)]
pub(crate) struct Conventions {
    files: Vec<WildMatch>,
    classes: Vec<WildMatch>,
    functions: Vec<WildMatch>,
    folders: Vec<RelPath>,
}

impl Conventions {
    pub(crate) fn read(index: &Index, habits: &Habits) -> Self {
        let wanted = PYTEST_SETTINGS.iter().filter(|_| habits.language == "python");
        let texts: Vec<_> = wanted.filter_map(|name| index.read_source(&RelPath::parse(name)).ok()).collect();
        let values = |key: &str, default: &str| {
            let found = texts.iter().find_map(|it| setting(it.text(), key)).unwrap_or_else(|| default.to_owned());
            let items = found.split(|c: char| c.is_whitespace() || "[],\"'".contains(c)).filter(|it| !it.is_empty());
            items.map(str::to_owned).collect::<Vec<_>>()
        };
        let patterns = |key, default| {
            let pattern = |it: String| {
                WildMatch::new(&if it.contains(['*', '?']) || it.ends_with(".py") { it } else { it + "*" })
            };
            values(key, default).into_iter().map(pattern).collect()
        };
        Self {
            files: patterns("python_files", "test_*.py *_test.py"),
            classes: patterns("python_classes", "Test"),
            functions: patterns("python_functions", "test"),
            folders: values("testpaths", "")
                .iter()
                .map(|it| RelPath::parse(it))
                .filter(|it| index.contains(it))
                .collect(),
        }
    }

    fn holds_tests(&self, path: &RelPath) -> bool {
        let fits = |it: &WildMatch| it.matches(path.file_name()) || it.matches(path.as_str());
        self.files.iter().any(fits) && (self.folders.is_empty() || self.folders.iter().any(|it| it.holds(path)))
    }
}

/// What follows `key =` in an INI or TOML file, with the indented lines below it.
fn setting(text: &str, key: &str) -> Option<String> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))?;
    Some(std::iter::once(first).chain(lines.take_while(|it| it.starts_with([' ', '\t']))).collect::<Vec<_>>().join(" "))
}

/// In the order of their classes' files.
pub(crate) fn find(graph: &Graph, conventions: &Conventions, cancelled: &CancellationToken) -> Result<Vec<TestCase>> {
    let mut finder = Finder::new(graph, conventions);
    let mut bodies = BodyFinder::default();
    let mut found = BTreeMap::<(NodeId, &str), TestCase>::new();
    for node in 0..graph.nodes.len() {
        if !finder.is_test(node) {
            continue;
        }
        cancelled.check()?;
        let owner = graph.nodes[node].owner.filter(|&it| graph.kind(it).is_some_and(Kind::is_type));
        let classes = match owner {
            Some(owner) => finder.classes_running(node, owner).into_iter().map(Some).collect(),
            None if graph.habits.language == "python" && !conventions.holds_tests(graph.path(node)) => Vec::new(),
            None => vec![None],
        };
        for class in classes {
            let place = class.or(graph.nodes[node].owner).unwrap_or(graph.file_of(node).nodes.start);
            let test = || TestCase { node, class, bodies: bodies.find(graph, node, class) };
            found.entry((place, graph.name(node))).or_insert_with(test);
        }
    }
    let mut tests: Vec<TestCase> = found.into_values().collect();
    let with_own: FxHashSet<usize> = tests.iter().map(|test| graph.nodes[test.node].file).collect();
    for (at, file) in graph.files.iter().enumerate() {
        if is_test_file(&file.facts.file.path) && !with_own.contains(&at) {
            let bodies = Bodies::of(graph, file.nodes.clone().collect());
            tests.push(TestCase { node: file.nodes.start, class: None, bodies });
        }
    }
    for node in by_macros(graph) {
        tests.push(TestCase { node, class: None, bodies: Bodies::of(graph, vec![node]) });
    }
    tests.sort_by_key(|test| (graph.nodes[test.class.unwrap_or(test.node)].file, test.class, test.node));
    Ok(tests)
}

/// The Rust files and modules in which a macro declares tests.
fn by_macros(graph: &Graph) -> Vec<NodeId> {
    if graph.habits.language != "rust" {
        return Vec::new();
    }
    let mentioned = |node: NodeId| graph.unit(node).mentions.iter().map(|(it, _)| it.name);
    let mut makers = FxHashSet::from_iter(["proptest", "quickcheck"].map(Word::of));
    for node in 0..graph.nodes.len() {
        let is_macro = graph.symbol(node).is_some_and(|it| it.signature.starts_with("macro_rules"));
        if is_macro && mentioned(node).any(|name| name == Word::of("test")) {
            makers.extend(&graph.unit(node).names);
        }
    }
    let modules = (0..graph.nodes.len()).filter(|&node| graph.kind(node).is_none_or(|it| it == Kind::Module));
    modules.filter(|&node| mentioned(node).any(|name| makers.contains(&name))).collect()
}

struct Finder<'a> {
    graph: &'a Graph,
    conventions: &'a Conventions,
    /// The names of the project's own attributes that derive from one that marks tests.
    own_markers: FxHashSet<Word>,
    /// By node, whether it derives from a `TestCase` of a library.
    is_unittest: Vec<bool>,
    /// The names of tests, each with a set of classes that have been given a test of that name.
    inherited: FxHashSet<(&'a str, SetId)>,
}

impl<'a> Finder<'a> {
    fn new(graph: &'a Graph, conventions: &'a Conventions) -> Self {
        let derives = graph.with_foreign_base(Kin::Ancestors, |base| is_marker(base.trim_end_matches("Attribute")));
        let own_markers = graph.named.iter().filter(|(_, nodes)| nodes.iter().any(|&node| derives[node]));
        Self {
            graph,
            conventions,
            own_markers: own_markers.map(|(name, _)| *name).collect(),
            is_unittest: graph.with_foreign_base(Kin::Ancestors, |base| base.ends_with("TestCase")),
            inherited: FxHashSet::default(),
        }
    }

    fn is_test(&self, node: NodeId) -> bool {
        let graph = self.graph;
        if !matches!(graph.kind(node), Some(Kind::Method | Kind::Function)) {
            return false;
        }
        let name = graph.name(node);
        let unit = graph.unit(node);
        match graph.habits.language {
            "csharp" | "java" | "rust" => {
                unit.attributes.iter().any(|it| is_marker(it) || self.own_markers.contains(&Word::of(it)))
            }
            "python" => {
                self.conventions.functions.iter().any(|it| it.matches(name)) && !unit.has_attribute(&["fixture"])
            }
            "go" => {
                let is_named_so =
                    ["Test", "Fuzz", "Example"].iter().any(|it| name.starts_with(it)) && name != "TestMain";
                is_named_so && graph.nodes[node].owner.is_none() && graph.path(node).stem().ends_with("_test")
            }
            _ => false,
        }
    }

    /// The classes in which `test`, which `owner` declares, is run. Some may be left out that have
    /// been given a namesake of it.
    fn classes_running(&mut self, test: NodeId, owner: NodeId) -> Vec<NodeId> {
        let graph = self.graph;
        let is_python = graph.habits.language == "python";
        let heirs = if is_python { Kin::Descendants } else { Kin::ProperDescendants };
        let mut classes = vec![owner];
        if self.inherited.insert((graph.name(test), graph.hierarchy.set(heirs, owner))) {
            classes.extend(graph.hierarchy.list(heirs, owner).iter());
        }
        classes.retain(|&class| if is_python { self.is_collected(class) } else { is_concrete(graph, class) });
        classes
    }

    /// Whether pytest looks for tests in it.
    fn is_collected(&self, class: NodeId) -> bool {
        let graph = self.graph;
        let is_named_so = |it| self.conventions.classes.iter().any(|pattern| pattern.matches(graph.name(it)));
        self.conventions.holds_tests(graph.path(class))
            && (self.is_unittest[class] || graph.outwards(class).all(is_named_so))
    }
}

fn is_concrete(graph: &Graph, class: NodeId) -> bool {
    graph.symbol(class).is_some_and(|it| !has_word(it, "abstract") && it.kind != Kind::Interface)
}

fn is_marker(attribute: &str) -> bool {
    TEST_ATTRIBUTES.contains(&attribute) || attribute.ends_with("Fact") || attribute.ends_with("Theory")
}

/// Whether a file is a test or a helper of tests, by its project or else by its path.
pub fn is_among_tests(projects: &Projects, path: &RelPath) -> bool {
    let is_for_tests = |name: &str| {
        let last = name.trim_matches('_').rsplit(['.', '-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        ["test", "tests", "spec", "specs", "testdata", "fixtures", "e2e", "unittests"].contains(&&*last)
    };
    let by_path = || {
        let stem = path.stem();
        let is_named_so = stem.starts_with("test_") || stem.ends_with("_test") || ["tests", "conftest"].contains(&stem);
        is_named_so || is_test_file(path) || path.parent().as_str().split('/').any(is_for_tests)
    };
    projects.holding(path).iter().find_map(|&it| projects.all[it].is_test).unwrap_or_else(by_path)
}

/// For the frameworks whose tests are calls or macros.
fn is_test_file(path: &RelPath) -> bool {
    let (stem, is_in) = (path.stem(), |name| path.parent().as_str().split('/').any(|it| it == name));
    let ends_with = |endings: &[&str]| endings.iter().any(|it| stem.ends_with(it));
    match path.extension() {
        "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => {
            ends_with(&[".test", ".spec", "_test", "-test", "-spec"])
                || is_in("__tests__")
                || path.parent().file_name() == "test"
        }
        "kt" => ends_with(&["Test", "Tests", "Spec"]),
        "php" => ends_with(&["Test"]),
        "rb" | "dart" | "exs" | "sh" | "bash" => {
            ends_with(&["_test", "_spec"]) || stem.starts_with("test_") && stem != "test_helper"
        }
        "c" | "cc" | "cpp" | "cxx" => {
            ends_with(&["_test", "_tests", "-test", "_unittest", "Test", "Tests"]) || stem.starts_with("test_")
        }
        _ => false,
    }
}

/// What runs before tests that do not ask for it, and the folder whose tests those are.
pub(crate) fn ambient(graph: &Graph) -> Vec<(NodeId, RelPath)> {
    let scope = |node: NodeId| {
        let (path, unit, name) = (graph.path(node), graph.unit(node), graph.name(node));
        let is_file = unit.symbol.is_none();
        let (is_everywhere, is_of_folder) = match graph.habits.language {
            "csharp" => {
                let is_for_assembly = || unit.mentions.iter().any(|(it, _)| it.name == Word::of("assembly"));
                (unit.has_attribute(&ASSEMBLY_HOOKS) || is_file && is_for_assembly(), false)
            }
            "python" => (false, path.file_name() == "conftest.py" && (is_file || name.starts_with("pytest_"))),
            "go" => (name == "init", name == "TestMain" || is_file),
            _ => {
                let stem = path.stem().to_ascii_lowercase();
                let is_setup =
                    ["setup", "setuptests", "_helper", ".config", "bootstrap"].iter().any(|it| stem.ends_with(it));
                (is_file && is_setup, false)
            }
        };
        is_everywhere.then(RelPath::root).or(is_of_folder.then(|| path.parent()))
    };
    (0..graph.nodes.len()).filter_map(|node| Some((node, scope(node)?))).collect()
}

//! Which declarations are tests, by each language's conventions, and what runs with each.

use std::collections::BTreeMap;

use symbridge_cache::index::Index;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use wildmatch::WildMatch;

use super::implicit::has_word;
use super::{Graph, Habits, NodeId};
use crate::dotnet::Projects;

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
pub(crate) const PYTEST_SETTINGS: [&str; 5] = ["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

pub(crate) struct TestCase {
    /// The function, or the file where tests have no declarations.
    pub(crate) node: NodeId,
    /// The class that it runs in, which may have inherited it.
    pub(crate) class: Option<NodeId>,
    /// `node`, with its overloads and overrides.
    pub(crate) bodies: Vec<NodeId>,
}

/// Where pytest looks for tests.
pub(super) struct Conventions {
    files: Vec<WildMatch>,
    classes: Vec<WildMatch>,
    functions: Vec<WildMatch>,
    folders: Vec<RelPath>,
}

impl Conventions {
    pub(super) fn read(index: &Index, habits: &Habits) -> Self {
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
pub(super) fn find(graph: &Graph, conventions: &Conventions) -> Vec<TestCase> {
    let mut found = BTreeMap::<(NodeId, &str), TestCase>::new();
    for node in (0..graph.nodes.len()).filter(|&node| is_test(graph, conventions, node)) {
        let owner = graph.nodes[node].owner.filter(|&it| graph.kind(it).is_some_and(Kind::is_type));
        let classes = match owner {
            Some(owner) => classes_running(graph, conventions, owner).map(Some).collect(),
            None if graph.habits.language == "python" && !conventions.holds_tests(graph.path(node)) => Vec::new(),
            None => vec![None],
        };
        for class in classes {
            let is_in_class = |&it: &NodeId| {
                class
                    .zip(graph.nodes[it].owner)
                    .is_some_and(|(class, it)| graph.hierarchy.ancestors(class).contains(&it))
            };
            let namesakes = graph.named(Word::of(graph.name(node))).iter().copied().filter(is_in_class);
            let bodies = std::iter::once(node).chain(namesakes.filter(|&it| it != node)).collect();
            let place = class.or(graph.nodes[node].owner).unwrap_or(graph.file_of(node).nodes.start);
            found.entry((place, graph.name(node))).or_insert(TestCase { node, class, bodies });
        }
    }
    let mut tests: Vec<TestCase> = found.into_values().collect();
    let has_own = |file: usize| tests.iter().any(|test| graph.nodes[test.node].file == file);
    let whole_files =
        graph.files.iter().enumerate().filter(|(at, file)| is_test_file(&file.facts.file.path) && !has_own(*at));
    let whole_files: Vec<TestCase> = whole_files
        .map(|(_, file)| TestCase { node: file.nodes.start, class: None, bodies: file.nodes.clone().collect() })
        .collect();
    tests.extend(whole_files);
    tests.extend(by_macros(graph).map(|node| TestCase { node, class: None, bodies: vec![node] }));
    tests.sort_by_key(|test| (graph.nodes[test.class.unwrap_or(test.node)].file, test.class, test.node));
    tests
}

/// The Rust files and modules in which a macro declares tests.
fn by_macros(graph: &Graph) -> impl Iterator<Item = NodeId> {
    let has = |node: NodeId, name: &str| graph.unit(node).mentions.iter().any(|(it, _)| it.name == Word::of(name));
    let is_maker = move |&node: &NodeId| {
        graph.symbol(node).is_some_and(|it| it.signature.starts_with("macro_rules")) && has(node, "test")
    };
    let has_tests = move |&node: &NodeId| {
        let mut named = graph.unit(node).mentions.iter().flat_map(|(it, _)| graph.named(it.name));
        graph.kind(node).is_none_or(|it| it == Kind::Module)
            && (has(node, "proptest") || has(node, "quickcheck") || named.any(is_maker))
    };
    (0..if graph.habits.language == "rust" { graph.nodes.len() } else { 0 }).filter(has_tests)
}

fn is_test(graph: &Graph, conventions: &Conventions, node: NodeId) -> bool {
    let (name, unit) = (graph.name(node), graph.unit(node));
    let is_marker = |name: &str| TEST_ATTRIBUTES.contains(&name) || name.ends_with("Fact") || name.ends_with("Theory");
    let derives_from_marker = |name: &str| {
        let mut bases = graph
            .named(Word::of(name))
            .iter()
            .flat_map(|&it| graph.hierarchy.foreign_bases(graph.hierarchy.ancestors(it)));
        bases.any(|base| is_marker(base.trim_end_matches("Attribute")))
    };
    matches!(graph.kind(node), Some(Kind::Method | Kind::Function))
        && match graph.habits.language {
            "csharp" | "java" | "rust" => unit.attributes.iter().any(|it| is_marker(it) || derives_from_marker(it)),
            "python" => conventions.functions.iter().any(|it| it.matches(name)) && !unit.has_attribute(&["fixture"]),
            "go" => {
                let is_named_so =
                    ["Test", "Fuzz", "Example"].iter().any(|it| name.starts_with(it)) && name != "TestMain";
                is_named_so && graph.nodes[node].owner.is_none() && graph.path(node).stem().ends_with("_test")
            }
            _ => false,
        }
}

/// The classes in which the tests that `owner` declares are run.
fn classes_running(graph: &Graph, conventions: &Conventions, owner: NodeId) -> impl Iterator<Item = NodeId> {
    let hierarchy = &graph.hierarchy;
    let is_other_part = move |class| class != owner && hierarchy.ancestors(owner).contains(&class);
    hierarchy.descendants(owner).iter().copied().filter(move |&class| match graph.habits.language {
        "python" => {
            let is_unittest = hierarchy.foreign_bases(hierarchy.ancestors(class)).any(|it| it.ends_with("TestCase"));
            let is_named_so = |it| conventions.classes.iter().any(|pattern| pattern.matches(graph.name(it)));
            conventions.holds_tests(graph.path(class)) && (is_unittest || graph.outwards(class).all(is_named_so))
        }
        _ => {
            let is_concrete =
                graph.symbol(class).is_some_and(|it| !has_word(it, "abstract") && it.kind != Kind::Interface);
            is_concrete && !is_other_part(class)
        }
    })
}

/// Whether a file is a test or a helper of tests, by its project or else by its path.
pub(crate) fn is_among_tests(projects: &Projects, path: &RelPath) -> bool {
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
pub(super) fn ambient(graph: &Graph) -> Vec<(NodeId, RelPath)> {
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

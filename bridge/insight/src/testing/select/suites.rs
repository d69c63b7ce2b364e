//! Sorts a language's tests by the command that runs them, and names them as that command does.

use std::collections::BTreeMap;

use symbridge_cache::index::Index;
use symbridge_cache::languages::rules::testing::{TestIds, TestRunner};
use symbridge_cache::text::RelPath;
use symbridge_graph::test_cases::TestCase;
use symbridge_graph::{Graph, NodeId};
use symbridge_workspace::projects::Projects;

use super::dotnet_platform::case_names;
use crate::testing::plan::{CaseNames, Test};

/// For each suite's project file or folder, the positions of its tests in [`Graph::tests`].
pub(super) fn tests_by_suite(index: &Index, graph: &Graph) -> BTreeMap<RelPath, Vec<usize>> {
    if matches!(graph.language.testing.runner, TestRunner::DotnetTest) {
        return tests_by_project(graph);
    }
    let mut suites = BTreeMap::<RelPath, Vec<usize>>::new();
    for (position, test) in graph.tests.iter().enumerate() {
        let folder = suite_folder(index, graph.path(test.home()), graph.language.testing.suite_markers);
        suites.entry(folder).or_default().push(position);
    }
    suites
}

fn tests_by_project(graph: &Graph) -> BTreeMap<RelPath, Vec<usize>> {
    // A test project is a suite even if none of its tests is recognized.
    let mut suites: BTreeMap<_, _> = test_projects(&graph.projects).map(|path| (path, Vec::new())).collect();
    for (position, test) in graph.tests.iter().enumerate() {
        for &project in graph.projects_of(test.home()) {
            let project = &graph.projects.all[project];
            // A project whose file does not say whether it is a test project is taken for one, since it has a test.
            if project.is_test != Some(false) {
                suites.entry(project.path.clone()).or_default().push(position);
            }
        }
    }
    suites
}

/// The files of the .NET projects that are known to be test projects.
pub(super) fn test_projects(projects: &Projects) -> impl Iterator<Item = RelPath> {
    projects.all.iter().filter(|project| project.is_test == Some(true)).map(|project| project.path.clone())
}

/// The nearest folder above `file` that holds a file named in `markers`, such as `package.json`, or else the root.
fn suite_folder(index: &Index, file: &RelPath, markers: &[&str]) -> RelPath {
    let mut folder = file.parent();
    while !folder.is_root() && !markers.iter().any(|marker| index.contains(&folder.child(marker))) {
        folder = folder.parent();
    }
    folder
}

/// The plan's entry for `test` in the suite at `place`.
pub(super) fn describe(graph: &Graph, test: &TestCase, place: &RelPath, via: Vec<String>) -> Test {
    let rules = &graph.language.testing;
    let file = graph.path(test.home()).to_string();
    let file_in_suite = file.strip_prefix(&format!("{}/", place.as_str())).unwrap_or(&file).to_owned();
    // A test without a declaration is a whole file.
    let Some(function) = graph.symbol(test.node) else {
        let id = file_in_suite.clone();
        return Test {
            file,
            line: 1,
            name_path: None,
            id,
            group: file_in_suite,
            case_names: CaseNames::Exact,
            via,
            distance: None,
        };
    };

    let classes = class_names(graph, test);
    let names = [&classes[..], &[&*function.name]].concat();
    let (group, id) = match rules.test_ids {
        TestIds::Name => (file_in_suite, function.name.to_string()),
        TestIds::InFile { separator } => {
            let id = format!("{file_in_suite}{separator}{}", names.join(separator));
            (file_in_suite, id)
        }
        TestIds::Qualified { nested_class_separator } => {
            let class = namespace_prefix(graph, test.home()) + &classes.join(nested_class_separator);
            let id = format!("{class}.{}", function.name);
            (class, id)
        }
    };

    // A test that is inherited from another file is shown at its class.
    let is_in_file = graph.nodes[test.home()].file == graph.nodes[test.node].file;
    let shown = if is_in_file { function } else { graph.symbol(test.home()).unwrap_or(function) };
    let case_names =
        if matches!(rules.runner, TestRunner::DotnetTest) { case_names(graph, test) } else { CaseNames::Exact };
    Test { file, line: shown.lines.0, name_path: Some(names.join("/")), id, group, case_names, via, distance: None }
}

/// The names of the test's class and of the classes around that, outermost first.
fn class_names<'a>(graph: &'a Graph, test: &TestCase) -> Vec<&'a str> {
    let Some(class) = test.class else { return Vec::new() };
    let mut names: Vec<&str> = graph.self_and_owners(class).map(|outer| graph.name(outer)).collect();
    names.reverse();
    names
}

/// The namespace of `node` with a dot after each of its names, such as `Shop.Tests.`.
fn namespace_prefix(graph: &Graph, node: NodeId) -> String {
    let mut prefix = String::new();
    let Some(id) = graph.node_facts(node).symbol else { return prefix };
    let outline = &graph.facts(node).outline;
    for outer in outline.path(id) {
        let symbol = &outline.symbols[outer];
        if symbol.kind.is_namespace() {
            for name in symbol.qualifiers.iter().chain([&symbol.name]) {
                prefix.push_str(name);
                prefix.push('.');
            }
        }
    }
    prefix
}

//! Sorts a language's tests by the command that runs them, and names them as that command does.

use std::collections::BTreeMap;

use jsonc_parser::cst::CstRootNode;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;
use symbridge_graph::test_cases::TestCase;
use symbridge_graph::{Graph, NodeId, takes_arguments};
use symbridge_workspace::projects::Project;

use super::plan::{Framework, Mode, Naming, Platform, Test};

/// These bring TUnit's runner and TRX reports. Its other packages, such as its assertions, serve any test framework.
const TUNIT_PACKAGES: [&str; 5] = ["TUnit", "TUnit.AspNetCore", "TUnit.Aspire", "TUnit.FsCheck", "TUnit.Playwright"];

/// By the project file or the folder that they run from, places in [`Graph::tests`].
pub(super) fn by_place(index: &Index, graph: &Graph) -> BTreeMap<RelPath, Vec<usize>> {
    let mut suites = BTreeMap::<RelPath, Vec<usize>>::new();
    let projects = graph.projects.all.iter();
    suites.extend(projects.filter(|it| it.is_test == Some(true)).map(|it| (it.path.clone(), Vec::new())));
    let markers =
        symbridge_cache::languages::Language::named(graph.language.name).map_or(&[][..], |it| it.testing.suite_markers);
    for (at, test) in graph.tests.iter().enumerate() {
        let home = test.class.unwrap_or(test.node);
        if graph.language.name == "csharp" {
            let projects = graph.projects_of(home).iter().map(|&it| &graph.projects.all[it]);
            projects
                .filter(|it| it.is_test != Some(false))
                .for_each(|it| suites.entry(it.path.clone()).or_default().push(at));
        } else {
            let mut folders =
                std::iter::successors(Some(graph.path(home).parent()), |it| (!it.is_root()).then(|| it.parent()));
            let folder = folders.find(|folder| markers.iter().any(|name| index.contains(&folder.child(name))));
            suites.entry(folder.unwrap_or_default()).or_default().push(at);
        }
    }
    suites
}

pub(super) fn describe(graph: &Graph, test: &TestCase, place: &RelPath, via: String) -> Test {
    let (home, name) = (test.class.unwrap_or(test.node), graph.name(test.node));
    let is_inherited = test.class.is_some_and(|class| graph.nodes[class].file != graph.nodes[test.node].file);
    let mut classes: Vec<&str> =
        test.class.into_iter().flat_map(|it| graph.self_and_owners(it)).map(|it| graph.name(it)).collect();
    classes.reverse();
    let file = graph.path(home).to_string();
    let from_place = file.strip_prefix(&format!("{}/", place.as_str())).unwrap_or(&file).to_owned();
    let (group, id) = match graph.language.name {
        _ if graph.symbol(test.node).is_none() => (from_place.clone(), from_place),
        "csharp" | "java" => {
            let nesting = if graph.language.name == "csharp" { "+" } else { "$" };
            let group = [namespace(graph, home), vec![classes.join(nesting)]].concat().join(".");
            (group.clone(), format!("{group}.{name}"))
        }
        "python" => (from_place.clone(), [&[from_place.as_str()], classes.as_slice(), &[name]].concat().join("::")),
        _ => (from_place, name.to_owned()),
    };
    Test {
        line: graph.symbol(if is_inherited { home } else { test.node }).map_or(1, |it| it.lines.0),
        title: if graph.symbol(test.node).is_some() {
            [classes.as_slice(), &[name]].concat().join("/")
        } else {
            "the whole file".into()
        },
        naming: naming(graph, test),
        file,
        id,
        group,
        via,
    }
}

fn namespace(graph: &Graph, node: NodeId) -> Vec<String> {
    let outline = &graph.facts(node).outline;
    let path = graph.node_facts(node).symbol.map(|id| outline.path(id)).unwrap_or_default();
    let namespaces = path.into_iter().map(|id| &outline.symbols[id]).filter(|it| it.kind.is_namespace());
    namespaces.flat_map(|it| it.qualifiers.iter().chain([&it.name])).map(|name| name.to_string()).collect()
}

/// NUnit puts the arguments of a case and of its fixture into the name, and lets a case choose any.
fn naming(graph: &Graph, test: &TestCase) -> Naming {
    let is_varied = |&class: &NodeId| {
        let symbol = graph.symbol(class);
        symbol.is_some_and(|it| !it.type_parameters.is_empty())
            || graph.node_facts(class).has_attribute(&["TestFixture", "TestFixtureSource"])
                && (graph.node_facts(class).is_built_with_arguments || symbol.is_some_and(takes_arguments))
    };
    let unit = graph.node_facts(test.node);
    let sets_name = unit.mentions.iter().any(|(it, _)| it.name == symbridge_cache::text::words::Word::of("TestName"));
    if graph.language.name != "csharp" {
        Naming::Exact
    } else if sets_name || unit.has_attribute(&["TestCaseSource"]) || test.class.as_ref().is_some_and(is_varied) {
        Naming::Free
    } else if test.bodies.take_arguments {
        Naming::Prefix
    } else {
        Naming::Exact
    }
}

pub(super) fn platform(index: &Index, project: &Project) -> Platform {
    let folder = project.path.parent().under(index.root());
    let settings = folder
        .ancestors()
        .find_map(|folder| std::fs::read_to_string(folder.join("global.json")).ok())
        .unwrap_or_default();
    let settings = CstRootNode::parse(settings.trim_start_matches('\u{feff}'), &Default::default())
        .ok()
        .and_then(|it| it.to_serde_value());
    let is_native = settings.is_some_and(|it| {
        it["test"]["runner"].as_str().is_some_and(|it| it.eq_ignore_ascii_case("Microsoft.Testing.Platform"))
    });
    let has = |id: &str| project.packages.iter().any(|package| package.id.eq_ignore_ascii_case(id));
    let has_whole_tunit = TUNIT_PACKAGES.into_iter().any(has);
    let framework = if project.packages.iter().any(|package| is_xunit_v3_runner(&package.id)) {
        Framework::XunitV3
    } else if has_whole_tunit || has("TUnit.Engine") {
        Framework::TUnit
    } else {
        Framework::Other
    };
    let mode = if is_native {
        Mode::Native
    } else if project.bridges_to_platform || framework == Framework::TUnit {
        Mode::Bridged
    } else {
        Mode::VsTest
    };
    Platform {
        mode,
        framework,
        has_trx: project.sdk_adds_trx
            || has_whole_tunit
            || has("MSTest")
            || has("Microsoft.Testing.Extensions.TrxReport"),
        has_hang_dump: project.sdk_adds_hang_dump || has("Microsoft.Testing.Extensions.HangDump"),
    }
}

/// The runner comes in many variants. The three libraries beside it can be used with any test framework.
fn is_xunit_v3_runner(package: &str) -> bool {
    let package = package.to_ascii_lowercase();
    let Some(variant) = package.strip_prefix("xunit.v3") else { return false };
    ![".assert", ".common", ".extensibility"].iter().any(|library| variant.starts_with(library))
}

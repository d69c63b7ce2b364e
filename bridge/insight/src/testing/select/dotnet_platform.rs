//! Works out how a .NET test project has to be run, and what its runner calls a test's cases.

use jsonc_parser::cst::CstRootNode;
use symbridge_cache::index::Index;
use symbridge_cache::text::words::Word;
use symbridge_graph::test_cases::TestCase;
use symbridge_graph::{Graph, NodeId};
use symbridge_workspace::projects::Project;

use crate::testing::plan::{CaseNames, Framework, Mode, Platform};

/// These bring TUnit's runner and TRX reports. Its other packages, such as its assertions, serve any test framework.
const TUNIT_PACKAGES: &[&str] = &["TUnit", "TUnit.AspNetCore", "TUnit.Aspire", "TUnit.FsCheck", "TUnit.Playwright"];

/// How `project` has to be run, by its packages and the `global.json` above it.
pub(super) fn platform(index: &Index, project: &Project) -> Platform {
    let has_package = |id: &str| project.packages.iter().any(|package| package.id.eq_ignore_ascii_case(id));
    let has_whole_tunit = TUNIT_PACKAGES.iter().any(|id| has_package(id));
    let framework = if project.packages.iter().any(|package| is_xunit_v3_runner(&package.id)) {
        Framework::XunitV3
    } else if has_whole_tunit || has_package("TUnit.Engine") {
        Framework::TUnit
    } else {
        Framework::Other
    };
    // TUnit runs only on Microsoft.Testing.Platform, so its projects are bridged without having to ask for it.
    let mode = if chooses_testing_platform(index, project) {
        Mode::Native
    } else if project.bridges_to_platform || framework == Framework::TUnit {
        Mode::Bridged
    } else {
        Mode::VsTest
    };
    // The package `MSTest` is a bundle that includes the extension for TRX reports.
    let has_trx = project.sdk_adds_trx
        || has_whole_tunit
        || has_package("MSTest")
        || has_package("Microsoft.Testing.Extensions.TrxReport");
    let has_hang_dump = project.sdk_adds_hang_dump || has_package("Microsoft.Testing.Extensions.HangDump");
    Platform { mode, framework, has_trx, has_hang_dump }
}

/// Whether the nearest `global.json`, which may lie above the root, chooses Microsoft.Testing.Platform.
fn chooses_testing_platform(index: &Index, project: &Project) -> bool {
    let folder = project.path.parent().under(index.root());
    let Some(text) = folder.ancestors().find_map(|folder| std::fs::read_to_string(folder.join("global.json")).ok())
    else {
        return false;
    };
    let Ok(root) = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &Default::default()) else { return false };
    let Some(settings) = root.to_serde_value() else { return false };
    settings["test"]["runner"].as_str().is_some_and(|runner| runner.eq_ignore_ascii_case("Microsoft.Testing.Platform"))
}

/// Whether `package` brings xUnit v3's runner, as `xunit.v3` and its many variants such as `xunit.v3.core` do.
/// The three libraries that are left out can be used with any test framework.
fn is_xunit_v3_runner(package: &str) -> bool {
    let package = package.to_ascii_lowercase();
    let Some(variant) = package.strip_prefix("xunit.v3") else { return false };
    ![".assert", ".common", ".extensibility"].iter().any(|library| variant.starts_with(library))
}

/// How the names of the cases of `test` follow from its id.
///
/// NUnit puts the arguments of a case and of its fixture into the case's name, and lets a case choose any name.
pub(super) fn case_names(graph: &Graph, test: &TestCase) -> CaseNames {
    let facts = graph.node_facts(test.node);
    // A case chooses its name as in `[TestCase(1, TestName = "One")]`, and the cases of a `TestCaseSource` can do so in
    // code that is not looked at here.
    let test_name = Word::of("TestName");
    let chooses_names =
        facts.has_attribute(&["TestCaseSource"]) || facts.mentions.iter().any(|(mention, _)| mention.name == test_name);
    if chooses_names || test.class.is_some_and(|class| has_arguments_in_name(graph, class)) {
        CaseNames::Free
    } else if test.bodies.has_parameters {
        CaseNames::WithArguments
    } else {
        CaseNames::Exact
    }
}

/// Whether `class` is generic, or is a fixture that is built with arguments.
fn has_arguments_in_name(graph: &Graph, class: NodeId) -> bool {
    let Some(symbol) = graph.symbol(class) else { return false };
    let facts = graph.node_facts(class);
    let is_fixture = facts.has_attribute(&["TestFixture", "TestFixtureSource"]);
    !symbol.type_parameters.is_empty() || is_fixture && (facts.is_built_with_arguments || symbol.has_parameters())
}

//! Short runs of the campaigns in `symbridge-bench`.

use std::process::Command;

use symbridge_tests::assert_holds;

use crate::servers::{on_csharp_servers, with_csharp_server};
use crate::support::{PROGRAM, fixture, folder, tested_ledger};

/// The table that it prints.
fn bench(command: &str, arguments: &[&str]) -> String {
    let mut bench = Command::new(env!("CARGO_BIN_EXE_symbridge-bench"));
    bench.args([command, "--symbridge", PROGRAM]).args(arguments).current_dir(folder("."));
    let output =
        bench.env("SYMBRIDGE_LOAD_WAIT_SECONDS", "240").env("SYMBRIDGE_TOOL_TIMEOUT_SECONDS", "280").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn mutations(language: &str, count: &str) -> String {
    bench("mutations", &["--language", language, "--count", count, &format!("fixtures/ledger-{language}")])
}

on_csharp_servers!(verdicts_agree_with_dotnet_build);

fn verdicts_agree_with_dotnet_build(server: &str) {
    let arguments = ["--language", "csharp", "--count", "10", "--server", server, "fixtures/ledger-csharp"];
    assert_holds(&bench("mutations", &arguments), "| `dotnet build` |");
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "dotnet"), ignore = "needs --slow and dotnet")]
fn verdicts_on_razor_generators_and_two_targets_agree_with_dotnet_build() {
    let arguments = ["--language", "csharp", "--count", "10", "--bulk", "40", "fixtures/depot-csharp"];
    assert_holds(&bench("mutations", &arguments), "| `dotnet build` |");
}

#[test]
#[cfg_attr(
    any(lacks = "tsc", lacks = "typescript-language-server"),
    ignore = "needs tsc and typescript-language-server"
)]
fn verdicts_agree_with_tsc() {
    assert_holds(&mutations("typescript", "10"), "| `tsc` |");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn verdicts_agree_with_pyright() {
    assert_holds(&mutations("python", "10"), "| `pyright` |");
}

#[test]
#[cfg_attr(lacks = "go", ignore = "needs go")]
fn verdicts_with_default_settings_agree_with_go_build() {
    let project = fixture("go");
    let root = project.root.to_str().unwrap();
    let table =
        bench("real-verdicts", &["--language", "go", "--count", "8", root, "--", "go", "build", "-o", "/dev/null"]);
    assert_holds(&table, "/dev/null` | 8 | ");
}

#[test]
#[cfg_attr(any(lacks = "go", lacks = "gopls"), ignore = "needs go and gopls")]
fn seeded_refactorings_of_go_build_and_are_undone() {
    let project = fixture("go");
    project.commit_all();
    let root = project.root.to_str().unwrap();
    let arguments = ["--language", "go", "--count", "7", root, "--", "go", "build", "-o", "/dev/null"];
    assert_holds(&bench("real-refactorings", &arguments), "| all | 7 | ");
}

#[test]
fn a_declaration_replaced_with_its_own_source_changes_no_byte() {
    let table = bench("rewrites", &["--count", "300", "rust=../bridge/src", "csharp=fixtures", "python=fixtures"]);
    assert_holds(&table, "| rust | src | 300 | 0 |");
}

on_csharp_servers!(seeded_refactorings_build_or_abstain);

fn seeded_refactorings_build_or_abstain(server: &str) {
    let project = with_csharp_server(fixture("post-csharp"), server);
    // The fixture is full of places at which to abstain.
    let table = bench("refactorings", &["--count", "8", "--at-least", "50", project.root.to_str().unwrap()]);
    assert_holds(&table, "| all | 8 | ");
}

fn selection(language: &str, runner: &str, count: &str) {
    let project = tested_ledger(language);
    let table = bench("selection", &["--runner", runner, "--count", count, project.root.to_str().unwrap()]);
    assert_holds(&table, &format!(" | {count} | "));
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "dotnet"), ignore = "needs --slow and dotnet")]
fn the_chosen_csharp_tests_hold_all_that_fail() {
    selection("csharp", "dotnet", "4");
}

#[test]
#[cfg_attr(lacks = "pytest", ignore = "needs pytest")]
fn the_chosen_python_tests_hold_all_that_fail() {
    selection("python", "pytest", "4");
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "dotnet"), ignore = "needs --slow and dotnet")]
fn the_ledger_builds_without_what_is_called_dead() {
    let project = fixture("ledger-csharp");
    project.write("Core/Spare.cs", "namespace Ledger.Core;\nclass Spare\n{\n    int Count() => Limits.Daily;\n}\n");
    let table = bench("dead-code", &[project.root.to_str().unwrap(), "--", "dotnet", "build", "Core"]);
    assert_holds(&table, "| 1 dead, ");
}

#[test]
fn the_chart_shows_the_readmes_figures() {
    let mut bench = Command::new(env!("CARGO_BIN_EXE_symbridge-bench"));
    let drawn = bench.arg("chart").arg(folder("../README.md")).output().unwrap().stdout;
    let kept = std::fs::read_to_string(folder("../docs/figures.svg")).unwrap();
    let advice = "run `symbridge-bench chart README.md > docs/figures.svg`";
    assert!(String::from_utf8(drawn).unwrap().lines().eq(kept.lines()), "{advice}");
}

//! Choosing tests, and what is asked of the programs that run them.

mod csharp;
mod languages;
mod runners;

use serde_json::{Value, json};
use symbridge_tests::Sandbox;

const LIBRARY: &str = "<Project Sdk=\"Microsoft.NET.Sdk\"/>";

fn test_project(references: &str, packages: &[&str]) -> String {
    let packages: String = packages.iter().map(|id| format!("<PackageReference Include=\"{id}\"/>")).collect();
    format!(
        "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup>\
         <ItemGroup><ProjectReference Include=\"../{references}/{references}.csproj\"/>{packages}</ItemGroup></Project>"
    )
}

fn dry_run(sandbox: &Sandbox, mut arguments: Value) -> String {
    arguments["dry_run"] = true.into();
    sandbox.call("run_tests", arguments)
}

/// The answer for one edit, which is then taken back.
fn affected_by(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> String {
    let before = sandbox.read(path);
    sandbox.replace(path, old, new);
    let answer = dry_run(sandbox, json!({ "affected": true }));
    sandbox.write(path, before);
    answer
}

/// The names in an answer's rows, without their classes.
fn chosen(answer: &str) -> String {
    let titles = answer.lines().filter_map(|row| row.strip_prefix("  ")?.split(' ').nth(1));
    titles.filter_map(|title| title.rsplit('/').next()).collect::<Vec<_>>().join(" ")
}

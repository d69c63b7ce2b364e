//! What only the built-in C# server does, with the real SDK.

mod analyzers;
mod encodings;
mod libraries;
mod loading;
mod members;
mod moving;
mod navigation;
mod program;
mod reach;
mod sdks;
mod stored;
mod stored_edits;
mod verdicts;

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds};

use crate::servers::with_csharp_server;
use crate::support::{fixture, without_fixture};

const WEB_SDK: &str = "Microsoft.NET.Sdk.Web";
/// Whatever SDK runs has this framework, so restoring needs no feed.
const OWN_FRAMEWORK: &str = "net$(BundledNETCoreAppTargetFrameworkVersion)";

/// Two target frameworks, Razor, Visual Basic, and a generator and an analyzer of its own.
fn depot() -> Sandbox {
    with_csharp_server(fixture("depot-csharp"), "built-in")
}

/// A repository of `files` whose restore reaches no feed.
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = with_csharp_server(without_fixture(), "built-in");
    sandbox.write("nuget.config", "<configuration><packageSources><clear /></packageSources></configuration>");
    sandbox.write(".gitignore", "bin/\nobj/\n");
    sandbox.with_files(files)
}

fn project(properties: &str, items: &str) -> String {
    project_on("Microsoft.NET.Sdk", properties, items)
}

fn project_on(sdk: &str, properties: &str, items: &str) -> String {
    let framework = format!("<TargetFramework>{OWN_FRAMEWORK}</TargetFramework>");
    let framework = if properties.contains("<TargetFramework") { "" } else { &framework };
    format!(
        "<Project Sdk=\"{sdk}\"><PropertyGroup>{framework}<ImplicitUsings>enable</ImplicitUsings>\
         <UseAppHost>false</UseAppHost><RequiresAspNetWebAssets>false</RequiresAspNetWebAssets>{properties}\
         </PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"
    )
}

/// The answer to a compiled preview of one replacement, without its diff.
#[track_caller]
fn try_edit(mcp: &mut Mcp, path: &str, old: &str, new: &str) -> String {
    preview(mcp, json!({ "op": "replace_text", "relative_path": path, "needle": old, "repl": new }))
}

#[track_caller]
fn try_file(mcp: &mut Mcp, path: &str, content: &str) -> String {
    preview(mcp, json!({ "op": "create_file", "relative_path": path, "content": content }))
}

#[track_caller]
fn preview(mcp: &mut Mcp, edit: serde_json::Value) -> String {
    let answer = mcp.call("apply_edits", json!({ "edits": [edit], "verify": "compile", "preview": true }));
    answer.split("\ndiff --git").next().unwrap().to_owned()
}

/// That the change introduces an error with `code` in `file`.
#[track_caller]
fn assert_breaks(answer: &str, file: &str, code: &str) {
    assert_holds(answer, ": introduces ");
    let rows = answer.split_once(&format!("\n{file}\n")).map(|(_, rows)| rows).unwrap_or_default();
    let mut own_rows = rows.lines().take_while(|line| line.starts_with(' '));
    assert!(own_rows.any(|row| row.contains(&format!(" {code}: "))), "expected {code} in {file}:\n{answer}");
}

#[track_caller]
fn assert_clean(answer: &str) {
    assert_holds(answer.lines().next().unwrap(), ": clean (built-in checked");
}

#[track_caller]
fn references(mcp: &mut Mcp, name_path: &str) -> String {
    mcp.call("find_referencing_symbols", json!({ "name_path": name_path }))
}

#[track_caller]
fn assert_uses(mcp: &mut Mcp, name_path: &str, expected: &[&str]) {
    let answer = references(mcp, name_path);
    assert_holds(answer.lines().next().unwrap(), "(complete)");
    assert_eq!(symbridge_tests::places(&answer).0, expected, "{answer}");
}

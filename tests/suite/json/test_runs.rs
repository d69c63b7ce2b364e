//! The results of `run_tests`, with a script in place of `dotnet`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use super::{printed, result};
use crate::repository;

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
<ItemGroup><PackageReference Include="Microsoft.NET.Test.Sdk"/><PackageReference Include="xunit"/></ItemGroup></Project>"#;

const TRX: &str = r#"<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="N.T.Adds" outcome="Failed"><Output><ErrorInfo><Message>wanted 41</Message></ErrorInfo></Output></UnitTestResult>
</Results><TestDefinitions><UnitTest id="1"><TestMethod className="N.T" name="Adds"/></UnitTest></TestDefinitions></TestRun>"#;

fn project(script: &str) -> Sandbox {
    let tests = "namespace N; public class T { [Fact] public void Adds() { } }";
    let sandbox = repository(&[("Tests/Tests.csproj", PROJECT), ("Tests/T.cs", tests)]);
    let program = sandbox.bin().join("dotnet");
    std::fs::write(&program, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

/// Its `dotnet` reports that the one test has failed.
fn failing_project() -> Sandbox {
    let find_folder = "while [ $# -gt 0 ] && [ \"$1\" != --results-directory ]; do shift; done";
    project(&format!("{find_folder}\necho '{TRX}' >\"$2/run.trx\"\nexit 1"))
}

fn adds() -> Value {
    json!({ "path": "Tests/T.cs", "line": 1, "name_path": "T/Adds", "via": [] })
}

#[test]
fn a_dry_run_has_the_chosen_tests_for_rows() {
    let listed = result(&project(""), "run_tests", json!({ "dry_run": true }));
    assert_eq!(listed["kind"], "listed");
    assert_eq!(listed["reason"], "dry_run");
    assert_eq!(listed["tests"]["chosen"], 1);
    assert_eq!(listed["rows"], json!([adds()]));
}

#[test]
fn a_run_has_the_failures_for_rows() {
    let run = result(&failing_project(), "run_tests", json!({ "no_build": true }));
    assert_eq!(run["kind"], "ran");
    assert_eq!(
        run["rows"],
        json!([{
            "path": "Tests/T.cs", "line": 1, "name": "N.T.Adds", "test": adds(),
            "message": "wanted 41", "frames": [], "is_repeat": false,
        }])
    );
}

#[test]
fn a_cursor_past_the_failures_does_not_count_more_of_them() {
    let all = printed(&failing_project(), "run_tests", json!({ "no_build": true, "cursor": "5/9" }));
    let text = all["text"].as_str().unwrap();
    assert_holds(text, "1 failed in");
    assert_lacks(text, "more failed");
}

#[test]
fn a_build_that_names_no_error_has_its_output() {
    let failed = result(&project("echo 'out of memory'; exit 1"), "run_tests", json!({}));
    assert_eq!(failed["kind"], "build_failed");
    assert_eq!(failed["build"], json!({ "status": "failed", "errors": 0, "warnings": 0, "output": "out of memory" }));
}

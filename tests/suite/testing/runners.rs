//! What `dotnet` is asked, with a script in its place. Microsoft.Testing.Platform comes only in packages.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds, assert_lacks, eventually, processes};

use super::{LIBRARY, test_project};
use crate::repository;

const NATIVE: &str = r#"{ "test": { "runner": "Microsoft.Testing.Platform" } }"#;
const TRX: &str = r#"<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="N.T.Near" outcome="Failed"><Output><ErrorInfo><Message>wanted 41</Message></ErrorInfo></Output></UnitTestResult>
</Results><TestDefinitions><UnitTest id="1"><TestMethod className="N.T" name="Near"/></UnitTest></TestDefinitions></TestRun>"#;

/// Its `dotnet` notes its arguments, a line for each, and then runs `script`.
fn project(packages: &[&str], script: &str) -> Sandbox {
    let sandbox = repository(&[
        ("Lib/Lib.csproj", LIBRARY),
        ("Lib/A.cs", "public class A { public static int One() => 41; }"),
        ("Tests/Tests.csproj", &test_project("Lib", packages)),
        (
            "Tests/T.cs",
            "namespace N; public class T { [Fact] public void Near() => A.One(); [Fact] public void Far() { } }",
        ),
    ]);
    let (program, log) = (sandbox.bin().join("dotnet"), sandbox.outside().join("asked"));
    std::fs::write(&program, format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >'{}'\n{script}\n", log.display())).unwrap();
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.with_programs(&["sleep"])
}

fn asked(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.outside().join("asked")).unwrap_or_default()
}

fn near() -> Value {
    json!({ "name_path": "A/One", "no_build": true })
}

#[test]
fn each_framework_gets_the_options_that_it_documents() {
    let report = format!("while [ \"$1\" != --results-directory ]; do shift; done\necho '{TRX}' >\"$2/a.trx\"\nexit 2");
    for (package, options) in [
        ("MSTest", "--report-trx\n--filter\n(FullyQualifiedName=N.T.Near)\n"),
        ("xunit.v3", "--report-xunit-trx\n--filter-method\nN.T.Near\n"),
        ("TUnit", "--report-trx\n--treenode-filter\n/*/*/(T)/*\n"),
    ] {
        let sandbox = project(&[package], &report);
        sandbox.write("global.json", NATIVE);
        let answer = sandbox.call("run_tests", near());
        assert!(answer.starts_with("1 failed in "), "{answer}");
        assert_holds(&answer, "Tests/T.cs\n  1 T/Near: wanted 41");
        assert_holds(&asked(&sandbox), "test\n--project\n");
        assert_holds(&asked(&sandbox), options);
    }
}

#[test]
fn behind_the_older_command_the_platform_gets_its_options_after_two_hyphens() {
    let sandbox = project(&["MSTest"], "echo 'Tests succeeded'");
    let bridge = "<TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport></PropertyGroup>";
    sandbox.replace("Tests/Tests.csproj", "</PropertyGroup>", bridge);
    assert_holds(&sandbox.call("run_tests", near()), "1 project passed uncounted");
    assert_holds(&asked(&sandbox), "--no-build\n--\n--results-directory\n");
}

#[test]
fn behind_the_older_command_an_argument_with_a_space_is_quoted() {
    let sandbox = project(&["TUnit"], "");
    let temporary = sandbox.outside().join("my files");
    std::fs::create_dir(&temporary).unwrap();
    let sandbox = sandbox.with_env("TMPDIR", &temporary);
    sandbox.call("run_tests", near());
    let asked = asked(&sandbox);
    assert_holds(&asked, &format!("--\n--results-directory\n\"{}/", temporary.display()));
    assert_holds(&asked, "\"\n--report-trx\n");
}

#[test]
fn tunit_is_given_nested_and_generic_classes_by_its_own_names() {
    let sandbox = project(&["TUnit"], "");
    let nested = "public class T { public class In { [Test] public void Near() => A.One(); } }";
    let generic = "public class G<X> { [Test] public void Near() => A.One(); [Test] public void Far() { } }";
    sandbox.write("Tests/T.cs", format!("namespace N;\n{nested}\n{generic}\n"));
    sandbox.call("run_tests", near());
    assert_holds(&asked(&sandbox), "--treenode-filter\n/*/*/(G*)|(In)|(T+In)/*\n");
}

#[test]
fn a_library_of_a_test_framework_is_not_taken_for_its_runner() {
    for library in ["TUnit.Assertions", "TUnit.Mocks", "xunit.v3.assert"] {
        let sandbox = project(&["NUnit3TestAdapter", library], "");
        sandbox.call("run_tests", near());
        assert_holds(&asked(&sandbox), "--logger\ntrx\n");
        sandbox.write("global.json", NATIVE);
        sandbox.call("run_tests", near());
        assert_holds(&asked(&sandbox), "--filter\n(FullyQualifiedName=N.T.Near)\n");
        assert_lacks(&asked(&sandbox), "trx");
    }
}

#[test]
fn mstest_sdk_is_asked_only_for_the_extensions_that_it_adds() {
    let profile = |name: &str| format!("<TestingExtensionsProfile>{name}</TestingExtensionsProfile>");
    let trx = |value: &str| {
        format!("<EnableMicrosoftTestingExtensionsTrxReport>{value}</EnableMicrosoftTestingExtensionsTrxReport>")
    };
    for (properties, has_trx, has_hang_dump) in [
        (String::new(), true, false),
        (profile("None"), false, false),
        (profile("None") + &trx("true"), true, false),
        (profile("AllMicrosoft") + &trx("false"), false, true),
    ] {
        let sandbox = project(&[], "");
        sandbox.replace("Tests/Tests.csproj", "Microsoft.NET.Sdk", "MSTest.Sdk/3.8.3");
        sandbox.replace("Tests/Tests.csproj", "</PropertyGroup>", &format!("{properties}</PropertyGroup>"));
        sandbox.call("run_tests", near());
        assert_eq!(asked(&sandbox).contains("--report-trx\n"), has_trx, "{properties}");
        assert_eq!(asked(&sandbox).contains("--hangdump\n"), has_hang_dump, "{properties}");
    }
}

#[test]
fn chosen_tests_that_the_platform_does_not_find_leave_the_run_unfinished() {
    let sandbox = project(&["MSTest"], "echo 'Zero tests ran'; exit 8");
    sandbox.write("global.json", NATIVE);
    let answer = sandbox.call("run_tests", near());
    assert!(answer.starts_with("not finished: no test ran"), "{answer}");
    assert_holds(&answer, "Tests ran none of its chosen tests. Its output ends:\nZero tests ran");
    let filtered = sandbox.call("run_tests", json!({ "filter": "Category=Absent", "no_build": true }));
    assert!(filtered.starts_with("no test ran"), "{filtered}");
}

#[test]
fn a_run_that_gives_no_results_is_no_pass() {
    let crashed = project(&[], "echo 'out of memory'; exit 134").call("run_tests", near());
    assert!(crashed.starts_with("not finished: no test ran"), "{crashed}");
    assert_holds(&crashed, "out of memory");
    assert_holds(&project(&[], "").call("run_tests", near()), "Tests gave 0 results for 1 test in its source");
}

#[test]
fn arguments_never_become_options() {
    let sandbox = project(&[], "");
    let build = |mut arguments: Value| {
        arguments["relative_path"] = "Lib".into();
        sandbox.call("dotnet_build", arguments)
    };
    for arguments in [
        json!({ "configuration": "-t:Evil" }),
        json!({ "framework": "net10.0;A=B" }),
        json!({ "properties": ["-t:Evil=1"] }),
        json!({ "properties": ["@file"] }),
    ] {
        assert_holds(&build(arguments), "invalid_argument:");
    }
    assert_holds(&sandbox.call("run_tests", json!({ "framework": "--logger" })), "invalid_argument:");
    assert_eq!(asked(&sandbox), "");
    build(json!({ "properties": ["A=1;B=\"2\" -t:Evil"] }));
    assert_holds(&asked(&sandbox), "\n--property:A=1%3BB=%222%22 -t:Evil\n");
    sandbox.call("run_tests", json!({ "filter": "-t:Evil\";A=B", "no_build": true }));
    assert_holds(&asked(&sandbox), "\n--filter\n(-t:Evil%22%3BA=B)\n");
}

#[test]
fn a_long_run_sends_progress_and_cancelling_it_ends_its_whole_tree() {
    for tool in ["run_tests", "dotnet_build"] {
        let sandbox = project(&[], "sleep 1000 & sleep 1000");
        let mut mcp = sandbox.serve();
        let call = json!({ "name": tool, "arguments": { "relative_path": "Tests" }, "_meta": { "progressToken": 7 } });
        let id = mcp.send("tools/call", call);
        assert_eq!(mcp.await_request("notifications/progress")["params"]["progressToken"], 7);
        eventually("dotnet had started its children", || processes::descendants(mcp.id()).len() >= 3);
        let tree = processes::descendants(mcp.id());
        mcp.notify("notifications/cancelled", json!({ "requestId": id }));
        eventually("all had ended", || !processes::any_alive(&tree));
    }
}

#[test]
fn a_server_that_a_build_starts_lives_as_long_as_symbridge() {
    let sandbox = project(&[], "sleep 1000 >&- 2>&- & echo $! >../server");
    let mut mcp = sandbox.serve();
    mcp.call("dotnet_build", json!({ "relative_path": "Lib" }));
    let server = [sandbox.read("server").trim().parse().unwrap()];
    assert!(processes::any_alive(&server));
    drop(mcp);
    eventually("the server had ended", || !processes::any_alive(&server));
}

//! Builds and test runs, with the real `dotnet` and pytest.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use crate::support::{PROGRAM, tested_ledger};

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn dotnet_gives_back_only_what_went_wrong() {
    let ledger = tested_ledger("csharp");
    let mut mcp = ledger.serve();
    let all = mcp.call("run_tests", json!({}));
    assert!(all.starts_with("22 passed, 1 skipped in ") && all.lines().count() == 1, "{all}");
    let filtered = mcp.call("run_tests", json!({ "filter": "FullyQualifiedName~Splits", "no_build": true }));
    assert!(filtered.starts_with("2 passed in "), "{filtered}");

    ledger.replace("Services/Reports.cs", "=> \"credit\"", "=> throw new Exception(\"no side\")");
    let failed = mcp.call("run_tests", json!({ "affected": true }));
    assert!(failed.starts_with("1 failed, 1 passed in "), "{failed}");
    assert_holds(&failed, "ReportTests/Sides(Income, credit): no side\n    at Services/Reports.cs:10 ");
    assert_lacks(&failed, "System.Reflection");

    ledger.replace("Services/Reports.cs", "throw new Exception(\"no side\")", "Task.Delay(-1).Wait(-1).ToString()");
    ledger.replace("Services/Reports.cs", "= 12;", "= 12;\n    private int _unused;");
    let built = mcp.call("dotnet_build", json!({ "relative_path": "Tests" }));
    assert_eq!(built.matches("CS0169").count(), 1, "{built}");
    let hung = mcp.error("run_tests", json!({ "name_path": "Reports/Side", "no_build": true, "timeout_seconds": 40 }));
    assert_holds(&hung, "killed while it ran: Ledger.Tests.ReportTests.Sides");

    ledger.replace("Core/Money.cs", "Amount * factor", "Amount * missing");
    let broken = mcp.call("run_tests", json!({ "affected": true }));
    assert_holds(&broken, "no test ran: the build of Tests/Tests.csproj failed");
    assert_holds(&broken, "Core/Money.cs\n  18:");
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn outdated_packages_come_from_the_projects_own_feed() {
    let project = |items: &str| {
        format!(
            "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>\
             <ItemGroup>{items}</ItemGroup></Project>"
        )
    };
    let feed =
        r#"<configuration><packageSources><clear/><add key="own" value="feed"/></packageSources></configuration>"#;
    let sandbox = Sandbox::new(PROGRAM).with_real_servers().with_files(&[
        ("nuget.config", feed),
        ("feed/.keep", ""),
        ("Gadget/Gadget.csproj", &project("")),
        ("App/App.csproj", &project(r#"<PackageReference Include="Gadget" Version="1.0.0"/>"#)),
    ]);
    let packages = sandbox.outside().join("packages");
    let sandbox = sandbox.with_env("NUGET_PACKAGES", packages);
    let mut mcp = sandbox.serve();
    for version in ["1.0.0", "1.2.0"] {
        let output = format!("PackageOutputPath={}", sandbox.root.join("feed").display());
        let properties = ["GeneratePackageOnBuild=true", &format!("PackageVersion={version}"), &output];
        let built = mcp.call("dotnet_build", json!({ "relative_path": "Gadget", "properties": properties }));
        assert_holds(&built, "succeeded");
    }
    assert_holds(&mcp.call("dotnet_build", json!({ "action": "restore", "relative_path": "App" })), "succeeded");
    let graph = mcp.call("get_project_graph", json!({ "relative_path": "App", "outdated": true }));
    assert_holds(&graph, "outdated:\n  Gadget 1.0.0 -> 1.2.0, in App\n");
    mcp.call("dotnet_build", json!({ "action": "clean", "relative_path": "Gadget" }));
    assert!(!sandbox.root.join("Gadget/bin/Debug/net10.0/Gadget.dll").exists());
}

#[test]
#[cfg_attr(lacks = "pytest", ignore = "needs pytest")]
fn pytest_gives_back_only_what_went_wrong() {
    let ledger = tested_ledger("python");
    let mut mcp = ledger.serve();
    assert!(mcp.call("run_tests", json!({})).starts_with("6 passed in "));
    assert!(mcp.call("run_tests", json!({ "filter": "times or show" })).starts_with("3 passed in "));
    ledger.write("tests/test_new.py", "from ledger.money import show\n\ndef test_nothing():\n    show(None, 1)\n");
    let failed = mcp.call("run_tests", json!({ "affected": true }));
    assert!(failed.starts_with("1 failed in "), "{failed}");
    assert_holds(&failed, "tests/test_new.py\n  3 test_nothing: AttributeError");
    assert_holds(&failed, "\n    at ledger/money.py:");
    ledger.write("tests/test_new.py", "import time\n\ndef test_for_ever():\n    time.sleep(1000)\n");
    let hung = mcp.error("run_tests", json!({ "affected": true, "timeout_seconds": 10 }));
    assert_holds(&hung, "killed while it ran: tests/test_new.py::test_for_ever");
}

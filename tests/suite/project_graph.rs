//! `get_project_graph`, from project files alone.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

fn project(frameworks: &str, items: &str) -> String {
    format!(
        "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><TargetFrameworks>{frameworks}</TargetFrameworks></PropertyGroup>\
         <ItemGroup>{items}</ItemGroup></Project>"
    )
}

#[test]
fn it_shows_references_versions_and_cycles() {
    let central = r#"<Project><PropertyGroup><JsonVersion>2.0</JsonVersion></PropertyGroup>
        <ItemGroup><PackageVersion Include="Json" Version="$(JsonVersion)"/></ItemGroup></Project>"#;
    let sandbox = crate::sandbox(&[
        ("Directory.Packages.props", central),
        (
            "A/A.csproj",
            &project(
                "net8.0;net10.0",
                r#"<ProjectReference Include="..\B\B.csproj"/><PackageReference Include="Json"/>"#,
            ),
        ),
        ("B/B.csproj", &project("net8.0", r#"<ProjectReference Include="../A/A.csproj;../Gone/Gone.csproj"/>"#)),
        ("C/C.csproj", &project("net8.0", r#"<PackageReference Include="Json" VersionOverride="1.0"/>"#)),
    ]);
    let all = sandbox.call("get_project_graph", json!({}));
    assert_holds(&all, "3 projects, 1 package, 1 cycle");
    assert_holds(&all, "\ncycle: A -> B -> A\nversions differ: Json 1.0, 2.0\n");
    assert_holds(&all, "A/A.csproj\n  frameworks: net8.0, net10.0\n  projects: B\n  central packages: Json 2.0\n");
    assert_holds(&all, "  projects: A, Gone/Gone.csproj (not found)\n");
    assert_lacks(&sandbox.call("get_project_graph", json!({ "relative_path": "A" })), "C.csproj");
    assert_holds(&crate::sandbox(&[]).call("get_project_graph", json!({})), "not_found:");
}

#[test]
#[cfg(target_os = "linux")]
fn a_solutions_entry_that_is_not_found_is_reported() {
    let sln = "Microsoft Visual Studio Solution File\n\
        Project(\"{1}\") = \"Docs\", \"Docs\", \"{2}\"\n\
        Project(\"{1}\") = \"Lib\", \"lib\\Lib.csproj\", \"{3}\"\n\
        Project(\"{1}\") = \"Gone\", \"Gone\\Gone.fsproj\", \"{4}\"\n";
    let slnx = "<Solution><Project Path='lib/Lib.csproj'/><Project Path='Gone/Gone.fsproj'/></Solution>";
    for (name, text) in [("All.sln", sln), ("All.slnx", slnx)] {
        let sandbox = crate::sandbox(&[(name, text), ("Lib/Lib.csproj", "<Project />"), ("Lib/A.cs", "class A { }")]);
        let reported = format!(
            "{name} lists lib/Lib.csproj, which is spelled Lib/Lib.csproj on disk; {name} lists Gone/Gone.fsproj, which does not exist"
        );
        for place in ["", name] {
            let answer = sandbox.call("get_project_graph", json!({ "relative_path": place }));
            assert_holds(&answer, &format!("1 project, 0 packages, 0 cycles (partial: {reported})"));
        }
        assert_holds(&sandbox.call("check_compilation", json!({})), &reported);
    }
}

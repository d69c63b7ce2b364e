//! Tests of the results of `get_project_graph` and `dotnet_build`.

use serde_json::json;

use super::result;

fn project(items: &str) -> String {
    format!(
        "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>\
         <ItemGroup>{items}</ItemGroup></Project>"
    )
}

#[test]
fn the_rows_of_a_project_graph_say_their_kind() {
    let first = project(r#"<ProjectReference Include="../B/B.csproj"/><PackageReference Include="Json" Version="2"/>"#);
    let second =
        project(r#"<ProjectReference Include="../A/A.csproj"/><PackageReference Include="json" Version="1"/>"#);
    let sandbox = crate::sandbox(&[("A/A.csproj", &first), ("B/B.csproj", &second)]);
    let graph = result(&sandbox, "get_project_graph", json!({ "limit": 3 }));

    let expected = json!({
        "projects": 2, "packages": 1, "outdated": null, "cycles": 1, "coverage": { "status": "syntax", "gaps": [] },
        "rows": [
            { "kind": "cycle", "projects": ["A", "B"] },
            { "kind": "versions_differ", "id": "Json", "versions": ["1", "2"] },
            {
                "kind": "project", "path": "A/A.csproj", "is_test": false, "frameworks": ["net8.0"],
                "has_conditional_frameworks": false,
                "references": [{ "kind": "found", "path": "B/B.csproj", "name": "B" }],
                "packages": [{ "id": "Json", "version": "2", "is_central": false, "is_conditional": false }],
            },
        ],
        "skipped_rows": 0, "total_rows": 4, "next_cursor": "3/4", "has_list_changed": false,
    });
    assert_eq!(graph, expected);
}

#[test]
#[cfg(unix)]
fn a_build_that_fails_without_an_error_gives_the_end_of_its_output() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = crate::sandbox(&[("A/A.csproj", &project(""))]);
    let program = sandbox.bin().join("dotnet");
    std::fs::write(&program, "#!/bin/sh\necho 'out of memory'\nexit 1\n").unwrap();
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut build = result(&sandbox, "dotnet_build", json!({ "relative_path": "A" }));

    assert!(build["seconds"].take().is_number());
    let expected = json!({
        "action": "build", "targets": ["A/A.csproj"], "status": "failed", "errors": 0, "warnings": 0,
        "output": "out of memory", "seconds": null,
        "rows": [], "skipped_rows": 0, "total_rows": 0, "next_cursor": null, "has_list_changed": false,
    });
    assert_eq!(build, expected);
}

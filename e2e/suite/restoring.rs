//! When the real `dotnet restore` is run before a C# server starts, and when it is not.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds};

use crate::servers::{on_csharp_servers, stop, with_csharp_server};
use crate::support::{dotnet, without_fixture};

const FEED: &str =
    r#"<configuration><packageSources><clear /><add key="feed" value="../feed" /></packageSources></configuration>"#;
/// Each restore adds a line to the file `restores`, beside the repository.
const NOTING_RESTORES: &str = r#"<Project><Target Name="NoteRestore" AfterTargets="Restore">
    <WriteLinesToFile File="$(MSBuildThisFileDirectory)../restores" Lines="restored" />
</Target></Project>"#;
const TO_PACKAGE: &str = r#"<ItemGroup><PackageReference Include="Units" Version="1.0.0" /></ItemGroup></Project>"#;
const CLEAN: &str = "clean: 0 errors";

fn project(items: &str) -> String {
    format!("<Project Sdk=\"Microsoft.NET.Sdk\"><ItemGroup>{items}</ItemGroup></Project>")
}

/// `App` refers to `Lib`. The package `Units` lies in the folder `packed`, and the feed is empty.
fn solution(server: &str, properties: &str) -> Sandbox {
    let framework = "<TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit>";
    let sandbox = with_csharp_server(without_fixture(), server).with_files(&[
        ("nuget.config", FEED),
        (".gitignore", "bin/\nobj/\nartifacts/\n"),
        (
            "Directory.Build.props",
            &format!("<Project><PropertyGroup>{framework}{properties}</PropertyGroup></Project>"),
        ),
        ("Directory.Solution.targets", NOTING_RESTORES),
        ("All.slnx", r#"<Solution><Project Path="App/App.csproj" /><Project Path="Lib/Lib.csproj" /></Solution>"#),
        ("App/App.csproj", &project(r#"<ProjectReference Include="../Lib/Lib.csproj" />"#)),
        ("App/Trip.cs", "class Trip { object Length; }\n"),
        ("Lib/Lib.csproj", &project("")),
        ("Units/Units.csproj", &project("")),
        ("Units/Distance.cs", "public class Distance { }\n"),
    ]);
    let packages = sandbox.outside().join("packages");
    let sandbox = sandbox.with_env("NUGET_PACKAGES", packages);
    std::fs::create_dir(sandbox.outside().join("feed")).unwrap();
    dotnet(&sandbox, &["pack", "Units", "-o", "../packed"]);
    std::fs::remove_dir_all(sandbox.root.join("Units")).unwrap();
    sandbox
}

fn publish_package(sandbox: &Sandbox) {
    let place = |folder: &str| sandbox.outside().join(folder).join("Units.1.0.0.nupkg");
    std::fs::copy(place("packed"), place("feed")).unwrap();
}

fn restores(sandbox: &Sandbox) -> usize {
    sandbox.read("../restores").lines().count()
}

/// With a server that is started for it.
fn check(sandbox: &Sandbox) -> String {
    sandbox.call("check_compilation", json!({}))
}

on_csharp_servers!(a_package_added_to_one_project_reaches_those_that_refer_to_it);

fn a_package_added_to_one_project_reaches_those_that_refer_to_it(server: &str) {
    let sandbox = solution(server, "");
    publish_package(&sandbox);
    assert_holds(&check(&sandbox), CLEAN);
    dotnet(&sandbox, &["add", "Lib", "package", "Units", "--version", "1.0.0"]);
    sandbox.replace("App/Trip.cs", "object", "Distance");
    assert_holds(&check(&sandbox), CLEAN);
    assert_eq!(restores(&sandbox), 2);

    // A change that leaves NuGet nothing to do costs one restore, and not one at each start.
    sandbox.replace("Lib/Lib.csproj", "</Project>", "<!-- A remark. --></Project>");
    for _ in 0..2 {
        assert_holds(&check(&sandbox), CLEAN);
        assert_eq!(restores(&sandbox), 3);
    }
}

on_csharp_servers!(a_restore_that_failed_earlier_is_tried_again);

fn a_restore_that_failed_earlier_is_tried_again(server: &str) {
    let sandbox = solution(server, "");
    sandbox.replace("App/App.csproj", "</Project>", TO_PACKAGE);
    sandbox.replace("App/Trip.cs", "object", "Distance");
    assert!(!sandbox.other_command("dotnet").arg("restore").output().unwrap().status.success());
    publish_package(&sandbox);
    assert_holds(&check(&sandbox), CLEAN);
}

on_csharp_servers!(assets_outside_obj_are_found_and_followed);

fn assets_outside_obj_are_found_and_followed(server: &str) {
    let sandbox = solution(server, "<UseArtifactsOutput>true</UseArtifactsOutput>");
    publish_package(&sandbox);
    assert_holds(&check(&sandbox), CLEAN);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), CLEAN);
    assert_eq!(restores(&sandbox), 1);

    std::fs::remove_dir_all(sandbox.root.join("artifacts")).unwrap();
    assert_holds(&mcp.call("check_compilation", json!({})), CLEAN);
    assert_eq!(restores(&sandbox), 2);

    dotnet(&sandbox, &["add", "Lib", "package", "Units", "--version", "1.0.0"]);
    sandbox.replace("App/Trip.cs", "object", "Distance");
    assert_holds(&mcp.call("check_compilation", json!({})), CLEAN);
    stop(mcp);
}

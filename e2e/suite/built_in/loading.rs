//! What the server loads, when MSBuild runs, and what happens without an SDK or with a broken one.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks, eventually, places};

use super::{OWN_FRAMEWORK, assert_breaks, assert_clean, assert_uses, project, references, repository, try_edit};
use crate::main_job::USES_OF_FIND_BY_NAME;
use crate::servers::stop;
use crate::support::{dotnet, fixture};

const TO_LIB: &str = r#"<ProjectReference Include="../Lib/Lib.csproj" />"#;
const TAX: &str = "public static class Tax { public static int Rate() => 1; }\n";

/// Makes each project add its name to the file `runs`, beside the repository, whenever MSBuild prepares to compile it.
const NOTING_RUNS: &str = r#"<Project><Target Name="NoteRun" BeforeTargets="CoreCompile">
    <WriteLinesToFile File="$(MSBuildThisFileDirectory)../runs" Lines="$(MSBuildProjectName)" />
</Target></Project>"#;

/// The projects on which MSBuild has run since this was last asked, in order.
fn take_runs(sandbox: &Sandbox) -> Vec<String> {
    let file = sandbox.outside().join("runs");
    let runs = std::fs::read_to_string(&file).unwrap_or_default();
    let _ = std::fs::remove_file(file);
    runs.lines().map(str::to_owned).collect()
}

fn dotnet_root() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&path).map(|folder| folder.join("dotnet")).find(|it| it.is_file());
    found.unwrap().canonicalize().unwrap().parent().unwrap().to_owned()
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn msbuild_runs_again_only_for_projects_whose_inputs_changed() {
    let sandbox = repository(&[
        ("Directory.Build.targets", NOTING_RUNS),
        ("Lib/Lib.csproj", &project("", "")),
        ("Lib/Tax.cs", TAX),
        (
            "App/App.csproj",
            &project("", &format!(r#"{TO_LIB}<Compile Include="../Shared/*.cs" /><Compile Remove="Attic/**" />"#)),
        ),
        ("App/One.cs", "class One { int A => Tax.Rate();\n#if EXTRA\n int B => Tax.Rate();\n#endif\n}\n"),
        ("Apart/Apart.csproj", &project("", "")),
    ]);
    let mut mcp = sandbox.serve();
    assert_eq!(places(&references(&mut mcp, "Tax/Rate")), (vec!["App/One.cs:1".into()], vec!["App/One.cs:3".into()]));
    eventually("all projects had loaded", || mcp.status().contains("3 of 3 projects loaded"));
    // The project that was asked about, and the one that depends on it, came first.
    assert_eq!(take_runs(&sandbox), ["App", "Lib", "Apart"]);

    // Sources come, go and change, in any number.
    std::fs::remove_file(sandbox.root.join("App/One.cs")).unwrap();
    sandbox.write("Shared/Linked.cs", "class Linked { int A => Tax.Rate(); }\n");
    sandbox.write("App/Attic/Old.cs", "class Old { int A => \"\"; }\n");
    for number in 0..250 {
        sandbox.write(&format!("App/Many/F{number}.cs"), format!("class F{number} {{ }}\n"));
    }
    assert_uses(&mut mcp, "Tax/Rate", &["Shared/Linked.cs:1"]);
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    assert_lacks(&mcp.status(), "restart");
    stop(mcp);

    // Also while no server runs.
    sandbox.write("App/Two.cs", "class Two {\n#if EXTRA\n int B => Tax.Rate();\n#endif\n F7? other; }\n");
    std::fs::remove_file(sandbox.root.join("Shared/Linked.cs")).unwrap();
    let mut mcp = sandbox.serve();
    assert_breaks(&try_edit(&mut mcp, "App/Many/F7.cs", "F7", "G7"), "App/Two.cs", "CS0246");
    assert_eq!(take_runs(&sandbox), [""; 0]);

    sandbox.replace("App/App.csproj", "</PropertyGroup>", "<DefineConstants>EXTRA</DefineConstants></PropertyGroup>");
    assert_uses(&mut mcp, "Tax/Rate", &["App/Two.cs:3"]);
    assert_eq!(take_runs(&sandbox), ["App"]);

    // What MSBuild generated is gone after a clean.
    dotnet(&sandbox, &["build", "Lib"]);
    dotnet(&sandbox, &["clean", "Lib"]);
    assert_clean(&try_edit(&mut mcp, "Lib/Tax.cs", "1", "new List<int>().Count"));
    stop(mcp);
    assert_clean(&try_edit(&mut sandbox.serve(), "Lib/Tax.cs", "1", "new List<int>().Count"));
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn inputs_and_sources_that_the_index_ignores_are_followed() {
    let importing = project("", "").replace("</Project>", r#"<Import Project="local/settings.xml" /></Project>"#);
    let sandbox = repository(&[
        (".gitignore", "bin/\nobj/\nlocal/\n"),
        ("App.csproj", &importing),
        ("local/settings.xml", "<Project />"),
        ("local/Secret.cs", "class Secret { }\n"),
        ("Use.cs", "class Use { int F() { int spare; return 1; } }\n"),
    ]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    sandbox.write("local/Secret.cs", "class Secret { Absent a; }\n");
    assert_holds(&mcp.call("check_compilation", json!({})), "\nlocal/Secret.cs\n  1:16 CS0246");
    sandbox.write("local/Secret.cs", "");
    sandbox.write(
        "local/settings.xml",
        "<Project><PropertyGroup><WarningsAsErrors>CS0168</WarningsAsErrors></PropertyGroup></Project>",
    );
    assert_holds(&mcp.call("check_compilation", json!({})), "CS0168");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_project_that_cannot_load_stops_no_other() {
    let old_style = r#"<Project ToolsVersion="15.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
        <PropertyGroup><OutputType>Library</OutputType><OutputPath>bin\</OutputPath><TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion></PropertyGroup>
        <ItemGroup><Compile Include="Forms\Till.cs" /><Compile Include="Sums.cs" /></ItemGroup>
        <Import Project="$(MSBuildToolsPath)\Microsoft.CSharp.targets" /></Project>"#;
    let two_targets = format!("<TargetFrameworks>{OWN_FRAMEWORK};net6.0</TargetFrameworks>");
    let sandbox = repository(&[
        ("Lib/Lib.csproj", &project("", "")),
        ("Lib/Tax.cs", TAX),
        (
            "Phone/Phone.csproj",
            &project(&format!("<TargetFramework>{OWN_FRAMEWORK}-android</TargetFramework>"), TO_LIB),
        ),
        ("Phone/Screen.cs", "class Screen { int A => Tax.Rate(); }\n"),
        ("Cut/Cut.csproj", r#"<Project Sdk="Microsoft.NET.Sdk"><Import Project="Gone.props" /></Project>"#),
        ("Both/Both.csproj", &project(&two_targets, "")),
        ("Both/Note.cs", "class Note { int A => 1; }\n"),
        ("Old/Old.csproj", old_style),
        ("Old/Sums.cs", "class Sums { public static int Add(int a) { return a; } }\n"),
        ("Old/Forms/Till.cs", "class Till { int A() { return Sums.Add(1); } }\n"),
    ]);
    let mut mcp = sandbox.serve();
    assert_clean(&try_edit(&mut mcp, "Lib/Tax.cs", "1", "2"));
    assert!(sandbox.root.join("Lib/obj/project.assets.json").exists(), "it was restored");
    assert_uses(&mut mcp, "Tax/Rate", &["Phone/Screen.cs:1"]);
    assert_uses(&mut mcp, "Sums/Add", &["Old/Forms/Till.cs:1"]);

    let wider =
        try_edit(&mut mcp, "Lib/Tax.cs", "public static int", "public static int Fee() => 0; public static int");
    assert_holds(&wider, "unverified: ");
    assert_holds(&wider, "Cut.csproj did not load");
    assert_holds(&try_edit(&mut mcp, "Both/Note.cs", "1", "2"), "`dotnet restore` has to get for net6.0");
    assert_holds(&try_edit(&mut mcp, "Old/Sums.cs", "return a", "return -a"), "unverified: ");
    let status = mcp.status();
    ["Partial", "Cut/Cut.csproj: it did not load", "Phone/Phone.csproj: it "]
        .iter()
        .for_each(|part| assert_holds(&status, part));
    stop(mcp);
}

/// As Codex starts a server: with little more than a home folder, and no `dotnet` on `PATH`.
fn with_bare_environment(sandbox: &Sandbox, arguments: &[&str], searches: &str) -> String {
    let home = sandbox.outside().join("user");
    let mut command = sandbox.command(arguments);
    command.env_clear().env("HOME", home).env("PATH", sandbox.bin()).env("LANG", "C.UTF-8");
    command.env("SYMBRIDGE_STANDALONE", "1").env("SYMBRIDGE_SEARCH_KNOWN_FOLDERS", searches);
    command.env("SYMBRIDGE_LOAD_WAIT_SECONDS", "240").env("SYMBRIDGE_TOOL_TIMEOUT_SECONDS", "280");
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn an_sdk_is_all_that_the_readmes_example_needs() {
    let sandbox = fixture("csharp");
    let call = ["call", "find_referencing_symbols", "name_path=OrderService/Find(string)", "--project", "."];
    std::fs::create_dir(sandbox.outside().join("user")).unwrap();

    let without = with_bare_environment(&sandbox, &call, "0");
    assert_holds(&without, "Install it: the .NET SDK, version 8 or newer");
    assert!(places(&without).1.contains(&USES_OF_FIND_BY_NAME[0].to_owned()), "{without}");

    symlink(dotnet_root(), sandbox.outside().join("user/.dotnet")).unwrap();
    let answer = with_bare_environment(&sandbox, &call, "1");
    assert_holds(&answer, "4 references to OrderService/Find[1] in 4 files (complete)");
    assert_eq!(places(&answer).0, USES_OF_FIND_BY_NAME);
}

/// Links to all that `from` holds, but for what is called `left_out`.
fn link_all(from: &Path, to: &Path, left_out: &str) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap).filter(|it| it.file_name() != left_out) {
        symlink(entry.path(), to.join(entry.file_name())).unwrap();
    }
}

#[test]
#[cfg_attr(any(lacks = "dotnet", lacks = "OmniSharp"), ignore = "needs dotnet and OmniSharp")]
fn omnisharp_stands_in_if_the_sdk_cannot_compile_the_server() {
    // A `dotnet` that works, but lists an SDK which has no `dotnet format`, and so none of Roslyn's workspaces.
    let sandbox = fixture("csharp");
    let real = dotnet_root();
    let sdk = real.join("sdk").read_dir().unwrap().next().unwrap().unwrap();
    let maimed = sandbox.outside().join("maimed");
    link_all(&real, &maimed, "sdk");
    link_all(&sdk.path(), &maimed.join("sdk").join(sdk.file_name()), "DotnetTools");
    let listing = format!("{} [{}/sdk]", sdk.file_name().display(), maimed.display());
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --list-sdks ] && exec echo '{listing}'\nexec '{}/dotnet' \"$@\"\n",
        real.display()
    );
    let write = r#"printf %s "$1" >"$2" && chmod +x "$2""#;
    let shim = sandbox.bin().join("dotnet");
    assert!(sandbox.other_command("sh").args(["-c", write, "sh", &script]).arg(shim).status().unwrap().success());
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([sandbox.bin()].into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let sandbox = sandbox.with_env("PATH", path);

    let notice = "OmniSharp stands in for the built-in C# server, which failed: .NET SDK";
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "OrderService/Find(string)" }));
    assert_holds(&answer, &format!("(complete)\nnote: {notice}"));
    assert_eq!(places(&answer).0, USES_OF_FIND_BY_NAME);

    let doctor = sandbox.run(&["doctor", "--project", "."]);
    assert_eq!(doctor.code, Some(0), "{doctor:?}");
    assert_holds(&doctor.stdout, notice);
}

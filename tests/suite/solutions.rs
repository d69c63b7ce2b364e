use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks, places};

use crate::sandbox;

const PLAIN: &str = "<Project Sdk=\"Microsoft.NET.Sdk\" />";

fn sln(projects: &[&str]) -> String {
    let entry = |path: &&str| {
        format!("Project(\"{{9A19103F}}\") = \"P\", \"{}\", \"{{1}}\"\r\nEndProject\r\n", path.replace('/', "\\"))
    };
    format!(
        "\u{feff}\r\nMicrosoft Visual Studio Solution File, Format Version 12.00\r\n{}",
        projects.iter().map(entry).collect::<String>()
    )
}

fn referring(items: &str) -> String {
    format!("<Project Sdk=\"Microsoft.NET.Sdk\"><ItemGroup>{items}</ItemGroup></Project>")
}

/// App refers to Core, which refers to Base. Tool stands apart.
fn projects() -> Sandbox {
    sandbox(&[
        (
            "App/App.csproj",
            &referring(r#"<ProjectReference Include="..\Core\Core.csproj" /><Compile Include="../linked/**/*.cs" />"#),
        ),
        (
            "Core/Core.csproj",
            &referring(r#"<ProjectReference Include="$(MSBuildThisFileDirectory)../Base/Base.csproj" />"#),
        ),
        (
            "Base/Base.csproj",
            &referring(r#"<ProjectReference Include="../App/App.csproj;$(Unknown)/X.csproj" Condition="false" />"#),
        ),
        ("Tool/Tool.csproj", PLAIN),
        ("App/A.cs", "class A { }"),
        ("Base/B.cs", "class B { }"),
        ("linked/deep/L.cs", "class L { }"),
        ("Tool/T.cs", "class T { }"),
    ])
}

fn scope(sandbox: &Sandbox) -> String {
    let answer = sandbox.call("activate_project", json!({ "project": "." }));
    answer.lines().find_map(|line| line.strip_prefix("C#: ")).unwrap_or(&answer).to_owned()
}

#[test]
fn every_kind_of_solution_brings_in_what_it_refers_to() {
    let slnx = "<Solution><Folder Name=\"/src/\"><Project Path=\"../App/App.csproj\" /></Folder></Solution>";
    let slnf = "// a filter\n{ \"solution\": { \"path\": \"..\\\\All.sln\", \"projects\": [\"App\\\\App.csproj\",] } }";
    let (all, classic) = (sln(&["App/App.csproj", "Tool/Tool.csproj"]), sln(&["../App/App.csproj", "../docs"]));
    let sandbox =
        projects().with_files(&[("All.sln", &all), ("s/A.sln", &classic), ("s/B.slnx", slnx), ("s/C.slnf", slnf)]);
    for file in ["s/A.sln", "s/B.slnx", "s/C.slnf", "App/App.csproj"] {
        let output = sandbox.run(&["index", ".", "--syntax-only", "--solution", file]);
        assert_holds(&output.stdout, "Indexed 3 source files");
        assert_eq!(scope(&sandbox), format!("3 projects from {file} (chosen), leaving out 1"));
    }
}

#[test]
fn a_clear_main_solution_is_taken_and_the_reason_shown() {
    let (app, tool, all) =
        (sln(&["App/App.csproj"]), sln(&["Tool/Tool.csproj"]), sln(&["App/App.csproj", "Tool/Tool.csproj"]));
    let nested = sln(&["Tool.csproj"]);
    let migrated = "<Solution><Project Path=\"App/App.csproj\" /></Solution>";
    let cases: [(&[(&str, &str)], &str); 6] = [
        (&[], "4 projects from all project files (there is no solution)"),
        (&[("A.sln", &app)], "3 projects from A.sln (the only solution), leaving out 1"),
        (&[("A.sln", &app), ("A.slnx", migrated)], "3 projects from A.slnx (the only solution), leaving out 1"),
        (
            &[("A.sln", &app), ("Tool/T.sln", &nested)],
            "3 projects from A.sln (the only solution at the root), leaving out 1",
        ),
        (
            &[("A.sln", &app), ("Project.sln", &tool)],
            "1 project from Project.sln (named after the repository), leaving out 3",
        ),
        (
            &[("A.sln", &app), ("B.sln", &all), ("C.sln", &tool)],
            "4 projects from B.sln (it holds the other solutions' projects)",
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(scope(&projects().with_files(files)), expected);
    }
}

#[test]
fn with_no_clear_choice_nothing_is_loaded_and_the_choices_are_shown() {
    let several =
        projects().with_files(&[("A.sln", &sln(&["App/App.csproj"])), ("T.sln", &sln(&["Tool/Tool.csproj"]))]);
    assert_holds(
        &scope(&several),
        "2 solutions and no clear main one: A.sln, T.sln. Choose with activate_project's solution_paths",
    );
    assert_holds(&several.call("find_symbol", json!({ "name_path": "T" })), "1 match");

    let many = sandbox(&[]);
    (0..50).for_each(|n| many.write(&format!("p{n}/P.csproj"), PLAIN));
    assert_holds(&scope(&many), "50 projects from all project files");
    many.write("p50/P.csproj", PLAIN);
    assert_holds(&scope(&many), "51 projects and no solution");
}

#[test]
fn a_choice_is_remembered_per_user_and_can_be_cleared() {
    let sandbox = projects();
    assert_holds(
        &sandbox.call("set_active_solution", json!({ "solution_path": "Tool\\Tool.csproj" })),
        &"home/config/projects/".replace('/', std::path::MAIN_SEPARATOR_STR),
    );
    assert_holds(&scope(&sandbox), "1 project from Tool/Tool.csproj (chosen)");
    assert!(!sandbox.root.join(".symbridge").exists());
    sandbox.run(&["serve", "--project", ".", "--solution", "App/App.csproj", "--solution", "Tool/Tool.csproj"]);
    assert_holds(&scope(&sandbox), "4 projects from App/App.csproj, Tool/Tool.csproj (chosen)");
    sandbox.call("clear_active_solution", json!({}));
    assert_holds(&scope(&sandbox), "from all project files");
}

#[test]
fn a_choice_saved_in_format_1_is_read() {
    let sandbox = projects();
    sandbox.call("set_active_solution", json!({ "solution_path": "App/App.csproj" }));
    let file = sandbox.home().join("config/projects").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(&file, r#"{"version":1,"root":"/anywhere","solutions":["Tool/Tool.csproj"],"instead_of":[]}"#)
        .unwrap();
    assert_holds(&scope(&sandbox), "from Tool/Tool.csproj (chosen)");
    std::fs::write(&file, "{").unwrap();
    assert_holds(&scope(&sandbox), "from all project files");
}

#[test]
fn a_choice_goes_into_the_settings_file_if_there_is_one() {
    let sandbox = projects().with_files(&[(".serena/project.yml", "\u{feff}# ours\r\nlanguages: [csharp]\r\n")]);
    sandbox.call("activate_project", json!({ "project": ".", "solution_paths": ["Tool/Tool.csproj"] }));
    let expected =
        "\u{feff}# ours\r\nlanguages: [csharp]\r\ncsharp:\r\n  scope:\r\n    solutions: [\"Tool/Tool.csproj\"]\r\n";
    assert_eq!(sandbox.read(".serena/project.yml"), expected);
    assert_holds(&scope(&sandbox), "from Tool/Tool.csproj (chosen)");
}

#[test]
fn a_settings_file_that_cannot_be_edited_safely_is_left_alone() {
    let flow = "csharp: { scope: { solutions: App/App.csproj } }";
    let sandbox = projects().with_files(&[(".symbridge/project.yml", flow)]);
    sandbox.call("set_active_solution", json!({ "solution_paths": ["Tool/Tool.csproj"] }));
    assert_eq!(sandbox.read(".symbridge/project.yml"), flow);
    assert_holds(&scope(&sandbox), "from Tool/Tool.csproj (chosen)");
    sandbox.write(".symbridge/project.yml", flow.replace("App", "Core"));
    assert_holds(&scope(&sandbox), "from Core/Core.csproj (chosen)");
}

#[test]
fn a_bad_choice_lists_the_good_ones_and_changes_nothing() {
    let sandbox = projects().with_files(&[("Broken.slnx", "<Solution>"), ("../Far.sln", &sln(&[]))]);
    let choose = |path: &str| sandbox.call("set_active_solution", json!({ "solution_path": path }));
    choose("Tool/Tool.csproj");
    assert_holds(&choose("Gone.sln"), "not_found: Gone.sln does not exist. Choose from: Broken.slnx, App/App.csproj");
    assert_holds(&choose("Broken.slnx"), "invalid_argument: Broken.slnx is not valid XML");
    assert_holds(&choose("App/A.cs"), "is not a .sln, .slnx, .slnf or .csproj file");
    assert_holds(&choose("../Far.sln"), "outside_project: ");
    assert_holds(&scope(&sandbox), "from Tool/Tool.csproj (chosen)");
}

#[test]
fn a_missing_or_broken_project_is_named_and_the_rest_stay() {
    let listed = sln(&["Tool/Tool.csproj", "Gone/Gone.csproj", "Bad/Bad.csproj"]);
    let sandbox = projects().with_files(&[("A.sln", &listed), ("Bad/Bad.csproj", "<Project")]);
    let status = sandbox.call("get_language_server_status", json!({}));
    [
        "scope: 1 project from A.sln",
        "warning: Gone/Gone.csproj does not exist",
        "warning: Bad/Bad.csproj is not valid XML",
    ]
    .iter()
    .for_each(|expected| assert_holds(&status, expected));
}

#[test]
fn projects_and_sources_beyond_the_root_are_indexed_and_kept_fresh() {
    let items = r#"<ProjectReference Include="..\lib\Lib.csproj" /><Compile Include="..\common\Version.cs" />"#;
    let sandbox = sandbox(&[
        ("App.csproj", &referring(items)),
        ("../lib/Lib.csproj", PLAIN),
        ("../lib/Far.cs", "class Far { }"),
        ("../lib/obj/Made.cs", "class Made { }"),
        ("../common/Version.cs", "class Version { }"),
        ("../common/Other.cs", "class Other { }"),
    ]);
    let mut mcp = sandbox.serve();
    assert_eq!(
        places(&mcp.call("find_symbol", json!({ "name_path": "*" }))).0,
        ["../common/Version.cs:1", "../lib/Far.cs:1"]
    );
    sandbox.write("../lib/Far.cs", "class Farther { }");
    sandbox.write("../common/Version.cs", "class Newer { }");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "*er" })), "2 matches");
    assert_holds(&mcp.call("get_symbols_overview", json!({ "relative_path": "../lib/Far.cs" })), "class Farther");
    assert!(
        mcp.error("get_symbols_overview", json!({ "relative_path": "../common/Other.cs" }))
            .starts_with("outside_project: ")
    );
    sandbox.write("App.csproj", PLAIN);
    assert_lacks(&mcp.call("find_symbol", json!({ "name_path": "*" })), "class");
}

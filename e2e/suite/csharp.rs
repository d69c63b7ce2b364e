//! Solutions, `index` and `doctor` against both real C# servers.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks, places};

use crate::main_job::USES_OF_FIND_BY_NAME;
use crate::servers::{on_csharp_servers, with_csharp_server};
use crate::support::fixture;

const FIND_BY_NAME: &str = "OrderService/Find(string)";

on_csharp_servers!(every_kind_of_solution_loads_and_what_it_leaves_out_is_unverified);

fn every_kind_of_solution_loads_and_what_it_leaves_out_is_unverified(server: &str) {
    let sandbox = with_csharp_server(fixture("csharp"), server).with_files(&[
        ("other dir/Api.slnx", r#"<Solution><Project Path="../src/Api/Api.csproj" /></Solution>"#),
        ("Api.slnf", r#"{ "solution": { "path": "Shop.sln", "projects": ["src\\Api\\Api.csproj"] } }"#),
    ]);
    let mut mcp = sandbox.serve();
    for file in ["other dir/Api.slnx", "Api.slnf", "src/Api/Api.csproj"] {
        mcp.call("set_active_solution", json!({ "solution_path": file }));
        let answer = mcp.call("find_referencing_symbols", json!({ "name_path": FIND_BY_NAME }));
        let (confirmed, unverified) = places(&answer);
        assert_holds(&answer, "(partial: 2 places outside the loaded projects)");
        assert_eq!(confirmed, USES_OF_FIND_BY_NAME[..3], "{file}");
        assert_eq!(unverified, ["tests/Core.Tests/OrderTests.cs:5", "tests/Core.Tests/OrderTests.cs:7"]);
    }
    assert!(sandbox.root.join("src/Core/obj/project.assets.json").exists(), "it was restored");
}

on_csharp_servers!(a_broken_project_is_named_and_spoils_only_the_answers_that_it_touches);

fn a_broken_project_is_named_and_spoils_only_the_answers_that_it_touches(server: &str) {
    let broken = r#"<Project Sdk="Microsoft.NET.Sdk"><Import Project="Missing.targets" /></Project>"#;
    let sandbox =
        with_csharp_server(fixture("csharp"), server).with_files(&[("tests/Core.Tests/Core.Tests.csproj", broken)]);
    let mut mcp = sandbox.serve();
    let unrelated = mcp.call("find_referencing_symbols", json!({ "name_path": "Order/Name" }));
    assert_holds(&unrelated, "1 reference to Order/Name in 1 file (complete)");
    let touched = mcp.call("find_referencing_symbols", json!({ "name_path": FIND_BY_NAME }));
    assert_eq!(places(&touched).0, USES_OF_FIND_BY_NAME[..3]);
    assert!(places(&touched).1.contains(&USES_OF_FIND_BY_NAME[3].to_owned()), "{touched}");
    let status = mcp.status();
    assert!(status.contains("Partial") && status.contains("Core.Tests.csproj"), "{status}");
}

on_csharp_servers!(a_use_through_a_built_assembly_is_not_taken_for_another_symbol);

fn a_use_through_a_built_assembly_is_not_taken_for_another_symbol(server: &str) {
    let by_assembly = r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><Reference Include="../../out/Core.dll" /></ItemGroup></Project>"#;
    let sandbox = with_csharp_server(fixture("csharp"), server)
        .with_files(&[("tests/Core.Tests/Core.Tests.csproj", by_assembly)]);
    assert!(
        sandbox
            .other_command("dotnet")
            .args(["build", "src/Core", "--output", "out"])
            .output()
            .unwrap()
            .status
            .success()
    );
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": FIND_BY_NAME }));
    let (confirmed, unverified) = places(&answer);
    assert!([confirmed, unverified].concat().contains(&USES_OF_FIND_BY_NAME[3].to_owned()), "{answer}");
}

on_csharp_servers!(uses_that_the_compiler_does_not_see_are_listed_as_unverified);

fn uses_that_the_compiler_does_not_see_are_listed_as_unverified(server: &str) {
    let sandbox = with_csharp_server(fixture("csharp"), server)
        .with_files(&[("src/Api/Page.razor", "<button @onclick=\"orders.Archive\" />")]);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "Archive" }));
    assert_eq!(places(&answer), (vec![], vec!["src/Api/Page.razor:1".into(), "src/Core/Checkout.cs:17".into()]));
}

on_csharp_servers!(an_edit_that_only_a_generator_objects_to_is_not_called_clean);

fn an_edit_that_only_a_generator_objects_to_is_not_called_clean(server: &str) {
    let log = "using Microsoft.Extensions.Logging;
static partial class Log
{
    [LoggerMessage(Level = LogLevel.Debug, Message = \"Sent {To}\")]
    public static partial void Sent(ILogger logger, string to);
}
";
    let sandbox = with_csharp_server(fixture("csharp"), server).with_files(&[("src/Api/Log.cs", log)]);
    let framework = r#"<ItemGroup><FrameworkReference Include="Microsoft.AspNetCore.App" /></ItemGroup></Project>"#;
    sandbox.replace("src/Api/Api.csproj", "</Project>", framework);
    let mut mcp = sandbox.serve();
    let mut preview = |old: &str, new: &str| {
        let edit = json!({ "op": "replace_text", "relative_path": "src/Api/Log.cs", "needle": old, "repl": new });
        mcp.call("apply_edits", json!({ "edits": [edit], "verify": "compile", "preview": true }))
    };
    // OmniSharp drops that error, so there `dotnet build` has to find it.
    assert_holds(&preview("{To}", "{Whom}"), "SYSLIB1014");
    assert_holds(&preview("LogLevel.Debug", "LogLevel.Loud"), "CS0117");

    sandbox.replace("src/Api/Log.cs", "{To}", "{Whom}");
    let on_disk = mcp.call("check_compilation", json!({}));
    assert!(on_disk.starts_with(if server == "built-in" { "broken" } else { "unknown" }), "{on_disk}");
}

on_csharp_servers!(index_asks_the_server_once_and_doctor_gets_a_real_answer);

fn index_asks_the_server_once_and_doctor_gets_a_real_answer(server: &str) {
    let extension = "static class Text { extension(string text) { public bool IsBlank => text.Length == 0; } }";
    let sandbox = with_csharp_server(fixture("csharp"), server).with_files(&[("src/Core/Text.cs", extension)]);
    let all_symbols = || sandbox.call("find_symbol", json!({ "name_path": "*" }));
    let before = all_symbols();
    let first = sandbox.run(&["index", "."]);
    assert_eq!((first.code, &*first.stderr), (Some(0), ""));
    assert_holds(&first.stdout, " outlined ");
    assert_eq!(all_symbols(), before);
    assert_holds(&sandbox.run(&["index", "."]).stdout, "csharp: up to date");
    sandbox.write("src/Core/Extra.cs", "class Extra { }");
    assert_holds(&sandbox.run(&["index", "."]).stdout, "outlined 1 file in");

    let doctor = sandbox.run(&["doctor", "--project", "."]);
    assert_eq!(doctor.code, Some(0), "{doctor:?}");
    assert_holds(&doctor.stdout, "loaded 3 projects from Shop.sln");
    assert_lacks(&doctor.stdout, "warning");
}

on_csharp_servers!(a_pinned_sdk_that_is_not_installed_is_named_without_a_stack_trace);

fn a_pinned_sdk_that_is_not_installed_is_named_without_a_stack_trace(server: &str) {
    let sandbox = with_csharp_server(fixture("csharp"), server)
        .with_files(&[("global.json", r#"{ "sdk": { "version": "99.0.100" } }"#)]);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": FIND_BY_NAME }));
    assert_holds(&answer, "global.json asks for .NET SDK 99.0.100, which is not installed");
    assert_lacks(&answer, "Exception");
}

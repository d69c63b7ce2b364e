//! The contract with roslyn-language-server and csharp-ls: starting, restoring and loading.

use serde_json::json;
use symbridge_tests::assert_lacks;
use symbridge_tests::script::START;

use super::*;

/// A program, and for Roslyn the minor version of its 5.x build.
pub(super) type Server = (&'static str, u32);

pub(super) const ROSLYN: Server = ("roslyn-language-server", 12);
pub(super) const CSHARP_LS: Server = ("csharp-ls", 0);
pub(super) const SERVERS: [Server; 4] = [(ROSLYN.0, 0), (ROSLYN.0, 5), ROSLYN, CSHARP_LS];

pub(super) const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk"></Project>"#;
pub(super) const USES: [&str; 2] = ["Api/Endpoint.cs:7", "Core/Orders.cs:11"];

const SOLUTION: &str = r#"Microsoft Visual Studio Solution File, Format Version 12.00
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "Api", "Api\Api.csproj", "{00000000-0000-0000-0000-000000000001}"
EndProject
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "Core", "Core\Core.csproj", "{00000000-0000-0000-0000-000000000002}"
EndProject
"#;
const ORDERS: &str = "namespace Shop.Core;

public class Orders
{
    public int Limit = 10;
    public string Name { get; set; }

    // Finds an order.
    public int Find(int id) { return id; }

    public int First() { return Find(1); }
}
";
const ENDPOINT: &str = "\u{feff}namespace Shop.Api;

public class Endpoint
{
    public Endpoint(int port) { }

    public int Get(Orders orders) { var mark = \"😀\"; return orders.Find(2); }
}
";
const USERS: &str = "namespace Shop.Core;

public class Users
{
    public int Find(string name) { return 0; }
    public int Admin() { return Find(\"root\"); }
}
";

/// Two projects that have not been restored, a `dotnet` that restores, and `server`.
pub(super) fn shop((program, build): Server) -> (Sandbox, Script) {
    let mut sandbox = crate::sandbox(&[]);
    sandbox.root.push("the shop");
    let sandbox = sandbox.with_files(&[
        ("Shop.sln", SOLUTION),
        ("Api/Api.csproj", PROJECT),
        ("Api/Endpoint.cs", ENDPOINT),
        ("Core/Core.csproj", PROJECT),
        ("Core/Orders.cs", ORDERS),
        ("Core/Users.cs", USERS),
    ]);
    sandbox.write(".symbridge/project.yml", format!("ls_specific_settings:\n  csharp:\n    server: {program}\n"));
    install(&sandbox, "dotnet");
    let script = install(&sandbox, program);
    script.set("build", build);
    (sandbox, script)
}

pub(super) fn dotnet(sandbox: &Sandbox) -> Script {
    Script::of(sandbox.bin().join("dotnet"))
}

pub(super) fn uses_of_find(mcp: &mut Mcp) -> String {
    mcp.call(FIND_REFERENCES, json!({ "name_path": "Orders/Find" }))
}

/// Runs `check` on each server, and then makes sure that none was sent anything fatal.
pub(super) fn with_each(servers: &[Server], check: impl Fn(&Sandbox, &Script)) {
    for &server in servers {
        eprintln!("with {server:?}");
        let (sandbox, script) = shop(server);
        check(&sandbox, &script);
        assert_eq!(script.violations(), [""; 0]);
    }
}

#[test]
fn references_wait_for_the_load_and_are_then_complete() {
    with_each(&SERVERS, |sandbox, script| {
        script.hold_loading();
        let mut mcp = sandbox.serve();
        let call = mcp.start_call(FIND_REFERENCES, json!({ "name_path": "Orders/Find" }));
        script.await_received("initialized");
        assert_holds(&mcp.status(), "Loading");
        script.finish_loading();
        assert_complete(&mcp.answer(call).text, &USES);
        assert_holds(&mcp.status(), "Ready");
        assert_eq!((script.starts(), dotnet(sandbox).received("restore").len()), (1, 1));
    });
}

#[test]
fn roslyn_is_preferred_to_csharp_ls_and_that_to_omnisharp() {
    let sandbox = crate::sandbox(&[("App.csproj", PROJECT), ("Orders.cs", ORDERS)]);
    let mut mcp = sandbox.serve();
    for name in ["OmniSharp", "csharp-ls", "roslyn-language-server"] {
        install(&sandbox, name);
        assert_holds(&mcp.status(), &format!("NotStarted, {name}"));
    }
}

#[test]
#[cfg(unix)]
fn roslyn_is_set_up_to_stay_offline_and_leave_nothing_behind() {
    let (sandbox, script) = shop(ROSLYN);
    let (real, link) = (sandbox.outside().join("real"), sandbox.outside().join("link"));
    std::fs::create_dir(&real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let sandbox = sandbox.with_env("TMPDIR", link);
    uses_of_find(&mut sandbox.serve());
    let start = &script.await_received(START)["params"];
    assert_holds(&start["arguments"].to_string(), r#""--telemetryLevel","off""#);
    assert_eq!(start["environment"]["MSBUILDDISABLENODEREUSE"], "1");
    assert_eq!(start["environment"]["TMPDIR"], json!(real));
    let options = &script.await_received("configured")["params"];
    assert_eq!(options["projects.dotnet_enable_automatic_restore"], false);
    assert_eq!(options["projects.dotnet_enable_file_based_programs"], false);
    assert_eq!(options["projects.dotnet_load_on_demand"], false);
    let client = &script.await_received("initialize")["params"];
    assert!(client["processId"].is_u64() && client["locale"] == "en-US");
    assert_eq!(client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"], true);
}

/// Makes the scripted `dotnet` a wrapper for an install with these SDKs, and returns that install's root.
fn list_sdks(sandbox: &Sandbox, versions: &[&str]) -> std::path::PathBuf {
    let root = sandbox.outside().join("libexec");
    let mut list = String::new();
    for version in versions {
        std::fs::create_dir_all(root.join("sdk").join(version)).unwrap();
        list += &format!("{version} [{}]\n", root.join("sdk").display());
    }
    dotnet(sandbox).set("sdks", list);
    root
}

#[test]
fn a_server_is_told_where_dotnet_is_also_behind_a_wrapper() {
    with_each(&[ROSLYN, CSHARP_LS], |sandbox, script| {
        let root = list_sdks(sandbox, &["10.0.100"]);
        uses_of_find(&mut sandbox.serve());
        assert_eq!(script.await_received(START)["params"]["environment"]["DOTNET_ROOT"], json!(root));
    });
}

#[test]
fn an_sdk_that_is_too_old_for_roslyn_is_named_as_the_cause() {
    let (sandbox, script) = shop(ROSLYN);
    std::fs::remove_file(script.program).unwrap();
    list_sdks(&sandbox, &["8.0.408", "9.0.203"]);
    let sandbox = sandbox.with_env("SYMBRIDGE_AUTO_INSTALL", "1");
    assert_holds(&uses_of_find(&mut sandbox.serve()), "needs the .NET SDK 10 or newer, and the newest here is 9.0.203");
    assert!(dotnet(&sandbox).received("tool").is_empty());
}

#[test]
fn every_kind_of_solution_is_opened_exactly_once() {
    let slnx = r#"<Solution><Project Path="Api/Api.csproj" /><Project Path="Core/Core.csproj" /></Solution>"#;
    for solution in [Some(("Shop.sln", SOLUTION)), Some(("Shop.slnx", slnx)), None] {
        with_each(&[ROSLYN, CSHARP_LS], |sandbox, script| {
            std::fs::remove_file(sandbox.root.join("Shop.sln")).unwrap();
            solution.into_iter().for_each(|(name, text)| sandbox.write(name, text));
            assert_complete(&uses_of_find(&mut sandbox.serve()), &USES);
            let opens = ["solution/open", "project/open"].map(|method| script.received(method).len());
            let expected = if solution.is_some() { [1, 0] } else { [0, 1] };
            assert_eq!(opens, if script.is(ROSLYN.0) { expected } else { [0, 0] });
        });
    }
}

#[test]
fn a_project_that_fails_to_load_is_named_and_the_rest_works() {
    with_each(&SERVERS, |sandbox, _| {
        sandbox.write("Api/Api.csproj", r#"<Project Sdk="Missing.Sdk"></Project>"#);
        let mut mcp = sandbox.serve();
        let answer = uses_of_find(&mut mcp);
        assert_holds(&answer, "(partial: ");
        assert_eq!(places(&answer), (vec![USES[1].to_owned()], vec![USES[0].to_owned()]), "{answer}");
        assert_complete(&mcp.call(FIND_REFERENCES, json!({ "name_path": "Orders/First" })), &[]);
        let status = mcp.status();
        ["Partial", "Api/Api.csproj", "Missing.Sdk"].iter().for_each(|part| assert_holds(&status, part));
    });
}

#[test]
fn a_project_with_a_warning_counts_as_loaded() {
    with_each(&[ROSLYN], |sandbox, _| {
        sandbox.write("Api/Api.csproj", r#"<Project Sdk="Microsoft.NET.Sdk"><!-- Old.Package --></Project>"#);
        let mut mcp = sandbox.serve();
        assert_complete(&uses_of_find(&mut mcp), &USES);
        assert_holds(&mcp.status(), "2 of 2 projects loaded");
        assert_holds(&mcp.status(), "has a known vulnerability");
    });
}

#[test]
fn a_solution_that_the_server_cannot_read_fails_at_once() {
    with_each(&SERVERS, |sandbox, script| {
        script.set("unreadable-solution", "");
        let mut mcp = sandbox.serve();
        let answer = uses_of_find(&mut mcp);
        assert_holds(&answer, "(partial: ");
        assert_holds(&answer, "No file format header found");
        assert_holds(&mcp.status(), "Failed");
    });
}

#[test]
fn a_failed_restore_is_a_warning_until_the_user_restores() {
    with_each(&SERVERS, |sandbox, _| {
        dotnet(sandbox).set("offline", "");
        let mut mcp = sandbox.serve();
        assert_complete(&uses_of_find(&mut mcp), &USES);
        assert_holds(&await_state(&mut mcp, "Partial"), "NU1301");

        dotnet(sandbox).unset("offline");
        let mut restore = sandbox.other_command(dotnet(sandbox).program);
        assert!(restore.args(["restore", "Shop.sln"]).status().unwrap().success());
        assert_complete(&uses_of_find(&mut mcp), &USES);
        assert_lacks(&mcp.status(), "warning");
    });
}

#[test]
fn a_failed_restore_is_tried_again_at_the_next_start() {
    with_each(&[ROSLYN, CSHARP_LS], |sandbox, _| {
        dotnet(sandbox).set("offline", "");
        uses_of_find(&mut sandbox.serve());
        dotnet(sandbox).unset("offline");
        let mut mcp = sandbox.serve();
        assert_complete(&uses_of_find(&mut mcp), &USES);
        assert_holds(&sandbox.read("Core/obj/project.assets.json"), "Vendor");
        assert_lacks(&mcp.status(), "warning");
    });
}

#[test]
fn a_restored_solution_is_not_restored_again() {
    with_each(&[ROSLYN], |sandbox, _| {
        (0..2).for_each(|_| assert_complete(&uses_of_find(&mut sandbox.serve()), &USES));
        assert_eq!(dotnet(sandbox).received("restore").len(), 1);
    });
}

#[test]
fn two_target_frameworks_give_each_use_once() {
    with_each(&SERVERS, |sandbox, _| {
        let frameworks = "<PropertyGroup><TargetFrameworks>net8.0;net10.0</TargetFrameworks></PropertyGroup>";
        sandbox.write("Core/Core.csproj", format!(r#"<Project Sdk="Microsoft.NET.Sdk">{frameworks}</Project>"#));
        let answer = uses_of_find(&mut sandbox.serve());
        assert!(answer.starts_with("2 references"), "{answer}");
        assert_complete(&answer, &USES);
    });
}

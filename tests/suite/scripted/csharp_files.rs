//! The contract with roslyn-language-server and csharp-ls: files that change after the load.

use serde_json::json;

use super::csharp::{CSHARP_LS, ROSLYN, SERVERS, USES, dotnet, shop, uses_of_find, with_each};
use super::*;

const REPORT: &str = "public class Report\n{\n    public int Run(Orders orders) { return orders.Find(3); }\n}\n";
const USES_WITH_REPORT: [&str; 3] = [USES[0], "Api/Report.cs:3", USES[1]];

fn loaded(sandbox: &Sandbox) -> Mcp {
    let mut mcp = sandbox.serve();
    assert_complete(&uses_of_find(&mut mcp), &USES);
    mcp
}

fn events(script: &Script) -> String {
    json!(script.received("workspace/didChangeWatchedFiles")).to_string()
}

#[test]
fn an_edit_is_seen_at_once_each_time() {
    with_each(&SERVERS, |sandbox, script| {
        let mut mcp = loaded(sandbox);
        for line in 8..11 {
            sandbox.write("Api/Endpoint.cs", sandbox.read("Api/Endpoint.cs").replacen('\n', "\n\n", 1));
            assert_complete(&uses_of_find(&mut mcp), &[&format!("Api/Endpoint.cs:{line}"), USES[1]]);
        }
        let opened = script.await_received("textDocument/didOpen")["params"]["textDocument"].clone();
        assert!(opened["languageId"] == "csharp" && opened["text"].as_str().unwrap().starts_with("namespace"));
        assert_eq!(script.starts(), 1);
    });
}

#[test]
fn a_new_file_joins_its_project_and_a_deleted_one_leaves_it() {
    with_each(&SERVERS, |sandbox, script| {
        let mut mcp = loaded(sandbox);
        sandbox.write("Api/Report.cs", REPORT);
        assert_complete(&uses_of_find(&mut mcp), &USES_WITH_REPORT);
        std::fs::remove_file(sandbox.root.join("Api/Report.cs")).unwrap();
        assert_complete(&uses_of_find(&mut mcp), &USES);
        assert_eq!(script.starts(), 1);
    });
}

#[test]
fn roslyn_is_loading_until_it_has_taken_in_a_new_file() {
    with_each(&[ROSLYN], |sandbox, script| {
        let mut mcp = loaded(sandbox);
        script.hold_loading();
        sandbox.write("Api/Report.cs", REPORT);
        let call = mcp.start_call(FIND_REFERENCES, json!({ "name_path": "Orders/Find" }));
        await_state(&mut mcp, "Loading");
        script.finish_loading();
        assert_complete(&mcp.answer(call).text, &USES_WITH_REPORT);
        assert_holds(&mcp.status(), "2 of 2 projects loaded");
    });
}

#[test]
fn a_roslyn_whose_log_cannot_be_read_is_restarted_for_a_new_file() {
    with_each(&[ROSLYN], |sandbox, script| {
        script.set("localized", "");
        let mut mcp = loaded(sandbox);
        sandbox.write("Api/Report.cs", REPORT);
        assert_complete(&uses_of_find(&mut mcp), &USES_WITH_REPORT);
        assert_eq!(script.starts(), 2);
    });
}

#[test]
fn a_reload_that_never_ends_is_a_failure() {
    let (sandbox, script) = shop(ROSLYN);
    let sandbox = with_limits(sandbox, &[("LSP_REQUEST_TIMEOUT", 3)]);
    let mut mcp = sandbox.serve();
    eventually("it loaded", || uses_of_find(&mut mcp).contains("(complete)"));
    let first = script.processes();
    script.hold_loading();
    sandbox.write("Api/Report.cs", REPORT);
    mcp.start_call(FIND_REFERENCES, json!({ "name_path": "Orders/Find" }));
    await_end_of(&first);
    script.finish_loading();
    eventually("it loaded again", || places(&uses_of_find(&mut mcp)).0 == USES_WITH_REPORT);
}

#[test]
fn what_a_miscellaneous_file_resolves_rules_nothing_out() {
    with_each(&[ROSLYN], |sandbox, _| {
        let removal = r#"<ItemGroup><Compile Remove="Old.cs" /></ItemGroup>"#;
        sandbox.write("Api/Api.csproj", format!(r#"<Project Sdk="Microsoft.NET.Sdk">{removal}</Project>"#));
        let mut mcp = loaded(sandbox);
        sandbox.write("Api/Old.cs", REPORT.replace("\n}", "\n    public int Find(long key) { return 0; }\n}"));
        let answer = uses_of_find(&mut mcp);
        assert_holds(&answer, "outside the loaded projects");
        assert_eq!(places(&answer), (USES.map(String::from).into(), vec!["Api/Old.cs:3".to_owned()]));
    });
}

#[test]
fn a_restore_from_outside_reaches_the_server() {
    with_each(&[ROSLYN, CSHARP_LS], |sandbox, script| {
        let posting = "public class Posting\n{\n    public void Run(Ledger ledger) { ledger.Post(); }\n}\n";
        sandbox.write("Core/Posting.cs", posting);
        sandbox.write("Api/Mail.cs", "public class Mail\n{\n    public void Post() { }\n}\n");
        ["Api", "Core"].iter().for_each(|project| sandbox.write(&format!("{project}/obj/project.assets.json"), "{}"));
        let mut mcp = sandbox.serve();
        let mut uses_of_post = || mcp.call(FIND_REFERENCES, json!({ "name_path": "Mail/Post" }));
        assert_complete(&uses_of_post(), &["Core/Posting.cs:3"]);

        // The package brings a `Post` that is the better match.
        sandbox.write("Core/obj/project.assets.json", r#"{"libraries":{"Vendor/1.0.0":{}}}"#);
        assert_complete(&uses_of_post(), &[]);
        let is_roslyn = script.is(ROSLYN.0);
        assert_eq!(events(script).contains("Core/Core.csproj"), is_roslyn);
        assert_eq!(script.starts(), if is_roslyn { 1 } else { 2 });
    });
}

#[test]
fn roslyn_is_not_left_waiting_by_assets_that_are_written_again_or_deleted() {
    with_each(&[ROSLYN], |sandbox, script| {
        let mut mcp = loaded(sandbox);
        let assets =
            std::fs::File::options().write(true).open(sandbox.root.join("Core/obj/project.assets.json")).unwrap();
        for seconds in [10, 20] {
            assets.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(seconds)).unwrap();
            assert_complete(&uses_of_find(&mut mcp), &USES);
        }
        drop(assets);
        assert_eq!(script.starts(), 1);

        std::fs::remove_dir_all(sandbox.root.join("Core/obj")).unwrap();
        assert_complete(&uses_of_find(&mut mcp), &USES);
        assert_eq!(dotnet(sandbox).received("restore").len(), 2);
    });
}

#[test]
fn roslyn_is_not_expected_to_reload_a_project_that_failed() {
    with_each(&[ROSLYN], |sandbox, script| {
        sandbox.write("Api/Api.csproj", r#"<Project Sdk="Missing.Sdk"></Project>"#);
        let mut mcp = sandbox.serve();
        uses_of_find(&mut mcp);
        sandbox.write("Api/Report.cs", REPORT);
        let answer = uses_of_find(&mut mcp);
        let (confirmed, unverified) = places(&answer);
        assert_eq!(confirmed, USES_WITH_REPORT[2..], "{answer}");
        assert_eq!(unverified, USES_WITH_REPORT[..2], "{answer}");
        assert_eq!(script.starts(), 1);
    });
}

#[test]
fn roslyn_hears_of_razor_files_and_is_never_sent_their_text() {
    with_each(&[ROSLYN], |sandbox, script| {
        let mut mcp = loaded(sandbox);
        sandbox.write("Api/Page.razor", "<p>Hello</p>\n");
        assert_complete(&uses_of_find(&mut mcp), &USES);
        ["Api/Page.razor", "Api/Api.csproj"].iter().for_each(|file| assert_holds(&events(script), file));
        assert!(script.received("textDocument/didOpen").is_empty());
    });
}

#[test]
fn a_server_that_does_not_read_razor_is_not_asked_about_its_members() {
    with_each(&[ROSLYN], |sandbox, script| {
        sandbox.write("Api/Page.razor", "<p>@clicks</p>\n@code { int clicks; }\n");
        let mut mcp = loaded(sandbox);
        let answer = mcp.call("find_referencing_symbols", json!({ "name_path": "Page/clicks" }));
        assert_holds(&answer, "does not read Api/Page.razor");
        assert_holds(&answer, "unverified, by name only:\nApi/Page.razor");
        let refusal = mcp.error("rename_symbol", json!({ "name_path": "Page/clicks", "new_name": "taps" }));
        assert_holds(&refusal, "cannot rename there");
        assert!(script.received("textDocument/didOpen").is_empty());
    });
}

#[test]
fn a_change_to_a_solution_project_or_shared_props_restarts_the_server() {
    with_each(&[ROSLYN, CSHARP_LS], |sandbox, script| {
        sandbox.write("Directory.Build.props", "<Project></Project>");
        let mut mcp = loaded(sandbox);
        for (starts, file) in (2..).zip(["Shop.sln", "Core/Core.csproj", "Directory.Build.props"]) {
            sandbox.write(file, sandbox.read(file) + "\n");
            assert_complete(&uses_of_find(&mut mcp), &USES);
            assert_eq!(script.starts(), starts, "{file}");
        }
    });
}

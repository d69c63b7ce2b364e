//! `symbridge setup`.

use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks};

fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = crate::sandbox(files).with_files(&[("Order.cs", "class Order { }")]);
    let user = sandbox.outside().join("user");
    sandbox.with_env("HOME", user)
}

#[track_caller]
fn set_up(sandbox: &Sandbox, client: &str) -> String {
    let output = sandbox.run(&["setup", "--client", client]);
    assert_eq!(output.code, Some(0), "{output:?}");
    output.stdout
}

#[test]
fn what_is_written_for_each_client_starts_a_working_server() {
    for client in ["claude-code", "vscode", "cursor", "gemini", "claude-desktop"] {
        // There it would be the real user's file.
        if cfg!(windows) && client == "claude-desktop" {
            continue;
        }
        let sandbox = sandbox(&[]);
        let said = set_up(&sandbox, client);
        let file = said.lines().filter_map(|line| line.strip_prefix("Wrote ")).next_back().unwrap();
        let config: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let entry = &config[if client == "vscode" { "servers" } else { "mcpServers" }]["symbridge"];
        let program = entry["command"].as_str().unwrap();
        let is_shared = client != "claude-desktop";
        assert_eq!(program == "symbridge", is_shared);
        assert_eq!(said.contains("on PATH"), is_shared);
        assert_eq!(sandbox.read(file).contains("symbridge-test"), !is_shared);
        let mut command = if is_shared { sandbox.command(&[]) } else { sandbox.other_command(program) };
        for argument in entry["args"].as_array().unwrap() {
            command.arg(argument.as_str().unwrap().replace("${workspaceFolder}", sandbox.root.to_str().unwrap()));
        }
        // These two start a server in the project.
        if !["claude-code", "gemini"].contains(&client) {
            command.current_dir(sandbox.outside());
        }
        let mut mcp = Mcp::connect(command);
        assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Order" })), "1 match");
        assert_eq!(mcp.try_call("list_dir", json!({})).is_error, client != "claude-desktop");
        assert_holds(&sandbox.read(".symbridge/project.yml"), "- csharp");
    }
}

#[test]
fn comments_other_entries_and_the_users_own_choices_stay() {
    let json = "\u{feff}{\r\n\t// mine\r\n\t\"servers\": {\r\n\t\t\"other\": { \"command\": \"x\" }, /* too */\r\n\t},\r\n}\r\n";
    let toml = "# mine\nmodel = 'x'  # too\n\n[mcp_servers.other]\ncommand = \"x\"\n";
    for (client, file, before) in [("vscode", ".vscode/mcp.json", json), ("codex", ".codex/config.toml", toml)] {
        let sandbox = sandbox(&[(file, before)]);
        set_up(&sandbox, client);
        let after = sandbox.read(file);
        before.lines().for_each(|line| assert_holds(&after, line));
        assert_eq!(after.matches('\n').count() == after.matches("\r\n").count(), client == "vscode", "{after:?}");

        let own = after.replace("\"serve\"", "\"serve\", \"--read-only\"");
        assert_ne!(own, after);
        sandbox.write(file, &own);
        assert_lacks(&set_up(&sandbox, client), "Wrote");
        assert_eq!(sandbox.read(file), own);
    }
}

#[test]
fn a_file_that_cannot_be_read_or_an_entry_of_the_users_own_stops_everything() {
    for (client, file, text) in [
        ("cursor", ".cursor/mcp.json", "{\n\"mcpServers\": {"),
        ("cursor", ".cursor/mcp.json", "{ \"mcpServers\": [] }"),
        (
            "cursor",
            ".cursor/mcp.json",
            r#"{ "mcpServers": { "symbridge": { "command": "docker", "args": ["run"] } } }"#,
        ),
        ("codex", ".codex/config.toml", "[mcp_servers.symbridge]\nurl = 'http://localhost:1/mcp'"),
        ("codex", ".codex/config.toml", "a = 1\n[mcp_servers"),
    ] {
        let sandbox = sandbox(&[(file, text)]);
        let output = sandbox.run(&["setup", "--client", "gemini", "--client", client]);
        assert_holds(&output.stderr, "Nothing was written");
        assert_eq!((output.code, &*sandbox.read(file), sandbox.root.read_dir().unwrap().count()), (Some(1), text, 2));
    }
}

#[test]
fn print_writes_nothing_and_serenas_settings_are_not_hidden() {
    let sandbox = sandbox(&[(".serena/project.yml", "language: csharp"), (".mcp.json", "{ \"key\": \"secret\" }")]);
    let printed = sandbox.run(&["setup", "--client", "claude-code", "--print"]).stdout;
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap().as_object().unwrap().len(), 1);
    assert_lacks(&sandbox.read(".mcp.json"), "symbridge");
    set_up(&sandbox, "claude-code");
    assert!(!sandbox.root.join(".symbridge").exists());
}

#[test]
#[cfg(unix)]
fn in_an_entry_only_the_paths_of_this_machine_change() {
    let json = "{ \"mcpServers\": { \"symbridge\": { \"command\": \"symbridge\", \"args\": [\n\"serve\", // why\n\"--project\", \"PATH\",\n\"--read-only\" // too\n] } } }";
    let toml = "[mcp_servers.symbridge]\ncommand = 'symbridge'\nargs = [\n'serve', # why\n'--project=PATH', # too\n]\n";
    for (client, file, text, subfolder) in [
        ("cursor", ".cursor/mcp.json", json, "\"${workspaceFolder}/api\""),
        ("claude-code", ".mcp.json", json, "\"api\""),
        ("codex", ".codex/config.toml", toml, "--project=api"),
    ] {
        for path in ["${workspaceFolder}/web", "/moved/away", "ROOT", "ROOT/api"] {
            let sandbox = sandbox(&[]);
            let root = sandbox.root.to_str().unwrap();
            sandbox.write(file, text.replace("PATH", &path.replace("ROOT", root)));
            assert_eq!(set_up(&sandbox, client).contains("no longer for /moved/away"), path == "/moved/away");
            let after = sandbox.read(file);
            assert!(after.contains(" why\n") && after.contains(" too\n") && !after.contains(root), "{after}");
            match path {
                "ROOT/api" => assert_holds(&after, subfolder),
                "ROOT" | "/moved/away" => assert_eq!(after.contains("--project"), client == "cursor", "{after}"),
                _ => assert_holds(&after, path),
            }
            assert_lacks(&set_up(&sandbox, client), "Wrote");
        }
    }
}

#[test]
fn codex_is_told_to_wait_for_a_test_run_unless_the_user_has_chosen() {
    let own = "[mcp_servers.symbridge]\ncommand = 'symbridge'\nargs = ['serve']\ntool_timeout_sec = 5\n";
    for (before, expected) in [("", "tool_timeout_sec = 660"), (own, own)] {
        let sandbox = sandbox(&[(".codex/config.toml", before)]);
        set_up(&sandbox, "codex");
        assert_holds(&sandbox.read(".codex/config.toml"), expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_packaged_claude_desktop_gets_its_entry_in_the_packages_folder() {
    let file = "../user/.local/share/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    let sandbox = sandbox(&[(file, "{}")]);
    set_up(&sandbox, "claude-desktop");
    assert_holds(&sandbox.read(file), "symbridge");
}

#[test]
#[cfg(unix)]
fn the_home_folder_is_refused() {
    let sandbox = sandbox(&[("../user/.codex/config.toml", "")]);
    assert_holds(&sandbox.run(&["setup", "../user", "--client", "codex"]).stderr, "the home folder is not a project");
    assert_eq!(sandbox.read("../user/.codex/config.toml"), "");
}

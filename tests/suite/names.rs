//! What users' programs and configurations depend on, and the pages that describe it.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds};

use crate::sandbox;

fn in_checkout(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap().replace("\r\n", "\n")
}

/// A line for `command` with its flags, and the same for each command below it.
fn commands(sandbox: &Sandbox, command: &[&str]) -> Vec<String> {
    let help = sandbox.run(&[command, &["-h"]].concat()).stdout;
    let section = |heading: &str| {
        let lines = help.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty());
        lines.filter_map(|line| line.split_whitespace().find(|word| !word.ends_with(','))).collect::<Vec<_>>()
    };
    let flags = section("Options:").into_iter().filter(|it| it.starts_with("--") && *it != "--help");
    let own = [&["symbridge"], command, &flags.collect::<Vec<_>>()].concat().join(" ");
    let below = section("Commands:").into_iter().filter(|name| *name != "help");
    std::iter::once(own).chain(below.flat_map(|name| commands(sandbox, &[command, &[name]].concat()))).collect()
}

fn parameters(schema: &Value) -> String {
    let describe = |(name, property): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let inner = property.get("items").unwrap_or(property);
        let detail = match (inner["enum"].as_array(), inner.get("properties")) {
            (Some(values), _) => format!("={}", Vec::from_iter(values.iter().filter_map(Value::as_str)).join("|")),
            (None, Some(_)) => format!("({})", parameters(inner)),
            (None, None) => String::new(),
        };
        format!("{name}{}{detail}", if is_required { "!" } else { "" })
    };
    Vec::from_iter(BTreeSet::from_iter(schema["properties"].as_object().unwrap().iter().map(describe))).join(" ")
}

fn fields(value: &Value) -> String {
    let describe = |(name, value): (&String, &Value)| match value[0].is_object() {
        true => format!("{name}({})", fields(&value[0])),
        false => name.clone(),
    };
    Vec::from_iter(BTreeSet::from_iter(value.as_object().unwrap().iter().map(describe))).join(" ")
}

/// A released name stays, so `names.txt` may only grow. `!` marks what is required.
#[test]
fn every_public_name_is_pinned() {
    let sandbox = sandbox(&[]).with_hosts();
    let (mut mcp, mut lines) = (sandbox.serve(), commands(&sandbox, &[]));
    for tool in mcp.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        lines.push(format!("tool {}({})", tool["name"].as_str().unwrap(), parameters(&tool["inputSchema"])));
    }
    for prompt in mcp.request("prompts/list", json!({}))["result"]["prompts"].as_array().unwrap() {
        let arguments = prompt["arguments"].as_array().unwrap().iter().filter_map(|it| it["name"].as_str());
        lines.push(format!("prompt {}({})", prompt["name"].as_str().unwrap(), Vec::from_iter(arguments).join(" ")));
    }
    for command in [&["call", "list_dir", "--project", "."][..], &["doctor"], &["status"]] {
        let printed = serde_json::from_str(&sandbox.run(&[command, &["--json"]].concat()).stdout).unwrap();
        lines.push(format!("json {}({})", command[0], fields(&printed)));
    }
    let actual = lines.join("\n") + "\n";
    if std::env::var_os("UPDATE_NAMES").is_some() {
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("suite/names.txt"), &actual).unwrap();
    }
    assert_eq!(actual, in_checkout("tests/suite/names.txt"), "if names were only added, set UPDATE_NAMES=1");
}

#[test]
fn every_command_and_flag_is_documented() {
    let page = in_checkout("docs/commands.md");
    for line in commands(&sandbox(&[]), &[]) {
        line.split(' ').for_each(|word| assert_holds(&page, word));
    }
}

#[test]
fn the_serena_set_has_serena_dotnets_38_tools() {
    let sandbox = sandbox(&[]);
    let mut mcp = symbridge_tests::Mcp::connect(sandbox.command(&["serve", "--tools", "serena"]));
    assert_eq!(mcp.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 38);
    assert_holds(&mcp.call("initial_instructions", json!({})), "find_symbol");
}

#[test]
fn completions_offer_only_public_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox(&[]).run(&["completions", shell]).stdout;
        assert!(script.contains("confirm-writes") && !script.contains("detach"), "{shell}");
    }
}

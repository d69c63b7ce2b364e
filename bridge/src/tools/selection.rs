//! Which tools a client is offered, by `--tools` and `--read-only`.

use symbridge_base::error::{Code, Result, did_you_mean};
use symbridge_base::policy::Policy;

use super::registry::{Descriptor, all};
use crate::client::Client;
use crate::tool_set::ToolSet;

/// The tools that `--tools serena` offers: those that Serena.DotNet, another MCP server, has under the same names.
const SERENA_TOOLS: &[&str] = &[
    "read_file",
    "create_text_file",
    "list_dir",
    "find_file",
    "search_for_pattern",
    "find_symbol",
    "get_symbols_overview",
    "find_referencing_symbols",
    "replace_symbol_body",
    "insert_before_symbol",
    "insert_after_symbol",
    "rename_symbol",
    "safe_delete_symbol",
    "insert_at_line",
    "replace_lines",
    "delete_lines",
    "replace_content",
    "read_memory",
    "write_memory",
    "list_memories",
    "delete_memory",
    "rename_memory",
    "edit_memory",
    "activate_project",
    "get_current_config",
    "set_active_solution",
    "clear_active_solution",
    "remove_project",
    "list_queryable_projects",
    "query_project",
    "warm_language_server",
    "get_language_server_status",
    "restart_language_server",
    "kill_language_server",
    "check_onboarding_performed",
    "onboarding",
    "initial_instructions",
    "execute_shell_command",
];

/// Reads the value of `--tools`: names of sets and tools, separated by commas.
///
/// `navigate,read_file` is just those. If the first name has a sign, as in `+files,-run_tests`, the names change the
/// default selection.
pub(crate) fn parse(selection: &str) -> Result<ToolSet, String> {
    let items: Vec<&str> = selection.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    let starts_from_default = items.first().is_none_or(|first| first.starts_with(['+', '-']));
    let mut chosen = if starts_from_default { tools_named("default") } else { Vec::new() };

    for item in items {
        let name = item.trim_start_matches(['+', '-']);
        let named = tools_named(name);
        if named.is_empty() {
            return Err(unknown_name(name));
        }
        if item.starts_with('-') {
            chosen.retain(|tool| !named.contains(tool));
        } else {
            chosen.extend(named);
        }
    }

    // Tools are listed in the registry's order, whatever order they were named in.
    let mut names = tools_named("all");
    names.retain(|name| chosen.contains(name));
    Ok(ToolSet::new(names))
}

pub(crate) fn everything() -> ToolSet {
    ToolSet::new(tools_named("all"))
}

/// Those of `tools` that a client with `policy` may be offered.
pub(crate) fn allowed_by(policy: Policy, tools: &ToolSet) -> ToolSet {
    let allowed = descriptors(tools).filter(|tool| !is_forbidden(policy, tool));
    ToolSet::new(allowed.map(|tool| tool.name).collect())
}

pub(crate) fn descriptors(tools: &ToolSet) -> impl Iterator<Item = &'static Descriptor> {
    all().iter().filter(|tool| tools.has(tool.name))
}

/// The tool called `name` if `client` may call it, and otherwise an error that says why not.
pub(super) fn find_offered(client: &Client, name: &str) -> Result<&'static Descriptor> {
    let tool = find_known(&client.tools, name)?;
    if is_forbidden(client.policy, tool) {
        let message = format!("{name} writes, and symbridge runs with --read-only. Ask the user to change that");
        return Err(Code::Refused.error(message));
    }
    if !client.tools.has(name) {
        return Err(Code::NotFound.error(format!(
            "{name} is not enabled. Start symbridge with --tools +{name}, or add it to the list there"
        )));
    }
    Ok(tool)
}

/// The tool called `name`. If there is none, the error suggests those that are `offered`.
pub(crate) fn find_known(offered: &ToolSet, name: &str) -> Result<&'static Descriptor> {
    if let Some(tool) = all().iter().find(|tool| tool.name == name) {
        return Ok(tool);
    }
    let suggestion = did_you_mean(name, offered.names().iter().copied());
    let names = offered.names().join(", ");
    Err(Code::NotFound.error(format!("there is no tool {name:?}.{suggestion} The tools are: {names}")))
}

fn is_forbidden(policy: Policy, tool: &Descriptor) -> bool {
    policy.is_read_only && tool.writes()
}

/// The tools that one word of `--tools` stands for.
fn tools_named(word: &str) -> Vec<&'static str> {
    let mut names = Vec::new();
    for tool in all() {
        let is_meant = match word {
            "all" => true,
            "default" => tool.is_default,
            "serena" => SERENA_TOOLS.contains(&tool.name),
            _ => word == tool.name || word == tool.set.name(),
        };
        if is_meant {
            names.push(tool.name);
        }
    }
    names
}

fn unknown_name(name: &str) -> String {
    let mut known = Vec::new();
    for tool in all() {
        known.extend([tool.name, tool.set.name()]);
    }
    known.extend(["all", "default", "serena"]);
    format!("there is no tool or set {name:?}.{} `symbridge tools --tools all` lists them", did_you_mean(name, known))
}

use serde_json::Value;

use super::{Failure, process};
use crate::tools::{Descriptor, ToolSet};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Sets and tools to list, comma-separated; +name and -name change the default; `all` is everything
    #[arg(long, value_name = "SETS", default_value = "default", value_parser = ToolSet::parse, allow_hyphen_values = true)]
    tools: ToolSet,
    /// Print the full reference, as Markdown
    #[arg(long)]
    markdown: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let describe = if arguments.markdown { reference } else { summary };
    arguments.tools.iter().try_for_each(|tool| process::print(&describe(tool)))
}

fn summary(tool: &Descriptor) -> String {
    let purpose = tool.description.split([':', '.', '(']).next().unwrap_or_default().trim_end();
    format!("{:<28}{:<11}{purpose}", tool.name, tool.set.name())
}

fn reference(tool: &Descriptor) -> String {
    let rows = parameter_rows(tool, &tool.public_schema().into(), "");
    let table = if rows.is_empty() { "" } else { "\n| Parameter | Type | Meaning |\n|---|---|---|\n" };
    format!("### {}\n\nSet `{}`. {}\n{table}{}", tool.name, tool.set.name(), tool.description, rows.concat())
}

/// With those of the objects in a list, as `edits[].op`.
fn parameter_rows(tool: &Descriptor, schema: &Value, prefix: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let aliases = tool.aliases.iter().filter(|(_, it)| it == name && prefix.is_empty());
        let aliases: String = aliases.map(|(alias, _)| format!(" or `{alias}`")).collect();
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
        let choices = property["enum"].as_array().map(|all| all.iter().filter_map(Value::as_str).collect::<Vec<_>>());
        let kind = choices.map_or_else(
            || property["type"].as_str().unwrap_or_default().into(),
            |it| format!("`{}`", it.join("`, `")),
        );
        let required = if is_required { ", required" } else { "" };
        let meaning = property["description"].as_str().unwrap_or_default().replace('\\', "\\\\").replace('*', "\\*");
        rows.push(format!("| `{prefix}{name}`{aliases} | {kind}{required} | {meaning} |\n"));
        rows.extend(parameter_rows(tool, &property["items"], &format!("{name}[].")));
    }
    rows
}

//! `symbridge tools`, which lists the tools or prints their reference.

use serde_json::Value;

use super::{Failure, process};
use crate::tool_set::ToolSet;
use crate::tools::{Descriptor, selection};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Sets and tools to list, comma-separated; +name and -name change the default; `all` is everything
    #[arg(long, value_name = "SETS", default_value = "default", value_parser = selection::parse, allow_hyphen_values = true)]
    tools: ToolSet,
    /// Print the full reference, as Markdown
    #[arg(long)]
    markdown: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<(), Failure> {
    for tool in selection::descriptors(&arguments.tools) {
        let text = if arguments.markdown { reference(tool) } else { summary(tool) };
        process::print(&text)?;
    }
    Ok(())
}

/// One line: the tool's name, its set and the first clause of its description.
fn summary(tool: &Descriptor) -> String {
    let purpose = tool.description.split([':', '.', '(']).next().unwrap_or_default().trim_end();
    format!("{:<28}{:<11}{purpose}", tool.name, tool.set.name())
}

/// The tool's section of `docs/tools.md`.
fn reference(tool: &Descriptor) -> String {
    let rows = parameter_rows(tool, &tool.public_schema().into(), "");
    let table_head = if rows.is_empty() { "" } else { "\n| Parameter | Type | Meaning |\n|---|---|---|\n" };
    format!("### {}\n\nSet `{}`. {}\n{table_head}{rows}", tool.name, tool.set.name(), tool.description)
}

/// A table row for each property of `schema`. The fields of a list's items follow the list, as `edits[].op`.
fn parameter_rows(tool: &Descriptor, schema: &Value, prefix: &str) -> String {
    let mut rows = String::new();
    let Some(properties) = schema["properties"].as_object() else { return rows };
    for (name, property) in properties {
        let mut spellings = format!("`{prefix}{name}`");
        for (alias, own_name) in tool.aliases {
            // Aliases are shown only in the rows of the tool's own parameters, and not in those such as `edits[].op`.
            if own_name == name && prefix.is_empty() {
                spellings += &format!(" or `{alias}`");
            }
        }
        let mut kind = type_of(property);
        if schema["required"].as_array().is_some_and(|required| required.contains(&name.as_str().into())) {
            kind += ", required";
        }
        let description = property["description"].as_str().unwrap_or_default();
        let as_markdown = description.replace('\\', "\\\\").replace('*', "\\*");

        rows += &format!("| {spellings} | {kind} | {as_markdown} |\n");
        rows += &parameter_rows(tool, &property["items"], &format!("{name}[]."));
    }
    rows
}

/// The name of a parameter's type, or its choices if it has a fixed set.
fn type_of(property: &Value) -> String {
    let Some(choices) = property["enum"].as_array() else {
        return property["type"].as_str().unwrap_or_default().to_owned();
    };
    let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
    format!("`{}`", choices.join("`, `"))
}

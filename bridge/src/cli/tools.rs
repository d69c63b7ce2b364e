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
    let schema = serde_json::Value::from(tool.public_schema());
    let mut lines = vec![format!("### {}\n\nSet `{}`. {}\n", tool.name, tool.set.name(), tool.description)];
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if lines.len() == 1 {
            lines.push("| Parameter | Type | Meaning |\n|---|---|---|".into());
        }
        let aliases: String =
            tool.aliases.iter().filter(|(_, it)| it == name).map(|(alias, _)| format!(" or `{alias}`")).collect();
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
        let (kind, required) =
            (property["type"].as_str().unwrap_or_default(), if is_required { ", required" } else { "" });
        let meaning = property["description"].as_str().unwrap_or_default().replace('\\', "\\\\").replace('*', "\\*");
        lines.push(format!("| `{name}`{aliases} | {kind}{required} | {meaning} |"));
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}

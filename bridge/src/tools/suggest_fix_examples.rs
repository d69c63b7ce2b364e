//! Help with a diagnostic that no fix removes.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, list};
use symbridge_dotnet::examples::{Example, Examples, Wanted, examples};

use super::diagnostics::Where;
use super::{Call, Effect, Set, Tool};
use crate::render::problems::problem_row;

const MAX_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 200;

pub(super) struct SuggestFixExamples;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// As list_diagnostics prints it, such as CS8602.
    id: String,
    #[serde(flatten)]
    place: Where,
    /// Of the occurrence to start from, in the file relative_path. By default the first.
    #[schemars(range(min = 1))]
    line: Option<u32>,
    /// Most examples.
    #[serde(default = "three")]
    #[schemars(range(min = 1, max = 20))]
    limit: usize,
}

fn three() -> usize {
    3
}

impl Tool for SuggestFixExamples {
    const NAME: &str = "suggest_fix_examples";
    const SET: Set = Set::Refactor;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "For a C# diagnostic that apply_fixes cannot remove: its message and help link, and \
        code of the same shape in this solution on which it does not fire, to model the fix on.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, Arguments { id, place, line, limit }: Arguments) -> Result<String> {
        let query = call.query().await?;
        let place = place.place(&query)?;
        if id.trim().is_empty() {
            return Err(Code::InvalidArgument.error("id is empty. list_diagnostics shows the ids"));
        } else if line.is_some() && !place.is_file {
            return Err(Code::InvalidArgument.error("line is one file's. Give that file as relative_path"));
        }
        let found = examples(&query, &Wanted { id: id.trim().to_owned(), place, line, limit }).await?;
        let Examples { problem, resemblance, help_link, has_fix, examples, candidates, coverage } = found;
        let shape = crate::render::examples::resemblance(&resemblance);
        let header = format!(
            "{} without {}, of {} with {shape} {coverage}",
            plural(examples.len(), "example"),
            problem.code,
            plural(candidates, "other place")
        );
        let fix = if has_fix { "The server has a fix for it: use apply_fixes" } else { "The server has no fix for it" };
        let help = help_link.map_or("It names no help page".into(), |link| format!("Help: {link}"));
        let text = list(&format!("{header}\n{fix}. {help}\nit fires here:"), vec![problem_row(&problem)], 1);
        let rows: Vec<Row> = examples.iter().map(row).collect();
        Ok(if rows.is_empty() { text } else { list(&format!("{text}\nand not here:"), rows, examples.len()) })
    }
}

fn row(example: &Example) -> Row {
    let numbered = example.lines.iter().take(MAX_LINES).zip(example.first_line + 1..).map(|(code, number)| {
        let mark = if number == example.line + 1 { "" } else { "-" };
        format!("  {number}{mark} {}", code.chars().take(MAX_LINE_CHARS).collect::<String>()).trim_end().to_owned()
    });
    Row::under(&example.path, numbered.collect::<Vec<_>>().join("\n"))
}

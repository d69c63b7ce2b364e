//! Defines `suggest_fix_examples`, which helps with a diagnostic that no fix removes.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_dotnet::examples::{Example, Wanted, examples};

use super::diagnostics::Where;
use super::{Call, Effect, Set, Tool};
use crate::results::checks::{FixExample, FixExamples};
use crate::results::problems::Diagnostic;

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
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = 20))]
    limit: usize,
}

fn default_limit() -> usize {
    3
}

impl Tool for SuggestFixExamples {
    const NAME: &str = "suggest_fix_examples";
    const SET: Set = Set::Refactor;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "For a C# diagnostic that apply_fixes cannot remove: its message and help link, and \
        code of the same shape in this solution on which it does not fire, to model the fix on.";

    type Arguments = Arguments;
    type Output = FixExamples;

    async fn call(call: Call, Arguments { id, place, line, limit }: Arguments) -> Result<FixExamples> {
        let query = call.query().await?;
        let place = place.resolve(&query)?;
        let id = id.trim().to_owned();
        if id.is_empty() {
            return Err(Code::InvalidArgument.error("id is empty. list_diagnostics shows the ids"));
        }
        if line.is_some() && !place.is_file {
            return Err(Code::InvalidArgument.error("line is one file's. Give that file as relative_path"));
        }

        let found = examples(&query, &Wanted { id, place, line, limit }).await?;
        Ok(FixExamples {
            diagnostic: Diagnostic::of(&found.problem),
            has_fix: found.has_fix,
            help_link: found.help_link,
            resemblance: found.resemblance,
            similar_places: found.candidates,
            coverage: found.coverage,
            rows: found.examples.iter().map(shortened).collect(),
        })
    }
}

/// Keeps the start of an example's first lines.
fn shortened(example: &Example) -> FixExample {
    let mut lines: Vec<String> = Vec::new();
    for line in example.lines.iter().take(MAX_LINES) {
        lines.push(line.chars().take(MAX_LINE_CHARS).collect());
    }
    FixExample {
        path: example.path.clone(),
        line: example.line + 1,
        start_line: example.first_line + 1,
        code: lines.join("\n"),
    }
}

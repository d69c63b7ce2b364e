//! What `symbridge guard` asks the host. No client is offered it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_cache::index::Document;
use symbridge_cache::text::Source;
use symbridge_verify::{EditedFile, check_saved_file};
use symbridge_workspace::Query;

use super::{Call, Effect, Set, Tool};
use crate::job::Job;
use crate::render::problems::problem_list;

pub(super) struct Guard;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Arguments {
    file: String,
    /// `None` for a new file.
    before: Option<String>,
    /// What the text from before is, such as "this edit".
    since: String,
}

/// Its answer is empty unless the file's present text has errors that `before` did not.
pub(crate) fn job(file: &str, before: Option<String>, since: &str) -> Job {
    Job::new(Guard::NAME, serde_json::json!(Arguments { file: file.into(), before, since: since.into() }))
}

impl Tool for Guard {
    const NAME: &str = "guard";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Report the errors that an edit by another tool has introduced.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, Arguments { file, before, since }: Arguments) -> Result<String> {
        let query = call.query().await?;
        let read = move |query: &Query| {
            let after = query.workspace.read(&query.workspace.place(&file)?.path)?;
            let document = |text: String| {
                let source = Source::new(text.trim_start_matches('\u{feff}').to_owned());
                Document::unsaved(after.path.clone(), after.grammar, source.into())
            };
            Ok(EditedFile { path: after.path.clone(), before: before.map(document), after: Some(after), bytes: None })
        };
        let file = query.blocking(read).await?;
        let Some(verdict) = check_saved_file(&query, &file).await.filter(|it| !it.introduced.is_empty()) else {
            return Ok(String::new());
        };
        let errors = verdict.introduced;
        let mut header =
            format!("symbridge: {} since {since} of {}", plural(errors.len(), "new compile error"), file.path);
        header
            .extend((!verdict.gaps.is_empty()).then_some(" (partial: there may be more; check_compilation lists all)"));
        Ok(problem_list(&header, &errors))
    }
}

//! Defines what `symbridge guard` asks the host. No client is offered this tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::Source;
use symbridge_verify::{EditedFile, check_saved_file, finish_later};
use symbridge_workspace::Query;

use super::{Call, Effect, Set, Tool};
use crate::job::Job;
use crate::results::checks::GuardResult;
use crate::results::problems::VerdictReport;

pub(super) const NAME: &str = "guard";

pub(super) struct Guard;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Arguments {
    file: String,
    /// The text before the edit. A new file has none.
    before: Option<String>,
    /// What the text from before is, such as "this edit".
    since: String,
}

/// Returns the job that checks `file`. Its answer is empty unless the file's present text has errors that `before` did not.
pub(crate) fn job(file: &str, before: Option<String>, since: &str) -> Job {
    Job::new(Guard::NAME, serde_json::json!(Arguments { file: file.into(), before, since: since.into() }))
}

impl Tool for Guard {
    const NAME: &str = NAME;
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Report the errors that an edit by another tool has introduced.";

    type Arguments = Arguments;
    type Output = GuardResult;

    async fn call(call: Call, Arguments { file, before, since }: Arguments) -> Result<GuardResult> {
        let query = call.query().await?;
        let edited = query.blocking(move |query| edited_file(query, &file, before)).await?;
        // There is no verdict if the check would have to start a language server. If it is only short of time, it goes
        // on after this call, and a later answer brings its verdict.
        let mut verdict = check_saved_file(&query, &edited).await;
        if let Some(verdict) = &mut verdict {
            finish_later(&query, format!("your edit of {}", edited.path), std::slice::from_ref(&edited), None, verdict);
        }
        Ok(GuardResult { path: edited.path, since, verdict: verdict.as_ref().map(VerdictReport::of) })
    }
}

/// Pairs the file on disk with its earlier text. Blocks.
fn edited_file(query: &Query, typed_path: &str, earlier_text: Option<String>) -> Result<EditedFile> {
    let path = query.workspace.place(typed_path)?.path;
    let after = query.workspace.read(&path)?;
    let mut before = None;
    if let Some(text) = earlier_text {
        // A file that is read from disk has lost its byte order mark too.
        let source = Source::new(text.trim_start_matches('\u{feff}').to_owned());
        before = Some(Document::unsaved(after.path.clone(), after.grammar, source.into()));
    }
    Ok(EditedFile { path: after.path.clone(), before, after: Some(after), bytes: None })
}

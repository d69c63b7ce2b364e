use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_graph::Overlay;
use symbridge_insight::snapshots::{changes, delete, load, names, now, open, present, save};
use symbridge_workspace::Query;

use super::review_changes::{Limits, view_of};
use super::{Call, Effect, Set, Tool};

pub(super) struct Snapshot;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What to do.
    action: Action,
    /// The snapshot to save, delete, or compare from.
    #[serde(default)]
    name: String,
    /// For diff: the snapshot to compare with. Default: the files as they are.
    #[serde(default)]
    to: String,
    #[serde(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Save,
    List,
    Diff,
    Delete,
}

impl Tool for Snapshot {
    const NAME: &str = "snapshot";
    const SET: Set = Set::Audit;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str = "Save the project's sources under a name, outside the project, and later compare them as \
        review_changes does. It needs no git.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, Arguments { action, name, to, limits }: Arguments) -> Result<String> {
        let (query, name, to) = (call.query().await?, name.trim().to_owned(), to.trim().to_owned());
        match action {
            _ if !to.is_empty() && action != Action::Diff => {
                Err(Code::InvalidArgument.error("to goes only with diff. Leave it out"))
            }
            Action::Save => {
                let work = move |query: &Query| {
                    let state = present(&query.workspace)?;
                    save(&query.workspace, &name, &state)
                        .map(|()| format!("saved {} as {name}", plural(state.len(), "file")))
                };
                query.blocking(work).await
            }
            Action::List => query.blocking(move |query| list(query, &limits)).await,
            Action::Delete if call.client.policy.is_read_only => {
                Err(Code::Refused
                    .error("symbridge was started with --read-only. Start it without, to delete a snapshot"))
            }
            Action::Delete => {
                call.require_consent(|| format!("Delete the snapshot {name}?"))?;
                {
                    query
                        .blocking(move |query| delete(&query.workspace, &name).map(|()| format!("deleted {name}")))
                        .await
                }
            }
            Action::Diff => diff(&query, name, to, limits).await,
        }
    }
}

fn list(query: &Query, limits: &Limits) -> Result<String> {
    let age = |seconds: u64| match seconds / 60 {
        minutes @ ..120 => plural(minutes as usize, "minute"),
        minutes @ ..2880 => plural(minutes as usize / 60, "hour"),
        minutes => plural(minutes as usize / 1440, "day"),
    };
    let row = |name: &String| match open(&query.workspace, name) {
        Ok((it, _)) => Row::plain(format!(
            "  {name}: {}, {} ago",
            plural(it.files, "file"),
            age(now().saturating_sub(it.saved_at))
        )),
        Err(error) => Row::plain(format!("  {name}: {}", error.message)),
    };
    let rows: Vec<Row> = names(&query.workspace).iter().map(row).collect();
    limits.budget.page(&plural(rows.len(), "snapshot"), rows)
}

async fn diff(query: &Query, name: String, to: String, limits: Limits) -> Result<String> {
    let since = if to.is_empty() { format!(" since {name}") } else { format!(" from {name} to {to}") };
    let compare = move |query: &Query| {
        let workspace = &query.workspace;
        let (before, on_disk) = (load(workspace, &name)?, present(workspace)?);
        if to.is_empty() {
            return Ok((changes(query, &before, &on_disk)?, Overlay::default()));
        }
        let after = load(workspace, &to)?;
        Ok((changes(query, &before, &after)?, view_of(changes(query, &after, &on_disk)?)))
    };
    let (files, view) = query.blocking(compare).await?;
    match limits.listing(files.iter().map(|it| &it.path).collect(), &since)? {
        Some(listing) => Ok(listing),
        None => limits.review(query, files, view, &since).await,
    }
}

//! `snapshot` saves, lists, compares and deletes copies of the project's sources.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_graph::Overlay;
use symbridge_insight::diff::versions::FileVersions;
use symbridge_insight::snapshots;
use symbridge_workspace::{Query, Workspace};

use super::paging::Tokens;
use super::reviewing::{Limits, list_files, review_files, state_before};
use super::{Call, Effect, Set, Tool};
use crate::results::review::{Comparison, ReviewResult};
use crate::results::snapshots::{SnapshotCount, SnapshotResult, SnapshotRow};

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
    type Output = SnapshotResult;

    async fn call(call: Call, Arguments { action, name, to, limits }: Arguments) -> Result<SnapshotResult> {
        let query = call.query().await?;
        let name = name.trim().to_owned();
        let to = Some(to.trim().to_owned()).filter(|to| !to.is_empty());
        if to.is_some() && action != Action::Diff {
            return Err(Code::InvalidArgument.error("to goes only with diff. Leave it out"));
        }

        match action {
            Action::Save => query.blocking(move |query| save(query, name)).await,
            Action::List => query.blocking(move |query| list(&query.workspace, &limits.budget)).await,
            Action::Delete => delete(&call, &query, name).await,
            Action::Diff => {
                let review = diff(&query, Comparison { base: name, head: to }, limits).await?;
                Ok(SnapshotResult::Diff(Box::new(review)))
            }
        }
    }
}

fn save(query: &Query, name: String) -> Result<SnapshotResult> {
    let state = snapshots::current_state(query)?;
    snapshots::save(&query.workspace, &name, &state)?;
    Ok(SnapshotResult::Saved { name, files: state.len() })
}

fn list(workspace: &Workspace, budget: &Tokens) -> Result<SnapshotResult> {
    let names = Vec::from_iter(snapshots::names(workspace));
    let summary = SnapshotCount { snapshots: names.len() };
    let listing = budget.request().list(summary, names.len(), |position| Ok(row(workspace, &names[position])))?;
    Ok(SnapshotResult::List(listing))
}

fn row(workspace: &Workspace, name: &str) -> SnapshotRow {
    match snapshots::open(workspace, name) {
        Ok((header, _)) => {
            let age_seconds = snapshots::now().saturating_sub(header.saved_at);
            SnapshotRow::Snapshot { name: name.to_owned(), files: header.files, age_seconds }
        }
        Err(error) => SnapshotRow::Unreadable { name: name.to_owned(), message: error.message },
    }
}

async fn delete(call: &Call, query: &Query, name: String) -> Result<SnapshotResult> {
    // The dispatcher lets this tool run in read-only mode, as its other actions destroy nothing.
    if call.client.policy.is_read_only {
        let message = "symbridge was started with --read-only. Start it without, to delete a snapshot";
        return Err(Code::Refused.error(message));
    }
    call.require_consent(|| format!("Delete the snapshot {name}?"))?;
    let work = move |query: &Query| {
        snapshots::delete(&query.workspace, &name)?;
        Ok(SnapshotResult::Deleted { name })
    };
    query.blocking(work).await
}

async fn diff(query: &Query, comparison: Comparison, limits: Limits) -> Result<ReviewResult> {
    let states = comparison.clone();
    let (files, head) = query.blocking(move |query| compare(query, &states)).await?;
    if !limits.allows_review_of(files.len()) {
        let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
        return list_files(comparison, &paths, &limits);
    }
    review_files(query, comparison, files, head, limits).await
}

/// The files that differ between the two states, and the later state as an overlay on the disk. This blocks.
fn compare(query: &Query, comparison: &Comparison) -> Result<(Vec<FileVersions>, Overlay)> {
    let before = snapshots::load(&query.workspace, &comparison.base)?;
    let on_disk = snapshots::current_state(query)?;
    let Some(head) = &comparison.head else {
        return Ok((snapshots::changes(query, &before, &on_disk)?, Overlay::default()));
    };
    let after = snapshots::load(&query.workspace, head)?;
    // Users and tests are sought in the later snapshot, so its files that differ from the disk's make the overlay.
    let files = snapshots::changes(query, &before, &after)?;
    Ok((files, state_before(snapshots::changes(query, &after, &on_disk)?)))
}

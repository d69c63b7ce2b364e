//! This module checks a planned change and then writes it, previews it or refuses it. Every tool that writes ends here.

mod hard_links;
mod journal;
pub(crate) mod load;
pub(crate) mod lock;
mod placeholders;
pub(crate) mod recovery;
mod step;

use serde::Serialize;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_verify::{EditedFile, Level, Verdict, check_edit};
use symbridge_workspace::{Query, Workspace};

use self::lock::WriteLock;
use crate::change::{Change, Direction};
use crate::history::History;
use crate::remarks::Wording;

/// Says what is to be done with a change.
#[derive(Clone, Copy, Debug)]
pub struct WriteRequest {
    pub direction: Direction,
    /// Whether the change is only checked and kept, and not written.
    pub is_preview: bool,
    /// Whether it is written despite new errors and objections.
    pub allows_errors: bool,
}

/// Says what was done with a change.
pub struct WriteOutcome {
    /// The change as it goes in the request's direction.
    pub change: Change,
    pub verdict: Verdict,
    pub status: WriteStatus,
    /// Whether it would be refused without `allow_errors`.
    pub needs_allow_errors: bool,
}

/// Says whether a change was written. It is kept in the history in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteStatus {
    Written,
    Previewed,
    Refused,
}

/// Takes the write lock, and only then a view of the files, so that no other write can outdate the view.
pub async fn begin_write(query: Query) -> Result<(WriteLock, Query)> {
    let waiting = WriteLock::acquire(&query.workspace, query.share_of_time(0.5));
    let lock = query.reporting(waiting, || "waiting for another write".into()).await?;
    let catch_up = move |query: &Query| {
        recovery::recover_locked(&query.workspace, &lock)?;
        query.workspace.refresh();
        Ok(lock)
    };
    let lock = query.blocking(catch_up).await?;
    Ok((lock, query))
}

/// Checks `change`, keeps it in the history if it is new, and writes it if that is wanted and allowed.
pub async fn write_change(
    query: &Query,
    lock: WriteLock,
    change: Change,
    request: WriteRequest,
    wording: Wording,
) -> Result<WriteOutcome> {
    let (mut change, files) =
        query.blocking(move |query| prepare(&query.workspace, &change, request.direction)).await?;

    // Some time is left for the write itself, so that its answer is never a timeout.
    let mut verdict = check_edit(&query.shortened(0.9), &files, change.check_level, change.renamed.as_ref()).await?;
    if !change.objections.is_empty() {
        verdict.gaps.push(Gap::Objections);
    }
    // What a compiler has refused must not slip through later, when no server happens to be running.
    if verdict.was_compiled && !verdict.introduced.is_empty() {
        change.check_level = Level::Compile;
    }

    let needs_allow_errors = !change.objections.is_empty() || has_blocking_errors(&change, &verdict, request.direction);
    let status = if request.is_preview {
        WriteStatus::Previewed
    } else if needs_allow_errors && !request.allows_errors {
        WriteStatus::Refused
    } else {
        WriteStatus::Written
    };

    // This owns the lock, and goes on to its end even if the call is cancelled meanwhile.
    let finish = move |query: &Query| {
        if change.id.is_empty() {
            History::of(&query.workspace).keep(&mut change, wording)?;
        }
        if status == WriteStatus::Written {
            journal::commit(&query.workspace, &lock, &change, request.direction)?;
        }
        Ok(WriteOutcome { change, verdict, status, needs_allow_errors })
    };
    query.blocking(finish).await
}

/// Returns the change as it goes in `direction`, and its files for checking. Fails if it must not be written, whatever
/// the verdict. Blocks.
fn prepare(workspace: &Workspace, change: &Change, direction: Direction) -> Result<(Change, Vec<EditedFile>)> {
    let mut change = change.directed(direction);
    if change.id.is_empty() {
        hard_links::add_other_names(workspace, &mut change)?;
    }
    journal::check_writable(workspace, &change)?;
    journal::check_unchanged(workspace.root(), &change)?;

    let files = change.edited_files(workspace);
    if direction == Direction::Apply {
        placeholders::check_no_marker_added(&files)?;
        placeholders::check_no_undecoded_text_copied(&change, workspace.settings().encoding)?;
    }
    Ok((change, files))
}

fn has_blocking_errors(change: &Change, verdict: &Verdict, direction: Direction) -> bool {
    match direction {
        Direction::Apply => !verdict.introduced.is_empty(),
        // An undo brings back the old errors of its own files, and should.
        Direction::Undo => {
            verdict.introduced.iter().any(|error| change.files.iter().all(|file| file.path != error.path))
        }
    }
}

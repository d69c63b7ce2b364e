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
use symbridge_cache::text::RelPath;
use symbridge_verify::{EditedFile, Level, Verdict, check_edit, finish_later};
use symbridge_workspace::{Query, Workspace};

use self::lock::WriteLock;
use crate::change::{Change, Direction};
use crate::history::History;
use crate::imports::unused::{emptied_files, without_unused};
use crate::remarks::{Note, Wording};

/// The share of a call's time that it may spend waiting for another write. The rest is for planning and checking.
const SHARE_FOR_LOCK: f64 = 0.5;
/// The share of the remaining time that the check gets. The rest is for the write, so that it never ends in a timeout.
const SHARE_FOR_CHECK: f64 = 0.9;

/// Says what is to be done with a change.
#[derive(Clone, Copy, Debug)]
pub struct WriteRequest {
    pub direction: Direction,
    /// Whether the change is only checked and saved in the history, and the project's files stay as they are.
    pub is_preview: bool,
    /// Whether it is written despite new errors and objections.
    pub allows_errors: bool,
}

/// Says what was done with a change.
pub struct WriteOutcome {
    /// The change, with its id. For an undo, the `before` and `after` of its files are swapped.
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

/// Takes the write lock, recovers from any write that a crash interrupted, and refreshes the index.
///
/// The refresh comes last, so that no other write can change the files between it and the planning of the change.
pub async fn begin_write(query: Query) -> Result<(WriteLock, Query)> {
    let waiting = WriteLock::acquire(&query.workspace, query.share_of_time(SHARE_FOR_LOCK));
    let lock = query.reporting(waiting, || "waiting for another write".into()).await?;
    let catch_up = move |query: &Query| {
        recovery::recover_locked(&query.workspace, &lock)?;
        query.workspace.refresh();
        Ok(lock)
    };
    let lock = query.blocking(catch_up).await?;
    Ok((lock, query))
}

/// Checks `change`, saves it in the history if it is new, and writes it if that is wanted and allowed.
///
/// The history stores the change's notes and objections as sentences, which `wording` makes.
pub async fn write_change(
    query: &Query,
    lock: WriteLock,
    change: Change,
    request: WriteRequest,
    wording: Wording,
) -> Result<WriteOutcome> {
    let check_query = query.shortened(SHARE_FOR_CHECK);
    let mut checked = prepare_and_check(&check_query, change, request.direction).await?;
    if checked.change.is_new() {
        checked = drop_unused_imports(&check_query, checked).await?;
        let paths = emptied_files(&checked.files);
        if !paths.is_empty() {
            checked.change.notes.push(Note::OnlyImportsLeft { paths });
        }
    }

    let Checked { mut change, files, mut verdict } = checked;
    // A change with objections is never `clean`.
    if !change.objections.is_empty() {
        verdict.gaps.push(Gap::Objections);
    }
    let has_errors = has_blocking_errors(&change, &verdict, request.direction);
    // `apply_change` checks a change again, at the level that the history has for it. At `Level::Auto`, a change that a
    // compiler has refused would pass if the next check ran out of time. So its level is raised to `Compile`,
    // which may use all of the call's time. One that is written anyway keeps its level, so that its undo is quick.
    let is_written_anyway = request.allows_errors && !request.is_preview;
    let is_held_back = has_errors && verdict.was_compiled && !is_written_anyway;
    let must_raise_level = is_held_back && change.check_level != Level::Compile;

    let needs_allow_errors = !change.objections.is_empty() || has_errors;
    let status = if request.is_preview {
        WriteStatus::Previewed
    } else if needs_allow_errors && !request.allows_errors {
        WriteStatus::Refused
    } else {
        WriteStatus::Written
    };

    // This closure owns the lock, and goes on to its end even if the call is cancelled meanwhile.
    let finish = move |query: &Query| {
        let history = History::of(&query.workspace);
        if must_raise_level {
            change.check_level = Level::Compile;
        }
        if change.is_new() {
            history.keep(&mut change, wording)?;
        } else if must_raise_level {
            history.set_check_level(&change.id, change.check_level, wording)?;
        }
        if status == WriteStatus::Written {
            journal::commit(&query.workspace, &lock, &change, request.direction)?;
            let subject = match request.direction {
                Direction::Apply => format!("change {}", change.id),
                Direction::Undo => format!("the undoing of change {}", change.id),
            };
            finish_later(query, subject, &files, change.renamed.as_ref(), &mut verdict);
        }
        Ok(WriteOutcome { change, verdict, status, needs_allow_errors })
    };
    query.blocking(finish).await
}

/// A change as it would be written, with its files as documents and the verdict on them.
struct Checked {
    change: Change,
    files: Vec<EditedFile>,
    verdict: Verdict,
}

async fn prepare_and_check(query: &Query, change: Change, direction: Direction) -> Result<Checked> {
    let (change, files) = query.blocking(move |query| prepare(&query.workspace, &change, direction)).await?;
    let verdict = check_edit(query, &files, change.check_level, change.renamed.as_ref()).await?;
    Ok(Checked { change, files, verdict })
}

/// Takes out the imports that the compiler has called unused, and checks the change again.
async fn drop_unused_imports(query: &Query, first: Checked) -> Result<Checked> {
    let tidy = move |query: &Query| {
        Ok((without_unused(&query.workspace, &first.change, &first.files, &first.verdict)?, first))
    };
    let (tidied, first) = query.blocking(tidy).await?;
    let Some(tidied) = tidied else { return Ok(first) };

    // The first check's errors must not get lost because the second runs out of time.
    let check_level = first.change.check_level;
    let mut second =
        prepare_and_check(query, Change { check_level: Level::Compile, ..tidied }, Direction::Apply).await?;
    second.change.check_level = check_level;
    // An import that seems unused can be needed in another configuration, which the second check then shows.
    let is_no_worse = second.verdict.was_compiled && second.verdict.introduced.len() <= first.verdict.introduced.len();
    Ok(if is_no_worse { second } else { first })
}

/// Returns the change to write, which for an undo is the reverse of `change`, and its files as documents for the check.
/// Fails for the reasons that `allow_errors` cannot overrule, such as a read-only file. Blocks.
fn prepare(workspace: &Workspace, change: &Change, direction: Direction) -> Result<(Change, Vec<EditedFile>)> {
    let mut change = change.directed(direction);
    // A change from the history had its hard links added before it was saved.
    if change.is_new() {
        hard_links::add_other_names(workspace, &mut change)?;
    }
    journal::check_writable(workspace, &change)?;
    journal::check_unchanged(workspace.root(), &change)?;

    let files = change.edited_files(workspace);
    // An undo only restores bytes that the files once had, so it cannot put a placeholder in place of real text.
    if direction == Direction::Apply {
        placeholders::check_no_redaction_added(&files)?;
        placeholders::check_no_undecoded_text_copied(&change, workspace.settings().encoding)?;
    }
    Ok((change, files))
}

/// Whether `verdict` has new errors for which the write is refused.
fn has_blocking_errors(change: &Change, verdict: &Verdict, direction: Direction) -> bool {
    match direction {
        Direction::Apply => !verdict.introduced.is_empty(),
        // Undoing a fix brings back the error that was fixed, so errors in the restored files are allowed. An error in
        // any other file means that later work depends on the change.
        Direction::Undo => {
            let is_restored = |path: &RelPath| change.files.iter().any(|file| file.path == *path);
            verdict.introduced.iter().any(|error| !is_restored(&error.path))
        }
    }
}

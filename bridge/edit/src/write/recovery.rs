//! This module settles a write whose process has died: it takes the write back, or reports how its files stand.
//!
//! The write is taken back only if its files are exactly as the crash left them. If anyone has worked on one since, no
//! source is touched, and the next answer says how to finish or undo the write.

use std::fmt::Display;
use std::path::Path;

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_workspace::Workspace;
use symbridge_workspace::worktrees::head_moved_at;

use super::journal::{self, NAMED_FILES};
use super::lock::WriteLock;
use super::step::Step;
use crate::change::{Change, Direction, DiskState, FileChange, read_content};
use crate::history::{History, Pending};
use crate::remarks::Note;

/// Settles an interrupted write, or only reports it if `is_read_only`. It does nothing while a live process holds the
/// write lock. Blocks.
pub fn recover(workspace: &Workspace, is_read_only: bool) {
    let history = History::of(workspace);
    if !history.has_pending() {
        return;
    }
    let Ok(Some(lock)) = WriteLock::try_acquire(workspace) else { return };

    if is_read_only {
        // The write may have ended just before the lock was taken.
        if history.has_pending() {
            let notice = "a write was interrupted, so files may be half changed. A client that may write settles that";
            notify(workspace, notice.into());
        }
    } else if let Err(error) = recover_locked(workspace, &lock) {
        notify(workspace, error.message);
    }
}

/// Settles an interrupted write, if there is one. Blocks.
pub(super) fn recover_locked(workspace: &Workspace, _lock: &WriteLock) -> Result<()> {
    let root = workspace.root();
    let history = History::of(workspace);
    if !history.has_pending() {
        return Ok(());
    }
    let pending = history.pending().map_err(|error| stuck(&history, error.message))?;
    let direction = pending.direction;
    let change = history.load(&pending.id).map_err(|error| stuck(&history, error.message))?.directed(direction);
    let steps = Step::all(root, &change);

    let undoing = if direction == Direction::Undo { "undoing " } else { "" };
    let interruption = format!("{undoing}change {} was interrupted", change.id);
    let how_to_repeat = format!("To make it ({}) after all: {}", change.title, call_for(&change, direction));
    let notice = match change.disk_state(root) {
        DiskState::After => format!("{interruption}, but all of its files hold its result"),
        DiskState::Before => format!("{interruption}, and none of it is written. {how_to_repeat}"),
        DiskState::Neither if is_as_the_crash_left_it(root, &steps, &pending, &history.pending_file()) => {
            // The restored files get the present time. Otherwise the output of a build of the half-written files would
            // be newer than they are, and would seem up to date.
            let time = history.begin_pending(&change.id, direction).map_err(|error| stuck(&history, error))?;
            journal::take_back(&steps, steps.len(), time).map_err(|error| stuck(&history, error))?;
            format!("{interruption} and has been taken back. {how_to_repeat}")
        }
        DiskState::Neither => {
            notify(workspace, format!("{interruption}. {}", describe_half_done(&change, &steps, direction)));
            journal::clean_up(root, &change, &steps);
            return history.set_aside(&change.id).map_err(|error| stuck(&history, error));
        }
    };

    notify(workspace, notice);
    journal::clean_up(root, &change, &steps);
    history.end_pending();
    Ok(())
}

/// Returns a new change that finishes the half-written change `interrupted`, or for an undo takes it back. It leaves
/// out the files that someone has edited since, which hold neither the old text nor the new. Blocks.
pub(super) fn rest_of(root: &Path, interrupted: &Change, direction: Direction) -> Result<Change> {
    let mut change = interrupted.directed(direction);
    let mut files = Vec::new();
    let mut spared = Vec::new();
    for step in Step::all(root, &change) {
        match step.disk_state() {
            DiskState::After => {}
            DiskState::Before => files.push(step.file.clone()),
            DiskState::Neither => match read_content(&step.file.path.under(root)) {
                // The mixed content is from our own interrupted overwrite, and so may be replaced.
                Ok(before) if step.is_torn() => files.push(FileChange { before, ..step.file.clone() }),
                _ => spared.push(step.file.path.clone()),
            },
        }
    }

    if files.is_empty() {
        return Err(Code::Conflict.error(format!(
            "of change {}, nothing is left to write but later work in {}. Check that by hand",
            change.id,
            listed(&spared, NAMED_FILES)
        )));
    }
    if !spared.is_empty() {
        change.notes.push(Note::SparedLaterWork { paths: spared });
    }
    let verb = if direction == Direction::Undo { "take back" } else { "finish" };
    Ok(Change { id: String::new(), title: format!("{verb} change {}", change.id), files, ..change })
}

/// Whether nobody has worked on the write's files since it began.
fn is_as_the_crash_left_it(root: &Path, steps: &[Step<'_>], pending: &Pending, pending_file: &Path) -> bool {
    // Version 1 of the journal does not say when the write began. The journal and the staged files were made before any
    // source was replaced, so the latest of their times is used instead.
    let time_of_last_own_file = || {
        let journal_time = pending_file.metadata().and_then(|metadata| metadata.modified()).ok();
        steps.iter().filter_map(Step::staged_at).chain(journal_time).max()
    };
    let Some(began) = pending.began.or_else(time_of_last_own_file) else { return false };

    // Whoever has committed the half-written files may have built on them.
    let has_head_moved = head_moved_at(root).is_some_and(|moved| moved > began);
    !has_head_moved && steps.iter().all(|step| step.is_untouched_since(began))
}

/// Says which files of a half-written change are in which state, and how to go on.
fn describe_half_done(change: &Change, steps: &[Step<'_>], direction: Direction) -> String {
    let mut written = Vec::new();
    let mut not_written = Vec::new();
    let mut with_other_text = Vec::new();
    for step in steps {
        match step.disk_state() {
            DiskState::After => written.push(&step.file.path),
            DiskState::Before => not_written.push(&step.file.path),
            DiskState::Neither => with_other_text.push(&step.file.path),
        }
    }

    let mut groups = Vec::new();
    for (paths, label) in [(written, "written"), (not_written, "not written"), (with_other_text, "with other text")] {
        if !paths.is_empty() {
            groups.push(format!("{} {label} ({})", plural(paths.len(), "file"), listed(&paths, NAMED_FILES)));
        }
    }
    let opposite = if direction == Direction::Apply { Direction::Undo } else { Direction::Apply };
    format!(
        "There has been other work since, so its files were left as they are: {}. To finish it: {}. To take it back: {}",
        groups.join(", "),
        call_for(change, direction),
        call_for(change, opposite)
    )
}

/// Returns the tool call that writes `change` in `direction`.
fn call_for(change: &Change, direction: Direction) -> String {
    let undo = if direction == Direction::Undo { " undo=true" } else { "" };
    format!("apply_change id={}{undo}", change.id)
}

/// Leaves `notice` for the next answer, and for the status.
fn notify(workspace: &Workspace, notice: String) {
    // If the notice cannot be saved, as on a full disk, the status still shows it.
    let _ = History::of(workspace).leave_notice(&notice);
    workspace.warn(notice);
}

/// Returns the error for a recovery that has failed. Every write fails with it for as long as the cause remains.
fn stuck(history: &History, cause: impl Display) -> Error {
    Code::Unavailable.error(format!(
        "an interrupted write cannot be taken back: {cause}. Check the project's files, then delete {}",
        history.pending_file().display()
    ))
}

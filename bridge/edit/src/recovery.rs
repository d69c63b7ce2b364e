//! What becomes of a write whose process has died.
//!
//! It is taken back only if its files are exactly as the crash left them. If anyone has worked on
//! one since, no source is touched, and the next answer says how to finish or undo the write.

use std::path::Path;

use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_workspace::Workspace;
use symbridge_workspace::worktrees::head_moved_at;

use crate::change::{Change, Direction, DiskState, FileChange};
use crate::history::Pending;
use crate::journal::NAMED_FILES;
use crate::lock::WriteLock;
use crate::step::Step;
use crate::{History, change, journal};

/// Does nothing while a live process holds the lock. Blocks.
pub fn recover(workspace: &Workspace, is_read_only: bool) {
    if !History::of(workspace).has_pending() {
        return;
    }
    let Ok(Some(lock)) = WriteLock::try_acquire(workspace) else { return };
    if is_read_only {
        // The write may have ended just before the lock was taken.
        if History::of(workspace).has_pending() {
            tell(
                workspace,
                "a write was interrupted, so files may be half changed. A client that may write settles that".into(),
            );
        }
    } else if let Err(error) = recover_locked(workspace, &lock) {
        tell(workspace, error.message);
    }
}

pub(crate) fn recover_locked(workspace: &Workspace, _: &WriteLock) -> Result<()> {
    let root = workspace.root();
    let history = &History::of(workspace);
    if !history.has_pending() {
        return Ok(());
    }
    let stuck = |cause: String| {
        Code::Unavailable.error(format!(
            "an interrupted write cannot be taken back: {cause}. Check the project's files, then delete {}",
            history.pending_file().display()
        ))
    };
    let pending = history.pending().map_err(|error| stuck(error.message))?;
    let change = history.load(&pending.id).map_err(|error| stuck(error.message))?.directed(pending.direction);
    let steps = Step::all(root, &change);
    let undoing = if pending.direction == Direction::Undo { "undoing " } else { "" };
    let what = format!("{undoing}change {} was interrupted", change.id);
    let again = format!("To make it ({}) after all: {}", change.title, call_for(&change, pending.direction));

    let notice = match change.disk_state(root) {
        DiskState::After => format!("{what}, but all of its files hold its result"),
        DiskState::Before => format!("{what}, and none of it is written. {again}"),
        DiskState::Neither if is_as_left(root, &steps, &pending, &history.pending_file()) => {
            // The restored files get a new time, or a build of the half-written ones would count as newer.
            let time = history.begin(&change.id, pending.direction).map_err(|error| stuck(error.to_string()))?;
            journal::take_back(&steps, steps.len(), time).map_err(|error| stuck(error.to_string()))?;
            format!("{what} and has been taken back. {again}")
        }
        DiskState::Neither => {
            tell(workspace, format!("{what}. {}", describe_half_done(&change, &steps, pending.direction)));
            journal::tidy(root, &change, &steps);
            return history.set_aside(&change.id).map_err(|error| stuck(error.to_string()));
        }
    };
    tell(workspace, notice);
    journal::tidy(root, &change, &steps);
    history.end();
    Ok(())
}

fn is_as_left(root: &Path, steps: &[Step<'_>], pending: &Pending, pending_file: &Path) -> bool {
    // Version 1 has no time. It made its own files before it replaced any source, so the last of those tells.
    let last_own_file = || {
        let noted_at = pending_file.metadata().and_then(|it| it.modified()).ok();
        steps.iter().filter_map(Step::staged_at).chain(noted_at).max()
    };
    let Some(began) = pending.began.or_else(last_own_file) else { return false };
    // Whoever has committed the half-written files may have built on them.
    let has_head_moved = head_moved_at(root).is_some_and(|moved| moved > began);
    !has_head_moved && steps.iter().all(|step| step.is_untouched_since(began))
}

fn describe_half_done(change: &Change, steps: &[Step<'_>], direction: Direction) -> String {
    let standings: Vec<DiskState> = steps.iter().map(Step::disk_state).collect();
    let mut groups = Vec::new();
    for (standing, label) in
        [(DiskState::After, "written"), (DiskState::Before, "not written"), (DiskState::Neither, "with other text")]
    {
        let paths: Vec<_> =
            steps.iter().zip(&standings).filter(|(_, it)| **it == standing).map(|(step, _)| &step.file.path).collect();
        if !paths.is_empty() {
            groups.push(format!("{} {label} ({})", plural(paths.len(), "file"), listed(&paths, NAMED_FILES)));
        }
    }
    let back = if direction == Direction::Apply { Direction::Undo } else { Direction::Apply };
    format!(
        "There has been other work since, so its files were left as they are: {}. To finish it: {}. To take it back: {}",
        groups.join(", "),
        call_for(change, direction),
        call_for(change, back)
    )
}

fn call_for(change: &Change, direction: Direction) -> String {
    format!("apply_change id={}{}", change.id, if direction == Direction::Undo { " undo=true" } else { "" })
}

fn tell(workspace: &Workspace, notice: String) {
    // On a full disk, the status still has it.
    let _ = History::of(workspace).leave_notice(&notice);
    workspace.warn(notice);
}

/// A new change that brings a half-written one to its end in `direction`. It spares files with other text. Blocks.
pub(crate) fn rest_of(root: &Path, interrupted: &Change, direction: Direction) -> Result<Change> {
    let change = interrupted.directed(direction);
    let mut files = Vec::new();
    let mut spared = Vec::new();
    for step in Step::all(root, &change) {
        match step.disk_state() {
            DiskState::After => {}
            DiskState::Before => files.push(step.file.clone()),
            DiskState::Neither => match change::read_content(&step.file.path.under(root)) {
                Ok(before) if step.is_torn() => files.push(FileChange { before, ..step.file.clone() }),
                _ => spared.push(step.file.path.clone()),
            },
        }
    }
    let id = &change.id;
    let mut about = change.clone();
    let later_work = listed(&spared, NAMED_FILES);
    if files.is_empty() {
        return Err(Code::Conflict.error(format!(
            "of change {id}, nothing is left to write but later work in {later_work}. Check that by hand"
        )));
    }
    if !spared.is_empty() {
        about.notes.push(crate::Note::SparedLaterWork { paths: spared });
    }
    about.title = format!("{} change {id}", if direction == Direction::Undo { "take back" } else { "finish" });
    Ok(Change { id: String::new(), files, ..about })
}

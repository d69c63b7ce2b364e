//! Puts a change on disk, in all of its files or in none.
//!
//! The journal names the change first. Then each new content is staged beside its file, and only
//! when all are there do they take the files' places. A write that fails is taken back at once. One
//! whose process dies is left to [`super::recovery`].

use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use symbridge_base::durable;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;

use crate::History;
use crate::change::{Change, Direction, DiskState, FileChange};
use crate::lock::WriteLock;
use crate::step::Step;

pub(crate) const NAMED_FILES: usize = 5;

/// `change` has been kept, and already goes in `direction`. Blocks.
pub(crate) fn commit(workspace: &Workspace, _: &WriteLock, change: &Change, direction: Direction) -> Result<()> {
    let root = workspace.root();
    let history = &History::of(workspace);
    check_writable(workspace, change)?;
    let began = history.begin(&change.id, direction).map_err(|error| history.unwritable(&error))?;
    let mut steps = Step::all(root, change);
    let mut result = stage(change, &steps, began).and_then(|()| check_unchanged(root, change));
    // Only a file that is overwritten can still run out of room, and taking back the others would need more.
    steps.sort_by_cached_key(|step| !step.overwrites());
    for (number, step) in steps.iter().enumerate() {
        if result.is_ok()
            && let Err(error) = step.take(began)
        {
            take_back(&steps, number + 1, began).map_err(|error| half_way(change, &error))?;
            result = Err(unwritten(change, step, &error));
        }
    }
    tidy(root, change, &steps);
    // A staged file that could not be removed is left to the next recovery.
    if steps.iter().all(|step| step.staged_at().is_none()) {
        history.end();
    }
    result
}

fn stage(change: &Change, steps: &[Step<'_>], began: SystemTime) -> Result<()> {
    for step in steps {
        step.stage(began).map_err(|error| unwritten(change, step, &error))?;
    }
    Ok(())
}

fn unwritten(change: &Change, step: &Step<'_>, error: &io::Error) -> Error {
    Code::Unavailable.error(format!(
        "{} cannot be written: {error}. Nothing was changed; when that is put right, call apply_change with id={}",
        step.file.path, change.id
    ))
}

fn half_way(change: &Change, error: &io::Error) -> Error {
    Code::Unavailable.error(format!(
        "change {} failed half way, and taking it back failed too: {error}. Put that right; the next answer says how the files stand",
        change.id
    ))
}

/// Restores the files of the first `begun` steps, and gives them `time`.
pub(crate) fn take_back(steps: &[Step<'_>], begun: usize, time: SystemTime) -> io::Result<()> {
    // That frees the room which the old contents need.
    for step in steps {
        if step.file.after.is_some() {
            step.remove_staged()?;
        }
    }
    for step in &steps[..begun] {
        step.take_back(time)?;
    }
    Ok(())
}

/// Removes what was staged, and the folders that were made for the change if they are empty now. Makes the rest last.
pub(crate) fn tidy(root: &Path, change: &Change, steps: &[Step<'_>]) {
    for step in steps {
        // One that stays makes the write no less whole.
        let _ = step.remove_staged();
    }
    for folder in change.new_folders.iter().rev().map(|it| RelPath::parse(it)) {
        if !folder.is_outside() {
            let _ = fs::remove_dir(folder.under(root));
        }
    }
    let mut folders: Vec<_> = change.files.iter().map(|file| file.path.parent()).collect();
    folders.dedup();
    for folder in folders {
        durable::sync_folder(&folder.under(root));
    }
}

pub(crate) fn check_unchanged(root: &Path, change: &Change) -> Result<()> {
    moved_on(root, change).map_or(Ok(()), |files| {
        Err(Code::Conflict
            .error(format!("{files} changed meanwhile, so nothing was written. Read again and repeat the edit")))
    })
}

pub(crate) fn moved_on(root: &Path, change: &Change) -> Option<String> {
    let others = change.files.iter().filter(|file| file.disk_state(root) != DiskState::Before);
    let paths: Vec<_> = others.map(|file| &file.path).collect();
    (!paths.is_empty()).then(|| listed(&paths, NAMED_FILES))
}

/// A rename would replace a read-only file without a word, and a kept path may lead elsewhere by now.
pub(crate) fn check_writable(workspace: &Workspace, change: &Change) -> Result<()> {
    for FileChange { path, .. } in &change.files {
        if workspace.destination(path)? != *path {
            return Err(Code::Conflict.error(format!("{path} now leads to another file. Make the edit anew")));
        }
        if path.under(workspace.root()).metadata().is_ok_and(|it| it.permissions().readonly()) {
            return Err(
                Code::Refused.error(format!("{path} is read-only, so nothing was written. Make it writable first"))
            );
        }
    }
    Ok(())
}

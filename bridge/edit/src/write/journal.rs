//! This module puts a change on disk, in all of its files or in none.
//!
//! The journal names the change first. Then each new content is staged beside its file, and only when all are there do
//! they take the files' places. A write that fails is taken back at once. One whose process dies is left to
//! [`super::recovery`].

use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use symbridge_base::durable;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;

use super::lock::WriteLock;
use super::step::Step;
use crate::change::{Change, Direction, DiskState, FileChange};
use crate::history::History;

/// How many files a message names.
pub(super) const NAMED_FILES: usize = 5;

/// Replaces each file's `before` with its `after`. The change must be in the history. Blocks.
///
/// For an undo, the caller has reversed `change` already. `direction` only goes into the journal, so that recovery can
/// reverse the saved change in the same way.
pub(super) fn commit(workspace: &Workspace, _lock: &WriteLock, change: &Change, direction: Direction) -> Result<()> {
    let root = workspace.root();
    let history = History::of(workspace);
    check_writable(workspace, change)?;
    let began = history.begin_pending(&change.id, direction).map_err(|error| history.unwritable(&error))?;

    let mut steps = Step::all(root, change);
    // The files are compared once more after staging, which is the last moment at which nothing has been replaced.
    let mut result = stage_all(change, &steps, began).and_then(|()| check_unchanged(root, change));

    // The files that are overwritten in place go first (`false` sorts first). Only an overwrite can still find the disk
    // full, and restoring files that had been replaced before it would need yet more room.
    steps.sort_by_cached_key(|step| !step.overwrites());
    if result.is_ok() {
        for (number, step) in steps.iter().enumerate() {
            if let Err(error) = step.apply(began) {
                // The failed step is taken back with the earlier ones, since an overwrite can fail half way. If that fails too, the
                // journal and the staged files stay as they are, for recovery.
                take_back(&steps, number + 1, began).map_err(|error| stuck_half_way(change, &error))?;
                result = Err(not_written(change, step, &error));
                break;
            }
        }
    }

    clean_up(root, change, &steps);
    // A staged file that could not be removed is left to the next recovery.
    if steps.iter().all(|step| step.staged_at().is_none()) {
        history.end_pending();
    }
    result
}

fn stage_all(change: &Change, steps: &[Step<'_>], began: SystemTime) -> Result<()> {
    for step in steps {
        step.stage(began).map_err(|error| not_written(change, step, &error))?;
    }
    Ok(())
}

/// Restores the files of the first `begun` steps, with `time` as their time of modification.
pub(super) fn take_back(steps: &[Step<'_>], begun: usize, time: SystemTime) -> io::Result<()> {
    // Removing the new contents frees the room that the old ones need. A deleted file's staged copy is its old content.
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

/// Removes what was staged, and the folders that the change has made or left, if they are empty. Then it flushes the
/// folders of the changed files, so that the renames survive a power failure.
pub(super) fn clean_up(root: &Path, change: &Change, steps: &[Step<'_>]) {
    for step in steps {
        // The sources are right even if a staged file stays, so that is no reason to fail.
        let _ = step.remove_staged();
    }
    for folder in change.passing_folders.iter().rev() {
        let folder = RelPath::parse(folder);
        // The names may have been read from the history's file, so they are not trusted to be in the project.
        if !folder.is_outside() {
            // This fails, as it should, for a folder that holds anything.
            let _ = fs::remove_dir(folder.under(root));
        }
    }

    let mut folders: Vec<RelPath> = change.files.iter().map(|file| file.path.parent()).collect();
    folders.dedup();
    for folder in folders {
        durable::sync_folder(&folder.under(root));
    }
}

/// Fails unless every file on disk is as the change expects to find it.
pub(super) fn check_unchanged(root: &Path, change: &Change) -> Result<()> {
    let Some(files) = name_changed_files(root, change) else { return Ok(()) };
    let problem = format!("{files} changed meanwhile, so nothing was written");
    Err(Code::Conflict.error(format!("{problem}. Read again and repeat the edit")))
}

/// Names the files that are not as the change expects to find them, if there are any.
pub(super) fn name_changed_files(root: &Path, change: &Change) -> Option<String> {
    let changed = change.files.iter().filter(|file| file.disk_state(root) != DiskState::Before);
    let paths: Vec<&RelPath> = changed.map(|file| &file.path).collect();
    if paths.is_empty() { None } else { Some(listed(&paths, NAMED_FILES)) }
}

/// Fails if any of the change's files may not be replaced.
pub(super) fn check_writable(workspace: &Workspace, change: &Change) -> Result<()> {
    for FileChange { path, .. } in &change.files {
        // A link may have been put in the path since the change was kept.
        if workspace.destination(path)? != *path {
            return Err(Code::Conflict.error(format!("{path} now leads to another file. Make the edit anew")));
        }
        // A rename would replace a read-only file without a word.
        if path.under(workspace.root()).metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            let problem = format!("{path} is read-only, so nothing was written");
            return Err(Code::Refused.error(format!("{problem}. Make it writable first")));
        }
    }
    Ok(())
}

fn not_written(change: &Change, step: &Step<'_>, error: &io::Error) -> Error {
    Code::Unavailable.error(format!(
        "{} cannot be written: {error}. Nothing was changed; when that is put right, call apply_change with id={}",
        step.file.path, change.id
    ))
}

fn stuck_half_way(change: &Change, error: &io::Error) -> Error {
    Code::Unavailable.error(format!(
        "change {} failed half way, and taking it back failed too: {error}. \
         Put that right; the next answer says how the files stand",
        change.id
    ))
}

//! Puts a change on disk, in all of its files or in none.
//!
//! The journal names the change first. Then each new content is written beside its file, and only
//! when all are there do they take the files' places. A write that stops anywhere short of the
//! last of those is taken back, at once or by the next process to open the project.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::change::{Change, Direction, FileChange, Standing};
use super::lock::WriteLock;
use crate::durable;
use crate::error::{Code, Result};
use crate::render::listed;
use crate::workspace::Workspace;

const NAMED_FILES: usize = 5;

/// `change` has been kept, and already goes in `direction`. Blocks.
pub(super) fn commit(workspace: &Workspace, _: &WriteLock, change: &Change, direction: Direction) -> Result<()> {
    let (root, history) = (workspace.root(), &workspace.history);
    check_writable(workspace, change)?;
    history.begin(&change.id, direction).map_err(|error| history.unwritable(&error))?;
    let failed = |file: &FileChange, error: io::Error| {
        Code::Unavailable.error(format!(
            "{} cannot be written: {error}. Nothing was changed; when that is put right, call apply_change with id={}",
            file.path, change.id
        ))
    };
    let files = || change.files.iter().zip(staged_files(root, change));
    let write = || {
        files().try_for_each(|(file, staged)| stage(root, file, &staged).map_err(|error| failed(file, error)))?;
        check_unchanged(root, change)?;
        files().try_for_each(|(file, staged)| put_in_place(root, file, &staged).map_err(|error| failed(file, error)))
    };
    let result = write();
    if result.is_err() {
        take_back(root, change).map_err(|error| {
            Code::Unavailable.error(format!("change {} failed half way, and taking it back failed too: {error}. Put that right; the next call then restores the files", change.id))
        })?;
    }
    tidy(root, change);
    history.end();
    result
}

/// Finishes with a write that a dead process left, unless a live one holds the lock. Blocks.
pub(crate) fn recover(workspace: &Workspace) {
    if workspace.history.has_pending()
        && let Ok(Some(lock)) = WriteLock::try_acquire(workspace)
        && let Err(error) = recover_locked(workspace, &lock)
    {
        workspace.warn(error.message);
    }
}

pub(super) fn recover_locked(workspace: &Workspace, _: &WriteLock) -> Result<()> {
    let (root, history) = (workspace.root(), &workspace.history);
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
    let change = history.load(&pending.id).map_err(|error| stuck(error.message))?.going(pending.direction);
    let is_unfinished = staged_files(root, &change).any(|staged| staged.exists())
        || change.files.iter().any(|file| file.standing(root) == Standing::Before);
    if is_unfinished {
        take_back(root, &change).map_err(|error| stuck(error.to_string()))?;
        let later = moved_on(root, &change).map(|files| format!(", except in {files}, which changed again since"));
        workspace.warn(format!(
            "change {} was interrupted and has been taken back{}",
            change.id,
            later.unwrap_or_default()
        ));
    }
    tidy(root, &change);
    history.end();
    Ok(())
}

pub(super) fn check_unchanged(root: &Path, change: &Change) -> Result<()> {
    moved_on(root, change).map_or(Ok(()), |files| {
        Err(Code::Conflict
            .error(format!("{files} changed meanwhile, so nothing was written. Read again and repeat the edit")))
    })
}

pub(super) fn moved_on(root: &Path, change: &Change) -> Option<String> {
    let others = change.files.iter().filter(|file| file.standing(root) != Standing::Before);
    let paths: Vec<_> = others.map(|file| &file.path).collect();
    (!paths.is_empty()).then(|| listed(&paths, NAMED_FILES))
}

/// A rename would replace a read-only file without a word, and a kept path may lead elsewhere by now.
pub(super) fn check_writable(workspace: &Workspace, change: &Change) -> Result<()> {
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

fn staged_files(root: &Path, change: &Change) -> impl Iterator<Item = PathBuf> {
    let staged = |(number, file): (usize, &FileChange)| {
        file.path.under(root).with_file_name(format!(".symbridge-{}-{number}.tmp", change.id))
    };
    change.files.iter().enumerate().map(staged).collect::<Vec<_>>().into_iter()
}

fn stage(root: &Path, file: &FileChange, staged: &Path) -> io::Result<()> {
    let Some(content) = &file.after else { return Ok(()) };
    fs::create_dir_all(file.path.parent().under(root))?;
    let mut output = File::create_new(staged)?;
    copy_access(&output, file.path.under(root).metadata().ok(), file.mode)?;
    output.write_all(content)?;
    output.sync_all()
}

#[cfg(unix)]
fn copy_access(output: &File, old: Option<fs::Metadata>, mode: Option<u32>) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    if let Some(old) = &old {
        // Only root can give a file away, and only a member its group.
        let _ = fchown(output, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(output, None, Some(old.gid())));
    }
    old.map(|it| it.mode()).or(mode).map_or(Ok(()), |mode| output.set_permissions(PermissionsExt::from_mode(mode)))
}

#[cfg(not(unix))]
fn copy_access(_: &File, _: Option<fs::Metadata>, _: Option<u32>) -> io::Result<()> {
    Ok(())
}

fn put_in_place(root: &Path, file: &FileChange, staged: &Path) -> io::Result<()> {
    let target = file.path.under(root);
    durable::patiently(|| if file.after.is_some() { fs::rename(staged, &target) } else { fs::remove_file(&target) })
}

/// Restores the files that hold the change's text. One that holds anything else is later work.
fn take_back(root: &Path, change: &Change) -> io::Result<()> {
    // That frees the room which the old contents need.
    staged_files(root, change).filter(|staged| staged.exists()).try_for_each(fs::remove_file)?;
    for (file, staged) in change.going(Direction::Undo).files.iter().zip(staged_files(root, change)) {
        if file.standing(root) == Standing::Before {
            stage(root, file, &staged)?;
            put_in_place(root, file, &staged)?;
        }
    }
    Ok(())
}

/// Removes the folders that were made for the change if they are empty now, and makes the rest last.
fn tidy(root: &Path, change: &Change) {
    let made = change.about.new_folders.iter().rev().map(|it| symbridge_cache::text::RelPath::parse(it));
    made.filter(|folder| !folder.is_outside()).for_each(|folder| drop(fs::remove_dir(folder.under(root))));
    let mut folders: Vec<_> = change.files.iter().map(|file| file.path.parent()).collect();
    folders.dedup();
    folders.iter().for_each(|folder| durable::sync_folder(&folder.under(root)));
}

//! This module moves and deletes files and folders. A move takes along the imports and project files that lead there.

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_edit::{Draft, Note, Obstacles};
use symbridge_workspace::Query;

use crate::modules::{go, manifests, python, rust, typescript};
use crate::moves::Moves;

/// The history keeps every file of a change whole, so a larger folder is better moved with git.
const MAX_FILES: usize = 5000;

/// Moves the file or folder `typed_from` to `typed_to`, and returns its old path. A file can also be moved into a
/// folder. Blocks.
pub fn move_path(query: &Query, draft: &mut Draft, typed_from: &str, typed_to: &str) -> Result<RelPath> {
    let from = existing_path(query, draft, typed_from)?;
    let is_folder = is_folder(query, draft, &from);
    let mut to = query.workspace.typed_file_or_folder(typed_to)?;
    if !is_folder && (typed_to.trim().ends_with(['/', '\\']) || self::is_folder(query, draft, &to)) {
        to = to.child(from.file_name());
    }
    if from.holds(&to) {
        return Err(Code::InvalidArgument.error(format!("{from} cannot move to {to}. Give a target_path outside it")));
    }

    let mut moves = Moves(vec![(from.clone(), to)]);
    rust::add_submodule_folder(draft, &mut moves);
    let mut files = BTreeSet::new();
    for (moved, _) in &moves.0 {
        files.extend(files_in(query, draft, moved)?);
    }
    for path in &files {
        let new_path = query.workspace.destination(&moves.after(path))?;
        if self::is_folder(query, draft, &new_path) || draft.exists(&new_path)? {
            return Err(Code::Conflict.error(format!("{new_path} exists already. Give another target_path")));
        }
    }

    // All texts are edited while the files are still where their imports say.
    let mut obstacles = Obstacles::default();
    typescript::follow_files(draft, &moves)?;
    python::follow_files(draft, &moves, &mut obstacles)?;
    go::follow_files(draft, &moves, &mut obstacles)?;
    let declarations = rust::follow_files(draft, &moves)?;
    manifests::follow_files(draft, &moves)?;
    for path in &files {
        draft.rename(path, &moves.after(path))?;
    }
    rust::declare_modules(draft, &declarations)?;

    draft.objections.extend(obstacles.into_objections());
    Ok(from)
}

/// Deletes the file or folder `typed`, and returns its path. Blocks.
pub fn delete_path(query: &Query, draft: &mut Draft, typed: &str) -> Result<RelPath> {
    let path = existing_path(query, draft, typed)?;
    let files = files_in(query, draft, &path)?;
    rust::undeclare_modules(draft, &files)?;
    manifests::drop_files(draft, &files)?;
    for file in &files {
        draft.delete(file)?;
    }
    Ok(path)
}

fn existing_path(query: &Query, draft: &mut Draft, typed: &str) -> Result<RelPath> {
    let path = query.workspace.typed_file_or_folder(typed)?;
    if path.is_root() {
        return Err(Code::InvalidArgument.error("relative_path is the whole project. Name a file or a folder in it"));
    }
    if !is_folder(query, draft, &path) && !draft.exists(&path)? {
        // The usual error suggests similar paths. It does not come for a file that an earlier edit has removed.
        query.workspace.any_place(typed)?;
        return Err(Code::NotFound.error(format!("an earlier edit has removed {path}")));
    }
    Ok(path)
}

fn is_folder(query: &Query, draft: &Draft, path: &RelPath) -> bool {
    path.under(query.workspace.root()).is_dir() || draft.changed().iter().any(|file| file != path && path.holds(file))
}

/// Returns the file at `path`, or the files in that folder. What is ignored in a folder stays, and a note says so.
fn files_in(query: &Query, draft: &mut Draft, path: &RelPath) -> Result<BTreeSet<RelPath>> {
    if !is_folder(query, draft, path) {
        return Ok(BTreeSet::from([path.clone()]));
    }
    let files = draft.paths(|file| path.holds(file));
    if files.is_empty() {
        return Err(Code::Refused.error(format!("{path} holds no file that is not ignored. Name a file in it")));
    }
    if files.len() > MAX_FILES {
        return Err(Code::TooLarge.error(format!("{path} holds over {MAX_FILES} files. Take its folders one by one")));
    }

    let root = query.workspace.root();
    let folders: BTreeSet<RelPath> = files.iter().flat_map(|file| file.parent().ancestors()).collect();
    let mut ignored = Vec::new();
    for folder in folders.iter().filter(|folder| path.holds(folder)) {
        for entry in folder.under(root).read_dir().into_iter().flatten().flatten() {
            let child = folder.child(&entry.file_name().to_string_lossy());
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                return Err(Code::Refused.error(format!("{child} is a link, which symbridge does not move or delete")));
            }
            if !folders.contains(&child) && !query.workspace.index.contains(&child) && !files.contains(&child) {
                ignored.push(child);
            }
        }
    }
    if !ignored.is_empty() {
        ignored.sort();
        draft.notes.push(Note::IgnoredFilesStay { paths: ignored });
    }
    Ok(files)
}

#[cfg(test)]
mod tests;

//! Joins the differences of all changed files into what a reviewer reads.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;

use super::api::{self, ApiChange};
use super::declaration::Declarations;
use super::file_diff::{FileDiff, SymbolEdit, diff_files};
use super::moves::{find_successors, join_moves};
use super::symbol_change::{ChangeKind, SymbolChange};
use super::versions::{FileVersions, Version};

/// What differs between two states of a project.
#[derive(Default)]
pub struct ProjectDiff {
    /// The changed declarations, by file and in the order of its text, with removals last.
    pub symbols: Vec<SymbolChange>,
    /// What else has happened to each file.
    pub files: Vec<(RelPath, FileChange)>,
    pub exports: Vec<ExportChange>,
    /// How many files differ in nothing but layout and comments.
    pub cosmetic: usize,
}

/// What has happened to a file, beside the changes to its declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Deleted,
    /// It has a new syntax error, so its changes may be misread.
    Damaged,
    /// Its code outside all declarations has changed.
    LooseCode,
    /// Nothing but its imports has changed.
    Imports,
    /// It has changed, and cannot be compared by declaration.
    Unparsed,
}

/// A name that a file has begun or ceased to re-export from another file, as `pub use` does.
#[derive(Debug, Serialize)]
pub struct ExportChange {
    pub path: RelPath,
    pub name: String,
    /// It is breaking if the name is gone, and additive if it is new.
    pub api: ApiChange,
}

/// Compares the two versions of all of `files`. Test code, as `projects` knows it, has no public API. This blocks.
pub(crate) fn diff_project(
    files: &[FileVersions],
    projects: &Projects,
    cancelled: &CancellationToken,
) -> Result<ProjectDiff> {
    let mut diff = ProjectDiff::default();
    for (file, file_diff) in files.iter().zip(&diff_files(files, cancelled)?) {
        cancelled.check()?;
        if !projects.is_test_code(&file.path) {
            diff.exports.extend(export_changes(file));
        }
        match file_change(file, file_diff) {
            Some(change) => diff.files.push((file.path.clone(), change)),
            None if file_diff.edits.is_empty() => diff.cosmetic += 1,
            None => {}
        }
        // Against a version that was not read, every declaration would seem to be added or removed.
        if !matches!(file.before, Version::Unread) && !matches!(file.after, Version::Unread) {
            diff.symbols.extend(symbol_changes(file, file_diff));
        }
    }

    // The order matters. Moves are joined first, so that a move is not judged as a removal and an addition, and so that
    // the members of a moved type are known to have moved with it.
    join_moves(&mut diff.symbols);
    for change in &mut diff.symbols {
        cancelled.check()?;
        change.api = api_change(change, projects);
    }
    drop_implied_members(&mut diff.symbols);
    find_successors(&mut diff.symbols);
    Ok(diff)
}

fn export_changes(file: &FileVersions) -> Vec<ExportChange> {
    let old: BTreeSet<&str> = file.before.document().map(api::reexported_names).unwrap_or_default();
    let new: BTreeSet<&str> = file.after.document().map(api::reexported_names).unwrap_or_default();
    let change = |name: &str, api| ExportChange { path: file.path.clone(), name: name.to_owned(), api };
    let lost = old.difference(&new).map(|name| change(name, ApiChange::Breaking));
    let gained = new.difference(&old).map(|name| change(name, ApiChange::Additive));
    lost.chain(gained).collect()
}

/// The most important thing that has happened to `file` beside the changes to its declarations, if anything has.
fn file_change(file: &FileVersions, diff: &FileDiff) -> Option<FileChange> {
    if matches!(file.before, Version::Absent) {
        return Some(FileChange::Added);
    }
    if matches!(file.after, Version::Absent) {
        return Some(FileChange::Deleted);
    }
    let (Some(before), Some(after)) = (file.before.parsed(), file.after.parsed()) else {
        return Some(FileChange::Unparsed);
    };

    let has_other_imports = !diff.added_imports.is_empty() || !diff.removed_imports.is_empty();
    if after.outline.damage.len() > before.outline.damage.len() {
        Some(FileChange::Damaged)
    } else if diff.is_loose_code_changed {
        Some(FileChange::LooseCode)
    } else if has_other_imports && diff.edits.is_empty() {
        Some(FileChange::Imports)
    } else {
        None
    }
}

fn symbol_changes(file: &FileVersions, diff: &FileDiff) -> Vec<SymbolChange> {
    let old_declarations = file.before.document().map(|document| Declarations::of(document, &diff.old_digests));
    let new_declarations = file.after.document().map(|document| Declarations::of(document, &diff.new_digests));
    let get_old = |id: SymbolId| old_declarations.as_ref()?.get(id);
    let get_new = |id: SymbolId| new_declarations.as_ref()?.get(id);

    let mut changes = Vec::new();
    for &edit in &diff.edits {
        let (kind, before, now) = match edit {
            SymbolEdit::Added { new } => (ChangeKind::Added, None, get_new(new)),
            SymbolEdit::Removed { old } => (ChangeKind::Removed, None, get_old(old)),
            SymbolEdit::Signature { old, new } => (ChangeKind::Signature, get_old(old), get_new(new)),
            SymbolEdit::Body { old, new } => (ChangeKind::Body, get_old(old), get_new(new)),
        };
        let Some(now) = now else { continue };
        // Adding or removing a block such as `impl Cart` is no change of its own, as its members are listed.
        // `impl Display for Cart` is one.
        let is_block_without_bases = now.symbol().kind == Kind::Extension && now.symbol().bases.is_empty();
        if is_block_without_bases && matches!(kind, ChangeKind::Added | ChangeKind::Removed) {
            continue;
        }
        changes.push(SymbolChange { kind, now, before, is_moved: false, successor: None, api: None });
    }
    changes
}

fn api_change(change: &SymbolChange, projects: &Projects) -> Option<ApiChange> {
    let original = change.before.as_ref().unwrap_or(&change.now);
    if projects.is_test_code(&original.document.path) {
        return None;
    }
    match &change.before {
        Some(before) => api::of_change(before, &change.now),
        None if change.kind == ChangeKind::Added => api::of_addition(&change.now),
        None => api::of_removal(&change.now),
    }
}

/// Leaves out the members of a type that was added, removed or moved as a whole, since they go without saying.
/// A member that has also changed stays, but is not said to have moved.
fn drop_implied_members(changes: &mut Vec<SymbolChange>) {
    let wholes: HashSet<_> = changes
        .iter()
        .filter(|change| covers_members(change))
        .map(|change| (Event::of(change), change.now.id))
        .collect();
    changes.retain_mut(|change| {
        let outline = &change.now.document.outline;
        if !outline.ancestors(change.now.id).any(|owner| wholes.contains(&(Event::of(change), owner))) {
            return true;
        }
        change.is_moved = false;
        matches!(change.kind, ChangeKind::Signature | ChangeKind::Body)
    });
}

/// What a member's change must share with its owner's to be implied by it.
#[derive(PartialEq, Eq, Hash)]
struct Event {
    path: RelPath,
    /// A removal has its id from the old outline and any other change from the new one, so the two must not be mixed.
    is_removal: bool,
    is_move: bool,
}

impl Event {
    fn of(change: &SymbolChange) -> Self {
        let path = change.now.document.path.clone();
        Self { path, is_removal: change.kind == ChangeKind::Removed, is_move: change.is_moved }
    }
}

/// Whether `change` happens to the declaration's members too: it is a move, or adds or removes a whole type.
fn covers_members(change: &SymbolChange) -> bool {
    let symbol = change.now.symbol();
    // A block such as `impl Display for Cart` counts as a type. One part of a partial type does not.
    let is_whole_type = !symbol.is_partial && (symbol.kind.is_type() || !symbol.bases.is_empty());
    let is_added_or_removed = change.before.is_none();
    change.is_moved || (is_added_or_removed && is_whole_type)
}

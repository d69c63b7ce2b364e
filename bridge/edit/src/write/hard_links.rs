//! This module handles hard links: a file that has several names in the project changes under all of them.

use std::collections::{HashMap, HashSet};

use symbridge_base::durable::access::shared_identity;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;

use crate::change::{Change, FileChange};

/// Adds the edited files' other names to `change`, so that they are checked, reported and indexed too. Blocks.
pub(super) fn add_other_names(workspace: &Workspace, change: &mut Change) -> Result<()> {
    // Only a file with several names has a shared identity, and it is the same under each name.
    let identity_of = |path: &RelPath| shared_identity(&path.under(workspace.root()));

    // Deleting one name leaves the others as they are.
    let mut linked_files: HashMap<_, FileChange> = HashMap::new();
    for file in change.files.iter().filter(|file| file.after.is_some()) {
        let Some(identity) = identity_of(&file.path) else { continue };
        let first = linked_files.entry(identity).or_insert_with(|| file.clone());
        if first.after != file.after {
            return Err(Code::Conflict.error(format!(
                "{} and {} are hard links to one file, and would get different texts. Edit only one of them",
                first.path, file.path
            )));
        }
    }
    if linked_files.is_empty() {
        return Ok(());
    }

    let edited: HashSet<RelPath> = change.files.iter().map(|file| file.path.clone()).collect();
    for path in workspace.index.paths(&RelPath::root(), |path| !path.is_outside() && !edited.contains(path)) {
        if let Some(identity) = identity_of(&path)
            && let Some(same_file) = linked_files.get(&identity)
        {
            change.files.push(FileChange { path, ..same_file.clone() });
        }
    }
    Ok(())
}

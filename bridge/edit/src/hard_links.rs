//! A file with several names in the project changes under all of them.

use std::collections::{HashMap, HashSet};

use symbridge_base::durable::access::shared_identity;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;

use crate::change::{Change, FileChange};

/// Adds the edited files' other names to `change`, so that they are checked, reported and indexed too. Blocks.
pub(crate) fn add_other_names(workspace: &Workspace, change: &mut Change) -> Result<()> {
    let identity = |path: &RelPath| shared_identity(&path.under(workspace.root()));
    let mut linked: HashMap<_, FileChange> = HashMap::new();
    for file in change.files.iter().filter(|file| file.after.is_some()) {
        let Some(identity) = identity(&file.path) else { continue };
        let first = linked.entry(identity).or_insert_with(|| file.clone());
        if first.after != file.after {
            return Err(Code::Conflict.error(format!(
                "{} and {} are hard links to one file, and would get different texts. Edit only one of them",
                first.path, file.path
            )));
        }
    }
    if linked.is_empty() {
        return Ok(());
    }
    let edited: HashSet<RelPath> = change.files.iter().map(|file| file.path.clone()).collect();
    for path in workspace.index.paths(&RelPath::root(), |path| !path.is_outside() && !edited.contains(path)) {
        if let Some(twin) = identity(&path).and_then(|it| linked.get(&it)) {
            change.files.push(FileChange { path, ..twin.clone() });
        }
    }
    Ok(())
}

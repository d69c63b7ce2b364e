//! What a folder holds on disk, whether it is indexed or not.

use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

pub const MAX_ENTRIES: usize = 200_000;

/// Paths from the root, in order, with a slash after those of folders; and what could not be listed.
/// Links are listed and never followed. Blocks.
pub fn entries(query: &Query, folder: &RelPath, is_deep: bool, skips_ignored: bool) -> (Vec<String>, Option<String>) {
    let (mut entries, mut pending, mut lack) = (Vec::new(), vec![folder.clone()], None);
    while let Some(folder) = pending.pop().filter(|_| entries.len() < MAX_ENTRIES && !query.cancelled.is_cancelled()) {
        let listing = folder.under(query.workspace.root()).read_dir();
        let listing = listing.inspect_err(|error| lack = Some(format!("{folder}/ cannot be listed: {error}")));
        for entry in listing.into_iter().flatten().flatten() {
            let path = folder.child(&entry.file_name().to_string_lossy());
            if skips_ignored && !query.workspace.index.contains(&path) {
                continue;
            }
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            entries.push(format!("{path}{}", if is_folder { "/" } else { "" }));
            pending.extend((is_deep && is_folder && path.file_name() != ".git").then_some(path));
        }
    }
    entries.sort_unstable();
    (entries, lack)
}

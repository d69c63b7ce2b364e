//! This module lists what a folder holds on disk, whether it is indexed or not.

use serde::Serialize;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

/// No further folder is opened once there are this many entries.
const MAX_ENTRIES: usize = 200_000;

/// Says how much of a folder to list.
#[derive(Clone, Copy)]
pub struct ListOptions {
    pub is_recursive: bool,
    /// Whether to leave out what the index ignores, such as the files that `.gitignore` names.
    pub skips_ignored: bool,
}

/// What a folder holds.
#[derive(Default, Serialize)]
pub struct FolderListing {
    /// The paths from the root, in order. Those of folders end in a slash.
    pub entries: Vec<String>,
    /// The last folder that could not be listed.
    pub unreadable: Option<UnreadableFolder>,
    /// Whether the listing stopped because there were too many entries.
    pub is_cut_short: bool,
}

#[derive(Serialize)]
pub struct UnreadableFolder {
    pub folder: RelPath,
    /// The operating system's message.
    pub error: String,
}

/// Lists `folder`. Symbolic links are listed and never followed, and `.git` is never entered. Blocks.
pub fn list_folder(query: &Query, folder: &RelPath, options: ListOptions) -> FolderListing {
    let mut listing = FolderListing::default();
    let mut pending = vec![folder.clone()];
    while let Some(folder) = pending.pop() {
        if listing.is_cut_short || query.cancelled.is_cancelled() {
            break;
        }
        let children = match folder.under(query.workspace.root()).read_dir() {
            Ok(children) => children,
            Err(error) => {
                listing.unreadable = Some(UnreadableFolder { folder, error: error.to_string() });
                continue;
            }
        };

        for child in children.flatten() {
            let path = folder.child(&child.file_name().to_string_lossy());
            if options.skips_ignored && !query.workspace.index.contains(&path) {
                continue;
            }
            if !child.file_type().is_ok_and(|kind| kind.is_dir()) {
                listing.entries.push(path.to_string());
                continue;
            }
            listing.entries.push(format!("{path}/"));
            if options.is_recursive && path.file_name() != ".git" {
                pending.push(path);
            }
        }
        listing.is_cut_short = listing.entries.len() >= MAX_ENTRIES;
    }
    listing.entries.sort_unstable();
    listing
}

//! Small file operations that several modules share, mostly for files that the index does not see.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use symbridge_cache::text::ContentHash;

/// A file's size and modification time, which show cheaply whether it has been written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    /// Returns `None` if the file is absent.
    pub(crate) fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// A file that a server has read, with what it held then. It can also be a folder, which holds the names in it.
///
/// Tools often write such a file again with the same content, which does not count as a change.
pub(crate) struct TrackedFile {
    path: PathBuf,
    stamp: Option<Stamp>,
    content: Option<ContentHash>,
}

impl TrackedFile {
    /// Starts to track `path`, which need not exist.
    pub(crate) fn new(path: PathBuf) -> Self {
        let mut file = Self { path, stamp: None, content: None };
        file.take_change();
        file
    }

    /// Whether the file has been created, deleted or given other content since the last call.
    pub(crate) fn take_change(&mut self) -> bool {
        let stamp = Stamp::of(&self.path);
        if stamp == self.stamp {
            return false;
        }
        self.stamp = stamp;

        let content = if self.path.is_dir() { Ok(names_in(&self.path)) } else { fs::read(&self.path) };
        let content = content.ok().map(|bytes| ContentHash::of(&bytes));
        let has_changed = content != self.content;
        self.content = content;
        has_changed
    }

    /// Whether the file could not be read when it was last looked at.
    pub(crate) fn is_missing(&self) -> bool {
        self.content.is_none()
    }
}

/// The sorted names in `folder`, without those of the caches that tools put among packages, such as `.vite`.
fn names_in(folder: &Path) -> Vec<u8> {
    let mut names: Vec<String> = entries(folder).filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.') && name != "__pycache__");
    names.sort_unstable();
    names.join("/").into_bytes()
}

/// The entries of `folder`. A folder that cannot be read has none.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

/// When `file` was last written, or `None` if it is absent.
pub(crate) fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// Returns `None` if the file is absent or is not JSON.
pub(crate) fn read_json(file: &Path) -> Option<Value> {
    let bytes = fs::read(file).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// Replaces `file` in one step, so that a reader in another process never sees half of it. Creates its folder.
pub(crate) fn write_atomically(file: &Path, content: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(draft.path(), content)?;
    draft.persist(file)?;
    Ok(())
}

/// A short hash of `path` itself, with which to name what the cache keeps about it.
pub(crate) fn hash_of_path(path: &Path) -> String {
    ContentHash::of(path.as_os_str().as_encoded_bytes()).short()
}

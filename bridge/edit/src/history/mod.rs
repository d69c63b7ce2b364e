//! This module keeps a project's changes, and the journal of the write that is under way, in the user's state folder.
//! `docs/editing.md` describes the files.
//!
//! A *kept* change is one that is saved here under an id, whether or not it has been written. The *pending* write is
//! the one that has begun and not ended. A write is *set aside* if a crash left it half done and recovery could not
//! take it back, because someone had worked on its files since.

mod record;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::{diff, durable};
use symbridge_cache::text::ContentHash;
use symbridge_verify::Level;
use symbridge_workspace::Workspace;

use self::record::FORMAT_VERSION;
use crate::change::{Change, Direction, FileChange};
use crate::remarks::Wording;

const ID_LENGTH: usize = 8;
const MAX_CHANGES: usize = 200;
const MAX_BYTES: u64 = 256 << 20;
const PENDING: &str = "pending.json";
const NOTICE: &str = "notice.txt";

/// The folder that holds one project's changes.
pub struct History {
    folder: PathBuf,
}

/// The journal's entry for a write that has begun and not ended.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pending {
    version: u32,
    pub(crate) id: String,
    pub(crate) direction: Direction,
    /// Each file that the write puts in place gets this as its time of modification, so a later time shows later work.
    /// It is `None` in version 1 of the format.
    pub(crate) began: Option<SystemTime>,
}

/// A kept change as the folder lists it. These sort by age, oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Listed {
    modified: SystemTime,
    id: String,
    bytes: u64,
}

impl History {
    pub fn new(project_state: &Path) -> Self {
        Self { folder: project_state.join("changes") }
    }

    pub fn of(workspace: &Workspace) -> Self {
        Self::new(&workspace.state_folder)
    }

    /// Gives `change` its id and saves it. The write lock must be held.
    pub(crate) fn keep(&self, change: &mut Change, wording: Wording) -> Result<()> {
        let seed = format!("{:?} {} {}", SystemTime::now(), std::process::id(), change.title);
        change.id = ContentHash::of(seed.as_bytes()).short()[..ID_LENGTH].to_owned();
        self.save(change, wording).map_err(|error| self.unwritable(&error))
    }

    /// Changes how thoroughly the kept change `id` is checked from now on. The write lock must be held.
    pub(crate) fn set_check_level(&self, id: &str, check_level: Level, wording: Wording) -> Result<()> {
        let change = Change { check_level, ..self.load(id)? };
        self.save_again(&change, wording).map_err(|error| self.unwritable(&error))
    }

    /// Whether the change `id` is kept here.
    pub fn has(&self, id: &str) -> bool {
        is_id(id) && self.record_file(id).exists()
    }

    pub(crate) fn load(&self, id: &str) -> Result<Change> {
        // The id becomes part of a file's name, so text such as `../x` could lead out of the folder.
        if !is_id(id) {
            return Err(no_such_change(id));
        }
        let file = self.record_file(id);
        let change = match fs::read(&file) {
            Ok(bytes) => record::decode(id, &bytes),
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(no_such_change(id)),
            Err(_) => None,
        };
        change.ok_or_else(|| Code::Unavailable.error(format!("{}. Make the edit anew", damaged(&file))))
    }

    /// Returns the ids of the kept changes, newest first.
    pub(crate) fn recent(&self) -> Vec<String> {
        self.list().into_iter().map(|listed| listed.id).collect()
    }

    /// Saves the exact patch of `change`, for when an answer cannot hold it. Returns the patch's file.
    pub fn save_patch(&self, change: &Change, direction: Direction) -> io::Result<PathBuf> {
        let mut patch = Vec::new();
        for FileChange { path, before, after, access } in &change.files {
            patch.extend(diff::patch(path.as_str(), before.as_deref(), after.as_deref(), access.mode));
        }
        let file = self.patch_file(&change.id, direction);
        fs::write(&file, patch)?;
        Ok(file)
    }

    /// Notes in the journal that a write begins, and returns when.
    pub(crate) fn begin_pending(&self, id: &str, direction: Direction) -> io::Result<SystemTime> {
        let began = SystemTime::now();
        let pending = Pending { version: FORMAT_VERSION, id: id.to_owned(), direction, began: Some(began) };
        durable::replace(&self.pending_file(), &serde_json::to_vec(&pending)?)?;
        Ok(began)
    }

    /// Notes that the pending write has ended, in all of its files or in none.
    pub(crate) fn end_pending(&self) {
        // If the file stays, the next recovery finds nothing half written, and removes it then.
        let _ = fs::remove_file(self.pending_file());
    }

    /// Notes that the pending write of the change `id` has ended, and stays half done.
    pub(crate) fn set_aside(&self, id: &str) -> io::Result<()> {
        fs::rename(self.pending_file(), self.interrupted_file(id))
    }

    pub(crate) fn is_set_aside(&self, id: &str) -> bool {
        self.interrupted_file(id).exists()
    }

    pub(crate) fn has_pending(&self) -> bool {
        self.pending_file().exists()
    }

    /// Reads the journal's entry for the pending write.
    pub(crate) fn pending(&self) -> Result<Pending> {
        let file = self.pending_file();
        if let Ok(bytes) = fs::read(&file)
            && let Ok(pending) = serde_json::from_slice::<Pending>(&bytes)
            && pending.version <= FORMAT_VERSION
        {
            return Ok(pending);
        }
        Err(Code::Unavailable.error(damaged(&file)))
    }

    pub(crate) fn pending_file(&self) -> PathBuf {
        self.folder.join(PENDING)
    }

    /// Saves `notice` for the next answer, which another process may give.
    pub(crate) fn leave_notice(&self, notice: &str) -> io::Result<()> {
        durable::replace(&self.folder.join(NOTICE), notice.as_bytes())
    }

    /// Returns the notice that recovery has left, if there is one, and removes it.
    pub fn take_notice(&self) -> Option<String> {
        let file = self.folder.join(NOTICE);
        let notice = fs::read_to_string(&file).ok()?;
        // If the file stays, the notice is only shown twice.
        let _ = fs::remove_file(file);
        Some(notice)
    }

    /// Opens the file that stands in for the project's root where a folder cannot be locked.
    pub(crate) fn lock_file(&self) -> io::Result<File> {
        durable::private_folder(&self.folder)?;
        File::options().create(true).append(true).open(self.folder.join("lock"))
    }

    /// Returns the error for a failure to write to this folder.
    pub(crate) fn unwritable(&self, error: &io::Error) -> Error {
        Code::Unavailable.error(format!(
            "the undo journal in {} cannot be written: {error}. Nothing was changed. \
             Make room, or set SYMBRIDGE_HOME to another folder",
            self.folder.display()
        ))
    }

    fn save(&self, change: &Change, wording: Wording) -> io::Result<()> {
        let record = record::encode(change, wording)?;
        self.make_room();
        durable::private_folder(&self.folder)?;
        durable::replace(&self.record_file(&change.id), &record)
    }

    /// Replaces the record of a kept change. It keeps its file's time, since that gives its place among the changes.
    fn save_again(&self, change: &Change, wording: Wording) -> io::Result<()> {
        let file = self.record_file(&change.id);
        let kept_at = file.metadata()?.modified()?;
        durable::replace(&file, &record::encode(change, wording)?)?;
        // If the time cannot be set, the change only counts as the newest.
        let _ = File::options().write(true).open(&file).and_then(|record| record.set_modified(kept_at));
        Ok(())
    }

    /// Removes the oldest changes until there is room for one more. The newest stays, however large it is.
    fn make_room(&self) {
        let mut total_bytes = 0;
        for (newer_changes, Listed { id, bytes, .. }) in self.list().into_iter().enumerate() {
            total_bytes += bytes;
            let is_too_many = newer_changes + 1 >= MAX_CHANGES;
            let is_too_large = total_bytes > MAX_BYTES && newer_changes > 0;
            if is_too_many || is_too_large {
                // Most changes have only a record, so it is usual for the first three removals to fail.
                let _ = fs::remove_file(self.patch_file(&id, Direction::Apply));
                let _ = fs::remove_file(self.patch_file(&id, Direction::Undo));
                let _ = fs::remove_file(self.interrupted_file(&id));
                let _ = fs::remove_file(self.record_file(&id));
            }
        }
    }

    /// Lists the kept changes, newest first.
    fn list(&self) -> Vec<Listed> {
        let Ok(entries) = self.folder.read_dir() else { return Vec::new() };
        let mut changes: Vec<Listed> = entries.flatten().filter_map(|entry| Listed::of(&entry)).collect();
        changes.sort_unstable();
        changes.reverse();
        changes
    }

    fn record_file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.change"))
    }

    fn interrupted_file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.interrupted"))
    }

    fn patch_file(&self, id: &str, direction: Direction) -> PathBuf {
        let undo = if direction == Direction::Undo { "-undo" } else { "" };
        self.folder.join(format!("{id}{undo}.patch"))
    }
}

impl Listed {
    /// Describes `entry`, if it is the record of a change.
    fn of(entry: &fs::DirEntry) -> Option<Self> {
        let id = entry.file_name().to_str()?.strip_suffix(".change")?.to_owned();
        let metadata = entry.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, id, bytes: metadata.len() })
    }
}

fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn no_such_change(id: &str) -> Error {
    let problem = format!("there is no change {id:?} in this project; the last {MAX_CHANGES} are kept");
    Code::NotFound.error(format!("{problem}. Give an id as an answer printed it"))
}

fn damaged(file: &Path) -> String {
    format!("{} is damaged or from a newer symbridge", file.display())
}

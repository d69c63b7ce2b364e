//! This module does one file's part in a write: it stages the new content, puts that in place, and takes it back.
//!
//! To *stage* a content is to write it to a temporary file beside the *target*, which is the user's file. The target is
//! normally replaced by renaming the staged file over it. A target that would lose something by that, such as its owner
//! or its hard links, is overwritten in place.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use symbridge_base::durable::{self, access};

use crate::change::{Change, DiskState, FileChange, read_content};

/// The size of a page of memory. The system copies data into a file page by page, so an overwrite that is cut short has
/// written a multiple of this.
const PAGE_BYTES: usize = 4096;

/// The write of one file.
pub(super) struct Step<'a> {
    pub(super) file: &'a FileChange,
    root: &'a Path,
    target: PathBuf,
    /// Holds the new content until it is in place, or a deleted file until the write has ended.
    staged: PathBuf,
    /// Whether this process has begun to write into the target itself, and has not finished.
    is_overwriting: Cell<bool>,
}

impl<'a> Step<'a> {
    /// Returns a step for each file. The staged files' names depend on the change alone, so recovery finds them again.
    pub(super) fn all(root: &'a Path, change: &'a Change) -> Vec<Self> {
        let mut steps = Vec::new();
        for (number, file) in change.files.iter().enumerate() {
            let target = file.path.under(root);
            let staged = target.with_file_name(format!(".symbridge-{}-{number}.tmp", change.id));
            steps.push(Self { file, root, target, staged, is_overwriting: Cell::new(false) });
        }
        steps
    }

    pub(super) fn disk_state(&self) -> DiskState {
        self.file.disk_state(self.root)
    }

    /// Writes the new content beside the file, with `time` as its time of modification.
    pub(super) fn stage(&self, time: SystemTime) -> io::Result<()> {
        match &self.file.after {
            Some(content) => self.stage_content(content, time),
            None => Ok(()),
        }
    }

    /// Whether the file will be overwritten in place. It goes by the staged file being absent, so it is right only after
    /// [`Self::stage`] and before [`Self::apply`].
    pub(super) fn overwrites(&self) -> bool {
        self.file.after.is_some() && !self.staged.exists()
    }

    /// Puts the new content in place. A file that is to be deleted is only moved aside, so that it can come back.
    pub(super) fn apply(&self, time: SystemTime) -> io::Result<()> {
        match &self.file.after {
            Some(content) => self.put_in_place(content, time),
            None => durable::retry_while_busy(|| fs::rename(&self.target, &self.staged)),
        }
    }

    /// Restores the old content. It does nothing to a file that holds what someone else has written.
    pub(super) fn take_back(&self, time: SystemTime) -> io::Result<()> {
        let holds_our_bytes = match self.disk_state() {
            DiskState::Before => false,
            DiskState::After => true,
            DiskState::Neither => self.is_overwriting.get() || self.is_torn(),
        };
        if !holds_our_bytes {
            return Ok(());
        }

        match (&self.file.before, &self.file.after) {
            // The write created the file.
            (None, _) => durable::retry_while_busy(|| fs::remove_file(&self.target)),
            // The write deleted the file, by moving it aside.
            (Some(_), None) => durable::retry_while_busy(|| fs::rename(&self.staged, &self.target)),
            (Some(old_content), Some(_)) => {
                self.stage_content(old_content, time)?;
                self.put_in_place(old_content, time)
            }
        }
    }

    pub(super) fn remove_staged(&self) -> io::Result<()> {
        if self.staged.exists() { fs::remove_file(&self.staged) } else { Ok(()) }
    }

    /// Returns the time of the staged file, if there is one.
    pub(super) fn staged_at(&self) -> Option<SystemTime> {
        self.staged.metadata().ok()?.modified().ok()
    }

    /// Whether nobody has touched the file since the write `began`. That goes by the file's time and not by its
    /// content, because a person who finishes renaming a symbol by hand writes the very bytes that the change would
    /// have.
    pub(super) fn is_untouched_since(&self, began: SystemTime) -> bool {
        let modified = self.target.metadata().and_then(|metadata| metadata.modified());
        match (self.disk_state(), modified) {
            (DiskState::Neither, _) => self.is_torn(),
            (_, Ok(modified)) => modified <= began,
            // The file has yet to be created.
            (DiskState::Before, Err(_)) => true,
            // The file is gone. If it was the write that deleted it, the staged file has its content.
            (DiskState::After, Err(_)) => read_content(&self.staged).is_ok_and(|moved| moved == self.file.before),
        }
    }

    /// Whether the file holds the start of one content and the rest of the other, as an overwrite that was cut short
    /// leaves it.
    pub(super) fn is_torn(&self) -> bool {
        let (Some(before), Some(after)) = (&self.file.before, &self.file.after) else { return false };
        let Ok(Some(current)) = read_content(&self.target) else { return false };
        // A file that is replaced by a rename is never half written, so a mix in it is taken for someone's own work.
        // Taking a write back can be cut short too, so either content may be the one at the start.
        !access::is_replaceable(&self.target)
            && (is_splice(&current, after, before) || is_splice(&current, before, after))
    }

    /// Writes `content` to the staged file. It leaves none for a file that has to be overwritten in place.
    fn stage_content(&self, content: &[u8], time: SystemTime) -> io::Result<()> {
        let mut output;
        if self.target.exists() {
            if !access::is_replaceable(&self.target) {
                return Ok(());
            }
            output = access::create_private(&self.staged)?;
            if access::copy_access(&self.target, &output).is_err() {
                // A replacement would have another owner or other permissions, so the target is overwritten instead.
                return fs::remove_file(&self.staged);
            }
        } else {
            fs::create_dir_all(self.file.path.parent().under(self.root))?;
            // A file that is moved here keeps its permissions, while a new one gets the usual ones.
            let is_moved = self.file.access.mode.is_some();
            output = if is_moved { access::create_private(&self.staged)? } else { File::create_new(&self.staged)? };
            self.file.access.give_to(&output)?;
        }

        output.write_all(content)?;
        // If the time cannot be set, recovery from a crash takes the file for someone's later work, and leaves it
        // alone.
        let _ = output.set_modified(time);
        durable::sync(&output)
    }

    /// Renames the staged file over the target, or overwrites the target with `content` if nothing was staged.
    fn put_in_place(&self, content: &[u8], time: SystemTime) -> io::Result<()> {
        if self.staged.exists() {
            return durable::retry_while_busy(|| fs::rename(&self.staged, &self.target));
        }
        self.is_overwriting.set(true);
        durable::overwrite(&self.target, content, time)?;
        self.is_overwriting.set(false);
        Ok(())
    }
}

/// Whether `current` is `old` with whole pages of `new`, or all of `new`, written over its start.
fn is_splice(current: &[u8], new: &[u8], old: &[u8]) -> bool {
    let matching = current.iter().zip(new).take_while(|(a, b)| a == b).count();
    let whole_pages = matching / PAGE_BYTES * PAGE_BYTES;
    let written = if matching == new.len() { matching } else { whole_pages };
    written > 0 && current[written..] == *old.get(written..).unwrap_or_default()
}

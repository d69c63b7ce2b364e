//! One file's part in a write: staging its new content, putting that in place, and taking it back.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use symbridge_base::durable;
use symbridge_base::durable::access;

use crate::change;
use crate::change::{Change, DiskState, FileChange};

/// A write into a file that is cut short ends at a multiple of this.
const PAGE_BYTES: usize = 4096;

pub(crate) struct Step<'a> {
    pub(crate) file: &'a FileChange,
    root: &'a Path,
    target: PathBuf,
    /// Holds the new content until it is in place, or a deleted file until the write has ended.
    staged: PathBuf,
    /// Whether this process has begun to write into the target itself.
    is_overwriting: Cell<bool>,
}

impl<'a> Step<'a> {
    pub(crate) fn all(root: &'a Path, change: &'a Change) -> Vec<Self> {
        let mut steps = Vec::new();
        for (number, file) in change.files.iter().enumerate() {
            let target = file.path.under(root);
            let staged = target.with_file_name(format!(".symbridge-{}-{number}.tmp", change.id));
            steps.push(Self { file, root, target, staged, is_overwriting: false.into() });
        }
        steps
    }

    pub(crate) fn disk_state(&self) -> DiskState {
        self.file.disk_state(self.root)
    }

    pub(crate) fn stage(&self, time: SystemTime) -> io::Result<()> {
        match &self.file.after {
            Some(content) => self.stage_content(content, time),
            None => Ok(()),
        }
    }

    /// Known once it has been staged.
    pub(crate) fn overwrites(&self) -> bool {
        self.file.after.is_some() && !self.staged.exists()
    }

    pub(crate) fn take(&self, time: SystemTime) -> io::Result<()> {
        match &self.file.after {
            Some(content) => self.put_in_place(content, time),
            None => durable::retry_while_busy(|| fs::rename(&self.target, &self.staged)),
        }
    }

    /// Does nothing to a file that holds what someone else has written.
    pub(crate) fn take_back(&self, time: SystemTime) -> io::Result<()> {
        let is_ours = match self.disk_state() {
            DiskState::Before => false,
            DiskState::After => true,
            DiskState::Neither => self.is_overwriting.get() || self.is_torn(),
        };
        match (&self.file.before, &self.file.after) {
            _ if !is_ours => Ok(()),
            (None, _) => durable::retry_while_busy(|| fs::remove_file(&self.target)),
            (Some(_), None) => durable::retry_while_busy(|| fs::rename(&self.staged, &self.target)),
            (Some(content), Some(_)) => {
                self.stage_content(content, time)?;
                self.put_in_place(content, time)
            }
        }
    }

    pub(crate) fn remove_staged(&self) -> io::Result<()> {
        if self.staged.exists() { fs::remove_file(&self.staged) } else { Ok(()) }
    }

    pub(crate) fn staged_at(&self) -> Option<SystemTime> {
        self.staged.metadata().ok()?.modified().ok()
    }

    /// Whether nobody has touched the file since a write that `began` then. Its content cannot tell,
    /// since whoever finishes a rename by hand writes the very same bytes.
    pub(crate) fn is_untouched_since(&self, began: SystemTime) -> bool {
        let modified = self.target.metadata().and_then(|it| it.modified());
        match (self.disk_state(), modified) {
            (DiskState::Neither, _) => self.is_torn(),
            (_, Ok(modified)) => modified <= began,
            (DiskState::Before, Err(_)) => true,
            (DiskState::After, Err(_)) => {
                change::read_content(&self.staged).is_ok_and(|moved| moved == self.file.before)
            }
        }
    }

    /// Whether it holds the start of one content and the rest of the other, as an overwrite that was cut short leaves it.
    pub(crate) fn is_torn(&self) -> bool {
        let (Some(before), Some(after)) = (&self.file.before, &self.file.after) else { return false };
        let Ok(Some(now)) = change::read_content(&self.target) else { return false };
        !access::is_replaceable(&self.target) && (is_splice(&now, after, before) || is_splice(&now, before, after))
    }

    /// Stages nothing for a file that has to be overwritten in place.
    fn stage_content(&self, content: &[u8], time: SystemTime) -> io::Result<()> {
        let mut output;
        if self.target.exists() {
            if !access::is_replaceable(&self.target) {
                return Ok(());
            }
            output = access::create_private(&self.staged)?;
            if access::copy_access(&self.target, &output).is_err() {
                return fs::remove_file(&self.staged);
            }
        } else {
            fs::create_dir_all(self.file.path.parent().under(self.root))?;
            let is_moved = self.file.access.mode.is_some();
            output = if is_moved { access::create_private(&self.staged)? } else { File::create_new(&self.staged)? };
            self.file.access.give_to(&output)?;
        }
        output.write_all(content)?;
        // Without it, a crash is reported rather than taken back.
        let _ = output.set_modified(time);
        durable::sync(&output)
    }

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

/// Whether `now` is `old` with whole pages of `new`, or all of `new`, written over its start.
fn is_splice(now: &[u8], new: &[u8], old: &[u8]) -> bool {
    let shared = now.iter().zip(new).take_while(|(a, b)| a == b).count();
    let written = if shared == new.len() { shared } else { shared / PAGE_BYTES * PAGE_BYTES };
    written > 0 && now[written..] == *old.get(written..).unwrap_or_default()
}

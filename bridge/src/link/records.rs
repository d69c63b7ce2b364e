//! The files by which hosts are found.
//!
//! Each project and build of symbridge has a key. The host for a key holds a lock on `KEY.lock`, and says in
//! `KEY.json` how to reach it.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use symbridge_base::durable;

/// What a host publishes about itself. Other builds read it too, so fields may only be added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) key: String,
    pub(crate) root: PathBuf,
    pub(crate) pid: u32,
    pub(crate) version: String,
    /// The path of its socket or named pipe.
    pub(crate) address: PathBuf,
}

impl Record {
    /// The record for `key`, whether its host is alive or not.
    pub(crate) fn read(folder: &Path, key: &str) -> Option<Self> {
        check_owner(folder).ok()?;
        let bytes = std::fs::read(record_file(folder, key)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// The records of the hosts that are alive, sorted by root. What dead hosts have left is removed.
    pub(crate) fn living(folder: &Path) -> Vec<Self> {
        let Ok(entries) = folder.read_dir() else { return Vec::new() };
        let mut records = Vec::new();
        for entry in entries.flatten() {
            if let Some(file_name) = entry.file_name().to_str()
                && let Some(key) = file_name.strip_suffix(".json")
                && let Some(record) = Self::read(folder, key)
                && record.is_alive(folder)
            {
                records.push(record);
            }
        }
        records.sort_by(|a, b| a.root.cmp(&b.root));
        records
    }

    /// Whether the host still holds its lock. Its process id could not tell, since ids are reused.
    ///
    /// If the host is dead, taking its lock here also removes its record. If the lock cannot even be tried, the host
    /// counts as alive.
    pub(super) fn is_alive(&self, folder: &Path) -> bool {
        !matches!(HostLock::try_take(folder, &self.key), Ok(Some(_)))
    }
}

/// The right to be the host for a key. The operating system takes it from a process that dies.
pub(crate) struct HostLock {
    folder: PathBuf,
    key: String,
    _locked_file: File,
}

impl HostLock {
    /// Returns `None` if another process holds the lock.
    pub(crate) fn try_take(folder: &Path, key: &str) -> io::Result<Option<Self>> {
        create_private_folder(folder)?;
        let file = durable::lock_file(&folder.join(format!("{key}.lock")))?;
        match file.try_lock() {
            Ok(()) => {
                let lock = Self { folder: folder.to_owned(), key: key.to_owned(), _locked_file: file };
                // A record that is still there is that of a host that has died.
                lock.remove_record();
                Ok(Some(lock))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(crate) fn publish(&self, record: &Record) -> io::Result<()> {
        std::fs::write(record_file(&self.folder, &self.key), serde_json::to_vec(record)?)
    }

    /// Removes the key's record, and the socket file that it names.
    pub(crate) fn remove_record(&self) {
        let Some(record) = Record::read(&self.folder, &self.key) else { return };
        // Either may be gone already.
        let _ = std::fs::remove_file(record_file(&self.folder, &self.key));
        if cfg!(unix) {
            let _ = std::fs::remove_file(record.address);
        }
    }
}

fn record_file(folder: &Path, key: &str) -> PathBuf {
    folder.join(format!("{key}.json"))
}

/// Creates `folder` if it is missing, and makes sure that only this user can open it.
pub(super) fn create_private_folder(folder: &Path) -> io::Result<()> {
    durable::private_folder(folder)?;
    check_owner(folder)
}

/// Fails unless only this user can open `folder`. A client sends its environment to the address in a record, so nobody
/// else may be able to write one.
#[cfg(unix)]
fn check_owner(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let metadata = folder.symlink_metadata()?;
    let is_ours = metadata.uid() == rustix::process::geteuid().as_raw();
    let is_closed_to_others = metadata.mode() & 0o077 == 0;
    if metadata.is_dir() && is_ours && is_closed_to_others {
        return Ok(());
    }
    Err(io::Error::other(format!("{} is not a folder that only this user can open", folder.display())))
}

/// Checks nothing, since on Windows the user's profile is private to begin with.
#[cfg(not(unix))]
fn check_owner(_: &Path) -> io::Result<()> {
    Ok(())
}

//! The files by which hosts are found: for each key, a lock that its host holds and a record of it.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use symbridge_base::durable;

/// Other builds read it too, so fields may only be added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(super) key: String,
    pub(crate) root: PathBuf,
    pub(crate) pid: u32,
    pub(crate) version: String,
    pub(super) address: PathBuf,
}

/// The right to be the host for a key. The system takes it from one that dies.
pub(super) struct Claim {
    folder: PathBuf,
    key: String,
    _lock: File,
}

impl Record {
    pub(super) fn read(folder: &Path, key: &str) -> Option<Self> {
        check_owner(folder).ok()?;
        serde_json::from_slice(&std::fs::read(folder.join(format!("{key}.json"))).ok()?).ok()
    }

    /// Those of the hosts that are alive, by root. What dead ones have left is removed.
    pub(crate) fn living(folder: &Path) -> Vec<Self> {
        let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let records = names.filter_map(|name| Self::read(folder, name.to_str()?.strip_suffix(".json")?));
        let mut records: Vec<Self> = records.filter(|it| it.is_alive(folder)).collect();
        records.sort_by(|a, b| a.root.cmp(&b.root));
        records
    }

    pub(super) fn is_alive(&self, folder: &Path) -> bool {
        !matches!(Claim::take(folder, &self.key), Ok(Some(_)))
    }
}

impl Claim {
    pub(super) fn take(folder: &Path, key: &str) -> io::Result<Option<Self>> {
        own_folder(folder)?;
        let lock = durable::lock_file(&folder.join(format!("{key}.lock")))?;
        match lock.try_lock() {
            Ok(()) => {
                let claim = Self { folder: folder.to_owned(), key: key.to_owned(), _lock: lock };
                claim.withdraw();
                Ok(Some(claim))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(super) fn publish(&self, record: &Record) -> io::Result<()> {
        std::fs::write(self.folder.join(format!("{}.json", self.key)), serde_json::to_vec(record)?)
    }

    pub(super) fn withdraw(&self) {
        if let Some(record) = Record::read(&self.folder, &self.key) {
            // Either may be gone already.
            let _ = std::fs::remove_file(self.folder.join(format!("{}.json", self.key)));
            if cfg!(unix) {
                let _ = std::fs::remove_file(record.address);
            }
        }
    }
}

pub(super) fn own_folder(folder: &Path) -> io::Result<()> {
    durable::private_folder(folder).and_then(|()| check_owner(folder))
}

/// A client sends its environment to whatever a record names, so nobody else may be able to write one.
#[cfg(unix)]
fn check_owner(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let metadata = folder.symlink_metadata()?;
    if metadata.is_dir() && metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o077 == 0 {
        return Ok(());
    }
    Err(io::Error::other(format!("{} is not a folder that only this user can open", folder.display())))
}

/// The user's profile is private to begin with.
#[cfg(not(unix))]
fn check_owner(_: &Path) -> io::Result<()> {
    Ok(())
}

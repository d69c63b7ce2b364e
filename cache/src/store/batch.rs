//! Gathers writes in memory, so that many files share one transaction.

use rusqlite::{Connection, Result, params};

use super::Store;
use super::rows::{EntryRow, Key, ProjectId, StampedContent};
use crate::syntax::{Outline, Summary};
use crate::text::RelPath;

/// A batch is written once it is this large, so that little is lost if the process is killed.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: usize = 2 << 20;

/// What is waiting to be written. Reads of the store do not see it.
#[derive(Default)]
pub(super) struct Batch {
    entries: Vec<EntryRow>,
    /// The size of `entries`.
    bytes: usize,
    files: Vec<FileUpdate>,
}

struct FileUpdate {
    project: ProjectId,
    path: RelPath,
    /// What the file holds, or `None` if it is gone.
    content: Option<StampedContent>,
}

impl Store {
    /// Queues what is known about one text.
    pub(crate) fn add(&self, key: Key, summary: &Summary, outline: &Outline) {
        // Encoding takes time, so it is done before the lock is taken.
        let entry = EntryRow::new(key, summary, outline);
        let mut unwritten = self.unwritten.lock();
        unwritten.bytes += entry.size();
        unwritten.entries.push(entry);
    }

    /// Queues a record of what a project's file holds, so that a later run need not read it.
    pub(crate) fn remember(&self, project: ProjectId, path: &RelPath, content: StampedContent) {
        self.unwritten.lock().files.push(FileUpdate { project, path: path.clone(), content: Some(content) });
    }

    /// Queues the removal of what is remembered about a file.
    pub(crate) fn forget(&self, project: ProjectId, path: &RelPath) {
        self.unwritten.lock().files.push(FileUpdate { project, path: path.clone(), content: None });
    }

    /// Writes what is waiting to be written.
    pub fn flush(&self) {
        let batch = std::mem::take(&mut *self.unwritten.lock());
        if !batch.entries.is_empty() || !batch.files.is_empty() {
            self.database.write(|db| batch.write(db));
        }
    }

    /// Writes what is waiting, if that is a whole batch.
    pub(crate) fn flush_if_due(&self) {
        let is_due = self.unwritten.lock().is_full();
        if is_due {
            self.flush();
        }
    }
}

impl Batch {
    fn is_full(&self) -> bool {
        self.files.len() >= BATCH_FILES || self.bytes >= BATCH_BYTES
    }

    fn write(&self, db: &Connection) -> Result<()> {
        for entry in &self.entries {
            entry.insert(db)?;
        }
        let mut remember = db.prepare_cached("INSERT OR REPLACE INTO files VALUES (?1, ?2, ?3, ?4)")?;
        let mut forget = db.prepare_cached("DELETE FROM files WHERE project = ?1 AND path = ?2")?;
        for FileUpdate { project, path, content } in &self.files {
            match content {
                Some(StampedContent { digest, hash }) => {
                    remember.execute(params![project.0, path.as_str(), *digest as i64, hash.0])?
                }
                None => forget.execute(params![project.0, path.as_str()])?,
            };
        }
        Ok(())
    }
}

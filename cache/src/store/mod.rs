//! Keeps outlines, `documentSymbol` answers and a compiler's bindings in SQLite, keyed by content and shared by all projects.
//!
//! The store is disposable. A failure in it is never an error to the caller, only a miss.
//!
//! An *entry* is the summary and the outline of one text, as one grammar reads it. A large outline is also stored as
//! *excerpts*, each with the symbols of some names. A project's files are *remembered* by their stamps and hashes, so
//! that a later run can *recall* them without reading them.

mod batch;
mod blob;
mod database;
mod eviction;
mod memory;
mod parts;
mod reported;
mod rows;
mod transfer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use batch::Batch;
use database::Database;
use memory::Outlines;
use parking_lot::Mutex;
pub use parts::{Part, PartKey};
pub(crate) use rows::{Key, ProjectId, StampedContent};
use rusqlite::{OptionalExtension, ToSql, params};
use serde::de::DeserializeOwned;
pub use transfer::TransferError;

use crate::syntax::{EXTRACTOR_VERSION, Excerpt, NameKey, Outline, Summary};
use crate::text::ContentHash;

/// The size above which the store evicts, unless the settings give another.
pub const DEFAULT_LIMIT_BYTES: u64 = 2 << 30;

/// The cache on disk, with the outlines that are at hand in memory. Several processes may share its file.
pub struct Store {
    database: Database,
    limit_bytes: u64,
    outlines: Outlines,
    unwritten: Mutex<Batch>,
}

/// What a file held when it last had the stamp `digest`.
pub(crate) struct Remembered<'a> {
    pub(crate) path: &'a str,
    pub(crate) digest: u64,
    pub(crate) hash: ContentHash,
    /// The name of the grammar of an entry for that content. It is empty if the entry is gone.
    pub(crate) grammar: &'a str,
    /// The entry's summary, if it was asked for.
    pub(crate) summary: Option<Summary>,
}

/// How much [`Store::recall`] reads about each file.
#[derive(Clone, Copy)]
pub(crate) enum Recall {
    Hashes,
    HashesAndSummaries,
}

impl Store {
    /// The store in `folder`. It is opened, and created, on first use.
    pub fn new(folder: &Path, limit_bytes: u64) -> Self {
        Self { database: Database::new(folder), limit_bytes, outlines: Outlines::new(), unwritten: Mutex::default() }
    }

    /// The database's file.
    pub fn path(&self) -> PathBuf {
        self.database.path.clone()
    }

    /// The latest thing that went wrong with the store, and what became of it.
    pub fn notice(&self) -> Option<String> {
        self.database.notice()
    }

    /// Whether the store has been free of failures that it could not mend, such as a full disk.
    pub fn is_usable(&self) -> bool {
        self.database.is_usable()
    }

    /// Looks through the whole store for damage, and rebuilds it if there is any.
    pub fn check(&self) {
        self.database.check();
    }

    /// Reads a small fact that is costly to find out again, such as a server's version.
    pub fn memo(&self, key: &str) -> Option<String> {
        let sql = "SELECT value FROM memos WHERE key = ?1";
        self.database.read(|db| db.query_row(sql, [key], |row| row.get(0)).optional())?
    }

    pub fn set_memo(&self, key: &str, value: &str) {
        self.database.write(|db| db.execute("INSERT OR REPLACE INTO memos VALUES (?1, ?2)", [key, value]));
    }

    pub(crate) fn summary(&self, key: Key) -> Option<Summary> {
        let sql = "SELECT summary FROM entries WHERE hash = ?1 AND version = ?2 AND grammar = ?3";
        self.read_value(sql, params![key.hash.0, EXTRACTOR_VERSION, key.grammar.name()])
    }

    /// The outline from the grammar alone, without what servers have added.
    pub(crate) fn outline(&self, key: Key) -> Option<Outline> {
        let sql =
            "SELECT outline FROM entries JOIN outlines USING (id) WHERE hash = ?1 AND version = ?2 AND grammar = ?3";
        self.read_value(sql, params![key.hash.0, EXTRACTOR_VERSION, key.grammar.name()])
    }

    /// The excerpt of an outline that has the symbols called `name`. It is `None` if the outline has no excerpts, or if
    /// a server has added symbols to it, which the excerpts would lack.
    pub(crate) fn excerpt(&self, key: Key, name: NameKey) -> Option<Excerpt> {
        // Each excerpt covers a range of name keys that ends at `last_key`, and the ranges have no gaps.
        let sql = "SELECT excerpt FROM excerpts WHERE last_key >= ?4 \
                   AND entry = (SELECT id FROM entries WHERE hash = ?1 AND version = ?2 AND grammar = ?3) \
                   AND NOT EXISTS (SELECT 1 FROM reported WHERE hash = ?1 AND names != '') ORDER BY last_key LIMIT 1";
        self.read_value(sql, params![key.hash.0, EXTRACTOR_VERSION, key.grammar.name(), name.0])
    }

    /// The outline that [`Store::keep_in_memory`] was given, if it is still at hand.
    pub(crate) fn outline_in_memory(&self, key: Key) -> Option<Arc<Outline>> {
        self.outlines.get(key)
    }

    /// Keeps an outline at hand. It must include what servers have added.
    pub(crate) fn keep_in_memory(&self, key: Key, outline: Arc<Outline>) {
        self.outlines.insert(key, outline);
    }

    /// Visits the files that are remembered for `project`. A file is visited once for each grammar that has an entry for its
    /// content, such as both `typescript` and `tsx`, so the caller has to check [`Remembered::grammar`].
    pub(crate) fn recall(&self, project: ProjectId, recall: Recall, mut visit: impl FnMut(Remembered<'_>)) {
        let summary = match recall {
            Recall::Hashes => "NULL",
            Recall::HashesAndSummaries => "summary",
        };
        let sql = format!(
            "SELECT path, stamp, files.hash, grammar, {summary} FROM files \
             LEFT JOIN entries ON entries.hash = files.hash AND version = ?2 WHERE project = ?1"
        );
        self.database.read(|db| {
            let mut statement = db.prepare(&sql)?;
            let mut rows = statement.query(params![project.0, EXTRACTOR_VERSION])?;
            while let Some(row) = rows.next()? {
                visit(Remembered {
                    path: row.get_ref(0)?.as_str()?,
                    digest: row.get::<_, i64>(1)? as u64,
                    hash: ContentHash(row.get(2)?),
                    grammar: row.get_ref(3)?.as_str_or_null()?.unwrap_or_default(),
                    summary: row.get_ref(4)?.as_blob_or_null()?.and_then(blob::decode),
                });
            }
            Ok(())
        });
    }

    /// Decodes the one value that `sql` selects. A damaged value is a miss.
    fn read_value<T: DeserializeOwned>(&self, sql: &str, parameters: &[&dyn ToSql]) -> Option<T> {
        let found = self.database.read(|db| db.prepare_cached(sql)?.query_row(parameters, |row| row.get(0)).optional());
        let bytes: Vec<u8> = found.flatten()?;
        blob::decode(&bytes)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.flush();
    }
}

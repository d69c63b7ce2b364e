//! Outlines and `documentSymbol` answers in SQLite, keyed by content and shared by all projects.
//!
//! The store is disposable. A failure in it is never an error to the caller, only a miss.

mod blob;
mod database;
mod eviction;
mod memory;
mod rows;
mod transfer;

pub use transfer::TransferError;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::{OptionalExtension, params};
use rustc_hash::FxHashMap;

use crate::syntax::{EXTRACTOR_VERSION, Excerpt, Grammar, NameKey, Outline, ReportedSymbol, Summary};
use crate::text::{ContentHash, RelPath};
use database::Database;
use memory::Outlines;
use rows::{Entry, insert_reported};

pub const DEFAULT_LIMIT_BYTES: u64 = 2 << 30;

/// A batch is written once it is this large, which is also the most that a kill loses.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: usize = 2 << 20;

pub struct Store {
    database: Database,
    limit_bytes: u64,
    outlines: Outlines,
    unwritten: Mutex<Batch>,
}

/// One text, read one way.
pub(crate) type Key = (ContentHash, Grammar);

/// A project's folder, as the store knows it: by a hash, so that no absolute path is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProjectId(pub(crate) i64);

/// What a file held when it last had the stamp `digest`.
pub(crate) struct Remembered<'a> {
    pub(crate) path: &'a str,
    pub(crate) digest: u64,
    pub(crate) hash: ContentHash,
    /// The grammar of an entry for that content, and the entry's summary if it was asked for.
    pub(crate) grammar: &'a str,
    pub(crate) summary: Option<Summary>,
}

#[derive(Default)]
struct Batch {
    entries: Vec<Entry>,
    bytes: usize,
    files: Vec<(ProjectId, RelPath, Option<StampedContent>)>,
}

/// A stamp's digest, and what the file held under it.
type StampedContent = (u64, ContentHash);

impl Store {
    /// The store in `folder`. It is opened, and created, on first use.
    pub fn new(folder: &Path, limit_bytes: u64) -> Self {
        Self { database: Database::new(folder), limit_bytes, outlines: Outlines::new(), unwritten: Mutex::default() }
    }

    pub fn path(&self) -> PathBuf {
        self.database.path.clone()
    }

    /// The latest thing that went wrong with the store, and what became of it.
    pub fn notice(&self) -> Option<String> {
        self.database.notice()
    }

    pub fn is_usable(&self) -> bool {
        self.database.is_usable()
    }

    /// Looks through the whole store for damage, and rebuilds it if there is any.
    pub fn check(&self) {
        self.database.check();
    }

    /// A small fact that is costly to find out again, such as a server's version.
    pub fn memo(&self, key: &str) -> Option<String> {
        let sql = "SELECT value FROM memos WHERE key = ?1";
        self.database.read(|db| db.query_row(sql, [key], |row| row.get(0)).optional())?
    }

    pub fn set_memo(&self, key: &str, value: &str) {
        self.database.write(|db| db.execute("INSERT OR REPLACE INTO memos VALUES (?1, ?2)", [key, value]));
    }

    /// Whether `producer`, or with `None` any server, has answered for this content.
    pub fn has_reported(&self, hash: ContentHash, producer: Option<&str>) -> bool {
        let sql = "SELECT 1 FROM reported WHERE hash = ?1 AND (?2 IS NULL OR producer = ?2)";
        self.database.read(|db| db.prepare_cached(sql)?.exists(params![hash.0, producer])).unwrap_or(false)
    }

    /// Writes what is waiting to be written.
    pub fn flush(&self) {
        let batch = std::mem::take(&mut *self.unwritten.lock());
        if batch.entries.is_empty() && batch.files.is_empty() {
            return;
        }
        self.database.write(|db| {
            batch.entries.iter().try_for_each(|entry| entry.insert(db))?;
            let mut remember = db.prepare_cached("INSERT OR REPLACE INTO files VALUES (?1, ?2, ?3, ?4)")?;
            let mut forget = db.prepare_cached("DELETE FROM files WHERE project = ?1 AND path = ?2")?;
            for (project, path, content) in &batch.files {
                match content {
                    Some((digest, hash)) => {
                        remember.execute(params![project.0, path.as_str(), *digest as i64, hash.0])?
                    }
                    None => forget.execute(params![project.0, path.as_str()])?,
                };
            }
            Ok(())
        });
    }

    pub(crate) fn summary(&self, key: Key) -> Option<Summary> {
        self.entry_part("SELECT summary FROM entries WHERE hash = ?1 AND version = ?2 AND grammar = ?3", key)
    }

    /// The outline from the grammar alone.
    pub(crate) fn outline(&self, key: Key) -> Option<Outline> {
        let sql =
            "SELECT outline FROM entries JOIN outlines USING (id) WHERE hash = ?1 AND version = ?2 AND grammar = ?3";
        self.entry_part(sql, key)
    }

    /// `None` if the outline is not stored in slices, or a server has added to it.
    pub(crate) fn excerpt(&self, (hash, grammar): Key, name: NameKey) -> Option<Excerpt> {
        let sql = "SELECT excerpt FROM excerpts WHERE last_key >= ?4 \
                   AND entry = (SELECT id FROM entries WHERE hash = ?1 AND version = ?2 AND grammar = ?3) \
                   AND NOT EXISTS (SELECT 1 FROM reported WHERE hash = ?1 AND names != '') ORDER BY last_key LIMIT 1";
        self.decoded(sql, params![hash.0, EXTRACTOR_VERSION, grammar.name(), name.0])
    }

    pub(crate) fn outline_in_memory(&self, key: Key) -> Option<Arc<Outline>> {
        self.outlines.get(key)
    }

    pub(crate) fn keep_in_memory(&self, key: Key, outline: Arc<Outline>) {
        self.outlines.insert(key, outline);
    }

    pub(crate) fn add(&self, key: Key, summary: &Summary, outline: &Outline) {
        let entry = Entry::new(key, summary, outline);
        let mut unwritten = self.unwritten.lock();
        unwritten.bytes += entry.size();
        unwritten.entries.push(entry);
    }

    /// Records what a file holds, or with `None` that it is gone.
    pub(crate) fn remember(&self, project: ProjectId, path: &RelPath, content: Option<StampedContent>) {
        self.unwritten.lock().files.push((project, path.clone(), content));
    }

    pub(crate) fn flush_if_due(&self) {
        let unwritten = self.unwritten.lock();
        let is_due = unwritten.files.len() >= BATCH_FILES || unwritten.bytes >= BATCH_BYTES;
        drop(unwritten);
        if is_due {
            self.flush();
        }
    }

    /// Visits a project's remembered files; one whose entry is gone comes with an empty grammar.
    pub(crate) fn recall(&self, project: ProjectId, with_summaries: bool, mut visit: impl FnMut(Remembered<'_>)) {
        let summary = if with_summaries { "summary" } else { "NULL" };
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

    /// Keeps a server's answer, with the `names` that it adds to the grammar's outline.
    pub(crate) fn add_reported(&self, key: Key, producer: &str, symbols: &[ReportedSymbol], names: &str) {
        let row = (key.0.0, producer.to_owned(), names.to_owned(), blob::encode(&symbols));
        self.database.write(|db| insert_reported(db, &row));
        self.outlines.remove(key);
    }

    /// The latest answer that adds to the outline of this content, and the names that it adds.
    pub(crate) fn additions(&self, hash: ContentHash) -> Option<(String, Vec<ReportedSymbol>)> {
        let sql = "SELECT names, symbols FROM reported WHERE hash = ?1 AND names != '' ORDER BY id DESC LIMIT 1";
        let read = |row: &rusqlite::Row<'_>| Ok(Some(row.get(0)?).zip(blob::decode(row.get_ref(1)?.as_blob()?)));
        self.database.read(|db| db.prepare_cached(sql)?.query_row([hash.0], read).optional())??
    }

    /// The names that servers have added, for all content.
    pub(crate) fn added_names(&self) -> FxHashMap<ContentHash, String> {
        let sql = "SELECT hash, group_concat(names, char(10)) FROM reported WHERE names != '' GROUP BY hash";
        let read = |row: &rusqlite::Row<'_>| Ok((ContentHash(row.get(0)?), row.get(1)?));
        self.database.read(|db| db.prepare(sql)?.query_map([], read)?.collect()).unwrap_or_default()
    }

    fn entry_part<T: serde::de::DeserializeOwned>(&self, sql: &str, (hash, grammar): Key) -> Option<T> {
        self.decoded(sql, params![hash.0, EXTRACTOR_VERSION, grammar.name()])
    }

    fn decoded<T: serde::de::DeserializeOwned>(&self, sql: &str, key: &[&dyn rusqlite::ToSql]) -> Option<T> {
        let bytes: Vec<u8> =
            self.database.read(|db| db.prepare_cached(sql)?.query_row(key, |row| row.get(0)).optional())??;
        blob::decode(&bytes)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.flush();
    }
}

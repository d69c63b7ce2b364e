//! The SQLite file: its schema, its connections, and starting afresh when it is damaged.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, Error, ErrorCode, Result, TransactionBehavior};

/// The version of the tables below. It is in the file's name, so that releases with different
/// schemas can run side by side, and in the header of every export.
pub(super) const FORMAT_VERSION: u32 = 1;

/// What is known about content. An export holds these tables and no others.
pub(super) const CONTENT_TABLES: &str = "
    CREATE TABLE entries (id INTEGER PRIMARY KEY, hash BLOB NOT NULL, version INTEGER NOT NULL,
        grammar TEXT NOT NULL, summary BLOB NOT NULL, UNIQUE (hash, version, grammar));
    CREATE TABLE outlines (id INTEGER PRIMARY KEY, outline BLOB NOT NULL);
    CREATE TABLE reported (id INTEGER PRIMARY KEY, hash BLOB NOT NULL, producer TEXT NOT NULL,
        names TEXT NOT NULL, symbols BLOB NOT NULL, UNIQUE (hash, producer));";

/// What is about this machine, or can be derived from the content tables.
const LOCAL_TABLES: &str = "
    CREATE INDEX additions ON reported (hash) WHERE names != '';
    CREATE TABLE excerpts (entry INTEGER, last_key INTEGER, excerpt BLOB NOT NULL, PRIMARY KEY (entry, last_key));
    CREATE TABLE files (project INTEGER, path TEXT, stamp INTEGER NOT NULL, hash BLOB NOT NULL,
        PRIMARY KEY (project, path)) WITHOUT ROWID;
    CREATE TABLE projects (id INTEGER PRIMARY KEY, last_used INTEGER NOT NULL);
    CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL);";

const BUSY_TIMEOUT: Duration = Duration::from_secs(3);

/// Reads have a connection of their own, so that they never wait for a batch to be written.
pub(super) struct Database {
    pub(super) path: PathBuf,
    reader: Mutex<Slot>,
    writer: Mutex<Slot>,
    /// Counts rebuilds; a connection from before the last one is to a deleted file.
    generation: Mutex<u64>,
    notice: Mutex<Option<String>>,
    has_failed: AtomicBool,
}

type Slot = Option<(u64, Connection)>;

impl Database {
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            path: folder.join(format!("index-v{FORMAT_VERSION}.sqlite")),
            reader: Mutex::default(),
            writer: Mutex::default(),
            generation: Mutex::default(),
            notice: Mutex::default(),
            has_failed: AtomicBool::new(false),
        }
    }

    pub(super) fn notice(&self) -> Option<String> {
        self.notice.lock().clone()
    }

    pub(super) fn is_usable(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed)
    }

    pub(super) fn read<T>(&self, mut query: impl FnMut(&Connection) -> Result<T>) -> Option<T> {
        self.attempt(&self.reader, |db| query(db))
    }

    /// Runs `change` in one transaction.
    pub(super) fn write<T>(&self, mut change: impl FnMut(&Connection) -> Result<T>) -> Option<T> {
        self.attempt(&self.writer, |db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }

    pub(super) fn check(&self) {
        self.read(|db| match db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? {
            verdict if verdict == "ok" => Ok(()),
            verdict => {
                Err(Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT), Some(verdict)))
            }
        });
    }

    fn attempt<T>(&self, slot: &Mutex<Slot>, mut operation: impl FnMut(&mut Connection) -> Result<T>) -> Option<T> {
        let mut slot = slot.lock();
        for may_rebuild in [true, false] {
            let generation = *self.generation.lock();
            let connection = slot.take().filter(|(opened_in, _)| *opened_in == generation);
            let connection = connection.map_or_else(|| self.open(), |(_, connection)| Ok(connection));
            match connection.and_then(|connection| operation(&mut slot.insert((generation, connection)).1)) {
                Ok(result) => return Some(result),
                Err(error) if may_rebuild && is_damage(&error) => {
                    *slot = None;
                    self.rebuild(generation, &error);
                }
                // Another process is writing; what is lost here is found again later.
                Err(error) if is_busy(&error) => break,
                Err(error) => {
                    self.has_failed.store(true, Ordering::Relaxed);
                    self.report(format!(
                        "the cache {} cannot be used ({error}). Answers are still right, but are not kept. \
                         Make its folder writable, free some space, or set SYMBRIDGE_HOME to another folder",
                        self.path.display()
                    ));
                    break;
                }
            }
        }
        None
    }

    fn open(&self) -> Result<Connection> {
        // If this fails, so does opening, with an error that is reported.
        let _ = self.path.parent().map(std::fs::create_dir_all);
        let mut db = Connection::open(&self.path)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608;")?;
        // SQLite does not wait for the lock that changing the journal mode needs.
        let started = Instant::now();
        while let Err(error) = create_schema(&mut db) {
            if !is_busy(&error) || started.elapsed() > BUSY_TIMEOUT {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(db)
    }

    fn rebuild(&self, damaged_generation: u64, cause: &Error) {
        let mut generation = self.generation.lock();
        if *generation != damaged_generation {
            return;
        }
        *generation += 1;
        for suffix in ["", "-wal", "-shm"] {
            let mut path = self.path.clone().into_os_string();
            path.push(suffix);
            // One that stays makes the next attempt fail, which is reported.
            let _ = std::fs::remove_file(path);
        }
        self.report(format!(
            "the cache {} was damaged ({cause}) and has been started afresh. Nothing of yours was in it; \
             it refills as you work, or at once with `symbridge index`",
            self.path.display()
        ));
    }

    fn report(&self, notice: String) {
        let mut latest = self.notice.lock();
        if latest.as_ref() != Some(&notice) {
            tracing::warn!("{notice}");
            *latest = Some(notice);
        }
    }
}

fn create_schema(db: &mut Connection) -> Result<()> {
    let is_new = |db: &Connection| db.query_row("PRAGMA user_version", [], |row| Ok(row.get::<_, i64>(0)? == 0));
    if !is_new(db)? {
        return Ok(());
    }
    db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;")?;
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if is_new(&transaction)? {
        transaction
            .execute_batch(&format!("{CONTENT_TABLES}{LOCAL_TABLES} PRAGMA user_version = {FORMAT_VERSION};"))?;
    }
    transaction.commit()
}

fn is_busy(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

/// Our statements are fixed, so a missing table or a value of the wrong type is damage too.
fn is_damage(error: &Error) -> bool {
    match error.sqlite_error_code() {
        Some(code) => matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown),
        None => true,
    }
}

//! Opens the SQLite file, creates its tables, and starts it afresh when it is damaged.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, Error, ErrorCode, Result, TransactionBehavior, ffi};

/// The version of the tables below. It is in the file's name, so that releases with different
/// schemas can run side by side, and in the header of every export.
pub(super) const FORMAT_VERSION: u32 = 2;

/// The tables of what is known about content. An export holds these and no others.
pub(super) const CONTENT_TABLES: &str = "
    CREATE TABLE entries (id INTEGER PRIMARY KEY, hash BLOB NOT NULL, version INTEGER NOT NULL,
        grammar TEXT NOT NULL, summary BLOB NOT NULL, UNIQUE (hash, version, grammar));
    CREATE TABLE outlines (id INTEGER PRIMARY KEY, outline BLOB NOT NULL);
    CREATE TABLE reported (id INTEGER PRIMARY KEY, hash BLOB NOT NULL, producer TEXT NOT NULL,
        names TEXT NOT NULL, symbols BLOB NOT NULL, UNIQUE (hash, producer));
    CREATE TABLE contexts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, subject TEXT NOT NULL,
        last_written INTEGER NOT NULL);
    CREATE TABLE parts (context INTEGER NOT NULL, key BLOB NOT NULL, label BLOB NOT NULL, value BLOB NOT NULL,
        UNIQUE (context, key, label));";

/// The tables that are about this machine, or can be derived from the content tables.
const LOCAL_TABLES: &str = "
    CREATE INDEX additions ON reported (hash) WHERE names != '';
    CREATE INDEX subjects ON contexts (subject, last_written);
    CREATE TABLE excerpts (entry INTEGER, last_key INTEGER, excerpt BLOB NOT NULL, PRIMARY KEY (entry, last_key));
    CREATE TABLE files (project INTEGER, path TEXT, stamp INTEGER NOT NULL, hash BLOB NOT NULL,
        PRIMARY KEY (project, path)) WITHOUT ROWID;
    CREATE TABLE projects (id INTEGER PRIMARY KEY, last_used INTEGER NOT NULL);
    CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL);";

const BUSY_TIMEOUT: Duration = Duration::from_secs(3);

/// The SQLite file. Reads have a connection of their own, so that they never wait for a batch to be written.
pub(super) struct Database {
    pub(super) path: PathBuf,
    reader: Mutex<Slot>,
    writer: Mutex<Slot>,
    /// Counts the rebuilds. A connection from before the last one is to a deleted file.
    generation: Mutex<u64>,
    /// The latest thing that went wrong, in words for the user.
    notice: Mutex<Option<String>>,
    has_failed: AtomicBool,
}

/// A connection, which is opened when it is first needed.
type Slot = Option<OpenConnection>;

struct OpenConnection {
    connection: Connection,
    /// The [`Database::generation`] in which it was opened.
    generation: u64,
}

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

    /// Runs `query`, and gives `None` if it fails.
    pub(super) fn read<T>(&self, mut query: impl FnMut(&Connection) -> Result<T>) -> Option<T> {
        self.attempt(&self.reader, |db| query(db))
    }

    /// Runs `change` in one transaction, and gives `None` if it fails.
    pub(super) fn write<T>(&self, mut change: impl FnMut(&Connection) -> Result<T>) -> Option<T> {
        self.attempt(&self.writer, |db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }

    /// Looks through the whole file for damage, and rebuilds it if there is any.
    pub(super) fn check(&self) {
        self.read(|db| {
            let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            if verdict == "ok" {
                return Ok(());
            }
            // Returning the verdict as a corruption error makes `attempt` rebuild the file.
            Err(Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(verdict)))
        });
    }

    /// Runs `operation` on the connection in `slot`. If it meets damage, it runs once more on a rebuilt file.
    fn attempt<T>(&self, slot: &Mutex<Slot>, mut operation: impl FnMut(&mut Connection) -> Result<T>) -> Option<T> {
        let mut slot = slot.lock();
        let mut may_rebuild = true;
        loop {
            let generation = *self.generation.lock();
            let error = match self.connect(&mut slot, generation).and_then(&mut operation) {
                Ok(result) => return Some(result),
                Err(error) => error,
            };
            if may_rebuild && is_damage(&error) {
                may_rebuild = false;
                *slot = None;
                self.rebuild(generation, &error);
                continue;
            }
            // A busy file is being written by another process. What is lost here is found again later.
            if !is_busy(&error) {
                self.give_up(&error);
            }
            return None;
        }
    }

    /// The connection in `slot`, which is opened anew unless it is from this `generation`.
    fn connect<'s>(&self, slot: &'s mut Slot, generation: u64) -> Result<&'s mut Connection> {
        let current = slot.take().filter(|open| open.generation == generation);
        let open = match current {
            Some(open) => open,
            None => OpenConnection { connection: self.open()?, generation },
        };
        Ok(&mut slot.insert(open).connection)
    }

    /// Marks the store as unusable, and tells the user why.
    fn give_up(&self, cause: &Error) {
        self.has_failed.store(true, Ordering::Relaxed);
        self.report(format!(
            "the cache {} cannot be used ({cause}). Answers are still right, but are not kept. \
             Make its folder writable, free some space, or set SYMBRIDGE_HOME to another folder",
            self.path.display()
        ));
    }

    fn open(&self) -> Result<Connection> {
        // If this fails, so does opening, with an error that is reported.
        if let Some(folder) = self.path.parent() {
            let _ = std::fs::create_dir_all(folder);
        }
        let mut db = Connection::open(&self.path)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        // With `NORMAL` a commit does not wait for the disk. A power cut may lose the last ones, which only costs misses.
        // The limit has SQLite cut its write-ahead log back to 8 MB, where it would otherwise stay at its largest size.
        db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608;")?;

        // Creating the schema changes the journal mode, and `busy_timeout` does not apply to the lock that this needs.
        // So the waiting is done here.
        let started = Instant::now();
        while let Err(error) = create_schema(&mut db) {
            if !is_busy(&error) || started.elapsed() > BUSY_TIMEOUT {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(db)
    }

    /// Deletes the damaged file, unless the other connection has done so already.
    fn rebuild(&self, damaged_generation: u64, cause: &Error) {
        let mut generation = self.generation.lock();
        if *generation != damaged_generation {
            return;
        }
        *generation += 1;
        for suffix in ["", "-wal", "-shm"] {
            let mut path = self.path.clone().into_os_string();
            path.push(suffix);
            // A file that cannot be deleted makes the next attempt fail, which is reported.
            let _ = std::fs::remove_file(path);
        }
        self.report(format!(
            "the cache {} was damaged ({cause}) and has been started afresh. Nothing of yours was in it; \
             it refills as you work, or at once with `symbridge index`",
            self.path.display()
        ));
    }

    /// Keeps `notice` for the user, and logs it unless it repeats the last one.
    fn report(&self, notice: String) {
        let mut latest = self.notice.lock();
        if latest.as_ref() != Some(&notice) {
            tracing::warn!("{notice}");
            *latest = Some(notice);
        }
    }
}

/// Creates the tables, unless the file has them.
fn create_schema(db: &mut Connection) -> Result<()> {
    if !is_new(db)? {
        return Ok(());
    }
    // Incremental vacuuming lets `Store::tidy` shrink the file, and has to be chosen before there is any table. With the
    // write-ahead log (WAL), reads go on while another connection writes.
    db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;")?;
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have created the tables while this one waited for the lock.
    if is_new(&transaction)? {
        transaction
            .execute_batch(&format!("{CONTENT_TABLES}{LOCAL_TABLES} PRAGMA user_version = {FORMAT_VERSION};"))?;
    }
    transaction.commit()
}

fn is_new(db: &Connection) -> Result<bool> {
    let version: i64 = db.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    Ok(version == 0)
}

fn is_busy(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

/// Whether `error` means that the file is damaged. Our statements are fixed, so a missing table or a
/// value of the wrong type is damage too. The first has the code `Unknown`, which is rusqlite's name for SQLite's
/// generic error. The second is rusqlite's own error, and has no code.
fn is_damage(error: &Error) -> bool {
    match error.sqlite_error_code() {
        Some(code) => matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown),
        None => true,
    }
}

//! Exports and imports what the store knows about one project, as an SQLite file of the content tables.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Error, ErrorCode, OpenFlags, Result, Row, params_from_iter};

use super::Store;
use super::database::{CONTENT_TABLES, FORMAT_VERSION};
use super::parts::{Part, PartKey};
use super::rows::{EntryRow, ReportedRow};
use crate::syntax::EXTRACTOR_VERSION;
use crate::text::ContentHash;

/// "SYMB", in the header field that SQLite keeps for telling applications' files apart.
const APPLICATION_ID: i32 = 0x5359_4D42;
const FIRST_VERSION_WITH_PARTS: u32 = 2;
const ROWS_PER_TRANSACTION: usize = 500;

/// Why an export or an import failed.
#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    #[error("{0} does not exist")]
    Missing(PathBuf),
    #[error("{0} is not a symbridge index. Make one with `symbridge index --export FILE`")]
    NotAnExport(PathBuf),
    #[error("{0} exists and is not a symbridge index, so it was left as it is. Export to another name")]
    WouldOverwrite(PathBuf),
    #[error("{0} has format {1}, and this symbridge reads up to {FORMAT_VERSION}. Upgrade symbridge")]
    TooNew(PathBuf, u32),
    #[error("{0} is damaged ({1}). Export it again")]
    Damaged(PathBuf, String),
    #[error("cannot write {0}: {1}")]
    Unwritable(PathBuf, String),
}

impl Store {
    /// Writes what is stored for `hashes`, and those of `parts` that are stored, to `file`, whole or not at all. Returns
    /// how many outlines that was.
    pub fn export(
        &self,
        file: &Path,
        hashes: impl IntoIterator<Item = ContentHash>,
        parts: &[PartKey],
    ) -> Result<usize, TransferError> {
        let is_occupied = file.metadata().is_ok_and(|metadata| metadata.len() > 0 || !metadata.is_file());
        // Only an empty file or an earlier export may be overwritten.
        if is_occupied && Export::open(file).is_err() {
            return Err(TransferError::WouldOverwrite(file.to_owned()));
        }
        self.flush();
        let mut hashes: Vec<_> = hashes.into_iter().collect();
        hashes.sort_unstable();
        hashes.dedup();

        let mut draft = file.as_os_str().to_owned();
        draft.push(format!(".{}.part", std::process::id()));
        let result = match self.write_export(Path::new(&draft), &hashes, parts) {
            Ok(count) => std::fs::rename(&draft, file).map(|()| count).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        // After a rename there is nothing left to remove.
        let _ = std::fs::remove_file(&draft);
        result.map_err(|reason| TransferError::Unwritable(file.to_owned(), reason))
    }

    /// Adds the entries of an export, and returns how many of its outlines this version can use.
    pub fn import(&self, file: &Path) -> Result<usize, TransferError> {
        let export = Export::open(file)?;
        if export.version > FORMAT_VERSION {
            return Err(TransferError::TooNew(file.to_owned(), export.version));
        }

        let mut usable = 0;
        let read_entry = |row: &Row<'_>| {
            let entry = EntryRow::read(row)?;
            usable += usize::from(entry.is_current());
            Ok(entry.with_excerpts())
        };
        self.import_rows(&export, EntryRow::SELECT, read_entry, EntryRow::insert)?;
        self.import_rows(&export, ReportedRow::SELECT, ReportedRow::read, ReportedRow::insert)?;
        if export.version >= FIRST_VERSION_WITH_PARTS {
            self.import_rows(&export, Part::SELECT, Part::read, Part::insert)?;
        }
        Ok(usable)
    }

    /// Makes an export at `draft`, and returns how many outlines it holds.
    fn write_export(&self, draft: &Path, hashes: &[ContentHash], parts: &[PartKey]) -> Result<usize> {
        let mut connection = Connection::open(draft)?;
        // A draft that fails is thrown away, so it needs no journal.
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA application_id = {APPLICATION_ID}; \
             PRAGMA user_version = {FORMAT_VERSION}; {CONTENT_TABLES}"
        ))?;

        let export = connection.transaction()?;
        let entries_sql = format!("{} WHERE hash = ?1 AND version = {EXTRACTOR_VERSION}", EntryRow::SELECT);
        // The order of the answers is kept, since `Store::additions` takes the one with the highest id for the latest.
        let reported_sql = format!("{} WHERE hash = ?1 ORDER BY id", ReportedRow::SELECT);
        let mut count = 0;
        for &hash in hashes {
            for entry in self.intact_rows(&entries_sql, &[hash], EntryRow::read) {
                entry.insert(&export)?;
                count += 1;
            }
            for reported in self.intact_rows(&reported_sql, &[hash], ReportedRow::read) {
                reported.insert(&export)?;
            }
        }
        let parts_sql = format!("{} WHERE hash = ?1 AND key = ?2", Part::SELECT);
        for place in parts {
            for part in self.intact_rows(&parts_sql, &[place.context, place.key], Part::read) {
                part.insert(&export)?;
            }
        }
        export.commit()?;
        Ok(count)
    }

    /// The rows of the store that `sql` selects for `hashes`, without those that are damaged.
    fn intact_rows<T>(&self, sql: &str, hashes: &[ContentHash], read: fn(&Row<'_>) -> Result<T>) -> Vec<T> {
        let parameters = || params_from_iter(hashes.iter().map(|hash| hash.0));
        let rows =
            self.database.read(|db| Ok(db.prepare_cached(sql)?.query_map(parameters(), read)?.flatten().collect()));
        rows.unwrap_or_default()
    }

    /// Copies the rows that `sql` selects from `export` into the store.
    fn import_rows<T>(
        &self,
        export: &Export<'_>,
        sql: &str,
        read: impl FnMut(&Row<'_>) -> Result<T>,
        insert: fn(&T, &Connection) -> Result<()>,
    ) -> Result<(), TransferError> {
        let damaged = |error: Error| TransferError::Damaged(export.file.to_owned(), error.to_string());
        let mut statement = export.connection.prepare(sql).map_err(damaged)?;
        let mut rows = statement.query_map([], read).map_err(damaged)?;
        loop {
            // Short transactions let a server that shares the store write in between.
            let batch: Vec<T> = rows.by_ref().take(ROWS_PER_TRANSACTION).collect::<Result<_>>().map_err(damaged)?;
            if batch.is_empty() {
                return Ok(());
            }
            let written = self.database.write(|db| batch.iter().try_for_each(|row| insert(row, db)));
            if written.is_none() {
                let reason = self.notice().unwrap_or_else(|| "it is busy; try again".into());
                return Err(TransferError::Unwritable(self.path(), reason));
            }
        }
    }
}

/// An export that is open for reading.
struct Export<'a> {
    file: &'a Path,
    connection: Connection,
    /// The `FORMAT_VERSION` of the release that wrote it.
    version: u32,
}

impl<'a> Export<'a> {
    fn open(file: &'a Path) -> Result<Self, TransferError> {
        if !file.exists() {
            return Err(TransferError::Missing(file.to_owned()));
        }
        if !file.is_file() {
            return Err(TransferError::NotAnExport(file.to_owned()));
        }
        match Self::open_database(file) {
            Ok(Some(export)) => Ok(export),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
                Err(TransferError::Damaged(file.to_owned(), error.to_string()))
            }
            Ok(None) | Err(_) => Err(TransferError::NotAnExport(file.to_owned())),
        }
    }

    /// Gives `None` for the database of another application.
    fn open_database(file: &'a Path) -> Result<Option<Self>> {
        let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let application: i32 = connection.query_row("PRAGMA application_id", [], |row| row.get(0))?;
        let version = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        Ok(if application == APPLICATION_ID { Some(Self { file, connection, version }) } else { None })
    }
}

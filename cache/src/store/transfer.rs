//! Exports: SQLite files that hold the store's content tables for one project.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, Result};

use super::Store;
use super::database::{CONTENT_TABLES, FORMAT_VERSION};
use super::rows::{Entry, SELECT_ENTRIES, SELECT_REPORTED, insert_reported, read_reported};
use crate::syntax::EXTRACTOR_VERSION;
use crate::text::ContentHash;

/// "SYMB", in the header field that SQLite keeps for telling applications' files apart.
const APPLICATION_ID: i32 = 0x5359_4D42;
const ROWS_PER_TRANSACTION: usize = 500;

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
    /// Writes what is stored for `hashes` to `file`, whole or not at all. Returns how many
    /// outlines that was.
    pub fn export(&self, file: &Path, hashes: impl IntoIterator<Item = ContentHash>) -> Result<usize, TransferError> {
        if file.metadata().is_ok_and(|it| it.len() > 0 || !it.is_file()) && open_export(file).is_err() {
            return Err(TransferError::WouldOverwrite(file.to_owned()));
        }
        self.flush();
        let unwritable = |error: &dyn std::fmt::Display| TransferError::Unwritable(file.to_owned(), error.to_string());
        let mut draft = file.as_os_str().to_owned();
        draft.push(format!(".{}.part", std::process::id()));
        let mut hashes: Vec<_> = hashes.into_iter().collect();
        hashes.sort_unstable();
        hashes.dedup();
        let written = self.write_export(Path::new(&draft), &hashes).map_err(|error| unwritable(&error));
        let result =
            written.and_then(|count| std::fs::rename(&draft, file).map(|()| count).map_err(|it| unwritable(&it)));
        // After a rename there is nothing left to remove.
        let _ = std::fs::remove_file(&draft);
        result
    }

    /// Adds the entries of an export, and returns how many of its outlines this version can use.
    pub fn import(&self, file: &Path) -> Result<usize, TransferError> {
        let (export, version) = open_export(file)?;
        if version > FORMAT_VERSION {
            return Err(TransferError::TooNew(file.to_owned(), version));
        }
        let damaged = |error: rusqlite::Error| TransferError::Damaged(file.to_owned(), error.to_string());
        let mut entries = export.prepare(SELECT_ENTRIES).map_err(damaged)?;
        let mut usable = 0;
        self.import_rows(
            entries.query_map([], |row| Entry::read(row).map(Entry::with_excerpts)).map_err(damaged)?,
            file,
            |db, entry| {
                usable += usize::from(entry.is_current());
                entry.insert(db)
            },
        )?;
        let mut reported = export.prepare(SELECT_REPORTED).map_err(damaged)?;
        self.import_rows(reported.query_map([], read_reported).map_err(damaged)?, file, insert_reported)?;
        Ok(usable)
    }

    fn write_export(&self, draft: &Path, hashes: &[ContentHash]) -> Result<usize> {
        let mut export = Connection::open(draft)?;
        export.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA application_id = {APPLICATION_ID}; \
             PRAGMA user_version = {FORMAT_VERSION}; {CONTENT_TABLES}"
        ))?;
        let export = export.transaction()?;
        let entries_sql = format!("{SELECT_ENTRIES} WHERE hash = ?1 AND version = {EXTRACTOR_VERSION}");
        let reported_sql = format!("{SELECT_REPORTED} WHERE hash = ?1 ORDER BY id");
        let mut count = 0;
        for hash in hashes {
            let rows = self.database.read(|db| {
                let entries: Vec<_> =
                    db.prepare_cached(&entries_sql)?.query_map([hash.0], Entry::read)?.flatten().collect();
                let reported: Vec<_> =
                    db.prepare_cached(&reported_sql)?.query_map([hash.0], read_reported)?.flatten().collect();
                Ok((entries, reported))
            });
            let (entries, reported) = rows.unwrap_or_default();
            count += entries.len();
            entries.iter().try_for_each(|entry| entry.insert(&export))?;
            reported.iter().try_for_each(|row| insert_reported(&export, row))?;
        }
        export.commit().map(|()| count)
    }

    /// Short transactions let a server that shares the store write in between.
    fn import_rows<T>(
        &self,
        mut rows: impl Iterator<Item = Result<T>>,
        file: &Path,
        mut write: impl FnMut(&Connection, &T) -> Result<()>,
    ) -> Result<(), TransferError> {
        loop {
            let batch: Result<Vec<T>> = rows.by_ref().take(ROWS_PER_TRANSACTION).collect();
            let batch = batch.map_err(|error| TransferError::Damaged(file.to_owned(), error.to_string()))?;
            if batch.is_empty() {
                return Ok(());
            }
            self.database.write(|db| batch.iter().try_for_each(|row| write(db, row))).ok_or_else(|| {
                TransferError::Unwritable(self.path(), self.notice().unwrap_or_else(|| "it is busy; try again".into()))
            })?;
        }
    }
}

/// The export, and its format version.
fn open_export(file: &Path) -> Result<(Connection, u32), TransferError> {
    if !file.exists() {
        return Err(TransferError::Missing(file.to_owned()));
    }
    let open = || -> Result<_> {
        let export = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let application: i32 = export.query_row("PRAGMA application_id", [], |row| row.get(0))?;
        let version = export.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        Ok((application == APPLICATION_ID).then_some((export, version)))
    };
    match file.is_file().then(open) {
        Some(Ok(Some(export))) => Ok(export),
        Some(Err(error)) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseCorrupt) => {
            Err(TransferError::Damaged(file.to_owned(), error.to_string()))
        }
        _ => Err(TransferError::NotAnExport(file.to_owned())),
    }
}

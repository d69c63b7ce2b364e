//! The keys and rows of the store's tables.

use rusqlite::types::Type;
use rusqlite::{Connection, Error, Result, Row, params};

use super::blob;
use crate::syntax::{EXTRACTOR_VERSION, Grammar, NameKey, Outline, ReportedSymbol, Summary};
use crate::text::{ContentHash, Source};

/// Identifies one text as read by one grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) hash: ContentHash,
    pub(crate) grammar: Grammar,
}

impl Key {
    pub(crate) fn of(source: &Source, grammar: Grammar) -> Self {
        Self { hash: source.hash(), grammar }
    }
}

/// Identifies a project's folder by a hash, so that the store holds no absolute path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProjectId(pub(crate) i64);

/// What a file held when its stamp had this digest.
#[derive(Clone, Copy)]
pub(crate) struct StampedContent {
    pub(crate) digest: u64,
    pub(crate) hash: ContentHash,
}

/// What a grammar made of one text, encoded for the tables `entries`, `outlines` and `excerpts`.
pub(super) struct EntryRow {
    hash: [u8; 16],
    grammar: String,
    version: u32,
    summary: Vec<u8>,
    outline: Vec<u8>,
    /// Each slice of the outline, with the last key of its range.
    excerpts: Vec<(NameKey, Vec<u8>)>,
}

impl EntryRow {
    /// Selects the columns that [`Self::read`] expects.
    pub(super) const SELECT: &str =
        "SELECT hash, grammar, version, summary, outline FROM entries JOIN outlines USING (id)";

    pub(super) fn new(key: Key, summary: &Summary, outline: &Outline) -> Self {
        Self {
            hash: key.hash.0,
            grammar: key.grammar.name().to_owned(),
            version: EXTRACTOR_VERSION,
            summary: blob::encode(summary),
            outline: blob::encode(outline),
            excerpts: encode_excerpts(outline),
        }
    }

    /// Reads a row of [`Self::SELECT`], which has no excerpts.
    pub(super) fn read(row: &Row<'_>) -> Result<Self> {
        Ok(Self {
            hash: row.get(0)?,
            grammar: row.get(1)?,
            version: row.get(2)?,
            summary: read_blob(row, 3)?,
            outline: read_blob(row, 4)?,
            excerpts: Vec::new(),
        })
    }

    /// Derives the excerpts from the outline, if it is one that this version can read.
    pub(super) fn with_excerpts(mut self) -> Self {
        if self.is_current()
            && let Some(outline) = blob::decode(&self.outline)
        {
            self.excerpts = encode_excerpts(&outline);
        }
        self
    }

    /// How many bytes its encoded values have.
    pub(super) fn size(&self) -> usize {
        let excerpts: usize = self.excerpts.iter().map(|(_, excerpt)| excerpt.len()).sum();
        self.summary.len() + self.outline.len() + excerpts
    }

    /// Whether it was made by this version of the extractor.
    pub(super) fn is_current(&self) -> bool {
        self.version == EXTRACTOR_VERSION
    }

    /// Writes the row over any entry with the same key, which is how a damaged one heals.
    pub(super) fn insert(&self, db: &Connection) -> Result<()> {
        let sql =
            "INSERT INTO entries VALUES (NULL, ?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET summary = ?4 RETURNING id";
        let id: i64 = db
            .prepare_cached(sql)?
            .query_row(params![self.hash, self.version, self.grammar, self.summary], |row| row.get(0))?;
        db.prepare_cached("INSERT OR REPLACE INTO outlines VALUES (?1, ?2)")?.execute(params![id, self.outline])?;
        for (last_key, excerpt) in &self.excerpts {
            db.prepare_cached("INSERT OR REPLACE INTO excerpts VALUES (?1, ?2, ?3)")?
                .execute(params![id, last_key.0, excerpt])?;
        }
        Ok(())
    }
}

fn encode_excerpts(outline: &Outline) -> Vec<(NameKey, Vec<u8>)> {
    outline.excerpts().map(|(last_key, excerpt)| (last_key, blob::encode(&excerpt))).collect()
}

/// One server's answer for one text, encoded for the table `reported`.
pub(super) struct ReportedRow {
    hash: [u8; 16],
    producer: String,
    /// The names that the answer adds to the grammar's outline, one a line.
    names: String,
    symbols: Vec<u8>,
}

impl ReportedRow {
    /// Selects the columns that [`Self::read`] expects.
    pub(super) const SELECT: &str = "SELECT hash, producer, names, symbols FROM reported";

    pub(super) fn new(hash: ContentHash, producer: &str, names: &str, symbols: &[ReportedSymbol]) -> Self {
        Self { hash: hash.0, producer: producer.to_owned(), names: names.to_owned(), symbols: blob::encode(&symbols) }
    }

    pub(super) fn read(row: &Row<'_>) -> Result<Self> {
        Ok(Self { hash: row.get(0)?, producer: row.get(1)?, names: row.get(2)?, symbols: read_blob(row, 3)? })
    }

    pub(super) fn insert(&self, db: &Connection) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO reported VALUES (NULL, ?1, ?2, ?3, ?4)";
        db.prepare_cached(sql)?.execute(params![self.hash, self.producer, self.names, self.symbols])?;
        Ok(())
    }
}

/// Reads an encoded value without decoding it. It fails if the checksum is wrong.
pub(super) fn read_blob(row: &Row<'_>, column: usize) -> Result<Vec<u8>> {
    let bytes: Vec<u8> = row.get(column)?;
    if blob::checked(&bytes).is_none() {
        return Err(Error::FromSqlConversionFailure(column, Type::Blob, "wrong checksum".into()));
    }
    Ok(bytes)
}

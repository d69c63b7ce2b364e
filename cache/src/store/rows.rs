//! The rows that hold what is known about one text.

use rusqlite::{Connection, Result, Row, params};

use super::{Key, blob};
use crate::syntax::{EXTRACTOR_VERSION, NameKey, Outline, Summary};

pub(super) const SELECT_ENTRIES: &str =
    "SELECT hash, grammar, version, summary, outline FROM entries JOIN outlines USING (id)";
pub(super) const SELECT_REPORTED: &str = "SELECT hash, producer, names, symbols FROM reported";

pub(super) struct Entry {
    hash: [u8; 16],
    grammar: String,
    version: u32,
    summary: Vec<u8>,
    outline: Vec<u8>,
    excerpts: Vec<(NameKey, Vec<u8>)>,
}

/// Hash, producer, added names and encoded symbols.
pub(super) type Reported = ([u8; 16], String, String, Vec<u8>);

impl Entry {
    pub(super) fn new((hash, grammar): Key, summary: &Summary, outline: &Outline) -> Self {
        Self {
            hash: hash.0,
            grammar: grammar.name().to_owned(),
            version: EXTRACTOR_VERSION,
            summary: blob::encode(summary),
            outline: blob::encode(outline),
            excerpts: encode_excerpts(outline),
        }
    }

    /// Reads a row of [`SELECT_ENTRIES`], which has no excerpts.
    pub(super) fn read(row: &Row<'_>) -> Result<Self> {
        let (summary, outline) = (read_blob(row, 3)?, read_blob(row, 4)?);
        Ok(Self {
            hash: row.get(0)?,
            grammar: row.get(1)?,
            version: row.get(2)?,
            summary,
            outline,
            excerpts: Vec::new(),
        })
    }

    pub(super) fn with_excerpts(self) -> Self {
        let outline = blob::decode(&self.outline).filter(|_| self.is_current());
        Self { excerpts: outline.as_ref().map(encode_excerpts).unwrap_or_default(), ..self }
    }

    pub(super) fn size(&self) -> usize {
        self.summary.len() + self.outline.len() + self.excerpts.iter().map(|(_, excerpt)| excerpt.len()).sum::<usize>()
    }

    pub(super) fn is_current(&self) -> bool {
        self.version == EXTRACTOR_VERSION
    }

    /// Replaces any entry with the same key, which is how a damaged one heals.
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

pub(super) fn read_reported(row: &Row<'_>) -> Result<Reported> {
    Ok((row.get(0)?, row.get(1)?, row.get(2)?, read_blob(row, 3)?))
}

pub(super) fn insert_reported(db: &Connection, (hash, producer, names, symbols): &Reported) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO reported VALUES (NULL, ?1, ?2, ?3, ?4)";
    db.prepare_cached(sql)?.execute(params![hash, producer, names, symbols]).map(drop)
}

fn read_blob(row: &Row<'_>, column: usize) -> Result<Vec<u8>> {
    let bytes: Vec<u8> = row.get(column)?;
    match blob::checked(&bytes) {
        Some(_) => Ok(bytes),
        None => {
            Err(rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Blob, "wrong checksum".into()))
        }
    }
}

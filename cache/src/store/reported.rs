//! Keeps the symbols that language servers have reported, beside the outlines that they may add to.

use rusqlite::{OptionalExtension, Result, Row, params};
use rustc_hash::FxHashMap;

use super::rows::{Key, ReportedRow};
use super::{Store, blob};
use crate::syntax::ReportedSymbol;
use crate::text::ContentHash;

/// A server's answer that has symbols which the grammar missed.
pub(crate) struct Additions {
    /// The names that it adds, one a line.
    pub(crate) names: String,
    /// The whole answer.
    pub(crate) symbols: Vec<ReportedSymbol>,
}

impl Store {
    /// Whether a server has reported the symbols of this content. `producer` names one server with its version and
    /// settings, and `None` accepts any.
    pub fn has_reported(&self, hash: ContentHash, producer: Option<&str>) -> bool {
        let sql = "SELECT 1 FROM reported WHERE hash = ?1 AND (?2 IS NULL OR producer = ?2)";
        self.database.read(|db| db.prepare_cached(sql)?.exists(params![hash.0, producer])).unwrap_or(false)
    }

    /// Keeps a server's answer, with the `names` that it adds to the grammar's outline.
    pub(crate) fn add_reported(&self, key: Key, producer: &str, symbols: &[ReportedSymbol], names: &str) {
        let row = ReportedRow::new(key.hash, producer, names, symbols);
        self.database.write(|db| row.insert(db));
        // The outline in memory was merged with an earlier answer, or with none.
        self.outlines.remove(key);
    }

    /// The latest answer that adds to the outline of this content.
    pub(crate) fn additions(&self, hash: ContentHash) -> Option<Additions> {
        let sql = "SELECT names, symbols FROM reported WHERE hash = ?1 AND names != '' ORDER BY id DESC LIMIT 1";
        self.database.read(|db| {
            let found = db.prepare_cached(sql)?.query_row([hash.0], read_additions).optional()?;
            Ok(found.flatten())
        })?
    }

    /// The names that servers have added, one a line, for all content.
    pub(crate) fn added_names(&self) -> FxHashMap<ContentHash, String> {
        let sql = "SELECT hash, group_concat(names, char(10)) FROM reported WHERE names != '' GROUP BY hash";
        let read = |row: &Row<'_>| Ok((ContentHash(row.get(0)?), row.get(1)?));
        self.database.read(|db| db.prepare(sql)?.query_map([], read)?.collect()).unwrap_or_default()
    }
}

/// Reads a row of names and symbols. It gives `None` if the symbols are damaged.
fn read_additions(row: &Row<'_>) -> Result<Option<Additions>> {
    let names = row.get(0)?;
    let symbols = blob::decode(row.get_ref(1)?.as_blob()?);
    Ok(symbols.map(|symbols| Additions { names, symbols }))
}

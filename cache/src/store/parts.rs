//! Keeps what a compiler has said, each piece under a hash of all that it depended on.
//!
//! A *subject* is what the pieces are about, such as the bindings of one project. A *context* is one state of that
//! subject, and a *part* is one value that holds in it. A part has a key, and a small *label* that can be read for all
//! parts of a context without their values.

use rusqlite::{Connection, Result, Row, params};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rows::read_blob;
use super::{Store, blob};
use crate::text::ContentHash;

/// How many contexts of one subject are kept. Each branch that is worked on needs one, and each edit of a declaration
/// makes one.
const CONTEXTS_OF_A_SUBJECT: u32 = 16;

/// Says where a part is.
#[derive(Clone, Copy, Debug)]
pub struct PartKey {
    pub context: ContentHash,
    pub key: ContentHash,
}

/// A part, encoded for the tables `contexts` and `parts`.
pub struct Part {
    subject: String,
    place: PartKey,
    label: Vec<u8>,
    value: Vec<u8>,
}

impl Part {
    /// Selects the columns that [`Self::read`] expects.
    pub(super) const SELECT: &str = "SELECT subject, hash, key, label, value FROM parts JOIN contexts ON id = context";

    pub fn new(subject: &str, place: PartKey, label: &impl Serialize, value: &impl Serialize) -> Self {
        Self { subject: subject.to_owned(), place, label: blob::encode(label), value: blob::encode(value) }
    }

    pub(super) fn read(row: &Row<'_>) -> Result<Self> {
        let place = PartKey { context: ContentHash(row.get(1)?), key: ContentHash(row.get(2)?) };
        Ok(Self { subject: row.get(0)?, place, label: read_blob(row, 3)?, value: read_blob(row, 4)? })
    }

    /// Writes it over any part with the same key, and makes its context the newest of its subject.
    pub(super) fn insert(&self, db: &Connection) -> Result<()> {
        let sql = "INSERT INTO contexts VALUES (NULL, ?1, ?2, (SELECT ifnull(max(last_written), 0) + 1 FROM contexts)) \
                   ON CONFLICT DO UPDATE SET last_written = excluded.last_written RETURNING id";
        let context: i64 =
            db.prepare_cached(sql)?.query_row(params![self.place.context.0, self.subject], |row| row.get(0))?;
        let key = self.place.key.0;
        db.prepare_cached("DELETE FROM parts WHERE context = ?1 AND key = ?2")?.execute(params![context, key])?;
        db.prepare_cached("INSERT INTO parts VALUES (?1, ?2, ?3, ?4)")?
            .execute(params![context, key, self.label, self.value])?;

        let sql = "SELECT id FROM contexts WHERE subject = ?1 ORDER BY last_written DESC LIMIT -1 OFFSET ?2";
        let mut select = db.prepare_cached(sql)?;
        let outdated: Vec<i64> =
            select.query_map(params![self.subject, CONTEXTS_OF_A_SUBJECT], |row| row.get(0))?.collect::<Result<_>>()?;
        outdated.into_iter().try_for_each(|id| delete_context(db, id))
    }
}

impl Store {
    /// Writes `parts` at once. Returns whether it could.
    pub fn add_parts(&self, parts: &[Part]) -> bool {
        self.database.write(|db| parts.iter().try_for_each(|part| part.insert(db))).is_some()
    }

    /// The contexts that are kept of `subject`, newest first.
    pub fn contexts_of(&self, subject: &str) -> Vec<ContentHash> {
        let sql = "SELECT hash FROM contexts WHERE subject = ?1 ORDER BY last_written DESC";
        let read = |row: &Row<'_>| Ok(ContentHash(row.get(0)?));
        self.database.read(|db| db.prepare_cached(sql)?.query_map([subject], read)?.collect()).unwrap_or_default()
    }

    /// The label of each part of `context`, by its key. A part with a damaged label is left out.
    pub fn labels<T: DeserializeOwned>(&self, context: ContentHash) -> FxHashMap<ContentHash, T> {
        let sql = "SELECT key, label FROM parts WHERE context = (SELECT id FROM contexts WHERE hash = ?1)";
        let labels = self.database.read(|db| {
            let mut labels = FxHashMap::default();
            let mut statement = db.prepare_cached(sql)?;
            let mut rows = statement.query([context.0])?;
            while let Some(row) = rows.next()? {
                if let Some(label) = blob::decode(row.get_ref(1)?.as_blob()?) {
                    labels.insert(ContentHash(row.get(0)?), label);
                }
            }
            Ok(labels)
        });
        labels.unwrap_or_default()
    }

    /// The value of one part.
    pub fn part<T: DeserializeOwned>(&self, place: PartKey) -> Option<T> {
        let sql = "SELECT value FROM parts WHERE context = (SELECT id FROM contexts WHERE hash = ?1) AND key = ?2";
        self.read_value(sql, params![place.context.0, place.key.0])
    }
}

/// Deletes the context that was written longest ago. Returns false if there is none.
pub(super) fn delete_oldest_context(db: &Connection) -> Result<bool> {
    let oldest: Option<i64> = db.query_row("SELECT id, min(last_written) FROM contexts", [], |row| row.get(0))?;
    let Some(id) = oldest else { return Ok(false) };
    delete_context(db, id)?;
    Ok(true)
}

fn delete_context(db: &Connection, id: i64) -> Result<()> {
    db.prepare_cached("DELETE FROM parts WHERE context = ?1")?.execute([id])?;
    db.prepare_cached("DELETE FROM contexts WHERE id = ?1")?.execute([id])?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::DEFAULT_LIMIT_BYTES;

    fn place(context: u32) -> PartKey {
        PartKey { context: ContentHash::of_value(&context), key: ContentHash::of(b"key") }
    }

    #[test]
    fn a_subject_keeps_the_contexts_that_were_written_last() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), DEFAULT_LIMIT_BYTES);
        assert!(store.add_parts(&[Part::new("other", place(100), &0, &"other")]));
        for context in (0..CONTEXTS_OF_A_SUBJECT).chain([0, CONTEXTS_OF_A_SUBJECT]) {
            assert!(store.add_parts(&[Part::new("cart", place(context), &context, &"value")]));
        }

        assert_eq!(store.contexts_of("cart")[..2], [place(CONTEXTS_OF_A_SUBJECT).context, place(0).context]);
        assert_eq!(store.part::<String>(place(1)), None);
        assert_eq!(store.part::<String>(place(0)).unwrap(), "value");
        assert_eq!(store.part::<String>(place(100)).unwrap(), "other");
        assert_eq!(Vec::from_iter(store.labels::<u32>(place(2).context)), [(place(2).key, 2)]);
    }
}

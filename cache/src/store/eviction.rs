//! Keeps the store under its size limit.

use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::Store;
use super::parts::delete_oldest_context;
use super::rows::ProjectId;
use crate::syntax::EXTRACTOR_VERSION;

/// Evicting down to this share of the limit keeps it from being needed again at once.
const TARGET_PERCENT: u64 = 80;
/// How many entries are deleted between two looks at the size.
const DELETED_AT_ONCE: usize = 64;

impl Store {
    /// How much of the database is in use.
    pub fn size_bytes(&self) -> u64 {
        self.database.read(used_bytes).unwrap_or_default()
    }

    pub fn limit_bytes(&self) -> u64 {
        self.limit_bytes
    }

    /// Marks `project` as just used. Then, if the store is too large, drops content that no project
    /// holds any more, oldest first, after that the projects unused for longest, and then the oldest
    /// contexts. The outlines of `project` itself always stay.
    pub(crate) fn tidy(&self, project: ProjectId) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        self.database.write(|db| {
            db.execute("INSERT OR REPLACE INTO projects VALUES (?1, ?2)", [project.0, now])?;
            if used_bytes(db)? <= self.limit_bytes {
                return Ok(());
            }

            let target = self.limit_bytes / 100 * TARGET_PERCENT;
            loop {
                drop_unused_content(db, target)?;
                if used_bytes(db)? <= target || !forget_oldest_project(db, project)? {
                    break;
                }
            }
            // Bindings take longest to make again, so they go last.
            while used_bytes(db)? > target && delete_oldest_context(db)? {}
            // Each step of this statement gives one page back to the file system.
            db.prepare("PRAGMA incremental_vacuum")?.query_map([], |_| Ok(()))?.collect()
        });
    }
}

fn used_bytes(db: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    db.query_row(sql, [], |row| Ok(row.get::<_, i64>(0)? as u64))
}

/// Deletes all servers' answers about content that no project holds. Then deletes the entries of such content and of
/// other extractor versions, oldest first, until the store is down to `target` bytes.
fn drop_unused_content(db: &Connection, target: u64) -> Result<()> {
    db.execute("DELETE FROM reported WHERE hash NOT IN (SELECT hash FROM files)", [])?;
    let sql = "SELECT id FROM entries WHERE version != ?1 OR hash NOT IN (SELECT hash FROM files) ORDER BY id";
    let unused: Vec<i64> = db.prepare(sql)?.query_map([EXTRACTOR_VERSION], |row| row.get(0))?.collect::<Result<_>>()?;
    for ids in unused.chunks(DELETED_AT_ONCE) {
        if used_bytes(db)? <= target {
            break;
        }
        for id in ids {
            db.prepare_cached("DELETE FROM entries WHERE id = ?1")?.execute([id])?;
            db.prepare_cached("DELETE FROM excerpts WHERE entry = ?1")?.execute([id])?;
            db.prepare_cached("DELETE FROM outlines WHERE id = ?1")?.execute([id])?;
        }
    }
    Ok(())
}

/// Forgets the files of the project that was used longest ago, which leaves its content unused.
/// Returns false if only `keep` is left.
fn forget_oldest_project(db: &Connection, keep: ProjectId) -> Result<bool> {
    let sql = "SELECT project FROM (SELECT DISTINCT project FROM files) LEFT JOIN projects ON id = project \
               WHERE project != ?1 ORDER BY last_used LIMIT 1";
    let Some(oldest) = db.query_row(sql, [keep.0], |row| row.get::<_, i64>(0)).optional()? else { return Ok(false) };
    db.execute("DELETE FROM files WHERE project = ?1", params![oldest])?;
    db.execute("DELETE FROM projects WHERE id = ?1", params![oldest])?;
    Ok(true)
}

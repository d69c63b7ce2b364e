//! Keeps outlines at hand without the database: those used lately, and those that someone still holds.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::rows::Key;
use crate::syntax::Outline;

/// How much memory the recently used outlines may take.
const RECENT_BYTES: u64 = 16 << 20;
/// Up to this many weak references, the dead ones are not worth removing.
const FEW_ENTRIES: usize = 1024;

pub(super) struct Outlines {
    recent: moka::sync::Cache<Key, Arc<Outline>>,
    held: Mutex<Held>,
}

/// Weak references to the outlines that have been handed out.
///
/// The graph of uses holds every outline of a project, far more than fit among the recent ones. Finding them here saves
/// loading a second copy from the database.
#[derive(Default)]
struct Held {
    outlines: FxHashMap<Key, Weak<Outline>>,
    /// How many references were left when the dead ones were last removed.
    survivors: usize,
}

impl Outlines {
    pub(super) fn new() -> Self {
        let recent = moka::sync::Cache::builder()
            .max_capacity(RECENT_BYTES)
            .eviction_policy(moka::policy::EvictionPolicy::lru())
            .weigher(|_, outline: &Arc<Outline>| outline.weight().try_into().unwrap_or(u32::MAX));
        Self { recent: recent.build(), held: Mutex::default() }
    }

    pub(super) fn get(&self, key: Key) -> Option<Arc<Outline>> {
        self.recent.get(&key).or_else(|| self.held.lock().outlines.get(&key)?.upgrade())
    }

    pub(super) fn insert(&self, key: Key, outline: Arc<Outline>) {
        self.held.lock().insert(key, &outline);

        let weight = outline.weight() as u64;
        // One huge outline must not push out all the others.
        if weight <= RECENT_BYTES / 4 {
            self.recent.insert(key, outline);
        }
        // moka evicts only every few dozen writes. That many large outlines would go far over the limit.
        if weight > RECENT_BYTES / 128 {
            self.recent.run_pending_tasks();
        }
    }

    pub(super) fn remove(&self, key: Key) {
        self.recent.invalidate(&key);
        self.held.lock().outlines.remove(&key);
    }
}

impl Held {
    fn insert(&mut self, key: Key, outline: &Arc<Outline>) {
        self.outlines.insert(key, Arc::downgrade(outline));
        // Clearing out only when the table has doubled keeps the cost of an insertion constant.
        if self.outlines.len() > FEW_ENTRIES.max(2 * self.survivors) {
            self.outlines.retain(|_, outline| outline.strong_count() > 0);
            self.survivors = self.outlines.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Grammar;
    use crate::text::ContentHash;

    #[test]
    fn an_outline_that_is_no_longer_recent_is_found_for_as_long_as_it_is_held() {
        let outlines = Outlines::new();
        let key = Key { hash: ContentHash::of(b"a"), grammar: Grammar::PLAIN };
        let outline = Arc::new(Outline::default());
        outlines.insert(key, outline.clone());
        outlines.recent.invalidate(&key);
        assert!(outlines.get(key).is_some_and(|found| Arc::ptr_eq(&found, &outline)));
        outlines.remove(key);
        assert!(outlines.get(key).is_none());
    }
}

//! Cuts a large outline into slices by name, so that finding one name does not take reading all of it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Outline, SymbolId};

/// The number of symbols from which an outline is sliced. A smaller one is read whole in about the time that one query
/// of the database takes anyway.
const SLICED_FROM: usize = 256;
const SYMBOLS_PER_SLICE: usize = 48;

/// A short hash of a name, which says which slice has the symbols of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameKey(pub(crate) u16);

impl NameKey {
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()) as u16)
    }
}

/// One slice of an outline: every symbol whose name key lies in some range, with its ancestors.
/// An ancestor whose key lies outside the range has only what a path needs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub outline: Outline,
    /// For each of its symbols, the id in the whole outline.
    ids: Vec<u32>,
}

impl Excerpt {
    /// The id in the whole outline of this excerpt's symbol `id`.
    pub fn id_in_file(&self, id: SymbolId) -> Option<SymbolId> {
        self.ids.get(id).map(|&id| id as usize)
    }
}

/// The symbols of one slice.
struct Slice {
    /// The end of its range of keys, which begins after that of the slice before it.
    last_key: NameKey,
    members: Vec<SymbolId>,
}

impl Outline {
    /// The outline's slices in order, each with the last key of its range. A small outline has none.
    pub(crate) fn excerpts(&self) -> impl Iterator<Item = (NameKey, Excerpt)> {
        let slices = if self.symbols.len() < SLICED_FROM { Vec::new() } else { self.slices() };
        slices.into_iter().map(|slice| (slice.last_key, self.excerpt(slice.members)))
    }

    /// Divides the symbols into slices by their name keys. Symbols with one key are never divided.
    fn slices(&self) -> Vec<Slice> {
        let mut keyed: Vec<(NameKey, SymbolId)> =
            self.symbols.iter().map(|symbol| NameKey::of(&symbol.name)).zip(0..).collect();
        keyed.sort_unstable();

        let mut slices = Vec::new();
        let mut members = Vec::new();
        for namesakes in keyed.chunk_by(|(one, _), (other, _)| one == other) {
            let (NameKey(key), _) = namesakes[0];
            // A slice ends before the name that would overfill it. So a name with very many symbols gets a slice of its
            // own, and does not slow down the lookup of others. No range can end before the key 0.
            if key > 0 && members.len() + namesakes.len() > SYMBOLS_PER_SLICE {
                slices.push(Slice { last_key: NameKey(key - 1), members: std::mem::take(&mut members) });
            }
            members.extend(namesakes.iter().map(|(_, id)| id));
        }
        slices.push(Slice { last_key: NameKey(u16::MAX), members });
        slices
    }

    /// Makes a small outline of `members` and their ancestors, which their name paths need.
    fn excerpt(&self, mut members: Vec<SymbolId>) -> Excerpt {
        members.sort_unstable();
        let mut ids: Vec<SymbolId> = members.iter().flat_map(|&id| self.ancestors(id).chain([id])).collect();
        ids.sort_unstable();
        ids.dedup();

        let mut symbols = Vec::with_capacity(ids.len());
        for &id in &ids {
            let mut symbol = self.symbols[id].clone();
            let parent_in_excerpt = self.parent(id).and_then(|parent| ids.binary_search(&parent).ok());
            symbol.parent = parent_in_excerpt.map(|parent| parent as u32);
            let is_only_ancestor = members.binary_search(&id).is_err();
            if is_only_ancestor {
                symbol.signature = Box::default();
                symbol.long_header = None;
                symbol.bases = Vec::new();
                symbol.attributes = Vec::new();
            }
            symbols.push(symbol);
        }
        Excerpt { outline: Outline { symbols, ..Outline::default() }, ids: ids.iter().map(|&id| id as u32).collect() }
    }
}

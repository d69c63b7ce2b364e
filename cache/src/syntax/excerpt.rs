//! Slices of a large outline, so that finding one name does not take reading all of it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Outline, Symbol, SymbolId};

/// A smaller outline is read whole in about the time of one more query.
const SLICED_FROM: usize = 256;
const SYMBOLS_PER_SLICE: usize = 48;

/// Says which slice has the symbols of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameKey(pub(crate) u16);

impl NameKey {
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()) as u16)
    }
}

/// Every symbol of a file that has one of a range of name keys, with its ancestors. An ancestor
/// with another key has only what its path needs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub outline: Outline,
    /// For each of its symbols, the id in the whole outline.
    ids: Vec<u32>,
}

impl Excerpt {
    pub fn id_in_file(&self, id: SymbolId) -> Option<SymbolId> {
        self.ids.get(id).map(|&id| id as usize)
    }
}

impl Outline {
    /// Its slices in order, each with the last key that it is for; none if it is small.
    pub(crate) fn excerpts(&self) -> impl Iterator<Item = (NameKey, Excerpt)> {
        let slices = if self.symbols.len() < SLICED_FROM { Vec::new() } else { self.slices() };
        slices.into_iter().map(|(last_key, members)| (last_key, self.excerpt(members)))
    }

    fn slices(&self) -> Vec<(NameKey, Vec<SymbolId>)> {
        let mut keyed: Vec<_> = self.symbols.iter().map(|symbol| NameKey::of(&symbol.name)).zip(0..).collect();
        keyed.sort_unstable();
        let (mut slices, mut members) = (Vec::new(), Vec::new());
        for namesakes in keyed.chunk_by(|a, b| a.0 == b.0) {
            // A common name gets a slice of its own, and does not slow down its neighbours.
            if let Some(before) =
                namesakes[0].0.0.checked_sub(1).filter(|_| members.len() + namesakes.len() > SYMBOLS_PER_SLICE)
            {
                slices.push((NameKey(before), std::mem::take(&mut members)));
            }
            members.extend(namesakes.iter().map(|(_, id)| id));
        }
        slices.push((NameKey(u16::MAX), members));
        slices
    }

    fn excerpt(&self, mut members: Vec<SymbolId>) -> Excerpt {
        members.sort_unstable();
        let mut ids: Vec<SymbolId> = members.iter().flat_map(|&id| self.ancestors(id).chain([id])).collect();
        ids.sort_unstable();
        ids.dedup();
        let copy = |id: &SymbolId| {
            let mut symbol: Symbol = self.symbols[*id].clone();
            symbol.parent = self.parent(*id).and_then(|parent| ids.binary_search(&parent).ok()).map(|at| at as u32);
            if members.binary_search(id).is_err() {
                (symbol.signature, symbol.bases, symbol.attributes) = Default::default();
            }
            symbol
        };
        let outline = Outline { symbols: ids.iter().map(copy).collect(), ..Outline::default() };
        Excerpt { outline, ids: ids.iter().map(|&id| id as u32).collect() }
    }
}

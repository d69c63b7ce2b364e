//! A compact record of which words a file has, for ruling the file out without reading it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::words::words;

// With 16 bits for each word, of which a word sets 7, about 1 in 1,000 absent words is wrongly claimed.
const BYTES_PER_WORD: usize = 2;
const MIN_BYTES: usize = 16;
const BITS_SET_PER_WORD: u64 = 7;

/// A Bloom filter of a file's words. It never misses one, and wrongly claims about 1 in 1,000.
///
/// The default filter is for a file that has no text, such as a binary one. It matches no [`WordProbe`], not even one
/// for a name without words, such as `+`, which every other filter matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WordFilter(Box<[u8]>);

impl WordFilter {
    /// A filter that matches every probe, for a file whose words are not known.
    pub(crate) fn everything() -> Self {
        Self(Box::new([u8::MAX]))
    }

    /// Whether the file may have all the words of `probe`.
    pub(crate) fn may_hold(&self, probe: &WordProbe) -> bool {
        let is_set = |bit: usize| self.0[bit / 8] & (1 << (bit % 8)) != 0;
        !self.0.is_empty() && probe.0.iter().all(|&hash| bits_of(hash, self.0.len()).all(is_set))
    }
}

/// The words of a name, hashed once to be tried on many filters.
#[derive(Debug)]
pub(crate) struct WordProbe(Vec<u64>);

impl WordProbe {
    pub(crate) fn new(name: &str) -> Self {
        Self(hashes(name).collect())
    }
}

/// Collects a file's distinct words, since the size of a filter depends on how many there are.
#[derive(Debug, Default)]
pub(crate) struct WordSet(FxHashSet<u64>);

impl WordSet {
    pub(crate) fn add_text(&mut self, text: &str) {
        self.0.extend(hashes(text));
    }

    pub(crate) fn into_filter(self) -> WordFilter {
        let mut bytes = vec![0; (self.0.len() * BYTES_PER_WORD).max(MIN_BYTES)];
        for hash in self.0 {
            for bit in bits_of(hash, bytes.len()) {
                bytes[bit / 8] |= 1 << (bit % 8);
            }
        }
        WordFilter(bytes.into())
    }
}

/// The hash of each word. Numbers are left out: tables of them would swell the filter, and nothing is named by one.
fn hashes(text: &str) -> impl Iterator<Item = u64> {
    words(text).filter(|word| !word.as_bytes()[0].is_ascii_digit()).map(|word| xxh3_64(word.as_bytes()))
}

/// The bits that stand for a word in a filter of `filter_bytes`.
fn bits_of(hash: u64, filter_bytes: usize) -> impl Iterator<Item = usize> {
    let bit_count = filter_bytes as u64 * 8;
    // The hash seeds a linear congruential generator, whose upper 32 bits are scaled to the filter's size.
    (0..BITS_SET_PER_WORD).scan(hash, move |state, _| {
        *state = state.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1);
        Some((((*state >> 32) * bit_count) >> 32) as usize)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filter_misses_nothing_and_rarely_errs() {
        let mut set = WordSet::default();
        for n in 0..200 {
            set.add_text(&format!("held{n}"));
        }
        let filter = set.into_filter();
        assert!((0..200).all(|n| filter.may_hold(&WordProbe::new(&format!("held{n}")))));
        let wrong = (0..20_000).filter(|n| filter.may_hold(&WordProbe::new(&format!("other{n}")))).count();
        assert!(wrong < 40, "{wrong} false positives");
    }
}

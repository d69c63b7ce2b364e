//! Identifiers as runs of letters, digits and underscores, whatever the language.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Span;

pub fn is_word_char(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// `HTTP`, `Server` and `2` in `HTTPServer_2`.
pub fn pieces(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let mut chars = rest.char_indices().peekable();
            let (mut end, mut last) = (rest.len(), chars.next()?.1);
            while let Some((at, c)) = chars.next() {
                let starts_word = !last.is_uppercase() || chars.peek().is_some_and(|(_, next)| next.is_lowercase());
                if c.is_uppercase() && starts_word || c.is_numeric() != last.is_numeric() {
                    end = at;
                    break;
                }
                last = c;
            }
            let piece;
            (piece, rest) = rest.split_at(end);
            Some(piece)
        })
    })
}

pub fn word_spans(text: &str) -> impl Iterator<Item = Span> {
    words(text).map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Span::new(start, start + word.len())
    })
}

/// The offsets at which `name` stands alone. `also_joins` lists the other characters that the
/// language allows in a name.
pub fn find_whole<'a>(text: &'a str, name: &'a str, also_joins: &'a [char]) -> impl Iterator<Item = usize> + 'a {
    let joins = move |c: char| is_word_char(c) || also_joins.contains(&c);
    memchr::memmem::find_iter(text.as_bytes(), name).filter(move |&at| {
        let joined_before = name.starts_with(joins) && text[..at].ends_with(joins);
        let joined_after = name.ends_with(joins) && text[at + name.len()..].starts_with(joins);
        !name.is_empty() && !joined_before && !joined_after
    })
}

/// A word as a number, for tables of millions of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u64);

impl Word {
    pub fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }
}

/// A Bloom filter of a file's words. It never misses one, and wrongly claims about 1 in 1,000.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WordFilter(Box<[u8]>);

const BYTES_PER_WORD: usize = 2;
const PROBES: u64 = 7;

impl WordFilter {
    /// For a file whose words are not known.
    pub fn everything() -> Self {
        Self(Box::new([u8::MAX]))
    }

    pub fn may_hold(&self, probe: &WordProbe) -> bool {
        let is_set = |bit: usize| self.0[bit / 8] & (1 << (bit % 8)) != 0;
        !self.0.is_empty() && probe.0.iter().all(|&hash| bits(hash, self.0.len()).all(is_set))
    }
}

/// A name, hashed once to be tried on many filters.
#[derive(Debug)]
pub struct WordProbe(Vec<u64>);

impl WordProbe {
    pub fn new(name: &str) -> Self {
        Self(hashes(name).collect())
    }
}

#[derive(Debug, Default)]
pub(crate) struct WordSet(FxHashSet<u64>);

impl WordSet {
    pub(crate) fn add_text(&mut self, text: &str) {
        self.0.extend(hashes(text));
    }

    pub(crate) fn into_filter(self) -> WordFilter {
        let mut bytes = vec![0; (self.0.len() * BYTES_PER_WORD).max(16)];
        for hash in self.0 {
            for bit in bits(hash, bytes.len()) {
                bytes[bit / 8] |= 1 << (bit % 8);
            }
        }
        WordFilter(bytes.into())
    }
}

/// Numbers are left out: tables of them would swell the filter, and nothing is named by one.
fn hashes(text: &str) -> impl Iterator<Item = u64> {
    words(text).filter(|word| !word.as_bytes()[0].is_ascii_digit()).map(|word| xxh3_64(word.as_bytes()))
}

fn bits(hash: u64, bytes: usize) -> impl Iterator<Item = usize> {
    (0..PROBES).scan(hash, move |state, _| {
        *state = state.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1);
        Some((((*state >> 32) * (bytes as u64 * 8)) >> 32) as usize)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_found() {
        let found = |text, joins| find_whole(text, "Find", joins).collect::<Vec<_>>();
        assert_eq!(found("Find Finder _Find éFind a.Find(", &[]), [0, 27]);
        assert_eq!(found("$Find Find", &['$']), [6]);
    }

    #[test]
    fn a_name_splits_where_a_reader_would() {
        assert_eq!(pieces("_IHTTPServer2_éÉcole.x").collect::<Vec<_>>(), ["IHTTP", "Server", "2", "é", "École", "x"]);
    }

    #[test]
    fn the_filter_misses_nothing_and_rarely_errs() {
        let mut set = WordSet::default();
        (0..200).for_each(|n| set.add_text(&format!("held{n}")));
        let filter = set.into_filter();
        assert!((0..200).all(|n| filter.may_hold(&WordProbe::new(&format!("held{n}")))));
        let wrong = (0..20_000).filter(|n| filter.may_hold(&WordProbe::new(&format!("other{n}")))).count();
        assert!(wrong < 40, "{wrong} false positives");
    }
}

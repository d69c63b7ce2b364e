//! How many tokens a text takes, erring high. Each model has its own count.

use symbridge_cache::text::words::{is_word_char, pieces, words};

/// Longer pieces of words are seldom one token.
const LETTERS: usize = 7;

pub(crate) fn tokens(text: &str) -> usize {
    let is_mixed = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let of_word = |word: &str| match word {
        _ if !word.is_ascii() => word.len().div_ceil(2),
        // Numbers, hashes and encoded data.
        _ if is_mixed(word) => (word.len() * 3).div_ceil(4),
        _ => pieces(word).map(|piece| piece.len().div_ceil(LETTERS)).sum::<usize>().max(1),
    };
    let marks = text.split(|c: char| is_word_char(c) || c.is_whitespace()).map(|run| (run.len() * 2).div_ceil(3));
    let line_ends = text.lines().map(|line| 1 + usize::from(line.starts_with([' ', '\t'])));
    words(text).map(of_word).chain(marks).chain(line_ends).sum()
}

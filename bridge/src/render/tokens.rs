//! Estimates how many tokens a text takes. Each model has its own count, so the estimate errs high.

use symbridge_cache::text::words::{is_word_char, pieces, words};

/// A piece of a word with more letters is seldom one token.
const LETTERS_PER_TOKEN: usize = 7;

/// Adds up the estimates for the words, the punctuation and the line ends of `text`.
pub(crate) fn tokens(text: &str) -> usize {
    let mut count: usize = words(text).map(tokens_of_word).sum();
    for punctuation in text.split(|c: char| is_word_char(c) || c.is_whitespace()) {
        // A run of punctuation counts as two tokens for every three bytes.
        count += (punctuation.len() * 2).div_ceil(3);
    }
    // A line end is a token, and the indentation after it another.
    for line in text.lines() {
        count += if line.starts_with([' ', '\t']) { 2 } else { 1 };
    }
    count
}

fn tokens_of_word(word: &str) -> usize {
    // Outside ASCII, a token counts for every two bytes.
    if !word.is_ascii() {
        return word.len().div_ceil(2);
    }
    // Numbers, hashes and encoded data fall into many short tokens: three for every four characters.
    if word.contains(|c: char| c.is_ascii_digit()) {
        return (word.len() * 3).div_ceil(4);
    }
    // The pieces of `parseHttpHeader` are `parse`, `Http` and `Header`.
    let count: usize = pieces(word).map(|piece| piece.len().div_ceil(LETTERS_PER_TOKEN)).sum();
    count.max(1)
}

//! Reads from a task in words the terms to search for, and the declarations that it names.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::text::words::{Word, find_whole, pieces, words};
use symbridge_graph::{Graph, NodeId};

use super::terms::{pair, stem};

/// These say what to do or join a sentence, and say nothing about where. An apostrophe ends a word, so "don't" and
/// "it's" leave `don`, `t` and `s`. `feat`, `chore` and the last row are words of commit messages.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "an", "the", "and", "or", "but", "not", "no", "of", "in", "on", "at", "to", "for", "from", "by", "with",
    "without", "into", "as", "is", "are", "be", "was", "were", "been", "it", "its", "this", "that", "these",
    "those", "there", "when", "where", "which", "what", "why", "how", "if", "then", "than", "so", "do", "does",
    "don", "doesn", "t", "s", "should", "would", "can", "could", "will", "we", "i", "you", "our", "all", "any",
    "some", "more", "also", "only", "instead", "now", "again", "after", "before", "via", "about", "up", "out",
    "fix", "fixes", "fixed", "fixing", "bug", "issue", "add", "adds", "added", "adding", "update", "updates",
    "updated", "remove", "removes", "removed", "change", "changes", "changed", "use", "uses", "used", "using",
    "make", "makes", "allow", "allows", "support", "improve", "refactor", "cleanup", "clean", "minor", "typo",
    "feat", "chore", "ensure", "avoid", "prevent", "implement", "new", "correct", "correctly", "properly", "code",
    "merge", "pull", "request", "review", "feedback",
];
const MAX_TERMS: usize = 60;
/// The weight of two neighbouring words, such as "cart total", as a term of their own. A single word has 1.
const PAIR_WEIGHT: f32 = 0.5;

/// A stemmed word of the task, or two that stand together.
pub(super) struct Term {
    pub(super) word: Word,
    /// The word as the task has it, in lower case. It is `None` for a pair.
    pub(super) written: Option<String>,
    pub(super) weight: f32,
}

/// A piece of one of the task's words, such as `Cart` in `CartTotal`.
struct Piece<'a> {
    text: &'a str,
    stem: String,
    is_stop_word: bool,
}

/// The task's words and then its pairs of neighbouring words, each once.
pub(super) fn terms_of_task(task: &str) -> Vec<Term> {
    // More pieces are read than terms are kept, since stop words and repeated words drop out below.
    let all_pieces = words(task).flat_map(pieces_of).take(4 * MAX_TERMS).collect::<Vec<_>>();
    let mut terms = Vec::new();
    for piece in all_pieces.iter().filter(|piece| !piece.is_stop_word) {
        terms.push(Term { word: Word::of(&piece.stem), written: Some(piece.text.to_lowercase()), weight: 1.0 });
    }
    for (first, second) in all_pieces.iter().zip(all_pieces.iter().skip(1)) {
        if !first.is_stop_word && !second.is_stop_word {
            terms.push(Term { word: pair(&first.stem, &second.stem), written: None, weight: PAIR_WEIGHT });
        }
    }

    let mut seen = FxHashSet::default();
    terms.retain(|term| seen.insert(term.word));
    terms.truncate(MAX_TERMS);
    terms
}

/// Splits `word` into its pieces. Only a whole word or a number is a stop word, so `AddItem` keeps its `Add`.
fn pieces_of(word: &str) -> impl Iterator<Item = Piece<'_>> {
    let is_stop_word =
        word.starts_with(char::is_numeric) || STOP_WORDS.iter().any(|listed| listed.eq_ignore_ascii_case(word));
    pieces(word).map(move |text| Piece { text, stem: stem(text), is_stop_word })
}

/// The declarations whose names the task writes as code, as in `CartTotal` or `total()`.
///
/// Each comes with its share of the name: 1 if one file declares that name, and less the more files do.
pub(super) fn named_nodes(graph: &Graph, task: &str) -> FxHashMap<NodeId, f32> {
    let mut named = FxHashMap::default();
    for word in words(task).filter(|word| is_written_as_code(task, word)).take(MAX_TERMS) {
        let nodes = graph.named(Word::of(word));
        let files: FxHashSet<usize> = nodes.iter().map(|&node| graph.nodes[node].file).collect();
        let share = 1.0 / (files.len() as f32).sqrt();
        named.extend(nodes.iter().map(|&node| (node, share)));
    }
    named
}

/// Whether `word` has several pieces, or stands in `task` after a backtick, before a bracket or beside a dot.
fn is_written_as_code(task: &str, word: &str) -> bool {
    let has_several_pieces = pieces(word).nth(1).is_some();
    if has_several_pieces {
        return true;
    }
    // The full stop at the end is no member access.
    let task = task.trim_end_matches('.');
    find_whole(task, word, &[])
        .any(|start| task[..start].ends_with(['`', '.']) || task[start + word.len()..].starts_with(['(', '.']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_code_only_where_it_stands_whole() {
        assert!(is_written_as_code("make total() round", "total"));
        assert!(!is_written_as_code("the total of subtotal() is wrong", "total"));
        assert!(!is_written_as_code("round the total.", "total"));
    }
}

//! What a task in words gives a search to go by.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::text::words::{Word, pieces, words};
use symbridge_graph::{Graph, NodeId};

use super::terms::{pair, stem};

/// They say what to do or join a sentence, and nothing about where.
const IDLE_WORDS: &str = "a an the and or but not no of in on at to for from by with without into as is are be was were \
    been it its this that these those there when where which what why how if then than so do does don doesn t s should \
    would can could will we i you our all any some more also only instead now again after before via about up out \
    fix fixes fixed fixing bug issue add adds added adding update updates updated remove removes removed change changes \
    changed use uses used using make makes allow allows support improve refactor cleanup clean minor typo feat chore \
    ensure avoid prevent implement new correct correctly properly code merge pull request review feedback";
const MAX_TERMS: usize = 60;
const PAIR_WEIGHT: f32 = 0.5;

pub(super) struct Term {
    pub(super) word: Word,
    /// As the task has it; empty for a pair.
    pub(super) shown: String,
    pub(super) weight: f32,
}

pub(super) fn read(task: &str) -> Vec<Term> {
    let is_idle = |word: &str| {
        word.starts_with(char::is_numeric) || IDLE_WORDS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
    };
    let all: Vec<(&str, String, bool)> = words(task)
        .flat_map(|word| pieces(word).map(move |piece| (piece, stem(piece), is_idle(word))))
        .take(4 * MAX_TERMS)
        .collect();
    let single = all.iter().filter(|(.., is_idle)| !is_idle);
    let single = single.map(|(piece, stem, _)| Term { word: Word::of(stem), shown: piece.to_lowercase(), weight: 1.0 });
    let pairs = all.windows(2).filter(|it| !it[0].2 && !it[1].2);
    let pairs = pairs.map(|it| Term { word: pair(&it[0].1, &it[1].1), shown: String::new(), weight: PAIR_WEIGHT });
    let mut seen = FxHashSet::default();
    single.chain(pairs).filter(|it| seen.insert(it.word)).take(MAX_TERMS).collect()
}

/// The declarations that the task names as code would, each with its share of that name.
pub(super) fn named_nodes(graph: &Graph, task: &str) -> FxHashMap<NodeId, f32> {
    let is_code = |word: &&str| {
        pieces(word).nth(1).is_some()
            || ["`{}", "{}(", ".{}", "{}."]
                .iter()
                .any(|it| task.trim_end_matches('.').contains(&it.replace("{}", word)))
    };
    let mut named = FxHashMap::default();
    for word in words(task).filter(is_code).take(MAX_TERMS) {
        let nodes = graph.named(Word::of(word));
        let files: FxHashSet<usize> = nodes.iter().map(|&it| graph.nodes[it].file).collect();
        named.extend(nodes.iter().map(|&node| (node, 1.0 / (files.len() as f32).sqrt())));
    }
    named
}

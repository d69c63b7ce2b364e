//! Scores one file against a task: BM25F over its text, declared names and path, plus the same for its best declaration.
//!
//! BM25F is the usual ranking of text search: a term adds to the score by how rare it is and how often it occurs, and
//! long texts are marked down. A *node* is a declaration, or a file's code outside all declarations. A task *names* a
//! declaration *as code would* if it has `CartTotal` or `total()`, and not just the plain word "total".
//!
//! `docs/performance.md` names the commits that the weights were chosen on, and those that measure them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::Kind;
use symbridge_graph::{Graph, NodeId};

use super::task::Term;
use super::terms::FileTerms;

/// The most declarations that are shown of one file.
pub(super) const MATCHES_PER_FILE: usize = 3;

/// How much a file's length counts against it, from 0 to 1. BM25's usual 0.75 is too much, since long files are
/// changed more often.
const LENGTH_BIAS: f32 = 0.3;
/// A word in a declared name counts as this many more.
const NAME_COUNT: f32 = 3.0;
/// What a term adds, as a share of its weight, if the file's name has it.
const FILE_NAME_WEIGHT: f32 = 0.45;
/// The same if the name of one of the file's folders has it.
const FOLDER_WEIGHT: f32 = 0.25;
/// The share of its best declaration's score that a file gains.
const DECLARATION_WEIGHT: f32 = 0.8;
/// What a declaration gains if the task names it as code would.
const NAMING_BONUS: f32 = 4.0;
/// The score of test code is multiplied by this, unless the task is about tests.
const TEST_PRIOR: f32 = 0.85;
/// The score of generated code is multiplied by this.
const GENERATED_PRIOR: f32 = 0.3;
/// The score of a field or a constructor is multiplied by this.
const HOLDER_PRIOR: f32 = 0.7;
/// How often a term has to occur in a file to add half of its weight.
const FILE_HALF_WAY_COUNT: f32 = 2.0;
/// The same for a declaration.
const DECLARATION_HALF_WAY_COUNT: f32 = 1.2;
/// The share of the score of its file's best declaration that another needs to be shown.
const MIN_SHARE_OF_BEST: f32 = 0.6;
/// A declaration counts as named if its [`Scorer::share_of_name`] is above this. That is so if the task writes its name
/// as code would, and only one or two files declare that name.
const MIN_SHARE_OF_NAME: f32 = 0.7;
/// How much a declaration's length counts against it, from 0 to 1.
const DECLARATION_LENGTH_BIAS: f32 = 0.5;
/// The length in words against which a declaration's is measured.
const USUAL_DECLARATION_LENGTH: f32 = 60.0;

/// A file that matches the task.
pub(super) struct Hit {
    pub(super) graph: Arc<Graph>,
    /// Its position in the graph's files.
    pub(super) file: usize,
    /// Its matching declarations, best first. There is at least one.
    pub(super) matches: Vec<Match>,
    pub(super) score: f32,
    /// How much of the task's weight its best declaration and its path have between them.
    pub(super) share_of_task: f32,
    /// Whether the task names its best declaration as code would. Naming a field does not count.
    pub(super) is_named: bool,
    /// Whether it is test code, while the task is not about tests.
    pub(super) is_unwanted_test: bool,
}

/// A declaration, with the words of the task that it has.
pub(super) struct Match {
    pub(super) node: NodeId,
    pub(super) words: Vec<String>,
}

/// Scores the files of one graph.
pub(super) struct Scorer<'a> {
    pub(super) graph: &'a Arc<Graph>,
    pub(super) terms: &'a [Term],
    /// The nodes that the task names as code would, each with its share of that name.
    pub(super) named: &'a FxHashMap<NodeId, f32>,
    /// How many words the project's files have on average.
    pub(super) mean_length: f32,
    pub(super) wants_tests: bool,
}

struct NodeScore {
    node: NodeId,
    score: f32,
    /// The positions of the task's terms that it has.
    terms: Vec<usize>,
}

impl Scorer<'_> {
    /// Scores the graph's file at position `file`. It gives `None` if the file has none of the task's terms.
    pub(super) fn score(&self, file: usize, file_terms: &FileTerms) -> Option<Hit> {
        let graph = self.graph;
        let file_score = self.score_whole_file(file_terms);
        if file_score == 0.0 {
            return None;
        }
        let file_node = graph.files[file].nodes.start;
        let nodes = self.score_nodes(file_node, file_terms);
        let no_node = NodeScore { node: file_node, score: 0.0, terms: Vec::new() };
        let best = nodes.first().unwrap_or(&no_node);

        let found = self.words_where(|position, term| {
            best.terms.contains(&position) || file_terms.has_in_name(term.word) || file_terms.has_in_folders(term.word)
        });
        let mut matches = self.best_matches(&nodes, file_node);
        if matches.is_empty() {
            // Only the path matches.
            matches.push(Match { node: file_node, words: written(&found) });
        }

        let facts = &graph.files[file].facts;
        let is_unwanted_test = !self.wants_tests && graph.projects.is_test_code(&facts.file.path);
        let prior = if facts.is_generated {
            GENERATED_PRIOR
        } else if is_unwanted_test {
            TEST_PRIOR
        } else {
            1.0
        };
        Some(Hit {
            graph: graph.clone(),
            file,
            matches,
            score: (file_score + best.score * DECLARATION_WEIGHT) * prior,
            share_of_task: total_weight(&found) / total_weight(&self.words_where(|_, _| true)),
            is_named: self.share_of_name(best.node) > MIN_SHARE_OF_NAME && graph.kind(best.node) != Some(Kind::Field),
            is_unwanted_test,
        })
    }

    fn score_whole_file(&self, file: &FileTerms) -> f32 {
        let relative_length = 1.0 - LENGTH_BIAS + LENGTH_BIAS * file.length as f32 / self.mean_length.max(1.0);
        let mut score = 0.0;
        for term in self.terms {
            let postings = file.postings(term.word).iter();
            let count: f32 =
                postings.map(|posting| f32::from(posting.count) + f32::from(posting.is_name) * NAME_COUNT).sum();
            let in_name = f32::from(file.has_in_name(term.word)) * FILE_NAME_WEIGHT;
            let in_folders = f32::from(file.has_in_folders(term.word)) * FOLDER_WEIGHT;
            score += term.weight * (saturated(count / relative_length, FILE_HALF_WAY_COUNT) + in_name + in_folders);
        }
        score
    }

    /// The file's nodes that have any of the task's terms, best first.
    fn score_nodes(&self, file_node: NodeId, file: &FileTerms) -> Vec<NodeScore> {
        let mut by_node = FxHashMap::<NodeId, NodeScore>::default();
        for (position, term) in self.terms.iter().enumerate() {
            for posting in file.postings(term.word) {
                let length = file.node_lengths[posting.node as usize] as f32;
                let relative_length =
                    1.0 - DECLARATION_LENGTH_BIAS + DECLARATION_LENGTH_BIAS * length / USUAL_DECLARATION_LENGTH;
                let count = f32::from(posting.count) / relative_length + f32::from(posting.is_name) * NAME_COUNT;
                let node = file_node + posting.node as usize;
                let scored = by_node.entry(node).or_insert(NodeScore { node, score: 0.0, terms: Vec::new() });
                scored.score += term.weight * saturated(count, DECLARATION_HALF_WAY_COUNT);
                scored.terms.push(position);
            }
        }

        let mut nodes: Vec<NodeScore> = by_node.into_values().collect();
        for scored in &mut nodes {
            // A field or a constructor's parameter such as `Cart cart` has the word "cart", but only holds a cart.
            // It is marked down, so that the code which does something with carts comes first.
            if matches!(self.graph.kind(scored.node), Some(Kind::Field | Kind::Constructor)) {
                scored.score *= HOLDER_PRIOR;
            }
            scored.score += self.share_of_name(scored.node) * NAMING_BONUS;
        }
        nodes.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node)));
        nodes
    }

    /// The best of `nodes`, and those that come near it. The file's own code is shown only if it is the best.
    fn best_matches(&self, nodes: &[NodeScore], file_node: NodeId) -> Vec<Match> {
        let Some(best) = nodes.first() else { return Vec::new() };
        let mut matches = Vec::new();
        for scored in nodes {
            if matches.len() == MATCHES_PER_FILE || scored.score < best.score * MIN_SHARE_OF_BEST {
                break;
            }
            if scored.node != file_node || best.node == file_node {
                let words = self.words_where(|position, _| scored.terms.contains(&position));
                matches.push(Match { node: scored.node, words: written(&words) });
            }
        }
        matches
    }

    /// The task's single words, as opposed to its pairs, that `is_wanted` accepts by their position and term.
    fn words_where(&self, is_wanted: impl Fn(usize, &Term) -> bool) -> Vec<&Term> {
        let terms = self.terms.iter().enumerate();
        terms
            .filter(|&(position, term)| term.written.is_some() && is_wanted(position, term))
            .map(|(_, term)| term)
            .collect()
    }

    /// How surely the task names `node`: 1 if only one file declares that name, less for more, and 0 if it is unnamed.
    fn share_of_name(&self, node: NodeId) -> f32 {
        self.named.get(&node).copied().unwrap_or_default()
    }
}

/// Grows from 0 towards 1 with `count`, and is one half at `half_way`.
fn saturated(count: f32, half_way: f32) -> f32 {
    count / (count + half_way)
}

fn total_weight(terms: &[&Term]) -> f32 {
    terms.iter().map(|term| term.weight).sum()
}

/// The words of `terms` as the task has them.
fn written(terms: &[&Term]) -> Vec<String> {
    terms.iter().filter_map(|term| term.written.clone()).collect()
}

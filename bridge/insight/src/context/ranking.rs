//! Ranks the files of a project by how well they match a task, and grades the result.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::testing::mentions_tests;
use symbridge_cache::text::RelPath;
use symbridge_graph::{Graph, UseKind};
use symbridge_workspace::Query;

use super::scoring::{Hit, Scorer};
use super::task::{Term, named_nodes, terms_of_task};
use super::terms::{FileTerms, terms_of_graph};

/// Only this many of the best files are ranked further. Among them, linked files raise each other's scores.
const CANDIDATES: usize = 30;
const MAX_FILES: usize = 8;
/// The share of the best score that a file needs to be shown.
const MIN_SHARE_OF_BEST: f32 = 0.68;
/// The share of a linked candidate's score that a file gains.
const NEIGHBOUR_WEIGHT: f32 = 0.1;

/// A file gains nothing more from a linked candidate whose score is over this many times its own.
const MAX_NEIGHBOUR_RATIO: f32 = 2.0;
/// A name that may mean more declarations than this is too vague to link two files.
const MAX_TARGETS_OF_NAME: usize = 2;

/// The best files stand clear if the fourth has less than this share of the best score.
const CLEAR_LEAD: f32 = 0.75;
/// Nothing stands out if even the last candidate has more than this share of the best score.
const ALL_ALIKE: f32 = 0.9;
/// With at least this [`Hit::share_of_task`], the best file has most of the task's words.
const MOST_OF_TASK: f32 = 0.6;
/// With less than this [`Hit::share_of_task`], the best file has hardly any of the task's words.
const LITTLE_OF_TASK: f32 = 0.15;

/// How far a ranking can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// A few files stand clear, and the best has most of the task's words or a symbol that it names.
    Confident,
    /// Some files match, but the reader should expect to look further.
    Partial,
    /// Nothing stands out.
    Insufficient,
}

pub(super) struct Ranking {
    pub(super) grade: Grade,
    /// The files, best first. If the grade is insufficient they only hint at where to look.
    pub(super) hits: Vec<Hit>,
    /// The task's words that no file has.
    pub(super) unknown_words: Vec<String>,
}

/// Ranks the files of `graphs` that lie below `within`. This blocks.
pub(super) fn rank(query: &Query, graphs: &[Arc<Graph>], task: &str, within: &RelPath) -> Result<Ranking> {
    let terms_by_graph = graphs.iter().map(|graph| terms_of_graph(query, graph)).collect::<Result<Vec<_>>>()?;
    let all_files: Vec<&FileTerms> = terms_by_graph.iter().flatten().map(Arc::as_ref).collect();
    let mut terms = terms_of_task(task);
    let unknown_words = weigh_by_rarity(&mut terms, &all_files);
    let total_length: f32 = all_files.iter().map(|file| file.length as f32).sum();
    let mean_length = total_length / (all_files.len() as f32).max(1.0);

    let mut hits = Vec::new();
    for (graph, files) in graphs.iter().zip(&terms_by_graph) {
        let named = named_nodes(graph, task);
        let scorer = Scorer { graph, terms: &terms, named: &named, mean_length, wants_tests: mentions_tests(task) };
        for (file, file_terms) in files.iter().enumerate() {
            if within.holds(&graph.files[file].facts.file.path) {
                query.cancelled.check()?;
                hits.extend(scorer.score(file, file_terms));
            }
        }
    }
    sort_best_first(&mut hits);
    hits.truncate(CANDIDATES);
    lift_neighbours(&mut hits);
    sort_best_first(&mut hits);

    let grade = grade(&hits);
    if grade != Grade::Insufficient {
        let min_score = hits.first().map_or(0.0, |best| best.score * MIN_SHARE_OF_BEST);
        hits.retain(|hit| hit.score >= min_score);
        hits.truncate(MAX_FILES);
    }
    // Tests go last. Their names repeat a task's words, so they would use up the budget before the code that they test.
    hits.sort_by_key(|hit| hit.is_unwanted_test);
    Ok(Ranking { grade, hits, unknown_words })
}

/// Multiplies each term's weight by its inverse document frequency, and returns the words that no file has.
fn weigh_by_rarity(terms: &mut [Term], files: &[&FileTerms]) -> Vec<String> {
    let mut unknown_words = Vec::new();
    for term in terms {
        let has_term = |file: &FileTerms| !file.postings(term.word).is_empty() || file.has_in_name(term.word);
        let holders = files.iter().filter(|file| has_term(file)).count() as f32;
        if holders > 0.0 {
            // This is BM25's formula. Its halves smooth the ratio of files without the term to files with it.
            term.weight *= (1.0 + (files.len() as f32 - holders + 0.5) / (holders + 0.5)).ln();
        } else {
            // A word that no file has is often the name of what is yet to be written. It is not weighted as rare,
            // since every file would then seem to miss most of the task.
            unknown_words.extend(term.written.clone());
        }
    }
    unknown_words
}

fn sort_best_first(hits: &mut [Hit]) {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Raises each file's score by a share of that of the best other candidate that it uses, or that uses it.
fn lift_neighbours(hits: &mut [Hit]) {
    let used: Vec<FxHashSet<usize>> = hits.iter().map(used_files).collect();
    let scores: Vec<f32> = hits.iter().map(|hit| hit.score).collect();
    for own in 0..hits.len() {
        let mut lift: f32 = 0.0;
        for other in 0..hits.len() {
            let is_linked = used[own].contains(&hits[other].file) || used[other].contains(&hits[own].file);
            // Each language's graph numbers its own files, so the numbers show a link only within one graph.
            if other != own && is_linked && Arc::ptr_eq(&hits[own].graph, &hits[other].graph) {
                lift = lift.max(scores[other].min(scores[own] * MAX_NEIGHBOUR_RATIO));
            }
        }
        hits[own].score += lift * NEIGHBOUR_WEIGHT;
    }
}

/// The files whose top-level declarations the hit's file uses. Only names with few possible meanings count.
fn used_files(hit: &Hit) -> FxHashSet<usize> {
    let graph = &hit.graph;
    let mut files = FxHashSet::default();
    for node in graph.files[hit.file].nodes.clone() {
        for link in graph.links.uses[node].iter().filter(|link| link.kind == UseKind::Named) {
            let Some(targets) = graph.links.few_targets(link, MAX_TARGETS_OF_NAME) else { continue };
            let outermost = targets.iter().map(|&target| &graph.nodes[target]).filter(|target| target.owner.is_none());
            files.extend(outermost.map(|target| target.file));
        }
    }
    files
}

/// Says how far the ranking `hits`, which is sorted best first, can be trusted.
fn grade(hits: &[Hit]) -> Grade {
    let Some(best) = hits.first() else { return Grade::Insufficient };
    let stands_clear = hits.get(3).is_none_or(|fourth| fourth.score < best.score * CLEAR_LEAD);
    let are_all_alike = hits.get(CANDIDATES - 1).is_some_and(|last| last.score > best.score * ALL_ALIKE);
    if stands_clear && (best.is_named || best.share_of_task >= MOST_OF_TASK) {
        Grade::Confident
    } else if !best.is_named && (best.share_of_task < LITTLE_OF_TASK || are_all_alike) {
        Grade::Insufficient
    } else {
        Grade::Partial
    }
}

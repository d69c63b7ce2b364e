//! Which files and declarations a task in words is about.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_graph::{Graph, NodeId, UseKind};
use symbridge_workspace::Query;

use super::task::{Term, named_nodes, read};
use super::terms;
use super::terms::Terms;

const CANDIDATES: usize = 30;
const MAX_FILES: usize = 8;
/// The share of the best score that a file needs to be shown.
const FLOOR: f32 = 0.68;

// `docs/performance.md` names the commits that these were chosen on, and those that measure them.
/// Lower than BM25's usual, since long files are changed more often.
const LENGTH_BIAS: f32 = 0.3;
/// A word in a declared name counts as this many more.
const NAME_COUNT: f32 = 3.0;
const FILE_NAME_WEIGHT: f32 = 0.45;
const FOLDER_WEIGHT: f32 = 0.25;
const DECLARATION_WEIGHT: f32 = 0.8;
const NEIGHBOUR_WEIGHT: f32 = 0.1;
const NAMING_BONUS: f32 = 4.0;
const TEST_PRIOR: f32 = 0.85;
const GENERATED_PRIOR: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Confident,
    Partial,
    Insufficient,
}

pub(super) struct Ranking {
    pub(super) grade: Grade,
    /// Best first. If the grade is insufficient they only hint at where to look.
    pub(super) files: Vec<Hit>,
    /// The task's words that no file has.
    pub(super) unknown: Vec<String>,
}

pub(super) struct Hit {
    pub(super) graph: Arc<Graph>,
    /// Best first, each with the words that it matches. Never empty.
    pub(super) nodes: Vec<(NodeId, Vec<String>)>,
    file: usize,
    score: f32,
    /// How much of the task's weight its best declaration and its path have between them.
    share: f32,
    is_named: bool,
    /// Test code, for a task that is not about tests.
    is_aside: bool,
}

/// Blocks.
pub(super) fn rank(query: &Query, graphs: &[Arc<Graph>], task: &str, within: &RelPath) -> Result<Ranking> {
    let indexes = graphs.iter().map(|graph| terms::of_graph(query, graph)).collect::<Result<Vec<_>>>()?;
    let all = || indexes.iter().flatten();
    let (count, length) = (all().count() as f32, all().map(|it| it.length as f32).sum::<f32>());
    let (mut terms, mut unknown) = (read(task), Vec::new());
    for term in &mut terms {
        let holders =
            all().filter(|it| !it.postings(term.word).is_empty() || it.of_file_name.contains(&term.word)).count();
        unknown.extend((holders == 0 && !term.shown.is_empty()).then(|| term.shown.clone()));
        // A word that no code has is often the name of what is to be made, and says little against the rest.
        term.weight *=
            if holders == 0 { 1.0 } else { (1.0 + (count - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln() };
    }
    let scorer = Scorer {
        terms: &terms,
        mean_length: length / count.max(1.0),
        wants_tests: task.to_lowercase().contains("test"),
    };
    let mut hits = Vec::new();
    for (graph, index) in graphs.iter().zip(&indexes) {
        let named = named_nodes(graph, task);
        let asked = index.iter().enumerate().filter(|(file, _)| within.holds(&graph.files[*file].facts.file.path));
        for (file, terms) in asked {
            query.cancelled.check()?;
            hits.extend(scorer.hit(graph, file, terms, &named));
        }
    }
    let best_first = |hits: &mut Vec<Hit>| hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    best_first(&mut hits);
    hits.truncate(CANDIDATES);
    lift_neighbours(&mut hits);
    best_first(&mut hits);
    let grade = grade(&hits);
    let floor = hits.first().filter(|_| grade != Grade::Insufficient).map_or(0.0, |it| it.score * FLOOR);
    hits.retain(|it| it.score >= floor);
    hits.truncate(if grade == Grade::Insufficient { CANDIDATES } else { MAX_FILES });
    // Tests spell a task's words out, and would use up the budget before the code that they test.
    hits.sort_by_key(|it| it.is_aside);
    Ok(Ranking { grade, files: hits, unknown })
}

struct Scorer<'a> {
    terms: &'a [Term],
    mean_length: f32,
    wants_tests: bool,
}

impl Scorer<'_> {
    /// BM25F over a file's text, declared names and path, plus the same for its best declaration.
    fn hit(&self, graph: &Arc<Graph>, file: usize, index: &Terms, named: &FxHashMap<NodeId, f32>) -> Option<Hit> {
        let saturated = |count: f32, k: f32| count / (count + k);
        let (mut score, mut units) = (0.0, FxHashMap::<usize, (f32, Vec<usize>)>::default());
        let is_in_path =
            |term: &Term| [&index.of_file_name, &index.of_folders].map(|it| it.binary_search(&term.word).is_ok());
        let norm = 1.0 - LENGTH_BIAS + LENGTH_BIAS * index.length as f32 / self.mean_length.max(1.0);
        for (at, term) in self.terms.iter().enumerate() {
            let (postings, [is_in_name, is_in_folder]) = (index.postings(term.word), is_in_path(term));
            let count: f32 = postings.iter().map(|it| f32::from(it.count) + f32::from(it.is_name) * NAME_COUNT).sum();
            score += term.weight
                * (saturated(count / norm, 2.0)
                    + f32::from(is_in_name) * FILE_NAME_WEIGHT
                    + f32::from(is_in_folder) * FOLDER_WEIGHT);
            for posting in postings {
                let norm = 0.5 + 0.5 * index.lengths[posting.unit as usize] as f32 / 60.0;
                let (own, matched) = units.entry(posting.unit as usize).or_default();
                *own += term.weight
                    * saturated(f32::from(posting.count) / norm + f32::from(posting.is_name) * NAME_COUNT, 1.2);
                matched.push(at);
            }
        }
        if score == 0.0 {
            return None;
        }
        let first = graph.files[file].nodes.start;
        // Fields and constructors repeat the names of what they only hold.
        let worth = |unit: usize| match graph.kind(first + unit) {
            Some(Kind::Field | Kind::Constructor) => 0.7,
            _ => 1.0,
        };
        let naming = |unit: usize| named.get(&(first + unit)).copied().unwrap_or_default();
        let mut units: Vec<_> = units
            .into_iter()
            .map(|(unit, (own, matched))| (unit, own * worth(unit) + naming(unit) * NAMING_BONUS, matched))
            .collect();
        units.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let (best, best_score, best_matched) = units.first().cloned().unwrap_or_default();
        let facts = &graph.files[file].facts;
        let is_aside = !self.wants_tests && graph.projects.is_test_code(&facts.file.path);
        let prior = if facts.is_generated {
            GENERATED_PRIOR
        } else if is_aside {
            TEST_PRIOR
        } else {
            1.0
        };
        let words = || self.terms.iter().enumerate().filter(|(_, it)| !it.shown.is_empty());
        let found = words().filter(|(at, it)| best_matched.contains(at) || is_in_path(it).contains(&true));
        let shown = |matched: &[usize]| {
            words().filter(|(at, _)| matched.contains(at)).map(|(_, it)| it.shown.clone()).collect()
        };
        // A type's header has the words of its name, but its members say more.
        let is_worthy =
            |(unit, own, _): &&(usize, f32, Vec<usize>)| *own >= best_score * 0.6 && (*unit > 0 || best == 0);
        let mut nodes: Vec<_> =
            units.iter().filter(is_worthy).take(3).map(|(unit, _, it)| (first + unit, shown(it))).collect();
        nodes.extend(nodes.is_empty().then(|| (first, found.clone().map(|(_, it)| it.shown.clone()).collect())));
        Some(Hit {
            graph: graph.clone(),
            nodes,
            file,
            score: (score + best_score * DECLARATION_WEIGHT) * prior,
            share: found.map(|(_, it)| it.weight).sum::<f32>() / words().map(|(_, it)| it.weight).sum::<f32>(),
            is_named: naming(best) > 0.7 && graph.kind(first + best) != Some(Kind::Field),
            is_aside,
        })
    }
}

/// A file gains from the best other candidate that it uses, or that uses it, by an unmistakable name.
fn lift_neighbours(hits: &mut [Hit]) {
    let used_files = |hit: &Hit| -> FxHashSet<usize> {
        let (graph, nodes) = (&hit.graph, hit.graph.files[hit.file].nodes.clone());
        let links = nodes.flat_map(|node| &graph.links.uses[node]).filter(|it| it.kind == UseKind::Named);
        let targets = links.filter_map(|it| graph.links.few_targets(it, 2)).flat_map(|it| it.into_owned());
        targets.filter(|&it| graph.nodes[it].owner.is_none()).map(|it| graph.nodes[it].file).collect()
    };
    let (uses, scores): (Vec<_>, Vec<f32>) = hits.iter().map(|it| (used_files(it), it.score)).unzip();
    for at in 0..hits.len() {
        let is_linked = |&other: &usize| {
            let is_near = uses[at].contains(&hits[other].file) || uses[other].contains(&hits[at].file);
            other != at && is_near && Arc::ptr_eq(&hits[at].graph, &hits[other].graph)
        };
        let lift = (0..hits.len()).filter(is_linked).map(|it| scores[it].min(scores[at] * 2.0)).fold(0.0, f32::max);
        hits[at].score += lift * NEIGHBOUR_WEIGHT;
    }
}

fn grade(hits: &[Hit]) -> Grade {
    let Some(best) = hits.first() else { return Grade::Insufficient };
    let stands_clear = hits.get(3).is_none_or(|it| it.score < best.score * 0.75);
    let is_flat = hits.get(CANDIDATES - 1).is_some_and(|it| it.score > best.score * 0.9);
    match best.share {
        _ if best.is_named && stands_clear => Grade::Confident,
        share if share >= 0.6 && stands_clear => Grade::Confident,
        share if !best.is_named && (share < 0.15 || is_flat) => Grade::Insufficient,
        _ => Grade::Partial,
    }
}

//! Finds the declarations worth reading for a task or around some symbols, most needed first.
//!
//! [`locate_task`] ranks files by the words of a task, and [`with_neighbours`] adds what the graph links to the best.

mod item;
mod neighbours;
mod ranking;
mod scoring;
mod task;
mod terms;

use std::collections::BTreeMap;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_graph::all_graphs;
use symbridge_navigate::areas::areas;
use symbridge_workspace::Query;

use item::SHOWN_BODIES;
pub use item::{Item, Reason, Relation};
pub use neighbours::{Intent, with_neighbours};
pub use ranking::Grade;
use scoring::{Hit, MATCHES_PER_FILE};

/// When nothing matches well, at most this many folders are suggested.
const MAX_AREAS: usize = 10;

/// What a task in words is about.
pub struct Located {
    pub grade: Grade,
    /// The declarations that match, best first. There are none for an insufficient grade.
    pub items: Vec<Item>,
    /// For an insufficient grade: folders to look in, each with some of its files.
    pub map: Vec<(RelPath, Vec<RelPath>)>,
    /// The task's words that no file has.
    pub unknown_words: Vec<String>,
    pub coverage: Coverage,
}

/// Finds the code below `within` that `task` is about. This blocks.
pub fn locate_task(query: &Query, task: &str, within: &RelPath) -> Result<Located> {
    let (graphs, coverage) = all_graphs(query)?;
    let ranking::Ranking { grade, hits, unknown_words } = ranking::rank(query, &graphs, task, within)?;
    let mut located = Located { grade, items: Vec::new(), map: Vec::new(), unknown_words, coverage };
    if grade != Grade::Insufficient {
        located.items = matching_items(&hits);
    } else if !hits.is_empty() {
        located.map = folders_of(&hits);
    } else {
        let areas = areas(within, query.workspace.index.source_sizes(within), MAX_AREAS);
        located.map = areas.into_iter().map(|area| (area.folder, area.files)).collect();
    }
    Ok(located)
}

/// The matching declarations of `hits`. Each file's best declaration comes before any file's second.
fn matching_items(hits: &[Hit]) -> Vec<Item> {
    let mut items = Vec::new();
    for rank_in_file in 0..MATCHES_PER_FILE {
        for (rank_of_file, hit) in hits.iter().enumerate() {
            let Some(found) = hit.matches.get(rank_in_file) else { continue };
            // Only the best matches get bodies. A step down within a file counts as two steps down among files.
            let overall_rank = rank_of_file + 2 * rank_in_file;
            items.push(Item {
                graph: hit.graph.clone(),
                node: found.node,
                reason: Reason::Matches { words: found.words.clone() },
                wants_body: overall_rank <= SHOWN_BODIES,
            });
        }
    }
    items
}

/// The folders that hold `hits`, each with its files among the hits. The folder of the best hit comes first.
fn folders_of(hits: &[Hit]) -> Vec<(RelPath, Vec<RelPath>)> {
    let mut folders: Vec<(RelPath, Vec<RelPath>)> = Vec::new();
    let mut positions = BTreeMap::new();
    for hit in hits {
        let path = &hit.graph.files[hit.file].facts.file.path;
        let position = *positions.entry(path.parent()).or_insert(folders.len());
        if position == folders.len() {
            folders.push((path.parent(), Vec::new()));
        }
        folders[position].1.push(path.clone());
    }
    folders.truncate(MAX_AREAS);
    folders
}

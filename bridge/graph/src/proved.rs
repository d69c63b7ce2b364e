//! Reads from the stored bindings which of a use's targets the compiler has meant.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_bindings::StoredBindings;
use symbridge_navigate::binding::binding_of;
use symbridge_workspace::Query;

use crate::facts::NodeLayout;
use crate::ids::{NodeId, UseId};
use crate::meant::{all_definitions, sites_of, targets_meant};
use crate::model::Graph;

pub(crate) struct Proved {
    /// For each use whose every place is bound, the targets that it can mean, sorted.
    pub(crate) meant: FxHashMap<UseId, Vec<NodeId>>,
    /// The uses in the files that have no bindings stored, in the order in which they were given.
    pub(crate) not_stored: Vec<UseId>,
    /// How many such files there are.
    pub(crate) missing_files: usize,
}

/// Looks up `uses`, which must be of names in code. Blocks.
pub(crate) fn read(query: &Query, graph: &Graph, stored: &StoredBindings, mut uses: Vec<UseId>) -> Result<Proved> {
    let mut by_file = BTreeMap::<usize, Vec<UseId>>::new();
    for &id in &uses {
        by_file.entry(graph.nodes[id.0].file).or_default().push(id);
    }
    let read_one = |(&file, ids): (&usize, &Vec<UseId>)| Ok((file, read_file(query, graph, stored, file, ids)?));
    let answers: Vec<_> = by_file.par_iter().map(read_one).collect::<Result<_>>()?;

    let mut meant = FxHashMap::default();
    let mut missing = FxHashSet::default();
    for (file, answer) in answers {
        if let Some(of_file) = answer {
            meant.extend(of_file);
        } else {
            missing.insert(file);
        }
    }
    uses.retain(|id| missing.contains(&graph.nodes[id.0].file));
    Ok(Proved { meant, not_stored: uses, missing_files: missing.len() })
}

/// Some uses, each with the targets that it can mean.
type Answers = Vec<(UseId, Vec<NodeId>)>;

/// Gives `None` if nothing is stored for the text that the graph has of this file.
fn read_file(
    query: &Query,
    graph: &Graph,
    stored: &StoredBindings,
    file: usize,
    ids: &[UseId],
) -> Result<Option<Answers>> {
    query.cancelled.check()?;
    let Ok(document) = query.workspace.document(&graph.files[file].facts.file) else { return Ok(None) };
    let layout = NodeLayout::of(&document);
    let mut answers = Answers::new();
    for &id in ids {
        let mut bindings = Vec::new();
        for site in sites_of(graph, &document, &layout, id) {
            let Some(meaning) = stored.meaning(query, &site.file, site.offset) else { return Ok(None) };
            bindings.push(binding_of(query, stored, &site, meaning).ok());
        }
        if let Some(definitions) = all_definitions(bindings) {
            answers.push((id, targets_meant(&query.workspace.index, graph, id, &definitions)));
        }
    }
    Ok(Some(answers))
}

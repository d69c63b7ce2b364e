//! Reads from the stored bindings which of a use's targets the compiler has meant.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_bindings::{Meaning, StoredBindings};
use symbridge_cache::index::Document;
use symbridge_navigate::binding::binding_of;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use crate::facts::NodeLayout;
use crate::ids::UseId;
use crate::meant::{Meant, all_definitions, name_of, sites_of, targets_meant};
use crate::model::Graph;
use crate::sets::SetId;

/// A name with more declarations than this stays linked to all. Sorting them out for each would take quadratic time.
const MAX_TARGETS: usize = 2000;

pub(crate) struct Proved {
    /// For each use whose every place is bound, the targets that it can mean.
    pub(crate) meant: FxHashMap<UseId, Arc<Meant>>,
    /// The uses in the files that have no bindings stored, in the order in which they were given.
    pub(crate) not_stored: Vec<UseId>,
}

/// Looks up `uses`, which must be of names in code. Blocks.
pub(crate) fn read(query: &Query, graph: &Graph, stored: &StoredBindings, mut uses: Vec<UseId>) -> Result<Proved> {
    let mut by_file = BTreeMap::<usize, Vec<UseId>>::new();
    for &id in &uses {
        by_file.entry(graph.nodes[id.0].file).or_default().push(id);
    }
    let reader = Reader { query, graph, stored, known: Mutex::default() };
    let read_one = |(&file, ids): (&usize, &Vec<UseId>)| {
        query.cancelled.check()?;
        Ok((file, reader.read_file(file, ids)))
    };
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
    Ok(Proved { meant, not_stored: uses })
}

struct Reader<'a> {
    query: &'a Query,
    graph: &'a Graph,
    stored: &'a StoredBindings,
    /// Thousands of uses can ask the same.
    known: Mutex<FxHashMap<Question, Option<Arc<Meant>>>>,
}

/// All that decides which targets a use can mean.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    group: SetId,
    name: String,
    /// What is stored for the places of the use, each once.
    meanings: Vec<Meaning>,
}

impl Reader<'_> {
    /// Gives `None` if nothing is stored for the text that the graph has of this file.
    fn read_file(&self, file: usize, ids: &[UseId]) -> Option<Vec<(UseId, Arc<Meant>)>> {
        let document = self.query.workspace.document(&self.graph.files[file].facts.file).ok()?;
        let layout = NodeLayout::of(&document);
        let mut answers = Vec::new();
        for &id in ids {
            let sites = sites_of(self.graph, &document, &layout, id);
            let mut meanings = Vec::new();
            for site in &sites {
                let meaning = self.stored.meaning(self.query, &site.file, site.offset)?;
                if !meanings.contains(&meaning) {
                    meanings.push(meaning);
                }
            }
            if let Some(first) = sites.first() {
                answers.extend(self.answer(&document, id, first, meanings).map(|meant| (id, meant)));
            }
        }
        Some(answers)
    }

    /// Gives `None` unless each of `meanings` is known. `site` is any place of the use.
    fn answer(&self, document: &Document, id: UseId, site: &Site, meanings: Vec<Meaning>) -> Option<Arc<Meant>> {
        let Self { query, graph, stored, known } = self;
        let link = graph.links.get(id);
        let question = Question { group: link.group(), name: name_of(graph, document, id).to_owned(), meanings };
        if let Some(answer) = known.lock().get(&question) {
            return answer.clone();
        }

        let bindings = question.meanings.iter().map(|meaning| binding_of(query, stored, site, meaning).ok());
        let mut answer = None;
        if let Some(targets) = graph.links.few_targets(link, MAX_TARGETS)
            && let Some(definitions) = all_definitions(bindings.collect())
        {
            let index = &query.workspace.index;
            let meant =
                targets_meant(index, graph, &targets, &question.name, &definitions, |path| stored.compiles(path));
            answer = Some(Arc::new(meant));
        }
        known.lock().insert(question, answer.clone());
        answer
    }
}

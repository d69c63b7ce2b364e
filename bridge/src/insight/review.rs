//! A change as a reviewer needs it: what differs, what that reaches, and which tests run it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;

use super::changed::Changed;
use super::differences::{Difference, Differences, What, differences};
use super::impact::wiring_of;
use crate::error::{Code, Result};
use crate::gap::Gap;
use crate::navigate::Query;
use crate::navigate::coverage::Coverage;
use crate::relations::confirm::deadline;
use crate::relations::test_cases::is_among_tests;
use crate::relations::usage::{Usage, usages};
use crate::relations::{Form, Graph, Habits, NodeId, View};
use crate::testing::plan::Plan;
use crate::testing::{Basis, Request, select};
use crate::wiring::Link;

pub(crate) struct Review {
    pub(crate) differences: Differences,
    pub(crate) reaches: Vec<Reach>,
    pub(crate) tests: Plan,
    pub(crate) coverage: Coverage,
}

/// What the change does to one language's code that it has not touched.
pub(crate) struct Reach {
    pub(crate) graph: Arc<Graph>,
    /// Of the changed declarations.
    pub(crate) usages: Vec<Usage>,
    /// By the name of something removed, of which no namesake is left, what still names it.
    pub(crate) dangling: BTreeMap<String, BTreeSet<NodeId>>,
    pub(crate) wiring: Vec<Link>,
}

/// A [`Reach`] whose users are yet to be counted.
struct Uncounted {
    reach: Reach,
    changed: Vec<NodeId>,
    /// By node.
    is_untouched: Vec<bool>,
}

/// `view` is of the state that `files` lead to.
pub(crate) async fn review(query: &Query, files: Vec<Changed>, view: View) -> Result<Review> {
    let own_view = view.clone();
    let compare = move |query: &Query| {
        let projects = query.workspace.dotnet_projects();
        let found = differences(&files, |path| is_among_tests(&projects, path), &query.cancelled)?;
        let mut coverage = Coverage::syntax();
        let mut reaches = Vec::new();
        for habits in Habits::all() {
            let is_own =
                |it: &&Difference| Habits::of(it.now.document.grammar).is_some_and(|it| it.language == habits.language);
            let own: Vec<&Difference> = found.symbols.iter().filter(is_own).collect();
            match (!own.is_empty()).then(|| own_view.graph(query, habits)).transpose() {
                Err(error) if error.code == Code::TooLarge => coverage.add(Gap::GraphTooLarge { error }),
                graph => reaches.extend(graph?.map(|graph| reach(query, graph, &own)).transpose()?),
            }
        }
        Ok((files, found, reaches, coverage))
    };
    let (files, differences, uncounted, mut coverage) = query.blocking(compare).await?;
    let deadline = deadline(query);
    let mut reaches = Vec::new();
    for Uncounted { reach, changed, is_untouched } in uncounted {
        let usages = usages(query, &reach.graph, changed, is_untouched, deadline).await?;
        coverage.extend(reach.graph.coverage.clone());
        reaches.push(Reach { usages, ..reach });
    }
    let basis = Basis::Changes(files, String::new());
    let tests = select(query, Request { basis, view, within: RelPath::root(), max_depth: usize::MAX }).await?;
    Ok(Review { differences, reaches, tests, coverage })
}

fn reach(query: &Query, graph: Arc<Graph>, differences: &[&Difference]) -> Result<Uncounted> {
    let (removed, present): (Vec<&Difference>, Vec<_>) = differences.iter().partition(|it| it.what == What::Removed);
    let node = |it: &&Difference| graph.node_of(&it.now.document, it.now.id);
    let touched: Vec<NodeId> = present.iter().filter_map(node).collect();
    let changed: Vec<NodeId> = present.iter().filter(|it| it.before.is_some()).filter_map(node).collect();
    let new: FxHashSet<NodeId> = present.iter().filter(|it| it.what == What::Added).filter_map(node).collect();
    let is_touched = FxHashSet::from_iter(touched.iter().copied());
    let is_untouched = |user: NodeId| !is_touched.contains(&user) && !graph.outwards(user).any(|it| new.contains(&it));
    let is_untouched = (0..graph.nodes.len()).map(is_untouched).collect();

    let names = removed.iter().map(|it| &*it.now.symbol().name).map(|name| (Word::of(name), name));
    let gone: FxHashMap<Word, &str> = names.filter(|(word, _)| graph.named(*word).is_empty()).collect();
    let mut dangling = BTreeMap::<String, BTreeSet<NodeId>>::new();
    for user in (0..graph.nodes.len()).filter(|_| !gone.is_empty()) {
        let mentions = graph.unit(user).mentions.iter().filter(|(it, _)| it.form != Form::Module);
        for name in mentions.filter_map(|(it, _)| gone.get(&it.name)) {
            dangling.entry((*name).to_owned()).or_default().insert(user);
        }
    }
    let reach = Reach { wiring: wiring_of(query, &graph, &touched)?, graph, usages: Vec::new(), dangling };
    Ok(Uncounted { reach, changed, is_untouched })
}

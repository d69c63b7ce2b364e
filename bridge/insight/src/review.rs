//! A change as a reviewer needs it: what differs, what that reaches, and which tests run it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::confirm::deadline;
use symbridge_graph::usage::{Usage, usages};
use symbridge_graph::{Graph, MentionKind, NodeId, Overlay};
use symbridge_workspace::Query;

use crate::diff::project_diff::{ChangeKind, ProjectDiff, SymbolChange, differences};
use crate::diff::versions::FileVersions;
use crate::impact::wiring_of;
use crate::testing::plan::Plan;
use crate::testing::{Basis, Request, select};

pub struct Review {
    pub differences: ProjectDiff,
    pub reaches: Vec<Reach>,
    pub tests: Plan,
    pub coverage: Coverage,
}

/// What the change does to one language's code that it has not touched.
pub struct Reach {
    pub graph: Arc<Graph>,
    /// Of the changed declarations.
    pub usages: Vec<Usage>,
    /// By the name of something removed, of which no namesake is left, what still names it.
    pub dangling: BTreeMap<String, BTreeSet<NodeId>>,
    pub wiring: Vec<Link>,
}

/// A [`Reach`] whose users are yet to be counted.
struct Uncounted {
    reach: Reach,
    changed: Vec<NodeId>,
    /// By node.
    is_untouched: Vec<bool>,
}

/// `view` is of the state that `files` lead to.
pub async fn review(query: &Query, files: Vec<FileVersions>, view: Overlay) -> Result<Review> {
    let own_view = view.clone();
    let compare = move |query: &Query| {
        let projects = query.workspace.dotnet_projects();
        let found = differences(&files, |path| projects.is_test_code(path), &query.cancelled)?;
        let mut coverage = Coverage::syntax();
        let mut reaches = Vec::new();
        for habits in symbridge_graph::graph_languages() {
            let is_own = |it: &&SymbolChange| symbridge_graph::graph_language(it.now.document.grammar) == Some(habits);
            let own: Vec<&SymbolChange> = found.symbols.iter().filter(is_own).collect();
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

fn reach(query: &Query, graph: Arc<Graph>, differences: &[&SymbolChange]) -> Result<Uncounted> {
    let (removed, present): (Vec<&SymbolChange>, Vec<_>) =
        differences.iter().partition(|it| it.what == ChangeKind::Removed);
    let node = |it: &&SymbolChange| graph.node_of(&it.now.document, it.now.id);
    let touched: Vec<NodeId> = present.iter().filter_map(node).collect();
    let changed: Vec<NodeId> = present.iter().filter(|it| it.before.is_some()).filter_map(node).collect();
    let new: FxHashSet<NodeId> = present.iter().filter(|it| it.what == ChangeKind::Added).filter_map(node).collect();
    let is_touched = FxHashSet::from_iter(touched.iter().copied());
    let is_untouched =
        |user: NodeId| !is_touched.contains(&user) && !graph.self_and_owners(user).any(|it| new.contains(&it));
    let is_untouched = (0..graph.nodes.len()).map(is_untouched).collect();

    let names = removed.iter().map(|it| &*it.now.symbol().name).map(|name| (Word::of(name), name));
    let gone: FxHashMap<Word, &str> = names.filter(|(word, _)| graph.named(*word).is_empty()).collect();
    let mut dangling = BTreeMap::<String, BTreeSet<NodeId>>::new();
    for user in (0..graph.nodes.len()).filter(|_| !gone.is_empty()) {
        let mentions = graph.node_facts(user).mentions.iter().filter(|(it, _)| it.kind != MentionKind::Module);
        for name in mentions.filter_map(|(it, _)| gone.get(&it.name)) {
            dangling.entry((*name).to_owned()).or_default().insert(user);
        }
    }
    let reach = Reach { wiring: wiring_of(query, &graph, &touched)?, graph, usages: Vec::new(), dangling };
    Ok(Uncounted { reach, changed, is_untouched })
}

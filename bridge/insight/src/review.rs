//! Describes a change as a reviewer needs it: what differs, what that reaches, and which tests run it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::text::words::Word;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::confirm::deadline;
use symbridge_graph::usage::{Usage, usages};
use symbridge_graph::{Graph, MentionKind, NodeId, Overlay, graph_language, graph_languages};
use symbridge_workspace::Query;

use crate::diff::project_diff::{ProjectDiff, diff_project};
use crate::diff::symbol_change::{ChangeKind, SymbolChange};
use crate::diff::versions::FileVersions;
use crate::frameworks::wiring_of;
use crate::testing::history::{Checked, checked_since_change};
use crate::testing::plan::Plan;
use crate::testing::{Basis, Request, select};

/// A change, with what it reaches.
pub struct Review {
    pub diff: ProjectDiff,
    /// One for each language in which a declaration has changed.
    pub reaches: Vec<Reach>,
    /// The tests that the change can affect.
    pub tests: Plan,
    pub checked: Checked,
    pub coverage: Coverage,
}

/// What the change does to one language's code that it has not touched.
pub struct Reach {
    pub graph: Arc<Graph>,
    /// The untouched users of each changed declaration.
    pub usages: Vec<Usage>,
    /// For each removed name that nothing declares any more, the code that still holds it.
    pub dangling: BTreeMap<String, BTreeSet<NodeId>>,
    pub wiring: Vec<Link>,
}

/// The part of a review that needs only the index.
struct Comparison {
    diff: ProjectDiff,
    reaches: Vec<UncountedReach>,
    coverage: Coverage,
}

/// A [`Reach`] whose users are yet to be counted.
struct UncountedReach {
    reach: Reach,
    /// The declarations that were there before, and have changed or moved.
    changed: Vec<NodeId>,
    /// By node, whether the change has left it alone.
    is_untouched: Vec<bool>,
}

/// Reviews the change to `files`. `overlay` gives the state that the change leads to.
pub async fn review(query: &Query, files: Vec<FileVersions>, overlay: Overlay) -> Result<Review> {
    let new_state = overlay.clone();
    let (comparison, files) = query.blocking(move |query| Ok((compare(query, &files, &new_state)?, files))).await?;

    let mut coverage = comparison.coverage;
    let deadline = deadline(query);
    let mut reaches = Vec::new();
    for UncountedReach { mut reach, changed, is_untouched } in comparison.reaches {
        reach.usages = usages(query, &reach.graph, changed, is_untouched, deadline).await?;
        coverage.extend(reach.graph.coverage.clone());
        reaches.push(reach);
    }

    let is_of_disk = overlay.is_of_disk();
    let tests = select(query, Request::unlimited(Basis::Changes { files, base: None }, overlay)).await?;
    let finish = move |query: &Query| {
        // Tests run on the files on disk, and say nothing about another commit.
        let checked = if is_of_disk {
            checked_since_change(&query.workspace, &tests)
        } else {
            Checked { runs: Vec::new(), tests_not_run: None }
        };
        Ok(Review { diff: comparison.diff, reaches, tests, checked, coverage })
    };
    query.blocking(finish).await
}

/// Compares the two versions of `files`, and finds in each language's graph what the changes touch. This blocks.
fn compare(query: &Query, files: &[FileVersions], overlay: &Overlay) -> Result<Comparison> {
    let diff = diff_project(files, &query.workspace.dotnet_projects(), &query.cancelled)?;
    let mut coverage = Coverage::syntax();
    let mut reaches = Vec::new();
    for language in graph_languages() {
        let is_in_language = |change: &&SymbolChange| graph_language(change.now.document.grammar) == Some(language);
        let changes: Vec<&SymbolChange> = diff.symbols.iter().filter(is_in_language).collect();
        if changes.is_empty() {
            continue;
        }
        match overlay.graph(query, language) {
            Ok(graph) => reaches.push(find_reach(query, graph, &changes)?),
            Err(error) if error.code == Code::TooLarge => coverage.add(Gap::GraphTooLarge { error }),
            Err(error) => return Err(error),
        }
    }
    Ok(Comparison { diff, reaches, coverage })
}

/// Finds the nodes of `graph` that `changes` touch, their wiring, and the code that still uses a removed name.
fn find_reach(query: &Query, graph: Arc<Graph>, changes: &[&SymbolChange]) -> Result<UncountedReach> {
    let mut removed_names = Vec::new();
    let mut touched = Vec::new();
    let mut changed = Vec::new();
    let mut added = FxHashSet::default();
    for change in changes {
        if change.kind == ChangeKind::Removed {
            removed_names.push(&*change.now.symbol().name);
            continue;
        }
        let Some(node) = graph.node_of(&change.now.document, change.now.id) else { continue };
        touched.push(node);
        if change.kind == ChangeKind::Added {
            added.insert(node);
        } else {
            changed.push(node);
        }
    }

    // The diff lists a new type without its members, so those are known to be new by their owner.
    let is_new = |node: NodeId| graph.self_and_owners(node).any(|outer| added.contains(&outer));
    let mut is_untouched: Vec<bool> = (0..graph.nodes.len()).map(|node| !is_new(node)).collect();
    for &node in &touched {
        is_untouched[node] = false;
    }

    let dangling = dangling_uses(&graph, &removed_names);
    let wiring = wiring_of(query, &graph, &touched)?;
    Ok(UncountedReach { reach: Reach { graph, usages: Vec::new(), dangling, wiring }, changed, is_untouched })
}

/// For each of `removed_names` that nothing declares any more, the nodes that still mention it.
fn dangling_uses(graph: &Graph, removed_names: &[&str]) -> BTreeMap<String, BTreeSet<NodeId>> {
    let mut gone: FxHashMap<Word, &str> = removed_names.iter().map(|&name| (Word::of(name), name)).collect();
    gone.retain(|&word, _| graph.named(word).is_empty());
    let mut dangling = BTreeMap::<String, BTreeSet<NodeId>>::new();
    if gone.is_empty() {
        return dangling;
    }
    for user in 0..graph.nodes.len() {
        for (mention, _) in &graph.node_facts(user).mentions {
            // The `cart` in `require('./cart')` names a file, and so is no use of a removed declaration `cart`.
            if mention.kind != MentionKind::Module
                && let Some(&name) = gone.get(&mention.name)
            {
                dangling.entry(name.to_owned()).or_default().insert(user);
            }
        }
    }
    dangling
}

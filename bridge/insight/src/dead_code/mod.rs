//! The declarations that nothing can use. Any doubt keeps one, and all that it uses, alive.

mod doubts;
mod outside;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_graph::{Graph, NodeId, PartId, SetId, UseKind};
use symbridge_workspace::Query;
use tokio_util::sync::CancellationToken;

use doubts::Doubts;

pub use doubts::KeepReason;

pub struct Unused {
    pub node: NodeId,
    /// `None` if it is dead.
    pub doubt: Option<KeepReason>,
    /// The dead declaration that has to go with it, because it uses it.
    pub dead_user: Option<NodeId>,
}

/// In the order of the files. What is declared in a dead type is not listed. Blocks.
pub fn unused(query: &Query, graph: &Arc<Graph>) -> Result<Vec<Unused>> {
    let doubts = Doubts::read(query, graph)?.of_all(&query.cancelled)?;
    let (is_kept, is_named) = spread(graph, &doubts, &query.cancelled)?;
    let is_inside = |node: NodeId, outer: NodeId| {
        let extents =
            graph.symbol(outer).zip(graph.symbol(node)).map(|(outer, inner)| outer.extent.covers(inner.extent));
        graph.nodes[node].file == graph.nodes[outer].file && extents == Some(true)
    };
    let outermost_dead = |node| graph.self_and_owners(node).filter(|&it| !is_kept[it] && is_inside(node, it)).last();
    // A type that is in doubt stands for its members.
    let is_listed = |it: NodeId| !is_named[it] && doubts[it].is_some_and(|it| it != KeepReason::Runs);
    let mut dead_users = FxHashMap::default();
    let mut found = Vec::new();
    for node in 0..graph.nodes.len() {
        query.cancelled.check()?;
        if is_kept[node] {
            if is_listed(node) && !graph.self_and_owners(node).skip(1).any(is_listed) {
                found.push(Unused { node, doubt: doubts[node], dead_user: None });
            }
        } else if outermost_dead(node) == Some(node) {
            let mut users = Vec::new();
            for &part in graph.links.parts_with(node) {
                let of_part = dead_users.entry(part).or_insert_with(|| first_dead_users(graph, part, outermost_dead));
                users.extend(of_part.iter().copied().find(|&(_, user)| user != node));
            }
            let first = users.into_iter().min_by_key(|(group, _)| *group);
            found.push(Unused { node, doubt: None, dead_user: first.map(|(_, user)| user) });
        }
    }
    Ok(found)
}

/// The first two dead declarations that use the nodes of `part`, each with the group by which it
/// does. One of them may be the node that is asked about.
fn first_dead_users(
    graph: &Graph,
    part: PartId,
    outermost_dead: impl Fn(NodeId) -> Option<NodeId>,
) -> Vec<(SetId, NodeId)> {
    let links = &graph.links;
    let mut found = Vec::new();
    for group in links.groups_with(&[part]) {
        let named =
            links.users_of_group(group).iter().filter(|&&(user, at)| links.uses[user][at].kind == UseKind::Named);
        for dead in named.filter_map(|&(user, _)| outermost_dead(user)) {
            if found.iter().all(|&(_, other)| other != dead) {
                found.push((group, dead));
            }
            if found.len() == 2 {
                return found;
            }
        }
    }
    found
}

/// What is left to mark of a part that has been used. Code does not count as a use of the
/// declarations around it, so those wait for another user.
struct Unmarked {
    targets: Vec<NodeId>,
    /// What the targets that are marked are members of.
    holders: Vec<NodeId>,
}

/// By node: whether it has to stay, and whether something that stays uses it or a member of it.
fn spread(
    graph: &Graph,
    doubts: &[Option<KeepReason>],
    cancelled: &CancellationToken,
) -> Result<(Vec<bool>, Vec<bool>)> {
    let count = graph.nodes.len();
    let (mut is_kept, mut is_named, mut is_wanted) = (vec![false; count], vec![false; count], vec![false; count]);
    let mut members = vec![Vec::new(); count];
    (0..count).for_each(|node| graph.nodes[node].owner.into_iter().for_each(|owner| members[owner].push(node)));
    // A member is of no use while its type is not, but a type's static side needs no object.
    let is_free = |node: NodeId| graph.nodes[node].required_type.is_none();
    let is_outermost = |node: NodeId| graph.nodes[node].owner.is_none();
    let mut due: Vec<NodeId> = (0..count).filter(|&it| is_outermost(it) && doubts[it].is_some()).collect();
    let groups = &graph.links.groups;
    let mut unmarked = FxHashMap::<PartId, Unmarked>::default();
    while let Some(node) = due.pop() {
        cancelled.check()?;
        if std::mem::replace(&mut is_kept[node], true) {
            continue;
        }
        due.extend(graph.nodes[node].owner);
        due.extend(members[node].iter().filter(|&&it| is_wanted[it] || doubts[it].is_some()));
        let is_around = |it: NodeId| graph.self_and_owners(node).any(|own| own == it);
        let named = graph.links.uses[node].iter().filter(|it| it.kind == UseKind::Named);
        for &part in named.flat_map(|link| groups.parts_of(link.group())) {
            let all = || Unmarked { targets: groups.part(part).to_vec(), holders: Vec::new() };
            let Unmarked { targets, holders } = unmarked.entry(part).or_insert_with(all);
            if targets.is_empty() {
                continue;
            }
            for used in targets.extract_if(.., |it| !is_around(*it)) {
                is_wanted[used] = true;
                is_named[used] = true;
                if is_free(used) {
                    holders.extend(graph.self_and_owners(used).skip(1));
                }
                if graph.nodes[used].required_type.is_none_or(|gate| is_kept[gate]) {
                    due.push(used);
                }
            }
            for holder in holders.extract_if(.., |it| !is_around(*it)) {
                is_named[holder] = true;
            }
            holders.sort_unstable();
            holders.dedup();
        }
    }
    Ok((is_kept, is_named))
}

fn is_data(kind: Kind) -> bool {
    matches!(kind, Kind::Field | Kind::Property)
}

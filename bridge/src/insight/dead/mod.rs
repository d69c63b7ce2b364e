//! The declarations that nothing can use. Any doubt keeps one, and all that it uses, alive.

mod doubts;
mod outside;

use std::sync::Arc;

use symbridge_cache::syntax::Kind;

use crate::error::Result;
use crate::navigate::Query;
use crate::relations::{Graph, How, NodeId};
pub(crate) use doubts::Doubt;
use doubts::Doubts;

pub(crate) struct Unused {
    pub(crate) node: NodeId,
    /// `None` if it is dead.
    pub(crate) doubt: Option<Doubt>,
    /// The dead declaration that has to go with it, because it uses it.
    pub(crate) dead_user: Option<NodeId>,
}

/// In the order of the files. What is declared in a dead type is not listed. Blocks.
pub(crate) fn unused(query: &Query, graph: &Arc<Graph>) -> Result<Vec<Unused>> {
    let all = 0..graph.nodes.len();
    let doubts = Doubts::read(query, graph)?.of_all();
    let (is_kept, is_named) = spread(graph, &doubts);
    let is_inside = |node: NodeId, outer: NodeId| {
        let extents =
            graph.symbol(outer).zip(graph.symbol(node)).map(|(outer, inner)| outer.extent.covers(inner.extent));
        graph.nodes[node].file == graph.nodes[outer].file && extents == Some(true)
    };
    let outermost_dead = |node| graph.outwards(node).filter(|&it| !is_kept[it] && is_inside(node, it)).last();
    let judge = |node: NodeId| match is_kept[node] {
        true => {
            let doubt = doubts[node].filter(|it| *it != Doubt::Runs && !is_named[node])?;
            // A type that is in doubt stands for its members.
            let is_listed = |it: NodeId| !is_named[it] && doubts[it].is_some_and(|it| it != Doubt::Runs);
            (!graph.outwards(node).skip(1).any(is_listed)).then_some(Unused {
                node,
                doubt: Some(doubt),
                dead_user: None,
            })
        }
        false => (outermost_dead(node) == Some(node)).then(|| {
            let named = graph.links.users(node).filter(|&(user, at)| graph.links.uses[user][at].how == How::Named);
            let dead_user = named.filter_map(|(user, _)| outermost_dead(user)).find(|&it| it != node);
            Unused { node, doubt: None, dead_user }
        }),
    };
    Ok(all.filter_map(judge).collect())
}

/// By node: whether it has to stay, and whether something that stays uses it or a member of it.
fn spread(graph: &Graph, doubts: &[Option<Doubt>]) -> (Vec<bool>, Vec<bool>) {
    let count = graph.nodes.len();
    let (mut is_kept, mut is_named, mut is_wanted) = (vec![false; count], vec![false; count], vec![false; count]);
    let mut members = vec![Vec::new(); count];
    (0..count).for_each(|node| graph.nodes[node].owner.into_iter().for_each(|owner| members[owner].push(node)));
    // A member is of no use while its type is not, but a type's static side needs no object.
    let is_free = |node: NodeId| graph.nodes[node].gate.is_none();
    let is_outermost = |node: NodeId| graph.nodes[node].owner.is_none();
    let mut due: Vec<NodeId> = (0..count).filter(|&it| is_outermost(it) && doubts[it].is_some()).collect();
    let mut is_group_seen = vec![false; graph.links.groups.len()];
    while let Some(node) = due.pop() {
        if std::mem::replace(&mut is_kept[node], true) {
            continue;
        }
        due.extend(graph.nodes[node].owner);
        due.extend(members[node].iter().filter(|&&it| is_wanted[it] || doubts[it].is_some()));
        for link in graph.links.uses[node].iter().filter(|it| it.how == How::Named) {
            if is_group_seen[link.group as usize] {
                continue;
            }
            let targets = graph.links.targets(link);
            let is_around = |it: NodeId| graph.outwards(node).any(|own| own == it);
            is_group_seen[link.group as usize] = !targets.iter().any(|&it| is_around(it));
            for &used in targets.iter().filter(|&&it| !is_around(it)) {
                is_wanted[used] = true;
                let holders = graph.outwards(used).take(if is_free(used) { usize::MAX } else { 1 });
                holders.filter(|&it| !is_around(it)).for_each(|it| is_named[it] = true);
                due.extend((is_free(used) || graph.nodes[used].gate.is_some_and(|it| is_kept[it])).then_some(used));
            }
        }
    }
    (is_kept, is_named)
}

fn is_data(kind: Kind) -> bool {
    matches!(kind, Kind::Field | Kind::Property)
}

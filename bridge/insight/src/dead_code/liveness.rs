//! Follows uses from the declarations that have to stay, and marks all that they keep alive.
//!
//! A name in code is linked to every declaration that it could mean. The graph stores those *targets* in *parts*:
//! lists of nodes that many links share. Each part is gone through about once, however many links lead to it.
//!
//! A member is *free-standing* if it has no `required_type`, and so can run although no code names its owner. An
//! extension method is, and so is a function in a module.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_graph::{Graph, Links, NodeId, PartId, UseKind};
use tokio_util::sync::CancellationToken;

use super::reason::KeepReason;

/// Which nodes of a graph are alive.
pub(super) struct Liveness {
    /// By node, whether it has to stay.
    pub(super) is_live: Vec<bool>,
    /// By node, whether live code names it or one of its free-standing members.
    pub(super) is_named: Vec<bool>,
}

impl Liveness {
    /// `reasons` are by node. A member's reason counts only once its owner is alive.
    pub(super) fn of(
        graph: &Graph,
        links: &Links,
        reasons: &[Option<KeepReason>],
        cancelled: &CancellationToken,
    ) -> Result<Self> {
        let count = graph.nodes.len();
        let mut members = vec![Vec::new(); count];
        let mut pending = Vec::new();
        for (node, reason) in reasons.iter().enumerate() {
            match graph.nodes[node].owner {
                Some(owner) => members[owner].push(node),
                None if reason.is_some() => pending.push(node),
                None => {}
            }
        }

        let mut walk = Walk {
            graph,
            links,
            liveness: Self { is_live: vec![false; count], is_named: vec![false; count] },
            is_used: vec![false; count],
            pending,
            unmarked: FxHashMap::default(),
        };
        while let Some(node) = walk.pending.pop() {
            cancelled.check()?;
            if walk.liveness.is_live[node] {
                continue;
            }
            walk.liveness.is_live[node] = true;
            // A live member needs its type. A live type wakes the members that were waiting for it.
            walk.pending.extend(graph.nodes[node].owner);
            for &member in &members[node] {
                if walk.is_used[member] || reasons[member].is_some() {
                    walk.pending.push(member);
                }
            }
            // Only names in code are followed. What a string, reflection or an implied call may use has a `KeepReason`
            // already.
            for link in links.uses[node].iter().filter(|link| link.kind == UseKind::Named) {
                for &part in links.groups.parts_of(link.group()) {
                    walk.mark_used(part, node);
                }
            }
        }
        Ok(walk.liveness)
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    links: &'a Links,
    liveness: Liveness,
    /// By node, whether live code uses it. A member that needs an object comes alive only when its type does.
    is_used: Vec<bool>,
    /// The nodes that are alive, and whose uses are yet to be followed.
    pending: Vec<NodeId>,
    unmarked: FxHashMap<PartId, Unmarked>,
}

/// What is left to mark of a part that has been used.
///
/// A use does not count for the declarations around it: a method that calls itself is still unused. Those stay here
/// until the part has another user. All other targets are marked at the part's first use, and removed.
struct Unmarked {
    targets: Vec<NodeId>,
    /// The owners of marked free-standing targets, which still wait for a user outside them.
    owners: Vec<NodeId>,
}

impl Walk<'_> {
    /// Marks the nodes of `part` as used by the live node `user`.
    fn mark_used(&mut self, part: PartId, user: NodeId) {
        let graph = self.graph;
        let whole_part = || Unmarked { targets: self.links.groups.part(part).to_vec(), owners: Vec::new() };
        let Unmarked { targets, owners } = self.unmarked.entry(part).or_insert_with(whole_part);
        if targets.is_empty() && owners.is_empty() {
            return;
        }

        let is_around_user = |node: NodeId| graph.self_and_owners(user).any(|outer| outer == node);
        for target in targets.extract_if(.., |target| !is_around_user(*target)) {
            self.is_used[target] = true;
            self.liveness.is_named[target] = true;
            // An ordinary member can run only once its type is alive. A free-standing one is alive at once, and naming
            // it counts as naming the types around it.
            match graph.nodes[target].required_type {
                None => {
                    owners.extend(graph.self_and_owners(target).skip(1));
                    self.pending.push(target);
                }
                Some(required) if self.liveness.is_live[required] => self.pending.push(target),
                // `is_used` has it come alive when its type does.
                Some(_) => {}
            }
        }
        for owner in owners.extract_if(.., |owner| !is_around_user(*owner)) {
            self.liveness.is_named[owner] = true;
        }
        owners.sort_unstable();
        owners.dedup();
    }
}

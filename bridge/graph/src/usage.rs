//! How many users each of many declarations has, and which come first.
//!
//! Thousands of namesakes can share thousands of users, which are too many edges to make. So the
//! shared users are counted once for all the declarations that they cannot tell apart, and each
//! declaration then adds the few that are its own.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_workspace::Query;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::confirm::{Confirmed, UseId, confirm};
use crate::neighbours::Certainty;
use crate::odds::{Odds, is_telling};
use crate::sets::SMALL;
use crate::{Graph, NodeId, PartId, SetId};

/// How many users of each certainty are named.
pub const NAMED_USERS: usize = 5;

pub struct Usage {
    pub used: NodeId,
    /// The surest first. None is empty.
    pub users: Vec<Users>,
}

pub struct Users {
    pub certainty: Certainty,
    pub count: usize,
    pub first: Vec<NodeId>,
}

/// For those of `nodes` that have users, in order. `counts` says by node whether it counts as one.
pub async fn usages(
    query: &Query,
    graph: &Arc<Graph>,
    nodes: Vec<NodeId>,
    counts: Vec<bool>,
    deadline: Instant,
) -> Result<Vec<Usage>> {
    let census = Census { graph: graph.clone(), nodes, counts };
    let (uses, census) = query.blocking(move |query| Ok((census.questions(&query.cancelled)?, census))).await?;
    let answers = confirm(query, graph, uses, deadline).await?;
    query.blocking(move |query| census.usages(&answers, &query.cancelled)).await
}

pub(crate) struct Census {
    pub(crate) graph: Arc<Graph>,
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) counts: Vec<bool>,
}

/// A use of a declaration. They are listed in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    certainty: Certainty,
    /// What it was before a server's answer.
    by_name: Certainty,
    group: SetId,
    id: UseId,
}

/// All that it depends on which of the shared users a declaration has.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    is_telling: bool,
    is_member: bool,
    has_name: bool,
    /// Their files that are near it.
    near: Vec<usize>,
    /// The declaration itself if any of them is inside it.
    holder: Option<NodeId>,
    /// Their uses that a server has found to mean it.
    meant_by: Vec<UseId>,
}

/// Declarations that have the same shared users.
struct Class {
    shared: Vec<Entry>,
    /// Each by its place in [`Census::nodes`], in order, with its own users.
    members: Vec<(usize, Vec<Entry>)>,
}

impl Census {
    /// What to ask a server, the likeliest first.
    fn questions(&self, cancelled: &CancellationToken) -> Result<Vec<UseId>> {
        let mut turns = FxHashMap::default();
        self.for_each_class(&Confirmed::default(), cancelled, |Class { shared, members }| {
            for (at, entries) in [(members[0].0, shared)].into_iter().chain(members) {
                for entry in entries {
                    let turn = (entry.certainty, at, entry);
                    let earliest = turns.entry(entry.id).or_insert(turn);
                    *earliest = turn.min(*earliest);
                }
            }
        })?;
        let mut turns = Vec::from_iter(turns.into_values());
        turns.sort_unstable();
        Ok(turns.into_iter().map(|(.., entry)| entry.id).collect())
    }

    pub(crate) fn usages(&self, answers: &Confirmed, cancelled: &CancellationToken) -> Result<Vec<Usage>> {
        let mut all = Vec::new();
        self.for_each_class(answers, cancelled, |class| {
            let shared = Tally::of(class.shared);
            for (at, own) in class.members {
                all.push(Usage { used: self.nodes[at], users: shared.with(&Tally::of(own)) });
            }
        })?;
        all.retain(|usage| !usage.users.is_empty());
        all.sort_by_key(|usage| usage.used);
        all.dedup_by_key(|usage| usage.used);
        Ok(all)
    }

    fn for_each_class(
        &self,
        answers: &Confirmed,
        cancelled: &CancellationToken,
        mut found: impl FnMut(Class),
    ) -> Result<()> {
        let graph = &*self.graph;
        let mut odds = Odds::new(graph);
        let mut uses_by_part = FxHashMap::default();
        let mut by_shared_parts = FxHashMap::<Vec<PartId>, Vec<(usize, Vec<Entry>)>>::default();
        for (at, &used) in self.nodes.iter().enumerate() {
            cancelled.check()?;
            let mut shared = Vec::new();
            let mut own = Vec::new();
            for &part in graph.links.parts_with(graph.named_as(used)) {
                // `None` if there are many.
                let few = || Some(self.uses_of(&[part])).filter(|uses| uses.len() <= SMALL);
                match uses_by_part.entry(part).or_insert_with(few) {
                    Some(uses) => own.extend(self.entries(&mut odds, answers, uses, used)),
                    None => shared.push(part),
                }
            }
            by_shared_parts.entry(shared).or_default().push((at, own));
        }
        for (parts, members) in by_shared_parts {
            let uses = self.uses_of(&parts);
            let audience = Audience::of(graph, answers, &uses);
            let mut classes = FxHashMap::<Likeness, Vec<_>>::default();
            for (at, own) in members {
                cancelled.check()?;
                classes.entry(audience.likeness(&mut odds, self.nodes[at])).or_default().push((at, own));
            }
            for members in classes.into_values() {
                cancelled.check()?;
                found(Class { shared: self.entries(&mut odds, answers, &uses, self.nodes[members[0].0]), members });
            }
        }
        Ok(())
    }

    /// Those that count.
    fn uses_of(&self, parts: &[PartId]) -> Vec<UseId> {
        let links = &self.graph.links;
        let all = links.groups_with(parts).into_iter().flat_map(|group| links.users_of_group(group));
        all.copied().filter(|&(user, _)| self.counts[user]).collect()
    }

    fn entries(&self, odds: &mut Odds<'_>, answers: &Confirmed, uses: &[UseId], used: NodeId) -> Vec<Entry> {
        let entry = |&id @ (user, at): &UseId| {
            let edge = odds.edge_into(id, used)?;
            let group = self.graph.links.uses[user][at].group();
            Some(Entry { certainty: edge.after(&self.graph, answers)?, by_name: edge.certainty, group, id })
        };
        uses.iter().filter_map(entry).collect()
    }
}

/// Some shared users.
struct Audience<'a> {
    graph: &'a Graph,
    files: Vec<usize>,
    /// The users, and all that they are members of.
    holders: FxHashSet<NodeId>,
    /// By node, their uses that a server has found to mean it.
    meant_by: FxHashMap<NodeId, Vec<UseId>>,
}

impl<'a> Audience<'a> {
    fn of(graph: &'a Graph, answers: &Confirmed, uses: &[UseId]) -> Self {
        let files: FxHashSet<usize> = uses.iter().map(|&(user, _)| graph.nodes[user].file).collect();
        let holders = uses.iter().flat_map(|&(user, _)| graph.self_and_owners(user)).collect();
        let mut meant_by = FxHashMap::<NodeId, Vec<UseId>>::default();
        for id in uses {
            for &meant in answers.0.get(id).into_iter().flatten() {
                meant_by.entry(meant).or_default().push(*id);
            }
        }
        Self { graph, files: Vec::from_iter(files), holders, meant_by }
    }

    fn likeness(&self, odds: &mut Odds<'_>, used: NodeId) -> Likeness {
        let named = self.graph.named_as(used);
        Likeness {
            is_telling: is_telling(self.graph.name(named)),
            is_member: odds.owner(named).is_some(),
            has_name: named == used,
            near: self.files.iter().copied().filter(|&file| odds.is_near(file, named)).collect(),
            holder: self.holders.get(&named).copied(),
            meant_by: self.meant_by.get(&named).cloned().unwrap_or_default(),
        }
    }
}

/// Users, each by its first entry.
struct Tally {
    /// In order.
    entries: Vec<Entry>,
    by_user: FxHashMap<NodeId, Entry>,
}

impl Tally {
    fn of(mut entries: Vec<Entry>) -> Self {
        let mut by_user = FxHashMap::default();
        entries.sort_unstable();
        entries.dedup();
        entries.retain(|entry| by_user.entry(entry.id.0).or_insert(*entry) == entry);
        Self { entries, by_user }
    }

    /// The users of both. It takes time for those of `own` only.
    fn with(&self, own: &Self) -> Vec<Users> {
        let is_better = |entry: &&Entry| self.by_user.get(&entry.id.0).is_none_or(|shared| *entry < shared);
        let added: Vec<&Entry> = own.entries.iter().filter(is_better).collect();
        let replaced: Vec<&Entry> = added.iter().filter_map(|entry| self.by_user.get(&entry.id.0)).collect();
        let mut all = Vec::new();
        for certainty in [Certainty::Confirmed, Certainty::Likely, Certainty::Possible] {
            let rest = &self.entries[self.entries.partition_point(|it| it.certainty < certainty)..];
            let shared = &rest[..rest.partition_point(|it| it.certainty == certainty)];
            let mut first: Vec<&Entry> = added.iter().copied().filter(|it| it.certainty == certainty).collect();
            let count = shared.len() + first.len() - replaced.iter().filter(|it| it.certainty == certainty).count();
            first.extend(shared.iter().filter(|it| !replaced.contains(it)).take(NAMED_USERS));
            first.sort_unstable();
            if count > 0 {
                all.push(Users { certainty, count, first: first.iter().take(NAMED_USERS).map(|it| it.id.0).collect() });
            }
        }
        all
    }
}

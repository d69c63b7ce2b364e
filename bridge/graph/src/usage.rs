//! Counts the users of many declarations at once, and names the first few of each.
//!
//! If 3,000 classes declare `Run` and 3,000 places call `task.Run()`, there are nine million edges, which are too many
//! to make. So each declaration's uses are divided in two. Those that come through a part with many users are *shared*,
//! and the few others are its *own*. Declarations that the shared uses cannot tell apart form a [`Class`], whose shared
//! users are counted once. Each declaration then adds its own users to that count.
//!
//! A *part* is a piece of a set of targets that many uses share (see the `sets` module). A `Class` here is a class of
//! equivalent declarations, and has nothing to do with the classes of the code.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_workspace::Query;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::confirm::{Confirmed, confirm};
use crate::ids::{NodeId, UseId};
use crate::likelihood::{Certainty, Estimator, is_distinctive};
use crate::model::Graph;
use crate::sets::{PartId, SMALL, SetId};

/// How many users of each certainty are named.
pub const NAMED_USERS: usize = 5;

/// The users of one declaration.
pub struct Usage {
    pub used: NodeId,
    /// One entry for each certainty that any user has, with the surest first.
    pub users: Vec<Users>,
}

/// The users of one declaration that have the same certainty.
pub struct Users {
    pub certainty: Certainty,
    pub count: usize,
    /// The first [`NAMED_USERS`] of them.
    pub first: Vec<NodeId>,
}

/// Returns the usage of each of `nodes` that has users, sorted by node. A server that is ready is asked about them.
///
/// `counts_as_user` says for each node of the graph whether its uses are wanted.
pub async fn usages(
    query: &Query,
    graph: &Arc<Graph>,
    nodes: Vec<NodeId>,
    counts_as_user: Vec<bool>,
    deadline: Instant,
) -> Result<Vec<Usage>> {
    let counter = UserCounter { graph: graph.clone(), nodes, counts_as_user };
    let (uses, counter) =
        query.blocking(move |query| Ok((counter.uses_to_confirm(&query.cancelled)?, counter))).await?;
    let answers = confirm(query, graph, uses, deadline).await?;
    query.blocking(move |query| counter.usages(&answers, &query.cancelled)).await
}

/// One count of the users of some declarations.
pub(crate) struct UserCounter {
    pub(crate) graph: Arc<Graph>,
    /// The declarations whose users are counted.
    pub(crate) nodes: Vec<NodeId>,
    /// By node of the graph, whether its uses are counted.
    pub(crate) counts_as_user: Vec<bool>,
}

/// A use of one declaration. Users are listed in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RatedUse {
    certainty: Certainty,
    /// The certainty that it had before a server's answer.
    by_name: Certainty,
    group: SetId,
    id: UseId,
}

/// Declarations that have the same shared uses, with the same certainties.
struct Class {
    shared: Vec<RatedUse>,
    /// There is at least one, and they are in the order of [`UserCounter::nodes`].
    members: Vec<Member>,
}

/// A declaration with its own uses.
struct Member {
    /// Its position in [`UserCounter::nodes`].
    position: usize,
    own: Vec<RatedUse>,
}

/// A use's place in the queue of questions to a server. The queue is sorted by these fields, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    certainty: Certainty,
    /// The position of the used declaration in [`UserCounter::nodes`].
    position: usize,
    rated: RatedUse,
}

impl UserCounter {
    /// Returns the usage of each declaration that has users, sorted by node. A server's `answers` adjust the ratings.
    pub(crate) fn usages(&self, answers: &Confirmed, cancelled: &CancellationToken) -> Result<Vec<Usage>> {
        let mut usages = Vec::new();
        self.for_each_class(answers, cancelled, |class| {
            let shared = Tally::of(class.shared);
            for member in class.members {
                usages.push(Usage {
                    used: self.nodes[member.position],
                    users: shared.users_with(&Tally::of(member.own)),
                });
            }
        })?;
        usages.retain(|usage| !usage.users.is_empty());
        usages.sort_by_key(|usage| usage.used);
        // A declaration that `nodes` lists twice gets one usage.
        usages.dedup_by_key(|usage| usage.used);
        Ok(usages)
    }

    /// Lists each use once, with the likeliest first, since a server may not have time for all.
    fn uses_to_confirm(&self, cancelled: &CancellationToken) -> Result<Vec<UseId>> {
        let mut earliest = FxHashMap::<UseId, Turn>::default();
        // One use can lead to several of the declarations. It is asked about once, at its earliest turn.
        let mut add_turns = |position: usize, uses: &[RatedUse]| {
            for &rated in uses {
                let turn = Turn { certainty: rated.certainty, position, rated };
                let known = earliest.entry(rated.id).or_insert(turn);
                *known = turn.min(*known);
            }
        };
        self.for_each_class(&Confirmed::default(), cancelled, |class| {
            add_turns(class.members[0].position, &class.shared);
            for member in &class.members {
                add_turns(member.position, &member.own);
            }
        })?;

        let mut turns = Vec::from_iter(earliest.into_values());
        turns.sort_unstable();
        Ok(turns.into_iter().map(|turn| turn.rated.id).collect())
    }

    /// Calls `found` with each class in turn, so that only one class's shared uses are in memory at a time.
    fn for_each_class(
        &self,
        answers: &Confirmed,
        cancelled: &CancellationToken,
        mut found: impl FnMut(Class),
    ) -> Result<()> {
        let mut estimator = Estimator::new(&self.graph);
        for (parts, members) in self.members_by_shared_parts(&mut estimator, answers, cancelled)? {
            let uses = self.uses_of(&parts);
            let shared_uses = SharedUses::of(&self.graph, answers, &uses);
            let mut classes = FxHashMap::<ClassKey, Vec<Member>>::default();
            for member in members {
                cancelled.check()?;
                let key = shared_uses.class_key(&mut estimator, self.nodes[member.position]);
                classes.entry(key).or_default().push(member);
            }

            for members in classes.into_values() {
                cancelled.check()?;
                // Any member gives the same ratings as the first.
                let shared = self.rate(&mut estimator, answers, &uses, self.nodes[members[0].position]);
                found(Class { shared, members });
            }
        }
        Ok(())
    }

    /// Rates each declaration's own uses, and sorts the declarations by the parts that bring their shared uses.
    fn members_by_shared_parts(
        &self,
        estimator: &mut Estimator<'_>,
        answers: &Confirmed,
        cancelled: &CancellationToken,
    ) -> Result<FxHashMap<Vec<PartId>, Vec<Member>>> {
        let graph = &self.graph;
        let mut few_uses_by_part = FxHashMap::default();
        let mut members = FxHashMap::<Vec<PartId>, Vec<Member>>::default();
        for (position, &used) in self.nodes.iter().enumerate() {
            cancelled.check()?;
            let mut shared_parts = Vec::new();
            let mut own = Vec::new();
            for &part in graph.links.parts_with(graph.named_as(used)) {
                match few_uses_by_part.entry(part).or_insert_with(|| self.few_uses_of(part)) {
                    Some(uses) => own.extend(self.rate(estimator, answers, uses, used)),
                    None => shared_parts.push(part),
                }
            }
            members.entry(shared_parts).or_default().push(Member { position, own });
        }
        Ok(members)
    }

    /// The uses of `part`, unless there are so many that they are worth sharing.
    fn few_uses_of(&self, part: PartId) -> Option<Vec<UseId>> {
        let uses = self.uses_of(&[part]);
        if uses.len() <= SMALL { Some(uses) } else { None }
    }

    /// The uses that lead to any of `parts`, from the nodes that count as users.
    fn uses_of(&self, parts: &[PartId]) -> Vec<UseId> {
        let links = &self.graph.links;
        let all = links.groups_with(parts).into_iter().flat_map(|group| links.users_of_group(group));
        all.copied().filter(|&(user, _)| self.counts_as_user[user]).collect()
    }

    /// Rates `uses` as uses of `used`, and leaves out those that are none.
    fn rate(&self, estimator: &mut Estimator<'_>, answers: &Confirmed, uses: &[UseId], used: NodeId) -> Vec<RatedUse> {
        let mut rated = Vec::new();
        for &id in uses {
            if let Some(edge) = estimator.edge_into(id, used)
                && let Some(certainty) = edge.certainty_after(&self.graph, answers)
            {
                rated.push(RatedUse {
                    certainty,
                    by_name: edge.certainty,
                    group: self.graph.links.get(id).group(),
                    id,
                });
            }
        }
        rated
    }
}

/// All that decides how some shared uses are rated as uses of one declaration.
#[derive(PartialEq, Eq, Hash)]
struct ClassKey {
    /// Its name is one that a library is unlikely to have too.
    is_distinctive: bool,
    /// It is called on a type, as a method is and a free function is not.
    has_receiver_type: bool,
    /// It has a name of its own, which a constructor has not.
    has_name: bool,
    /// The users' files that are near the declaration, as [`Estimator::is_near`] defines it.
    near_files: Vec<usize>,
    /// The declaration itself, if any of the users is inside it.
    encloses_user: Option<NodeId>,
    /// As in [`SharedUses`].
    confirmed_by: Vec<(UseId, bool)>,
}

/// What has to be known of some shared uses to give each declaration its [`ClassKey`].
struct SharedUses<'a> {
    graph: &'a Graph,
    /// The files of the users.
    files: Vec<usize>,
    /// The users, and all that they are members of.
    users_and_owners: FxHashSet<NodeId>,
    /// For each declaration, the uses for which the compiler has not ruled it out, each with whether it has proved it.
    confirmed_by: FxHashMap<NodeId, Vec<(UseId, bool)>>,
}

impl<'a> SharedUses<'a> {
    fn of(graph: &'a Graph, answers: &Confirmed, uses: &[UseId]) -> Self {
        let files: FxHashSet<usize> = uses.iter().map(|&(user, _)| graph.nodes[user].file).collect();
        let users_and_owners = uses.iter().flat_map(|&(user, _)| graph.self_and_owners(user)).collect();
        let mut confirmed_by = FxHashMap::<NodeId, Vec<_>>::default();
        for id in uses {
            let Some(meant) = answers.0.get(id) else { continue };
            for &node in &meant.possible {
                confirmed_by.entry(node).or_default().push((*id, meant.proved.binary_search(&node).is_ok()));
            }
        }
        Self { graph, files: Vec::from_iter(files), users_and_owners, confirmed_by }
    }

    fn class_key(&self, estimator: &mut Estimator<'_>, used: NodeId) -> ClassKey {
        let named = self.graph.named_as(used);
        ClassKey {
            is_distinctive: is_distinctive(self.graph.name(named)),
            has_receiver_type: estimator.receiver_type(named).is_some(),
            has_name: named == used,
            near_files: self.files.iter().copied().filter(|&file| estimator.is_near(file, named)).collect(),
            encloses_user: self.users_and_owners.get(&named).copied(),
            confirmed_by: self.confirmed_by.get(&named).cloned().unwrap_or_default(),
        }
    }
}

/// Some users, each with the best of its uses. The best is the surest, which sorts first.
struct Tally {
    /// The best use of each user, sorted.
    best_uses: Vec<RatedUse>,
    by_user: FxHashMap<NodeId, RatedUse>,
}

impl Tally {
    fn of(mut uses: Vec<RatedUse>) -> Self {
        uses.sort_unstable();
        // One use can come through several parts, and the test below would keep all its equal copies.
        uses.dedup();
        let mut by_user = FxHashMap::default();
        // The uses are sorted, so the first of each user is its best, and only that one stays.
        uses.retain(|rated| *by_user.entry(rated.user()).or_insert(*rated) == *rated);
        Self { best_uses: uses, by_user }
    }

    /// Counts the users of this tally together with those of `own`. The time that it takes depends on `own` only.
    fn users_with(&self, own: &Self) -> Vec<Users> {
        // A user that both have counts once, by the better of its two uses.
        let mut added = Vec::new();
        let mut replaced = Vec::new();
        for &rated in &own.best_uses {
            match self.by_user.get(&rated.user()) {
                None => added.push(rated),
                Some(&shared) if rated < shared => {
                    added.push(rated);
                    replaced.push(shared);
                }
                Some(_) => {}
            }
        }

        let mut all = Vec::new();
        for certainty in [Certainty::Confirmed, Certainty::Likely, Certainty::Possible] {
            let shared = self.with_certainty(certainty);
            let mut first: Vec<RatedUse> = added.iter().copied().filter(|rated| rated.certainty == certainty).collect();
            let replaced_count = replaced.iter().filter(|rated| rated.certainty == certainty).count();
            let count = shared.len() + first.len() - replaced_count;
            if count == 0 {
                continue;
            }
            first.extend(shared.iter().filter(|rated| !replaced.contains(rated)).take(NAMED_USERS));
            first.sort_unstable();
            all.push(Users { certainty, count, first: first.iter().take(NAMED_USERS).map(RatedUse::user).collect() });
        }
        all
    }

    /// The best uses that have exactly this `certainty`.
    fn with_certainty(&self, certainty: Certainty) -> &[RatedUse] {
        let start = self.best_uses.partition_point(|rated| rated.certainty < certainty);
        let end = self.best_uses.partition_point(|rated| rated.certainty <= certainty);
        &self.best_uses[start..end]
    }
}

impl RatedUse {
    fn user(&self) -> NodeId {
        self.id.0
    }
}

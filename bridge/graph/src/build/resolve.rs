//! Finds every declaration that a mention could mean, in time that does not grow with the number of its namesakes.
//!
//! Suppose that 5,000 classes each declare a property `Id`, and each mention it once without a receiver. Testing every
//! declaration for every mention would take 25 million steps. So the work is done in two steps, and both are cached.
//!
//! 1. All those mentions are one [`Lookup`]: "`Id`, without a receiver, in this project". For it, the declarations of
//!    `Id` are gone through once, and sorted into lists by the [`Conditions`] that a place must still meet. Here all
//!    5,000 land in the list for "the place is inside a type that is related to the owner".
//! 2. Each place then keeps those of each list whose conditions it meets. A long list is indexed by owner, file or
//!    folder the first time that this is needed. The mention in class `Order` looks up `Order` and its family in that
//!    index, and finds `Order.Id` without looking at the other 4,999.
//!
//! A long list that has no conditions, such as that for `item.Id`, is not even copied. It is one shared part of the
//! resulting group.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::Kind;

use super::scopes::{Conditions, Lookup, conditions};
use crate::facts::Mention;
use crate::ids::NodeId;
use crate::model::{Graph, TypeRelation};
use crate::sets::{NodesByKey, PartId, SMALL, SetId, Sets, Union};

/// Resolves mentions into groups of targets, and keeps the caches for that.
pub(super) struct Resolver<'a> {
    graph: &'a Graph,
    /// The groups that have been made so far.
    pub(super) groups: Sets,
    /// The result of the first step, for the names that many declarations have.
    candidates: FxHashMap<Lookup, Rc<Candidates>>,
    /// Each long list that has been indexed so far.
    indexes: FxHashMap<Index, NodesByKey>,
    /// The nodes of an index whose owners are in one part of the hierarchy.
    members: FxHashMap<(Index, PartId), Union>,
    /// The nodes of an index that are in one file or folder.
    locals: FxHashMap<(Index, usize), Union>,
}

/// The declarations that a [`Lookup`] can mean, in one list for each set of conditions.
type Candidates = Vec<(Conditions, Union)>;

/// A long list of declarations, which is a part of the groups, and what they are looked up by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Index {
    part: PartId,
    key: Key,
}

/// What the declarations of an [`Index`] are looked up by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    File,
    Folder,
    Owner,
    /// The owner and, if that is a block of extensions, also the block's *host*: the class around it, to which its
    /// members belong. In `static class Text { extension(string s) { ... } }`, the host is `Text`.
    OwnerOrHost,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            groups: Sets::default(),
            candidates: FxHashMap::default(),
            indexes: FxHashMap::default(),
            members: FxHashMap::default(),
            locals: FxHashMap::default(),
        }
    }

    /// Returns the group of all that `mention` can mean in the code of `user`, or `None` if it can mean nothing.
    ///
    /// The result depends on `user` only through its file, the type around it, and whether it is callable.
    pub(super) fn resolve(&mut self, user: NodeId, mention: &Mention) -> Option<SetId> {
        let lookup = Lookup::of(self.graph, user, mention);
        let mut targets = Union::default();
        for (conditions, candidates) in self.candidates(&lookup).iter() {
            targets.add(&self.keep_meeting(*conditions, candidates.clone(), user, mention));
        }
        if targets.is_empty() { None } else { Some(self.groups.add(targets)) }
    }

    /// Takes the first step: sorts the declarations of a name by the conditions on which `lookup` means them.
    fn candidates(&mut self, lookup: &Lookup) -> Rc<Candidates> {
        if let Some(known) = self.candidates.get(lookup) {
            return known.clone();
        }
        let graph = self.graph;
        let aliases = &graph.link_tables.aliases;
        let mut lists: Vec<(Conditions, Vec<NodeId>)> = Vec::new();
        for name in aliases.meanings(lookup.mention.name) {
            for &target in graph.named(name) {
                let Some(required) = conditions(graph, lookup, name, target) else { continue };
                match lists.iter_mut().find(|(of_list, _)| *of_list == required) {
                    Some((_, targets)) => targets.push(target),
                    None => lists.push((required, vec![target])),
                }
            }
        }

        let shared = lists.into_iter().map(|(required, targets)| (required, self.groups.share(targets)));
        let candidates: Rc<Candidates> = Rc::new(shared.collect());
        // Most names have few declarations, which are quick to go through again, so their result is not kept. That of
        // an alias always is, since it also has the declarations of all the names that it stands for.
        if aliases.has(lookup.mention.name) || graph.named(lookup.mention.name).len() > SMALL {
            self.candidates.insert(*lookup, candidates.clone());
        }
        candidates
    }

    /// Takes the second step: keeps the `candidates` for which the place of `mention` meets the `conditions`.
    fn keep_meeting(
        &mut self,
        conditions: Conditions,
        mut candidates: Union,
        user: NodeId,
        mention: &Mention,
    ) -> Union {
        let graph = self.graph;
        if conditions.same_file {
            candidates = self.keep_local(candidates, Key::File, graph.nodes[user].file);
        }
        if conditions.same_folder {
            candidates = self.keep_local(candidates, Key::Folder, graph.file_of(user).folder);
        }
        if conditions.inside_owner {
            let families: Vec<SetId> =
                graph.self_and_owners(user).map(|outer| graph.hierarchy.set(TypeRelation::Family, outer)).collect();
            candidates = self.keep_members(candidates, Key::OwnerOrHost, &families);
        }
        if conditions.through_owner {
            let family = mention.receiver().and_then(|name| graph.hierarchy.family_named(name));
            candidates = self.keep_members(candidates, Key::Owner, family.as_slice());
        }
        candidates
    }

    /// Keeps the `candidates` that are in one file or one folder. `key` says which of the two `file_or_folder` numbers.
    fn keep_local(&mut self, candidates: Union, key: Key, file_or_folder: usize) -> Union {
        // The few single nodes are tested one by one, while the long lists are looked up in their indexes.
        let mut kept = Union::of(candidates.nodes);
        kept.nodes.retain(|&node| key.values(self.graph, node).any(|value| value == file_or_folder));
        for part in candidates.parts {
            let index = Index { part, key };
            if !self.locals.contains_key(&(index, file_or_folder)) {
                let found = self.look_up(index, &[file_or_folder]);
                self.locals.insert((index, file_or_folder), found);
            }
            kept.add(&self.locals[&(index, file_or_folder)]);
        }
        kept
    }

    /// Keeps the `candidates` that are members of a type in any of `families`.
    fn keep_members(&mut self, candidates: Union, key: Key, families: &[SetId]) -> Union {
        let graph = self.graph;
        let types = &graph.hierarchy.sets;
        let is_related = |owner: NodeId| families.iter().any(|&family| types.contains(family, owner));
        let mut kept = Union::of(candidates.nodes);
        kept.nodes.retain(|&node| key.values(graph, node).any(is_related));

        // Families share their parts too, so each pair of parts is matched only once.
        for part in candidates.parts {
            let index = Index { part, key };
            for &owners in families.iter().flat_map(|&family| types.parts_of(family)) {
                if !self.members.contains_key(&(index, owners)) {
                    let found = self.look_up(index, types.part(owners));
                    self.members.insert((index, owners), found);
                }
                kept.add(&self.members[&(index, owners)]);
            }
        }
        kept
    }

    /// The nodes that `index` has under any of `values`, which must be sorted.
    fn look_up(&mut self, index: Index, values: &[usize]) -> Union {
        let graph = self.graph;
        let by_key = self.indexes.entry(index).or_insert_with(|| {
            let nodes = self.groups.part(index.part).iter();
            nodes.flat_map(|&node| index.key.values(graph, node).map(move |value| (value, node))).collect()
        });
        self.groups.share(by_key.under(values))
    }
}

impl Key {
    /// The values under which `node` is found. There are at most two.
    fn values(self, graph: &Graph, node: NodeId) -> impl Iterator<Item = usize> {
        let owner = graph.nodes[node].owner;
        let values = match self {
            Self::File => [Some(graph.nodes[node].file), None],
            Self::Folder => [Some(graph.file_of(node).folder), None],
            Self::Owner => [owner, None],
            Self::OwnerOrHost => {
                let block = owner.filter(|&owner| graph.kind(owner) == Some(Kind::Extension));
                [owner, block.and_then(|block| graph.nodes[block].owner)]
            }
        };
        values.into_iter().flatten()
    }
}

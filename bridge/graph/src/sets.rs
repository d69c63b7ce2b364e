//! Stores sets of nodes so that they share their large parts.
//!
//! Thousands of sets may each hold the same thousands of nodes, and a few of their own. As plain lists they would grow
//! with the square of the project. So a set is a short list of *parts*, and each part is stored once.
//!
//! Suppose that 1,000 classes each declare `Run`, and that each of 1,000 calls can mean all of those and one more
//! declaration of its own. The 1,000 methods are then one part, and each call's set is that part and a part of one
//! node. That takes 4,000 numbers in place of a million. A walk that marks the parts that it has seen goes through the
//! 1,000 methods once.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ids::NodeId;

/// Up to this many nodes are copied, since that is cheaper than sharing them.
pub(crate) const SMALL: usize = 32;

/// The number of a set in its [`Sets`].
pub type SetId = usize;
/// The number of a part in its [`Sets`].
pub type PartId = usize;

/// The sum of the hashes of a set's nodes. It is the same however they are divided into parts, and two sets with one
/// fingerprint are taken to be equal.
type Fingerprint = u64;

/// A collection of sets of nodes. Sets are numbered in the order in which they are first added.
#[derive(Clone, Default)]
pub struct Sets {
    /// Each part is sorted, and none is empty.
    parts: Vec<Arc<[NodeId]>>,
    sets: Vec<Set>,
    interned: Interned,
}

#[derive(Clone)]
struct Set {
    /// They may overlap.
    parts: Box<[PartId]>,
    fingerprint: Fingerprint,
}

/// The tables that find a part or a set again, so that equal ones get one number.
#[derive(Clone, Default)]
struct Interned {
    parts: FxHashMap<Arc<[NodeId]>, PartId>,
    sets: FxHashMap<Fingerprint, SetId>,
    /// The fingerprint that a set has after a part is added to it.
    with_part: FxHashMap<(Fingerprint, PartId), Fingerprint>,
}

/// A set that is still being put together, from single nodes and from whole parts.
#[derive(Clone, Default)]
pub(crate) struct Union {
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) parts: Vec<PartId>,
}

impl Union {
    pub(crate) fn of(nodes: Vec<NodeId>) -> Self {
        Self { nodes, parts: Vec::new() }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.nodes.extend(&other.nodes);
        self.parts.extend(&other.parts);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.parts.is_empty()
    }
}

impl Sets {
    pub(crate) fn set_count(&self) -> usize {
        self.sets.len()
    }

    pub(crate) fn part_count(&self) -> usize {
        self.parts.len()
    }

    pub fn parts_of(&self, set: SetId) -> &[PartId] {
        &self.sets[set].parts
    }

    /// The nodes of `part`, sorted.
    pub fn part(&self, part: PartId) -> &[NodeId] {
        &self.parts[part]
    }

    pub fn contains(&self, set: SetId, node: NodeId) -> bool {
        self.any_contains(self.parts_of(set), node)
    }

    /// The nodes of `set`, sorted and each once.
    pub fn nodes(&self, set: SetId) -> Cow<'_, [NodeId]> {
        if let [only] = self.parts_of(set) {
            return Cow::Borrowed(self.part(*only));
        }
        let mut nodes = self.parts_of(set).iter().flat_map(|&part| self.part(part)).copied().collect();
        sort_and_dedup(&mut nodes);
        Cow::Owned(nodes)
    }

    /// The nodes of `set`, unless there are more than `most`. A large set is refused without going through it.
    pub(crate) fn at_most(&self, set: SetId, most: usize) -> Option<Cow<'_, [NodeId]>> {
        if self.parts_of(set).iter().any(|&part| self.part(part).len() > most) {
            return None;
        }
        let nodes = self.nodes(set);
        if nodes.len() <= most { Some(nodes) } else { None }
    }

    /// Says for each set whether it has a node that `is_wanted` accepts. Each part is searched once.
    pub(crate) fn having(&self, is_wanted: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let by_part: Vec<bool> = self.parts.iter().map(|part| part.iter().any(|&node| is_wanted(node))).collect();
        self.sets.iter().map(|set| set.parts.iter().any(|&part| by_part[part])).collect()
    }

    /// Puts `nodes` in a form that is cheap to copy: many nodes become one part.
    pub(crate) fn share(&mut self, mut nodes: Vec<NodeId>) -> Union {
        if nodes.len() <= SMALL {
            return Union::of(nodes);
        }
        sort_and_dedup(&mut nodes);
        Union { nodes: Vec::new(), parts: vec![self.add_part(&nodes)] }
    }

    /// Adds a set, or returns the number of an equal one.
    pub(crate) fn add(&mut self, union: Union) -> SetId {
        let Union { mut nodes, mut parts } = union;
        sort_and_dedup(&mut parts);

        // Small parts are dissolved, and their nodes join the single ones in one new part. The more parts there are,
        // the larger a part has to be to escape that, which keeps the parts of a set few.
        let most_copied = SMALL.max(parts.len());
        for part in parts.extract_if(.., |part| self.part(*part).len() <= most_copied) {
            nodes.extend(self.part(part));
        }
        sort_and_dedup(&mut nodes);
        nodes.retain(|&node| !self.any_contains(&parts, node));
        if !nodes.is_empty() {
            parts.push(self.add_part(&nodes));
        }

        // The largest parts are shared by the most sets. With them first, `fingerprint` finds most of its sums cached.
        parts.sort_unstable_by_key(|&part| (Reverse(self.part(part).len()), part));
        let fingerprint = self.fingerprint(&parts);
        match self.interned.sets.get(&fingerprint) {
            Some(&equal) => equal,
            None => self.push_set(parts.into(), fingerprint),
        }
    }

    /// Adds the set of exactly these nodes.
    pub(crate) fn add_nodes(&mut self, nodes: &[NodeId]) -> SetId {
        self.add(Union::of(nodes.to_vec()))
    }

    /// Adds the union of `sets` and `nodes`.
    pub(crate) fn join(&mut self, sets: &[SetId], nodes: &[NodeId]) -> SetId {
        let mut sets = sets.to_vec();
        sort_and_dedup(&mut sets);
        if sets.len() == 1 && nodes.is_empty() {
            return sets[0];
        }
        let parts = sets.iter().flat_map(|&set| self.parts_of(set)).copied().collect();
        self.add(Union { nodes: nodes.to_vec(), parts })
    }

    /// Frees the tables that only adding needs. A set that is added afterwards gets a new number.
    pub(crate) fn shrink(&mut self) {
        self.interned = Interned::default();
    }

    /// How many numbers it stores.
    #[cfg(test)]
    pub(crate) fn size(&self) -> usize {
        let in_parts: usize = self.parts.iter().map(|part| part.len()).sum();
        let in_sets: usize = self.sets.iter().map(|set| set.parts.len()).sum();
        in_parts + in_sets
    }

    /// Returns the number of the part that has exactly `nodes`, which must be sorted. It is added if it is new.
    fn add_part(&mut self, nodes: &[NodeId]) -> PartId {
        match self.interned.parts.get(nodes) {
            Some(&equal) => equal,
            None => self.add_shared_part(nodes.into()),
        }
    }

    /// As [`Self::add_part`], but a new part keeps the memory of `nodes` rather than a copy.
    fn add_shared_part(&mut self, nodes: Arc<[NodeId]>) -> PartId {
        *self.interned.parts.entry(nodes.clone()).or_insert_with(|| {
            self.parts.push(nodes);
            self.parts.len() - 1
        })
    }

    fn push_set(&mut self, parts: Box<[PartId]>, fingerprint: Fingerprint) -> SetId {
        let set = self.sets.len();
        self.interned.sets.insert(fingerprint, set);
        self.sets.push(Set { parts, fingerprint });
        set
    }

    /// Sums the hashes of the nodes in `parts`, and caches the sum after each part.
    fn fingerprint(&mut self, parts: &[PartId]) -> Fingerprint {
        let mut sum: Fingerprint = 0;
        for (position, &part) in parts.iter().enumerate() {
            if let Some(&known) = self.interned.with_part.get(&(sum, part)) {
                sum = known;
                continue;
            }
            let before = sum;
            for &node in self.part(part) {
                // Parts may overlap, and a node must count once.
                if !self.any_contains(&parts[..position], node) {
                    sum = sum.wrapping_add(BuildHasherDefault::<DefaultHasher>::new().hash_one(node));
                }
            }
            self.interned.with_part.insert((before, part), sum);
        }
        sum
    }

    fn any_contains(&self, parts: &[PartId], node: NodeId) -> bool {
        parts.iter().any(|&part| self.part(part).binary_search(&node).is_ok())
    }
}

/// Copies sets from one [`Sets`] into one other. Each set and each part is copied once, however often it is asked for.
pub(crate) struct SetCopier<'a> {
    source: &'a Sets,
    /// By node of `source`, its number in the copies. Without this table the numbers stay as they are.
    new_ids: Option<&'a [Option<NodeId>]>,
    /// By set of `source`, its copy.
    sets: Vec<Option<SetId>>,
    /// By part of `source`, its copy with the same numbers.
    parts: Vec<Option<PartId>>,
    /// By part of `source`, its copy with the new numbers.
    renumbered_parts: FxHashMap<PartId, Union>,
}

impl<'a> SetCopier<'a> {
    /// A node for which `new_ids` holds `None` is left out of the copies.
    pub(crate) fn new(source: &'a Sets, new_ids: Option<&'a [Option<NodeId>]>) -> Self {
        Self {
            source,
            new_ids,
            sets: vec![None; source.set_count()],
            parts: vec![None; source.part_count()],
            renumbered_parts: FxHashMap::default(),
        }
    }

    /// Returns the number that `set` has in `target`, which must be the same for all calls.
    pub(crate) fn copy(&mut self, set: SetId, target: &mut Sets) -> SetId {
        if let Some(copy) = self.sets[set] {
            return copy;
        }
        let copy = match self.new_ids {
            Some(new_ids) => self.copy_renumbered(set, new_ids, target),
            None => self.copy_unchanged(set, target),
        };
        self.sets[set] = Some(copy);
        copy
    }

    /// The nodes are the same, so the fingerprint still holds and the parts' memory can be shared.
    fn copy_unchanged(&mut self, set: SetId, target: &mut Sets) -> SetId {
        let source = self.source;
        let Set { parts, fingerprint } = &source.sets[set];
        if let Some(&equal) = target.interned.sets.get(fingerprint) {
            return equal;
        }
        let mut copies = Vec::with_capacity(parts.len());
        for &part in parts {
            copies.push(*self.parts[part].get_or_insert_with(|| target.add_shared_part(source.parts[part].clone())));
        }
        target.push_set(copies.into(), *fingerprint)
    }

    /// The nodes get new numbers, so the set is put together again. Each large part is renumbered only once.
    fn copy_renumbered(&mut self, set: SetId, new_ids: &[Option<NodeId>], target: &mut Sets) -> SetId {
        let source = self.source;
        let mut union = Union::default();
        for &part in source.parts_of(set) {
            let nodes = source.part(part).iter().filter_map(|&node| new_ids[node]);
            if source.part(part).len() <= SMALL {
                union.nodes.extend(nodes);
            } else {
                union.add(self.renumbered_parts.entry(part).or_insert_with(|| target.share(nodes.collect())));
            }
        }
        target.add(union)
    }
}

/// Nodes that can be looked up by a key, such as the number of their type or of their file.
pub(crate) struct NodesByKey(Vec<(usize, NodeId)>);

impl FromIterator<(usize, NodeId)> for NodesByKey {
    fn from_iter<I: IntoIterator<Item = (usize, NodeId)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        Self(entries)
    }
}

impl NodesByKey {
    /// The nodes under any of `keys`, which must be sorted. Only the shorter of the two lists is gone through.
    pub(crate) fn under(&self, keys: &[usize]) -> Vec<NodeId> {
        let entries = &self.0;
        if entries.len() <= keys.len() {
            return entries.iter().filter(|(key, _)| keys.binary_search(key).is_ok()).map(|(_, node)| *node).collect();
        }
        let mut found = Vec::new();
        for &wanted in keys {
            let rest = &entries[entries.partition_point(|(key, _)| *key < wanted)..];
            found.extend(rest.iter().take_while(|(key, _)| *key == wanted).map(|(_, node)| *node));
        }
        found
    }
}

pub(crate) fn sort_and_dedup(list: &mut Vec<usize>) {
    list.sort_unstable();
    list.dedup();
}

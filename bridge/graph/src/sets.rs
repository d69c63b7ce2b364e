//! Sets of nodes that share their large parts.
//!
//! Thousands of sets may each hold the same thousands of nodes and a few of their own. As lists, they
//! would grow with the square of the project. So a set is a list of parts, and a part is stored once.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::NodeId;

/// Up to this many nodes are copied, since that is cheaper than sharing them.
pub(crate) const SMALL: usize = 32;

pub type SetId = usize;
pub type PartId = usize;

#[derive(Clone, Default)]
pub struct Sets {
    /// Each is sorted, and none is empty.
    parts: Vec<Arc<[NodeId]>>,
    /// The parts of one set may overlap.
    sets: Vec<Box<[PartId]>>,
    known: Known,
}

/// What finds a part or a set again, so that equal ones get one number.
#[derive(Clone, Default)]
struct Known {
    parts: FxHashMap<Arc<[NodeId]>, PartId>,
    sets: FxHashMap<Fingerprint, SetId>,
    /// That of a set after a part is added to it.
    with_part: FxHashMap<(Fingerprint, PartId), Fingerprint>,
}

/// The sum of the hashes of a set's nodes. It is the same however they are divided into parts.
type Fingerprint = u64;

/// A set while it is put together.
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
    /// `nodes` in a form that is cheap to copy.
    pub(crate) fn share(&mut self, mut nodes: Vec<NodeId>) -> Union {
        if nodes.len() <= SMALL {
            return Union::of(nodes);
        }
        sort_and_dedup(&mut nodes);
        Union { nodes: Vec::new(), parts: vec![self.add_part(&nodes)] }
    }

    /// Sets are numbered in the order in which they are first added, and equal ones have one number.
    pub(crate) fn add(&mut self, union: Union) -> SetId {
        let Union { mut nodes, mut parts } = union;
        sort_and_dedup(&mut parts);
        // The more parts there are, the larger one has to be to stay apart. That keeps them few.
        let most_copied = SMALL.max(parts.len());
        for part in parts.extract_if(.., |part| self.part(*part).len() <= most_copied) {
            nodes.extend(self.part(part));
        }
        sort_and_dedup(&mut nodes);
        nodes.retain(|&node| !self.any_contains(&parts, node));
        if !nodes.is_empty() {
            parts.push(self.add_part(&nodes));
        }
        // The largest are the most shared, so with them first most of the fingerprint is known already.
        parts.sort_unstable_by_key(|&part| (Reverse(self.part(part).len()), part));
        let fingerprint = self.fingerprint(&parts);
        *self.known.sets.entry(fingerprint).or_insert_with(|| {
            self.sets.push(parts.into());
            self.sets.len() - 1
        })
    }

    /// The union of `sets` and `nodes`.
    pub(crate) fn join(&mut self, sets: &[SetId], nodes: &[NodeId]) -> SetId {
        let mut sets = sets.to_vec();
        sort_and_dedup(&mut sets);
        if sets.len() == 1 && nodes.is_empty() {
            return sets[0];
        }
        let parts = sets.iter().flat_map(|&set| self.parts_of(set)).copied().collect();
        self.add(Union { nodes: nodes.to_vec(), parts })
    }

    /// Frees what only adding needs.
    pub(crate) fn shrink(&mut self) {
        self.known = Known::default();
    }

    pub fn set_count(&self) -> usize {
        self.sets.len()
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    pub fn parts_of(&self, set: SetId) -> &[PartId] {
        &self.sets[set]
    }

    /// In order.
    pub fn part(&self, part: PartId) -> &[NodeId] {
        &self.parts[part]
    }

    pub fn contains(&self, set: SetId, node: NodeId) -> bool {
        self.any_contains(self.parts_of(set), node)
    }

    /// In order, each once.
    pub fn nodes(&self, set: SetId) -> Cow<'_, [NodeId]> {
        if let [only] = self.parts_of(set) {
            return Cow::Borrowed(self.part(*only));
        }
        let mut nodes = self.parts_of(set).iter().flat_map(|&part| self.part(part)).copied().collect();
        sort_and_dedup(&mut nodes);
        Cow::Owned(nodes)
    }

    /// As [`Self::nodes`] if there are no more than `most`. A large set is not gone through.
    pub fn at_most(&self, set: SetId, most: usize) -> Option<Cow<'_, [NodeId]>> {
        if self.parts_of(set).iter().any(|&part| self.part(part).len() > most) {
            return None;
        }
        Some(self.nodes(set)).filter(|nodes| nodes.len() <= most)
    }

    /// By set, whether it has a node that `is_wanted` accepts.
    pub fn having(&self, is_wanted: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let by_part: Vec<bool> = self.parts.iter().map(|part| part.iter().any(|&it| is_wanted(it))).collect();
        self.sets.iter().map(|parts| parts.iter().any(|&part| by_part[part])).collect()
    }

    /// How many numbers it stores.
    #[cfg(test)]
    pub(crate) fn size(&self) -> usize {
        self.parts.iter().map(|it| it.len()).chain(self.sets.iter().map(|it| it.len())).sum()
    }

    fn add_part(&mut self, nodes: &[NodeId]) -> PartId {
        if let Some(&part) = self.known.parts.get(nodes) {
            return part;
        }
        let nodes = Arc::<[NodeId]>::from(nodes);
        self.known.parts.insert(nodes.clone(), self.parts.len());
        self.parts.push(nodes);
        self.parts.len() - 1
    }

    fn fingerprint(&mut self, parts: &[PartId]) -> Fingerprint {
        let mut sum: Fingerprint = 0;
        for (at, &part) in parts.iter().enumerate() {
            if let Some(&known) = self.known.with_part.get(&(sum, part)) {
                sum = known;
                continue;
            }
            let before = sum;
            for &node in self.part(part).iter().filter(|&&node| !self.any_contains(&parts[..at], node)) {
                sum = sum.wrapping_add(BuildHasherDefault::<DefaultHasher>::new().hash_one(node));
            }
            self.known.with_part.insert((before, part), sum);
        }
        sum
    }

    fn any_contains(&self, parts: &[PartId], node: NodeId) -> bool {
        parts.iter().any(|&part| self.part(part).binary_search(&node).is_ok())
    }
}

/// Nodes, each under a key such as its type or its file.
pub(crate) struct NodesByKey(Vec<(usize, NodeId)>);

impl FromIterator<(usize, NodeId)> for NodesByKey {
    fn from_iter<I: IntoIterator<Item = (usize, NodeId)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        Self(entries)
    }
}

impl NodesByKey {
    /// Those under any of `keys`, which is sorted. Only the shorter of the two lists is gone through.
    pub(crate) fn under(&self, keys: &[usize]) -> Vec<NodeId> {
        if self.0.len() <= keys.len() {
            return self.0.iter().filter(|(key, _)| keys.binary_search(key).is_ok()).map(|(_, node)| *node).collect();
        }
        let mut found = Vec::new();
        for &wanted in keys {
            let rest = &self.0[self.0.partition_point(|(key, _)| *key < wanted)..];
            found.extend(rest.iter().take_while(|(key, _)| *key == wanted).map(|(_, node)| *node));
        }
        found
    }
}

pub(crate) fn sort_and_dedup(list: &mut Vec<usize>) {
    list.sort_unstable();
    list.dedup();
}

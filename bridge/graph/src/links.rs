//! The graph's edges. A use leads to a group, since thousands of places share one set of meanings.
//!
//! Groups in turn share their parts. A walk over the graph goes through each part once, and never
//! through the targets of each use, which would take quadratic time.

use std::borrow::Cow;

use crate::NodeId;
use crate::sets::{PartId, SetId, Sets, Union, sort_and_dedup};

#[derive(Clone, Default)]
pub struct Links {
    /// By node.
    pub uses: Vec<Vec<Use>>,
    pub groups: Sets,
    /// By group.
    users: Vec<Vec<(NodeId, usize)>>,
    /// By part.
    groups_with: Vec<Vec<SetId>>,
    /// By node.
    parts_with: Vec<Vec<PartId>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    group: u32,
    pub kind: UseKind,
    /// Its first place in the user's file, if it has one.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseKind {
    /// By a name in code.
    Named,
    /// By a name in a string or a template.
    InString,
    Imported,
    /// A scanner or serializer may come upon it.
    Reflected,
    /// From a type or file to what runs with it, unnamed.
    Implied,
    /// From a member to its type, or from a declaration to its file.
    Within,
}

impl Use {
    pub(crate) fn new(group: SetId, kind: UseKind, offset: u32) -> Self {
        Self { group: group as u32, kind, offset }
    }

    pub fn group(&self) -> SetId {
        self.group as SetId
    }
}

impl Links {
    /// `uses` are by node.
    pub(crate) fn new(uses: Vec<Vec<Use>>, mut groups: Sets) -> Self {
        groups.shrink();
        let mut users = vec![Vec::new(); groups.set_count()];
        for (node, own) in uses.iter().enumerate() {
            own.iter().enumerate().for_each(|(at, it)| users[it.group()].push((node, at)));
        }
        let mut groups_with = vec![Vec::new(); groups.part_count()];
        for group in 0..groups.set_count() {
            groups.parts_of(group).iter().for_each(|&part| groups_with[part].push(group));
        }
        let mut parts_with = vec![Vec::new(); uses.len()];
        for part in (0..groups.part_count()).filter(|&part| !groups_with[part].is_empty()) {
            groups.part(part).iter().for_each(|&node| parts_with[node].push(part));
        }
        Self { uses, groups, users, groups_with, parts_with }
    }

    /// In order.
    pub fn targets(&self, used: &Use) -> Cow<'_, [NodeId]> {
        self.groups.nodes(used.group())
    }

    /// `None` if it has more than `most`.
    pub fn few_targets(&self, used: &Use, most: usize) -> Option<Cow<'_, [NodeId]>> {
        self.groups.at_most(used.group(), most)
    }

    /// By node, whether it is the target of any use of this sort.
    pub fn used(&self, kind: UseKind) -> Vec<bool> {
        let is_so = |&(node, at): &(NodeId, usize)| self.uses[node][at].kind == kind;
        let by_group: Vec<bool> = self.users.iter().map(|users| users.iter().any(is_so)).collect();
        let by_part: Vec<bool> = self.groups_with.iter().map(|groups| groups.iter().any(|&it| by_group[it])).collect();
        self.parts_with.iter().map(|parts| parts.iter().any(|&part| by_part[part])).collect()
    }

    pub fn parts_with(&self, node: NodeId) -> &[PartId] {
        &self.parts_with[node]
    }

    /// The groups that have any of `parts`, in order.
    pub fn groups_with(&self, parts: &[PartId]) -> Vec<SetId> {
        let mut groups = parts.iter().flat_map(|&part| &self.groups_with[part]).copied().collect();
        sort_and_dedup(&mut groups);
        groups
    }

    /// Each node that uses it, and which of that node's uses that is.
    pub fn users_of_group(&self, group: SetId) -> &[(NodeId, usize)] {
        &self.users[group]
    }

    /// With other targets for some uses.
    pub(crate) fn narrowed(&self, changes: impl IntoIterator<Item = ((NodeId, usize), Vec<NodeId>)>) -> Self {
        let mut uses = self.uses.clone();
        let mut groups = self.groups.clone();
        for ((node, at), targets) in changes {
            let Use { kind, offset, .. } = uses[node][at];
            uses[node][at] = Use::new(groups.add(Union::of(targets)), kind, offset);
        }
        Self::new(uses, groups)
    }
}

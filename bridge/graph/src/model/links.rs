//! Stores the graph's edges, so that they can be followed in both directions.
//!
//! An edge takes three steps: a node has *uses*, a use leads to a *group* of all the declarations that it can mean, and
//! a group is made of *parts* (see the `sets` module).
//!
//! ```text
//! node Checkout ── use "Run" ──┐             ┌── part { A.Run, B.Run, ... } ── nodes
//!                              ├── group 7 ──┤
//! node Refund ──── use "Run" ──┘             └── part { Job.Run }
//! ```
//!
//! Thousands of uses share one group, and thousands of groups one part. A walk therefore marks the groups and parts
//! that it has seen. Going through the targets of each use would take quadratic time.

use std::borrow::Cow;

use crate::ids::{NodeId, UseId};
use crate::rows::Rows;
use crate::sets::{PartId, SetId, Sets, sort_and_dedup};

#[derive(Default)]
pub struct Links {
    /// The uses that each node makes. Those that come from its mentions are first.
    pub uses: Rows<Use>,
    /// The groups of targets. Their numbers decide the order of users in answers.
    pub groups: Sets,
    /// By group, the uses that lead to it.
    users: Rows<UseId>,
    /// By part, the groups that have it.
    groups_with: Rows<SetId>,
    /// By node, the parts that have it.
    parts_with: Rows<PartId>,
}

/// An edge from a node to a group of declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    group: u32,
    pub kind: UseKind,
    /// Its first place in the user's file, or 0 for a use that is written nowhere.
    pub offset: u32,
}

/// The reason for a use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseKind {
    /// Code names the target.
    Named,
    /// A string, or markup such as a Razor page, holds the target's name.
    InString,
    /// The target is a file that the user loads, as `import cart` loads `cart.py`.
    Imported,
    /// The user calls a serializer, or a method such as `GetTypes`, which may come upon the target by reflection.
    Reflected,
    /// The user is a type or a file, and the target runs with it without being named, as a constructor does.
    Implied,
    /// The target is the type, file or package that the user is declared in.
    Within,
}

impl Use {
    pub(crate) fn new(group: SetId, kind: UseKind, offset: u32) -> Self {
        Self { group: group as u32, kind, offset }
    }

    pub fn group(&self) -> SetId {
        self.group as SetId
    }

    /// Whether it comes from resolving one of the user's mentions.
    pub(crate) fn is_of_mention(&self) -> bool {
        matches!(self.kind, UseKind::Named | UseKind::InString | UseKind::Imported)
    }
}

impl Links {
    /// Adds the tables for following `uses` backwards.
    pub(crate) fn new(uses: Rows<Use>, mut groups: Sets) -> Self {
        groups.shrink();

        let all_uses = uses.iter().enumerate().flat_map(|(node, row)| {
            row.iter().enumerate().map(move |(position, link)| (link.group(), (node, position)))
        });
        let users = Rows::from_entries(groups.set_count(), all_uses);

        let sets = &groups;
        let all_parts =
            (0..sets.set_count()).flat_map(|group| sets.parts_of(group).iter().map(move |&part| (part, group)));
        let groups_with = Rows::from_entries(sets.part_count(), all_parts);

        // Resolving also makes parts that end up in no group.
        let used_parts = (0..sets.part_count()).filter(|&part| !groups_with[part].is_empty());
        let all_targets = used_parts.flat_map(|part| sets.part(part).iter().map(move |&node| (node, part)));
        let parts_with = Rows::from_entries(uses.len(), all_targets);

        Self { uses, groups, users, groups_with, parts_with }
    }

    /// The nodes that `link` can mean, sorted.
    pub fn targets(&self, link: &Use) -> Cow<'_, [NodeId]> {
        self.groups.nodes(link.group())
    }

    /// The nodes that `link` can mean, unless there are more than `most`.
    pub fn few_targets(&self, link: &Use, most: usize) -> Option<Cow<'_, [NodeId]>> {
        self.groups.at_most(link.group(), most)
    }

    /// Says for each node whether it is a target of any use of this kind.
    pub fn used(&self, kind: UseKind) -> Vec<bool> {
        // The answer is handed from uses to groups, to parts and to nodes, so that each of them is looked at once.
        let by_group: Vec<bool> =
            self.users.iter().map(|ids| ids.iter().any(|&id| self.get(id).kind == kind)).collect();
        let by_part: Vec<bool> =
            self.groups_with.iter().map(|groups| groups.iter().any(|&group| by_group[group])).collect();
        self.parts_with.iter().map(|parts| parts.iter().any(|&part| by_part[part])).collect()
    }

    /// The parts that hold `node`. This is the first step from a declaration back to its users.
    pub fn parts_with(&self, node: NodeId) -> &[PartId] {
        &self.parts_with[node]
    }

    /// The groups that have any of `parts`, sorted.
    pub fn groups_with(&self, parts: &[PartId]) -> Vec<SetId> {
        let mut groups = parts.iter().flat_map(|&part| &self.groups_with[part]).copied().collect();
        sort_and_dedup(&mut groups);
        groups
    }

    /// The uses that lead to `group`.
    pub fn users_of_group(&self, group: SetId) -> &[UseId] {
        &self.users[group]
    }

    pub(crate) fn get(&self, (node, position): UseId) -> &Use {
        &self.uses[node][position]
    }

    /// Returns a copy in which each use in `changes` has the targets that are given for it.
    pub(crate) fn narrowed<'a>(&self, changes: impl Iterator<Item = (UseId, &'a [NodeId])>) -> Self {
        let mut uses = self.uses.clone();
        let mut groups = self.groups.clone();
        for ((node, position), targets) in changes {
            let link = &mut uses.row_mut(node)[position];
            *link = Use::new(groups.add_nodes(targets), link.kind, link.offset);
        }
        Self::new(uses, groups)
    }
}

//! The graph's edges. A use leads to a group, since thousands of places share one list of meanings.

use rustc_hash::FxHashMap;

use super::NodeId;

#[derive(Clone, Default)]
pub(crate) struct Links {
    /// By node.
    pub(crate) uses: Vec<Vec<Use>>,
    pub(crate) groups: Vec<Vec<NodeId>>,
    /// By group, each node that uses it, and which of that node's uses it is.
    users: Vec<Vec<(NodeId, usize)>>,
    /// By node.
    memberships: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) group: u32,
    pub(crate) how: How,
    /// Its first place in the user's file, if it has one.
    pub(crate) offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum How {
    /// By a name in code.
    Named,
    /// By a name in a string or a template.
    Spelt,
    Imported,
    /// A scanner or serializer may come upon it.
    Reflected,
    /// From a type or file to what runs with it, unnamed.
    Implied,
    /// From a member to its type, or from a declaration to its file.
    Within,
}

#[derive(Default)]
pub(super) struct LinksBuilder {
    links: Links,
    numbers: FxHashMap<Vec<NodeId>, u32>,
}

impl LinksBuilder {
    pub(super) fn group(&mut self, nodes: &[NodeId]) -> u32 {
        self.numbers.get(nodes).copied().unwrap_or_else(|| {
            let number = self.links.groups.len() as u32;
            self.links.groups.push(nodes.to_vec());
            self.numbers.insert(nodes.to_vec(), number);
            number
        })
    }

    /// `uses` are by node.
    pub(super) fn finish(self, uses: Vec<Vec<Use>>) -> Links {
        Links { uses, ..self.links }.indexed()
    }
}

impl Links {
    fn indexed(mut self) -> Self {
        (self.users, self.memberships) = (vec![Vec::new(); self.groups.len()], vec![Vec::new(); self.uses.len()]);
        for (node, uses) in self.uses.iter().enumerate() {
            uses.iter().enumerate().for_each(|(at, it)| self.users[it.group as usize].push((node, at)));
        }
        for (group, nodes) in self.groups.iter().enumerate() {
            nodes.iter().for_each(|&node| self.memberships[node].push(group));
        }
        self
    }

    pub(crate) fn targets(&self, used: &Use) -> &[NodeId] {
        &self.groups[used.group as usize]
    }

    pub(super) fn groups_of(&self, node: NodeId) -> &[usize] {
        &self.memberships[node]
    }

    pub(super) fn users_of_group(&self, group: usize) -> &[(NodeId, usize)] {
        &self.users[group]
    }

    /// Each node that may use `node`, and which of its uses that is.
    pub(crate) fn users(&self, node: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        self.memberships[node].iter().flat_map(|&group| &self.users[group]).copied()
    }

    /// With other targets for some uses.
    pub(super) fn narrowed(&self, changes: impl IntoIterator<Item = ((NodeId, usize), Vec<NodeId>)>) -> Self {
        let mut links = Self { uses: self.uses.clone(), groups: self.groups.clone(), ..Self::default() };
        for ((node, at), targets) in changes {
            links.uses[node][at].group = links.groups.len() as u32;
            links.groups.push(targets);
        }
        links.indexed()
    }
}

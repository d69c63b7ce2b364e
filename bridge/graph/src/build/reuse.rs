//! Decides which files can keep the uses that they have in an earlier graph.
//!
//! What a mention means depends on its own file, on the declarations of its name, on the types around it, and on the
//! name before its dot. So when declarations have changed, the two graphs are compared in four steps:
//!
//! 1. Each earlier node is paired with the node that it has become, if there is one.
//! 2. A node is *changed* if it is new, or if anything that the `scopes` and `resolve` modules read about it or about
//!    one of its owners is different.
//! 3. A name is *affected* if it has gained or lost a node, has a changed node, or is an alias of an affected name.
//! 4. A file keeps its uses unless it was edited, has a changed node, or mentions an affected name.
//!
//! Adding a method `Total` to a class affects only the name `Total`. Giving the class another base changes its family,
//! and so affects the names of all its members and of the base's.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

use crate::facts::FileFacts;
use crate::ids::NodeId;
use crate::model::{File, Graph, TypeRelation};
use crate::sets::{SetCopier, Sets};

/// The uses that a new graph can take from an earlier one.
pub(super) struct Reuse<'a> {
    pub(super) earlier: &'a Graph,
    /// For each file of the new graph, the earlier file whose uses still hold for it.
    pub(super) files: Vec<Option<&'a File>>,
    /// For each earlier node, its number in the new graph. It is `None` if all the numbers are the same.
    new_ids: Option<Vec<Option<NodeId>>>,
}

impl<'a> Reuse<'a> {
    /// Reuses every file that was not edited. The two graphs must have the same files and declarations.
    pub(super) fn of_unedited_files(earlier: &'a Graph, graph: &Graph) -> Self {
        let mut files = Vec::with_capacity(graph.files.len());
        for (old, new) in earlier.files.iter().zip(&graph.files) {
            files.push(if Arc::ptr_eq(&old.facts, &new.facts) { Some(old) } else { None });
        }
        Self { earlier, files, new_ids: None }
    }

    /// Reuses the files that the changed declarations cannot affect. Returns `None` if they can affect any file.
    pub(super) fn of_unaffected_files(
        earlier: &'a Graph,
        graph: &Graph,
        cancelled: &CancellationToken,
    ) -> Result<Option<Self>> {
        let old_files: Vec<Option<&File>> =
            graph.files.iter().map(|file| earlier.file(&file.facts.file.path)).collect();
        if !has_same_visibility(earlier, graph, &old_files) {
            return Ok(None);
        }

        let comparison = Comparison::new(earlier, graph, &old_files);
        let is_changed = comparison.changed_nodes(cancelled)?;
        let affected = comparison.affected_names(&is_changed);

        let mut files = Vec::with_capacity(graph.files.len());
        for (file, old_file) in graph.files.iter().zip(old_files) {
            cancelled.check()?;
            let is_unaffected = old_file.is_some_and(|old| Arc::ptr_eq(&old.facts, &file.facts))
                && !is_changed[file.nodes.clone()].contains(&true)
                && !mentions_any(&file.facts, &affected);
            files.push(if is_unaffected { old_file } else { None });
        }
        Ok(Some(Self { earlier, files, new_ids: Some(comparison.new_ids) }))
    }

    /// How many files keep their uses.
    pub(super) fn file_count(&self) -> usize {
        self.files.iter().flatten().count()
    }

    /// Returns what copies the earlier graph's groups into the new one.
    pub(super) fn group_copier(&self) -> SetCopier<'_> {
        SetCopier::new(&self.earlier.links.groups, self.new_ids.as_deref())
    }
}

/// Whether the files that both graphs have can see each other as before. `old_files` is by file of `graph`.
fn has_same_visibility(earlier: &Graph, graph: &Graph, old_files: &[Option<&File>]) -> bool {
    let mut files = graph.files.iter().zip(old_files);
    earlier.compilations.sees == graph.compilations.sees
        && files.all(|(new, old)| old.is_none_or(|old| old.compilation == new.compilation))
}

/// Whether the file mentions any of `names`, itself or as the receiver of another name.
fn mentions_any(facts: &FileFacts, names: &FxHashSet<Word>) -> bool {
    let mut mentions = facts.nodes.iter().flat_map(|node| &node.mentions);
    mentions.any(|(mention, _)| {
        names.contains(&mention.name) || mention.receiver().is_some_and(|receiver| names.contains(&receiver))
    })
}

/// Two graphs, with their nodes paired.
struct Comparison<'a> {
    old: &'a Graph,
    new: &'a Graph,
    /// For each old node, the new node that it has become.
    new_ids: Vec<Option<NodeId>>,
    /// For each new node, the old node that it was.
    old_ids: Vec<Option<NodeId>>,
}

/// What pairs a declaration with its earlier self.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    name: &'a str,
    kind: Option<Kind>,
    owner_name: Option<&'a str>,
}

impl<'a> Comparison<'a> {
    /// Pairs the nodes of the files that both graphs have. `old_files` is by file of `new`.
    fn new(old: &'a Graph, new: &'a Graph, old_files: &[Option<&File>]) -> Self {
        let mut comparison =
            Self { old, new, new_ids: vec![None; old.nodes.len()], old_ids: vec![None; new.nodes.len()] };
        for (new_file, old_file) in new.files.iter().zip(old_files) {
            let Some(old_file) = old_file else { continue };
            if Arc::ptr_eq(&old_file.facts, &new_file.facts) {
                for (old_node, new_node) in old_file.nodes.clone().zip(new_file.nodes.clone()) {
                    comparison.pair(old_node, new_node);
                }
            } else {
                comparison.pair_edited_file(old_file, new_file);
            }
        }
        comparison
    }

    /// Pairs the declarations that have one [`Identity`], in their order. A wrong pair does no harm, since the two
    /// are then found to differ.
    fn pair_edited_file(&mut self, old_file: &File, new_file: &File) {
        let mut unpaired = FxHashMap::<Identity<'a>, VecDeque<NodeId>>::default();
        for old_node in old_file.nodes.clone() {
            unpaired.entry(identity(self.old, old_node)).or_default().push_back(old_node);
        }
        for new_node in new_file.nodes.clone() {
            if let Some(old_node) = unpaired.get_mut(&identity(self.new, new_node)).and_then(VecDeque::pop_front) {
                self.pair(old_node, new_node);
            }
        }
    }

    fn pair(&mut self, old_node: NodeId, new_node: NodeId) {
        self.new_ids[old_node] = Some(new_node);
        self.old_ids[new_node] = Some(old_node);
    }

    /// Says for each new node whether it or one of its owners is new or different.
    fn changed_nodes(&self, cancelled: &CancellationToken) -> Result<Vec<bool>> {
        let mut differs = self.changed_families(cancelled)?;
        for (new_node, old_node) in self.old_ids.iter().enumerate() {
            differs[new_node] |= old_node.is_none_or(|old_node| !self.is_same_target(old_node, new_node));
        }
        Ok((0..differs.len()).map(|node| self.new.self_and_owners(node).any(|outer| differs[outer])).collect())
    }

    /// Says for each new node whether it is a type whose family has changed.
    ///
    /// Types that only one graph has do not count. Their members' names are affected anyway, and a new test class
    /// would otherwise change every other class that has the same base.
    fn changed_families(&self, cancelled: &CancellationToken) -> Result<Vec<bool>> {
        // This table keeps each new node that has an old self, and leaves out the others. Both graphs' families are
        // so copied with the new numbers, and with only the types that both graphs have.
        let paired_ids: Vec<Option<NodeId>> =
            self.old_ids.iter().enumerate().map(|(new_node, old_node)| old_node.map(|_| new_node)).collect();
        let mut old_families = SetCopier::new(&self.old.hierarchy.sets, Some(&self.new_ids));
        let mut new_families = SetCopier::new(&self.new.hierarchy.sets, Some(&paired_ids));

        // Equal sets get the same number when they are copied into one collection.
        let mut both = Sets::default();
        let mut is_changed = vec![false; self.new.nodes.len()];
        for (&new_type, related) in &self.new.hierarchy.related {
            cancelled.check()?;
            let Some(old_type) = self.old_ids[new_type] else { continue };
            let old_family = old_families.copy(self.old.hierarchy.set(TypeRelation::Family, old_type), &mut both);
            is_changed[new_type] = old_family != new_families.copy(related.family, &mut both);
        }
        Ok(is_changed)
    }

    /// Whether linking reads the same about the two nodes, apart from their families and their owners' details.
    fn is_same_target(&self, old_node: NodeId, new_node: NodeId) -> bool {
        let old = self.old.nodes[old_node];
        let new = self.new.nodes[new_node];
        let old_tables = &self.old.link_tables;
        let new_tables = &self.new.link_tables;
        self.has_same_declaration(old_node, new_node)
            && self.is_same_node(old.owner, new.owner)
            && self.is_same_node(old.required_type, new.required_type)
            && old_tables.callable_through[old_node] == new_tables.callable_through[new_node]
            && old_tables.has_unknown_base[old_node] == new_tables.has_unknown_base[new_node]
            && is_opened(self.old, old_node) == is_opened(self.new, new_node)
    }

    fn has_same_declaration(&self, old_node: NodeId, new_node: NodeId) -> bool {
        let old = self.old.file_of(old_node);
        let new = self.new.file_of(new_node);
        Arc::ptr_eq(&old.facts, &new.facts)
            || old.facts.declares_same(old_node - old.nodes.start, &new.facts, new_node - new.nodes.start)
    }

    /// Whether both are missing, or `old_node` has become `new_node`.
    fn is_same_node(&self, old_node: Option<NodeId>, new_node: Option<NodeId>) -> bool {
        match old_node {
            // A deleted node has `None` in `new_ids`, which must not pass for equal to a missing `new_node`.
            Some(old_node) => new_node.is_some() && self.new_ids[old_node] == new_node,
            None => new_node.is_none(),
        }
    }

    /// The names whose mentions may have other targets than before. `is_changed` is by new node.
    fn affected_names(&self, is_changed: &[bool]) -> FxHashSet<Word> {
        let mut affected = FxHashSet::default();
        for (&name, new_nodes) in self.new.names.iter() {
            let old_nodes = self.old.named(name).iter().map(|&node| self.new_ids[node]);
            let has_same_nodes = old_nodes.eq(new_nodes.iter().copied().map(Some));
            if !has_same_nodes || new_nodes.iter().any(|&node| is_changed[node]) {
                affected.insert(name);
            }
        }
        affected.extend(self.old.names.keys().filter(|name| !self.new.names.contains_key(name)));

        // An alias is affected if it stands for other names than before, or for a name that is affected.
        let old_aliases = &self.old.link_tables.aliases;
        let new_aliases = &self.new.link_tables.aliases;
        let mut affected_aliases = Vec::new();
        for alias in old_aliases.names().chain(new_aliases.names()) {
            let has_same_meanings = old_aliases.meanings(alias).eq(new_aliases.meanings(alias));
            if !has_same_meanings || new_aliases.meanings(alias).any(|name| affected.contains(&name)) {
                affected_aliases.push(alias);
            }
        }
        affected.extend(affected_aliases);
        affected
    }
}

fn identity(graph: &Graph, node: NodeId) -> Identity<'_> {
    let owner_name = graph.nodes[node].owner.map(|owner| graph.name(owner));
    Identity { name: graph.name(node), kind: graph.kind(node), owner_name }
}

/// Whether `node` is a type whose members some import makes usable without a receiver.
fn is_opened(graph: &Graph, node: NodeId) -> bool {
    graph.has_members(node) && graph.link_tables.opened_types.contains(&Word::of(graph.name(node)))
}

//! Makes the uses of every node: those that its mentions give, and those that no code writes down.
//!
//! A group gets its number when it is first needed, and those numbers decide the order of users in answers. Files are
//! therefore always gone through in order, whether their uses are resolved or copied.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use tokio_util::sync::CancellationToken;

use super::resolve::Resolver;
use super::reuse::Reuse;
use crate::facts::{Mention, MentionKind};
use crate::ids::NodeId;
use crate::model::{File, Graph, Links, Use, UseKind};
use crate::rows::Rows;
use crate::sets::{SetCopier, SetId, Sets};

/// Links all files but those whose uses `reuse` has. The graph must be complete but for its links.
pub(super) fn link(graph: &Graph, reuse: Option<&Reuse<'_>>, cancelled: &CancellationToken) -> Result<Links> {
    let mut resolver = Resolver::new(graph);
    let mut copier = reuse.map(|reuse| (reuse, reuse.group_copier()));
    let mut mention_uses = Rows::default();
    for (position, file) in graph.files.iter().enumerate() {
        cancelled.check()?;
        if let Some((reuse, copier)) = &mut copier
            && let Some(earlier_file) = reuse.files[position]
        {
            copy_file(&reuse.earlier.links, earlier_file, copier, &mut resolver.groups, &mut mention_uses);
        } else {
            resolve_file(graph, file, &mut resolver, &mut mention_uses, cancelled)?;
        }
    }

    // Each node's unwritten uses go after those of its mentions, which `copy_file` relies on.
    let mut groups = resolver.groups;
    let unwritten = UnwrittenUses::of(graph, &mut groups, cancelled)?;
    let mut uses = Rows::default();
    for (node, of_mentions) in mention_uses.iter().enumerate() {
        for &link in of_mentions {
            uses.push(link);
        }
        unwritten.add_to(&mut uses, graph, node);
        uses.end_row();
    }
    Ok(Links::new(uses, groups))
}

/// A mention, with all that [`Resolver::resolve`] reads about the code around it. Within one file, equal places have
/// the same targets, so each is resolved only once.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    mention: Mention,
    innermost_type: Option<NodeId>,
    is_in_callable: bool,
}

/// Adds a row to `uses` for each node of `file`, by resolving its mentions.
fn resolve_file(
    graph: &Graph,
    file: &File,
    resolver: &mut Resolver<'_>,
    uses: &mut Rows<Use>,
    cancelled: &CancellationToken,
) -> Result<()> {
    let mut resolved = FxHashMap::default();
    for node in file.nodes.clone() {
        cancelled.check()?;
        let innermost_type = graph.self_and_owners(node).find(|&outer| graph.has_members(outer));
        let is_in_callable = graph.kind(node).is_some_and(Kind::is_callable);
        for &(mention, offset) in &graph.node_facts(node).mentions {
            // Most words are keywords, locals or names from libraries.
            if !graph.names.contains_key(&mention.name) && !graph.link_tables.aliases.has(mention.name) {
                continue;
            }
            let place = Place { mention, innermost_type, is_in_callable };
            if let Some(group) = *resolved.entry(place).or_insert_with(|| resolver.resolve(node, &mention)) {
                uses.push(Use::new(group, use_kind(mention.kind), offset));
            }
        }
        uses.end_row();
    }
    Ok(())
}

/// Adds a row to `uses` for each node of `file`, with the uses that its mentions have in the `earlier` links.
fn copy_file(earlier: &Links, file: &File, copier: &mut SetCopier<'_>, groups: &mut Sets, uses: &mut Rows<Use>) {
    for node in file.nodes.clone() {
        for link in earlier.uses[node].iter().take_while(|link| link.is_of_mention()) {
            uses.push(Use::new(copier.copy(link.group(), groups), link.kind, link.offset));
        }
        uses.end_row();
    }
}

fn use_kind(mention: MentionKind) -> UseKind {
    match mention {
        MentionKind::Text => UseKind::InString,
        MentionKind::Module => UseKind::Imported,
        _ => UseKind::Named,
    }
}

/// The groups for the uses that no code writes down. For example, a method uses the class around it, and a class uses
/// its constructors.
struct UnwrittenUses {
    /// By node, the group that has only its [`container_of`].
    container: Vec<Option<SetId>>,
    /// By node, the group of its members that run without being named.
    implied: Vec<Option<SetId>>,
    /// The group of the types that a call such as `GetTypes` may find.
    discoverable: SetId,
    /// The group of the properties and fields that a serializer may read or set.
    public_data: SetId,
}

impl UnwrittenUses {
    fn of(graph: &Graph, groups: &mut Sets, cancelled: &CancellationToken) -> Result<Self> {
        let node_count = graph.nodes.len();
        let containers: Vec<Option<NodeId>> = (0..node_count).map(|node| container_of(graph, node)).collect();
        // By container, the group that has only that node. All its members share the group.
        let mut singletons = vec![None; node_count];
        let mut container = Vec::with_capacity(node_count);
        for &outer in &containers {
            cancelled.check()?;
            container.push(outer.map(|outer| *singletons[outer].get_or_insert_with(|| groups.add_nodes(&[outer]))));
        }

        // A test has an attribute that a framework looks for, but using its class does not run it.
        let tests = graph.test_bodies();
        let implicit = graph.link_tables.implicit.iter().copied().filter(|node| !tests.contains(node));
        let members = Rows::from_entries(node_count, implicit.filter_map(|node| Some((containers[node]?, node))));
        let mut implied = Vec::with_capacity(node_count);
        for members in members.iter() {
            implied.push(if members.is_empty() { None } else { Some(groups.add_nodes(members)) });
        }

        Ok(Self {
            container,
            implied,
            discoverable: groups.add_nodes(&graph.link_tables.discoverable),
            public_data: groups.add_nodes(&graph.link_tables.public_data),
        })
    }

    /// Adds the unwritten uses of `node` to the row that is being written.
    fn add_to(&self, uses: &mut Rows<Use>, graph: &Graph, node: NodeId) {
        // These two uses are written nowhere, so their offset is 0.
        if let Some(group) = self.container[node] {
            uses.push(Use::new(group, UseKind::Within, 0));
        }
        if let Some(group) = self.implied[node] {
            uses.push(Use::new(group, UseKind::Implied, 0));
        }
        // A call such as `Serialize` is taken for the library's even if the project declares a method of that name.
        // Its mention is then linked to that method as well.
        let facts = graph.node_facts(node);
        if let Some(offset) = facts.scanner_call {
            uses.push(Use::new(self.discoverable, UseKind::Reflected, offset));
        }
        if let Some(offset) = facts.serializer_call {
            uses.push(Use::new(self.public_data, UseKind::Reflected, offset));
        }
    }
}

/// The node that is in use whenever `node` is: its owner, or else its file. For a file, it is the file that is loaded
/// before the others of its folder, such as Python's `__init__.py`.
fn container_of(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let file_node = graph.file_of(node).nodes.start;
    if node != file_node {
        return Some(graph.nodes[node].owner.unwrap_or(file_node));
    }

    let package_file = graph.rules().package_file?;
    let path = graph.path(node);
    // The file of a package is itself in the package one folder up.
    let is_package_file = path.stem() == RelPath::parse(package_file).stem();
    let folder = if is_package_file { path.parent().parent() } else { path.parent() };
    let package = graph.file(&folder.child(package_file))?.nodes.start;
    // The root has no folder above it, so an `__init__.py` there finds itself.
    if package == node { None } else { Some(package) }
}

//! Turns what the compiler says of some places into the targets that a use can mean.

use symbridge_cache::index::{Document, Index};
use symbridge_cache::syntax::{Kind, Modifiers};
use symbridge_cache::text::words::word_spans;
use symbridge_cache::text::{RelPath, Span, any_holds};
use symbridge_navigate::binding::{Binding, Definition, external_path};
use symbridge_navigate::occurrences::Site;

use crate::facts::NodeLayout;
use crate::ids::{NodeId, UseId};
use crate::model::{Graph, TypeRelation};

/// Finds every place in the user's own code that has the name of the use `id`. The use records only the first.
/// `document` and `layout` are those of the user's file.
pub(crate) fn sites_of(graph: &Graph, document: &Document, layout: &NodeLayout, id: UseId) -> Vec<Site> {
    let (user, _) = id;
    let text = document.source.text();
    let first_offset = graph.links.get(id).offset;
    let name = name_of(graph, document, id);

    let extent = graph.symbol(user).map_or(Span::new(0, text.len()), |symbol| symbol.extent);
    let position = user - graph.file_of(user).nodes.start;
    let mut sites = Vec::new();
    for Span { start, .. } in document.outline.occurrences_in(document.grammar, text, extent, name) {
        // The place that the use records is always asked about, even if it declares the name, as `impl Cart` does.
        // Any other place must be a use in the user's own code. The extent also holds the code of the user's members,
        // which make uses of their own.
        let is_own_code = layout.at(start) == position && !any_holds(&document.outline.imports, start);
        if start != first_offset && !is_own_code {
            continue;
        }
        let site = Site::at(document, start);
        if start == first_offset || !site.is_declaration {
            sites.push(site);
        }
    }
    sites
}

/// The word that the use `id` is written with. `document` is that of the user's file.
pub(crate) fn name_of<'a>(graph: &Graph, document: &'a Document, id: UseId) -> &'a str {
    let rest = document.source.text().get(graph.links.get(id).offset as usize..).unwrap_or_default();
    word_spans(rest).next().map_or("", |span| span.of(rest))
}

/// Joins the bindings of all the places of one use. It is `None` unless the server resolved every one of them.
pub(crate) fn all_definitions(bindings: Vec<Option<Binding>>) -> Option<Vec<Definition>> {
    let mut definitions = Vec::new();
    for binding in bindings {
        let binding = binding?;
        if binding.is_empty() {
            return None;
        }
        definitions.extend(binding);
    }
    if definitions.is_empty() { None } else { Some(definitions) }
}

/// What the compiler's answer leaves of one use's targets. Both lists are sorted.
#[derive(Default)]
pub struct Meant {
    /// Those that are not ruled out.
    pub possible: Vec<NodeId>,
    /// Those of them that the name is bound to, or that override or implement such a one.
    pub proved: Vec<NodeId>,
}

/// Sorts `targets` by a use whose `name` means one of `definitions`. `is_compiled` tells the files that the compiler has read.
pub(crate) fn targets_meant(
    index: &Index,
    graph: &Graph,
    targets: &[NodeId],
    name: &str,
    definitions: &[Definition],
    is_compiled: impl Fn(&RelPath) -> bool,
) -> Meant {
    let mut meant = Meant::default();
    for &target in targets {
        if definitions.iter().any(|definition| can_run(index, graph, definition, target)) {
            meant.proved.push(target);
            meant.possible.push(target);
        } else if !can_be_ruled_out(graph, target, name) || !is_compiled(graph.path(target)) {
            meant.possible.push(target);
        }
    }
    meant
}

/// Whether the graph has linked `name` to `target` only because that is what `target` is called.
///
/// It has other reasons to link `Counter` to `Counter.razor`, `Program` to top-level statements, an alias to its type
/// arguments, and xUnit's `Collection` to the collection's definition. A binding says nothing of those.
fn can_be_ruled_out(graph: &Graph, target: NodeId, name: &str) -> bool {
    let Some(symbol) = graph.symbol(target) else { return false };
    // In another configuration, the name may mean a declaration that is switched off in this one.
    &*symbol.name == name && !graph.facts(target).outline.is_conditional(symbol.name_span.start)
}

/// Whether a name that is bound to `meant` can run `target`.
fn can_run(index: &Index, graph: &Graph, meant: &Definition, target: NodeId) -> bool {
    let site = match meant {
        Definition::Project(site) => site,
        // The name is in a string or in markup. The graph links those by its own rules, which the server cannot refute.
        Definition::NotCode => return true,
        // The server may know another project of the repository only by its assembly. A decompiled file is named after
        // its outermost type, so the target stays if that type's name is in the path.
        Definition::External(location) => {
            let outermost = graph.self_and_owners(target).last().unwrap_or(target);
            return external_path(index, &location.target).contains(graph.name(outermost));
        }
    };
    // An answer about a text that the graph does not have rules nothing out.
    let Some(file) = graph.file(&site.file.path).filter(|file| file.facts.file.hash == site.file.hash) else {
        return true;
    };
    // A place that declares no symbol is a local or a parameter, and a name that means one runs no target.
    let Some((id, kind)) = site.enclosing else { return false };
    if !site.is_declaration {
        return false;
    }

    // The server binds `new Order()` to a constructor, while the graph links it to the type, so the type is compared.
    let node = file.node_of(id);
    let declared = if kind == Kind::Constructor { graph.nodes[node].owner.unwrap_or(node) } else { node };
    let is_counterpart = graph.is_counterpart(TypeRelation::Family, declared, target);
    is_same_symbol(graph, declared, target) || (is_counterpart && !is_other_overload(graph, declared, target))
}

/// Whether two members of related types surely do not override or implement each other, although they have one name and
/// equally many parameters. Their parameters' types can be spelt differently even if they do.
fn is_other_overload(graph: &Graph, first: NodeId, second: NodeId) -> bool {
    let parameters = |node: NodeId| graph.symbol(node).map(|symbol| &symbol.parameters);
    if !graph.rules().has_strict_lookup || parameters(first) == parameters(second) {
        return false;
    }
    let takes_part_in_dispatch = |node: NodeId| {
        let is_in_interface = graph.nodes[node].owner.is_some_and(|owner| graph.kind(owner) == Some(Kind::Interface));
        is_in_interface || graph.symbol(node).is_some_and(|symbol| symbol.has(Modifiers::OVERRIDE))
    };
    if !takes_part_in_dispatch(first) && !takes_part_in_dispatch(second) {
        return true;
    }
    // The type of `member` has another overload, which has the very parameters of `other`.
    let has_better_match = |member: NodeId, other: NodeId| {
        let mut beside =
            graph.file_of(member).nodes.clone().filter(|&it| graph.nodes[it].owner == graph.nodes[member].owner);
        beside.any(|it| graph.name(it) == graph.name(other) && parameters(it) == parameters(other))
    };
    has_better_match(first, second) || has_better_match(second, first)
}

/// Whether two nodes may be declarations of one symbol.
fn is_same_symbol(graph: &Graph, node: NodeId, other: NodeId) -> bool {
    if graph.name(node) != graph.name(other) {
        return false;
    }
    // The hierarchy counts the other parts of a type, such as those of a partial class, among its ancestors.
    let is_part_of_type = graph.hierarchy.has(TypeRelation::Ancestors, node, other);
    // Other `#if` branches and partial methods declare one member twice.
    let parameters = |node| graph.symbol(node).map(|symbol| &symbol.parameters);
    let is_same_member = graph.nodes[node].owner == graph.nodes[other].owner && parameters(node) == parameters(other);
    is_part_of_type || is_same_member
}

//! From what changed in a file to the nodes whose behaviour may have changed with it.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId, Visibility};
use symbridge_cache::text::words::{Word, words};

use crate::insight::delta::{Change, Delta};
use crate::relations::{File, Graph, NodeId, arity};

/// `file` is the graph's for the text that `delta` leads to.
pub(crate) fn seeds(graph: &Graph, file: &File, before: Option<&Document>, delta: &Delta) -> Vec<NodeId> {
    let has_new_damage = file.facts.outline.damage.len() > before.map_or(0, |it| it.outline.damage.len());
    let Some(before) = before.filter(|_| !has_new_damage) else { return file.nodes.clone().collect() };
    let mut seeds = Vec::from_iter(delta.is_loose_code_changed.then_some(file.nodes.start));
    for change in &delta.changes {
        let (old, id) = match *change {
            Change::Removed(old) => {
                seeds.extend(left_behind(graph, file, before, old));
                continue;
            }
            Change::Added(id) => (None, id),
            Change::Signature(old, id) | Change::Body(old, id) => (Some(&before.outline.symbols[old]), id),
        };
        let (node, symbol) = (file.node_of(id), &file.facts.outline.symbols[id]);
        // Callers that no longer fit are not linked to it.
        let refuses_calls = old.is_some_and(|old| {
            graph.habits.is_strict && (arity(symbol).0 > arity(old).0 || arity(symbol).1 < arity(old).1)
        });
        let is_hidden = old.is_some_and(|old| symbol.visibility > old.visibility);
        seeds.push(node);
        seeds.extend(graph.nodes[node].owner.filter(|_| symbol.kind == Kind::EnumMember || refuses_calls || is_hidden));
        seeds.extend(
            refuses_calls
                .then(|| naming(graph, 0..graph.nodes.len(), &symbol.name))
                .filter(|_| graph.unit(node).is_extension_method)
                .unwrap_or_default(),
        );
        let is_data = !symbol.kind.is_callable() && symbol.kind != Kind::Property;
        let runs_on_load =
            graph.habits.is_script && is_data && graph.unit(node).mentions.iter().any(|(it, _)| it.is_call());
        seeds.extend(runs_on_load.then_some(file.nodes.start));
    }
    seeds.extend(by_imports(graph, file, delta));
    seeds
}

/// What may behave otherwise now that the declaration `old` is gone.
fn left_behind(graph: &Graph, file: &File, before: &Document, old: SymbolId) -> Vec<NodeId> {
    let (outline, symbol) = (&before.outline, &before.outline.symbols[old]);
    let owner = outline.parent(old).map(|it| &outline.symbols[it]).filter(|it| !it.kind.is_container());
    let is_only_called = symbol.kind == Kind::Method && symbol.attributes.is_empty() && symbol.bases.is_empty();
    match owner {
        Some(owner) if is_only_called && symbol.visibility == Visibility::Private && !owner.is_partial => {
            naming(graph, file.nodes.clone(), &symbol.name)
        }
        Some(owner) if !symbol.signature.contains("(this ") => {
            let owners =
                graph.named(Word::of(&owner.name)).iter().copied().filter(|&it| graph.sees(it, file.nodes.start));
            owners.filter(|&it| graph.kind(it).is_some_and(Kind::has_members)).collect()
        }
        _ => {
            // What a framework finds by itself is named nowhere, and what it found can no longer be seen.
            let was_found = !symbol.attributes.is_empty() && graph.habits.is_script;
            let scanning = graph.habits.scanners.split_whitespace().filter(|_| !symbol.bases.is_empty());
            let names = std::iter::once(&*symbol.name).chain(scanning);
            names
                .flat_map(|name| naming(graph, 0..graph.nodes.len(), name))
                .chain(was_found.then_some(file.nodes.start))
                .collect()
        }
    }
}

fn naming(graph: &Graph, among: std::ops::Range<NodeId>, name: &str) -> Vec<NodeId> {
    let name = words(name).last().map(Word::of);
    among.filter(|&node| graph.unit(node).mentions.iter().any(|(it, _)| Some(it.name) == name)).collect()
}

fn by_imports(graph: &Graph, file: &File, delta: &Delta) -> Vec<NodeId> {
    let changed: Vec<&String> = delta.added_imports.iter().chain(&delta.removed_imports).collect();
    let is_swap = !delta.added_imports.is_empty() && !delta.removed_imports.is_empty();
    let has = |statement: &str, word: &str| words(statement).any(|it| it == word);
    let is_sweeping = |statement: &&String| match graph.habits.language {
        "csharp" => is_swap || has(statement, "static") || statement.contains('='),
        "java" | "rust" => {
            statement.contains('*') || statement.starts_with("pub") || is_swap && graph.habits.language == "rust"
        }
        _ => true,
    };
    if changed.iter().any(|it| it.starts_with("global ")) {
        return graph
            .files
            .iter()
            .map(|it| it.nodes.start)
            .filter(|&it| graph.projects_of(it) == graph.projects_of(file.nodes.start))
            .collect();
    } else if changed.iter().any(is_sweeping) {
        return vec![file.nodes.start];
    }
    let last_words: Vec<&str> = changed.iter().filter_map(|it| words(it).last()).collect();
    if !graph.habits.is_csharp() {
        return changed
            .iter()
            .flat_map(|it| words(it))
            .flat_map(|name| naming(graph, file.nodes.clone(), name))
            .collect();
    }
    // A namespace that comes into view can bring an extension method that fits better.
    let is_brought = |&node: &NodeId| {
        let mut namespaces = graph.facts(node).outline.symbols.iter().filter(|it| it.kind.is_namespace());
        graph.unit(node).is_extension_method && namespaces.any(|it| last_words.contains(&&*it.name))
    };
    let uses_any =
        |&node: &NodeId| graph.links.uses[node].iter().any(|it| graph.links.targets(it).iter().any(is_brought));
    file.nodes.clone().filter(|_| !changed.is_empty()).filter(uses_any).collect()
}

/// A declaration, with all that is declared in it.
pub(crate) fn whole(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> {
    graph.file_of(node).nodes.clone().filter(move |&it| graph.outwards(it).any(|it| it == node))
}

//! Asks a server what the names behind some uses mean. Only a server that is ready is asked, and none is started.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use symbridge_base::error::Result;
use symbridge_cache::index::Index;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::word_spans;
use symbridge_cache::text::{Span, any_holds};
use symbridge_navigate::binding::{Binding, Definition, bind, external_path};
use symbridge_navigate::occurrences::Site;
use symbridge_servers::Session;
use symbridge_workspace::Query;
use tokio::time::Instant;

use crate::facts::NodeLayout;
use crate::ids::NodeId;
pub use crate::ids::UseId;
use crate::model::{Graph, Links, TypeRelation, UseKind};

/// The longest time that one call spends on asking.
const MAX_TIME: Duration = Duration::from_secs(3);
/// The share of a call's remaining time that asking may take, so that there is time left to make the answer.
const SHARE_OF_TIME: f64 = 0.5;
/// The most uses that one call asks about. It is more than a server answers in [`MAX_TIME`].
const MAX_USES: usize = 2000;
/// How many uses are sent together. The deadline is tested between batches.
const USES_PER_BATCH: usize = 40;

/// For each use that the server could answer in full, those of its targets that it can mean, sorted.
#[derive(Clone, Default)]
pub struct Confirmed(pub FxHashMap<UseId, Vec<NodeId>>);

impl Confirmed {
    /// Whether any use is left with fewer targets than it has in `links`.
    pub fn rules_any_out(&self, links: &Links) -> bool {
        self.narrowed_uses(links).next().is_some()
    }

    /// Returns `links` without the targets that were ruled out, or `None` if there are none.
    pub fn narrow(&self, links: &Links) -> Option<Links> {
        if !self.rules_any_out(links) {
            return None;
        }
        Some(links.narrowed(self.narrowed_uses(links)))
    }

    /// The uses that are left with fewer targets than they have in `links`, each with the targets that are left.
    fn narrowed_uses(&self, links: &Links) -> impl Iterator<Item = (UseId, &[NodeId])> {
        let answers = self.0.iter().map(|(&id, meant)| (id, meant.as_slice()));
        let has_more_targets_than = move |id: UseId, count: usize| links.few_targets(links.get(id), count).is_none();
        answers.filter(move |&(id, meant)| has_more_targets_than(id, meant.len()))
    }
}

/// The time at which a call that begins to ask now has to stop.
pub fn deadline(query: &Query) -> Instant {
    query.share_of_time(SHARE_OF_TIME).min(Instant::now() + MAX_TIME)
}

/// Asks about `uses` in their order, until the `deadline`. Without a server that is ready, nothing is confirmed.
pub async fn confirm(query: &Query, graph: &Arc<Graph>, mut uses: Vec<UseId>, deadline: Instant) -> Result<Confirmed> {
    let mut confirmed = Confirmed::default();
    let Some(server) = query.workspace.supervisor.existing(graph.language.name) else { return Ok(confirmed) };
    if !graph.is_of_disk || !server.is_warm() {
        return Ok(confirmed);
    }
    let Ok(lease) = server.ready(deadline).await else { return Ok(confirmed) };
    let session: Arc<Session> = lease.clone();

    // Only a name in code is something that a server can bind.
    uses.retain(|&id| graph.links.get(id).kind == UseKind::Named);
    uses.truncate(MAX_USES);
    for batch in uses.chunks(USES_PER_BATCH) {
        if Instant::now() >= deadline {
            break;
        }
        let sites_by_use = find_sites(query, graph, batch).await?;
        let sites: Vec<Site> = sites_by_use.iter().flat_map(|(_, sites)| sites).cloned().collect();
        // If the server fails, the remaining uses just keep all their targets.
        let Ok(answers) = bind(query, &session, &sites, deadline).await else { break };

        let scope = query.workspace.dotnet_scope();
        // The answers come in one list, in the order of the sites, and each use takes as many as it has sites.
        let mut found = answers.found.into_iter();
        for (id, sites) in sites_by_use {
            let (user, _) = id;
            let of_use: Vec<Option<Binding>> = found.by_ref().take(sites.len()).collect();
            // The server binds the names of a file that is outside its projects without knowing their references, so
            // such answers are dropped. `scope` knows which projects were chosen, and the server what it has loaded.
            let is_loaded = scope.loads(&graph.facts(user).file) && !answers.compiled_alone.contains(graph.path(user));
            if is_loaded && let Some(definitions) = all_definitions(of_use) {
                confirmed.0.insert(id, targets_meant(&query.workspace.index, graph, id, &definitions));
            }
        }
    }
    Ok(confirmed)
}

/// Returns each use of `batch` with the places to ask about for it.
async fn find_sites(query: &Query, graph: &Arc<Graph>, batch: &[UseId]) -> Result<Vec<(UseId, Vec<Site>)>> {
    let graph = graph.clone();
    // Sorting puts the uses of one file together, which `bind` needs.
    let mut batch = batch.to_vec();
    batch.sort_unstable();
    query.blocking(move |query| Ok(batch.iter().map(|&id| (id, sites_of(query, &graph, id))).collect())).await
}

/// Finds every place in the user's own code that has the name of the use `id`. The use records only the first. Blocks.
fn sites_of(query: &Query, graph: &Graph, id: UseId) -> Vec<Site> {
    let (user, _) = id;
    let Ok(document) = query.workspace.document(&graph.facts(user).file) else { return Vec::new() };
    let text = document.source.text();
    let first_offset = graph.links.get(id).offset;
    let rest = text.get(first_offset as usize..).unwrap_or_default();
    let name = word_spans(rest).next().map_or("", |span| span.of(rest));

    let extent = graph.symbol(user).map_or(Span::new(0, text.len()), |symbol| symbol.extent);
    let layout = NodeLayout::of(&document);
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
        let site = Site::at(&document, start);
        if start == first_offset || !site.is_declaration {
            sites.push(site);
        }
    }
    sites
}

/// Joins the bindings of all the places of one use. It is `None` unless the server resolved every one of them.
fn all_definitions(bindings: Vec<Option<Binding>>) -> Option<Vec<Definition>> {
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

/// The targets of the use `id` that can run if its name means one of `definitions`.
fn targets_meant(index: &Index, graph: &Graph, id: UseId, definitions: &[Definition]) -> Vec<NodeId> {
    let mut targets = graph.links.targets(graph.links.get(id)).into_owned();
    targets.retain(|&target| definitions.iter().any(|meant| can_run(index, graph, meant, target)));
    targets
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
    is_same_symbol(graph, declared, target) || graph.is_counterpart(TypeRelation::Family, declared, target)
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

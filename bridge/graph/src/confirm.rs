//! Asks a server that is ready what the names behind some links mean. None is started for it.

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

use crate::units::NodeLayout;
use crate::{Graph, Links, NodeId, TypeRelation, UseKind};

const PATIENCE: Duration = Duration::from_secs(3);
/// More than a server answers in that time.
const MAX_USES: usize = 2000;
const USES_AT_ONCE: usize = 40;

/// A node, and which of its uses.
pub type UseId = (NodeId, usize);

/// For each use that the server could answer in full, those of its targets that it can mean, in order.
#[derive(Clone, Default)]
pub struct Confirmed(pub FxHashMap<UseId, Vec<NodeId>>);

impl Confirmed {
    pub fn rules_any_out(&self, links: &Links) -> bool {
        self.fewer(links).next().is_some()
    }

    /// `None` if nothing was ruled out.
    pub fn narrow(&self, links: &Links) -> Option<Links> {
        self.rules_any_out(links).then(|| links.narrowed(self.fewer(links).map(|(id, left)| (*id, left.clone()))))
    }

    fn fewer(&self, links: &Links) -> impl Iterator<Item = (&UseId, &Vec<NodeId>)> {
        self.0.iter().filter(|((node, at), left)| links.few_targets(&links.uses[*node][*at], left.len()).is_none())
    }
}

/// When a call that begins to ask now has to stop.
pub fn deadline(query: &Query) -> Instant {
    query.share_of_time(0.5).min(Instant::now() + PATIENCE)
}

/// Goes through `uses` in order, for as long as there is time.
pub async fn confirm(query: &Query, graph: &Arc<Graph>, mut uses: Vec<UseId>, deadline: Instant) -> Result<Confirmed> {
    let mut confirmed = Confirmed::default();
    let server = query.workspace.supervisor.existing(graph.language.name).filter(|it| graph.is_of_disk && it.is_warm());
    let Some(server) = server else { return Ok(confirmed) };
    let Ok(lease) = server.ready(deadline).await else { return Ok(confirmed) };
    let session: Arc<Session> = lease.clone();
    uses.retain(|&(node, at)| graph.links.uses[node][at].kind == UseKind::Named);
    uses.truncate(MAX_USES);
    for batch in uses.chunks(USES_AT_ONCE).take_while(|_| Instant::now() < deadline) {
        let (own_graph, mut batch) = (graph.clone(), batch.to_vec());
        batch.sort_unstable();
        let find =
            move |query: &Query| Ok(batch.iter().map(|&id| (id, places(query, &own_graph, id))).collect::<Vec<_>>());
        let places = query.blocking(find).await?;
        let sites: Vec<Site> = places.iter().flat_map(|(_, sites)| sites.clone()).collect();
        // A server that fails has only not narrowed anything.
        let Ok(answers) = bind(query, &session, &sites, deadline).await else { break };
        let (mut found, scope) = (answers.found.into_iter(), query.workspace.dotnet_scope());
        for (id @ (node, at), sites) in places {
            let own: Vec<Option<Binding>> = found.by_ref().take(sites.len()).collect();
            let is_loaded = scope.loads(&graph.facts(node).file) && !answers.compiled_alone.contains(graph.path(node));
            if is_loaded && !own.is_empty() && own.iter().all(|it| it.as_ref().is_some_and(|it| !it.is_empty())) {
                let definitions: Vec<Definition> = own.into_iter().flatten().flatten().collect();
                let targets = graph.links.targets(&graph.links.uses[node][at]);
                confirmed.0.insert(
                    id,
                    targets
                        .iter()
                        .copied()
                        .filter(|&it| definitions.iter().any(|meant| can_run(&query.workspace.index, graph, meant, it)))
                        .collect(),
                );
            }
        }
    }
    Ok(confirmed)
}

/// Every place in the node's own code with the name that the use has. Blocks.
pub fn places(query: &Query, graph: &Graph, (node, at): UseId) -> Vec<Site> {
    let Ok(document) = query.workspace.document(&graph.facts(node).file) else { return Vec::new() };
    let (text, outline, offset) = (document.source.text(), &document.outline, graph.links.uses[node][at].offset);
    let rest = text.get(offset as usize..).unwrap_or_default();
    let name = word_spans(rest).next().map_or("", |span| span.of(rest));
    let within = graph.symbol(node).map_or(Span::new(0, text.len()), |symbol| symbol.extent);
    let units = NodeLayout::of(&document);
    let own = node - graph.file_of(node).nodes.start;
    let is_own =
        |span: &Span| span.start == offset || units.at(span.start) == own && !any_holds(&outline.imports, span.start);
    let spans = outline.occurrences_in(document.grammar, text, within, name).into_iter().filter(is_own);
    spans
        .map(|span| Site::at(&document, span.start))
        .filter(|site| !site.is_declaration || site.offset == offset)
        .collect()
}

fn can_run(index: &Index, graph: &Graph, meant: &Definition, target: NodeId) -> bool {
    let site = match meant {
        Definition::Project(site) => site,
        // Only a name in a string or in markup is no code, and the graph has its own reasons to link that.
        Definition::NotCode => return true,
        // Another project may be known to the server only by its assembly.
        Definition::External(location) => {
            let outermost = graph.self_and_owners(target).last().map_or("", |it| graph.name(it));
            return external_path(index, &location.target).contains(outermost);
        }
    };
    let Some(file) = graph.file(&site.file.path).filter(|it| it.facts.file.hash == site.file.hash) else { return true };
    let Some((id, kind)) = site.enclosing.filter(|_| site.is_declaration) else { return false };
    let node = file.node_of(id);
    let declared = if kind == Kind::Constructor { graph.nodes[node].owner.unwrap_or(node) } else { node };
    let is_namesake = graph.name(declared) == graph.name(target);
    let is_part = is_namesake && graph.hierarchy.has(TypeRelation::Ancestors, declared, target);
    // Other `#if` branches and partial methods declare one member twice.
    let is_twin = graph.nodes[declared].owner == graph.nodes[target].owner
        && is_namesake
        && graph.symbol(declared).map(|it| &it.parameters) == graph.symbol(target).map(|it| &it.parameters);
    declared == target || is_part || is_twin || graph.is_counterpart(TypeRelation::Family, declared, target)
}

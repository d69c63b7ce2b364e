//! Finds out what the names behind some uses mean: from the stored bindings, and else from a server that is ready.
//! No server is started.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use symbridge_base::error::Result;
use symbridge_bindings::StoredBindings;
use symbridge_cache::text::ContentHash;
use symbridge_navigate::binding::{Binding, bind};
use symbridge_navigate::occurrences::Site;
use symbridge_servers::Session;
use symbridge_workspace::Query;
use symbridge_workspace::caches::{ByIdentity, Derived};
use tokio::time::Instant;

use crate::facts::NodeLayout;
use crate::ids::NodeId;
pub use crate::ids::UseId;
pub use crate::meant::Meant;
use crate::meant::{all_definitions, name_of, sites_of, targets_meant};
use crate::model::{Graph, Links, UseKind};
use crate::proved;

/// The longest time that one call spends on asking.
const MAX_TIME: Duration = Duration::from_secs(3);
/// The share of a call's remaining time that asking may take, so that there is time left to make the answer.
const SHARE_OF_TIME: f64 = 0.5;
/// The most uses that one call asks about. It is more than a server answers in [`MAX_TIME`].
const MAX_USES: usize = 2000;
/// How many uses are sent together. The deadline is tested between batches.
const USES_PER_BATCH: usize = 40;

/// For each use that the compiler could answer in full, which of its targets it can mean.
#[derive(Clone, Default)]
pub struct Confirmed(pub FxHashMap<UseId, Arc<Meant>>);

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
        let answers = self.0.iter().map(|(&id, meant)| (id, meant.possible.as_slice()));
        let has_more_targets_than = move |id: UseId, count: usize| links.few_targets(links.get(id), count).is_none();
        answers.filter(move |&(id, meant)| has_more_targets_than(id, meant.len()))
    }
}

/// The time at which a call that begins to ask now has to stop.
pub fn deadline(query: &Query) -> Instant {
    query.share_of_time(SHARE_OF_TIME).min(Instant::now() + MAX_TIME)
}

/// What the stored bindings say of every use of `graph`.
///
/// They say nothing while a project lacks a package or a framework, since the real build may then choose another overload.
pub async fn confirm_all_stored(query: &Query, graph: &Arc<Graph>) -> Result<Arc<Confirmed>> {
    let Some(stored) = stored_bindings(query, graph).await?.filter(|stored| stored.is_whole()) else {
        return Ok(Arc::default());
    };
    let graph = graph.clone();
    let read = move |query: &Query| {
        let kept =
            query.workspace.language_slot::<Derived<(ByIdentity<Graph>, ContentHash), Confirmed>>(graph.language);
        kept.get_or_build((ByIdentity(graph.clone()), stored.state(query)), |_| {
            let mut uses = Vec::new();
            for (node, links) in graph.links.uses.iter().enumerate() {
                uses.extend((0..links.len()).filter(|&at| links[at].kind == UseKind::Named).map(|at| (node, at)));
            }
            Ok(Confirmed(proved::read(query, &graph, &stored, uses)?.meant))
        })
    };
    query.blocking(read).await
}

async fn stored_bindings(query: &Query, graph: &Graph) -> Result<Option<Arc<StoredBindings>>> {
    if graph.is_of_disk { StoredBindings::open(query, graph.language.name).await } else { Ok(None) }
}

/// Finds out about as many of `uses` as it can. Where nothing is stored, a server is asked in their order until the `deadline`.
pub async fn confirm(query: &Query, graph: &Arc<Graph>, mut uses: Vec<UseId>, deadline: Instant) -> Result<Confirmed> {
    // Only a name in code is something that a compiler binds.
    uses.retain(|&id| graph.links.get(id).kind == UseKind::Named);
    let mut confirmed = Confirmed::default();
    if let Some(stored) = stored_bindings(query, graph).await? {
        let asked = graph.clone();
        let proved = query.blocking(move |query| proved::read(query, &asked, &stored, uses)).await?;
        confirmed.0 = proved.meant;
        uses = proved.not_stored;
    }

    let Some(server) = query.workspace.supervisor.existing(graph.language.name) else { return Ok(confirmed) };
    if uses.is_empty() || !graph.is_of_disk || !server.is_warm() {
        return Ok(confirmed);
    }
    let Ok(lease) = server.ready(deadline).await else { return Ok(confirmed) };
    let session: Arc<Session> = lease.clone();

    uses.truncate(MAX_USES);
    for batch in uses.chunks(USES_PER_BATCH) {
        if Instant::now() >= deadline {
            break;
        }
        let sites_by_use = find_sites(query, graph, batch).await?;
        let sites: Vec<Site> = sites_by_use.iter().flat_map(|asked| &asked.sites).cloned().collect();
        // If the server fails, the remaining uses just keep all their targets.
        let Ok(answers) = bind(query, &session, &sites, deadline).await else { break };

        let scope = query.workspace.dotnet_scope();
        // The answers come in one list, in the order of the sites, and each use takes as many as it has sites.
        let mut found = answers.found.into_iter();
        for AskedUse { id, name, sites } in sites_by_use {
            let (user, _) = id;
            let of_use: Vec<Option<Binding>> = found.by_ref().take(sites.len()).collect();
            // The server binds the names of a file that is outside its projects without knowing their references, so
            // such answers are dropped. `scope` knows which projects were chosen, and the server what it has loaded.
            let is_loaded = scope.loads(&graph.facts(user).file) && !answers.compiled_alone.contains(graph.path(user));
            if is_loaded && let Some(definitions) = all_definitions(of_use) {
                let targets = graph.links.targets(graph.links.get(id));
                let meant = targets_meant(&query.workspace.index, graph, &targets, &name, &definitions, |_| true);
                confirmed.0.insert(id, Arc::new(meant));
            }
        }
    }
    Ok(confirmed)
}

/// A use with the word that it is written with, and the places to ask about for it.
struct AskedUse {
    id: UseId,
    name: String,
    sites: Vec<Site>,
}

async fn find_sites(query: &Query, graph: &Arc<Graph>, batch: &[UseId]) -> Result<Vec<AskedUse>> {
    let graph = graph.clone();
    // Sorting puts the uses of one file together, which `bind` needs.
    let mut batch = batch.to_vec();
    batch.sort_unstable();
    let find = move |query: &Query| {
        let mut found = Vec::new();
        for in_file in batch.chunk_by(|a, b| graph.nodes[a.0].file == graph.nodes[b.0].file) {
            let Ok(document) = query.workspace.document(&graph.facts(in_file[0].0).file) else { continue };
            let layout = NodeLayout::of(&document);
            for &id in in_file {
                let name = name_of(&graph, &document, id).to_owned();
                found.push(AskedUse { id, name, sites: sites_of(&graph, &document, &layout, id) });
            }
        }
        Ok(found)
    };
    query.blocking(find).await
}

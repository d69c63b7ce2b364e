//! This file sends the requests that bind names, and remembers their answers.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use symbridge_base::error::Result;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::text::RelPath;
use symbridge_servers::{Binding as ServerBinding, Location, ServerError, Session, Target as LocationTarget};
use symbridge_workspace::caches::PerSession;
use symbridge_workspace::{Query, RequestError};
use tokio::time::{Instant, timeout_at};

use super::definition::{Binding, Definition, DefinitionReader, offset_of};
use crate::aliases::original_of_alias;
use crate::occurrences::Site;

/// How many requests for a definition are sent before any of them is answered.
const REQUESTS_IN_FLIGHT: usize = 8;
/// Nearly every cross-check fits into one request. A larger one is cut up, so that a call which runs out of time keeps
/// its progress.
const FILES_PER_REQUEST: usize = 200;

/// The result of [`bind`].
pub struct Bindings {
    /// One for each site that was asked about. It is `None` if there was no time, or the server reads no such file.
    pub found: Vec<Option<Binding>>,
    /// The files that the server has in none of its projects. It binds their names without knowing their references.
    pub compiled_alone: HashSet<RelPath>,
    /// Whether the server had to be asked, because the cache lacked the answer for some site.
    pub(crate) has_asked: bool,
}

/// Asks the server what the names at `sites` mean, until `deadline` at most. The sites must be grouped by file.
pub async fn bind(
    query: &Query,
    session: &Arc<Session>,
    sites: &[Site],
    deadline: Instant,
) -> Result<Bindings, RequestError> {
    let cache = query.workspace.slot::<PerSession<BindingCache>>().for_session(session);
    let needs_request =
        |site: &&Site| session.reads(&site.file.path) && !cache.bindings.lock().contains_key(&site.key());
    let unknown: Vec<&Site> = sites.iter().filter(needs_request).collect();
    let files: Vec<&[&Site]> = unknown.chunk_by(|a, b| a.file.path == b.file.path).collect();

    let mut binder = Binder { query, session, cache: &cache, deadline, refused: HashSet::new() };
    // Only the built-in C# server can be asked about many places at once.
    if session.holds_whole_solution() {
        binder.bind_in_batches(&files).await?;
    } else {
        binder.bind_one_by_one(&files).await?;
    }

    let known = cache.bindings.lock();
    let mut found = Vec::with_capacity(sites.len());
    for site in sites {
        let key = site.key();
        found.push(match known.get(&key) {
            Some(binding) => Some(binding.clone()),
            None if binder.refused.contains(&key) => Some(Binding::new()),
            None => None,
        });
    }
    let compiled_alone = cache.compiled_alone.lock().clone();
    Ok(Bindings { found, compiled_alone, has_asked: !unknown.is_empty() })
}

/// As [`bind`], with the server of `language` and in the time that a cross-check has.
pub async fn bind_in(query: &Query, language: &str, sites: &[Site]) -> Result<Vec<Option<Binding>>> {
    let ask = |session: Arc<Session>| async move { bind(query, &session, sites, query.cross_check_deadline()).await };
    Ok(query.with_server(language, ask).await??.found)
}

/// What one session has answered so far.
#[derive(Default)]
struct BindingCache {
    /// By [`Site::key`].
    bindings: Mutex<HashMap<(RelPath, u32), Binding>>,
    compiled_alone: Mutex<HashSet<RelPath>>,
}

/// Fills the cache for one call of [`bind`].
struct Binder<'a> {
    query: &'a Query,
    session: &'a Arc<Session>,
    cache: &'a Arc<BindingCache>,
    deadline: Instant,
    /// The places for which the server gave an error. They stay out of the cache, since the error may pass.
    refused: HashSet<(RelPath, u32)>,
}

impl Binder<'_> {
    /// Asks about many files in each request, which only the built-in server can answer.
    async fn bind_in_batches(&self, files: &[&[&Site]]) -> Result<(), RequestError> {
        for batch in files.chunks(FILES_PER_REQUEST) {
            let wanted = batch.iter().map(|sites| (sites[0].file.clone(), offsets_of(sites))).collect();
            let documents = self.query.blocking(move |query| read_documents(query, wanted)).await?;
            let answers = match timeout_at(self.deadline, self.session.bind(&documents)).await {
                // Time has run out, or the server is loading again. The remaining sites stay without an answer.
                Err(_) | Ok(Err(ServerError::TimedOut { .. } | ServerError::Loading(_))) => break,
                Ok(answers) => answers?,
            };

            let session = self.session.clone();
            let cache = self.cache.clone();
            let remember = move |query: &Query| {
                let mut reader = DefinitionReader::new(&query.workspace.index, session.launch());
                for ((document, offsets), answer) in documents.iter().zip(answers) {
                    if !answer.is_compiled {
                        cache.compiled_alone.lock().insert(document.path.clone());
                    }
                    for (&offset, bound) in offsets.iter().zip(answer.places) {
                        let binding = match bound {
                            ServerBinding::Declarations(locations) => reader.binding(document, offset, &locations),
                            ServerBinding::NotCode => vec![Definition::NotCode],
                            ServerBinding::Unknown => Binding::new(),
                        };
                        cache.bindings.lock().insert((document.path.clone(), offset), binding);
                    }
                }
                Ok(())
            };
            self.query.blocking(remember).await?;
        }
        Ok(())
    }

    /// Asks for the definition of each site, file by file.
    async fn bind_one_by_one(&mut self, files: &[&[&Site]]) -> Result<(), RequestError> {
        for sites in files {
            if Instant::now() >= self.deadline {
                break;
            }
            let file = sites[0].file.clone();
            let document = self.query.blocking(move |query| query.workspace.document(&file)).await?;
            let is_compiled_alone = match timeout_at(self.deadline, self.session.compiles_alone(&document.path)).await {
                Ok(Ok(is_compiled_alone)) => is_compiled_alone,
                Ok(Err(ServerError::Stopped)) => return Err(ServerError::Stopped.into()),
                // Without knowing whether the file is in a project, its answers could not be trusted.
                _ => continue,
            };
            if is_compiled_alone {
                self.cache.compiled_alone.lock().insert(document.path.clone());
            }
            let answers = self.ask_for_definitions(&document, offsets_of(sites)).await?;

            let session = self.session.clone();
            let cache = self.cache.clone();
            let remember = move |query: &Query| {
                let mut reader =
                    DefinitionReader::starting_in(document.clone(), &query.workspace.index, session.launch());
                for (offset, locations) in answers {
                    let binding = reader.binding(&document, offset, &locations);
                    cache.bindings.lock().insert((document.path.clone(), offset), binding);
                }
                Ok(())
            };
            self.query.blocking(remember).await?;
        }
        Ok(())
    }

    /// Returns the answers that came in time, each with its offset, in any order.
    async fn ask_for_definitions(
        &mut self,
        document: &Document,
        offsets: Vec<u32>,
    ) -> Result<Vec<(u32, Vec<Location>)>, ServerError> {
        let session: &Session = self.session;
        let ask = |offset| async move { (offset, definition_through_alias(session, document, offset).await) };
        let mut pending = futures::stream::iter(offsets.into_iter().map(ask)).buffer_unordered(REQUESTS_IN_FLIGHT);

        let mut answers = Vec::new();
        while let Ok(Some((offset, answer))) = timeout_at(self.deadline, pending.next()).await {
            match answer {
                Ok(locations) => answers.push((offset, locations)),
                Err(ServerError::Stopped) => return Err(ServerError::Stopped),
                // The place stays without an answer, which `bind` reports as a lack of time.
                Err(ServerError::TimedOut { .. } | ServerError::Loading(_)) => {}
                Err(_) => {
                    self.refused.insert((document.path.clone(), offset));
                }
            }
        }
        Ok(answers)
    }
}

fn offsets_of(sites: &[&Site]) -> Vec<u32> {
    sites.iter().map(|site| site.offset).collect()
}

/// Replaces each file by its document, and leaves its offsets as they are.
fn read_documents(query: &Query, wanted: Vec<(IndexedFile, Vec<u32>)>) -> Result<Vec<(Document, Vec<u32>)>> {
    let mut documents = Vec::new();
    for (file, offsets) in wanted {
        documents.push((query.workspace.document(&file)?, offsets));
    }
    Ok(documents)
}

/// Asks for a definition. For a use of `Basket`, some servers only point at `import { Cart as Basket }`, and the server
/// is then asked again about the `Cart` there.
async fn definition_through_alias(
    session: &Session,
    document: &Document,
    offset: u32,
) -> Result<Vec<Location>, ServerError> {
    let locations = session.definition(document, offset).await?;
    if let Some(first) = locations.first()
        && matches!(&first.target, LocationTarget::File(path) if *path == document.path)
        && let Some(found_at) = offset_of(session.launch(), document, first)
        && let Some(original) = original_of_alias(document, found_at)
    {
        return session.definition(document, original).await;
    }
    Ok(locations)
}

//! Asks a server what a name means at each place that its references answer left out.
//!
//! A server answers for what it has loaded and understood, and says nothing of the rest. A place
//! counts as ruled out only if the server resolves it to another symbol.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use symbridge_cache::files::Revision;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, any_holds};
use symbridge_servers::{Location, ServerError, Session, Target as Where};
use tokio::time::{Instant, timeout_at};

use super::Query;
use super::occurrences::Site;
use super::resolve::Target;
use crate::error::Result;
use crate::render::plural;

/// What is left after this long is reported as unchecked; the next call goes on from there.
const TIME_LIMIT: Duration = Duration::from_secs(15);
const REQUESTS_IN_FLIGHT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Same,
    Other,
    Unknown(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    NotLoaded,
    NotSource,
    Unresolved,
    Unchecked,
}

impl Doubt {
    pub(super) fn describe(self, count: usize) -> String {
        let places = plural(count, "place");
        match self {
            Self::NotLoaded => format!("{places} outside the loaded projects"),
            Self::NotSource => format!("{places} in files that the server does not read"),
            Self::Unresolved => format!(
                "{places} where the server cannot resolve the name: an unknown type, a broken import or inactive code"
            ),
            Self::Unchecked => format!("{places} not checked in time. Ask again to go on"),
        }
    }
}

pub(super) struct Audit {
    pub(super) verdicts: Vec<(Site, Verdict)>,
    /// Whether any verdict took a request.
    pub(super) has_asked: bool,
}

/// What a name means at one place: the places of its declarations, none if it is unresolved.
type Meaning = Vec<(Where, Option<u32>)>;

/// By language, the meanings found so far. They hold until a file changes or the server restarts.
#[derive(Default)]
pub(crate) struct AuditCache(Mutex<HashMap<String, Arc<Meanings>>>);

struct Meanings {
    session: Weak<Session>,
    revision: Revision,
    at: Mutex<HashMap<(RelPath, u32), Meaning>>,
}

impl AuditCache {
    fn for_session(&self, session: &Arc<Session>, revision: Revision) -> Arc<Meanings> {
        let mut all = self.0.lock();
        let is_current = |it: &&Arc<Meanings>| it.revision == revision && it.session.as_ptr() == Arc::as_ptr(session);
        let fresh = || Arc::new(Meanings { session: Arc::downgrade(session), revision, at: Mutex::default() });
        let meanings = all.get(session.name()).filter(is_current).cloned().unwrap_or_else(fresh);
        all.insert(session.name().to_owned(), meanings.clone());
        meanings
    }
}

/// `sites` are in file order. The inner error is for a server that went away.
pub(super) async fn audit(
    query: &Query,
    session: &Arc<Session>,
    target: &Target,
    sites: Vec<Site>,
) -> Result<Result<Audit, ServerError>> {
    let meanings = query.workspace.audits.for_session(session, session.revision());
    let deadline = query.server_deadline().min(Instant::now() + TIME_LIMIT);
    let scope = query.workspace.dotnet_scope();
    let mut audit = Audit { verdicts: Vec::new(), has_asked: false };
    for sites in sites.chunk_by(|a, b| a.file.path == b.file.path) {
        let file = &sites[0].file;
        let is_source = session.reads(&file.path);
        let is_unloaded = file.grammar.language() == "csharp" && !scope.covers(&file.path);
        let unknown: Vec<u32> =
            sites.iter().filter(|it| !meanings.at.lock().contains_key(&it.key())).map(|it| it.offset).collect();
        if is_source && !unknown.is_empty() && Instant::now() < deadline {
            audit.has_asked = true;
            let document = query.workspace.document(file)?;
            if let Ok(Err(stopped)) = timeout_at(deadline, learn(query, session, &document, unknown, &meanings)).await {
                return Ok(Err(stopped));
            }
        }
        let known = meanings.at.lock();
        audit.verdicts.extend(sites.iter().map(|site| {
            let verdict = match known.get(&site.key()) {
                None if !is_source => Verdict::Unknown(Doubt::NotSource),
                None => Verdict::Unknown(Doubt::Unchecked),
                Some(meaning) if meaning.iter().any(|place| declares(target, place)) => Verdict::Same,
                // A file in no project is compiled alone, so what it resolves says little.
                Some(_) if is_unloaded => Verdict::Unknown(Doubt::NotLoaded),
                Some(meaning) if meaning.is_empty() => Verdict::Unknown(Doubt::Unresolved),
                Some(_) => Verdict::Other,
            };
            (site.clone(), verdict)
        }));
    }
    Ok(Ok(audit))
}

async fn learn(
    query: &Query,
    session: &Session,
    document: &Document,
    offsets: Vec<u32>,
    meanings: &Meanings,
) -> Result<(), ServerError> {
    let requests =
        offsets.into_iter().map(|offset| async move { (offset, session.definition(document, offset).await) });
    let mut answers = futures::stream::iter(requests).buffer_unordered(REQUESTS_IN_FLIGHT);
    while let Some((offset, answer)) = answers.next().await {
        let meaning = match answer {
            Ok(locations) => locations.iter().filter_map(|it| declaration(query, session, document, it)).collect(),
            Err(ServerError::Stopped) => return Err(ServerError::Stopped),
            Err(ServerError::TimedOut { .. } | ServerError::Loading(_)) => continue,
            Err(_) => Vec::new(),
        };
        meanings.at.lock().insert((document.path.clone(), offset), meaning);
    }
    Ok(())
}

/// `None` for a definition that is only as far as the server got: an import that it could not
/// follow, or a built copy of the project's own declarations.
fn declaration(
    query: &Query,
    session: &Session,
    asked: &Document,
    location: &Location,
) -> Option<(Where, Option<u32>)> {
    let index = &query.workspace.index;
    let document = match &location.target {
        Where::File(path) if *path == asked.path => asked.clone(),
        Where::File(path) if index.contains(path) => index.read(path).ok()?,
        Where::File(path) if is_built_copy(path) => return None,
        library => return Some((library.clone(), None)),
    };
    let span = session.spans(&document.source, [location]).pop()??;
    (!any_holds(&document.outline.imports, span.start)).then(|| (location.target.clone(), Some(span.start)))
}

fn is_built_copy(path: &RelPath) -> bool {
    !path.is_outside() && path.as_str().ends_with(".d.ts") && !path.as_str().contains("node_modules/")
}

/// Servers point at the name, or at the start of the declaration.
fn declares(target: &Target, (place, offset): &(Where, Option<u32>)) -> bool {
    target.declarations.iter().any(|(document, id)| {
        let symbol = &document.outline.symbols[*id];
        let is_at = |offset| symbol.name_span.holds(offset) || offset == symbol.extent.start;
        matches!(place, Where::File(path) if *path == document.path) && offset.is_some_and(is_at)
    })
}

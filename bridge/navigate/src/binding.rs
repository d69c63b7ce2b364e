//! What the name at a place means, by the server's word. Answers are kept until a file changes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use symbridge_cache::index::{Document, Index};
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{RelPath, any_holds};
use symbridge_servers::{Binding as Bound, Location, ServerError, Session, Target as Where};
use symbridge_workspace::caches::PerSession;
use symbridge_workspace::{Query, RequestError};
use tokio::time::{Instant, timeout_at};

use crate::aliases::aliased_name;
use crate::occurrences::Site;

const REQUESTS_IN_FLIGHT: usize = 8;
/// Nearly every audit fits into one request. A larger one is cut up, so that a call which runs out of time keeps its progress.
const FILES_PER_REQUEST: usize = 200;

/// Where something is declared.
#[derive(Clone, Debug)]
pub enum Definition {
    /// In the project: a symbol of an outline, or a local.
    Project(Site),
    /// In a library, or in generated code.
    External(Location),
    /// The word is no name at all, but markup or the like.
    NotCode,
}

/// Empty if the server cannot resolve the name.
pub type Binding = Vec<Definition>;

/// The meanings found so far.
#[derive(Default)]
pub struct KnownMeanings {
    at: Mutex<HashMap<(RelPath, u32), Binding>>,
    /// The files that the server has in none of its projects.
    compiled_alone: Mutex<HashSet<RelPath>>,
}

pub struct Meanings {
    /// One for each site asked about; `None` where there was no time, or the server reads no such file.
    pub found: Vec<Option<Binding>>,
    pub compiled_alone: HashSet<RelPath>,
    /// Whether any took a request.
    pub(crate) has_asked: bool,
}

/// Asks about `sites`, which are grouped by file, until `deadline`.
pub async fn bind(
    query: &Query,
    session: &Arc<Session>,
    sites: &[Site],
    deadline: Instant,
) -> Result<Meanings, RequestError> {
    let known = query.workspace.slot::<PerSession<KnownMeanings>>().for_session(session);
    let is_new = |site: &&Site| session.reads(&site.file.path) && !known.at.lock().contains_key(&site.key());
    let unknown: Vec<&Site> = sites.iter().filter(is_new).collect();
    let mut refused = HashSet::new();
    let mut by_file: Vec<&[&Site]> = unknown.chunk_by(|a, b| a.file.path == b.file.path).collect();
    if session.holds_whole_solution() {
        bind_all(query, session, &known, &std::mem::take(&mut by_file), deadline).await?;
    }
    for sites in by_file {
        if Instant::now() >= deadline {
            break;
        }
        let file = sites[0].file.clone();
        let document = query.blocking(move |query| query.workspace.document(&file)).await?;
        match timeout_at(deadline, session.compiles_alone(&document.path)).await {
            Ok(Ok(is_alone)) => known.compiled_alone.lock().extend(is_alone.then(|| document.path.clone())),
            Ok(Err(ServerError::Stopped)) => return Err(ServerError::Stopped.into()),
            _ => continue,
        }
        let offsets = sites.iter().map(|site| site.offset).collect();
        let answers = ask(session, &document, offsets, deadline, &mut refused).await?;
        let (session, known) = (session.clone(), known.clone());
        let note = move |query: &Query| {
            let mut reader = Reader { index: &query.workspace.index, session: &session, last: Some(document.clone()) };
            for (offset, locations) in answers {
                let name = word_at(&document, offset);
                let meaning = locations.iter().filter_map(|location| reader.definition_of(name, location)).collect();
                known.at.lock().insert((document.path.clone(), offset), meaning);
            }
            Ok(())
        };
        query.blocking(note).await?;
    }
    let at = known.at.lock();
    Ok(Meanings {
        found: sites
            .iter()
            .map(|site| at.get(&site.key()).cloned().or(refused.contains(&site.key()).then(Vec::new)))
            .collect(),
        compiled_alone: known.compiled_alone.lock().clone(),
        has_asked: !unknown.is_empty(),
    })
}

/// Asks about many files in each request, and adds the answers to `known`.
async fn bind_all(
    query: &Query,
    session: &Arc<Session>,
    known: &Arc<KnownMeanings>,
    by_file: &[&[&Site]],
    deadline: Instant,
) -> Result<(), RequestError> {
    for batch in by_file.chunks(FILES_PER_REQUEST) {
        let mut wanted = Vec::new();
        for sites in batch {
            wanted.push((sites[0].file.clone(), sites.iter().map(|site| site.offset).collect::<Vec<u32>>()));
        }
        let read = move |query: &Query| {
            let with_text = |(file, offsets)| Ok((query.workspace.document(&file)?, offsets));
            wanted.into_iter().map(with_text).collect::<symbridge_base::error::Result<Vec<_>>>()
        };
        let documents = query.blocking(read).await?;
        let answers = match timeout_at(deadline, session.bind(&documents)).await {
            Err(_) | Ok(Err(ServerError::TimedOut { .. } | ServerError::Loading(_))) => break,
            Ok(answers) => answers?,
        };

        let session = session.clone();
        let known = known.clone();
        let note = move |query: &Query| {
            let mut reader = Reader { index: &query.workspace.index, session: &session, last: None };
            for ((document, offsets), bindings) in documents.iter().zip(answers) {
                if !bindings.is_compiled {
                    known.compiled_alone.lock().insert(document.path.clone());
                }
                for (&offset, binding) in offsets.iter().zip(bindings.places) {
                    let name = word_at(document, offset);
                    let meaning = match binding {
                        Bound::Declarations(all) => {
                            all.iter().filter_map(|it| reader.definition_of(name, it)).collect()
                        }
                        Bound::NotCode => vec![Definition::NotCode],
                        Bound::Unknown => Vec::new(),
                    };
                    known.at.lock().insert((document.path.clone(), offset), meaning);
                }
            }
            Ok(())
        };
        query.blocking(note).await?;
    }
    Ok(())
}

/// A place that gets an error is added to `refused` and not remembered, since the error may pass.
async fn ask(
    session: &Session,
    document: &Document,
    offsets: Vec<u32>,
    deadline: Instant,
    refused: &mut HashSet<(RelPath, u32)>,
) -> Result<Vec<(u32, Vec<Location>)>, ServerError> {
    let requests =
        offsets.into_iter().map(|offset| async move { (offset, definition(session, document, offset).await) });
    let mut pending = futures::stream::iter(requests).buffer_unordered(REQUESTS_IN_FLIGHT);
    let mut answers = Vec::new();
    while let Ok(Some((offset, answer))) = timeout_at(deadline, pending.next()).await {
        match answer {
            Err(ServerError::Stopped) => return Err(ServerError::Stopped),
            Err(ServerError::TimedOut { .. } | ServerError::Loading(_)) => {}
            Err(_) => drop(refused.insert((document.path.clone(), offset))),
            Ok(locations) => answers.push((offset, locations)),
        }
    }
    Ok(answers)
}

/// Some servers stop at the import that gives an alias, so that is asked about in turn.
async fn definition(session: &Session, document: &Document, offset: u32) -> Result<Vec<Location>, ServerError> {
    let locations = session.definition(document, offset).await?;
    let here = locations.first().filter(|it| matches!(&it.target, Where::File(path) if *path == document.path));
    match here.and_then(|it| aliased_name(document, session.spans(&document.source, [it]).pop()??.start)) {
        Some(original) => session.definition(document, original).await,
        None => Ok(locations),
    }
}

/// Turns a server's locations into definitions. Blocks.
pub(crate) struct Reader<'a> {
    pub(crate) index: &'a Index,
    pub(crate) session: &'a Session,
    pub(crate) last: Option<Document>,
}

impl Reader<'_> {
    /// As [`Self::definition`], but a place that declares nothing must at least hold `name`, or be
    /// a module's start. Any other is for an older version of the text, and rules nothing out.
    fn definition_of(&mut self, name: &str, location: &Location) -> Option<Definition> {
        self.definition(location).filter(|definition| match (definition, &self.last) {
            (Definition::Project(site), Some(document)) => {
                site.is_declaration || site.offset == 0 || word_at(document, site.offset) == name
            }
            _ => true,
        })
    }

    /// `None` for a place that is only as far as the server got: an import that it could not
    /// follow, or a file that has been deleted since.
    pub(crate) fn definition(&mut self, location: &Location) -> Option<Definition> {
        let path = match &location.target {
            Where::File(path) if self.index.contains(path) => path,
            Where::File(path) if self.index.was_deleted(path) => return None,
            _ => return Some(Definition::External(location.clone())),
        };
        let document = self.last.take().filter(|last| last.path == *path).or_else(|| self.index.read(path).ok())?;
        let document = self.last.insert(document);
        let offset = self.session.spans(&document.source, [location]).pop()??.start;
        let outline = &document.outline;
        // Servers point at the name, or at the start of the declaration or of its doc comment.
        let starts_here = |symbol: &&symbridge_cache::syntax::Symbol| {
            !symbol.is_transparent
                && (symbol.extent.start == offset || symbol.doc.is_some_and(|doc| doc.start == offset))
        };
        let begun = outline.declared_at(offset).is_none().then(|| outline.symbols.iter().rfind(starts_here)).flatten();
        let offset = begun.map_or(offset, |symbol| symbol.name_span.start);
        (!any_holds(&outline.imports, offset)).then(|| Definition::Project(Site::at(document, offset)))
    }
}

/// Sigils such as `$` and `@`, and quotes, are not part of it.
fn word_at(document: &Document, offset: u32) -> &str {
    let rest = document
        .source
        .text()
        .get(offset as usize..)
        .unwrap_or_default()
        .trim_start_matches(['$', '@', '#', '"', '\'']);
    rest.split(|c| !is_word_char(c)).next().unwrap_or_default()
}

/// How an answer names a file or URI outside the project.
pub fn external_path(index: &Index, target: &Where) -> String {
    match target {
        Where::File(path) if path.is_outside() => path.under(index.root()).display().to_string(),
        Where::File(path) => path.to_string(),
        Where::Virtual(uri) => uri.split('?').next().unwrap_or_default().replace("file:///%24metadata%24", "metadata:"),
    }
}

//! The uses of one symbol: a server's answer, held against every place where the index has its name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::text::{RelPath, Span, words};
use symbridge_servers::{Location, Relation, Session, Target as Where};
use symbridge_workspace::{Query, RequestError};

use crate::aliases::{alias_given, aliased_name, mentions, own_names};
use crate::binding::external_path;
use crate::cross_check::{Audit, Doubt, audit, note_doubts, resolve_all};
use crate::fallback::by_server_or_name;
use crate::occurrences::{Site, is_declaration};
use crate::resolve::Target;
use crate::traversal::Endpoint;

#[derive(Default)]
pub struct References {
    pub confirmed: Vec<Site>,
    /// Uses in text that is not a readable file of the project, such as generated code, by line.
    pub elsewhere: Vec<(String, u32)>,
    /// Places with the name that may or may not mean the symbol.
    pub unverified: Vec<(Site, Doubt)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Uses {
    All,
    /// Those that run the symbol or hand it on: no imports, and none in doc comments.
    InCode,
}

impl References {
    /// Adds the unverified places to what `coverage` lacks.
    pub fn note_unverified(&self, coverage: &mut Coverage) {
        note_doubts(self.unverified.iter().map(|(_, doubt)| *doubt), coverage);
    }
}

pub async fn references(query: &Query, target: &Target) -> Result<(References, Coverage)> {
    let (found, mut coverage) = raw_references(query, target).await?;
    found.note_unverified(&mut coverage);
    Ok((found, coverage))
}

/// For a caller that can rule out some of the unverified places, and then weighs the rest.
pub async fn raw_references(query: &Query, target: &Target) -> Result<(References, Coverage)> {
    by_server_or_name(query, target, |session| async move {
        let mut coverage = Coverage::complete();
        Ok((uses(query, session.as_ref(), target, Uses::All, &mut coverage).await?, coverage))
    })
    .await
}

/// What each of `sites`, which are in file order, means. `None` where the server cannot say.
pub async fn definitions(
    query: &Query,
    session: &Arc<Session>,
    sites: &[Site],
) -> Result<Vec<Option<Endpoint>>, RequestError> {
    let (meanings, _) = resolve_all(query, Some(session), sites).await?;
    if meanings.iter().any(|it| matches!(it, Err(Doubt::Unchecked))) {
        return Err(Code::Timeout
            .error("the language server did not resolve all names in time. Ask again to go on")
            .into());
    }
    let end = |definition| Endpoint::of(&query.workspace.index, definition);
    Ok(meanings.into_iter().map(|it| it.ok()?.into_iter().next().map(end)).collect())
}

pub(crate) async fn uses(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    wanted: Uses,
    coverage: &mut Coverage,
) -> Result<References, RequestError> {
    let is_wanted = |site: &Site| wanted == Uses::All || !(site.is_import || site.is_prose);
    let loads_begun = session.map(|it| it.loads_begun());
    // The index is read while the server thinks.
    let (by_name, mut reported) = tokio::try_join!(mentions_of(query, target), ask(query, session, target, wanted))?;
    let (mut candidates, unseen) = by_name;
    coverage.extend(unseen);
    candidates.retain(is_wanted);
    let left_out =
        |reported: &Reported| candidates.iter().filter(|it| !reported.sites.contains_key(&it.key())).cloned().collect();
    let mut audited = audit(query, session, target, left_out(&reported)).await?;
    let has_loaded_more = session.map(|it| it.loads_begun()) != loads_begun;
    // Opening the files that the server had missed can show it more, such as uses without the name.
    if audited.has_asked && !audited.confirmed.is_empty() || has_loaded_more {
        reported = ask(query, session, target, wanted).await?;
        audited = audit(query, session, target, left_out(&reported)).await?;
    }
    let Audit { confirmed, doubted, .. } = audited;
    reported.sites.extend(confirmed.into_iter().map(|site| (site.key(), site)));
    if let Some(session) = session {
        if doubted.iter().any(|(_, doubt)| *doubt == Doubt::Unresolved) && !session.warnings().is_empty() {
            coverage.add(Gap::LoadWarnings);
        }
        note_ignored_aliases(query, target, &reported, coverage);
        note_blind_spots(query, session, target, reported.sites.is_empty(), coverage);
    }
    let confirmed = reported.sites.into_values().filter(is_wanted).collect();
    Ok(References { confirmed, elsewhere: reported.elsewhere.into_iter().collect(), unverified: doubted })
}

pub(crate) async fn mentions_of(query: &Query, target: &Target) -> Result<(Vec<Site>, Coverage), RequestError> {
    let target = target.clone();
    let find = move |query: &Query| {
        let mut coverage = Coverage::complete();
        Ok((mentions(query, &target, &mut coverage), coverage))
    };
    Ok(query.blocking(find).await?)
}

#[derive(Default)]
struct Reported {
    /// By place, which also merges the repeats that come from each target framework.
    sites: BTreeMap<(RelPath, u32), Site>,
    elsewhere: BTreeSet<(String, u32)>,
}

async fn ask(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    wanted: Uses,
) -> Result<Reported, RequestError> {
    let Some(session) = session.cloned() else { return Ok(Reported::default()) };
    let (document, offset) = target.loaded_name(&query.workspace);
    let callers = match wanted {
        Uses::InCode => query.in_time(session.relatives(Relation::Callers, document, offset)).await?,
        Uses::All => None,
    };
    let locations = match callers {
        Some(callers) => callers.into_iter().flat_map(|caller| caller.calls).collect(),
        None => query.in_time(session.references(document, offset)).await?,
    };
    let name = target.symbol().name.clone();
    Ok(query.blocking(move |query| locate(query, &session, &name, locations)).await?)
}

fn locate(query: &Query, session: &Session, name: &str, mut locations: Vec<Location>) -> Result<Reported> {
    let index = &query.workspace.index;
    let mut reported = Reported::default();
    locations.sort_by(|a, b| a.target.cmp(&b.target));
    for group in locations.chunk_by(|a, b| a.target == b.target) {
        query.cancelled.check()?;
        let document = match &group[0].target {
            // The server has not noticed yet.
            Where::File(path) if index.was_deleted(path) => continue,
            Where::File(path) if !path.is_outside() || index.contains(path) => index.read(path).ok(),
            _ => None,
        };
        let Some(document) = document else {
            reported.elsewhere.extend(group.iter().map(|it| (external_path(index, &it.target), it.line())));
            continue;
        };
        let text = document.source.text();
        for span in session.spans(&document.source, group).into_iter().flatten() {
            // A range around a qualified name, or a call, stands for the name in it.
            let named = words::find_whole(span.of(text), name, &[]).next().map(|at| span.start + at as u32);
            let span = Span { start: named.unwrap_or(span.start), ..span };
            if starts_token(text, span.start)
                && !is_declaration(&document, span)
                && aliased_name(&document, span.start).is_none()
            {
                let site = Site::at(&document, span.start);
                reported.sites.insert(site.key(), site);
            }
        }
    }
    Ok(reported)
}

/// A place in the middle of a word, or in a gap, is for another version of the text. If it was
/// meant for a real use, the audit finds that use.
fn starts_token(text: &str, offset: u32) -> bool {
    let Some((before, after)) = text.split_at_checked(offset as usize) else { return false };
    let is_inside_word = before.ends_with(words::is_word_char) && after.starts_with(words::is_word_char);
    !is_inside_word && after.starts_with(|c: char| !c.is_whitespace())
}

/// An ignored file is not audited, and some servers do not follow an alias by themselves.
fn note_ignored_aliases(query: &Query, target: &Target, reported: &Reported, coverage: &mut Coverage) {
    let index = &query.workspace.index;
    for ((path, offset), _) in reported.sites.iter().filter(|((path, _), site)| site.is_import && !index.contains(path))
    {
        if let Some(alias) = index.read(path).ok().and_then(|it| alias_given(&it, *offset, &target.symbol().name)) {
            coverage.add(Gap::AliasInIgnoredFile { path: path.clone(), alias });
        }
    }
}

/// Notes the uses that hold no name, which the audit therefore cannot vouch for.
fn note_blind_spots(query: &Query, session: &Session, target: &Target, found_none: bool, coverage: &mut Coverage) {
    let scope = query.workspace.dotnet_scope();
    if found_none && !target.declarations.iter().any(|(document, _)| scope.loads(&document.file())) {
        coverage.add(Gap::DeclarationNotLoaded { scope: scope.summary.clone() });
    }
    if own_names(target).is_empty() {
        if !session.warnings().is_empty() {
            coverage.add(Gap::NamelessUsesWithLoadWarnings);
        } else if target.document().grammar.language_name() == "csharp" && scope.left_out > 0 {
            coverage.add(Gap::NamelessUsesWithProjectsLeftOut { count: scope.left_out });
        }
    }
}

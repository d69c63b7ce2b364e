//! The uses of one symbol: a server's answer, held against every place where the index has its name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_cache::syntax::Kind;
use symbridge_cache::text::{RelPath, Span, words};
use symbridge_servers::{Location, Server, ServerError, Session, Target as Where};
use tokio::time::timeout_at;

use super::audit::{self, Doubt, Verdict};
use super::coverage::Coverage;
use super::occurrences::{Site, is_declaration, occurrences};
use super::resolve::Target;
use super::{Query, explain};
use crate::error::Result;
use crate::render::plural;

/// A server may die under a request, and its successor too; a third time it is a crash loop.
const MAX_ATTEMPTS: usize = 3;

pub(crate) struct References {
    pub(crate) confirmed: Vec<Site>,
    /// Uses in text that is not a readable file of the project, such as generated code.
    pub(crate) elsewhere: Vec<(String, u32)>,
    /// Places with the name that may or may not mean the symbol.
    pub(crate) unverified: Vec<Site>,
    pub(crate) coverage: Coverage,
}

pub(crate) async fn references(query: &Query, target: &Target) -> Result<References> {
    let language = query.workspace.language_of(&target.document().path).unwrap_or_default();
    let (names, wanted) = (audited_names(target), language.clone());
    let by_name = query.blocking(move |query| {
        let mut coverage = Coverage::complete();
        let includes = |path: &RelPath| query.workspace.language_of(path).as_ref() == Some(&wanted);
        Ok((occurrences(query, &names, includes, &mut coverage), coverage))
    });
    let (candidates, mut coverage) = by_name.await?;
    let mut failure = String::new();
    for _ in 0..MAX_ATTEMPTS {
        let server = match query.workspace.server(&language) {
            Ok(server) => server,
            Err(error) => {
                failure = error.message;
                break;
            }
        };
        match ask(query, &server, target, &candidates, coverage.clone()).await? {
            Ok(references) => return Ok(references),
            Err(error) => {
                failure = explain(&server, &error);
                if !matches!(error, ServerError::Stopped) {
                    break;
                }
            }
        }
    }
    coverage.lacks(failure);
    Ok(References { confirmed: Vec::new(), elsewhere: Vec::new(), unverified: candidates, coverage })
}

/// The words by which code can mean `target`. Operators and the like have none.
fn audited_names(target: &Target) -> Vec<String> {
    let (symbol, document) = (target.symbol(), target.document());
    let is_spelt_out = symbol.kind != Kind::Operator
        && words::words(&symbol.name).next().is_some()
        && !(document.grammar.language() == "csharp" && matches!(&*symbol.name, "this" | "extension"));
    let mut names: Vec<String> = is_spelt_out.then(|| symbol.name.to_string()).into_iter().collect();
    let owner = target.owner().filter(|_| symbol.kind == Kind::Constructor);
    names.extend(owner.map(|owner| owner.name.to_string()));
    // `[Audited]` means `AuditedAttribute`.
    if document.grammar.language() == "csharp" && matches!(symbol.kind, Kind::Class | Kind::Constructor) {
        names.extend(symbol.name.strip_suffix("Attribute").filter(|short| !short.is_empty()).map(str::to_owned));
    }
    names.dedup();
    names
}

async fn ask(
    query: &Query,
    server: &Server,
    target: &Target,
    candidates: &[Site],
    mut coverage: Coverage,
) -> Result<Result<References, ServerError>> {
    let session = match query.session(server).await {
        Ok(session) => session,
        Err(error) => return Ok(Err(error)),
    };
    let mut reported = Reported::default();
    let mut verdicts = Vec::new();
    // Opening the files that the server had missed can show it more, such as uses under an alias.
    for _ in 0..2 {
        reported = match request(query, &session, target).await {
            Ok(locations) => locate(query, &session, target, locations).await?,
            Err(error) => return Ok(Err(error)),
        };
        let doubtful: Vec<Site> =
            candidates.iter().filter(|site| !reported.sites.contains_key(&site.key())).cloned().collect();
        let audit = match audit::audit(query, &session, target, doubtful).await? {
            Ok(audit) => audit,
            Err(error) => return Ok(Err(error)),
        };
        verdicts = audit.verdicts;
        if !audit.has_asked || !verdicts.iter().any(|(_, verdict)| *verdict == Verdict::Same) {
            break;
        }
    }
    let (mut unverified, mut doubts) = (Vec::new(), BTreeMap::<Doubt, usize>::new());
    for (site, verdict) in verdicts {
        match verdict {
            Verdict::Same => drop(reported.sites.insert(site.key(), site)),
            Verdict::Other => {}
            Verdict::Unknown(doubt) => {
                *doubts.entry(doubt).or_default() += 1;
                unverified.push(site);
            }
        }
    }
    doubts.into_iter().for_each(|(doubt, count)| coverage.lacks(doubt.describe(count)));
    note_blind_spots(query, &session, target, &reported, &mut coverage);
    let (confirmed, elsewhere) = (reported.sites.into_values().collect(), reported.elsewhere.into_iter().collect());
    Ok(Ok(References { confirmed, elsewhere, unverified, coverage }))
}

async fn request(query: &Query, session: &Session, target: &Target) -> Result<Vec<Location>, ServerError> {
    let scope = query.workspace.dotnet_scope();
    // Any part of a partial type will do, but it has to be a loaded one.
    let loaded = target.declarations.iter().find(|(document, _)| scope.covers(&document.path));
    let (document, id) = loaded.unwrap_or(&target.declarations[0]);
    let started = tokio::time::Instant::now();
    let request = session.references(document, document.outline.symbols[*id].name_span.start);
    let timed_out =
        |_| Err(ServerError::TimedOut { method: "textDocument/references".into(), after: started.elapsed() });
    timeout_at(query.server_deadline(), request).await.unwrap_or_else(timed_out)
}

#[derive(Default)]
struct Reported {
    /// By place, which also merges the repeats that come from each target framework.
    sites: BTreeMap<(RelPath, u32), Site>,
    elsewhere: BTreeSet<(String, u32)>,
}

async fn locate(
    query: &Query,
    session: &Arc<Session>,
    target: &Target,
    mut locations: Vec<Location>,
) -> Result<Reported> {
    let (session, name) = (session.clone(), target.symbol().name.clone());
    query
        .blocking(move |query| {
            let index = &query.workspace.index;
            let mut reported = Reported::default();
            locations.sort_by(|a, b| a.target.cmp(&b.target));
            for group in locations.chunk_by(|a, b| a.target == b.target) {
                let document = match &group[0].target {
                    Where::File(path) if !path.is_outside() || index.contains(path) => index.read(path).ok(),
                    _ => None,
                };
                let Some(document) = document else {
                    let shown = match &group[0].target {
                        // The server has not noticed a deletion yet.
                        Where::File(path) if !path.under(index.root()).exists() => continue,
                        Where::File(path) => path.to_string(),
                        Where::Virtual(uri) => uri.split('?').next().unwrap_or_default().to_owned(),
                    };
                    reported.elsewhere.extend(group.iter().map(|location| (shown.clone(), location.line())));
                    continue;
                };
                let text = document.source.text();
                for span in session.spans(&document.source, group).into_iter().flatten() {
                    // A range around a qualified name, or a call, stands for the name in it.
                    let named = words::find_whole(span.of(text), &name, &[]).next().map(|at| span.start + at as u32);
                    let span = Span { start: named.unwrap_or(span.start), ..span };
                    if starts_token(text, span.start) && !is_declaration(&document, span) {
                        let site = Site::at(&document, span.start);
                        reported.sites.insert(site.key(), site);
                    }
                }
            }
            Ok(reported)
        })
        .await
}

/// A place in the middle of a word, or in a gap, is for another version of the text. If it was
/// meant for a real use, the audit finds that use.
fn starts_token(text: &str, offset: u32) -> bool {
    let Some((before, after)) = text.split_at_checked(offset as usize) else { return false };
    let is_inside_word = before.ends_with(words::is_word_char) && after.starts_with(words::is_word_char);
    !is_inside_word && after.starts_with(|c: char| !c.is_whitespace())
}

/// Notes the uses that hold no name, which the audit therefore cannot vouch for.
fn note_blind_spots(query: &Query, session: &Session, target: &Target, reported: &Reported, coverage: &mut Coverage) {
    let scope = query.workspace.dotnet_scope();
    let is_csharp = target.document().grammar.language() == "csharp";
    if is_csharp
        && !target.declarations.iter().any(|(document, _)| scope.covers(&document.path))
        && reported.sites.is_empty()
    {
        coverage.lacks(format!("its file is outside the loaded projects, {}", scope.summary));
    }
    if audited_names(target).is_empty() {
        if !session.warnings().is_empty() {
            coverage.lacks("its uses hold no name to check by, and the server loaded with warnings");
        } else if is_csharp && scope.left_out > 0 {
            coverage.lacks(format!(
                "its uses hold no name to check by, and the solution leaves out {}",
                plural(scope.left_out, "project")
            ));
        }
    }
}

//! What a name at a place stands for, in the project or outside it.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{self, SymbolId};
use symbridge_cache::text::{RelPath, Source, Span, any_holds, words};
use symbridge_servers::{Location, Session, Target as Where};
use symbridge_workspace::{Place, Query, RequestError};

use crate::binding::{Definition, external_path};
use crate::cross_check::resolve_all;
use crate::name_path::NamePath;
use crate::occurrences::{Site, occurrences};
use crate::resolve::Target;

/// How many uses of a library's name are tried before giving up.
const MAX_TRIED_USES: usize = 12;
/// The index has the answer already, so a busy server is not waited for.
const HOVER_PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

pub struct NameInfo {
    pub subject: Subject,
    pub hover: Option<String>,
}

pub enum Subject {
    Symbol(Target),
    /// A parameter or a local variable.
    Local(Site),
    External {
        place: String,
        line: u32,
        declaration: Option<(Document, SymbolId)>,
    },
    /// The server describes it, but knows no place for it: a keyword type, a namespace.
    NoLocation,
}

/// The name at `line` and `column`, both counted from 1. Without a column it is `wanted`, or the
/// name that the line declares, or its only name.
pub fn name_on_line(document: &Document, line: u32, column: Option<u32>, wanted: Option<&str>) -> Result<Span> {
    let (path, text, outline) = (&document.path, document.source.text(), &document.outline);
    let whole =
        document.source.lines().span_of(line - 1, text).filter(|_| line <= outline.line_count).ok_or_else(|| {
            Code::InvalidArgument.error(format!("{path} has no line {line}. Give one from 1 to {}", outline.line_count))
        })?;
    let in_file = |it: Span| Span { start: whole.start + it.start, end: whole.start + it.end };
    let is_name =
        |it: &Span| !any_holds(&outline.prose, it.start) && !it.of(text).starts_with(|c: char| c.is_ascii_digit());
    let names: Vec<Span> = words::word_spans(whole.of(text)).map(in_file).filter(is_name).collect();
    let column_of = |offset: u32| Span { start: whole.start, end: offset }.of(text).chars().count() as u32 + 1;
    let chosen = match (column, wanted) {
        // A cursor just after a name is on it too.
        (Some(column), _) => names.iter().find(|it| (column_of(it.start)..=column_of(it.end)).contains(&column)),
        (None, Some(wanted)) => names.iter().find(|it| it.of(text) == wanted),
        (None, None) => names.iter().find(|it| names.len() == 1 || outline.declared_at(it.start).is_some()),
    };
    chosen.copied().ok_or_else(|| {
        let columns: Vec<String> = names.iter().map(|it| format!("{} {}", it.of(text), column_of(it.start))).collect();
        let choices = symbridge_base::phrases::listed(&columns, 30);
        match (names.is_empty(), column.is_some() || wanted.is_some()) {
            (true, _) => Code::NotFound.error(format!("line {line} of {path} holds no name. Give a line of code")),
            (false, true) => Code::NotFound
                .error(format!("that name is not on line {line} of {path}. Give one of these columns: {choices}")),
            (false, false) => Code::Ambiguous
                .error(format!("line {line} of {path} holds several names. Give one of these columns: {choices}")),
        }
    })
}

/// What the server makes of the name at `site`; `None` if it cannot resolve it. The inner error is
/// for a server that gave no answer.
pub async fn describe_name(query: &Query, site: &Site) -> Result<Result<Option<NameInfo>>> {
    let language = query.workspace.language_of(&site.file.path).unwrap_or_default();
    query.with_server(&language, |session| async move { describe(query, &session, site).await }).await
}

/// The places in `place` that use the last name of `pattern`, those that spell out more of it first.
pub fn uses_of_name(query: &Query, pattern: &NamePath, place: &Place) -> Vec<Site> {
    let includes = |path: &RelPath| {
        place.path.holds(path) && query.workspace.index.grammar_of(path).is_some_and(|it| it.can_parse())
    };
    let mut sites = occurrences(query, pattern.leaf_name(), includes, &mut Coverage::syntax());
    let owner = pattern.context().last().map(|owner| format!("{owner}."));
    sites.truncate(100 * MAX_TRIED_USES);
    sites.sort_by_cached_key(|site| {
        let follows = |owner: &String| {
            query
                .workspace
                .document(&site.file)
                .is_ok_and(|it| it.source.text()[..site.offset as usize].ends_with(owner))
        };
        (!owner.as_ref().is_some_and(follows), site.is_import)
    });
    sites.truncate(MAX_TRIED_USES);
    sites
}

/// The first of `uses` that means something outside the project which fits `pattern`.
pub async fn external_symbol(
    query: &Query,
    pattern: &NamePath,
    uses: Vec<Site>,
) -> Result<Result<Option<(Site, NameInfo)>>> {
    for site in uses {
        let meant = match describe_name(query, &site).await? {
            Ok(meant) => meant,
            Err(why) => return Ok(Err(why)),
        };
        let Some(NameInfo { subject: Subject::External { place, declaration, .. }, hover }) = &meant else { continue };
        let path = declaration.as_ref().map(|(document, id)| super::name_path::print_whole(&document.outline, *id));
        let said = format!("{place} {} {}", path.unwrap_or_default(), hover.as_deref().unwrap_or_default());
        if pattern.context().last().is_none_or(|owner| words::words(&said).any(|word| word == *owner)) {
            return Ok(Ok(meant.map(|meant| (site, meant))));
        }
    }
    Ok(Ok(None))
}

/// The server's view of a declaration, such as an inferred type, if it is ready anyway.
pub async fn hover_if_ready(query: &Query, target: &Target) -> Option<String> {
    let server = query.workspace.supervisor.existing(&query.workspace.language_of(&target.document().path)?)?;
    let (document, offset) = target.loaded_name(&query.workspace);
    let hover = async { server.ready_when_loaded().await.ok()?.hover(document, offset).await.ok()? };
    if server.is_ready() { tokio::time::timeout(HOVER_PATIENCE, hover).await.ok()? } else { None }
}

async fn describe(query: &Query, session: &Arc<Session>, site: &Site) -> Result<Option<NameInfo>, RequestError> {
    if !session.reads(&site.file.path) {
        return Ok(None);
    }
    let document = query.workspace.document(&site.file)?;
    let (mut meanings, _) = resolve_all(query, Some(session), std::slice::from_ref(site)).await?;
    let hover = query.in_time(session.hover(&document, site.offset)).await?;
    let subject = match meanings.pop().and_then(|meaning| meaning.ok()?.into_iter().next()) {
        Some(Definition::Project(site)) if site.is_declaration => {
            Subject::Symbol(query.blocking(move |query| Target::around(query, &site)).await?)
        }
        Some(Definition::Project(site)) => Subject::Local(site),
        Some(Definition::External(location)) => foreign(query, session, &document, location).await?,
        // Servers hover over what they cannot resolve too, with `any` or `Unknown`.
        None if hover.as_ref().is_some_and(|it| !words::words(it).any(|word| matches!(word, "any" | "Unknown"))) => {
            Subject::NoLocation
        }
        None | Some(Definition::NotCode) => return Ok(None),
    };
    Ok(Some(NameInfo { subject, hover }))
}

async fn foreign(
    query: &Query,
    session: &Arc<Session>,
    asked: &Document,
    location: Location,
) -> Result<Subject, RequestError> {
    let virtual_text = match &location.target {
        Where::Virtual(uri) => query.in_time(session.virtual_text(uri)).await?,
        Where::File(_) => None,
    };
    let (session, asked_grammar) = (session.clone(), asked.grammar);
    let read = move |query: &Query| {
        let index = &query.workspace.index;
        let place = external_path(index, &location.target);
        let document = match &location.target {
            Where::File(path) => index.read(path).ok(),
            Where::Virtual(_) => virtual_text.map(Source::new).map(|source| Document {
                path: RelPath::root(),
                grammar: asked_grammar,
                outline: Arc::new(syntax::outline(asked_grammar, &source)),
                source: Arc::new(source),
            }),
        };
        let declaration = document.and_then(|document| {
            let offset = session.spans(&document.source, [&location]).pop()??.start;
            let id = document.outline.declared_at(offset).or_else(|| {
                document.outline.enclosing(offset).filter(|&id| document.outline.symbols[id].extent.start == offset)
            })?;
            Some((document, id))
        });
        Ok(Subject::External { place, line: location.line(), declaration })
    };
    Ok(query.blocking(read).await?)
}

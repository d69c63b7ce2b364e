//! This module says what the name at a place stands for, in the project or outside it.
//!
//! A *hover* is the description of a name that a server gives an editor to show under the pointer.

use std::sync::Arc;
use std::time::Duration;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{self, Grammar, SymbolId};
use symbridge_cache::text::{RelPath, Source, Span, any_holds, words};
use symbridge_servers::{Location, Session, Target as LocationTarget};
use symbridge_workspace::{Place, Query, RequestError};

use crate::binding::{Definition, external_path, offset_of};
use crate::cross_check::checked_bindings;
use crate::name_path::{NamePath, print_whole};
use crate::occurrences::{Site, occurrences};
use crate::resolve::Target;
use crate::semantics::Semantics;

/// How many uses of a library's name are tried before giving up.
const MAX_TRIED_USES: usize = 12;
/// How many uses are ranked in order to choose the ones to try.
const MAX_RANKED_USES: usize = 100 * MAX_TRIED_USES;
const MAX_LISTED_COLUMNS: usize = 30;
/// A hover only adds to what the index has said of a declaration, so a busy server is not waited for.
const HOVER_TIMEOUT: Duration = Duration::from_secs(1);
/// A server has a hover even for a name that it cannot resolve. That hover gives one of these as the type.
const UNRESOLVED_TYPES: [&str; 2] = ["any", "Unknown"];

/// What a name stands for, with the server's description of it.
pub struct NameInfo {
    pub subject: Subject,
    pub hover: Option<String>,
}

/// What a name stands for.
pub enum Subject {
    /// A symbol of the project.
    Symbol(Target),
    /// A parameter or a local variable.
    Local(Site),
    /// Something that is declared outside the project.
    External {
        /// The file or URI that declares it.
        place: String,
        line: u32,
        /// Its declaration, if that text can be read and outlined.
        declaration: Option<(Document, SymbolId)>,
    },
    /// The server describes it, but knows no place for it, as with a keyword type or a namespace.
    NoLocation,
}

/// Finds the name at `line` and `column`, which are both counted from 1.
///
/// Without a column it is the name `wanted`. Without either, it is the name that the line declares, or its only name.
pub fn name_on_line(document: &Document, line: u32, column: Option<u32>, wanted: Option<&str>) -> Result<Span> {
    let code = CodeLine::of(document, line)?;
    let text = document.source.text();
    let mut names = code.names.iter();
    let chosen = match (column, wanted) {
        // A cursor just after a name is on it too.
        (Some(column), _) => {
            names.find(|name| (code.column_of(name.start)..=code.column_of(name.end)).contains(&column))
        }
        (None, Some(wanted)) => names.find(|name| name.of(text) == wanted),
        (None, None) if code.names.len() == 1 => names.next(),
        (None, None) => names.find(|name| document.outline.declared_at(name.start).is_some()),
    };
    if let Some(&name) = chosen {
        return Ok(name);
    }

    let path = &document.path;
    if code.names.is_empty() {
        Err(Code::NotFound.error(format!("line {line} of {path} holds no name. Give a line of code")))
    } else if column.is_some() || wanted.is_some() {
        Err(code.error_with_columns(Code::NotFound, &format!("that name is not on line {line} of {path}")))
    } else {
        Err(code.error_with_columns(Code::Ambiguous, &format!("line {line} of {path} holds several names")))
    }
}

/// One line of a document, with the names on it that are not in a comment or a string.
struct CodeLine<'a> {
    /// The text of the whole document, which all offsets refer to.
    text: &'a str,
    /// The offset at which the line begins.
    start: u32,
    names: Vec<Span>,
}

impl<'a> CodeLine<'a> {
    /// `line` is counted from 1.
    fn of(document: &'a Document, line: u32) -> Result<Self> {
        let text = document.source.text();
        let line_count = document.outline.line_count;
        let span =
            if (1..=line_count).contains(&line) { document.source.lines().span_of(line - 1, text) } else { None };
        let Some(span) = span else {
            let message = format!("{} has no line {line}. Give one from 1 to {line_count}", document.path);
            return Err(Code::InvalidArgument.error(message));
        };

        let mut names = Vec::new();
        for word in words::word_spans(span.of(text)) {
            let word = Span { start: span.start + word.start, end: span.start + word.end };
            let is_number = word.of(text).starts_with(|c: char| c.is_ascii_digit());
            if !is_number && !any_holds(&document.outline.prose, word.start) {
                names.push(word);
            }
        }
        Ok(Self { text, start: span.start, names })
    }

    /// Columns are counted in characters, from 1.
    fn column_of(&self, offset: u32) -> u32 {
        Span { start: self.start, end: offset }.of(self.text).chars().count() as u32 + 1
    }

    /// Makes an error that states `problem`, and lists each name of the line with its column.
    fn error_with_columns(&self, code: Code, problem: &str) -> Error {
        let with_column = |name: &Span| format!("{} {}", name.of(self.text), self.column_of(name.start));
        let columns: Vec<String> = self.names.iter().map(with_column).collect();
        code.error(format!("{problem}. Give one of these columns: {}", listed(&columns, MAX_LISTED_COLUMNS)))
    }
}

/// Asks the server what the name at `site` stands for. The answer is `None` if it cannot resolve the name.
///
/// The inner error is for a server that gave no answer.
pub async fn describe_name(query: &Query, site: &Site) -> Result<Result<Option<NameInfo>>> {
    let language = query.workspace.language_of(&site.file.path).unwrap_or_default();
    query.with_server(&language, |session| async move { ask_server(query, &session, site).await }).await
}

/// Lists a few places in `place` that use the last name of `pattern`, to ask a server about. Blocks.
///
/// A library's symbol has no declaration in the index, so a server can be asked about it only at a use. For the pattern
/// `File/Open`, the uses that read `File.Open` come first, and imports come after other code.
pub fn uses_of_name(query: &Query, pattern: &NamePath, place: &Place) -> Vec<Site> {
    let index = &query.workspace.index;
    let includes =
        |path: &RelPath| place.path.holds(path) && index.grammar_of(path).is_some_and(|grammar| grammar.can_parse());
    let mut sites = occurrences(query, pattern.leaf_name(), includes, &mut Coverage::syntax());
    sites.truncate(MAX_RANKED_USES);

    let qualifier = pattern.context().last().map(|owner| format!("{owner}."));
    sites.sort_by_cached_key(|site| {
        let is_qualified = qualifier.as_ref().is_some_and(|qualifier| follows(query, site, qualifier));
        (!is_qualified, site.is_import)
    });
    sites.truncate(MAX_TRIED_USES);
    sites
}

/// Whether the text just before `site` is `prefix`.
fn follows(query: &Query, site: &Site, prefix: &str) -> bool {
    let Ok(document) = query.workspace.document(&site.file) else { return false };
    document.source.text()[..site.offset as usize].ends_with(prefix)
}

/// Finds the first of `uses` that means something outside the project which fits `pattern`.
///
/// The inner error is for a server that gave no answer.
pub async fn external_symbol(
    query: &Query,
    pattern: &NamePath,
    uses: Vec<Site>,
) -> Result<Result<Option<(Site, NameInfo)>>> {
    for site in uses {
        match describe_name(query, &site).await? {
            Ok(Some(info)) if is_external_match(&info, pattern) => return Ok(Ok(Some((site, info)))),
            Ok(_) => {}
            Err(no_answer) => return Ok(Err(no_answer)),
        }
    }
    Ok(Ok(None))
}

/// Whether `info` describes something outside the project that fits `pattern`. For `File/Open`, the word `File` must be
/// in its file's path, its name path or its hover.
fn is_external_match(info: &NameInfo, pattern: &NamePath) -> bool {
    let Subject::External { place, declaration, .. } = &info.subject else { return false };
    let Some(owner) = pattern.context().pop() else { return true };
    let has_owner = |text: &str| words::words(text).any(|word| word == owner);
    has_owner(place)
        || declaration.as_ref().is_some_and(|(document, id)| has_owner(&print_whole(&document.outline, *id)))
        || info.hover.as_deref().is_some_and(has_owner)
}

/// Returns the server's view of a declaration, such as an inferred type, if the server is ready anyway.
pub async fn hover_if_ready(query: &Query, target: &Target) -> Option<String> {
    let language = query.workspace.language_of(&target.document().path)?;
    let server = query.workspace.supervisor.existing(&language)?;
    if !server.is_ready() {
        return None;
    }
    let (document, offset) = target.loaded_name(&query.workspace);
    let hover = async {
        let session = server.ready_when_loaded().await.ok()?;
        session.hover(document, offset).await.ok()?
    };
    tokio::time::timeout(HOVER_TIMEOUT, hover).await.ok()?
}

/// Asks `session` for the definition and the hover of the name at `site`.
async fn ask_server(query: &Query, session: &Arc<Session>, site: &Site) -> Result<Option<NameInfo>, RequestError> {
    if !session.reads(&site.file.path) {
        return Ok(None);
    }
    let document = query.workspace.document(&site.file)?;
    let mut checked = checked_bindings(query, Some(&Semantics::of_server(session)), std::slice::from_ref(site)).await?;
    let definition = match checked.bindings.pop() {
        Some(Ok(binding)) => binding.into_iter().next(),
        _ => None,
    };
    let hover = query.in_time(session.hover(&document, site.offset)).await?;

    let subject = match definition {
        Some(Definition::Project(site)) if site.is_declaration => {
            Subject::Symbol(query.blocking(move |query| Target::around(query, &site)).await?)
        }
        Some(Definition::Project(site)) => Subject::Local(site),
        Some(Definition::External(location)) => external_subject(query, session, document.grammar, location).await?,
        None if hover.as_deref().is_some_and(is_resolved_hover) => Subject::NoLocation,
        None | Some(Definition::NotCode) => return Ok(None),
    };
    Ok(Some(NameInfo { subject, hover }))
}

/// Whether `hover` shows that the server has understood the name.
fn is_resolved_hover(hover: &str) -> bool {
    !words::words(hover).any(|word| UNRESOLVED_TYPES.contains(&word))
}

/// Reads the declaration at `location`. Text that only the server has, such as decompiled code, is read with `grammar`.
pub(crate) async fn external_subject(
    query: &Query,
    session: &Arc<Session>,
    grammar: Grammar,
    location: Location,
) -> Result<Subject, RequestError> {
    let virtual_text = match &location.target {
        LocationTarget::Virtual(uri) => query.in_time(session.virtual_text(uri)).await?,
        LocationTarget::File(_) => None,
    };
    let session = session.clone();
    let read = move |query: &Query| {
        let index = &query.workspace.index;
        let document = match &location.target {
            LocationTarget::File(path) => index.read(path).ok(),
            LocationTarget::Virtual(_) => virtual_text.map(|text| virtual_document(grammar, text)),
        };
        let declaration = document.and_then(|document| declaration_at(&session, document, &location));
        Ok(Subject::External { place: external_path(index, &location.target), line: location.line(), declaration })
    };
    Ok(query.blocking(read).await?)
}

/// Outlines a text that only the server has. It is no file of the project, so its path is a stand-in.
fn virtual_document(grammar: Grammar, text: String) -> Document {
    let source = Source::new(text);
    let outline = Arc::new(syntax::outline(grammar, &source));
    Document { path: RelPath::root(), grammar, outline, source: Arc::new(source) }
}

/// Finds the symbol whose name or whole declaration begins at `location`.
fn declaration_at(session: &Session, document: Document, location: &Location) -> Option<(Document, SymbolId)> {
    let offset = offset_of(session.launch(), &document, location)?;
    let outline = &document.outline;
    let id = match outline.declared_at(offset) {
        Some(id) => id,
        None => outline.enclosing(offset).filter(|&id| outline.symbols[id].extent.start == offset)?,
    };
    Some((document, id))
}

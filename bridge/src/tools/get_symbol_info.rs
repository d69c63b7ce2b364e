//! `get_symbol_info` says what a name means, given the name or its position.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::info::{
    self, NameInfo, describe_name, external_symbol, hover_if_ready, name_on_line, uses_of_name,
};
use symbridge_navigate::library::library_symbols;
use symbridge_navigate::library_probe::find_by_probe;
use symbridge_navigate::listing::Shortlist;
use symbridge_navigate::name_path::{NamePath, quoted_if_needed};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_servers::catalog::Dialect;
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Place, Query};

use super::common::{OneSymbol, one_symbol, outlined_place};
use super::declarations::{Hover, body_of, details_of};
use super::excerpts::ROOM_FOR_HEADINGS;
use super::library_matches::library_matches;
use super::paging::{LIST_BUDGET, SOURCE_BUDGET, char_budget};
use super::{Call, Effect, Set, Tool};
use crate::notes::annotations::Notes;
use crate::render::Answer;
use crate::render::symbols::definition_body;
use crate::results::code::{CodeLine, Declaration};
use crate::results::symbols::{
    Body, Definition, DetailedDeclaration, NameUse, OmittedBody, ShownBody, Subject, SymbolInfo,
};

pub(super) struct GetSymbolInfo;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Such as Class/Method. With line, the name on that line.
    #[serde(default)]
    name_path: String,
    /// With line, the file. With name_path alone, where to look.
    #[serde(default)]
    relative_path: String,
    /// Where the name stands.
    #[schemars(range(min = 1))]
    line: Option<u32>,
    /// Within the name.
    #[schemars(range(min = 1))]
    column: Option<u32>,
    /// Print its source.
    #[serde(default)]
    include_body: bool,
    /// Default 30000.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

impl Tool for GetSymbolInfo {
    const NAME: &str = "get_symbol_info";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Go to a definition, by name or position: signature, docs and bases. Also for library \
        and generated symbols, which grep cannot find.";

    type Arguments = Arguments;
    type Output = SymbolInfo;

    async fn call(call: Call, arguments: Arguments) -> Result<SymbolInfo> {
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        let has_only_name = arguments.column.is_none() && !arguments.name_path.trim().is_empty();
        match arguments.line {
            Some(line) if place.is_file => by_position(&query, &place, line, &arguments).await,
            None if has_only_name => by_name(&query, place, &arguments).await,
            _ => {
                let message = "no symbol is named. Give name_path, or a file as relative_path with line";
                Err(Code::InvalidArgument.error(message))
            }
        }
    }
}

async fn by_name(query: &Query, place: Place, arguments: &Arguments) -> Result<SymbolInfo> {
    let name_path = arguments.name_path.clone();
    let within = place.clone();
    match query.blocking(move |query| one_symbol(query, &name_path, &within)).await {
        Ok(target) => describe_declared(query, target, arguments).await,
        Err(error) if error.code == Code::NotFound => outside_project(query, place, arguments, error).await,
        Err(error) => Err(error),
    }
}

/// Looks further for a name that the project does not declare: among the libraries, or else at a place that uses it.
async fn outside_project(query: &Query, place: Place, arguments: &Arguments, not_found: Error) -> Result<SymbolInfo> {
    let pattern = NamePath::read(&arguments.name_path)?;
    let wanted = pattern.clone();
    let within = place.clone();
    let uses = query.blocking(move |query| Ok(uses_of_name(query, &wanted, &within))).await?;

    if can_search_libraries(query, &uses) {
        match library_symbols(query, &pattern).await? {
            // No library has it by that name, but a server may still know it at one of its uses, below.
            Ok(symbols) if symbols.is_empty() => {}
            Ok(symbols) => {
                let budget = char_budget(arguments.max_answer_chars, LIST_BUDGET);
                return Ok(SymbolInfo::Library(library_matches(arguments.name_path.trim(), &symbols, budget)));
            }
            // The server gave no answer. Nothing shows that a name without uses exists, so it stays "not found".
            Err(why) if uses.is_empty() => {
                let message = format!("{}\nLibraries were not searched: {}", not_found.message, why.message);
                return Err(not_found.code.error(message));
            }
            Err(why) => return Err(needs_server(&pattern, arguments, &why)),
        }
    }

    // Here and above, `?` passes on a failure of the call itself. The `Err` that is matched is for a server that gave
    // no answer.
    match external_symbol(query, &pattern, uses).await? {
        Ok(Some((site, meaning))) => {
            let name = pattern.leaf_name().to_owned();
            let name_use = NameUse { name, path: site.file.path.clone(), line: site.line + 1, is_example: true };
            describe(query, &meaning, Some(name_use), arguments)
        }
        Ok(None) => in_installed_packages(query, &place, arguments, not_found).await,
        Err(why) => Err(needs_server(&pattern, arguments, &why)),
    }
}

/// Looks for a name that the project neither declares nor uses.
async fn in_installed_packages(
    query: &Query,
    place: &Place,
    arguments: &Arguments,
    not_found: Error,
) -> Result<SymbolInfo> {
    match find_by_probe(query, &arguments.name_path, place).await? {
        Ok(Some(meaning)) => describe(query, &meaning, None, arguments),
        Ok(None) => Err(not_found),
        Err(why) => {
            Err(not_found.code.error(format!("{}\nLibraries were not searched: {}", not_found.message, why.message)))
        }
    }
}

/// Whether the libraries can be searched for a name that the project does not declare, but uses at the places `uses`.
///
/// Only the built-in C# server can search them, so it has to be the server in use, and the name has to be one of C#.
/// The file of the first use tells the name's language. If there is no use, it is enough that the project needs C#.
fn can_search_libraries(query: &Query, uses: &[Site]) -> bool {
    let languages = match uses.first() {
        Some(site) => vec![site.file.grammar.language_name().to_owned()],
        None => query.workspace.needed_languages(),
    };
    let Some(language) = languages.iter().find(|language| uses_msbuild(language)) else { return false };
    let Ok(server) = query.workspace.server(language, &query.client_env) else { return false };
    server.launch().installed.spec.dialect == Dialect::BuiltIn
}

fn needs_server(pattern: &NamePath, arguments: &Arguments, why: &Error) -> Error {
    why.code.error(format!(
        "the project uses {} but declares no {}, and only a server can look further: {}",
        pattern.leaf_name(),
        arguments.name_path,
        why.message
    ))
}

async fn by_position(query: &Query, place: &Place, line: u32, arguments: &Arguments) -> Result<SymbolInfo> {
    let wanted = match arguments.name_path.trim() {
        "" => None,
        name_path => Some(NamePath::read(name_path)?),
    };
    let document = query.workspace.read(&place.path)?;
    let span = name_on_line(&document, line, arguments.column, wanted.as_ref().map(NamePath::leaf_name))?;
    let site = Site::at(&document, span.start);
    if site.is_declaration {
        let target = query.blocking(move |query| Target::around(query, &site)).await?;
        return describe_declared(query, target, arguments).await;
    }

    let name = span.of(document.source.text()).to_owned();
    let name_use = NameUse { name, path: place.path.clone(), line, is_example: false };
    let gap = match describe_name(query, &site).await? {
        Ok(Some(meaning)) => return describe(query, &meaning, Some(name_use), arguments),
        Ok(None) => Gap::UnresolvedName,
        Err(error) => Gap::NoServerAnswer { error },
    };
    query.blocking(move |query| candidates(query, name_use, gap)).await
}

/// Lists the declarations that have the name, since `gap` keeps a server from saying which is meant.
fn candidates(query: &Query, name_use: NameUse, gap: Gap) -> Result<SymbolInfo> {
    let pattern = NamePath::read(&quoted_if_needed(&name_use.name))?;
    let found = find(query, &pattern, &Place::everywhere(), &KindFilter::default())?;
    let mut coverage = Coverage::complete();
    coverage.add(gap);
    Ok(SymbolInfo::Candidates { name_use, coverage, declarations: Shortlist::of(&query.workspace, &found.matches)? })
}

/// Describes a declaration of the project. It waits for no server.
async fn describe_declared(query: &Query, target: Target, arguments: &Arguments) -> Result<SymbolInfo> {
    let hover = if has_inferred_type(&target) { hover_if_ready(query, &target).await } else { None };
    describe(query, &NameInfo { subject: info::Subject::Symbol(target), hover }, None, arguments)
}

/// Whether a server may know more of the type than the signature says.
fn has_inferred_type(target: &Target) -> bool {
    let symbol = target.symbol();
    !symbol.kind.has_members() && (target.language().navigation.has_inferred_type)(symbol)
}

/// Describes `meaning`, which a server has given for `name_use`, or the index if there is none.
fn describe(query: &Query, meaning: &NameInfo, name_use: Option<NameUse>, arguments: &Arguments) -> Result<SymbolInfo> {
    let parts = parts_of(&meaning.subject);
    let hover = Hover::parse(meaning.hover.as_deref().unwrap_or_default());
    // The server's hover only fills in what the declarations do not say: the type of `var total = 1`, or the type and
    // documentation of something that has no declaration to show, such as a local variable.
    let lacks_type = match &meaning.subject {
        info::Subject::Symbol(target) => has_inferred_type(target),
        _ => parts.is_empty(),
    };
    let lacks_doc = parts.iter().all(|part| part.document.outline.symbols[part.id].doc.is_none());
    let notes = match parts.first() {
        Some(part) => Notes::load(&query.workspace).attached_to(query.workspace.root(), part.document, part.id),
        None => Vec::new(),
    };

    let mut definition = Definition {
        // A declaration of the project that the call has named itself is found in the index. All else is a server's word.
        coverage: if name_use.is_some() || !matches!(meaning.subject, info::Subject::Symbol(_)) {
            Coverage::complete()
        } else {
            Coverage::syntax()
        },
        name_use,
        subject: subject_of(query, &meaning.subject)?,
        declarations: parts.iter().map(Part::declaration).collect(),
        inferred_type: if lacks_type { hover.code } else { None },
        doc: if lacks_doc { hover.prose } else { None },
        notes,
        bodies: Vec::new(),
    };
    if arguments.include_body {
        let budget = char_budget(arguments.max_answer_chars, SOURCE_BUDGET);
        definition.bodies = fitting_bodies(&parts, definition.text().chars().count(), budget);
    }
    Ok(SymbolInfo::Definition(Box::new(definition)))
}

fn subject_of(query: &Query, subject: &info::Subject) -> Result<Subject> {
    Ok(match subject {
        info::Subject::Symbol(_) => Subject::Symbol,
        info::Subject::External { declaration: Some(_), .. } => Subject::ExternalSymbol,
        info::Subject::External { place, line, .. } => Subject::ExternalLine { path: place.clone(), line: *line },
        info::Subject::Local(site) => Subject::Local(CodeLine::at(&query.workspace, site)?),
        info::Subject::NoLocation => Subject::NoLocation,
    })
}

/// One declaration of a symbol.
struct Part<'a> {
    /// The file as it is shown. Outside the project, that is not the document's own path.
    path: &'a str,
    document: &'a Document,
    id: SymbolId,
}

fn parts_of(subject: &info::Subject) -> Vec<Part<'_>> {
    match subject {
        info::Subject::Symbol(target) => {
            let declarations = target.declarations.iter();
            declarations.map(|(document, id)| Part { path: document.path.as_str(), document, id: *id }).collect()
        }
        info::Subject::External { place, declaration: Some((document, id)), .. } => {
            vec![Part { path: place, document, id: *id }]
        }
        info::Subject::External { .. } | info::Subject::Local(_) | info::Subject::NoLocation => Vec::new(),
    }
}

impl Part<'_> {
    fn declaration(&self) -> DetailedDeclaration {
        let Declaration { lines, kind, name_path, signature, .. } = Declaration::in_document(self.document, self.id);
        let info = details_of(self.document, self.id);
        DetailedDeclaration { path: self.path.to_owned(), lines, kind, name_path, signature, info }
    }
}

/// The body of each part, or how to get it if it does not fit. The rest of the answer has `used` some of the `budget`.
fn fitting_bodies(parts: &[Part<'_>], mut used: usize, budget: usize) -> Vec<Body> {
    let mut bodies = Vec::new();
    for part in parts {
        let source = ShownBody { path: part.path.to_owned(), ..body_of(part.document, part.id) };
        let name_path = source.name_path.clone();
        let chars = source.code.chars().count();

        let mut body = Body::Shown(source);
        let needed = used + definition_body(&body).chars().count();
        if needed > budget {
            let max_answer_chars = Some(needed + ROOM_FOR_HEADINGS);
            body = Body::Omitted(OmittedBody { path: part.path.to_owned(), name_path, chars, max_answer_chars });
        }
        used += definition_body(&body).chars().count();
        bodies.push(body);
    }
    bodies
}

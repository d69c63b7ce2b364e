use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::Gap;
use symbridge_base::rows::{UNVERIFIED, excerpt};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::info::{
    NameInfo, Subject, describe_name, external_symbol, hover_if_ready, name_on_line, uses_of_name,
};
use symbridge_navigate::library::library_symbols;
use symbridge_navigate::listing::{list_matches, range};
use symbridge_navigate::name_path::{NamePath, print, quoted_if_needed};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_servers::catalog::Dialect;
use symbridge_workspace::{Place, Query};

use super::common::{OneSymbol, one_symbol, outlined_place};
use super::{Call, Effect, Set, Tool};
use crate::notes::annotations::Notes;
use crate::render::library::library_answer;
use crate::render::page::{LIST_BUDGET, Paging, SOURCE_BUDGET};
use crate::render::symbols::{hover_parts, info};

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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        match arguments.line {
            Some(line) if place.is_file => by_position(&query, &place, line, &arguments).await,
            None if arguments.column.is_none() && !arguments.name_path.trim().is_empty() => {
                by_name(&query, place, &arguments).await
            }
            _ => {
                Err(Code::InvalidArgument
                    .error("no symbol is named. Give name_path, or a file as relative_path with line"))
            }
        }
    }
}

async fn by_name(query: &Query, place: Place, arguments: &Arguments) -> Result<String> {
    let (text, within) = (arguments.name_path.clone(), place.clone());
    let not_found = match query.blocking(move |query| one_symbol(query, &text, &within)).await {
        Ok(target) => return declared(query, target, arguments).await,
        Err(error) if error.code == Code::NotFound => error,
        Err(error) => return Err(error),
    };
    let pattern = NamePath::read(&arguments.name_path)?;
    let wanted = pattern.clone();
    let uses = query.blocking(move |query| Ok(uses_of_name(query, &wanted, &place))).await?;
    if may_be_in_dotnet_library(query, &uses) {
        match library_symbols(query, &pattern).await? {
            Ok(symbols) if symbols.is_empty() => {}
            Ok(symbols) => {
                let paging = Paging { max_answer_chars: arguments.max_answer_chars, ..Paging::default() };
                return Ok(library_answer(arguments.name_path.trim(), &symbols, paging.budget(LIST_BUDGET)));
            }
            Err(why) if uses.is_empty() => {
                let message = format!("{}\nLibraries were not searched: {}", not_found.message, why.message);
                return Err(not_found.code.error(message));
            }
            Err(why) => return Err(needs_server(&pattern, arguments, &why)),
        }
    }
    match external_symbol(query, &pattern, uses).await? {
        Ok(Some((site, meant))) => {
            let title = format!("{}, as used at {}:{}", pattern.leaf_name(), site.file.path, site.line + 1);
            render(query, &title, &meant, &Coverage::complete(), arguments)
        }
        Ok(None) => Err(not_found),
        Err(why) => Err(needs_server(&pattern, arguments, &why)),
    }
}

fn needs_server(pattern: &NamePath, arguments: &Arguments, why: &Error) -> Error {
    why.code.error(format!(
        "the project uses {} but declares no {}, and only a server can look further: {}",
        pattern.leaf_name(),
        arguments.name_path,
        why.message
    ))
}

/// Whether to ask the built-in C# server about a name that the project does not declare, and has in `uses`.
fn may_be_in_dotnet_library(query: &Query, uses: &[Site]) -> bool {
    let is_of_csharp = match uses.first() {
        Some(site) => site.file.grammar.language_name() == "csharp",
        None => query.workspace.needed_languages().iter().any(|language| language == "csharp"),
    };
    let server = || query.workspace.server("csharp", &query.client_env);
    is_of_csharp && server().is_ok_and(|it| it.launch().installed.spec.dialect == Dialect::BuiltIn)
}

async fn by_position(query: &Query, place: &Place, line: u32, arguments: &Arguments) -> Result<String> {
    let wanted = Some(arguments.name_path.trim()).filter(|it| !it.is_empty()).map(NamePath::read).transpose()?;
    let document = query.workspace.read(&place.path)?;
    let span = name_on_line(&document, line, arguments.column, wanted.as_ref().map(|it| it.leaf_name()))?;
    let (site, name) = (Site::at(&document, span.start), span.of(document.source.text()));
    if site.is_declaration {
        return declared(query, query.blocking(move |query| Target::around(query, &site)).await?, arguments).await;
    }
    let (title, mut coverage) = (format!("{name} at {}:{line}", place.path), Coverage::complete());
    match describe_name(query, &site).await? {
        Ok(Some(meant)) => return render(query, &title, &meant, &coverage, arguments),
        Ok(None) => coverage.add(Gap::UnresolvedName),
        Err(why) => coverage.add(Gap::NoServerAnswer { error: why }),
    }
    let pattern = NamePath::read(&quoted_if_needed(name))?;
    let by_name = move |query: &Query| {
        let found = find(query, &pattern, &Place::everywhere(), &KindFilter::default())?;
        let section = if found.matches.is_empty() { String::new() } else { format!("\n{UNVERIFIED}") };
        list_matches(query, &format!("{title} {coverage}{section}"), &found.matches)
    };
    query.blocking(by_name).await
}

async fn declared(query: &Query, target: Target, arguments: &Arguments) -> Result<String> {
    let hover = if has_inferred_type(&target) { hover_if_ready(query, &target).await } else { None };
    render(query, "", &NameInfo { subject: Subject::Symbol(target), hover }, &Coverage::syntax(), arguments)
}

/// Where types are written out, the signature says it all.
fn has_inferred_type(target: &Target) -> bool {
    let is_always_written = matches!(target.document().grammar.language_name(), "cpp" | "csharp" | "java" | "rust");
    !target.symbol().kind.has_members() && (!is_always_written || target.symbol().signature.starts_with("var "))
}

fn render(query: &Query, title: &str, meant: &NameInfo, coverage: &Coverage, arguments: &Arguments) -> Result<String> {
    let named = |document: &Document, id: SymbolId| {
        format!("{} {}", document.outline.symbols[id].kind.name(), print(document.grammar, &document.outline, id))
    };
    let mut parts: Vec<(String, &Document, SymbolId)> = Vec::new();
    let (what, rows) = match &meant.subject {
        Subject::Symbol(target) => {
            parts.extend(target.declarations.iter().map(|(document, id)| (document.path.to_string(), document, *id)));
            (named(parts[0].1, parts[0].2), String::new())
        }
        Subject::External { place, declaration: Some((document, id)), .. } => {
            parts.push((place.clone(), document, *id));
            (format!("{}, outside the project", named(document, *id)), String::new())
        }
        Subject::External { place, line, .. } => {
            ("declared outside the project".into(), format!("\n{place}\n  {line}"))
        }
        Subject::Local(site) => {
            let code = excerpt(&query.workspace.document(&site.file)?.source, site.line, site.offset);
            ("a local".into(), format!("\n{}\n  {} {code}", site.file.path, site.line + 1))
        }
        Subject::NoLocation => ("something for which the server gives no declaration".into(), String::new()),
    };
    let mut text = if title.is_empty() {
        format!("{what} {coverage}{rows}")
    } else {
        format!("{title} is {what} {coverage}{rows}")
    };
    for (place, document, id) in &parts {
        let symbol = &document.outline.symbols[*id];
        text += &format!("\n{place}\n  {} {}{}", range(symbol), symbol.signature, info(document, *id));
    }
    let (code, prose) = hover_parts(meant.hover.as_deref().unwrap_or_default());
    let adds_type = parts.is_empty() || matches!(&meant.subject, Subject::Symbol(target) if has_inferred_type(target));
    let adds_doc = parts.iter().all(|(_, document, id)| document.outline.symbols[*id].doc.is_none());
    for (label, fact, is_news) in [("type", code, adds_type), ("doc", prose, adds_doc)] {
        text.extend((is_news && !fact.is_empty()).then(|| format!("\n    {label}: {fact}")));
    }
    let notes = Notes::load(&query.workspace);
    text.extend(parts.first().map(|(_, document, id)| notes.rows(query.workspace.root(), document, *id)));
    let budget = Paging { max_answer_chars: arguments.max_answer_chars, ..Paging::default() }.budget(SOURCE_BUDGET);
    for (place, document, id) in parts.iter().filter(|_| arguments.include_body) {
        let symbol = &document.outline.symbols[*id];
        let body = document.source.with_indentation(symbol.extent).of(document.source.text());
        let section = format!("\n\n{place} {} hash={}\n{body}", range(symbol), document.source.hash().short());
        let needed = text.chars().count() + section.chars().count();
        text += &if needed <= budget {
            section
        } else {
            format!("\n\nbody in {place} omitted: repeat the call with max_answer_chars={}", needed + 1000)
        };
    }
    Ok(text)
}

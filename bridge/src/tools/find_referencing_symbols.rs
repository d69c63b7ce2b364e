use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, UNVERIFIED, excerpt};
use symbridge_cache::index::Document;
use symbridge_navigate::find::KindFilter;
use symbridge_navigate::name_path::{NamePath, print};
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_navigate::references::{References, references};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::common::{ContextLines, Kinds, OneSymbol};
use super::{Call, Effect, Set, Tool};
use crate::render::lines::Context;
use crate::render::page::{LIST_BUDGET, Paging};

pub(super) struct FindReferencingSymbols;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// syntax: every use of the name, at once, with no compiler.
    #[serde(default)]
    mode: Mode,
    #[serde(flatten)]
    kinds: Kinds,
    #[serde(flatten)]
    context: ContextLines,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Semantic,
    Syntax,
}

impl Tool for FindReferencingSymbols {
    const NAME: &str = "find_referencing_symbols";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const IS_CORE: bool = true;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Find every use of a symbol. Unlike grep it tells overloads and same-named symbols \
        apart, follows aliases, and says whether it is complete. Calls through an interface or base may be listed \
        under that member only. Kinds filter the enclosing symbol.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (kinds, pattern) = (arguments.kinds.filter()?, NamePath::read(&arguments.symbol.name_path)?);
        let query = call.query().await?;
        if arguments.mode == Mode::Syntax {
            let name = pattern.leaf_name().to_owned();
            if name.contains('*') {
                return Err(Code::InvalidArgument
                    .error("mode=syntax takes no wildcards. Find the names with find_symbol first"));
            }
            query.workspace.place(&arguments.symbol.relative_path)?;
            return query.blocking(move |query| by_name(query, &name, &kinds, &arguments)).await;
        }
        let target = arguments.symbol.resolve(&query).await?;
        let (References { confirmed, elsewhere, unverified }, coverage) = references(&query, &target).await?;
        let unverified = of_kinds(unverified.into_iter().map(|(site, _)| site), &kinds);
        let found = Found { confirmed: of_kinds(confirmed, &kinds), elsewhere, unverified };
        let header = header(&target, &found, &coverage);
        query.blocking(move |query| render(query, &header, &found, &arguments)).await
    }
}

#[derive(Default)]
struct Found {
    confirmed: Vec<Site>,
    elsewhere: Vec<(String, u32)>,
    unverified: Vec<Site>,
}

fn header(target: &Target, found: &Found, coverage: &Coverage) -> String {
    let (name, count) = (target.name_path(), found.confirmed.len() + found.elsewhere.len());
    let files = plural(count_files(&found.confirmed) + found.elsewhere.chunk_by(|a, b| a.0 == b.0).count(), "file");
    let mut header = match count {
        0 if coverage.is_partial() => format!("0 confirmed references to {name}"),
        0 => format!("0 references to {name}"),
        _ => format!("{} to {name} in {files}", plural(count, "reference")),
    };
    if !found.unverified.is_empty() {
        header += &format!(", {} unverified", found.unverified.len());
    }
    header += &format!(" {coverage}");
    if let Some(class) = target.owner().filter(|_| &*target.symbol().name == "__init__") {
        header += &format!("\nCalls that construct it are references to {}", class.name);
    }
    header
}

fn by_name(query: &Query, name: &str, kinds: &KindFilter, arguments: &Arguments) -> Result<String> {
    let mut coverage = Coverage::syntax();
    let unverified = of_kinds(occurrences(query, name, |_| true, &mut coverage), kinds);
    let (uses, files) = (plural(unverified.len(), "use"), plural(count_files(&unverified), "file"));
    render(
        query,
        &format!("{uses} of the name {name} in {files} {coverage}"),
        &Found { unverified, ..Found::default() },
        arguments,
    )
}

fn of_kinds(sites: impl IntoIterator<Item = Site>, kinds: &KindFilter) -> Vec<Site> {
    sites.into_iter().filter(|site| kinds.accepts(site.enclosing.map(|(_, kind)| kind))).collect()
}

fn count_files(sites: &[Site]) -> usize {
    sites.chunk_by(|a, b| a.file.path == b.file.path).count()
}

fn render(query: &Query, header: &str, found: &Found, arguments: &Arguments) -> Result<String> {
    let (confirmed, unverified) = (one_per_line(&found.confirmed), one_per_line(&found.unverified));
    let first_unverified = confirmed.len() + found.elsewhere.len();
    let mut document: Option<Document> = None;
    let row = |at: usize| {
        let (sites, at, section) = match (at.checked_sub(confirmed.len()), at.checked_sub(first_unverified)) {
            (None, _) => (&confirmed, at, ""),
            (_, Some(at)) => (&unverified, at, UNVERIFIED),
            (Some(at), None) => {
                let (place, line) = &found.elsewhere[at];
                return Ok(Row { headings: vec![String::new(), place.clone()], text: format!("  {line}") });
            }
        };
        let file = &sites[at].file;
        let current =
            document.take().filter(|it| it.path == file.path).map_or_else(|| query.workspace.document(file), Ok)?;
        let text = site_rows(document.insert(current), sites, at, arguments.context.into());
        Ok(Row { headings: vec![section.to_owned(), file.path.to_string()], text })
    };
    let paging = &arguments.paging;
    Ok(paging.page(header, first_unverified + unverified.len(), paging.budget(LIST_BUDGET), row)?.text)
}

fn one_per_line(sites: &[Site]) -> Vec<&Site> {
    sites.chunk_by(|a, b| a.file.path == b.file.path && a.line == b.line).map(|line| &line[0]).collect()
}

fn site_rows(document: &Document, sites: &[&Site], at: usize, context: Context) -> String {
    let site = sites[at];
    let enclosing = site.symbol().filter(|&id| id < document.outline.symbols.len());
    let label = enclosing.map(|id| print(document.grammar, &document.outline, id) + ": ").unwrap_or_default();
    let row = format!("  {} {label}{}", site.line + 1, excerpt(&document.source, site.line, site.offset));
    let neighbour = |at: usize| sites.get(at).filter(|it| it.file.path == site.file.path).map(|it| it.line);
    context.around(
        &document.path,
        &document.source,
        (site.line, site.line),
        row,
        neighbour(at.wrapping_sub(1)),
        neighbour(at + 1),
    )
}

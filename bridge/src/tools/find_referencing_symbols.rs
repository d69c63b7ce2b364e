use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Kind;

use super::common::{ContextLines, Kinds, name_path, one_symbol, outlined_place};
use super::{Call, Effect, Set, Tool};
use crate::error::{Code, Result};
use crate::navigate::Query;
use crate::navigate::coverage::Coverage;
use crate::navigate::find::KindFilter;
use crate::navigate::name_path::print;
use crate::navigate::occurrences::{Site, occurrences};
use crate::navigate::references::{References, references};
use crate::render::lines::{Context, excerpt};
use crate::render::page::{LIST_BUDGET, Paging, Row};
use crate::render::plural;

pub(super) struct FindReferencingSymbols;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// The symbol: Method, Class/Method, Method[1] or Method(int, string).
    name_path: String,
    /// The file or folder that declares it, if the name is not enough. Uses are found everywhere.
    #[serde(default)]
    relative_path: String,
    /// semantic asks the compiler; syntax lists every use of the last name at once, whatever it means.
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
enum Mode {
    #[default]
    Semantic,
    Syntax,
}

impl Tool for FindReferencingSymbols {
    const NAME: &str = "find_referencing_symbols";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const IS_CORE: bool = true;
    const ALIASES: &[(&str, &str)] = &[("name_path_pattern", "name_path")];
    const DESCRIPTION: &str = "Find every use of a symbol, each with its line and the symbol that it is in. Use it instead of \
        grep before changing or removing something: the compiler tells overloads and same-named symbols apart and \
        follows aliases, and the answer says whether it is complete. The first call may wait for a language server. \
        Kind filters apply to the enclosing symbol.";

    type Arguments = Arguments;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (kinds, pattern) = (arguments.kinds.filter()?, name_path(&arguments.name_path)?);
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        if arguments.mode == Mode::Syntax {
            let name = pattern.leaf_name().to_owned();
            if name.contains('*') {
                return Err(Code::InvalidArgument
                    .error("mode=syntax takes no wildcards. Find the names with find_symbol first"));
            }
            return query.blocking(move |query| by_name(query, name, &kinds, &arguments)).await;
        }
        let text = arguments.name_path.clone();
        let target = query.blocking(move |query| one_symbol(query, &text, &place)).await?;
        let mut found = references(&query, &target).await?;
        retain_kinds(&mut found, &kinds);
        let count = plural(found.confirmed.len() + found.elsewhere.len(), "reference");
        let mut header = match (found.confirmed.is_empty() && found.elsewhere.is_empty(), found.unverified.len()) {
            (true, 0) if !found.coverage.is_partial() => format!("{count} to {}", target.name_path()),
            (true, unverified) => format!("0 confirmed references to {}, {unverified} unverified", target.name_path()),
            (false, 0) => format!("{count} to {} in {}", target.name_path(), files(&found)),
            (false, unverified) => {
                format!("{count} to {} in {}, {unverified} unverified", target.name_path(), files(&found))
            }
        };
        header += &format!(" {}", found.coverage);
        if let Some(class) =
            target.owner().filter(|_| target.symbol().kind == Kind::Constructor && &*target.symbol().name == "__init__")
        {
            header += &format!("\nCalls that construct it are references to {}", class.name);
        }
        query.blocking(move |query| render(query, &header, &found, &arguments)).await
    }
}

fn by_name(query: &Query, name: String, kinds: &KindFilter, arguments: &Arguments) -> Result<String> {
    let mut coverage = Coverage::syntax();
    let unverified = occurrences(query, std::slice::from_ref(&name), |_| true, &mut coverage);
    let mut found = References { confirmed: Vec::new(), elsewhere: Vec::new(), unverified, coverage };
    retain_kinds(&mut found, kinds);
    let (uses, files) = (plural(found.unverified.len(), "use"), count_files(&found.unverified));
    render(
        query,
        &format!("{uses} of the name {name} in {} {}", plural(files, "file"), found.coverage),
        &found,
        arguments,
    )
}

fn retain_kinds(found: &mut References, kinds: &KindFilter) {
    for sites in [&mut found.confirmed, &mut found.unverified] {
        sites.retain(|site| kinds.accepts(site.enclosing.map(|(_, kind)| kind)));
    }
}

fn count_files(sites: &[Site]) -> usize {
    sites.chunk_by(|a, b| a.file.path == b.file.path).count()
}

fn files(found: &References) -> String {
    plural(count_files(&found.confirmed) + found.elsewhere.chunk_by(|a, b| a.0 == b.0).count(), "file")
}

fn render(query: &Query, header: &str, found: &References, arguments: &Arguments) -> Result<String> {
    let (confirmed, unverified) = (one_per_line(&found.confirmed), one_per_line(&found.unverified));
    let first_unverified = confirmed.len() + found.elsewhere.len();
    let mut document: Option<Document> = None;
    let row = |at: usize| {
        let (sites, at, section) = match (at.checked_sub(confirmed.len()), at.checked_sub(first_unverified)) {
            (None, _) => (&confirmed, at, ""),
            (_, Some(at)) => (&unverified, at, "unverified, by name only:"),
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
    let enclosing = site.enclosing.filter(|(id, kind)| !kind.is_namespace() && *id < document.outline.symbols.len());
    let label = enclosing.map(|(id, _)| print(document.grammar, &document.outline, id) + ": ").unwrap_or_default();
    let row = format!("  {} {label}{}", site.line + 1, excerpt(&document.source, site.line, site.offset));
    let neighbour = |at: usize| sites.get(at).filter(|it| it.file.path == site.file.path).map(|it| it.line);
    context.around(&document.source, (site.line, site.line), row, neighbour(at.wrapping_sub(1)), neighbour(at + 1))
}

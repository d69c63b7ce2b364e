use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_cache::index::Lookup;
use symbridge_navigate::areas::{Area, SourceFile, areas};
use symbridge_navigate::listing::tree_row;
use symbridge_navigate::server_outline::note_damage;
use symbridge_workspace::{Place, Query, in_place};

use super::common::outlined_place;
use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};
use crate::render::symbols::tree;

/// A folder with more source files gets a map, unless a depth is given.
const MAX_OUTLINED_FILES: usize = 40;
const CHARS_PER_AREA: usize = 160;
const NAMED_FILES_PER_AREA: usize = 4;

pub(super) struct GetSymbolsOverview;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A file, a folder, or "." for a map of the repository.
    #[serde(default)]
    relative_path: String,
    /// Levels of members. Default 1 for a file, 0 or a map for a folder.
    depth: Option<usize>,
    /// Namespaces and modules are no level.
    #[serde(default = "yes")]
    auto_descend_containers: bool,
    #[serde(flatten)]
    paging: Paging,
}

fn yes() -> bool {
    true
}

impl Tool for GetSymbolsOverview {
    const NAME: &str = "get_symbols_overview";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const IS_CORE: bool = true;
    const DESCRIPTION: &str = "Outline a file or folder: line ranges and signatures, with (+N) for members not \
        shown. Use it before reading a file: it costs a fraction of the tokens.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        query
            .blocking(move |query| {
                if place.is_file {
                    return file(query, &place, &arguments);
                }
                let files = query.workspace.index.source_sizes(&place.path);
                if files.len() > MAX_OUTLINED_FILES && arguments.depth.is_none() {
                    map(&place, files, &arguments.paging)
                } else {
                    folder(query, &place, &arguments)
                }
            })
            .await
    }
}

fn file(query: &Query, place: &Place, arguments: &Arguments) -> Result<String> {
    let document = query.workspace.read(&place.path)?;
    let outline = &document.outline;
    let nodes = tree(outline, None, arguments.depth.unwrap_or(1), arguments.auto_descend_containers);
    let mut coverage = Coverage::syntax();
    note_damage(&query.workspace.index, &document, &mut coverage);
    let ignored = if place.is_ignored { " of an ignored file" } else { "" };
    let (symbols, lines) = (plural(nodes.len(), "symbol"), plural(outline.line_count as usize, "line"));
    let header = format!("{symbols} in {lines}{ignored}, hash={} {coverage}", document.source.hash().short());
    let row = |at: usize| {
        Ok(Row::under(&place.path, tree_row(outline, nodes[at].id, nodes[at].level, nodes[at].hides_members)))
    };
    Ok(arguments.paging.page(&header, nodes.len(), arguments.paging.budget(LIST_BUDGET), row)?.text)
}

fn folder(query: &Query, place: &Place, arguments: &Arguments) -> Result<String> {
    let workspace = &query.workspace;
    let Lookup { files, gaps, .. } = query.with_parse_budget(|patience| workspace.index.sources(&place.path, patience));
    let mut coverage = Coverage::syntax();
    coverage.note_unseen(&gaps);
    coverage.note_unread(&workspace.index, &gaps, false);
    let mut rows = Vec::new();
    for file in files.iter().take_while(|_| !query.cancelled.is_cancelled()) {
        let outline = workspace.outline(file)?;
        let nodes = tree(&outline, None, arguments.depth.unwrap_or(0), arguments.auto_descend_containers);
        // Repeating each file's namespace would double the answer.
        let is_shown = |id: usize| !arguments.auto_descend_containers || !outline.symbols[id].kind.is_namespace();
        let before = rows.len();
        rows.extend(nodes.into_iter().filter(|node| is_shown(node.id)).map(|node| (file, Some(node))));
        rows.extend((rows.len() == before).then_some((file, None)));
    }
    let symbols = plural(rows.iter().filter(|(_, node)| node.is_some()).count(), "symbol");
    let header = format!("{symbols} in {}{} {coverage}", plural(files.len(), "source file"), in_place(place));
    let row = |at: usize| {
        let (file, node) = rows[at];
        let outline = workspace.outline(file)?;
        Ok(Row::under(
            &file.path,
            node.map(|it| tree_row(&outline, it.id, it.level, it.hides_members)).unwrap_or_default(),
        ))
    };
    Ok(arguments.paging.page(&header, rows.len(), arguments.paging.budget(LIST_BUDGET), row)?.text)
}

fn map(place: &Place, files: Vec<SourceFile>, paging: &Paging) -> Result<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for (path, grammar, _) in &files {
        *counts.entry(if grammar.can_parse() { grammar.language_name() } else { path.extension() }).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let languages: Vec<String> = counts.iter().map(|(language, count)| format!("{count} {language}")).collect();
    let header = format!(
        "{}{}: {} (syntax)\nFolders, with their largest files; ** includes subfolders. Ask for one to see more.",
        plural(files.len(), "source file"),
        in_place(place),
        listed(&languages, 8),
    );
    let budget = paging.budget(LIST_BUDGET);
    let areas = areas(&place.path, files, budget / CHARS_PER_AREA);
    let row = |at: usize| {
        let Area { folder, has_subfolders, files } = &areas[at];
        let names: Vec<&str> = files.iter().take(NAMED_FILES_PER_AREA).map(|file| file.file_name()).collect();
        let below = if *has_subfolders { "**" } else { "" };
        Ok(Row {
            headings: Vec::new(),
            text: format!("{folder}/{below} {}: {}", plural(files.len(), "file"), names.join(" ")),
        })
    };
    Ok(paging.page(&header, areas.len(), budget, row)?.text)
}

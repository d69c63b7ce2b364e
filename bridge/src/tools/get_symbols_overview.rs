//! `get_symbols_overview` outlines a file or a folder, or maps a large folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_cache::index::Lookup;
use symbridge_cache::syntax::Outline;
use symbridge_navigate::areas::{SourceFile, areas};
use symbridge_navigate::server_outline::note_damage;
use symbridge_navigate::tree::{OutlineEntry, TreeNode, tree};
use symbridge_workspace::{Place, Query};

use super::common::{outlined_place, yes};
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::overview::{FileOutline, FolderMap, FolderOutline, LanguageFiles, MapRow, OutlineRow, Overview};

/// A folder with more source files gets a map, unless a depth is given.
const MAX_OUTLINED_FILES: usize = 40;
/// A map has a row for each area, which is a folder with all below it. It is split into as many areas as the budget
/// has room for, at about this size each.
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
    /// Namespaces and modules do not count towards depth.
    #[serde(default = "yes")]
    auto_descend_containers: bool,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for GetSymbolsOverview {
    const NAME: &str = "get_symbols_overview";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const IS_CORE: bool = true;
    const DESCRIPTION: &str = "Outline a file or folder: line ranges and signatures, with (+N) for members not \
        shown. Use it before reading a file: it costs a fraction of the tokens.";

    type Arguments = Arguments;
    type Output = Overview;

    async fn call(call: Call, arguments: Arguments) -> Result<Overview> {
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        query.blocking(move |query| overview(query, &place, &arguments)).await
    }
}

fn overview(query: &Query, place: &Place, arguments: &Arguments) -> Result<Overview> {
    if place.is_file {
        return outline_file(query, place, arguments);
    }
    let files = query.workspace.index.source_sizes(&place.path);
    if files.len() > MAX_OUTLINED_FILES && arguments.depth.is_none() {
        map_folder(place, files, &arguments.paging)
    } else {
        outline_folder(query, place, arguments)
    }
}

fn outline_file(query: &Query, place: &Place, arguments: &Arguments) -> Result<Overview> {
    let document = query.workspace.read(&place.path)?;
    let outline = &document.outline;
    let nodes = tree(outline, None, arguments.depth.unwrap_or(1), arguments.auto_descend_containers);
    let mut coverage = Coverage::syntax();
    note_damage(&query.workspace.index, &document, &mut coverage);

    let summary = FileOutline {
        place: place.into(),
        hash: document.source.hash().short(),
        total_lines: outline.line_count,
        symbols: nodes.len(),
        coverage,
    };
    let listing = arguments.paging.request(LIST_BUDGET).list(summary, nodes.len(), |position| {
        Ok(OutlineRow { path: place.path.clone(), entry: Some(OutlineEntry::new(outline, nodes[position])) })
    })?;
    Ok(Overview::File(listing))
}

fn outline_folder(query: &Query, place: &Place, arguments: &Arguments) -> Result<Overview> {
    let workspace = &query.workspace;
    let Lookup { files, gaps, .. } = query.with_parse_budget(|budget| workspace.index.sources(&place.path, budget));
    let mut coverage = Coverage::syntax();
    coverage.note_unseen(&gaps);
    // `false` is for `has_matches`. With `true`, templates that have no outline would go unreported, but the outline of
    // a folder lacks their declarations whatever else it has found.
    coverage.note_unread(&workspace.index, &gaps, false);

    let mut symbols = 0;
    let mut rows = Vec::new();
    for file in &files {
        query.cancelled.check()?;
        let nodes = nodes_in_folder(&*workspace.outline(file)?, arguments);
        // A file that declares nothing is still named.
        if nodes.is_empty() {
            rows.push((file, None));
        }
        symbols += nodes.len();
        rows.extend(nodes.into_iter().map(|node| (file, Some(node))));
    }

    let summary = FolderOutline { place: place.into(), files: files.len(), symbols, coverage };
    let listing = arguments.paging.request(LIST_BUDGET).list(summary, rows.len(), |position| {
        let (file, node) = rows[position];
        let outline = workspace.outline(file)?;
        Ok(OutlineRow { path: file.path.clone(), entry: node.map(|node| OutlineEntry::new(&outline, node)) })
    })?;
    Ok(Overview::Folder(listing))
}

/// The declarations of one file that the outline of its folder shows.
fn nodes_in_folder(outline: &Outline, arguments: &Arguments) -> Vec<TreeNode> {
    let mut nodes = tree(outline, None, arguments.depth.unwrap_or(0), arguments.auto_descend_containers);
    if arguments.auto_descend_containers {
        // Repeating each file's namespace would double the answer.
        nodes.retain(|node| !outline.symbols[node.id].kind.is_namespace());
    }
    nodes
}

fn map_folder(place: &Place, files: Vec<SourceFile>, paging: &Paging) -> Result<Overview> {
    let languages = count_languages(&files);
    let summary = FolderMap { place: place.into(), files: files.len(), languages, coverage: Coverage::syntax() };
    let request = paging.request(LIST_BUDGET);
    let areas = areas(&place.path, files, request.budget / CHARS_PER_AREA);
    let listing = request.list(summary, areas.len(), |position| {
        let area = &areas[position];
        Ok(MapRow {
            path: area.folder.clone(),
            includes_subfolders: area.has_subfolders,
            files: area.files.len(),
            largest_files: area.files.iter().take(NAMED_FILES_PER_AREA).cloned().collect(),
        })
    })?;
    Ok(Overview::Map(listing))
}

/// The languages of `files`, those with the most first.
fn count_languages(files: &[SourceFile]) -> Vec<LanguageFiles> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for (path, grammar, _size) in files {
        // A file that no grammar parses, such as `Cart.razor`, is counted under its extension and not as C#.
        let language = if grammar.can_parse() { grammar.language_name() } else { path.extension() };
        *counts.entry(language).or_default() += 1;
    }
    let mut languages: Vec<LanguageFiles> =
        counts.into_iter().map(|(language, files)| LanguageFiles { language: language.to_owned(), files }).collect();
    languages.sort_by_key(|language| Reverse(language.files));
    languages
}

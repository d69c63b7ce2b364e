use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_cache::text::RelPath;
use symbridge_graph::{locate, locate_line};
use symbridge_insight::context::{Grade, Intent, Item, Located, Reason, locate_task, with_neighbours};
use symbridge_workspace::{Place, Query};

use super::common::{Tokens, one_symbol, outlined_place};
use super::{Call, Effect, Set, Tool};
use crate::render::context;

const MAX_SYMBOLS: usize = 20;

pub(super) struct GetContext;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A task in words.
    #[serde(default)]
    query: String,
    /// Or symbols.
    #[serde(default)]
    name_paths: Vec<String>,
    /// Where to look; with line, the file.
    #[serde(default)]
    relative_path: String,
    /// Or a position.
    #[schemars(range(min = 1))]
    line: Option<u32>,
    /// modify adds callers' bodies; diagnose, callees'.
    #[serde(default)]
    intent: Intent,
    #[serde(flatten)]
    budget: Tokens,
}

impl Tool for GetContext {
    const NAME: &str = "get_context";
    const SET: Set = Set::Insight;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = &[("name_path", "name_paths")];
    const DESCRIPTION: &str =
        "Start a task: get the code that matters for it or for some symbols, and their neighbours' signatures.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        let Arguments { query: task, name_paths, line, intent, budget, .. } = arguments;
        let has_task = !task.trim().is_empty();
        if line.is_some() && !place.is_file || !has_task && name_paths.is_empty() && !place.is_file {
            return Err(Code::InvalidArgument.error(
                "there is nothing to start from. Give query, name_paths, or a file as relative_path with line",
            ));
        } else if name_paths.len() > MAX_SYMBOLS {
            return Err(
                Code::TooLarge.error(format!("there are {} name_paths. Give {MAX_SYMBOLS} at most", name_paths.len()))
            );
        }
        let find = move |query: &Query| {
            let line = line.or((!has_task && name_paths.is_empty()).then_some(0));
            let within = if line.is_some() { Place::everywhere() } else { place.clone() };
            let mut asked = by_name(query, &name_paths, &within)?;
            if let Some(line) = line {
                let (graph, node) = locate_line(query, &place.path, line)?;
                let reason = if line > 0 { Reason::HoldsLine { line } } else { Reason::AskedFor };
                asked.push(vec![Item { graph, node, reason, wants_body: true }]);
            }
            Ok((asked, has_task.then(|| locate_task(query, &task, &within.path)).transpose()?))
        };
        let (asked, located) = query.blocking(find).await?;
        let mut coverage = located.as_ref().map_or_else(Coverage::syntax, |it| it.coverage.clone());
        asked.iter().flatten().for_each(|item| coverage.extend(item.graph.coverage.clone()));
        let verdict = located.as_ref().map(verdict).unwrap_or_default();
        if let Some(located) = located.as_ref().filter(|it| it.grade == Grade::Insufficient && asked.is_empty()) {
            let header =
                format!("{verdict}no code stands out {coverage}. Name a symbol, a file or a feature, or look in:");
            return budget.page(&header, located.map.iter().map(area_row).collect());
        }
        let items = with_neighbours(&query, asked, located.map(|it| it.items).unwrap_or_default(), intent).await?;
        let header = format!("{verdict}{}, most needed first {coverage}", plural(items.len(), "declaration"));
        query
            .blocking(move |query| {
                context::page(&query.workspace, &header, &items, &budget.paging(), budget.max_tokens)
            })
            .await
    }
}

/// For each symbol, its declarations.
fn by_name(query: &Query, name_paths: &[String], place: &Place) -> Result<Vec<Vec<Item>>> {
    let mut symbols = Vec::new();
    for typed in name_paths {
        let (graph, nodes) = locate(query, &one_symbol(query, typed, place)?)?;
        let item = |node| Item { graph: graph.clone(), node, reason: Reason::AskedFor, wants_body: true };
        symbols.push(nodes.into_iter().map(item).collect());
    }
    Ok(symbols)
}

fn verdict(located: &Located) -> String {
    let grade = ["confident", "partial", "insufficient"][located.grade as usize];
    match located.unknown_words.as_slice() {
        [] => format!("{grade}: "),
        words => format!("{grade}, and no code has {}: ", listed(words, 5)),
    }
}

fn area_row((folder, files): &(RelPath, Vec<RelPath>)) -> Row {
    let names: Vec<&str> = files.iter().map(RelPath::file_name).collect();
    Row::plain(format!("  {folder}/: {}", listed(&names, 3)))
}

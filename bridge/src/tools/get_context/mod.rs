//! `get_context` shows the code that matters for a task, some symbols or a position.

mod page;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_graph::{locate, locate_line};
use symbridge_insight::context::{Grade, Intent, Item, Located, Reason, locate_task, with_neighbours};
use symbridge_workspace::{Place, Query};

use super::common::{one_symbol, outlined_place};
use super::paging::Tokens;
use super::{Call, Effect, Set, Tool};
use crate::results::context::{Area, ContextResult, ContextSummary, NoMatch, TaskMatch};

/// The `line` that stands for a file's code outside all its declarations. Real lines count from 1.
const OWN_CODE_LINE: u32 = 0;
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
    type Output = ContextResult;

    async fn call(call: Call, arguments: Arguments) -> Result<ContextResult> {
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        arguments.check(&place)?;
        let intent = arguments.intent;
        let budget = arguments.budget.clone();
        let start = query.blocking(move |query| find_start(query, &arguments, &place)).await?;

        let coverage = start.coverage();
        let mut task = None;
        let mut matches = Vec::new();
        if let Some(located) = start.located {
            let task_match = TaskMatch { grade: located.grade, unknown_words: located.unknown_words };
            // With no good match and no symbol to start from, folders to look in are all that can be offered.
            if located.grade == Grade::Insufficient && start.asked.is_empty() {
                let areas: Vec<Area> = located.map.into_iter().map(|(path, files)| Area { path, files }).collect();
                let listing = budget.request().list_of(NoMatch { task: task_match, coverage }, &areas)?;
                return Ok(ContextResult::NoMatch(listing));
            }
            task = Some(task_match);
            matches = located.items;
        }

        let items = with_neighbours(&query, start.asked, matches, intent).await?;
        let summary = ContextSummary { task, declarations: items.len(), coverage };
        let listing = query.blocking(move |query| page::fill(&query.workspace, summary, &items, &budget)).await?;
        Ok(ContextResult::Declarations(listing))
    }
}

impl Arguments {
    fn has_task(&self) -> bool {
        !self.query.trim().is_empty()
    }

    /// The line to start from, if any. With no line, task or symbol it is [`OWN_CODE_LINE`], and `check` then requires
    /// `relative_path` to be a file.
    fn start_line(&self) -> Option<u32> {
        if self.line.is_none() && !self.has_task() && self.name_paths.is_empty() {
            return Some(OWN_CODE_LINE);
        }
        self.line
    }

    fn check(&self, place: &Place) -> Result<()> {
        if self.start_line().is_some() && !place.is_file {
            return Err(Code::InvalidArgument.error(
                "there is nothing to start from. Give query, name_paths, or a file as relative_path with line",
            ));
        }
        let count = self.name_paths.len();
        if count > MAX_SYMBOLS {
            return Err(Code::TooLarge.error(format!("there are {count} name_paths. Give {MAX_SYMBOLS} at most")));
        }
        Ok(())
    }
}

/// The code that the arguments point to, before its neighbours are added.
struct Start {
    /// For each symbol or position that was given, its declarations.
    asked: Vec<Vec<Item>>,
    /// What matches the task, if one was given.
    located: Option<Located>,
}

impl Start {
    fn coverage(&self) -> Coverage {
        let mut coverage = match &self.located {
            Some(located) => located.coverage.clone(),
            None => Coverage::syntax(),
        };
        for item in self.asked.iter().flatten() {
            coverage.extend(item.graph.coverage.clone());
        }
        coverage
    }
}

/// Looks up the symbols, the position and the task. This blocks.
fn find_start(query: &Query, arguments: &Arguments, place: &Place) -> Result<Start> {
    let line = arguments.start_line();
    // With a line, relative_path says which file the line is in, and does not limit the search.
    let within = if line.is_some() { Place::everywhere() } else { place.clone() };

    let mut asked = Vec::new();
    for name_path in &arguments.name_paths {
        let (graph, nodes) = locate(query, &one_symbol(query, name_path, &within)?)?;
        let item = |node| Item { graph: graph.clone(), node, reason: Reason::AskedFor, wants_body: true };
        asked.push(nodes.into_iter().map(item).collect());
    }
    if let Some(line) = line {
        let (graph, node) = locate_line(query, &place.path, line)?;
        let reason = if line == OWN_CODE_LINE { Reason::AskedFor } else { Reason::HoldsLine { line } };
        asked.push(vec![Item { graph, node, reason, wants_body: true }]);
    }

    let located = if arguments.has_task() { Some(locate_task(query, &arguments.query, &within.path)?) } else { None };
    Ok(Start { asked, located })
}

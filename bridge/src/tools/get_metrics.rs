//! `get_metrics` counts lines, types and functions, and ranks the functions.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_insight::metrics::{FileMetrics, Function, measure};
use symbridge_workspace::Query;

use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::metrics::{FunctionMetrics, MetricsResult, MetricsSummary};

/// How many functions a page has unless the caller gives a limit.
const DEFAULT_ROWS: usize = 20;

pub(super) struct GetMetrics;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Only this file or folder.
    #[serde(default)]
    relative_path: String,
    /// What functions are ranked by.
    #[serde(default)]
    sort_by: Order,
    /// Also generated files.
    #[serde(default)]
    include_generated: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    #[default]
    Complexity,
    Lines,
    Parameters,
}

impl Tool for GetMetrics {
    const NAME: &str = "get_metrics";
    const SET: Set = Set::Audit;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str =
        "Count lines, types and functions by language, and rank functions by cyclomatic complexity or size.";

    type Arguments = Arguments;
    type Output = MetricsResult;

    async fn call(call: Call, arguments: Arguments) -> Result<MetricsResult> {
        call.query().await?.blocking(move |query| answer(query, &arguments)).await
    }
}

fn answer(query: &Query, arguments: &Arguments) -> Result<MetricsResult> {
    let place = query.workspace.place(&arguments.relative_path)?;
    let scan = measure(query, &place, arguments.include_generated)?;
    let functions = ranked(&scan.files, arguments.sort_by);

    let mut request = arguments.paging.request(LIST_BUDGET);
    request.max_rows.get_or_insert(DEFAULT_ROWS);
    request.list(MetricsSummary::of(&scan, &place), functions.len(), |position| {
        let (file, function) = functions[position];
        Ok(FunctionMetrics::of(file, function))
    })
}

/// All the functions of `files`, each with its file, highest first. Of two that are equal, the longer comes first.
pub(super) fn ranked(files: &[FileMetrics], order: Order) -> Vec<(&FileMetrics, &Function)> {
    let mut functions = Vec::new();
    for file in files {
        functions.extend(file.functions.iter().map(|function| (file, function)));
    }
    functions.sort_by_key(|(_, function)| Reverse((order.value_of(function), function.length())));
    functions
}

impl Order {
    fn value_of(self, function: &Function) -> usize {
        match self {
            Self::Complexity => function.complexity as usize,
            Self::Lines => function.length() as usize,
            Self::Parameters => function.parameters,
        }
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_insight::metrics::{Function, measure};
use symbridge_workspace::{Query, in_place};

use super::{Call, Effect, Set, Tool};
use crate::render::insight_notes::scan_trust;
use crate::render::metrics::{by_language, function_row, ranked, totals};
use crate::render::page::{LIST_BUDGET, Paging};

const ROWS: usize = 20;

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
enum Order {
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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        call.query().await?.blocking(move |query| answer(query, arguments)).await
    }
}

fn answer(query: &Query, arguments: Arguments) -> Result<String> {
    let place = query.workspace.place(&arguments.relative_path)?;
    let scan = measure(query, &place, arguments.include_generated)?;
    let key: fn(&Function) -> u32 = match arguments.sort_by {
        Order::Complexity => |it| it.complexity,
        Order::Lines => Function::length,
        Order::Parameters => |it| it.parameters as u32,
    };
    let (functions, totals) = (ranked(&scan.files, key), totals(&Vec::from_iter(&scan.files)));
    let header = format!("{totals}{} {}{}", in_place(&place), scan_trust(&scan), by_language(&scan.files));
    let paging = Paging { limit: arguments.paging.limit.or(Some(ROWS)), ..arguments.paging };
    Ok(paging.page(&header, functions.len(), paging.budget(LIST_BUDGET), |at| Ok(function_row(functions[at])))?.text)
}

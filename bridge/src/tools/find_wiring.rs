//! `find_wiring` lists what .NET frameworks connect at run time.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_dotnet::wiring::{Kind, Link, Role, select, wiring};
use symbridge_workspace::Query;
use tokio::time::Instant;

use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::render::wiring::connection_text;
use crate::results::wiring::{WiringLine, WiringResult, WiringRow, WiringSummary};

/// The share of the call's time that a short-lived process spends on reading files.
const SHARE_OF_TIME: f64 = 0.8;

pub(super) struct FindWiring;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// request is MediatR; config is options.
    kind: Kind,
    /// A type, URL or section. Omit to list.
    #[serde(default)]
    query: String,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for FindWiring {
    const NAME: &str = "find_wiring";
    const SET: Set = Set::Insight;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Find what .NET connects at run time: a service's implementation and who injects it, a \
        request's handler, a URL's action, options, EF entities.";

    type Arguments = Arguments;
    type Output = WiringResult;

    async fn call(call: Call, arguments: Arguments) -> Result<WiringResult> {
        call.query().await?.blocking(move |query| answer(query, &arguments)).await
    }
}

fn answer(query: &Query, arguments: &Arguments) -> Result<WiringResult> {
    let wiring = wiring(query, reading_deadline(query))?;
    let selection = select(&wiring, arguments.kind, &arguments.query, connection_text);
    let entries = &selection.entries;

    let count = |role| entries.iter().filter(|entry| entry.role == role).count();
    let summary = WiringSummary {
        kind: arguments.kind,
        query: arguments.query.trim().to_owned(),
        basis: selection.basis,
        wires: count(Role::Wires),
        undecided: count(Role::Undecided),
        uses: count(Role::Uses),
        unlisted_undecided: selection.undecided,
        coverage: wiring.coverage.clone(),
    };
    let row = |position: usize| Ok(WiringRow::from(entries[position]));
    arguments.paging.request(LIST_BUDGET).list(summary, entries.len(), row)
}

/// Makes the rows for `links`, which are in file order. Those of one line are sorted by their text.
pub(super) fn wiring_lines(links: &[Link]) -> Vec<WiringLine> {
    let mut lines: Vec<WiringLine> = links.iter().map(WiringLine::from).collect();
    for of_line in lines.chunk_by_mut(|a, b| a.line == b.line && a.path == b.path) {
        of_line.sort_by_cached_key(|line| connection_text(&line.wiring));
    }
    lines
}

/// When to stop reading files, and answer from those that have been read.
fn reading_deadline(query: &Query) -> Instant {
    // A long-lived host can read the remaining files in a later call, so it spends only the short time that any lookup
    // in the index may spend on parsing.
    if query.workspace.machine.is_long_lived {
        return Instant::now() + query.with_parse_budget(|budget| budget.parsing);
    }
    // A process that ends after this call has no later chance, so it reads for most of the call's time.
    query.share_of_time(SHARE_OF_TIME)
}

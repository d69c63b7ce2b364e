//! `get_impact` lists everything that depends on one symbol.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_graph::neighbours::Certainty;
use symbridge_insight::impact::{Impact, impact};

use super::common::OneSymbol;
use super::find_wiring::wiring_lines;
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::impact::{ImpactResult, ImpactRow, ImpactSummary};
use crate::results::location::Location;
use crate::results::test_runs::TestRow;

pub(super) struct GetImpact;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for GetImpact {
    const NAME: &str = "get_impact";
    const SET: Set = Set::Insight;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str =
        "Before changing a symbol, get its users, implementers, wiring and tests, and whether it is public API.";

    type Arguments = Arguments;
    type Output = ImpactResult;

    async fn call(call: Call, Arguments { symbol, paging }: Arguments) -> Result<ImpactResult> {
        let query = call.query().await?;
        let target = symbol.resolve(&query).await?;
        let name_path = target.name_path();
        let file = target.document().file();
        let impact = impact(&query, target).await?;

        let mut coverage = impact.graph.coverage.clone();
        // A file such as `Cart.razor` is one node of the graph, so what was found for one of its members is the impact
        // of the whole file. The answer has to say so.
        if file.grammar.implied_type(&file.path).is_some() {
            coverage.add(Gap::WholeFileImpact { path: file.path.clone() });
        }
        let summary = ImpactSummary {
            name_path,
            is_public: impact.is_public,
            users: impact.users.len(),
            confirmed_users: impact.users.iter().filter(|edge| edge.certainty == Certainty::Confirmed).count(),
            relatives: impact.relatives.len(),
            wiring: impact.wiring.len(),
            tests: impact.tests.suites.iter().map(|suite| suite.tests.len()).sum(),
            coverage,
        };
        query.blocking(move |_| paging.request(LIST_BUDGET).list_of(summary, &rows(&impact))).await
    }
}

/// All the rows. The least certain users come last, even after the tests.
fn rows(impact: &Impact) -> Vec<ImpactRow> {
    let mut rows = Vec::new();
    rows.extend(impact.relatives.iter().map(|&node| ImpactRow::Relative(Location::of(&impact.graph, node))));
    rows.extend(wiring_lines(&impact.wiring).into_iter().map(ImpactRow::Wiring));
    rows.extend(user_rows(impact, Certainty::Confirmed));
    rows.extend(user_rows(impact, Certainty::Likely));
    rows.extend(TestRow::all_of(&impact.tests).into_iter().map(ImpactRow::Tests));
    rows.extend(user_rows(impact, Certainty::Possible));
    rows
}

fn user_rows(impact: &Impact, certainty: Certainty) -> impl Iterator<Item = ImpactRow> {
    let edges = impact.users.iter().filter(move |edge| edge.certainty == certainty);
    edges.map(|edge| ImpactRow::User {
        location: Location::of(&impact.graph, edge.user),
        certainty: edge.certainty.into(),
    })
}

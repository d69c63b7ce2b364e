use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, UNVERIFIED};
use symbridge_graph::NodeId;
use symbridge_graph::neighbours::Certainty;
use symbridge_insight::impact::{Impact, impact};
use symbridge_navigate::listing::range;

use super::common::OneSymbol;
use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};
use crate::render::review::wiring_row;
use crate::render::tests::test_rows;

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
    type Output = String;

    async fn call(call: Call, Arguments { symbol, paging }: Arguments) -> Result<String> {
        let query = call.query().await?;
        let target = symbol.resolve(&query).await?;
        let name = target.name_path();
        let home = target.document().file();
        let found = impact(&query, target).await?;
        let mut coverage = found.graph.coverage.clone();
        if home.grammar.implied_type(&home.path).is_some() {
            coverage.add(Gap::WholeFileImpact { path: home.path.clone() });
        }
        let confirmed = found.users.iter().filter(|it| it.certainty == Certainty::Confirmed).count();
        let header = format!(
            "{name} is {}public API: {} ({confirmed} confirmed), {}, {} of wiring, {} {coverage}",
            if found.is_public { "" } else { "not " },
            plural(found.users.len(), "user"),
            plural(found.relatives.len(), "related declaration"),
            plural(found.wiring.len(), "piece"),
            plural(found.tests.suites.iter().map(|it| it.tests.len()).sum(), "test"),
        );
        query.blocking(move |_| paging.of_rows(&header, rows(&found), LIST_BUDGET)).await
    }
}

fn rows(found: &Impact) -> Vec<Row> {
    let graph = &found.graph;
    let row = |node: NodeId| match graph.symbol(node) {
        Some(symbol) => Row::under(graph.path(node), format!("  {} {}", range(symbol), graph.title(node))),
        None => Row::under(graph.path(node), "  1 the file's own code".into()),
    };
    let users = |certainty| found.users.iter().filter(|it| it.certainty == certainty).map(|it| row(it.user)).collect();
    let sections: [(&str, Vec<Row>); 6] = [
        ("bases, overrides and derived types, by name:", found.relatives.iter().copied().map(row).collect()),
        ("wiring:", found.wiring.iter().map(wiring_row).collect()),
        ("used by:", users(Certainty::Confirmed)),
        (UNVERIFIED, users(Certainty::Likely)),
        ("tests that can reach it:", test_rows(&found.tests)),
        ("unverified, by a name that may well mean something else:", users(Certainty::Possible)),
    ];
    sections.into_iter().flat_map(|(title, rows)| Row::section(title, rows)).collect()
}

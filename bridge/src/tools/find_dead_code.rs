//! `find_dead_code` lists the declarations that no code uses.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_graph::confirm::Confirmed;
use symbridge_graph::{Graph, all_graphs};
use symbridge_insight::dead_code::{KeepReason, Unused, bound_in_every_build, unused};
use symbridge_workspace::Query;

use super::common::Kinds;
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::dead_code::{DeadCodeResult, DeadCodeSummary, UnusedDeclaration, UnusedStatus};
use crate::results::location::Location;

pub(super) struct FindDeadCode;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// List only this file or folder. Uses count wherever they are.
    #[serde(default)]
    relative_path: String,
    /// Also list public API that nothing here uses, as uncertain.
    #[serde(default)]
    include_public: bool,
    /// The same for test code.
    #[serde(default)]
    include_tests: bool,
    /// The same for generated code.
    #[serde(default)]
    include_generated: bool,
    #[serde(flatten)]
    kinds: Kinds,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for FindDeadCode {
    const NAME: &str = "find_dead_code";
    const SET: Set = Set::Audit;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "List the declarations that no code uses: dead, uncertain with the reason, or unresolved. \
        Only the dead are safe to delete.";

    type Arguments = Arguments;
    type Output = DeadCodeResult;

    async fn call(call: Call, arguments: Arguments) -> Result<DeadCodeResult> {
        let query = call.query().await?;
        let (graphs, coverage) = query.blocking(all_graphs).await?;
        let mut bound = Vec::new();
        for graph in graphs {
            let confirmed = bound_in_every_build(&query, &graph).await?;
            bound.push((graph, confirmed));
        }
        query.blocking(move |query| answer(query, &arguments, &bound, coverage)).await
    }
}

fn answer(
    query: &Query,
    arguments: &Arguments,
    graphs: &[(Arc<Graph>, Confirmed)],
    coverage: Coverage,
) -> Result<DeadCodeResult> {
    let place = query.workspace.place(&arguments.relative_path)?;
    let kinds = arguments.kinds.filter()?;

    let mut found: Vec<(&Graph, Unused)> = Vec::new();
    let mut unlisted_public = 0;
    let mut proved_uses = 0;
    for (graph, confirmed) in graphs {
        if !graph.files.iter().any(|file| place.path.holds(&file.facts.file.path)) {
            continue;
        }
        proved_uses += confirmed.0.len();
        for declaration in unused(query, graph, confirmed)? {
            if !place.path.holds(graph.path(declaration.node)) || !kinds.accepts(graph.kind(declaration.node)) {
                continue;
            }
            match declaration.keep_reason {
                Some(KeepReason::Public) if !arguments.include_public => unlisted_public += 1,
                Some(KeepReason::Test) if !arguments.include_tests => {}
                Some(KeepReason::Generated) if !arguments.include_generated => {}
                _ => found.push((graph, declaration)),
            }
        }
    }
    // The dead come first, then the unresolved, and the uncertain last.
    found.sort_by_key(|(_, unused)| UnusedStatus::of(unused.keep_reason));

    let count = |status| found.iter().filter(|(_, unused)| UnusedStatus::of(unused.keep_reason) == status).count();
    let summary = DeadCodeSummary {
        place: (&place).into(),
        dead: count(UnusedStatus::Dead),
        unresolved: count(UnusedStatus::Unresolved),
        uncertain: count(UnusedStatus::Uncertain),
        unlisted_public,
        proved_uses,
        coverage,
    };
    arguments.paging.request(LIST_BUDGET).list(summary, found.len(), |position| {
        let (graph, unused) = &found[position];
        Ok(row(graph, unused))
    })
}

fn row(graph: &Graph, unused: &Unused) -> UnusedDeclaration {
    UnusedDeclaration {
        status: UnusedStatus::of(unused.keep_reason),
        location: Location::of(graph, unused.node),
        kind: graph.symbol(unused.node).map_or("", |symbol| symbol.kind.name()),
        keep_reason: unused.keep_reason,
        dead_user: unused.dead_user.map(|user| graph.title(user)),
    }
}

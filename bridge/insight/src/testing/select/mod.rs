//! Makes the plan: all tests of a place, or those that a change or a symbol can affect.
//!
//! It takes three steps. `scope` works out which nodes of each graph may behave differently (`affected`),
//! which changes cannot be traced (`fallback`), and which test code starts a program (`starters`). `trace` finds the
//! tests that reach those nodes. `planner` sorts them into suites.

mod affected;
mod command;
mod dotnet_changes;
mod dotnet_platform;
mod fallback;
mod node;
mod planner;
mod scope;
mod starters;
mod suites;
#[cfg(test)]
mod tests;
mod trace;

use std::collections::BTreeMap;

pub(super) use fallback::is_inert;
use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_graph::Overlay;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::plan::Plan;
use crate::diff::versions::FileVersions;
use planner::Planner;
use scope::Scope;
use trace::Trace;

/// Which tests are wanted.
pub struct Request {
    pub basis: Basis,
    /// The state of the project in which the tests are chosen.
    pub overlay: Overlay,
    /// A file, folder, project or solution that the tests must be in.
    pub within: RelPath,
    /// Tests that are more calls away than this are left out.
    pub max_depth: usize,
}

impl Request {
    /// Asks for tests anywhere in the project, however far away.
    pub(crate) fn unlimited(basis: Basis, overlay: Overlay) -> Self {
        Self { basis, overlay, within: RelPath::root(), max_depth: usize::MAX }
    }
}

/// What the tests are chosen for.
pub enum Basis {
    Everything,
    /// The tests that can reach one symbol.
    Symbol(Target),
    /// The tests that the changes to `files` can affect. `base` is the git ref to name in the summary.
    Changes {
        files: Vec<FileVersions>,
        base: Option<String>,
    },
}

/// Chooses tests. A server that is ready may rule some out, but none is waited for.
pub async fn select(query: &Query, request: Request) -> Result<Plan> {
    let Request { basis, overlay, within, max_depth } = request;
    let find_scope = move |query: &Query| match basis {
        Basis::Everything => Scope::of_everything(query, &overlay),
        Basis::Symbol(target) => Scope::of_symbol(query, &target),
        Basis::Changes { files, base } => Scope::of_changes(query, &overlay, files, base),
    };
    let scope = query.blocking(find_scope).await?;

    let mut traces = BTreeMap::new();
    for (&language, nodes) in &scope.affected {
        if let Some(graph) = scope.graph(language) {
            traces.insert(language, trace::trace(query, graph, nodes).await?);
        }
    }
    for (&language, nodes) in &scope.starters {
        if let Some(graph) = scope.graph(language) {
            let starting = trace::trace(query, graph, nodes).await?;
            traces.entry(language).or_insert_with(Trace::default).add_tests_that_start_programs(starting);
        }
    }
    query.blocking(move |query| Planner::new(query, &scope, within, max_depth).plan(&traces)).await
}

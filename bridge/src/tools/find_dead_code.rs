use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_graph::{Graph, all_graphs};
use symbridge_insight::dead_code::{KeepReason, Unused, unused};
use symbridge_navigate::listing::range;
use symbridge_workspace::{Query, in_place};

use super::common::Kinds;
use super::{Call, Effect, Set, Tool};
use crate::render::insight_notes::{possible_use, unresolved};
use crate::render::page::{LIST_BUDGET, Paging};

const STATUSES: [&str; 3] = ["dead", "unresolved", "uncertain"];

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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        call.query().await?.blocking(move |query| answer(query, &arguments)).await
    }
}

fn answer(query: &Query, arguments: &Arguments) -> Result<String> {
    let (place, kinds) = (query.workspace.place(&arguments.relative_path)?, arguments.kinds.filter()?);
    let (graphs, coverage) = all_graphs(query)?;
    // Each with its place in `STATUSES`.
    let (mut found, mut public) = (Vec::<(usize, &Graph, Unused)>::new(), 0);
    for graph in graphs.iter().filter(|it| it.files.iter().any(|file| place.path.holds(&file.facts.file.path))) {
        let is_asked = |it: &Unused| place.path.holds(graph.path(it.node)) && kinds.accepts(graph.kind(it.node));
        for it in unused(query, graph)?.into_iter().filter(is_asked) {
            match it.keep_reason {
                Some(KeepReason::Public) if !arguments.include_public => public += 1,
                Some(KeepReason::Test) if !arguments.include_tests => {}
                Some(KeepReason::Generated) if !arguments.include_generated => {}
                None => found.push((0, graph, it)),
                Some(KeepReason::Unresolved(_)) => found.push((1, graph, it)),
                Some(_) => found.push((2, graph, it)),
            }
        }
    }
    found.sort_by_key(|(status, ..)| *status);
    let count = |(at, status)| format!("{} {status}", found.iter().filter(|it| it.0 == at).count());
    let counts: Vec<String> = STATUSES.into_iter().enumerate().map(count).collect();
    let mut header = format!("{}{} {coverage}", counts.join(", "), in_place(&place));
    header.extend((public > 0).then(|| {
        format!("\nand {} that nothing here uses; include_public=true lists them", plural(public, "public declaration"))
    }));
    let row = |at: usize| {
        let (status, graph, unused) = &found[at];
        Ok(Row {
            headings: vec![format!("{}:", STATUSES[*status]), graph.path(unused.node).to_string()],
            text: text(graph, unused),
        })
    };
    Ok(arguments.paging.page(&header, found.len(), arguments.paging.budget(LIST_BUDGET), row)?.text)
}

fn text(graph: &Graph, unused: &Unused) -> String {
    let why = match (unused.keep_reason, unused.dead_user) {
        (Some(KeepReason::Uncertain(why)), _) => format!(": {}", possible_use(why)),
        (Some(KeepReason::Unresolved(why)), _) => format!(": {}", unresolved(why)),
        (Some(KeepReason::Public), _) => ": it is public API".into(),
        (Some(KeepReason::Test), _) => ": it is test code".into(),
        (Some(KeepReason::Generated), _) => ": it is generated".into(),
        (_, Some(user)) => format!(": only dead code uses it, as {} does", graph.title(user)),
        _ => String::new(),
    };
    let (lines, kind) = graph.symbol(unused.node).map(|it| (range(it), it.kind.name())).unwrap_or_default();
    format!("  {lines} {kind} {}{why}", graph.title(unused.node))
}

//! `get_call_graph` and `get_type_hierarchy`, which differ only in the relations that they follow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_navigate::resolve::Target;
use symbridge_navigate::traversal::{Step, traverse};
use symbridge_servers::Relation;
use symbridge_workspace::Query;

use super::common::OneSymbol;
use super::{Call, Effect, Set, Tool};
use crate::render::links;
use crate::render::page::Paging;

pub(super) struct GetCallGraph;

#[derive(Deserialize, JsonSchema)]
pub(super) struct CallArguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// Which way.
    #[serde(default)]
    direction: CallDirection,
    /// Levels to follow.
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = 3))]
    depth: usize,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum CallDirection {
    #[default]
    Callers,
    Callees,
    Both,
}

fn one() -> usize {
    1
}

impl Tool for GetCallGraph {
    const NAME: &str = "get_call_graph";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Show a function's callers or callees, in place of a chain of greps. Passing it as a \
        value counts as a call.";

    type Arguments = CallArguments;
    type Output = String;

    async fn call(call: Call, arguments: CallArguments) -> Result<String> {
        let query = call.query().await?;
        let target = arguments.symbol.resolve(&query).await?;
        if target.symbol().kind.has_members() {
            let (name, kind) = (target.name_path(), target.symbol().kind.name());
            return Err(Code::InvalidArgument
                .error(format!("{name} is a {kind}. Name one of its methods, or use find_referencing_symbols")));
        }
        let relations: &[Relation] = match arguments.direction {
            CallDirection::Callers => &[Relation::Callers],
            CallDirection::Callees => &[Relation::Callees],
            CallDirection::Both => &[Relation::Callers, Relation::Callees],
        };
        let reach = if arguments.depth > 1 { format!(" within {} levels", arguments.depth) } else { String::new() };
        answer(&query, &target, relations, arguments.depth, &reach, arguments.paging).await
    }
}

pub(super) struct GetTypeHierarchy;

#[derive(Deserialize, JsonSchema)]
pub(super) struct TypeArguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// Which way.
    #[serde(default)]
    direction: TypeDirection,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum TypeDirection {
    Base,
    Derived,
    #[default]
    Both,
}

impl Tool for GetTypeHierarchy {
    const NAME: &str = "get_type_hierarchy";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Show a type's bases and derived types through every level, but not a library type's \
        bases.";

    type Arguments = TypeArguments;
    type Output = String;

    async fn call(call: Call, arguments: TypeArguments) -> Result<String> {
        let query = call.query().await?;
        let target = arguments.symbol.resolve(&query).await?;
        let kind = target.symbol().kind;
        if !kind.has_members() || kind.is_namespace() {
            let name = target.name_path();
            return Err(Code::InvalidArgument
                .error(format!("{name} is a {}. Name a type, or use find_implementations for a member", kind.name())));
        }
        let relations: &[Relation] = match arguments.direction {
            TypeDirection::Base => &[Relation::Supertypes],
            TypeDirection::Derived => &[Relation::Subtypes],
            TypeDirection::Both => &[Relation::Supertypes, Relation::Subtypes],
        };
        answer(&query, &target, relations, usize::MAX, "", arguments.paging).await
    }
}

async fn answer(
    query: &Query,
    target: &Target,
    relations: &[Relation],
    depth: usize,
    reach: &str,
    paging: Paging,
) -> Result<String> {
    let (steps, coverage) = traverse(query, target, relations, depth).await?;
    let count = |&relation: &Relation| {
        links::count(steps.iter().filter(|step| step.relation == relation).flat_map(|step| &step.links), noun(relation))
    };
    let counts: Vec<String> = relations.iter().map(count).collect();
    let header = format!("{} of {}{reach} {coverage}", counts.join(", "), target.name_path());
    let title = |step: &Step| format!("{}s of {}:", noun(step.relation), step.from);
    let render = move |query: &Query| {
        let groups: Vec<_> = steps.iter().map(|step| (title(step), step.links.as_slice())).collect();
        links::page(&query.workspace, &header, &groups, &paging)
    };
    query.blocking(render).await
}

fn noun(relation: Relation) -> &'static str {
    match relation {
        Relation::Callers => "caller",
        Relation::Callees => "callee",
        Relation::Supertypes => "base",
        Relation::Subtypes => "derived type",
    }
}

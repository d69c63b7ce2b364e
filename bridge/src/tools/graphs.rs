//! `get_call_graph` and `get_type_hierarchy` differ only in the relations that they follow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Error, Result};
use symbridge_navigate::resolve::Target;
use symbridge_navigate::traversal::traverse;
use symbridge_servers::Relation;
use symbridge_workspace::Query;

use super::common::OneSymbol;
use super::links::{self, LinkGroup};
use super::paging::Paging;
use super::{Call, Effect, Set, Tool};
use crate::results::links::{LinkKind, LinkRow, LinkSummary};
use crate::results::page::Listing;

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
    type Output = Listing<LinkSummary, LinkRow>;

    async fn call(call: Call, arguments: CallArguments) -> Result<Self::Output> {
        let query = call.query().await?;
        let target = arguments.symbol.resolve(&query).await?;
        let kind = target.symbol().kind;
        // A type or a namespace neither calls nor is called. Only its members do.
        if kind.has_members() {
            return Err(wrong_kind(&target, "Name one of its methods, or use find_referencing_symbols"));
        }
        let relations: &[Relation] = match arguments.direction {
            CallDirection::Callers => &[Relation::Callers],
            CallDirection::Callees => &[Relation::Callees],
            CallDirection::Both => &[Relation::Callers, Relation::Callees],
        };
        follow(&query, &target, relations, Some(arguments.depth), arguments.paging).await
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
    type Output = Listing<LinkSummary, LinkRow>;

    async fn call(call: Call, arguments: TypeArguments) -> Result<Self::Output> {
        let query = call.query().await?;
        let target = arguments.symbol.resolve(&query).await?;
        let kind = target.symbol().kind;
        // Only a type has bases. A namespace has members too, so it has to be ruled out apart.
        if !kind.has_members() || kind.is_namespace() {
            return Err(wrong_kind(&target, "Name a type, or use find_implementations for a member"));
        }
        let relations: &[Relation] = match arguments.direction {
            TypeDirection::Base => &[Relation::Supertypes],
            TypeDirection::Derived => &[Relation::Subtypes],
            TypeDirection::Both => &[Relation::Supertypes, Relation::Subtypes],
        };
        follow(&query, &target, relations, None, arguments.paging).await
    }
}

fn wrong_kind(target: &Target, advice: &str) -> Error {
    Code::InvalidArgument.error(format!("{} is a {}. {advice}", target.name_path(), target.symbol().kind.name()))
}

/// Follows `relations` from `target` through `depth` levels, or without one through all.
async fn follow(
    query: &Query,
    target: &Target,
    relations: &[Relation],
    depth: Option<usize>,
    paging: Paging,
) -> Result<Listing<LinkSummary, LinkRow>> {
    let (steps, coverage) = traverse(query, target, relations, depth.unwrap_or(usize::MAX)).await?;
    let mut groups = Vec::new();
    for step in steps {
        groups.push(LinkGroup { relation: link_kind(step.relation), of: step.from, links: step.links });
    }
    let counts = relations.iter().map(|&relation| links::count(&groups, link_kind(relation))).collect();
    let summary = LinkSummary { name_path: target.name_path(), depth, counts, coverage };
    query.blocking(move |query| links::list(&query.workspace, summary, &groups, &paging)).await
}

fn link_kind(relation: Relation) -> LinkKind {
    match relation {
        Relation::Callers => LinkKind::Caller,
        Relation::Callees => LinkKind::Callee,
        Relation::Supertypes => LinkKind::Base,
        Relation::Subtypes => LinkKind::DerivedType,
    }
}

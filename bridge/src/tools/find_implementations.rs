//! `find_implementations` lists what implements, overrides or derives from a symbol.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_navigate::implementations::implementations;

use super::common::OneSymbol;
use super::links::{self, LinkGroup};
use super::paging::Paging;
use super::{Call, Effect, Set, Tool};
use crate::results::links::{LinkKind, LinkRow, LinkSummary};
use crate::results::page::Listing;

pub(super) struct FindImplementations;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for FindImplementations {
    const NAME: &str = "find_implementations";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Find the implementers, overrides or derived types of a symbol. Unlike grep it \
        follows every level and leaves out namesakes.";

    type Arguments = Arguments;
    type Output = Listing<LinkSummary, LinkRow>;

    async fn call(call: Call, arguments: Arguments) -> Result<Self::Output> {
        let query = call.query().await?;
        let target = arguments.symbol.resolve(&query).await?;
        let (found, coverage) = implementations(&query, &target).await?;

        let groups = [LinkGroup { relation: LinkKind::Implementation, of: target.name_path(), links: found }];
        let counts = vec![links::count(&groups, LinkKind::Implementation)];
        let summary = LinkSummary { name_path: target.name_path(), depth: None, counts, coverage };
        query.blocking(move |query| links::list(&query.workspace, summary, &groups, &arguments.paging)).await
    }
}

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_navigate::implementations::implementations;

use super::common::OneSymbol;
use super::{Call, Effect, Set, Tool};
use crate::render::links;
use crate::render::page::Paging;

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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let query = call.query().await?;
        let target = arguments.symbol.resolve(&query).await?;
        let (found, coverage) = implementations(&query, &target).await?;
        let header = format!("{} of {} {coverage}", links::count(found.iter(), "implementation"), target.name_path());
        query
            .blocking(move |query| {
                links::page(&query.workspace, &header, &[(String::new(), &found)], &arguments.paging)
            })
            .await
    }
}

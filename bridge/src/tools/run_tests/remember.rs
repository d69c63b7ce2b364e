//! `remember_test_run` has the host note a run for later reviews. No client is offered it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_insight::testing::history::Record;
use symbridge_workspace::Query;

use crate::results::internal::Internal;
use crate::tools::{Call, Effect, Set, Tool};

pub(crate) struct RememberTestRun;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    #[schemars(with = "serde_json::Value")]
    pub(super) record: Record,
}

impl Tool for RememberTestRun {
    const NAME: &str = "remember_test_run";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Remember a test run.";

    type Arguments = Arguments;
    type Output = Internal<()>;

    async fn call(call: Call, Arguments { record }: Arguments) -> Result<Self::Output> {
        let remember = move |query: &Query| {
            record.remember(&query.workspace);
            Ok(Internal(()))
        };
        call.query().await?.blocking(remember).await
    }
}

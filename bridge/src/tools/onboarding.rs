//! These tools tell an agent how to begin work on a project. They have the names that Serena, another MCP server for
//! code, gives them, since its users begin a session with them.

use symbridge_base::error::Result;

use super::common::NoArguments;
use super::memories::with_memories;
use super::{Call, Effect, Set, Tool, instructions};
use crate::notes::Memories;
use crate::results::notes::{Instructions, OnboardingFacts, OnboardingState};
use crate::results::overview::LanguageFiles;

pub(super) struct CheckOnboardingPerformed;

impl Tool for CheckOnboardingPerformed {
    const NAME: &str = "check_onboarding_performed";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Say whether this project has memories yet, and name them. No other tool depends on it.";

    type Arguments = NoArguments;
    type Output = OnboardingState;

    async fn call(call: Call, _: NoArguments) -> Result<OnboardingState> {
        // This fails if no project is active. The global memories could be listed, but the question is about a project.
        call.root()?;
        let names = with_memories(&call, |memories| Ok(memories.names())).await?;
        let is_done = names.iter().any(|name| Memories::counts_as_onboarding(name));
        Ok(OnboardingState { is_done, memories: if is_done { names } else { Vec::new() } })
    }
}

pub(super) struct Onboarding;

impl Tool for Onboarding {
    const NAME: &str = "onboarding";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Say what to learn about a project that has no memories yet, and where to begin.";

    type Arguments = NoArguments;
    type Output = OnboardingFacts;

    async fn call(call: Call, _: NoArguments) -> Result<OnboardingFacts> {
        let languages = call.query().await?.blocking(|query| Ok(LanguageFiles::of(&query.workspace))).await?;
        Ok(OnboardingFacts { languages, system: std::env::consts::OS })
    }
}

pub(super) struct InitialInstructions;

impl Tool for InitialInstructions {
    const NAME: &str = "initial_instructions";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Say when to use which tool, for clients that do not show the server's instructions.";

    type Arguments = NoArguments;
    type Output = Instructions;

    async fn call(call: Call, _: NoArguments) -> Result<Instructions> {
        Ok(Instructions { instructions: instructions(&call.client.tools) })
    }
}

//! The tools by which Serena's users begin a session.

use symbridge_base::error::Result;
use symbridge_base::phrases::listed;

use super::common::NoArguments;
use super::memories::with_memories;
use super::{Call, Effect, Set, Tool, instructions};
use crate::notes::Memories;

const NAMED_MEMORIES: usize = 50;

pub(super) struct CheckOnboardingPerformed;

impl Tool for CheckOnboardingPerformed {
    const NAME: &str = "check_onboarding_performed";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Say whether this project has memories yet, and name them. No other tool depends on it.";

    type Arguments = NoArguments;
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        call.root()?;
        let names = with_memories(&call, |all| Ok(all.names())).await?;
        Ok(match names.iter().any(|name| Memories::show_onboarding(name)) {
            true => format!("Onboarding is done. Memories for read_memory: {}", listed(&names, NAMED_MEMORIES)),
            false => {
                "Onboarding has not been done: this project has no memories. The tool onboarding says what to write"
                    .into()
            }
        })
    }
}

pub(super) struct Onboarding;

impl Tool for Onboarding {
    const NAME: &str = "onboarding";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Say what to learn about a project that has no memories yet, and where to begin.";

    type Arguments = NoArguments;
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        let counts = call.query().await?.blocking(|query| Ok(query.workspace.files_by_language())).await?;
        let languages: Vec<String> = counts.iter().map(|(language, count)| format!("{count} {language}")).collect();
        Ok(format!(
            "Source files: {}. System: {}.\n\
             Begin with get_symbols_overview of \".\", the README, and the build and CI files. Then save with write_memory, \
             briefly, and only what the index cannot tell:\n\
             - project_overview: what it is for, and which folder does what\n\
             - suggested_commands: how to build, test, lint and run it; try them if you can\n\
             - conventions: naming, errors, tests, and what must be done before a change is finished\n\
             Write no secrets, since memories are often committed.",
            if languages.is_empty() { "none".into() } else { listed(&languages, 8) },
            std::env::consts::OS,
        ))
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
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        Ok(instructions(&call.client.tools))
    }
}

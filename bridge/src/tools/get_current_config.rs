//! `get_current_config` shows the settings that are in force for a client.

use symbridge_base::error::Result;
use symbridge_base::settings::{ProjectSettings, UserSettings};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};
use crate::link::Placement;
use crate::results::settings::{CallProcess, CurrentConfig, ProjectConfig, UserConfig};

pub(super) struct GetCurrentConfig;

impl Tool for GetCurrentConfig {
    const NAME: &str = "get_current_config";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Read;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str =
        "Show the active project, its settings, the registered projects, the limits and the tools.";

    type Arguments = NoArguments;
    type Output = CurrentConfig;

    async fn call(call: Call, _: NoArguments) -> Result<CurrentConfig> {
        let client = &call.client;
        let folders = &client.app.machine.folders;
        let mut project = None;
        let mut calls_run_in = None;
        if let Some(root) = &call.root {
            project = Some(ProjectConfig::new(folders, root, &*ProjectSettings::load(root, None)?));
            calls_run_in = Some(match client.links.placement(root).await {
                Placement::Host { pid } => CallProcess::SharedHost { pid },
                Placement::Standalone { cause } => CallProcess::Standalone { cause },
            });
        }
        Ok(CurrentConfig {
            version: env!("CARGO_PKG_VERSION"),
            project,
            calls_run_in,
            is_read_only: client.policy.is_read_only,
            confirms_writes: client.policy.confirms_writes,
            user: UserConfig::new(folders, &UserSettings::load(folders)?),
            limits: (&client.client_env.options).into(),
            tools: client.tools.names().iter().map(ToString::to_string).collect(),
        })
    }
}

use symbridge_base::error::Result;
use symbridge_base::settings::{ProjectSettings, UserSettings};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};
use crate::link::Placement;
use crate::render::settings::{limit_lines, project_lines, user_lines};

pub(super) struct GetCurrentConfig;

impl Tool for GetCurrentConfig {
    const NAME: &str = "get_current_config";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Read;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str =
        "Show the active project, its settings, the registered projects, the limits and the tools.";

    type Arguments = NoArguments;
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        let (client, folders) = (&call.client, &call.client.app.machine.folders);
        let mut lines = vec![concat!("symbridge ", env!("CARGO_PKG_VERSION")).to_owned()];
        match &call.root {
            Some(root) => {
                lines.extend(project_lines(folders, root, &*ProjectSettings::load(root, None)?));
                lines.push(match client.links.placement(root).await {
                    Placement::Host { pid } => format!("calls run in the shared host, pid {pid}"),
                    Placement::Standalone { cause: None } => "calls run standalone".into(),
                    Placement::Standalone { cause: Some(cause) } => {
                        format!("calls run standalone, because the shared host cannot be used: {cause}")
                    }
                });
            }
            None => lines.push("project: none is active".into()),
        }
        lines.extend(client.policy.is_read_only.then(|| "writes: refused, by --read-only".into()));
        lines.extend(client.policy.confirms_writes.then(|| "writes: the user is asked first".into()));
        lines.extend(user_lines(folders, &UserSettings::load(folders)?));
        lines.extend(limit_lines(&client.client_env.options));
        lines.push(format!("tools: {}", client.tools.names().join(", ")));
        Ok(lines.join("\n"))
    }
}

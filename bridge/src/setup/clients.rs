//! Where each MCP client keeps its servers.

use std::path::Path;

use super::{Entry, Plan, in_project, json, toml};
use crate::durable;
use crate::error::{Code, Result};
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum McpClient {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    #[value(alias = "vs-code")]
    Vscode,
    Cursor,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
}

impl McpClient {
    /// `command` starts `program` from a shell. `user_config` is the system's folder for settings.
    pub(crate) fn plan(
        self,
        workspace: &Workspace,
        command: &str,
        program: &Path,
        user_config: Option<&Path>,
    ) -> Result<Plan> {
        let no_home =
            || Code::Unavailable.error("there is no home folder to find Claude Desktop's settings in. Set HOME");
        let file = match self {
            Self::ClaudeCode => in_project(workspace, ".mcp.json")?,
            Self::ClaudeDesktop => user_config.ok_or_else(no_home)?.join("Claude").join("claude_desktop_config.json"),
            Self::Vscode => in_project(workspace, ".vscode/mcp.json")?,
            Self::Cursor => in_project(workspace, ".cursor/mcp.json")?,
            Self::Codex => in_project(workspace, ".codex/config.toml")?,
            Self::Gemini => in_project(workspace, ".gemini/settings.json")?,
        };
        let entry = Entry {
            // A program with a window need not have the shell's PATH.
            command: match self {
                Self::ClaudeDesktop | Self::Vscode | Self::Cursor => program.to_string_lossy().into_owned(),
                _ => command.to_owned(),
            },
            root: workspace.root().to_owned(),
            project: match self {
                Self::Vscode => "${workspaceFolder}".into(),
                _ => workspace.root().to_string_lossy().into_owned(),
            },
            // It has no file tools of its own.
            more_arguments: if self == Self::ClaudeDesktop { &["--tools", "+files"] } else { &[] },
        };
        let merge = |text: &str| match self {
            Self::Codex => toml::merged(text, &entry),
            Self::Vscode => json::merged(text, "servers", Some("stdio"), &entry),
            _ => json::merged(text, "mcpServers", None, &entry),
        };
        let plan = || {
            let mut former_project = None;
            let content = durable::rewritten(&file, |text| {
                merge(text).map(|(text, former)| {
                    former_project = former;
                    text
                })
            })?;
            Ok(Plan { content, addition: merge("")?.0, file: file.clone(), former_project })
        };
        plan().map_err(|problem: String| {
            Code::InvalidArgument.error(format!("{}: {problem}. Nothing was written", file.display()))
        })
    }

    pub(crate) fn next_step(self) -> &'static str {
        match self {
            Self::ClaudeCode => {
                "Start Claude Code in the project and approve the server. `symbridge guard --print-hook` adds checks of its own edits"
            }
            Self::ClaudeDesktop => "Restart Claude Desktop",
            Self::Vscode => "Open the project in VS Code and start the server when it asks",
            Self::Cursor => "Open the project in Cursor and enable the server in its MCP settings",
            Self::Codex => "Start Codex in the project; it reads this file only in a project that you trust",
            Self::Gemini => "Start Gemini CLI in the project",
        }
    }
}

//! Where each MCP client keeps its servers.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use symbridge_base::durable;
use symbridge_base::error::{Code, Result};
use symbridge_workspace::{Workspace, client_files};

use super::entry::{Entry, Merged};
use super::plan::{Plan, in_project};
use super::program::Program;
use super::{json, toml};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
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
    /// Where in a project the client keeps its servers. It is `None` for one that has only a file of the user's.
    pub(crate) fn project_file(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some(client_files::CLAUDE_CODE),
            Self::ClaudeDesktop => None,
            Self::Vscode => Some(client_files::VSCODE),
            Self::Cursor => Some(client_files::CURSOR),
            Self::Codex => Some(client_files::CODEX),
            Self::Gemini => Some(client_files::GEMINI),
        }
    }

    /// Plans the client's configuration file with an entry for symbridge in it.
    pub(crate) fn plan(self, workspace: &Workspace, program: &Program) -> Result<Plan> {
        let file = match self.project_file() {
            Some(path) => in_project(workspace, path)?,
            None => claude_desktop_folder()?.join("claude_desktop_config.json"),
        };
        let entry = self.entry(workspace.root(), program);
        let cannot_edit = |problem: String| {
            Code::InvalidArgument.error(format!("{}: {problem}. Nothing was written", file.display()))
        };

        let mut former_project = None;
        let add_entry = |text: &str| {
            let merged = self.merge(text, &entry)?;
            former_project = merged.former_project;
            Ok(merged.text)
        };
        let content = durable::rewritten(&file, add_entry).map_err(cannot_edit)?;
        // Merging into an empty text gives our entry alone, which is what `--print` shows.
        let addition = self.merge("", &entry).map_err(cannot_edit)?.text;
        Ok(Plan { file, content, addition, former_project })
    }

    fn entry(self, root: &Path, program: &Program) -> Entry {
        match self {
            // Claude Desktop does not start a server in a project and has no PATH to rely on, so the entry names both
            // the project and the program by their paths. It has no file tools of its own, so ours are added.
            Self::ClaudeDesktop => Entry::for_user(root, program, &["--tools", "+files"]),
            // These editors may start a server in any folder, but replace this variable with the project's root.
            Self::Vscode | Self::Cursor => Entry::for_team(root, Some("${workspaceFolder}")),
            Self::ClaudeCode | Self::Codex | Self::Gemini => Entry::for_team(root, None),
        }
    }

    /// Puts `entry` into `text`, the content of the client's file.
    fn merge(self, text: &str, entry: &Entry) -> Result<Merged, String> {
        match self {
            Self::Codex => toml::merge(text, entry),
            Self::Vscode => json::merge(text, "servers", Some("stdio"), entry),
            _ => json::merge(text, "mcpServers", None, entry),
        }
    }

    /// What the user has to do before the client uses the new entry.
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

fn claude_desktop_folder() -> Result<PathBuf> {
    let base = directories::BaseDirs::new().ok_or_else(|| {
        Code::Unavailable.error("there is no home folder to find Claude Desktop's settings in. Set HOME")
    })?;
    Ok(packaged_claude_folder(base.data_local_dir()).unwrap_or_else(|| base.config_dir().join("Claude")))
}

/// Finds the settings folder of a Claude Desktop that is installed on Windows as an MSIX package. Such a package does
/// not read `AppData\Roaming`, but a private copy of it below `Packages\Claude_*`.
fn packaged_claude_folder(local_data: &Path) -> Option<PathBuf> {
    for package in local_data.join("Packages").read_dir().ok()?.flatten() {
        let folder = package.path().join("LocalCache").join("Roaming").join("Claude");
        if package.file_name().to_string_lossy().starts_with("Claude_") && folder.is_dir() {
            return Some(folder);
        }
    }
    None
}

//! What a tool declares about itself.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use symbridge_base::error::Result;

use super::call::Call;
use crate::render::Answer;

pub(super) trait Tool {
    const NAME: &str;
    const SET: Set;
    const EFFECT: Effect;
    /// What agents read in order to choose a tool.
    const DESCRIPTION: &str;
    /// Whether clients that load tools on demand should load this one up front.
    const IS_CORE: bool = false;
    /// Whether it is offered when `--tools` is not given.
    const IS_DEFAULT: bool = Self::SET.is_default();
    /// Whether it runs in the client's own process and not in the host. Such a tool does not open the project's
    /// workspace, which the host holds. If it needs something from there, it calls another tool through `ask_host`.
    const IS_LOCAL: bool = false;
    /// Whether its answer is passed on as it is, without hiding secrets in it. That is for tools which are asked for an
    /// exact text, such as a file's, and by default for those that show what a program has printed.
    const IS_VERBATIM: bool = matches!(Self::EFFECT, Effect::Execute);
    /// Pairs of another spelling of a parameter and the parameter's own name.
    const ALIASES: &[(&str, &str)] = &[];

    /// The doc comments of its fields describe the parameters to agents.
    type Arguments: DeserializeOwned + JsonSchema + Send;
    type Output: Answer;

    fn call(call: Call, arguments: Self::Arguments) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// A group of tools that `--tools` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Set {
    Navigate,
    Edit,
    Verify,
    Insight,
    /// The little that every agent needs to know and choose about the repository and its servers.
    Workspace,
    Files,
    Memory,
    /// Controls servers and solutions, and works with other projects.
    Project,
    Refactor,
    /// Looks at a whole repository at once.
    Audit,
    Dotnet,
    /// Runs several calls as one, and shows what they have cost.
    Workflow,
    Git,
    Shell,
}

impl Set {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Navigate => "navigate",
            Self::Edit => "edit",
            Self::Verify => "verify",
            Self::Insight => "insight",
            Self::Workspace => "workspace",
            Self::Files => "files",
            Self::Memory => "memory",
            Self::Project => "project",
            Self::Refactor => "refactor",
            Self::Audit => "audit",
            Self::Dotnet => "dotnet",
            Self::Workflow => "workflow",
            Self::Git => "git",
            Self::Shell => "shell",
        }
    }

    /// Whether all of its tools are offered when `--tools` is not given.
    const fn is_default(self) -> bool {
        matches!(self, Self::Navigate | Self::Edit | Self::Verify | Self::Insight | Self::Workspace)
    }
}

/// What a tool can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Changes nothing, so it may be tried again.
    Read,
    /// Changes symbridge's own state or settings, never a source file.
    Configure,
    /// Changes the project's files, or the user's notes.
    Write,
    /// Runs a program that may do anything.
    Execute,
}

//! This module runs the `git` executable. What a client sends is only ever a value to it, never an option.

mod changes;

pub use changes::{ChangedFile, State};

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_servers::Environment;
use symbridge_servers::process::{Command, exchange};

const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// The client's `git`, run in one folder.
pub struct Git {
    program: PathBuf,
    folder: PathBuf,
    environment: Arc<Environment>,
}

impl Git {
    /// Finds the executable. Whether `folder` is in a repository shows only when it is run.
    pub fn at(folder: &Path, environment: &Arc<Environment>) -> Result<Self> {
        let Some(program) = environment.find("git") else {
            return Err(Code::Unavailable.error("git is not on PATH. Install it"));
        };
        Ok(Self { program, folder: folder.to_owned(), environment: environment.clone() })
    }

    /// Makes a command that asks nobody anything, speaks English, and prints paths as they are.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.environment.command(&self.program, &self.folder, &BTreeMap::new());
        // `GCM_INTERACTIVE` is for Git Credential Manager. The editor `:` is the shell's command that does nothing.
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never"), ("GIT_EDITOR", ":")]);
        // Without optional locks, `git status` does not lock git's index, which could make the user's own git fail.
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("LANGUAGE", "en")]);
        command.arg("--no-pager");
        // Git's file monitor is turned off, since it is a daemon that would outlive the call.
        command.args(["-c", "core.fsmonitor=false"]);
        command.args(["-c", "core.quotePath=false", "-c", "color.ui=never"]);
        command.args(arguments);
        command
    }

    /// Runs git and returns what it prints, without the last line end. If git fails, so does this.
    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        let printed = self.bytes(arguments, &[]).await?;
        Ok(String::from_utf8_lossy(&printed).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// Returns the id of the commit that the client's text `typed` names, such as `main` or `HEAD~2`. `parameter` is
    /// the name of the tool argument that held it, for error messages.
    pub async fn commit(&self, parameter: &str, typed: &str) -> Result<String> {
        let revision = format!("{}^{{commit}}", plain(parameter, typed)?);
        // For an exclusion such as `^main`, git succeeds and prints `^id`. That is no commit, so only hex digits pass.
        if let Ok(id) = self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]).await
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return Ok(id);
        }
        // If there is no repository at all, that is the better error.
        self.text(&["rev-parse", "--git-dir"]).await?;
        Err(Code::NotFound.error(format!("{parameter} {typed:?} names no commit. Give a branch, tag or id")))
    }

    /// Runs git with `input` on its standard input, and returns all that it prints. If git fails, so does this.
    async fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let subcommand = arguments[0];
        let reply = exchange(self.command(arguments), input, MAX_OUTPUT_BYTES).await.map_err(|error| {
            let code = if error.kind() == ErrorKind::FileTooLarge { Code::TooLarge } else { Code::Unavailable };
            code.error(format!("`git {subcommand}` failed: {error}. Ask for less, or put that right"))
        })?;
        if reply.succeeded {
            return Ok(reply.stdout);
        }

        let cause = reply.stderr.trim().trim_start_matches("fatal: ");
        let message = if cause.contains("not a git repository") {
            format!("{} is not in a git repository. Run `git init`, and commit", self.folder.display())
        } else {
            format!("`git {subcommand}` failed: {cause}. Put that right")
        };
        Err(Code::Unavailable.error(message))
    }
}

/// Returns the trimmed value of the argument `parameter`, unless git could take it for an option.
pub fn plain<'a>(parameter: &str, typed: &'a str) -> Result<&'a str> {
    let name = typed.trim();
    if name.is_empty() {
        return Err(Code::InvalidArgument.error(format!("{parameter} is missing. Give it")));
    }
    if name.starts_with('-') || name.contains(char::is_control) {
        return Err(Code::InvalidArgument.error(format!("{parameter} is {name:?}, which is no name in git. Give one")));
    }
    Ok(name)
}

//! The `git` executable. What a client sends is only ever a value to it, never an option.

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

pub struct Git {
    program: PathBuf,
    folder: PathBuf,
    environment: Arc<Environment>,
}

impl Git {
    pub fn at(folder: &Path, environment: &Arc<Environment>) -> Result<Self> {
        let program = environment.find("git");
        let program = program.ok_or_else(|| Code::Unavailable.error("git is not on PATH. Install it"))?;
        Ok(Self { program, folder: folder.to_owned(), environment: environment.clone() })
    }

    /// It asks nobody anything, and takes paths literally.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.environment.command(&self.program, &self.folder, &BTreeMap::new());
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never"), ("GIT_EDITOR", ":")]);
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("LANGUAGE", "en")]);
        // A file monitor would outlive the call.
        command.args([
            "--no-pager",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.quotePath=false",
            "-c",
            "color.ui=never",
        ]);
        command.args(arguments);
        command
    }

    /// What it prints, without the last line end. Its failure is the error.
    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        let printed = self.bytes(arguments, &[]).await?;
        Ok(String::from_utf8_lossy(&printed).trim_end_matches(['\n', '\r']).to_owned())
    }

    async fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let reply = exchange(self.command(arguments), input, MAX_OUTPUT_BYTES).await.map_err(|error| {
            let code = if error.kind() == ErrorKind::FileTooLarge { Code::TooLarge } else { Code::Unavailable };
            code.error(format!("`git {}` failed: {error}. Ask for less, or put that right", arguments[0]))
        })?;
        match reply.stderr.trim().trim_start_matches("fatal: ") {
            _ if reply.succeeded => Ok(reply.stdout),
            why if why.contains("not a git repository") => Err(Code::Unavailable
                .error(format!("{} is not in a git repository. Run `git init`, and commit", self.folder.display()))),
            why => Err(Code::Unavailable.error(format!("`git {}` failed: {why}. Put that right", arguments[0]))),
        }
    }

    /// The id of the commit that the argument `parameter` names.
    pub async fn commit(&self, parameter: &str, typed: &str) -> Result<String> {
        let revision = format!("{}^{{commit}}", plain(parameter, typed)?);
        match self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]).await {
            // It prints `^id` for an exclusion.
            Ok(id) if id.bytes().all(|byte| byte.is_ascii_hexdigit()) => Ok(id),
            _ => {
                self.text(&["rev-parse", "--git-dir"]).await?;
                Err(Code::NotFound.error(format!("{parameter} {typed:?} names no commit. Give a branch, tag or id")))
            }
        }
    }
}

/// `typed`, if git cannot take it for an option.
pub fn plain<'a>(parameter: &str, typed: &'a str) -> Result<&'a str> {
    match typed.trim() {
        "" => Err(Code::InvalidArgument.error(format!("{parameter} is missing. Give it"))),
        name if name.starts_with('-') || name.contains(char::is_control) => {
            Err(Code::InvalidArgument.error(format!("{parameter} is {name:?}, which is no name in git. Give one")))
        }
        name => Ok(name),
    }
}

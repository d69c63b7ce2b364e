//! A shallow copy of a remote repository, which is gone when it is dropped.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use symbridge_base::error::{Code, Result};
use symbridge_servers::Environment;
use symbridge_servers::process::exchange;
use symbridge_workspace::git::{Git, plain};
use tempfile::TempDir;

/// A copy this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_OUTPUT_BYTES: usize = 1 << 20;

pub struct Checkout {
    folder: TempDir,
    pub root: PathBuf,
    pub commit: String,
}

pub fn is_http(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

/// `url` without the login that it may hold.
pub fn shown(url: &str) -> String {
    login(url).map_or_else(|| url.to_owned(), |login| url.replacen(&format!("{login}@"), "", 1))
}

fn login(url: &str) -> Option<&str> {
    Some(url.split_once("://")?.1.split('/').next()?.rsplit_once('@')?.0)
}

impl Checkout {
    /// Into a new folder below `parent`. An empty `branch` is the repository's default.
    pub async fn of(url: &str, branch: &str, parent: &Path, environment: &Arc<Environment>) -> Result<Self> {
        let no_room = |error: std::io::Error| {
            Code::Unavailable.error(format!(
                "{} cannot be written: {error}. Set SYMBRIDGE_HOME to a folder that can",
                parent.display()
            ))
        };
        std::fs::create_dir_all(parent).map_err(no_room)?;
        remove_abandoned(parent);
        let folder = tempfile::Builder::new().prefix("clone").tempdir_in(parent).map_err(no_room)?;
        let root = dunce::canonicalize(folder.path()).map_err(no_room)?;
        let git = Git::at(&root, environment)?;
        // A link in the copy could lead to any file of the user's.
        let mut command =
            git.command(&["clone", "--quiet", "--depth=1", "--no-tags", "--template=", "--config=core.symlinks=false"]);
        if !branch.is_empty() {
            command.arg(format!("--branch={}", plain("branch", branch)?));
        }
        command.args(["--", plain("path_or_git", url)?, "."]);
        command.envs([("GIT_ALLOW_PROTOCOL", "http:https"), ("GIT_ASKPASS", ""), ("GIT_LFS_SKIP_SMUDGE", "1")]);
        let why = match exchange(command, &[], MAX_OUTPUT_BYTES).await {
            Ok(reply) if reply.succeeded => {
                return Ok(Self { commit: git.commit("branch", "HEAD").await?, folder, root });
            }
            Ok(reply) => reply.stderr.trim().replace("fatal: ", "").replace('\n', "; "),
            Err(error) => error.to_string(),
        };
        let why = login(url).map_or_else(|| why.clone(), |login| why.replace(&format!("{login}@"), ""));
        Err(Code::Unavailable.error(format!("{} cannot be cloned: {why}. Check the URL and the branch", shown(url))))
    }

    /// Blocks.
    pub fn remove(self) -> std::io::Result<()> {
        self.folder.close()
    }
}

fn remove_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if age.is_some_and(|it| it > ABANDONED_AFTER) {
            // The next clone tries again.
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

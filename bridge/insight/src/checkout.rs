//! Makes a shallow clone of a remote repository, which is deleted when it is dropped.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use symbridge_base::error::{Code, Result};
use symbridge_servers::Environment;
use symbridge_servers::process::exchange;
use symbridge_workspace::git::{Git, plain};
use tempfile::TempDir;

/// A clone this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// A temporary clone of one commit.
pub struct Checkout {
    folder: TempDir,
    pub root: PathBuf,
    pub commit: String,
}

impl Checkout {
    /// Clones `url` into a new folder below `parent`. An empty `branch` means the repository's default.
    pub async fn of(url: &str, branch: &str, parent: &Path, environment: &Arc<Environment>) -> Result<Self> {
        let unwritable = |error: std::io::Error| {
            let parent = parent.display();
            Code::Unavailable
                .error(format!("{parent} cannot be written: {error}. Set SYMBRIDGE_HOME to a folder that can"))
        };
        std::fs::create_dir_all(parent).map_err(unwritable)?;
        remove_abandoned(parent);
        let folder = tempfile::Builder::new().prefix("clone").tempdir_in(parent).map_err(unwritable)?;
        let root = dunce::canonicalize(folder.path()).map_err(unwritable)?;

        let git = Git::at(&root, environment)?;
        // A symbolic link in the clone could lead to any file of the user's, so links are checked out as plain files.
        // The empty `--template=` keeps git from copying hooks and settings into the clone.
        let mut command =
            git.command(&["clone", "--quiet", "--depth=1", "--no-tags", "--template=", "--config=core.symlinks=false"]);
        // `plain` refuses text that git could take for an option. Its first argument, like that of `commit` below, is
        // the name of the tool's parameter that an error blames.
        if !branch.is_empty() {
            command.arg(format!("--branch={}", plain("branch", branch)?));
        }
        command.args(["--", plain("path_or_git", url)?, "."]);
        // Git may use no other protocol, starts no program to ask for a password, and downloads no Git LFS files.
        command.envs([("GIT_ALLOW_PROTOCOL", "http:https"), ("GIT_ASKPASS", ""), ("GIT_LFS_SKIP_SMUDGE", "1")]);

        let mut reason = match exchange(command, &[], MAX_OUTPUT_BYTES).await {
            Ok(reply) if reply.succeeded => {
                return Ok(Self { commit: git.commit("branch", "HEAD").await?, folder, root });
            }
            Ok(reply) => reply.stderr.trim().replace("fatal: ", "").replace('\n', "; "),
            Err(error) => error.to_string(),
        };
        // The message may repeat the URL, password and all.
        if let Some(login) = login(url) {
            reason = reason.replace(&format!("{login}@"), "");
        }
        Err(Code::Unavailable.error(format!("{} cannot be cloned: {reason}. Check the URL and the branch", shown(url))))
    }

    /// Deletes the clone, and says whether that worked. This blocks.
    pub fn remove(self) -> std::io::Result<()> {
        self.folder.close()
    }
}

/// Whether `text` is a URL that can be cloned.
pub fn is_http(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

/// `url` without the login that it may hold.
pub fn shown(url: &str) -> String {
    match login(url) {
        Some(login) => url.replacen(&format!("{login}@"), "", 1),
        None => url.to_owned(),
    }
}

/// The `user:password` of `https://user:password@host/path`.
fn login(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://")?;
    let authority = rest.split('/').next()?;
    let (login, _host) = authority.rsplit_once('@')?;
    Some(login)
}

/// Deletes the clones in `parent` that are older than [`ABANDONED_AFTER`].
fn remove_abandoned(parent: &Path) {
    let Ok(entries) = parent.read_dir() else { return };
    for entry in entries.flatten() {
        let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified()) else { continue };
        if modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            // If this fails, the next clone tries again.
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

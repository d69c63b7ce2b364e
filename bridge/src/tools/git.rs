//! `git` runs those git commands that cannot lose work.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::reporting;
use symbridge_base::secrets::redact_diff;
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_servers::process::{Ending, capture};
use symbridge_workspace::absolute;
use symbridge_workspace::git::{Git, plain};

use super::common::MAX_OUTPUT_BYTES;
use super::paging::{LIST_BUDGET, SOURCE_BUDGET, char_budget};
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::results::commands::{GitOutput, GitRun};

pub(super) struct GitTool;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What to do.
    action: Action,
    /// For status, diff, log and stage: only these files or folders. stage takes all without it.
    #[serde(default)]
    paths: Vec<String>,
    /// For diff: compare with this, not with HEAD. For log: leave out what it holds. For create_branch: start here.
    #[serde(default)]
    git_base: String,
    /// For diff and log: this, not the working tree or HEAD.
    #[serde(default)]
    git_head: String,
    /// For diff: only what is staged.
    #[serde(default)]
    staged: bool,
    /// For create_branch and checkout; for pull and push if not the current one.
    #[serde(default)]
    branch: String,
    /// For pull and push: the name of a configured remote.
    #[serde(default)]
    remote: String,
    /// For commit.
    #[serde(default)]
    message: String,
    /// For log: most commits.
    #[serde(default = "twenty")]
    #[schemars(range(min = 1, max = 10000))]
    limit: u32,
    /// Then it is killed.
    #[serde(default = "two_minutes")]
    #[schemars(range(min = 1, max = 86400))]
    timeout_seconds: u64,
    /// Answer size; the middle of longer output is left out. Default 8000; 30000 for diff.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

fn twenty() -> u32 {
    20
}

fn two_minutes() -> u64 {
    120
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Status,
    Diff,
    Log,
    Branches,
    CreateBranch,
    Checkout,
    Stage,
    Commit,
    Pull,
    Push,
}

impl Action {
    fn only_reads(self) -> bool {
        matches!(self, Self::Status | Self::Diff | Self::Log | Self::Branches)
    }

    fn takes_paths(self) -> bool {
        matches!(self, Self::Status | Self::Diff | Self::Log | Self::Stage)
    }
}

impl Tool for GitTool {
    const NAME: &str = "git";
    const SET: Set = Set::Git;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const ALIASES: &[(&str, &str)] = &[("relative_path", "paths"), ("files", "paths")];
    const DESCRIPTION: &str = "Run git in the project. It cannot lose work: checkout only switches branches, pull only \
        fast-forwards, and push never forces. create_branch does not switch.";

    type Arguments = Arguments;
    type Output = GitRun;

    async fn call(call: Call, arguments: Arguments) -> Result<GitRun> {
        let root = call.root()?;
        let git = Git::at(root, &call.client.client_env.environment)?;
        check_arguments_fit_action(&arguments)?;
        // Outside a repository this fails and says so. A later step could blame an argument instead.
        git.text(&["rev-parse", "--git-dir"]).await?;

        let mut words = command_words(&git, &arguments).await?;
        if arguments.action.takes_paths() {
            words.push("--".into());
            words.extend(pathspecs(root, &arguments)?);
        }
        if !arguments.action.only_reads() {
            check_writable(&*ProjectSettings::load(root, None)?)?;
            let mut shown = format!("git {}", words.join(" "));
            if arguments.action == Action::Pull {
                shown += &format!("\ngit {}", fast_forward_words(&arguments).join(" "));
            }
            call.require_consent(|| format!("Run this in {}?\n\n{shown}", root.display()))?;
        }
        let ran = run(&call, &git, &words, &arguments).await?;
        if arguments.action != Action::Pull {
            return Ok(ran);
        }
        let merged = run(&call, &git, &fast_forward_words(&arguments), &arguments).await?;
        Ok(GitRun { command: "pull".to_owned(), ..merged })
    }
}

async fn run(call: &Call, git: &Git, words: &[String], arguments: &Arguments) -> Result<GitRun> {
    let action = arguments.action;
    let default_budget = if action == Action::Diff { SOURCE_BUDGET } else { LIST_BUDGET };
    let budget = char_budget(arguments.max_answer_chars, default_budget).min(MAX_OUTPUT_BYTES);

    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let command = words[0];
    let running = capture(git.command(&words), Duration::from_secs(arguments.timeout_seconds), MAX_OUTPUT_BYTES);
    let captured = reporting(&call.progress, running, || format!("git {command} is running"))
        .await
        .map_err(|error| Code::Unavailable.error(format!("git cannot be started: {error}. Put that right")))?;

    // Secrets are hidden before anything is cut, since only a file's heading shows that its lines hold any.
    let stdout = if action == Action::Diff { captured.stdout.rewritten(redact_diff) } else { captured.stdout };
    // Git writes some of its ordinary messages to standard error, so that is shown even on success.
    let printed = stdout.ends(budget) + &captured.stderr.ends(budget / 4);
    let printed = printed.trim_end();
    match captured.ending {
        Ending::Exited(0) => Ok(GitRun { command: command.to_owned(), output: git_output(action, printed) }),
        Ending::TimedOut => {
            Err(Code::Timeout.error(format!("git {command} was killed\n{printed}\nRaise timeout_seconds")))
        }
        Ending::Exited(_) | Ending::Killed => {
            Err(Code::Refused.error(format!("git {command} failed\n{printed}\nPut that right, and call again")))
        }
    }
}

fn git_output(action: Action, printed: &str) -> GitOutput {
    if printed.is_empty() {
        return if action.only_reads() { GitOutput::NothingToShow } else { GitOutput::Done };
    }
    GitOutput::Printed { output: printed.to_owned() }
}

/// Fails if an argument is given that the action would ignore. `commit` with `paths`, say, would commit other files.
fn check_arguments_fit_action(arguments: &Arguments) -> Result<()> {
    use Action::{Checkout, Commit, CreateBranch, Diff, Log, Pull, Push};

    let action = arguments.action;
    let misfit = if !arguments.paths.is_empty() && !action.takes_paths() {
        "paths"
    } else if !arguments.git_base.is_empty() && !matches!(action, Diff | Log | CreateBranch) {
        "git_base"
    } else if !arguments.git_head.is_empty() && !matches!(action, Diff | Log) {
        "git_head"
    } else if arguments.staged && action != Diff {
        "staged"
    } else if !arguments.branch.is_empty() && !matches!(action, CreateBranch | Checkout | Pull | Push) {
        "branch"
    } else if !arguments.remote.is_empty() && !matches!(action, Pull | Push) {
        "remote"
    } else if !arguments.message.is_empty() && action != Commit {
        "message"
    } else {
        return Ok(());
    };
    Err(Code::InvalidArgument.error(format!("{misfit} does not go with this action. Leave it out")))
}

/// Git's arguments, up to the paths.
async fn command_words(git: &Git, arguments: &Arguments) -> Result<Vec<String>> {
    let base = commit_if_given(git, "git_base", &arguments.git_base).await?;
    let head = commit_if_given(git, "git_head", &arguments.git_head).await?;
    let words = match arguments.action {
        Action::Status => owned(&["status", "--short", "--branch"]),
        Action::Diff => diff_words(git, arguments, base, head).await?,
        Action::Log => log_words(arguments, base, head),
        Action::Branches => owned(&["branch", "--all", "--verbose"]),
        Action::CreateBranch => {
            let mut words = owned(&["branch", "--", &branch_name(git, &arguments.branch).await?]);
            words.extend(base);
            words
        }
        Action::Checkout => {
            let branch = branch_name(git, &arguments.branch).await?;
            // Without the option, it would overwrite an ignored file that the other branch tracks.
            owned(&["switch", "--no-overwrite-ignore", "--", &branch])
        }
        Action::Stage => owned(&["add", "--all", "--verbose"]),
        Action::Commit if arguments.message.trim().is_empty() => {
            return Err(Code::InvalidArgument.error("message is missing. Give one"));
        }
        Action::Commit => owned(&["commit", &format!("--message={}", arguments.message)]),
        Action::Pull => fetch_words(git, arguments).await?,
        Action::Push => push_words(git, arguments).await?,
    };
    Ok(words)
}

async fn diff_words(
    git: &Git,
    arguments: &Arguments,
    base: Option<String>,
    head: Option<String>,
) -> Result<Vec<String>> {
    // The user's settings could change the headings, by which secret files are recognized.
    let mut words = owned(&["diff", "--no-ext-diff", "--relative", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"]);
    if arguments.staged {
        words.push("--cached".into());
    }
    match base {
        Some(base) => words.push(base),
        // This is the id of HEAD or, in a repository without commits, of the empty tree. A plain `HEAD` would fail
        // there.
        None => words.push(git.fork_point("HEAD", "HEAD").await?),
    }
    words.extend(head);
    Ok(words)
}

fn log_words(arguments: &Arguments, base: Option<String>, head: Option<String>) -> Vec<String> {
    let max_count = format!("--max-count={}", arguments.limit);
    let head = head.as_deref().unwrap_or("HEAD");
    // The setting `log.showSignature` would add lines about each commit's signature. A commit is to take one line, such
    // as `1a2b3c4 2024-05-01 Ann: Add the cart`.
    let mut words = owned(&["log", "--no-show-signature", &max_count, "--format=%h %as %an: %s", head]);
    if let Some(base) = base {
        // `^commit` leaves out the commits that it can reach.
        words.push(format!("^{base}"));
    }
    words
}

/// The second half of a pull. `git pull` itself cannot be kept from overwriting an ignored file, such as `.env`, that
/// the remote has begun to track.
fn fast_forward_words(arguments: &Arguments) -> Vec<String> {
    let fetched = if names_remote_branch(arguments) { "FETCH_HEAD" } else { "@{upstream}" };
    owned(&["merge", "--ff-only", "--no-overwrite-ignore", fetched])
}

fn names_remote_branch(arguments: &Arguments) -> bool {
    !arguments.remote.is_empty() || !arguments.branch.is_empty()
}

/// The first half of a pull.
async fn fetch_words(git: &Git, arguments: &Arguments) -> Result<Vec<String>> {
    let mut words = owned(&["fetch"]);
    // Git takes a branch only after a remote, so if either is given, both are named.
    if names_remote_branch(arguments) {
        let branch = given_or_current_branch(git, arguments).await?;
        let remote = remote_for(git, &branch, arguments.remote.trim()).await?;
        words.extend(["--".into(), remote, branch]);
    }
    Ok(words)
}

async fn push_words(git: &Git, arguments: &Arguments) -> Result<Vec<String>> {
    let branch = given_or_current_branch(git, arguments).await?;
    let remote = remote_for(git, &branch, arguments.remote.trim()).await?;
    let mut words = owned(&["push"]);
    if tracked_remote(git, &branch).await.is_none() {
        words.push("--set-upstream".into());
    }
    // The refspec is written out, so that no setting can make git push other branches, or force the push.
    words.extend(["--".into(), remote, format!("refs/heads/{branch}:refs/heads/{branch}")]);
    Ok(words)
}

/// The paths that the action is limited to, in a form that git does not read as patterns.
fn pathspecs(root: &Path, arguments: &Arguments) -> Result<Vec<String>> {
    // Without a path, `git add --all` stages the whole repository, of which the project may be only one folder.
    if arguments.action == Action::Stage && arguments.paths.is_empty() {
        return Ok(owned(&["."]));
    }
    let mut pathspecs = Vec::new();
    for typed in &arguments.paths {
        match RelPath::between(root, &absolute(root, typed.trim())) {
            Some(path) if !path.is_outside() => pathspecs.push(format!(":(literal){path}")),
            _ => {
                let message = format!("{typed} is not in {}. Give a path from there", root.display());
                return Err(Code::OutsideProject.error(message));
            }
        }
    }
    Ok(pathspecs)
}

async fn commit_if_given(git: &Git, parameter: &str, typed: &str) -> Result<Option<String>> {
    if typed.trim().is_empty() { Ok(None) } else { git.commit(parameter, typed).await.map(Some) }
}

async fn given_or_current_branch(git: &Git, arguments: &Arguments) -> Result<String> {
    match arguments.branch.trim() {
        "" => branch_name(git, &git.text(&["branch", "--show-current"]).await?).await,
        given => branch_name(git, given).await,
    }
}

/// Checks that `typed` can name a branch.
async fn branch_name(git: &Git, typed: &str) -> Result<String> {
    let name = plain("branch", typed)?;
    let is_well_formed = git.text(&["check-ref-format", &format!("refs/heads/{name}")]).await.is_ok();
    // In a refspec, a leading `+` forces the update.
    if !is_well_formed || name.starts_with('+') {
        return Err(Code::InvalidArgument.error(format!("{name:?} cannot be the name of a branch. Give another")));
    }
    Ok(name.to_owned())
}

/// The remote that is given, or else the one that `branch` tracks, the only one, or `origin`. It must be configured.
async fn remote_for(git: &Git, branch: &str, given: &str) -> Result<String> {
    let listed = git.text(&["remote"]).await?;
    let known: Vec<&str> = listed.lines().collect();
    let remote = if !given.is_empty() {
        given.to_owned()
    } else if let Some(tracked) = tracked_remote(git, branch).await {
        tracked
    } else if let [only] = known[..] {
        only.to_owned()
    } else {
        "origin".to_owned()
    };
    if !known.contains(&remote.as_str()) {
        return Err(Code::NotFound.error(format!("there is no remote {remote:?}. Give one of: {}", known.join(", "))));
    }
    Ok(remote)
}

/// The remote that `branch` pulls from, if one is configured.
async fn tracked_remote(git: &Git, branch: &str) -> Option<String> {
    git.text(&["config", "--get", &format!("branch.{branch}.remote")]).await.ok()
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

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

use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging, SOURCE_BUDGET};

const MAX_OUTPUT_BYTES: usize = 8 << 20;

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

impl Tool for GitTool {
    const NAME: &str = "git";
    const SET: Set = Set::Git;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const ALIASES: &[(&str, &str)] = &[("relative_path", "paths"), ("files", "paths")];
    const DESCRIPTION: &str = "Run git in the project. It cannot lose work: checkout only switches branches, pull only \
        fast-forwards, and push never forces. create_branch does not switch.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (root, action) = (call.root()?, arguments.action);
        let git = Git::at(root, &call.client.client_env.environment)?;
        check_fit(&arguments)?;
        git.text(&["rev-parse", "--git-dir"]).await?;
        let mut words = command(&git, &arguments).await?;
        for typed in &arguments.paths {
            let path = RelPath::between(root, &absolute(root, typed.trim())).filter(|it| !it.is_outside());
            let outside =
                || Code::OutsideProject.error(format!("{typed} is not in {}. Give a path from there", root.display()));
            words.push(format!(":(literal){}", path.ok_or_else(outside)?));
        }
        words.extend((action == Action::Stage && arguments.paths.is_empty()).then(|| ".".into()));
        if !matches!(action, Action::Status | Action::Diff | Action::Log | Action::Branches) {
            check_writable(&*ProjectSettings::load(root, None)?)?;
            call.require_consent(|| format!("Run this in {}?\n\ngit {}", root.display(), words.join(" ")))?;
        }
        let paging = Paging { max_answer_chars: arguments.max_answer_chars, ..Paging::default() };
        let budget =
            paging.budget(if action == Action::Diff { SOURCE_BUDGET } else { LIST_BUDGET }).min(MAX_OUTPUT_BYTES);
        let command = git.command(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let running = capture(command, Duration::from_secs(arguments.timeout_seconds), budget);
        let ran = reporting(&call.progress, running, || format!("git {} is running", words[0])).await;
        let ran =
            ran.map_err(|error| Code::Unavailable.error(format!("git cannot be started: {error}. Put that right")))?;
        let printed = [ran.stdout.ends(budget), ran.stderr.ends(budget / 4)].concat();
        match (ran.ending, printed.trim_end()) {
            (Ending::Exited(0), "") if matches!(action, Action::Diff | Action::Log | Action::Branches) => {
                Ok(format!("git {} shows nothing", words[0]))
            }
            (Ending::Exited(0), "") => Ok(format!("git {} is done", words[0])),
            (Ending::Exited(0), text) if action == Action::Diff => Ok(redact_diff(text)),
            (Ending::Exited(0), text) => Ok(text.to_owned()),
            (Ending::TimedOut, text) => {
                Err(Code::Timeout.error(format!("git {} was killed\n{text}\nRaise timeout_seconds", words[0])))
            }
            (_, text) => {
                Err(Code::Refused.error(format!("git {} failed\n{text}\nPut that right, and call again", words[0])))
            }
        }
    }
}

/// An argument that the action has no use for is a mistake: `commit` with `paths` would commit other files.
fn check_fit(arguments: &Arguments) -> Result<()> {
    use Action::*;
    let uses: [(&str, bool, &[Action]); 7] = [
        ("paths", !arguments.paths.is_empty(), &[Status, Diff, Log, Stage]),
        ("git_base", !arguments.git_base.is_empty(), &[Diff, Log, CreateBranch]),
        ("git_head", !arguments.git_head.is_empty(), &[Diff, Log]),
        ("staged", arguments.staged, &[Diff]),
        ("branch", !arguments.branch.is_empty(), &[CreateBranch, Checkout, Pull, Push]),
        ("remote", !arguments.remote.is_empty(), &[Pull, Push]),
        ("message", !arguments.message.is_empty(), &[Commit]),
    ];
    match uses.iter().find(|(_, is_given, actions)| *is_given && !actions.contains(&arguments.action)) {
        Some((name, ..)) => {
            Err(Code::InvalidArgument.error(format!("{name} does not go with this action. Leave it out")))
        }
        None => Ok(()),
    }
}

/// Up to the paths.
async fn command(git: &Git, arguments: &Arguments) -> Result<Vec<String>> {
    let (base, head) =
        (commit(git, "git_base", &arguments.git_base).await?, commit(git, "git_head", &arguments.git_head).await?);
    let (fixed, mut given): (&str, Vec<String>) = match arguments.action {
        Action::Status => ("status --short --branch", Vec::new()),
        Action::Diff => {
            let base = match base {
                Some(base) => base,
                None => git.fork_point("HEAD", "HEAD").await?,
            };
            (
                "diff --no-ext-diff --relative",
                arguments.staged.then(|| "--cached".into()).into_iter().chain([base]).chain(head).collect(),
            )
        }
        Action::Log => {
            let options = [
                format!("--max-count={}", arguments.limit),
                "--format=%h %as %an: %s".into(),
                head.unwrap_or("HEAD".into()),
            ];
            ("log --no-show-signature", options.into_iter().chain(base.map(|it| format!("^{it}"))).collect())
        }
        Action::Branches => ("branch --all --verbose", Vec::new()),
        Action::CreateBranch => {
            ("branch --", std::iter::once(branch(git, &arguments.branch).await?).chain(base).collect())
        }
        // Without the option, it would overwrite an ignored file that the other branch tracks.
        Action::Checkout => ("switch --no-overwrite-ignore --", vec![branch(git, &arguments.branch).await?]),
        Action::Stage => ("add --all --verbose", Vec::new()),
        Action::Commit if arguments.message.trim().is_empty() => {
            return Err(Code::InvalidArgument.error("message is missing. Give one"));
        }
        Action::Commit => ("commit", vec![format!("--message={}", arguments.message)]),
        Action::Pull if arguments.remote.is_empty() && arguments.branch.is_empty() => {
            ("pull --ff-only --no-rebase", Vec::new())
        }
        Action::Pull => {
            ("pull --ff-only --no-rebase --", Vec::from(<[String; 2]>::from(remote_branch(git, arguments).await?)))
        }
        Action::Push => {
            // Named in full, so that no setting can make it push other branches, or force.
            let (remote, branch) = remote_branch(git, arguments).await?;
            let is_tracking = git.text(&["config", "--get", &format!("branch.{branch}.remote")]).await.is_ok();
            (
                if is_tracking { "push --" } else { "push --set-upstream --" },
                vec![remote, format!("refs/heads/{branch}:refs/heads/{branch}")],
            )
        }
    };
    given.extend(
        matches!(arguments.action, Action::Status | Action::Diff | Action::Log | Action::Stage).then(|| "--".into()),
    );
    Ok(fixed.split(' ').map(str::to_owned).chain(given).collect())
}

async fn commit(git: &Git, parameter: &str, typed: &str) -> Result<Option<String>> {
    if typed.trim().is_empty() { Ok(None) } else { git.commit(parameter, typed).await.map(Some) }
}

async fn branch(git: &Git, typed: &str) -> Result<String> {
    let name = plain("branch", typed)?;
    match git.text(&["check-ref-format", &format!("refs/heads/{name}")]).await {
        Ok(_) if !name.starts_with('+') => Ok(name.to_owned()),
        _ => Err(Code::InvalidArgument.error(format!("{name:?} cannot be the name of a branch. Give another"))),
    }
}

async fn remote_branch(git: &Git, arguments: &Arguments) -> Result<(String, String)> {
    let current = git.text(&["branch", "--show-current"]).await?;
    let branch = branch(git, Some(arguments.branch.trim()).filter(|it| !it.is_empty()).unwrap_or(&current)).await?;
    let (known, tracked) =
        (git.text(&["remote"]).await?, git.text(&["config", "--get", &format!("branch.{branch}.remote")]).await);
    let usual = tracked.unwrap_or_else(|_| if known.lines().count() == 1 { known.clone() } else { "origin".into() });
    let remote = Some(arguments.remote.trim()).filter(|it| !it.is_empty()).unwrap_or(&usual);
    match known.lines().any(|it| it == remote) {
        true => Ok((remote.to_owned(), branch)),
        false => {
            Err(Code::NotFound
                .error(format!("there is no remote {remote:?}. Give one of: {}", known.replace('\n', ", "))))
        }
    }
}

//! `review_changes` reviews the difference between two states in git, or writes a pull request's body for it.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_graph::{Graphs, Overlay};
use symbridge_insight::diff::versions::{FileVersions, changed_files, read_both};
use symbridge_verify::{EditedFile, Status, check_saved_edit};
use symbridge_workspace::Query;
use symbridge_workspace::git::Git;

use super::reviewing::{Limits, hand_off, list_files, review_files, state_before};
use super::{Call, Effect, Set, Tool};
use crate::render::listing::Header;
use crate::results::problems::VerdictReport;
use crate::results::review::{Comparison, Compilation, ReviewResult};

pub(super) struct ReviewChanges;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Default HEAD.
    #[serde(default)]
    git_base: String,
    /// Default: the working tree.
    #[serde(default)]
    git_head: String,
    /// Write a PR body, if it compiles.
    #[serde(default)]
    handoff: bool,
    #[serde(flatten)]
    limits: Limits,
}

impl Tool for ReviewChanges {
    const NAME: &str = "review_changes";
    const SET: Set = Set::Insight;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str =
        "Review a diff by symbol: what changed, what breaks public API, who uses it, and its tests.";

    type Arguments = Arguments;
    type Output = ReviewResult;

    async fn call(call: Call, Arguments { git_base, git_head, handoff, limits }: Arguments) -> Result<ReviewResult> {
        let query = &call.query().await?;
        let git = Git::at(query.workspace.root(), &query.client_env.environment)?;
        let comparison = comparison(git_base.trim(), git_head.trim());
        let (base_commit, head_commit) = commits(&git, &comparison).await?;

        let files = changed_files(query, &git, &base_commit, head_commit.as_deref()).await?;
        if !limits.allows_review_of(files.len()) {
            let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
            return match list_files(comparison, &paths, &limits)? {
                // A list of files is no body for a pull request, so a handoff fails instead.
                ReviewResult::TooManyFiles(listing) if handoff => Err(Code::TooLarge.error(listing.summary.header())),
                result => Ok(result),
            };
        }

        let files = read_both(query, &git, files).await?;
        let head = match &head_commit {
            Some(commit) => state_of_commit(query, &git, commit).await?,
            None => Overlay::default(),
        };
        if !handoff {
            return review_files(query, comparison, files, head, limits).await;
        }
        match compile(query, &files, &head).await? {
            Compilation::Checked { verdict } if verdict.status == Status::Broken => {
                Ok(ReviewResult::Refused { verdict })
            }
            compilation => hand_off(query, comparison, files, head, compilation).await,
        }
    }
}

fn comparison(git_base: &str, git_head: &str) -> Comparison {
    let base = if git_base.is_empty() { "HEAD" } else { git_base };
    let head = if git_head.is_empty() { None } else { Some(git_head.to_owned()) };
    Comparison { base: base.to_owned(), head }
}

/// The commit to compare from, which is where the head left the base, and the head's commit if it has one.
async fn commits(git: &Git, comparison: &Comparison) -> Result<(String, Option<String>)> {
    let head = match &comparison.head {
        Some(head) => Some(git.commit("git_head", head).await?),
        None => None,
    };
    let mut base = git.fork_point(&comparison.base, head.as_deref().unwrap_or("HEAD")).await?;
    // A head that is an ancestor of the base is its own fork point, and would show no difference. It is compared
    // with the base itself.
    if head.as_ref() == Some(&base) {
        base = git.commit("git_base", &comparison.base).await?;
    }
    Ok((base, head))
}

/// The project as it is in `commit`. That is kept for the next call, until a file changes.
async fn state_of_commit(query: &Query, git: &Git, commit: &str) -> Result<Overlay> {
    let graphs = query.workspace.slot::<Graphs>();
    let revision = query.workspace.index.revision();
    if let Some(state) = graphs.kept_overlay(commit, revision) {
        return Ok(state);
    }
    // Nothing is checked out. The commit's versions of the files that differ are laid over the files on disk.
    let changed_since = changed_files(query, git, commit, None).await?;
    let state = state_before(read_both(query, git, changed_since).await?);
    graphs.keep_overlay(commit, revision, &state);
    Ok(state)
}

/// Checks whether the change to `files` brings compile errors.
async fn compile(query: &Query, files: &[FileVersions], head: &Overlay) -> Result<Compilation> {
    // A server compiles the files on disk. If `git_head` differs from them, its verdict would be about other code.
    if !head.is_of_disk() {
        return Ok(Compilation::HeadNotOnDisk);
    }
    let mut sources = Vec::new();
    for file in files {
        let before = file.before.document().cloned();
        let after = file.after.document().cloned();
        // A file that is source code neither before nor after the change has nothing to compile.
        if before.is_some() || after.is_some() {
            sources.push(EditedFile { path: file.path.clone(), before, after, bytes: None });
        }
    }
    if sources.is_empty() {
        return Ok(Compilation::NoCodeChanged);
    }
    let verdict = check_saved_edit(query, &sources).await?;
    Ok(Compilation::Checked { verdict: VerdictReport::of(&verdict) })
}

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_cache::text::RelPath;
use symbridge_graph::{Graphs, Overlay};
use symbridge_insight::diff::versions::{FileVersions, changed_files, read_both};
use symbridge_insight::review::review;
use symbridge_verify::{EditedFile, check_saved_edit};
use symbridge_workspace::Query;
use symbridge_workspace::git::Git;

use super::common::Tokens;
use super::{Call, Effect, Set, Tool};
use crate::render::problems::{problem_list, verdict};
use crate::render::review as render;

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

#[derive(Deserialize, JsonSchema)]
pub(super) struct Limits {
    /// More are only listed.
    #[serde(default = "many_files")]
    #[schemars(range(min = 1))]
    max_changed_files: usize,
    #[serde(flatten)]
    pub(super) budget: Tokens,
}

fn many_files() -> usize {
    150
}

impl Tool for ReviewChanges {
    const NAME: &str = "review_changes";
    const SET: Set = Set::Insight;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str =
        "Review a diff by symbol: what changed, what breaks public API, who uses it, and its tests.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, Arguments { git_base, git_head, handoff, limits }: Arguments) -> Result<String> {
        let query = &call.query().await?;
        let git = Git::at(query.workspace.root(), &query.client_env.environment)?;
        let (base, head) = (Some(git_base.trim()).filter(|it| !it.is_empty()).unwrap_or("HEAD"), git_head.trim());
        let since = if head.is_empty() { format!(" since {base}") } else { format!(" from {base} to {head}") };
        let head = if head.is_empty() { None } else { Some(git.commit("git_head", head).await?) };
        let fork = git.fork_point(base, head.as_deref().unwrap_or("HEAD")).await?;
        // A head that is behind its base is compared with it directly.
        let start = if Some(&fork) == head.as_ref() { git.commit("git_base", base).await? } else { fork };
        let files = changed_files(query, &git, &start, head.as_deref()).await?;
        match limits.listing(files.iter().map(|it| &it.path).collect(), &since)? {
            Some(listing) if handoff && !files.is_empty() => {
                return Err(Code::TooLarge.error(listing.lines().next().unwrap_or_default()));
            }
            Some(listing) => return Ok(listing),
            None => {}
        }
        let files = read_both(query, &git, files).await?;
        let view = match &head {
            Some(head) => view_of_commit(query, &git, head).await?,
            None => Overlay::default(),
        };
        if !handoff {
            return limits.review(query, files, view, &since).await;
        }
        let compiled = if view.is_of_disk() {
            compile(query, &files).await?
        } else {
            "not checked, as git_head is not what is on disk".into()
        };
        let (count, found) = (files.len(), review(query, files, view).await?);
        Ok(render::pull_request(&found, &render::header(&found, count, &since), &compiled))
    }
}

impl Limits {
    /// The whole answer, if there are no files or too many.
    pub(super) fn listing(&self, paths: Vec<&RelPath>, since: &str) -> Result<Option<String>> {
        if paths.is_empty() {
            return Ok(Some(format!("no file has changed{since} (complete)")));
        } else if paths.len() <= self.max_changed_files {
            return Ok(None);
        }
        let header = format!(
            "{} changed{since} (partial: too many to review; compare closer states, or give max_changed_files={})",
            plural(paths.len(), "file"),
            paths.len()
        );
        self.budget.page(&header, paths.iter().map(|path| Row::plain(path.to_string())).collect()).map(Some)
    }

    pub(super) async fn review(
        self,
        query: &Query,
        files: Vec<FileVersions>,
        view: Overlay,
        since: &str,
    ) -> Result<String> {
        let (count, found) = (files.len(), review(query, files, view).await?);
        let header = render::header(&found, count, since);
        query.blocking(move |_| self.budget.page(&header, render::rows(&found))).await
    }
}

async fn view_of_commit(query: &Query, git: &Git, commit: &str) -> Result<Overlay> {
    let (graphs, revision) = (query.workspace.slot::<Graphs>(), query.workspace.index.revision());
    if let Some(view) = graphs.kept_overlay(commit, revision) {
        return Ok(view);
    }
    let view = view_of(read_both(query, git, changed_files(query, git, commit, None).await?).await?);
    graphs.keep_overlay(commit, revision, &view);
    Ok(view)
}

/// Of the state from which `changes` lead to the files on disk.
pub(super) fn view_of(changes: Vec<FileVersions>) -> Overlay {
    Overlay::with(changes.into_iter().map(|it| (it.path, it.before.document().cloned())).collect())
}

/// The verdict in words. Errors that the change has brought are a refusal.
async fn compile(query: &Query, files: &[FileVersions]) -> Result<String> {
    let edited = |it: &FileVersions| EditedFile {
        path: it.path.clone(),
        before: it.before.document().cloned(),
        after: it.after.document().cloned(),
        bytes: None,
    };
    let mut sources: Vec<EditedFile> = files.iter().map(edited).collect();
    sources.retain(|it| it.before.is_some() || it.after.is_some());
    if sources.is_empty() {
        return Ok("no code has changed".into());
    }
    let found = check_saved_edit(query, &sources).await?;
    if found.introduced.is_empty() {
        return Ok(verdict(&found));
    }
    let errors = problem_list(&format!("the change {}", verdict(&found)), &found.introduced);
    Err(Code::Refused.error(format!("{errors}\nMend them, and ask for the handoff again")))
}

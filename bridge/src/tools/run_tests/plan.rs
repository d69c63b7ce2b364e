//! `plan_tests` is the part of `run_tests` that needs the index, and so runs in the host. No client is offered it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_graph::Overlay;
use symbridge_insight::diff::versions::{FileVersions, Version, changed_files, read_both};
use symbridge_insight::testing::plan::Plan;
use symbridge_insight::testing::{Basis, Request, select};
use symbridge_workspace::Query;
use symbridge_workspace::git::Git;

use crate::results::internal::Internal;
use crate::tools::common::OneSymbol;
use crate::tools::{Call, Effect, Set, Tool};

pub(crate) struct PlanTests;

// The arguments that choose tests. A doc comment here would become part of the tool's schema.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Choice {
    /// Where the tests are, or name_path's file.
    #[serde(default)]
    relative_path: String,
    /// Only those that uncommitted changes reach.
    #[serde(default)]
    affected: bool,
    /// Or that reach this symbol.
    #[serde(default)]
    name_path: String,
    /// Or changes to these.
    #[serde(default)]
    changed_files: Vec<String>,
    /// Or changes since this ref.
    #[serde(default)]
    git_base: String,
    /// Most calls away.
    #[schemars(range(min = 1))]
    max_depth: Option<usize>,
}

impl Tool for PlanTests {
    const NAME: &str = "plan_tests";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Choose tests.";

    type Arguments = Choice;
    type Output = Internal<Plan>;

    async fn call(call: Call, choice: Choice) -> Result<Self::Output> {
        let query = call.query().await?;
        let mut within = query.workspace.place(&choice.relative_path)?.path;
        let name_path = choice.name_path.trim();
        let names_changes = !choice.changed_files.is_empty() || choice.base().is_some();

        let basis = if !name_path.is_empty() {
            if names_changes {
                let message = "name_path goes with neither changed_files nor git_base. Give one";
                return Err(Code::InvalidArgument.error(message));
            }
            // relative_path says where the symbol is, and its tests may be anywhere.
            within = RelPath::root();
            let symbol = OneSymbol { name_path: name_path.to_owned(), relative_path: choice.relative_path };
            Basis::Symbol(symbol.resolve(&query).await?)
        } else if names_changes || choice.affected {
            changes(&query, &choice).await?
        } else {
            Basis::Everything
        };

        let request =
            Request { basis, overlay: Overlay::default(), within, max_depth: choice.max_depth.unwrap_or(usize::MAX) };
        Ok(Internal(select(&query, request).await?))
    }
}

impl Choice {
    /// The git ref to compare with, if one was given.
    fn base(&self) -> Option<&str> {
        Some(self.git_base.trim()).filter(|base| !base.is_empty())
    }
}

/// The changes that `choice` names, or else all that are not committed.
async fn changes(query: &Query, choice: &Choice) -> Result<Basis> {
    let workspace = &query.workspace;
    let base = choice.base().unwrap_or("HEAD");
    let mut named = Vec::new();
    for typed in &choice.changed_files {
        named.push(workspace.typed_destination(typed)?);
    }

    let mut files = match changes_in_git(query, base, &named).await {
        Ok(files) => files,
        // Only the lack of git or of a repository can be worked around, and only if no ref was asked for.
        Err(error) if error.code != Code::Unavailable || choice.base().is_some() => return Err(error),
        Err(error) if named.is_empty() => {
            return Err(Code::Unavailable.error(format!("{}; or pass changed_files or name_path", error.message)));
        }
        // Files that are named need no git.
        Err(_) => Vec::new(),
    };

    // A named file in which git has found no change counts as new, so all of it is changed. The summary then names
    // no ref, since the changes are no longer just those since that ref.
    let mut base = Some(base.to_owned());
    for path in named {
        if files.iter().any(|file| file.path == path) {
            continue;
        }
        // This fails if there is no such file.
        workspace.place(path.as_str())?;
        let after = Version::on_disk(&workspace.index, &path);
        files.push(FileVersions { path, before: Version::Absent, after });
        base = None;
    }
    Ok(Basis::Changes { files, base })
}

/// The files that have changed since the branch left `base`. If any are `named`, only those count.
async fn changes_in_git(query: &Query, base: &str, named: &[RelPath]) -> Result<Vec<FileVersions>> {
    let git = Git::at(query.workspace.root(), &query.client_env.environment)?;
    let fork_point = git.fork_point(base, "HEAD").await?;
    let mut files = changed_files(query, &git, &fork_point, None).await?;
    if !named.is_empty() {
        files.retain(|file| named.contains(&file.path));
    }
    read_both(query, &git, files).await
}

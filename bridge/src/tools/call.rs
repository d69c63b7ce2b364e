//! What a tool is given besides its arguments: the client, the project, its limits and a way to ask the user.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use symbridge_base::error::{Code, Result};
use symbridge_base::progress::{Progress, reporting};
use symbridge_workspace::{Query, Workspace};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::job::{Job, Question};

#[derive(Clone)]
pub(super) struct Call {
    pub(super) client: Arc<Client>,
    /// The project that the call is for. It need not be the client's active one.
    pub(super) root: Option<PathBuf>,
    pub(super) progress: Progress,
    pub(super) job: Arc<Job>,
    pub(super) deadline: Instant,
    pub(super) cancelled: CancellationToken,
    pub(super) remarks: Arc<Remarks>,
}

/// What a tool tells the dispatcher apart from its result.
#[derive(Default)]
pub(super) struct Remarks {
    /// What the user has to agree to before the call's work is done.
    pub(super) question: OnceLock<Question>,
    /// The id under which the history keeps the change that the call has planned.
    pub(super) change_id: OnceLock<String>,
    /// A sentence to add to the answer, such as that another language server stands in for the usual one.
    pub(super) notice: Arc<OnceLock<String>>,
    /// The project that the call has opened, which may have verdicts on earlier changes to add to the answer.
    pub(super) workspace: OnceLock<Arc<Workspace>>,
}

impl Call {
    /// A view of the project in which every finished change is seen.
    pub(super) async fn query(&self) -> Result<Query> {
        let query = self.unrefreshed(self.workspace()?);
        let refresh = |query: &Query| {
            query.workspace.refresh();
            Ok(())
        };
        query.blocking(refresh).await?;
        Ok(query)
    }

    /// A view of `workspace` as it was last seen, for a tool that refreshes it itself or does not read files.
    pub(super) fn unrefreshed(&self, workspace: Arc<Workspace>) -> Query {
        Query::new(
            workspace,
            self.client.client_env.clone(),
            self.deadline,
            self.cancelled.clone(),
            self.progress.clone(),
            self.remarks.notice.clone(),
        )
    }

    pub(super) fn workspace(&self) -> Result<Arc<Workspace>> {
        let workspace = self.client.workspace_at(self.root()?)?;
        self.remarks.workspace.get_or_init(|| workspace.clone());
        Ok(workspace)
    }

    pub(super) fn root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            Code::Unavailable.error(
                "no project is active. Call activate_project with the repository's absolute path, \
                 or start symbridge with --project",
            )
        })
    }

    pub(super) fn wants_json(&self) -> bool {
        self.job.wants_json
    }

    /// Whether the user has to agree before this call may change anything.
    pub(super) fn needs_consent(&self) -> bool {
        self.client.policy.confirms_writes && !self.job.is_approved
    }

    /// Fails if the user has to agree first, and has `question` put to them. On a yes, the same call is made again,
    /// and then this succeeds.
    pub(super) fn require_consent(&self, question: impl FnOnce() -> String) -> Result<()> {
        if !self.needs_consent() {
            return Ok(());
        }
        self.propose(question(), Job::clone(&self.job));
        Err(Code::Refused.error("the user has to agree first"))
    }

    /// Has `question` put to the user once the call has ended. On a yes, `on_yes` is run.
    pub(super) fn propose(&self, question: String, on_yes: Job) {
        let on_yes = Job { wants_json: self.job.wants_json, ..on_yes };
        self.remarks.question.get_or_init(|| Question { text: question, on_yes });
    }

    /// Lets the client name the change `id` later, whichever project is active then.
    pub(super) fn note_change(&self, id: &str) {
        self.remarks.change_id.get_or_init(|| id.to_owned());
    }

    /// Waits until no other build or test run of the project is under way. Two at once would lock each other's files.
    pub(super) async fn turn_to_build(&self) -> Result<OwnedMutexGuard<()>> {
        let turn = self.client.app.build_lock(self.root()?).lock_owned();
        Ok(reporting(&self.progress, turn, || "waiting for another build or test run".into()).await)
    }
}

//! Runs a tool in this process: the deadline, cancellation, panics and retries.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::{Progress, reporting};
use symbridge_base::settings::EnvOptions;
use symbridge_workspace::{Query, Workspace};
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::registry::any_tool;
use super::{Descriptor, Tool, run_job};
use crate::client::Client;

/// A read that meets a file changing under it is started again this many times.
const READ_RETRIES: usize = 2;
/// For a tool that times its own work to say what became of it.
const TIME_TO_REPORT: Duration = Duration::from_secs(5);

/// A call whose arguments have been checked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(super) tool: String,
    pub(super) arguments: Value,
    pub(super) is_approved: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) result: Result<String>,
    /// For the user, and what to do on a yes.
    pub(super) question: Option<(String, Job)>,
    /// The id of the change that was kept, whether it was written or not.
    pub(super) change: Option<String>,
    /// The answer is that a build, a check, a test or a command has failed.
    pub(super) is_bad_news: bool,
}

/// What a tool is given besides its arguments.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) client: Arc<Client>,
    pub(super) root: Option<PathBuf>,
    pub(super) progress: Progress,
    job: Arc<Job>,
    deadline: Instant,
    cancelled: CancellationToken,
    question: Arc<OnceLock<(String, Job)>>,
    change: Arc<OnceLock<String>>,
    failure: Arc<OnceLock<()>>,
    notice: Arc<OnceLock<String>>,
}

impl Job {
    pub(crate) fn new(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.to_owned(), arguments, is_approved: false }
    }

    pub(crate) fn tool(&self) -> &str {
        &self.tool
    }

    pub(crate) fn time_limit(&self, tool: &Descriptor, options: &EnvOptions) -> Duration {
        let default = || tool.schema["properties"]["timeout_seconds"]["default"].as_u64();
        let own = self.arguments["timeout_seconds"].as_u64().or_else(default);
        own.map_or(options.tool_timeout, |seconds| Duration::from_secs(seconds) + TIME_TO_REPORT)
    }
}

/// Dropping the future cancels the job.
pub(crate) async fn execute(client: &Arc<Client>, root: Option<&Path>, job: Job, progress: Progress) -> Report {
    let tool = match any_tool(&job.tool) {
        Ok(tool) => tool,
        Err(error) => return Report { result: Err(error), question: None, change: None, is_bad_news: false },
    };
    let (started, limit) = (Instant::now(), job.time_limit(tool, &client.client_env.options));
    let (cancelled, question, change, failure, notice) = Default::default();
    let _counted = client.app.machine.usage.count_call();
    let (client, root, deadline) = (client.clone(), root.map(Path::to_owned), started + limit);
    let call = Call { client, root, progress, job: job.into(), deadline, cancelled, question, change, failure, notice };
    let _stops_blocking_work = call.cancelled.clone().drop_guard();
    let mut result = timeout_at(deadline, run(tool, &call)).await.unwrap_or_else(|_| {
        Err(Code::Timeout.error(format!(
            "{} took more than {} s and was stopped. Narrow it with relative_path, or raise SYMBRIDGE_TOOL_TIMEOUT_SECONDS",
            tool.name,
            limit.as_secs()
        )))
    });
    if let Some(notice) = call.notice.get() {
        add_notice(result.as_mut().unwrap_or_else(|error| &mut error.message), notice);
    }
    let outcome = result.as_ref().map_or_else(|error| error.code.to_string(), |_| "ok".into());
    tracing::info!("{}: {outcome} in {:.1?}", tool.name, started.elapsed());
    Report {
        result,
        question: call.question.get().cloned(),
        change: call.change.get().cloned(),
        is_bad_news: call.failure.get().is_some(),
    }
}

/// It goes below the first line, which is the answer in short, and not last, where a diff may be.
pub(super) fn add_notice(text: &mut String, notice: &str) {
    let end_of_first_line = text.find('\n').unwrap_or(text.len());
    text.insert_str(end_of_first_line, &format!("\nnote: {notice}"));
}

async fn run(tool: &'static Descriptor, call: &Call) -> Result<String> {
    let mut retries = if tool.is_read_only() { READ_RETRIES } else { 0 };
    loop {
        // In a task of its own, a panic becomes an error.
        match AbortOnDropHandle::new(tokio::spawn((tool.run)(call.clone(), call.job.arguments.clone()))).await? {
            Err(error) if error.code == Code::Conflict && retries > 0 => retries -= 1,
            result => return result,
        }
    }
}

impl Call {
    pub(super) fn root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            Code::Unavailable.error("no project is active. Call activate_project with the repository's absolute path, or start symbridge with --project")
        })
    }

    pub(super) fn workspace(&self) -> Result<Arc<Workspace>> {
        self.client.workspace_at(self.root()?)
    }

    pub(super) fn needs_consent(&self) -> bool {
        self.client.policy.confirms_writes && !self.job.is_approved
    }

    pub(super) fn propose(&self, question: String, job: Job) {
        self.question.get_or_init(|| (question, job));
    }

    /// `Some` answer if the user has to be asked first. On a yes, the same call is made again.
    pub(super) fn ask_first(&self, question: impl FnOnce() -> String) -> Option<String> {
        self.needs_consent().then(|| {
            self.propose(question(), Job::clone(&self.job));
            "nothing was done: the user has not agreed to it".into()
        })
    }

    pub(super) fn note_change(&self, id: &str) {
        self.change.get_or_init(|| id.to_owned());
    }

    /// Marks the answer as one that later steps of a workflow must not build on.
    pub(super) fn note_failure(&self) {
        self.failure.get_or_init(|| ());
    }

    /// For a tool that runs in the client's process: the JSON answer of one that has the workspace.
    pub(super) async fn ask_host<T: Tool, A: DeserializeOwned>(&self, arguments: &T::Arguments) -> Result<A>
    where
        T::Arguments: Serialize,
    {
        let job = Job::new(T::NAME, serde_json::json!(arguments));
        let reply = run_job(&self.client, Some(self.root()?), job, self.progress.clone()).await?;
        serde_json::from_str(&reply.text).map_err(|error| {
            Code::Internal.error(format!("the host's answer cannot be read: {error}. Run `symbridge stop`"))
        })
    }

    /// Two builds of one project at once would lock each other's files.
    pub(super) async fn turn_to_build(&self) -> Result<OwnedMutexGuard<()>> {
        let turn = self.client.app.build_lock(self.root()?).lock_owned();
        Ok(reporting(&self.progress, turn, || "waiting for another build or test run".into()).await)
    }

    pub(super) fn unrefreshed(&self, workspace: Arc<Workspace>) -> Query {
        let client_env = self.client.client_env.clone();
        Query::new(
            workspace,
            client_env,
            self.deadline,
            self.cancelled.clone(),
            self.progress.clone(),
            self.notice.clone(),
        )
    }

    /// A view of the project in which every finished change is seen.
    pub(crate) async fn query(&self) -> Result<Query> {
        let query = self.unrefreshed(self.workspace()?);
        let refresh = |query: &Query| {
            query.workspace.refresh();
            Ok(())
        };
        query.blocking(refresh).await.map(|()| query)
    }
}

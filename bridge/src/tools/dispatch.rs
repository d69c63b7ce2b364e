//! The one way into a tool: argument checks, the deadline, cancellation, panics and retries.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::{Descriptor, Proposal, apply_change, arguments};
use crate::error::{Code, Result};
use crate::navigate::{Progress, Query};
use crate::workspace::{Client, Workspace};

/// A read that meets a file changing under it is started again this many times.
const READ_RETRIES: usize = 2;

/// What a tool is given besides its arguments.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) client: Arc<Client>,
    deadline: Instant,
    cancelled: CancellationToken,
    progress: Progress,
    /// Set where the call is for another root than the client's project.
    pub(super) root: Option<PathBuf>,
    pub(super) is_approved: bool,
    proposal: Arc<OnceLock<Proposal>>,
}

#[derive(Clone)]
pub(crate) struct Reply {
    pub(crate) text: String,
    /// A write that waits for consent. Without that, the text is the answer.
    pub(crate) proposal: Option<Proposal>,
}

impl Call {
    fn new(client: &Arc<Client>, progress: Progress) -> Self {
        let deadline = Instant::now() + client.app.machine.tuning.tool_timeout;
        let (cancelled, root, is_approved, proposal) = Default::default();
        Self { client: client.clone(), deadline, cancelled, progress, root, is_approved, proposal }
    }

    pub(super) fn workspace(&self) -> Result<Arc<Workspace>> {
        self.root.as_ref().map_or_else(|| self.client.workspace(), |root| self.client.workspace_at(root))
    }

    pub(super) fn propose(&self, proposal: Proposal) {
        self.proposal.get_or_init(|| proposal);
    }

    pub(super) fn unrefreshed(&self, workspace: Arc<Workspace>) -> Query {
        Query::new(workspace, self.deadline, self.cancelled.clone(), self.progress.clone())
    }

    /// A view of the client's project in which every finished change is seen.
    pub(crate) async fn query(&self) -> Result<Query> {
        self.query_of(self.workspace()?).await
    }

    pub(crate) async fn query_of(&self, workspace: Arc<Workspace>) -> Result<Query> {
        let query = self.unrefreshed(workspace);
        query
            .blocking(|query| {
                query.workspace.refresh();
                Ok(())
            })
            .await?;
        Ok(query)
    }
}

/// Dropping the future cancels the call, and with it all of its work.
pub(crate) async fn dispatch(
    client: &Arc<Client>,
    name: &str,
    given: Map<String, Value>,
    progress: Progress,
) -> Result<Reply> {
    let tool = client.tools.get(name)?;
    let mut arguments = arguments::check(tool, given)?;
    let call = Call { root: route(client, &mut arguments), ..Call::new(client, progress) };
    supervise(name, call.clone(), run(tool, call, arguments)).await
}

/// Writes a change that the user has agreed to.
pub(crate) async fn dispatch_approved(client: &Arc<Client>, proposal: Proposal, progress: Progress) -> Result<Reply> {
    let call = Call { is_approved: true, ..Call::new(client, progress) };
    let write = apply_change::apply(call.clone(), Some(proposal.id), proposal.intent);
    supervise("the write", call, async { AbortOnDropHandle::new(tokio::spawn(write)).await? }).await
}

async fn supervise(name: &str, call: Call, work: impl Future<Output = Result<String>>) -> Result<Reply> {
    let (started, limit) = (Instant::now(), call.client.app.machine.tuning.tool_timeout);
    let _stops_blocking_work = call.cancelled.clone().drop_guard();
    let result = timeout_at(call.deadline, work).await.unwrap_or_else(|_| {
        Err(Code::Timeout.error(format!(
            "{name} took more than {} s and was stopped. Narrow it with relative_path, or raise SYMBRIDGE_TOOL_TIMEOUT_SECONDS",
            limit.as_secs()
        )))
    });
    let outcome = result.as_ref().map_or_else(|error| error.code.to_string(), |_| "ok".into());
    tracing::info!("{name}: {outcome} in {:.1?}", started.elapsed());
    result.map(|text| Reply { text, proposal: call.proposal.get().cloned() })
}

/// The root of the linked worktree that the call's paths lead to, if any. Those paths are made absolute.
fn route(client: &Client, arguments: &mut Map<String, Value>) -> Option<PathBuf> {
    let mut root = None;
    for (name, value) in arguments {
        let found = match value {
            Value::String(typed) if name == "relative_path" => client.worktree_of(typed.trim()).map(|(root, path)| {
                *typed = path.to_string_lossy().into_owned();
                root
            }),
            Value::Array(items) => items.iter_mut().filter_map(|it| route(client, it.as_object_mut()?)).last(),
            _ => None,
        };
        root = root.or(found);
    }
    root
}

async fn run(tool: &'static Descriptor, call: Call, arguments: Map<String, Value>) -> Result<String> {
    let mut retries = if tool.is_read_only() { READ_RETRIES } else { 0 };
    loop {
        // In a task of its own, a panic becomes an error.
        match AbortOnDropHandle::new(tokio::spawn((tool.run)(call.clone(), arguments.clone()))).await? {
            Err(error) if error.code == Code::Conflict && retries > 0 => retries -= 1,
            result => return result,
        }
    }
}

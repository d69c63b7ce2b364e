//! The one way into a tool: argument checks, the deadline, cancellation, panics and retries.

use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::{Descriptor, arguments};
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
}

impl Call {
    /// A view of the client's project in which every finished change is seen.
    pub(crate) async fn query(&self) -> Result<Query> {
        self.query_of(self.client.workspace()?).await
    }

    pub(crate) async fn query_of(&self, workspace: Arc<Workspace>) -> Result<Query> {
        let Self { deadline, cancelled, progress, .. } = self.clone();
        let query = Query::new(workspace, deadline, cancelled, progress);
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
) -> Result<String> {
    let tool = client.tools.get(name)?;
    let arguments = arguments::check(tool, given)?;
    let (started, limit) = (Instant::now(), client.app.machine.tuning.tool_timeout);
    let call =
        Call { client: client.clone(), deadline: started + limit, cancelled: CancellationToken::new(), progress };
    let _stops_blocking_work = call.cancelled.clone().drop_guard();
    let result = timeout_at(call.deadline, run(tool, call, arguments)).await.unwrap_or_else(|_| {
        Err(Code::Timeout.error(format!(
            "{name} took more than {} s and was stopped. Narrow it with relative_path, or raise SYMBRIDGE_TOOL_TIMEOUT_SECONDS",
            limit.as_secs()
        )))
    });
    let outcome = result.as_ref().map_or_else(|error| error.code.to_string(), |_| "ok".into());
    tracing::info!("{name}: {outcome} in {:.1?}", started.elapsed());
    result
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

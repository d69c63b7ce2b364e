//! The one way into a tool: the client's tool set, argument checks, and then the host or this process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::arguments;
use super::execute::{Job, Report, execute};
use super::registry::any_tool;
use super::routing::{Route, route};
use crate::error::Result;
use crate::navigate::Progress;
use crate::workspace::Client;

#[derive(Clone)]
pub(crate) struct Reply {
    pub(crate) text: String,
    /// Without consent to it, the text is the answer.
    pub(crate) proposal: Option<Proposal>,
    pub(super) is_bad_news: bool,
}

/// What is ready to be done if the user agrees.
#[derive(Clone)]
pub(crate) struct Proposal {
    pub(crate) question: String,
    root: Option<PathBuf>,
    job: Job,
}

/// Dropping the future cancels the call, and with it all of its work.
pub(crate) async fn dispatch(
    client: &Arc<Client>,
    name: &str,
    given: Map<String, Value>,
    progress: Progress,
) -> Result<Reply> {
    let tool = client.tools.get(name)?;
    let Route { root, job, activates } = route(client, tool, arguments::check(tool, given)?)?;
    let reply = run_job(client, root.as_deref(), job, progress).await?;
    root.filter(|_| activates).inspect(|root| client.activate(root));
    Ok(reply)
}

pub(crate) async fn dispatch_approved(client: &Arc<Client>, proposal: Proposal, progress: Progress) -> Result<Reply> {
    run_job(client, proposal.root.as_deref(), Job { is_approved: true, ..proposal.job }, progress).await
}

/// For a job that needs no checking, because it is symbridge's own.
pub(crate) async fn run_job(client: &Arc<Client>, root: Option<&Path>, job: Job, progress: Progress) -> Result<Reply> {
    let tool = any_tool(&job.tool)?;
    let hosted = match root.filter(|_| !tool.is_local) {
        Some(root) => client.links.call(client, root, tool, &job, &progress).await?,
        None => None,
    };
    let Report { result, question, change, is_bad_news } = match hosted {
        Some(report) => report,
        None => execute(client, root, job, progress).await,
    };
    change.zip(root).inspect(|(id, root)| client.note_change(id, root));
    let proposal = question.map(|(question, job)| Proposal { question, root: root.map(Path::to_owned), job });
    result.map(|text| Reply { text, proposal, is_bad_news })
}

/// Opens the active project ahead of the first call, which starts indexing it.
pub(crate) async fn prepare(client: &Arc<Client>) -> Result<()> {
    match client.active_root() {
        Some(root) if client.links.link(client, &root).await.is_none() => client.workspace_at(&root).map(drop),
        _ => Ok(()),
    }
}

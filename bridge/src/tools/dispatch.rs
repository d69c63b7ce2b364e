//! The one way into a tool: the client's tool set, argument checks, and then the host or this process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};
use symbridge_base::error::Result;
use symbridge_base::progress::Progress;
use symbridge_base::secrets;
use symbridge_base::secrets::redact;
use symbridge_edit::History;
use symbridge_workspace::folder_access::{Permission, refusal};

use super::arguments;
use super::execute::{Job, Report, add_notice, execute};
use super::registry::any_tool;
use super::routing::{Route, route};
use crate::client::Client;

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
    deed: Deed,
}

#[derive(Clone)]
enum Deed {
    Run {
        root: Option<PathBuf>,
        job: Job,
    },
    /// Let the agent into `folder`, and make its call again.
    Open {
        folder: PathBuf,
        tool: &'static str,
        given: Map<String, Value>,
    },
}

impl Reply {
    /// Whether the text, which is the answer without consent, is an error.
    pub(crate) fn is_refusal(&self) -> bool {
        self.proposal.as_ref().is_some_and(|it| matches!(it.deed, Deed::Open { .. }))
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
    let Route { root, job, activates, named } = route(client, tool, arguments::check(tool, given.clone())?)?;
    if let Some(folder) = named
        && client.permission_for(&folder)? == Permission::MustAsk
    {
        let text = refusal(&folder, &client.app.machine.folders).to_string();
        let question = format!(
            "Let the agent open {}? It could then read and change the files there, and run their build logic.",
            folder.display()
        );
        let proposal = Proposal { question, deed: Deed::Open { folder, tool: tool.name, given } };
        return Ok(Reply { text, proposal: Some(proposal), is_bad_news: true });
    }
    let reply = answer(client, root.as_deref(), job, progress).await?;
    if activates && let Some(root) = root {
        client.activate(&root);
    }
    Ok(reply)
}

pub(crate) async fn dispatch_approved(client: &Arc<Client>, proposal: Proposal, progress: Progress) -> Result<Reply> {
    match proposal.deed {
        Deed::Run { root, job } => answer(client, root.as_deref(), Job { is_approved: true, ..job }, progress).await,
        Deed::Open { folder, tool, given } => {
            client.grant(&folder);
            dispatch(client, tool, given, progress).await
        }
    }
}

/// Runs `job` for an agent: with no secret that it did not ask for, and with what a crash has left to be told.
async fn answer(client: &Arc<Client>, root: Option<&Path>, job: Job, progress: Progress) -> Result<Reply> {
    let is_verbatim = any_tool(&job.tool)?.is_verbatim || job.arguments["include_body"] == true;
    secrets::prepare();
    let mut result = run_job(client, root, job, progress).await;
    let text = match &mut result {
        Ok(reply) => &mut reply.text,
        Err(error) => &mut error.message,
    };
    if !is_verbatim {
        *text = redact(text).into_owned();
    }
    if let Some(root) = root
        && let Some(notice) = History::new(&client.app.machine.folders.project_state(root)).take_notice()
    {
        add_notice(text, &notice);
    }
    result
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
    let root = root.map(Path::to_owned);
    let proposal = question.map(|(question, job)| Proposal { question, deed: Deed::Run { root, job } });
    result.map(|text| Reply { text, proposal, is_bad_news })
}

/// Opens the active project ahead of the first call, which starts indexing it.
pub(crate) async fn prepare(client: &Arc<Client>) -> Result<()> {
    match client.active_root() {
        Some(root) if client.links.link(client, &root).await.is_none() => client.workspace_at(&root).map(drop),
        _ => Ok(()),
    }
}

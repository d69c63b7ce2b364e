//! The one way into a tool.
//!
//! In the client's process, [`dispatch`] checks that the client may call the tool, checks the `arguments`, finds
//! the project by `routing`, and hands the job to the project's host or to `execute`. On the way back it hides secrets.

pub(super) mod arguments;
mod execute;
mod routing;

pub(crate) use execute::execute;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::progress::Progress;
use symbridge_base::secrets;
use symbridge_edit::History;
use symbridge_workspace::folder_access::{Permission, refusal};

use self::routing::route;
use super::call::Call;
use super::tool::Tool;
use super::{registry, selection};
use crate::client::Client;
use crate::job::{Job, Output, Report};

/// A call as a client has made it.
pub(crate) struct ToolRequest<'a> {
    pub(crate) tool: &'a str,
    pub(crate) arguments: Map<String, Value>,
    /// Whether the result is wanted as JSON too.
    pub(crate) wants_json: bool,
}

#[derive(Clone)]
pub(crate) struct Reply {
    /// If there is a proposal, this is the answer for when the user does not agree to it.
    pub(crate) output: Output,
    pub(crate) proposal: Option<Proposal>,
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { output: error.into(), proposal: None }
    }
}

/// Something that is ready to be done if the user agrees. [`dispatch_approved`] does it.
#[derive(Clone)]
pub(crate) struct Proposal {
    pub(crate) question: String,
    action: ProposedAction,
}

#[derive(Clone)]
enum ProposedAction {
    Run {
        root: Option<PathBuf>,
        job: Job,
    },
    /// Let the agent into `folder`, and make its call again.
    Open {
        folder: PathBuf,
        call: Job,
    },
}

/// Answers a client's call. Dropping the future cancels the call, and with it all of its work.
pub(crate) async fn dispatch(client: &Arc<Client>, request: ToolRequest<'_>, progress: Progress) -> Reply {
    let job = match checked_job(client, request) {
        Ok(job) => job,
        Err(error) => return error.into(),
    };
    dispatch_checked(client, job, progress).await.unwrap_or_else(Reply::from)
}

/// Does what the user has agreed to.
pub(crate) async fn dispatch_approved(client: &Arc<Client>, proposal: Proposal, progress: Progress) -> Reply {
    let result = match proposal.action {
        ProposedAction::Run { root, job } => {
            answer(client, root.as_deref(), Job { is_approved: true, ..job }, progress).await
        }
        ProposedAction::Open { folder, call } => {
            client.grant(&folder);
            dispatch_checked(client, call, progress).await
        }
    };
    result.unwrap_or_else(Reply::from)
}

fn checked_job(client: &Client, request: ToolRequest<'_>) -> Result<Job> {
    let tool = selection::find_offered(client, request.tool)?;
    let arguments = arguments::check(tool, request.arguments)?;
    Ok(Job { wants_json: request.wants_json, ..Job::new(tool.name, arguments.into()) })
}

/// Runs a call whose tool and arguments have been checked, unless it names a folder that the user has to allow first.
async fn dispatch_checked(client: &Arc<Client>, call: Job, progress: Progress) -> Result<Reply> {
    let route = route(client, &call)?;
    if let Some(folder) = route.named_folder
        && client.permission_for(&folder)? == Permission::MustAsk
    {
        return Ok(ask_to_open(client, folder, call));
    }

    let reply = answer(client, route.root.as_deref(), route.job, progress).await?;
    if route.activates
        && reply.output.text.is_ok()
        && let Some(root) = route.root
    {
        client.activate(&root);
    }
    Ok(reply)
}

/// A refusal to open `folder`, with a proposal to allow it and make `call` again.
fn ask_to_open(client: &Client, folder: PathBuf, call: Job) -> Reply {
    let output = refusal(&folder, &client.app.machine.folders).into();
    let question = format!(
        "Let the agent open {}? It could then read and change the files there, and run their build logic.",
        folder.display()
    );
    Reply { output, proposal: Some(Proposal { question, action: ProposedAction::Open { folder, call } }) }
}

/// Runs `job` for an agent. The answer holds no secret that the agent did not ask for, and tells of a write that a
/// crash has interrupted.
async fn answer(client: &Arc<Client>, root: Option<&Path>, job: Job, progress: Progress) -> Result<Reply> {
    // An agent that asks for a declaration's code may be about to edit it, and so needs it as it is.
    let is_verbatim = registry::find(&job.tool)?.is_verbatim || job.arguments["include_body"] == true;
    // This compiles the patterns for secrets on another thread while the job runs, so the answer need not wait for
    // that.
    secrets::prepare();

    let mut reply = run_job(client, root, job, progress).await;
    if !is_verbatim {
        hide_secrets(reply.output.text_mut());
        if let Some(json) = &mut reply.output.json {
            hide_secrets_in_json(json);
        }
    }
    // Recovery from an interrupted write leaves a notice, which the next answer for that project carries.
    if let Some(root) = root
        && let Some(notice) = History::new(&client.app.machine.folders.project_state(root)).take_notice()
    {
        reply.output.add_notice(&notice);
    }
    Ok(reply)
}

fn hide_secrets(text: &mut String) {
    if let Cow::Owned(redacted) = secrets::redact(text) {
        *text = redacted;
    }
}

fn hide_secrets_in_json(json: &mut Value) {
    match json {
        Value::String(text) => hide_secrets(text),
        Value::Array(items) => {
            for item in items {
                hide_secrets_in_json(item);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                hide_secrets_in_json(field);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Runs a job in the project's host, or else in this process. Nothing is checked or hidden here, so the job has to
/// be symbridge's own or to have come through [`dispatch`].
pub(crate) async fn run_job(client: &Arc<Client>, root: Option<&Path>, job: Job, progress: Progress) -> Reply {
    let report = match run_in_host(client, root, &job, &progress).await {
        Ok(Some(report)) => report,
        Ok(None) => execute(client, root, job, progress).await,
        Err(error) => return error.into(),
    };
    // The client remembers its changes, so that `apply_change` finds the last one, and the project of each.
    if let Some(id) = &report.change_id
        && let Some(root) = root
    {
        client.note_change(id, root);
    }
    let proposal = report.question.map(|question| Proposal {
        question: question.text,
        action: ProposedAction::Run { root: root.map(Path::to_owned), job: question.on_yes },
    });
    Reply { output: report.output, proposal }
}

/// Returns `None` if the job has to run in this process.
async fn run_in_host(client: &Client, root: Option<&Path>, job: &Job, progress: &Progress) -> Result<Option<Report>> {
    let tool = registry::find(&job.tool)?;
    let Some(root) = root else { return Ok(None) };
    if tool.is_local {
        return Ok(None);
    }
    let time_limit = tool.time_limit(job, client.client_env.options.tool_timeout);
    client.links.run(root, job, time_limit, tool.writes(), progress).await
}

/// Lets a tool that runs in the client's process call the tool `T`, which runs where the workspace is.
pub(super) async fn ask_host<T: Tool>(call: &Call, arguments: &T::Arguments) -> Result<T::Output>
where
    T::Arguments: Serialize,
    T::Output: DeserializeOwned,
{
    let job = Job { wants_json: true, ..Job::new(T::NAME, serde_json::json!(arguments)) };
    let output = run_job(&call.client, Some(call.root()?), job, call.progress.clone()).await.output;
    // The text matters only if it is an error. The result itself is read from the JSON.
    output.text?;
    serde_json::from_value(output.json.unwrap_or_default()).map_err(|error| {
        Code::Internal.error(format!("the host's answer cannot be read: {error}. Run `symbridge stop`"))
    })
}

/// Opens the active project ahead of the first call, which starts indexing it.
pub(crate) async fn prepare(client: &Arc<Client>) -> Result<()> {
    let Some(root) = client.active_root() else { return Ok(()) };
    // A host opens its project as it starts, so linking to one is enough. Without a host, it is opened in this process.
    if client.links.link(&root).await.is_none() {
        client.workspace_at(&root)?;
    }
    Ok(())
}

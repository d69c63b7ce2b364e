//! The Model Context Protocol on standard input and output. Only this module names rmcp.

mod consent;

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult, MetaObject,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::sync::CancellationToken;

use crate::error::Result as ToolResult;
use crate::navigate::Progress;
use crate::tools::{self, Descriptor};
use crate::workspace::Client;
use consent::{Consent, OpenQuestions};

/// How long calls that are under way may go on after the client has closed our input.
const GRACE_AFTER_HANG_UP: Duration = Duration::from_millis(900);

/// Serves `client` until it hangs up.
pub(crate) async fn serve_stdio(client: Arc<Client>) -> io::Result<()> {
    let hung_up = CancellationToken::new();
    let input = WatchedInput { input: tokio::io::stdin(), hung_up: hung_up.clone() };
    let session = async {
        match (Handler { client, questions: OpenQuestions::default() }).serve((input, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    tokio::select! {
        result = session => result,
        _ = async { (hung_up.cancelled().await, tokio::time::sleep(GRACE_AFTER_HANG_UP).await) } => Ok(()),
    }
}

struct Handler {
    client: Arc<Client>,
    questions: OpenQuestions,
}

impl Handler {
    async fn answer(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> ToolResult<CallToolResponse> {
        let (mut reply, consent) = match self.questions.resume(&request) {
            Some(resumed) => resumed,
            None => {
                let arguments = request.arguments.unwrap_or_default();
                let reply = tools::dispatch(&self.client, &request.name, arguments, progress(context)).await?;
                let patience = self.client.app.machine.tuning.confirm_timeout;
                let consent = match &reply.proposal {
                    Some(proposal) => self.questions.ask(context, &reply, proposal, patience).await,
                    None => Consent::Withheld,
                };
                (reply, consent)
            }
        };
        match (consent, reply.proposal.take()) {
            (Consent::Deferred(question), _) => return Ok(question.into()),
            (Consent::Given, Some(proposal)) => {
                reply = tools::dispatch_approved(&self.client, proposal, progress(context)).await?
            }
            _ => {}
        }
        Ok(CallToolResult::success(vec![ContentBlock::text(reply.text)]).into())
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("symbridge", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.client.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let answer = context.ct.run_until_cancelled(Box::pin(self.answer(request, &context))).await;
        let result = answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        Ok(result.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()))
    }
}

fn describe(descriptor: &Descriptor) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(descriptor.is_read_only())
        .destructive(descriptor.writes())
        .idempotent(!descriptor.writes())
        .open_world(false);
    let tool =
        Tool::new(descriptor.name, descriptor.description, descriptor.public_schema()).with_annotations(annotations);
    if !descriptor.is_core {
        return tool;
    }
    tool.with_meta(MetaObject([("anthropic/alwaysLoad".to_owned(), true.into())].into_iter().collect()))
}

fn progress(context: &RequestContext<RoleServer>) -> Progress {
    let (token, peer, count) = (context.meta.get_progress_token(), context.peer.clone(), AtomicU32::new(1));
    Arc::new(move |message| {
        let Some(token) = token.clone() else { return };
        let notification =
            ProgressNotificationParam::new(token, count.fetch_add(1, Ordering::Relaxed).into()).with_message(message);
        let peer = peer.clone();
        tokio::spawn(async move { peer.notify_progress(notification).await });
    })
}

/// rmcp waits for calls under way before it reports the end of its input.
struct WatchedInput {
    input: tokio::io::Stdin,
    hung_up: CancellationToken,
}

impl AsyncRead for WatchedInput {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let result = std::task::ready!(Pin::new(&mut self.input).poll_read(cx, buffer));
        if room > 0 && buffer.remaining() == room {
            self.hung_up.cancel();
        }
        Poll::Ready(result)
    }
}

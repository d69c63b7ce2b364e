//! Answers the protocol's requests, whatever carries them.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    Implementation, InitializeRequestParams, InitializeResult, ListPromptsResult, ListToolsResult, MetaObject,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use symbridge_base::progress::Progress;

use super::consent::{Consent, OpenQuestions};
use super::prompts;
use super::roots::Roots;
use crate::client::{Client, Profile};
use crate::tools::{self, Descriptor, Reply, ToolRequest, selection};

/// The MCP server as rmcp calls it. Over HTTP, each session has a clone of its own.
#[derive(Clone)]
pub(super) struct Handler {
    /// The client of all requests that belong to no session.
    shared_client: Arc<Client>,
    /// Where there can be several sessions, each handshake makes a client from this.
    session_profile: Option<Profile>,
    session_client: OnceLock<Arc<Client>>,
    questions: Arc<OpenQuestions>,
    /// Set if the client has said in its handshake that it has roots.
    roots: OnceLock<Arc<Roots>>,
}

impl Handler {
    pub(super) fn new(client: Arc<Client>) -> Self {
        Self {
            shared_client: client,
            session_profile: None,
            session_client: OnceLock::new(),
            questions: Arc::default(),
            roots: OnceLock::new(),
        }
    }

    pub(super) fn with_sessions(self, profile: Profile) -> Self {
        Self { session_profile: Some(profile), ..self }
    }

    fn client(&self) -> &Arc<Client> {
        self.session_client.get().unwrap_or(&self.shared_client)
    }

    /// Runs a tool, and asks the user wherever the dispatcher wants consent.
    async fn answer(&self, request: CallToolRequestParams, context: &RequestContext<RoleServer>) -> CallToolResponse {
        if let Some(roots) = self.roots.get() {
            roots.learn(&context.peer, self.client()).await;
        }
        // A call that brings the user's answer to an earlier question goes on from that call's reply.
        let (mut reply, mut consent) = match self.questions.resume(&request) {
            Some(resumed) => resumed,
            None => {
                let arguments = request.arguments.unwrap_or_default();
                let request = ToolRequest { tool: &request.name, arguments, wants_json: false };
                let reply = tools::dispatch(self.client(), request, progress(context)).await;
                let consent = self.ask(context, &reply).await;
                (reply, consent)
            }
        };
        // Permission to open a folder may be followed by a question about what is to be done there.
        while let Consent::Given = consent
            && let Some(proposal) = reply.proposal.take()
        {
            reply = tools::dispatch_approved(self.client(), proposal, progress(context)).await;
            consent = self.ask(context, &reply).await;
        }

        if let Consent::Deferred(question) = consent {
            return question.into();
        }
        match reply.output.text {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]).into(),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into(),
        }
    }

    async fn ask(&self, context: &RequestContext<RoleServer>, reply: &Reply) -> Consent {
        self.questions.ask(context, reply, self.client().client_env.options.confirm_timeout).await
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("symbridge", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::instructions(&self.client().tools))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        if let Some(profile) = &self.session_profile {
            self.session_client.get_or_init(|| Client::new(profile.clone()));
        }
        if request.capabilities.roots.is_some() {
            self.roots.get_or_init(Arc::default);
        }
        // The last two lines are rmcp's own `initialize`, which this method replaces.
        context.peer.set_peer_info(request.clone());
        self.negotiate_initialize(&request)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(roots) = self.roots.get().cloned() else { return };
        let client = self.client().clone();
        // The project that the roots name is indexed ahead of the first call. If that fails, the call will say why.
        tokio::spawn(async move {
            roots.learn(&context.peer, &client).await;
            tools::prepare(&client).await
        });
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        if let Some(roots) = self.roots.get() {
            roots.forget().await;
        }
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list(&self.client().tools)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&self.client().tools, &request.name, &request.arguments.unwrap_or_default()).map(Into::into)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(selection::descriptors(&self.client().tools).map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // `ct` is cancelled when the client cancels the request. The future is boxed, because its deeply nested type
        // would otherwise take a release build past the compiler's depth limit.
        let answer = context.ct.run_until_cancelled(Box::pin(self.answer(request, &context))).await;
        answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))
    }
}

/// A tool as `tools/list` gives it.
fn describe(descriptor: &Descriptor) -> Tool {
    let mut annotations =
        ToolAnnotations::new().read_only(descriptor.is_read_only()).open_world(descriptor.reaches_outside());
    // Hints that mean nothing for a read, or that repeat the protocol's default, only cost tokens.
    if !descriptor.is_read_only() {
        annotations.destructive_hint = Some(descriptor.writes());
        if !descriptor.writes() {
            // Such a tool changes only symbridge's own state or settings, so repeating it does no harm.
            annotations.idempotent_hint = Some(true);
        }
    }
    let tool =
        Tool::new(descriptor.name, descriptor.description, descriptor.public_schema()).with_annotations(annotations);
    if !descriptor.is_core {
        return tool;
    }
    // Claude Code loads most tools only when the agent searches for them. This has it load the tool from the start.
    tool.with_meta(MetaObject([("anthropic/alwaysLoad".to_owned(), true.into())].into_iter().collect()))
}

/// Sends a call's progress messages to the client, if it has asked for them.
fn progress(context: &RequestContext<RoleServer>) -> Progress {
    let token = context.meta.get_progress_token();
    let peer = context.peer.clone();
    // The protocol wants a number that grows with each notification.
    let next_number = AtomicU32::new(1);
    Arc::new(move |message| {
        let Some(token) = token.clone() else { return };
        let number = next_number.fetch_add(1, Ordering::Relaxed);
        let notification = ProgressNotificationParam::new(token, number.into()).with_message(message);
        let peer = peer.clone();
        tokio::spawn(async move { peer.notify_progress(notification).await });
    })
}

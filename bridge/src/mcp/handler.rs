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
use symbridge_base::error::Result as ToolResult;
use symbridge_base::progress::Progress;

use super::consent::{Consent, OpenQuestions};
use super::prompts;
use super::roots::Roots;
use crate::client::{Client, Profile};
use crate::tools;
use crate::tools::{Descriptor, Reply};

#[derive(Clone)]
pub(super) struct Handler {
    /// For all requests that belong to no session.
    shared: Arc<Client>,
    questions: Arc<OpenQuestions>,
    /// Where there can be several sessions, each handshake makes a client of this.
    for_sessions: Option<Profile>,
    own: OnceLock<Arc<Client>>,
    /// For a client that has declared roots in its handshake.
    roots: OnceLock<Arc<Roots>>,
}

impl Handler {
    pub(super) fn new(client: Arc<Client>) -> Self {
        Self {
            shared: client,
            questions: Arc::default(),
            for_sessions: None,
            own: OnceLock::new(),
            roots: OnceLock::new(),
        }
    }

    pub(super) fn with_sessions(self, profile: Profile) -> Self {
        Self { for_sessions: Some(profile), ..self }
    }

    fn client(&self) -> &Arc<Client> {
        self.own.get().unwrap_or(&self.shared)
    }

    async fn answer(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> ToolResult<CallToolResponse> {
        if let Some(roots) = self.roots.get() {
            roots.learn(&context.peer, self.client()).await;
        }
        let (mut reply, mut consent) = match self.questions.resume(&request) {
            Some(resumed) => resumed,
            None => {
                let arguments = request.arguments.unwrap_or_default();
                let reply = tools::dispatch(self.client(), &request.name, arguments, progress(context)).await?;
                let consent = self.ask(context, &reply).await;
                (reply, consent)
            }
        };
        // Leave to open a folder may be followed by a question about what is to be done there.
        while let (Consent::Given, Some(proposal)) = (&consent, reply.proposal.clone()) {
            reply = tools::dispatch_approved(self.client(), proposal, progress(context)).await?;
            consent = self.ask(context, &reply).await;
        }
        if let Consent::Deferred(question) = consent {
            return Ok(question.into());
        }
        let is_refusal = reply.is_refusal();
        let content = vec![ContentBlock::text(reply.text)];
        Ok(if is_refusal { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }

    async fn ask(&self, context: &RequestContext<RoleServer>, reply: &Reply) -> Consent {
        let patience = self.client().client_env.options.confirm_timeout;
        match &reply.proposal {
            Some(proposal) => self.questions.ask(context, reply, proposal, patience).await,
            None => Consent::Withheld,
        }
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
        self.for_sessions.clone().map(|profile| self.own.get_or_init(|| Client::new(profile)));
        if request.capabilities.roots.is_some() {
            self.roots.get_or_init(Arc::default);
        }
        context.peer.set_peer_info(request.clone());
        self.negotiate_initialize(&request)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(roots) = self.roots.get().cloned() else { return };
        let client = self.client().clone();
        // The project that they name is indexed ahead of the first call, which will say what is wrong with it.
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
        Ok(ListToolsResult::with_all_items(self.client().tools.iter().map(describe).collect()))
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
    let mut annotations =
        ToolAnnotations::new().read_only(descriptor.is_read_only()).open_world(descriptor.reaches_outside());
    // Hints that mean nothing for a read, or that repeat the protocol's default, only cost tokens.
    if !descriptor.is_read_only() {
        annotations.destructive_hint = Some(descriptor.writes());
        annotations.idempotent_hint = (!descriptor.writes()).then_some(true);
    }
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

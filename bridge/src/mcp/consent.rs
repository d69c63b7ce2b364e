//! Asks the user before a write, or before a folder is opened. Anything but a yes is a no.
//!
//! Before the protocol revision 2026-07-28, the server sends the client a request and waits. From that revision on, the
//! call ends with the question, and the client makes it again with the answer.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitationAction, ElicitationSchema, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

use crate::tools::Reply;

/// The name under which our one question and its answer travel.
const QUESTION_KEY: &str = "write";
/// A client may never come back with an answer, so the oldest questions are forgotten.
const MAX_OPEN_QUESTIONS: usize = 32;

pub(super) enum Consent {
    Given,
    Withheld,
    /// The client is to ask the user, and then call again.
    Deferred(InputRequiredResult),
}

/// The questions that wait for a second call, newest first.
#[derive(Default)]
pub(super) struct OpenQuestions(Mutex<VecDeque<OpenQuestion>>);

struct OpenQuestion {
    /// A random name, which the second call brings back.
    handle: String,
    first_reply: Reply,
}

impl OpenQuestions {
    /// Asks the user the question in the proposal of `reply`. Consent is withheld if the reply proposes nothing, or if
    /// the client cannot ask its user, which MCP calls elicitation.
    pub(super) async fn ask(&self, context: &RequestContext<RoleServer>, reply: &Reply, timeout: Duration) -> Consent {
        let Some(proposal) = &reply.proposal else { return Consent::Withheld };
        if context.client_capabilities().is_none_or(|client| client.elicitation.is_none()) {
            return Consent::Withheld;
        }
        // A form with no fields is a plain yes or no.
        let question = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: proposal.question.clone(),
            requested_schema: ElicitationSchema::new(Default::default()),
        };

        if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
            return self.defer(question, reply);
        }
        match context.peer.create_elicitation_with_timeout(question, Some(timeout)).await {
            Ok(answer) if answer.action == ElicitationAction::Accept => Consent::Given,
            _ => Consent::Withheld,
        }
    }

    /// Returns the question as the call's result, and keeps `reply` for the second call.
    fn defer(&self, question: ElicitRequestParams, reply: &Reply) -> Consent {
        let Ok(handle) = symbridge_base::durable::random_name(12) else { return Consent::Withheld };
        let mut open = self.0.lock();
        open.truncate(MAX_OPEN_QUESTIONS - 1);
        open.push_front(OpenQuestion { handle: handle.clone(), first_reply: reply.clone() });

        let requests = [(QUESTION_KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(question)))];
        Consent::Deferred(InputRequiredResult::new(Some(requests.into()), Some(handle)))
    }

    /// If `request` is a second call, returns the first one's reply and the user's answer. A question can be answered
    /// only once.
    pub(super) fn resume(&self, request: &CallToolRequestParams) -> Option<(Reply, Consent)> {
        let handle = request.request_state.as_ref()?;
        let mut open = self.0.lock();
        let position = open.iter().position(|question| question.handle == *handle)?;
        let question = open.remove(position)?;

        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(QUESTION_KEY));
        let is_accepted = answer.is_some_and(|answer| answer["action"] == "accept");
        let consent = if is_accepted { Consent::Given } else { Consent::Withheld };
        Some((question.first_reply, consent))
    }
}

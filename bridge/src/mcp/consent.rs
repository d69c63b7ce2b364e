//! Asks the user before a write, or before a folder is opened. Anything but a yes is a no.
//!
//! Clients with a handshake are sent a request. For later ones the call ends with the question,
//! and is made again with the answer.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitationAction, ElicitationSchema, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

use crate::tools::{Proposal, Reply};

const QUESTION_KEY: &str = "write";
const MAX_OPEN_QUESTIONS: usize = 32;

pub(super) enum Consent {
    Given,
    Withheld,
    /// The client is to ask, and then call again.
    Deferred(InputRequiredResult),
}

/// The replies that wait for a second call. Each is used once.
#[derive(Default)]
pub(super) struct OpenQuestions(Mutex<VecDeque<(String, Reply)>>);

impl OpenQuestions {
    pub(super) async fn ask(
        &self,
        context: &RequestContext<RoleServer>,
        reply: &Reply,
        proposal: &Proposal,
        patience: Duration,
    ) -> Consent {
        if context.client_capabilities().is_none_or(|client| client.elicitation.is_none()) {
            return Consent::Withheld;
        }
        let requested_schema = ElicitationSchema::new(Default::default());
        let question = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: proposal.question.clone(),
            requested_schema,
        };
        if context.protocol_version().is_none_or(|version| version < ProtocolVersion::V_2026_07_28) {
            let answer = context.peer.create_elicitation_with_timeout(question, Some(patience)).await;
            return if answer.is_ok_and(|it| it.action == ElicitationAction::Accept) {
                Consent::Given
            } else {
                Consent::Withheld
            };
        }
        let Ok(handle) = symbridge_base::durable::random_name(12) else { return Consent::Withheld };
        let mut open = self.0.lock();
        open.truncate(MAX_OPEN_QUESTIONS - 1);
        open.push_front((handle.clone(), reply.clone()));
        let requests = [(QUESTION_KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(question)))];
        Consent::Deferred(InputRequiredResult::new(Some(requests.into()), Some(handle)))
    }

    /// For a second call: the first one's reply, and the user's answer.
    pub(super) fn resume(&self, request: &CallToolRequestParams) -> Option<(Reply, Consent)> {
        let (mut open, handle) = (self.0.lock(), request.request_state.as_ref()?);
        let at = open.iter().position(|(known, _)| known == handle)?;
        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(QUESTION_KEY));
        let consent =
            if answer.is_some_and(|it| it["action"] == "accept") { Consent::Given } else { Consent::Withheld };
        Some((open.remove(at)?.1, consent))
    }
}

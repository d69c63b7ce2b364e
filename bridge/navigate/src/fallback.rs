//! Asks a language server about a symbol, and answers by name alone when it cannot be asked.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::Gap;
use symbridge_servers::Session;
use symbridge_workspace::{Query, RequestError};

use crate::resolve::Target;

/// Runs `ask` with the server for `target`; failing that, without one, and says why.
pub(crate) async fn by_server_or_name<T, F>(
    query: &Query,
    target: &Target,
    ask: impl Fn(Option<Arc<Session>>) -> F,
) -> Result<(T, Coverage)>
where
    F: Future<Output = Result<(T, Coverage), RequestError>>,
{
    let language = query.workspace.language_of(&target.document().path).unwrap_or_default();
    let ask = &ask;
    let ask_if_read = |session: Arc<Session>| async move {
        match unread_by(&session, target) {
            Some(why) => Ok(Err(why)),
            None => ask(Some(session)).await.map(Ok),
        }
    };
    let why = match query.with_server_for(&language, Some(&target.document().path), ask_if_read).await? {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(why)) | Err(why) => why,
    };
    match ask(None).await {
        Ok((answer, mut coverage)) => {
            coverage.add(Gap::NoServerAnswer { error: why });
            Ok((answer, coverage))
        }
        Err(RequestError::Call(error)) => Err(error),
        Err(RequestError::Server(_)) => Err(why),
    }
}

/// The error for a target in a template that the server does not read. It would take the markup for code.
pub fn unread_by(session: &Session, target: &Target) -> Option<Error> {
    let document = target.document();
    if document.grammar.implied_type(&document.path).is_none() || session.reads(&document.path) {
        return None;
    }
    Some(Code::Unavailable.error(format!("{} does not read {}", session.name(), document.path)))
}

//! This module asks a language server about a symbol, and answers by name alone when no server can be asked.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::Gap;
use symbridge_servers::Session;
use symbridge_workspace::{Query, RequestError};

use crate::resolve::Target;

/// Runs `ask` with the server for `target`. If the server gives no answer, it runs `ask` again with `None`, for an
/// answer from the index, and adds a gap that says why.
pub(crate) async fn by_server_or_name<T, F>(
    query: &Query,
    target: &Target,
    ask: impl Fn(Option<Arc<Session>>) -> F,
) -> Result<(T, Coverage)>
where
    F: Future<Output = Result<(T, Coverage), RequestError>>,
{
    let path = &target.document().path;
    let language = query.workspace.language_of(path).unwrap_or_default();
    let ask = &ask;
    let ask_server = |session: Arc<Session>| async move {
        match unread_by(&session, target) {
            Some(error) => Ok(Err(error)),
            None => ask(Some(session)).await.map(Ok),
        }
    };
    let server_error = match query.with_server_for(&language, Some(path), ask_server).await? {
        Ok(Ok(answer)) => return Ok(answer),
        // Either the server does not read the file, or it did not answer.
        Ok(Err(error)) | Err(error) => error,
    };

    match ask(None).await {
        Ok((answer, mut coverage)) => {
            coverage.add(Gap::NoServerAnswer { error: server_error });
            Ok((answer, coverage))
        }
        Err(RequestError::Call(error)) => Err(error),
        Err(RequestError::Server(_)) => Err(server_error),
    }
}

/// Returns an error if `target` is in a file that is not all code, such as a Razor file or a notebook, and the server
/// does not read that. If it were asked anyway, the server would take the markup for code.
pub fn unread_by(session: &Session, target: &Target) -> Option<Error> {
    let document = target.document();
    let is_among_other_text = document.grammar.has_outline() && !document.grammar.can_parse();
    if !is_among_other_text || session.reads(&document.path) {
        return None;
    }
    Some(Code::Unavailable.error(format!("{} does not read {}", session.name(), document.path)))
}

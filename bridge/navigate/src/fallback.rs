//! This module chooses who is asked about a symbol: the stored bindings, a language server, or the index by name alone.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::Gap;
use symbridge_bindings::{KeptAnswers, StoredBindings};
use symbridge_servers::{Session, Siblings};
use symbridge_workspace::{Query, RequestError};

use crate::resolve::Target;
use crate::semantics::Semantics;

/// Runs `ask` with the server for `target`. If the server gives no answer, it runs `ask` again with `None`, for an
/// answer from the index, and adds a gap that says why.
///
/// This is for a change, which needs the server anyway, and has to take the target's siblings along.
pub(crate) async fn by_server_or_name<T, F>(
    query: &Query,
    target: &Target,
    ask: impl Fn(Option<Semantics>) -> F,
) -> Result<(T, Coverage)>
where
    F: Future<Output = Result<(T, Coverage), RequestError>>,
{
    by_server_or_else(query, target, |session| ask(Some(Semantics::of_server(&session))), || ask(None)).await
}

/// As [`by_server_or_name`], for a question. No server is started if the store holds the whole answer.
pub(crate) async fn by_store_server_or_name<T, F>(
    query: &Query,
    target: &Target,
    ask: impl Fn(Option<Semantics>) -> F,
) -> Result<(T, Coverage)>
where
    F: Future<Output = Result<(T, Coverage), RequestError>>,
{
    let language = language_of(query, target);
    let path = &target.document().path;
    let offset = target.symbol().name_span.start;
    let stored = StoredBindings::open(query, &language).await?;
    let without_server = match &stored {
        Some(stored) => Some(Semantics::Stored(stored.clone())),
        None => KeptAnswers::open(query, &language, path, offset).await?.map(Semantics::Kept),
    };
    if without_server.is_some() {
        match ask(without_server).await {
            Ok(answer) => return Ok(answer),
            Err(RequestError::Call(error)) => return Err(error),
            Err(RequestError::NotStored | RequestError::Server(_)) => {}
        }
    }

    let ask = &ask;
    let stored = &stored;
    let ask_server = |session: Arc<Session>| async move {
        // After an edit of a few bodies, the server only has to bind those files again.
        if let Some(stored) = stored {
            let with_additions =
                async { ask(Some(Semantics::Stored(stored.with_server(query, &session).await?))).await };
            match with_additions.await {
                Err(RequestError::NotStored) => {}
                outcome => return outcome,
            }
        }
        let Some(kept) = KeptAnswers::begin(query, &session, path, offset) else {
            return ask(Some(Semantics::Server(session, Siblings::Excluded))).await;
        };
        let answer = ask(Some(Semantics::Kept(kept.clone()))).await?;
        kept.keep(query).await;
        Ok(answer)
    };
    by_server_or_else(query, target, ask_server, || ask(None)).await
}

async fn by_server_or_else<T, A, B>(
    query: &Query,
    target: &Target,
    ask_server: impl Fn(Arc<Session>) -> A,
    ask_index: impl FnOnce() -> B,
) -> Result<(T, Coverage)>
where
    A: Future<Output = Result<(T, Coverage), RequestError>>,
    B: Future<Output = Result<(T, Coverage), RequestError>>,
{
    let ask_server = &ask_server;
    let ask_if_read = |session: Arc<Session>| async move {
        match unread_by(&session, target) {
            Some(error) => Ok(Err(error)),
            None => ask_server(session).await.map(Ok),
        }
    };
    let path = &target.document().path;
    let server_error = match query.with_server_for(&language_of(query, target), Some(path), ask_if_read).await? {
        Ok(Ok(answer)) => return Ok(answer),
        // Either the server does not read the file, or it did not answer.
        Ok(Err(error)) | Err(error) => error,
    };

    match ask_index().await {
        Ok((answer, mut coverage)) => {
            coverage.add(Gap::NoServerAnswer { error: server_error });
            Ok((answer, coverage))
        }
        Err(RequestError::Call(error)) => Err(error),
        Err(RequestError::Server(_) | RequestError::NotStored) => Err(server_error),
    }
}

fn language_of(query: &Query, target: &Target) -> String {
    query.workspace.language_of(&target.document().path).unwrap_or_default()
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

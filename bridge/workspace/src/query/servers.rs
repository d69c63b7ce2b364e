//! This module gets a ready language server for a question, and tries again if the server dies under it.

use std::sync::Arc;

use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::text::RelPath;
use symbridge_servers::{ExclusiveLease, Lease, Server, ServerError, Session};
use tokio::time::{Instant, timeout_at};

use super::Query;

/// A server may die under a request, and its successor too; a third time it is a crash loop.
const MAX_ATTEMPTS: usize = 3;

/// A language server's answer, or else why it gave none and what to do about that.
///
/// This failure need not end the call, since the index may still answer in part. A caller that cannot do without the
/// server passes it on with a second `?`.
pub type ServerAnswer<T> = Result<T>;

/// Why a question to a server was not answered.
pub enum RequestError {
    /// The server is at fault, so the index can still answer in part.
    Server(ServerError),
    /// The whole call fails.
    Call(Error),
    /// The question was put to the stored bindings, which lack a part of the answer. A server has to be asked.
    NotStored,
}

impl From<ServerError> for RequestError {
    fn from(error: ServerError) -> Self {
        Self::Server(error)
    }
}

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        Self::Call(error)
    }
}

impl Query {
    /// Runs `ask` with the ready server of `language`, which is installed and started if need be.
    ///
    /// If the server dies meanwhile, `ask` is run again with its successor.
    pub async fn with_server<T, F>(&self, language: &str, ask: impl Fn(Arc<Session>) -> F) -> Result<ServerAnswer<T>>
    where
        F: Future<Output = Result<T, RequestError>>,
    {
        self.with_server_for(language, None, ask).await
    }

    /// As [`Self::with_server`], for a question about a symbol of `file`, whose project is then loaded first.
    pub async fn with_server_for<T, F>(
        &self,
        language: &str,
        file: Option<&RelPath>,
        ask: impl Fn(Arc<Session>) -> F,
    ) -> Result<ServerAnswer<T>>
    where
        F: Future<Output = Result<T, RequestError>>,
    {
        let ask = |lease: Lease| {
            let asking = ask(lease.clone());
            async move {
                let answer = asking.await;
                // Held until here, so that no check of an edit changes the server's documents under the question.
                drop(lease);
                answer
            }
        };
        self.ask_with_retries(language, |server, until| async move { server.ready_for(file, until).await }, ask).await
    }

    /// As [`Self::with_server`], with the server to itself, so that `ask` may show it texts that are not on disk.
    pub async fn with_exclusive_lease<T, F>(
        &self,
        language: &str,
        ask: impl Fn(ExclusiveLease) -> F,
    ) -> Result<ServerAnswer<T>>
    where
        F: Future<Output = Result<T, RequestError>>,
    {
        self.ask_with_retries(language, |server, until| async move { server.exclusive_lease(until).await }, ask).await
    }

    /// Returns the server of `language`, which may not have been started.
    ///
    /// If it has to be installed, that is waited for until `wait_until`, and goes on in the background after it.
    pub async fn server(&self, language: &str, wait_until: Instant) -> Result<Arc<Server>> {
        let environment = &self.client_env.environment;
        if self.client_env.options.may_install
            && let Some(spec) = self.workspace.installable(language, environment)
        {
            let install = self.workspace.machine.installer.install(&spec, environment);
            let install = self.reporting(install, || format!("installing {}", spec.name));
            let Ok(outcome) = timeout_at(wait_until, install).await else {
                return Err(Code::Loading.error(format!("{} is being installed. Ask again soon", spec.name)));
            };
            outcome.map_err(|cause| Code::Unavailable.error(cause))?;
        }

        let server = self.workspace.server(language, &self.client_env)?;
        if let Some(notice) = self.workspace.fallback_notice(&server) {
            self.notice.get_or_init(|| notice);
        }
        Ok(server)
    }

    /// Waits for `request`, but gives up while there is still time to answer from the index.
    pub async fn in_time<T>(&self, request: impl Future<Output = Result<T, ServerError>>) -> Result<T, ServerError> {
        let started = Instant::now();
        let request = self.reporting(request, || "waiting for the language server's answer".into());
        match timeout_at(self.server_deadline(), request).await {
            Ok(answer) => answer,
            Err(_) => Err(ServerError::TimedOut { method: "the request".into(), after: started.elapsed() }),
        }
    }

    /// Runs `ask` on the server of `language`, and again if that server stops or is replaced by a fallback.
    ///
    /// `acquire` waits for the server to be ready, at most until the given moment, and returns a lease on it for `ask`.
    /// A lease is the right to use the server, either shared with other calls or exclusive.
    async fn ask_with_retries<L, T, A, F>(
        &self,
        language: &str,
        acquire: impl Fn(Arc<Server>, Instant) -> A,
        ask: impl Fn(L) -> F,
    ) -> Result<ServerAnswer<T>>
    where
        A: Future<Output = Result<L, ServerError>>,
        F: Future<Output = Result<T, RequestError>>,
    {
        let wait_until = self.server_deadline().min(Instant::now() + self.client_env.options.load_wait);
        let mut attempts = 0;
        loop {
            let server = match self.server(language, wait_until).await {
                Ok(server) => server,
                Err(error) => return Ok(Err(error)),
            };
            attempts += 1;
            let attempt = async {
                let lease = self.reporting(acquire(server.clone(), wait_until), || loading_activity(&server)).await?;
                ask(lease).await
            };
            match attempt.await {
                Ok(answer) => return Ok(Ok(answer)),
                Err(RequestError::Call(error)) => return Err(error),
                Err(RequestError::NotStored) => {
                    return Ok(Err(Code::Unavailable.error("that is not stored. Ask again")));
                }
                // The next round gets the server started again.
                Err(RequestError::Server(ServerError::Stopped)) if attempts < MAX_ATTEMPTS => {}
                // The next round gets the server that stands in for this one.
                Err(RequestError::Server(ServerError::Failed(_))) if self.workspace.fall_back_from(&server) => {}
                Err(RequestError::Server(error)) => return Ok(Err(explain(&server, &error))),
            }
        }
    }
}

/// Says what went wrong with `server`, and what to do next.
pub fn explain(server: &Server, error: &ServerError) -> Error {
    let (code, advice) = match error {
        ServerError::Loading(_) => (Code::Loading, "Ask again soon"),
        ServerError::TimedOut { .. } => (Code::Timeout, "Ask again"),
        ServerError::Stopped => (Code::Unavailable, "Ask again"),
        ServerError::Unsupported(_) => (Code::Unavailable, "Do it another way, or choose another server"),
        _ => (Code::Unavailable, "Run `symbridge doctor --project` to check it"),
    };
    let cause = match (error, server.last_failure()) {
        (ServerError::Stopped, Some(failure)) => format!("; its last failure: {failure}"),
        _ => String::new(),
    };
    code.error(format!("{} {error}{cause}. {advice}", server.launch().installed.spec.name))
}

/// Says what a server is doing while a call waits for it.
fn loading_activity(server: &Server) -> String {
    format!("{}: {}", server.launch().installed.spec.name, server.status().detail.unwrap_or_default())
}

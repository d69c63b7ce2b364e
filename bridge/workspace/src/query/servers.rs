//! Getting a ready server for a question, and trying again if it dies under it.

use std::sync::Arc;
use std::time::Duration;

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::progress::reporting;
use symbridge_cache::text::RelPath;
use symbridge_servers::{ExclusiveLease, Lease, Server, ServerError, Session};
use tokio::time::{Instant, timeout_at};

use super::Query;

/// Kept back from the tool's deadline, to give what is known instead of a timeout.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);
const AUDIT_TIME: Duration = Duration::from_secs(20);
/// A server may die under a request, and its successor too; a third time it is a crash loop.
const MAX_ATTEMPTS: usize = 3;

/// A language server's answer, or else why it gave none and what to do about that.
///
/// This failure need not end the call, since the index may still answer in part. A caller that cannot do without the
/// server passes it on with a second `?`.
pub type ServerAnswer<T> = Result<T>;

/// Why a question to a server was not answered.
pub enum RequestError {
    /// The index can still answer in part.
    Server(ServerError),
    /// The whole call fails.
    Call(Error),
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
    /// The inner error says why the server gave no answer, and what to do about that.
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
            async move { (asking.await, lease).0 }
        };
        self.attempting(language, |server, until| async move { server.ready_for(file, until).await }, ask).await
    }

    /// As [`Self::with_server`], with the server to itself.
    pub async fn with_trial<T, F>(&self, language: &str, ask: impl Fn(ExclusiveLease) -> F) -> Result<ServerAnswer<T>>
    where
        F: Future<Output = Result<T, RequestError>>,
    {
        self.attempting(language, |server, until| async move { server.exclusive_lease(until).await }, ask).await
    }

    async fn attempting<S, T, A, F>(
        &self,
        language: &str,
        acquire: impl Fn(Arc<Server>, Instant) -> A,
        ask: impl Fn(S) -> F,
    ) -> Result<ServerAnswer<T>>
    where
        A: Future<Output = Result<S, ServerError>>,
        F: Future<Output = Result<T, RequestError>>,
    {
        let wait_until = self.server_deadline().min(Instant::now() + self.client_env.options.load_wait);
        let mut attempts = 0;
        loop {
            let server = match self.server(language, wait_until).await {
                Ok(server) => server,
                Err(error) => return Ok(Err(error)),
            };
            let activity =
                || format!("{}: {}", server.launch().installed.spec.name, server.status().detail.unwrap_or_default());
            attempts += 1;
            match async { ask(self.reporting(acquire(server.clone(), wait_until), activity).await?).await }.await {
                Ok(answer) => return Ok(Ok(answer)),
                Err(RequestError::Call(error)) => return Err(error),
                Err(RequestError::Server(ServerError::Stopped)) if attempts < MAX_ATTEMPTS => {}
                Err(RequestError::Server(ServerError::Failed(_))) if self.workspace.fall_back_from(&server) => {}
                Err(RequestError::Server(error)) => return Ok(Err(explain(&server, &error))),
            }
        }
    }

    /// When a call stops checking places and following links. The next call goes on from there.
    pub fn cross_check_deadline(&self) -> Instant {
        self.server_deadline().min(*self.cross_check_start.get_or_init(Instant::now) + AUDIT_TIME)
    }

    /// The server of `language`, not started yet. If it has to be installed, that is waited for
    /// until `wait_until`, and goes on after it.
    pub async fn server(&self, language: &str, wait_until: Instant) -> Result<Arc<Server>> {
        let (installer, environment) = (&self.workspace.machine.installer, &self.client_env.environment);
        if let Some(spec) =
            self.workspace.installable(language, environment).filter(|_| self.client_env.options.may_install)
        {
            let installing =
                self.reporting(installer.install(&spec, environment), || format!("installing {}", spec.name));
            let not_yet = |_| Code::Loading.error(format!("{} is being installed. Ask again soon", spec.name));
            timeout_at(wait_until, installing).await.map_err(not_yet)?.map_err(|why| Code::Unavailable.error(why))?;
        }
        let server = self.workspace.server(language, &self.client_env)?;
        if let Some(notice) = self.workspace.fallback_notice(&server) {
            self.notice.get_or_init(|| notice);
        }
        Ok(server)
    }

    /// The last moment at which waiting for a server may end.
    fn server_deadline(&self) -> Instant {
        self.deadline - TIME_TO_ANSWER
    }

    /// Gives up on `request` while there is still time to answer from the index.
    pub async fn in_time<T>(&self, request: impl Future<Output = Result<T, ServerError>>) -> Result<T, ServerError> {
        let started = Instant::now();
        let request = self.reporting(request, || "waiting for the language server's answer".into());
        let timed_out = |_| Err(ServerError::TimedOut { method: "the request".into(), after: started.elapsed() });
        timeout_at(self.server_deadline(), request).await.unwrap_or_else(timed_out)
    }

    pub async fn reporting<T>(&self, work: impl Future<Output = T>, activity: impl Fn() -> String) -> T {
        reporting(&self.progress, work, activity).await
    }
}

/// What went wrong with `server`, and what to do next.
pub fn explain(server: &Server, error: &ServerError) -> Error {
    let (code, next) = match error {
        ServerError::Loading(_) => (Code::Loading, "Ask again soon"),
        ServerError::TimedOut { .. } => (Code::Timeout, "Ask again"),
        ServerError::Stopped => (Code::Unavailable, "Ask again"),
        _ => (Code::Unavailable, "Run `symbridge doctor --project` to check it"),
    };
    let earlier = server.last_failure().filter(|_| matches!(error, ServerError::Stopped));
    let cause = earlier.map(|cause| format!("; its last failure: {cause}")).unwrap_or_default();
    code.error(format!("{} {error}{cause}. {next}", server.launch().installed.spec.name))
}

use std::time::Duration;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ServerError {
    /// The load goes on.
    #[error("is still loading ({0})")]
    Loading(String),
    /// It could not start, or is waiting to be started again.
    #[error("failed: {0}")]
    Failed(String),
    /// It went away during a request. A read may be tried again.
    #[error("stopped while answering")]
    Stopped,
    #[error("did not answer {method} within {} s", after.as_secs())]
    TimedOut { method: String, after: Duration },
    #[error("does not support {0}")]
    Unsupported(String),
    #[error("answered {method} with an error: {message}")]
    Rejected { method: String, code: i32, message: String },
    #[error("answered {method} with something else than the protocol allows: {problem}")]
    Malformed { method: String, problem: String },
}

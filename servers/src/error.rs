//! The ways in which a request to a server can fail.

use std::time::Duration;

/// Why a server gave no answer. Each message continues a sentence that begins with the server's name.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ServerError {
    /// The caller's time ran out before the server had loaded. The load goes on.
    #[error("is still loading ({0})")]
    Loading(String),
    /// The server could not start, or is waiting to be started again.
    #[error("failed: {0}")]
    Failed(String),
    /// The server went away during a request. A read may be tried again.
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

impl ServerError {
    pub(crate) fn malformed(method: &str, problem: impl ToString) -> Self {
        Self::Malformed { method: method.into(), problem: problem.to_string() }
    }

    /// Whether the server refused the request. Servers do that for kinds of symbol that they do not cover, and callers
    /// then have another way to the answer.
    pub fn is_declined(&self) -> bool {
        matches!(self, Self::Unsupported(_) | Self::Rejected { .. })
    }
}

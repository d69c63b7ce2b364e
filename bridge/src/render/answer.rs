//! The trait that joins a tool's result to its text.

use serde::Serialize;
use symbridge_base::error::Code;

use crate::results::consent::NotAgreed;
use crate::results::internal::Internal;

/// A tool's result. Agents read its text, and `symbridge call --json` prints the value itself beside that.
pub(crate) trait Answer: Serialize {
    fn text(&self) -> String;

    /// Whether it says that a build, a check, a test or a command has failed. A workflow skips the steps that
    /// depend on a failed step.
    fn reports_failure(&self) -> bool {
        false
    }

    /// If this is `Some`, the client gets the text as an error with that code. A refused edit and a build that timed
    /// out are such results.
    fn error_code(&self) -> Option<Code> {
        None
    }
}

impl Answer for NotAgreed {
    fn text(&self) -> String {
        "nothing was done: the user has not agreed to it".into()
    }
}

impl<T: Serialize> Answer for Internal<T> {
    fn text(&self) -> String {
        String::new()
    }
}

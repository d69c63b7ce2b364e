//! The trait that joins a tool's result to its text.

use serde::Serialize;
use symbridge_base::error::Code;

use crate::results::consent::NotAgreed;
use crate::results::internal::Internal;

/// A tool's result. Agents read its text, and `symbridge call --json` prints the value itself beside that.
pub(crate) trait Answer: Serialize {
    fn text(&self) -> String;

    /// Whether it says that a build, a check, a test or a command has failed. A workflow skips the steps that
    /// depend on such a one.
    fn reports_failure(&self) -> bool {
        false
    }

    /// The code under which its text is given as an error, as that of a refused edit is.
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

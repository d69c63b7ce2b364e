//! Words the error for code that cannot be changed with certainty.

use std::fmt::Display;

use symbridge_base::error::{Code, Error};

/// An error that gives `why`, and says what the agent can do instead.
pub(crate) fn refusal(why: impl Display) -> Error {
    Code::Refused.error(format!("{why}\nNothing was written. Change that first, or use apply_edits"))
}

//! This is how work on a blocking thread learns that nobody waits for it any more.
//!
//! Such a thread cannot be aborted, so each loop that grows with the project checks as it goes. It
//! leaves with an error, and so nothing that is half made gets as far as a cache.

use tokio_util::sync::CancellationToken;

use crate::error::{Code, Result};

/// Lets a loop leave with `token.check()?`.
pub trait Cancellation {
    /// Fails once the call has timed out or been cancelled.
    fn check(&self) -> Result<()>;
}

impl Cancellation for CancellationToken {
    fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Code::Timeout.error("the call was stopped. Ask again to go on"));
        }
        Ok(())
    }
}

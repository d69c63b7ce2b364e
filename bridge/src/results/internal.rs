//! The result of a tool that only symbridge calls.

use serde::{Deserialize, Serialize};

/// A value that a client's process asks of the host. No agent sees it, so it has no text.
#[derive(Serialize, Deserialize)]
pub(crate) struct Internal<T>(pub(crate) T);

//! A policy says what the user lets a client write.

use serde::{Deserialize, Serialize};

/// The default lets a client write without asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    pub is_read_only: bool,
    /// Whether the user has to agree to each write.
    pub confirms_writes: bool,
}

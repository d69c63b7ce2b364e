//! What the user lets a client write.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    pub is_read_only: bool,
    pub confirms_writes: bool,
}

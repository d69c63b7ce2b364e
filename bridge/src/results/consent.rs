//! The result of a call that waits for the user's consent.

use serde::Serialize;

/// Nothing was done, because the user has not agreed to it. Its JSON is `{"status": "not_agreed"}`.
#[derive(Default, Serialize)]
#[serde(tag = "status", rename = "not_agreed")]
pub(crate) struct NotAgreed {}

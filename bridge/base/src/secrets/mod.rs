//! This module finds credentials and hides them, so that an answer shows none that were not asked for.
//!
//! - `patterns` knows secrets by their own shape, and `assignments` by the name that they are given to.
//! - `randomness` tells random text from words.
//! - `redaction` puts a *marker*, such as `[REDACTED:jwt]`, in the place of each secret.
//! - `exposure` does that for a text whose file is known, since a name such as `.env` tells more.

mod assignments;
mod exposure;
mod patterns;
mod randomness;
mod redaction;
#[cfg(test)]
mod tests;

pub use exposure::{Exposure, redact_diff, redact_file};
pub use redaction::{HIDDEN_LINE, count_markers, prepare, redact};

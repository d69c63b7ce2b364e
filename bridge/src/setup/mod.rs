//! Plans the files that `symbridge setup` writes. Nothing here writes, and a plan changes only our own entry.

mod clients;
mod entry;
mod json;
mod plan;
mod program;
mod toml;

pub(crate) use clients::McpClient;
pub(crate) use plan::{Plan, project_settings};
pub(crate) use program::Program;

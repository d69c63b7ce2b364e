//! The Model Context Protocol. Only this module names rmcp.

mod access;
mod consent;
mod handler;
mod http;
mod prompts;
mod roots;
mod stdio;

pub(crate) use access::{kept_token, parse_origin};
pub(crate) use http::HttpServer;
pub(crate) use stdio::serve_stdio;

/// Room for the largest source, with JSON's escapes.
const MAX_MESSAGE_BYTES: usize = 4 * symbridge_cache::text::MAX_SOURCE_BYTES as usize;

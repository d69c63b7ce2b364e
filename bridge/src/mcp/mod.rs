//! The Model Context Protocol. Only this module names rmcp.

mod access;
mod consent;
mod handler;
mod http;
mod prompts;
mod roots;
mod stdio;

pub(crate) use access::{parse_origin, saved_token};
pub(crate) use http::HttpServer;
pub(crate) use stdio::serve_stdio;

/// The most that a client may send at once. It has room for the largest source file with JSON's escapes.
const MAX_MESSAGE_BYTES: usize = 4 * symbridge_cache::text::MAX_SOURCE_BYTES as usize;

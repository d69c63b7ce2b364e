//! The product. A call flows one way: `mcp` or `cli`, the dispatcher in `tools`, a feature, the
//! `cache` and `servers` crates, and `render`.

// Laying out the nested futures of a call goes deep, and deeper in a release build.
#![recursion_limit = "256"]

pub mod cli;
mod client;
mod host;
mod mcp;
mod notes;
mod render;
mod setup;
mod tools;

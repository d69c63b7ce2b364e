//! The product. A call flows one way: `mcp` or `cli`, the dispatcher in `tools`, a feature, the
//! `cache` and `servers` crates, and `render`.

// Laying out the nested futures of a call goes deep, and deeper in a release build.
#![recursion_limit = "256"]

mod app;
pub mod cli;
mod dotnet;
mod durable;
mod edit;
mod error;
mod host;
mod mcp;
mod navigate;
mod notes;
mod render;
mod settings;
mod setup;
mod tools;
mod verify;
mod workspace;

//! The product. A call flows one way: `mcp` or `cli`, the dispatcher in `tools`, a feature, the
//! `cache` and `servers` crates, and `render`.

mod app;
pub mod cli;
mod dotnet;
mod durable;
mod edit;
mod error;
mod mcp;
mod navigate;
mod render;
mod settings;
mod tools;
mod verify;
mod workspace;

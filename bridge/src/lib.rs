//! The product. A call flows one way: `mcp` or `cli`, the dispatcher in `tools`, a feature, the
//! `cache` and `servers` crates, and `render`.

// Laying out the nested futures of a call goes deep, and deeper in a release build.
#![recursion_limit = "256"]

mod app;
mod audit;
pub mod cli;
mod dotnet;
mod durable;
mod edit;
mod error;
mod gap;
mod git;
mod host;
mod insight;
mod mcp;
mod navigate;
mod notes;
mod packages;
mod relations;
mod render;
mod settings;
mod setup;
mod testing;
mod tools;
mod verify;
mod wiring;
mod workspace;
mod xml;

#[cfg(test)]
#[path = "../../tests/fuzzer.rs"]
mod fuzzer;

//! The `symbridge` program.
//!
//! A call arrives through `mcp` or `cli`. The dispatcher in `tools` checks it, and runs the tool in this process or
//! sends it over a `link` to the project's `host`. The tool asks the feature crates and returns a value from
//! `results`, which `render` turns into text.

// Laying out the nested futures of a call goes deep, and deeper in a release build.
#![recursion_limit = "256"]

pub mod cli;
mod client;
mod host;
mod job;
mod link;
mod mcp;
mod notes;
mod render;
mod results;
mod setup;
mod tool_set;
mod tools;

//! The shared host: one process for each project root and build, in which all clients' calls run.
//!
//! A client's own process speaks MCP, checks arguments and knows which project is active. The host
//! keeps nothing that a client would miss, so when one dies the next call simply starts another.

mod launcher;
mod link;
mod links;
mod records;
mod server;
mod socket;
mod wire;

pub(crate) use launcher::{BUSY, Launcher, READY, detach};
pub(crate) use link::{Link, status, stop};
pub(crate) use links::Links;
pub(crate) use records::Record;
pub(crate) use server::Host;

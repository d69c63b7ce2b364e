//! How a client's process reaches the shared host of a project.
//!
//! A client's own process speaks MCP, checks arguments and knows which project is active. Its calls run in a host:
//! one process for each project root and build of symbridge, which all clients of that project share. The host keeps
//! nothing that a client would miss, so when one dies the next call simply starts another.
//!
//! `launcher` finds a host by its `records`, or starts one. A `connection` carries jobs over a `socket` in the
//! format of `wire`. `links` holds one client's connections.

mod connection;
mod launcher;
mod links;
pub(crate) mod records;
pub(crate) mod socket;
pub(crate) mod wire;

pub(crate) use connection::{Identity, Link, status, stop};
pub(crate) use launcher::{BUSY, Launcher, READY, detach};
pub(crate) use links::{Links, Placement};

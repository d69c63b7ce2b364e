//! Choosing tests and running them. The choice needs the index; the run needs only the plan, and is
//! made in the client's own process.

mod commands;
mod fallback;
pub(crate) mod filter;
pub(crate) mod plan;
mod planner;
pub(crate) mod run;
mod seeds;
mod select;
mod suites;
pub(crate) mod trace;

pub(crate) use select::{Basis, Request, select};

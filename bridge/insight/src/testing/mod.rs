//! Choosing tests and running them. The choice needs the index; the run needs only the plan, and is
//! made in the client's own process.

mod commands;
mod fallback;
pub mod filter;
pub mod plan;
mod planner;
pub mod run;
mod seeds;
mod select;
mod suites;
pub mod trace;

pub use select::{Basis, Request, select};

//! Chooses tests and runs them.
//!
//! [`select`] makes a [`plan::Plan`] from the index. What cannot be traced widens the choice, and is named in
//! the plan's notes. [`run`] needs only the plan, so tests run in the client's own process.

pub mod filter;
pub mod history;
pub mod plan;
pub mod run;
mod select;
mod shell;

pub use select::{Basis, Request, select};

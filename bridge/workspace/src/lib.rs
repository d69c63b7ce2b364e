//! This crate holds a project as all its clients share it, and one call's view of it. It knows no feature.
//!
//! - [`app`] has the projects that are open in one process, and [`machine`] what they all share.
//! - [`Workspace`] is one project: its index, settings and language servers. [`Query`] is one call on it.
//! - [`caches`] are where a feature keeps what it derives from the files.
//! - [`projects`] reads .NET solutions and projects, and has the one rule for which project compiles a file.
//! - [`git`] runs the `git` executable.
//! - [`roots`], [`worktrees`] and [`client_files`] work out which project a client means, and [`folder_access`] which
//!   projects it may open.

pub mod app;
pub mod caches;
pub mod client_files;
pub mod folder_access;
pub mod git;
pub mod machine;
pub mod projects;
mod query;
pub mod roots;
mod typed_path;
mod workspace;
pub mod worktrees;

pub use query::{Query, RequestError, ServerAnswer, explain};
pub use typed_path::absolute;
pub use workspace::{Place, Workspace, changed_meanwhile, in_place, nuget, skip_of, unreadable};

// The fixture crate depends on this one, so the tests here compile its source as a module instead.
#[cfg(test)]
extern crate self as symbridge_workspace;
#[cfg(test)]
#[allow(dead_code, unreachable_pub)]
#[path = "../../fixture/src/lib.rs"]
mod fixture;
#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;

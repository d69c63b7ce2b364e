//! A project as all its clients share it, and one call's view of it. It knows no feature.

pub mod app;
pub mod client_files;
pub mod git;
pub mod machine;
pub mod per_session;
pub mod projects;
mod query;
pub mod reach;
pub mod roots;
mod workspace;
pub mod worktrees;

pub use query::{Query, RequestError, explain};
pub use workspace::{Place, Workspace, absolute, changed_meanwhile, in_place, nuget, skip_of, unreadable};

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;

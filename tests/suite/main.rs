//! Tests of the whole program that need nothing installed.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]
#![cfg_attr(windows, allow(unused_imports, reason = "some are for tests of what only Unix has"))]

mod architecture;
mod audit;
mod command_line;
mod files;
mod finding;
mod freshness;
#[cfg(unix)]
mod git;
mod http;
#[cfg(unix)]
mod insight;
mod json;
#[cfg(target_os = "linux")]
mod limits;
mod names;
mod notes;
mod odd_files;
mod project_graph;
mod projects;
mod protocol;
mod razor;
#[cfg(unix)]
mod reach;
mod refactoring;
mod scripted;
mod searching;
mod secrets;
mod setup;
#[cfg(unix)]
mod shell;
mod solutions;
mod store;
#[cfg(unix)]
mod testing;
mod wiring;
mod without_server;
#[cfg(unix)]
mod workflow;
mod writing;

use symbridge_tests::Sandbox;

fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_symbridge-under-test")).with_files(files)
}

/// The files as a repository's one commit.
#[cfg(unix)]
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = sandbox(files).with_programs(&["git"]);
    sandbox.commit_all();
    sandbox
}

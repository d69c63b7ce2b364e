//! Tests of the whole program that need nothing installed.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]
#![cfg_attr(windows, allow(unused_imports, reason = "some are for tests of what only Unix has"))]

mod command_line;
mod files;
mod finding;
mod freshness;
mod http;
mod names;
mod notes;
mod odd_files;
mod projects;
mod protocol;
mod scripted;
mod searching;
mod setup;
#[cfg(unix)]
mod shell;
mod solutions;
mod store;
mod without_server;
mod writing;

use symbridge_tests::Sandbox;

fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_symbridge-under-test")).with_files(files)
}

//! Tests against real language servers, the real `dotnet` and a real MCP client.
//! `e2e/run-tests.sh` installs them, and `build.rs` has a test ignored if what it needs is missing.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

#[cfg(unix)]
mod answers;
#[cfg(unix)]
mod built_in;
mod campaigns;
mod checking;
mod clients;
mod completeness;
mod components;
mod crowd;
mod csharp;
mod editing;
mod inner_loop;
mod insight;
mod installers;
mod installing;
#[cfg(unix)]
mod kept;
mod languages;
mod machine;
mod main_job;
mod navigation;
mod other_projects;
mod packages;
mod refactoring;
mod restoring;
#[cfg(unix)]
mod runners;
mod servers;
mod support;
mod typescript_verdicts;
mod verdicts;
#[cfg(unix)]
mod whole_changes;
mod wiring;

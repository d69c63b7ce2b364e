//! Every child process: finding, starting, supervising and talking to language servers.
//!
//! This is the only crate that knows the Language Server Protocol. Callers give it documents and
//! byte offsets, and get paths and spans back.
//!
//! A caller describes a server with a [`Launch`] and gets a [`Server`] for it from the [`Supervisor`]. The server lends
//! out its current [`Session`], either through a shared [`Lease`] or through an [`ExclusiveLease`].
//!
//! The modules form layers. Each uses only those that are named before it:
//!
//! 1. `error`, `disk`, `json`, `location`, `catalog`, `environment`, `process` and `rpc` are the foundations.
//! 2. `dotnet`, `python`, `installed`, `installer`, `launch` and `surroundings` find a server, and describe how to start
//!    it and what it reads.
//! 3. `load`, `link`, `restore`, `dialect` and `built_in` get a server to load its projects.
//! 4. `session` asks one process questions, and `supervisor` starts and stops the processes.

mod built_in;
pub mod catalog;
mod dialect;
mod disk;
mod dotnet;
mod environment;
mod error;
mod installed;
mod installer;
mod json;
mod launch;
mod link;
mod load;
mod location;
pub mod process;
pub mod python;
mod restore;
mod rpc;
mod session;
mod supervisor;
mod surroundings;

#[cfg(test)]
#[path = "../../tests/fuzzer.rs"]
mod fuzzer;

pub use built_in::{LoadedTarget, Program, Shortfall, TargetState};
pub use dotnet::{DotnetProjects, Sdk, SdkError};
pub use environment::Environment;
pub use error::ServerError;
pub use installed::Installed;
pub use installer::Installer;
pub use launch::{Launch, Limits};
pub use location::{Location, Target, Utf16Offsets, absolute_path};
pub use session::{
    Action, Alternatives, Binding, Bindings, BoundFile, BoundFiles, BoundPlace, BoundProject, CheckedChange,
    Diagnostic, Documentation, ExclusiveLease, Extent, FileChange, FileEdit, FileName, FilePattern, Finding, Findings,
    Fix, LibrarySymbol, MeaningTable, Priority, ProjectInputs, Relation, Relative, Session, Severity, Siblings,
    Surveyed, TextEdits, Unresolved, WhyUnchecked,
};
pub use supervisor::{Lease, Server, State, Status, Supervisor};

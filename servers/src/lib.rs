//! Every child process: finding, starting, supervising and talking to language servers.
//!
//! This is the only crate that knows the Language Server Protocol. Callers give it documents and
//! byte offsets, and get paths and spans back.

mod built_in;
pub mod catalog;
mod dialect;
mod environment;
mod error;
mod installed;
mod installer;
pub mod process;
mod rpc;
mod session;
mod supervisor;

#[cfg(test)]
#[path = "../../tests/fuzzer.rs"]
mod fuzzer;

pub use built_in::{Program, Sdk, SdkError};
pub use dialect::DotnetProjects;
pub use environment::Environment;
pub use error::ServerError;
pub use installed::Installed;
pub use installer::Installer;
pub use session::{
    Alternatives, Binding, Bindings, CheckedChange, Diagnostic, Documentation, Extent, FileChange, FileEdit, FileName,
    Finding, Findings, Fix, IN_NO_PROJECT, LibrarySymbol, LoadedTarget, Location, Relation, Relative, Session,
    Severity, Shortfall, Surveyed, Target, TargetState, TextEdits, Trial, Unresolved,
};
pub use supervisor::{Launch, Lease, Limits, Server, State, Status, Supervisor};

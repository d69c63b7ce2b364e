//! Describes the .NET SDK on this machine and the projects that a C# server is to load.

mod projects;
mod sdk;

pub use projects::DotnetProjects;
pub(crate) use projects::write_solution;
pub use sdk::{Sdk, SdkError};
pub(crate) use sdk::{explain_missing_sdk, major_of};

//! Compiles and feeds symbridge's own C# program, whose source is in `servers/csharp`.
//!
//! Every .NET SDK ships the whole of Roslyn. So the program is embedded as source, and the user's SDK compiles it
//! against that Roslyn on first need. Nothing is downloaded, and the compiler that answers is the one that builds.
//!
//! The server does not read project files. MSBuild describes each project in a process of its own, the description is
//! saved, and the [`Loader`] sends it to the server.

mod compiler;
mod description;
mod loader;
mod msbuild;
mod order;
mod program;
mod saved;
mod store;
mod targets;
mod watched;

pub(crate) use loader::{Loader, PrepareError};
pub use program::Program;
pub(crate) use saved::{SHAPING_EXTENSIONS, shapes_projects};
pub use targets::{LoadedTarget, Shortfall, TargetState};

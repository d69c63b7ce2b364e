//! symbridge's own C# program, whose source is in `servers/csharp`.
//!
//! Every .NET SDK ships the whole of Roslyn. So the program is embedded as source, and the user's SDK compiles it
//! against that Roslyn on first need. Nothing is downloaded, and the compiler that answers is the one that builds.

mod compiler;
mod descriptions;
mod loader;
mod order;
mod program;
mod sdk;
mod store;
mod watched;

pub(crate) use descriptions::shapes_projects;
pub(crate) use loader::{Loader, Obstacle};
pub use program::Program;
pub use sdk::{Sdk, SdkError};

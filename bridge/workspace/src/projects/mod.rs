//! This module reads .NET solutions and projects as files, without running MSBuild.
//!
//! - `solution` lists a solution's projects, and `project` says what one project holds, with the help of `msbuild`.
//! - [`Projects`] has every project of the repository, and which use which.
//! - [`Scope`] has those that the C# server loads. `choice` picks them when nobody has chosen.
//! - `membership` is the one rule for which projects a file belongs to. Both of them answer from it.

mod choice;
mod compile_items;
mod files;
mod graph;
mod membership;
mod msbuild;
mod pattern;
mod project;
mod scope;
mod solution;
mod test_code;

pub(crate) use choice::check_choice;
pub(crate) use files::depth;
pub use files::{PROJECT_EXTENSIONS, is_choosable, is_csharp_project, is_solution, shapes_projects, uses_msbuild};
pub use graph::Projects;
pub use project::{Package, Project};
pub use scope::Scope;
pub use solution::{missing_entries, projects_of};

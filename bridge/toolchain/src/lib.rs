//! This crate runs a project's own compiler or type checker on a private copy of the project.
//!
//! An edit is written to the copy, so the compiler sees new, changed and deleted files exactly as a build would. The
//! user's files and build outputs are never touched. The copy and the compiler's caches stay from one check to the
//! next, which makes the later ones quick.
//!
//! Its invariant is that a file counts as checked only if the compiler's own output says that it was, or shows
//! that the edit cannot reach it.
//!
//! | Module | Job |
//! |---|---|
//! | `compiler` | Has [`Compiler`], the way in. One caller at a time opens it, puts an edit into its copy, and checks that |
//! | `copy` | Keeps the copy equal to the project |
//! | `context` | Runs commands in the copy, and places their errors in its files |
//! | `scope`, `report` | Define what is asked, and what was found |
//! | `imports` | Follows imports backwards, to the files that can depend on a change |
//! | `typescript`, `python`, `go`, `cargo` | Find each toolchain's projects, and run it on them |
//!
//! Everything here blocks, and can do so for minutes. It is meant for a thread of its own.

mod cargo;
mod compiler;
mod context;
mod copy;
mod go;
mod imports;
mod python;
mod report;
mod scope;
mod typescript;

pub use compiler::{Checked, Compiler, is_available, is_project_file, lists_all_diagnostics, needs_changed_names};
pub use copy::{FileText, State};
pub use report::{Finding, Report, Weight};
pub use scope::{Reach, Scope};

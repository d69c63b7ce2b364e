//! This crate gets the compiler's verdict: on an edit before it is written, and on the files as they are.
//!
//! Its invariant is that `clean` is only ever the absence of errors and of recorded gaps.
//!
//! | Module | Job |
//! |---|---|
//! | `edit_check` | Shows an edit to a server, and checks it together with the files that depend on it |
//! | `project_check` | Checks the files on disk, without keeping other calls from the server |
//! | `baseline` | Keeps a project's errors, to tell later which are new |
//! | `scan` | Gets the diagnostics of many files, one after another |
//! | `findings` | Reads what the built-in C# server reports |
//! | `build`, `build_log` | Run `dotnet build` on a copy when no server can check, and read its log |
//! | `matching` | Tells new errors from those that were there before |
//! | `hints` | Finds the real names and overloads for an error |
//! | `edited`, `verdict`, `problem` | Define what goes in and what comes out |

pub mod baseline;
mod build;
pub mod build_log;
mod edit_check;
mod edited;
mod findings;
mod hints;
mod matching;
mod problem;
mod project_check;
mod scan;
#[cfg(test)]
mod test_support;
mod verdict;

pub use edit_check::{check_edit, check_saved_edit, check_saved_file};
pub use edited::{EditedFile, Level, Rename};
pub use problem::{Hint, Problem};
pub use project_check::report::{ProjectReport, ReportNote, Selection};
pub use project_check::sharing::{diagnose_in_turns, is_server_wanted};
pub use project_check::{DiagnosedFiles, SourceFiles, check_project, files_with_diagnostics, source_files};
pub use scan::{FileDiagnostics, diagnose_saved_files};
pub use verdict::{Check, Status, Verdict};

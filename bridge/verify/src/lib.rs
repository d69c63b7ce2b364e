//! This crate gets the compiler's verdict: on an edit before it is written, and on the files as they are.
//!
//! Its invariant is that `clean` takes evidence: a compiler has checked every file that has to be checked.
//!
//! | Module | Job |
//! |---|---|
//! | `edit_check` | Shows an edit to a compiler, and checks it together with the files that depend on it |
//! | `project_check` | Checks the files on disk, without keeping other calls from the server |
//! | `late` | Finishes the checks of changes that were written before their verdict was known |
//! | `compiling` | Runs a project's own compiler in the background |
//! | `baseline` | Keeps a project's errors, to tell later which are new |
//! | `scan` | Gets the diagnostics of many files, one after another |
//! | `sharing` | Lets a long check use a server without keeping other calls waiting |
//! | `findings` | Reads what the built-in C# server reports |
//! | `build`, `build_log` | Run `dotnet build` on a copy when no server can check, and read its log |
//! | `matching` | Tells new errors from those that were there before |
//! | `hints` | Finds the real names and overloads for an error |
//! | `edited`, `verdict`, `evidence`, `problem` | Define what goes in and what comes out |

pub mod baseline;
mod build;
pub mod build_log;
mod compiling;
mod edit_check;
mod edited;
mod evidence;
mod findings;
mod hints;
mod late;
mod matching;
mod problem;
mod project_check;
mod scan;
mod sharing;
#[cfg(test)]
mod test_support;
mod verdict;

pub use edit_check::{check_edit, check_saved_edit, check_saved_file};
pub use edited::{EditedFile, Level, Rename};
pub use late::{LateVerdict, finish_later, take_late_verdicts};
pub use problem::{Hint, Problem};
pub use project_check::report::{ProjectReport, ReportNote, Selection};
pub use project_check::{DiagnosedFiles, SourceFiles, check_project, files_with_diagnostics, source_files};
pub use scan::{FileDiagnostics, diagnose_saved_files};
pub use sharing::{diagnose_in_turns, is_server_wanted};
pub use verdict::{Check, Status, Verdict};

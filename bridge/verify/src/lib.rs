//! The compiler's verdict: on a change before it is written, and on the files as they are.

pub mod baseline;
mod build;
pub mod build_log;
mod dependents;
mod edited;
mod findings;
mod gate;
mod hints;
mod matching;
mod problem;
mod report;
mod solution_check;
pub mod solution_survey;
mod surface;
mod survey;
mod sweep;
mod syntax;
mod verdict;

pub use edited::{EditedFile, Level, Rename};
pub use gate::{check_edit, check_saved_edit, check_saved_file};
pub use problem::{Hint, Problem};
pub use report::{ProjectReport, ReportNote, Selection};
pub use survey::{SourceFiles, check_project, source_files};
pub use sweep::{FileDiagnostics, diagnose_saved_files};
pub use verdict::{Check, Status, Verdict};

//! Answers as text: rows grouped by file, within a budget, with a way to get the rest.
//!
//! Most answers are lists. Their summary implements `Header` and their entries implement `ToRow`, and `listing` makes
//! pages of them. Any other result implements [`Answer`] itself. A constant such as `NAMED_FILES` is how many items a
//! sentence names before it only counts the rest.

mod analysis;
mod answer;
pub(crate) mod builds;
pub(crate) mod changes;
mod checks;
mod code;
mod commands;
pub(crate) mod context;
mod dead_code;
pub(crate) mod draft_notes;
mod examples;
mod files;
mod impact;
pub(crate) mod library;
mod links;
pub(crate) mod listing;
mod metrics;
mod notes;
mod overview;
mod packages;
pub(crate) mod problems;
mod project_graph;
mod projects;
mod reduction;
mod references;
mod review;
pub(crate) mod settings;
mod snapshots;
mod status;
pub(crate) mod symbols;
pub(crate) mod test_notes;
pub(crate) mod test_runs;
pub(crate) mod tokens;
pub(crate) mod verdict_notes;
pub(crate) mod wiring;

pub(crate) use answer::Answer;

//! Answers as text: rows grouped by file, within a budget, with a way to get the rest.

mod answer;
pub(crate) mod builds;
pub(crate) mod changes;
mod code;
pub(crate) mod context;
pub(crate) mod draft_notes;
pub(crate) mod examples;
pub(crate) mod insight_notes;
pub(crate) mod library;
pub(crate) mod lines;
pub(crate) mod links;
pub(crate) mod listing;
pub(crate) mod metrics;
pub(crate) mod packages;
pub(crate) mod page;
pub(crate) mod problems;
pub(crate) mod review;
pub(crate) mod settings;
pub(crate) mod symbols;
pub(crate) mod test_notes;
pub(crate) mod tests;
pub(crate) mod tokens;
pub(crate) mod verdict_notes;

pub(crate) use answer::Answer;

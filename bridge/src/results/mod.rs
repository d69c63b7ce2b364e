//! What the tools return, as plain data.
//!
//! `symbridge call --json` prints these values as they are, so their field names are public. `render` makes the text
//! of an answer from the same values. Lines count from 1 here, as they do in the text.

pub(crate) mod analysis;
pub(crate) mod builds;
pub(crate) mod changes;
pub(crate) mod checks;
pub(crate) mod code;
pub(crate) mod commands;
pub(crate) mod consent;
pub(crate) mod context;
pub(crate) mod dead_code;
pub(crate) mod files;
pub(crate) mod impact;
pub(crate) mod internal;
pub(crate) mod library;
pub(crate) mod links;
pub(crate) mod location;
pub(crate) mod metrics;
pub(crate) mod notes;
pub(crate) mod overview;
pub(crate) mod packages;
pub(crate) mod page;
pub(crate) mod problems;
pub(crate) mod project_graph;
pub(crate) mod projects;
pub(crate) mod reduction;
pub(crate) mod references;
pub(crate) mod review;
pub(crate) mod settings;
pub(crate) mod snapshots;
pub(crate) mod status;
pub(crate) mod symbols;
pub(crate) mod test_runs;
pub(crate) mod wiring;

//! Reads the syntax trees of C# files, for the features that need more than an outline.

mod nodes;
mod parsed_file;

pub(crate) use nodes::{after_attributes, ancestors, descendants, is_code, parent_is};
pub(crate) use parsed_file::{ParsedFile, under_conditions};

/// The name by which the C# server is asked for.
pub(crate) const LANGUAGE: &str = "csharp";

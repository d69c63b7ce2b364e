//! Makes a new file in the style of an old one: with its encoding, line ends, heading, usings and namespace.
//!
//! The "heading" is the comments above all code, such as a licence.

mod create;
mod text;

pub(super) use create::{create, expect_free, path_for, project_objection};
pub(super) use text::make_partial;

//! Makes a new file in the style of an old one: with its encoding, line ends, heading, usings and namespace.

mod create;
mod text;

pub(super) use create::{create, expect_free, path_for, project_objection};
pub(super) use text::make_partial;

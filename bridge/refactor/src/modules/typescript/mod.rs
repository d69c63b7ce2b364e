//! This module follows moves in TypeScript and JavaScript, whose imports are paths.

mod files;
mod resolver;
mod symbol;

pub(crate) use files::follow_files;
pub(crate) use symbol::follow_symbol;

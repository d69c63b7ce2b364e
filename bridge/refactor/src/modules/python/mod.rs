//! This module follows moves in Python, whose imports are dotted names below some root folder.

mod files;
mod packages;
mod symbol;

pub(crate) use files::follow_files;
pub(crate) use symbol::follow_symbol;

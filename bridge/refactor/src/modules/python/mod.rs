//! This module follows moves in Python, whose imports are dotted names below some root folder.

mod files;
mod importing;
mod late_imports;
mod packages;
mod symbol;

pub(crate) use files::follow_files;
pub(crate) use importing::ways_to_import;
pub(crate) use symbol::follow_symbol;

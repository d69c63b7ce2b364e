//! This module follows moves in Rust, where a file's place gives it a path in its crate, and a `mod` line declares it.

mod declarations;
mod files;
mod paths;
mod symbol;
mod tree;

pub(crate) use declarations::{declare_modules, undeclare_modules};
pub(crate) use files::{add_submodule_folder, follow_files};
pub(crate) use symbol::follow_symbol;

//! This module follows moves in Go, where a package is a folder. Code that changes its folder changes its package, so
//! the names that then cross between the two packages gain or lose their qualifiers.

mod files;
mod groups;
mod packages;
mod symbol;
mod transfer;

pub(crate) use files::follow_files;
pub(crate) use groups::take_out_of_group;
pub(crate) use symbol::follow_symbol;

//! This module knows for each language which file an import means, and rewrites what leads to code that moves.
//!
//! Each language has `follow_files`, for files that move, and `follow_symbol`, for a declaration that does. Both go by
//! the syntax and the project's files alone. So they need no server, see every project of a repository, and can follow
//! an earlier move in the same draft. Every function blocks.

pub(crate) mod go;
pub(crate) mod manifests;
pub(crate) mod python;
pub(crate) mod rust;
mod shared;
pub(crate) mod typescript;

pub(crate) use shared::{Arrival, SymbolMove, top_statement};

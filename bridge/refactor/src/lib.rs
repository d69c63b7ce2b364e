//! This crate plans refactorings for TypeScript, JavaScript, Python, Go and Rust, each as a draft. Those that need no
//! knowledge of a syntax serve every language. C#'s own are in the `dotnet` crate.
//!
//! Its invariant is that a place which cannot be rewritten with certainty becomes an objection. The compiler then
//! checks the draft, as it does any other.
//!
//! | Module | Job |
//! |---|---|
//! | `move_file` | Moves and deletes files and folders |
//! | `move_symbol` | Moves a top-level declaration to another file |
//! | `modules` | Knows for each language which file an import means, and rewrites what leads to code that moves |
//! | `moves`, `names` | Say which paths move, and which top-level names some code uses |
//! | `signature` | Adds, removes and reorders parameters |
//! | `locals` | Renames a parameter or a local variable |
//! | `calls` | Reads parameter lists and calls |
//! | `actions` | Lists and applies a server's code actions |
//! | `format`, `organize` | Format files, and tidy their imports |
//! | `tidy` | Keeps formatted the files that a refactoring changes |
//! | `attributes` | Adds and removes attributes and decorators |

pub mod actions;
pub mod attributes;
mod calls;
pub mod format;
pub mod locals;
mod modules;
pub mod move_file;
pub mod move_symbol;
mod moves;
mod names;
pub mod organize;
pub mod signature;
#[cfg(test)]
mod test_support;
pub mod tidy;

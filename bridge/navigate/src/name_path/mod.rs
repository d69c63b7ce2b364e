//! A name path names a symbol by the declarations around it, as in `Shop/Cart/Add[1]`.
//!
//! This module reads name paths, matches symbols against them, and prints paths that read back.
//!
//! Each name of a path, with its brackets, is a *segment*. The last segment is the *leaf*. `[1]` is the number of an
//! overload, counted from 0. A path that begins with `/` is *absolute*, and must match from the top of the file.

mod matching;
mod parse;
mod pattern;
mod print;
mod segment;
#[cfg(test)]
mod tests;

pub use matching::Fit;
pub use pattern::NamePath;
pub use print::{Printer, print, print_whole, quoted_if_needed};
pub use segment::NameMatch;

//! A name path names a symbol by the declarations around it, as in `Shop/Cart/Add[1]`.
//!
//! This module reads name paths, matches symbols against them, and prints paths that read back.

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

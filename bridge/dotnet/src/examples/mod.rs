//! Finds code that is like the code with a diagnostic, and on which the compiler does not report it.
//!
//! Syntax only proposes candidates. An example is one that the compiler has been seen to accept.
//!
//! A "candidate" is code with the same shape as the code with the diagnostic. The "key" of a shape is the member or
//! type that the code uses, such as `Parse` in `int.Parse(text)`.

mod candidates;
mod confirm;
mod diagnostics;
mod search;
mod shape;
mod suppression;
mod types;

pub use search::examples;
pub use types::{Example, Examples, Resemblance, Wanted};

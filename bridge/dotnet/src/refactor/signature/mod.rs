//! Changes the parameters of a method, of all that override or implement it, and of every call.
//!
//! `plan` runs the steps. `family` finds the declarations that share the signature, and `change` turns the `request`
//! into a new order of `parameters`. `rewrite` then edits each file: its `declarations`, its `calls` with their
//! `arguments`, and its `docs`. Last, `rebinding` checks that each call still reaches the same overload.

mod arguments;
mod calls;
mod change;
mod declarations;
mod docs;
mod family;
mod lists;
mod parameters;
mod plan;
mod rebinding;
mod request;
mod rewrite;
#[cfg(test)]
mod tests;
mod tokens;
mod unresolved;

pub use plan::plan;
pub use request::{Alteration, NewParameter};

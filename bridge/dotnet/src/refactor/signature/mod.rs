//! Changes the parameters of a method, of all that override or implement it, and of every call.
//!
//! `plan` runs the steps. `family` finds the declarations that share the signature, and `change` turns the `request`
//! into a new order of `parameters`. `rewrite` then edits each file: its `declarations`, its `calls` with their
//! `arguments`, and its `docs`. Last, `rebinding` checks that each call still reaches the same overload.
//!
//! These words recur:
//! - The *family* is the method with all that override or implement it, or that it overrides or implements. Each is a
//!   *member*.
//! - A *cell* is what stands between two commas of a list, with its comments.
//! - A *slot* is a place in the new parameter list, which holds an old parameter or the added one.
//! - A *token* is a `CancellationToken`.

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
mod rewrite;
#[cfg(test)]
mod tests;
mod tokens;
mod unresolved;

pub use plan::plan;

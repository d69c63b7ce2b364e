//! A [`Program`] is all the C# files together. It answers the questions that a compiler would, from syntax alone.
//!
//! Its methods are in four files, each of which builds on those before it:
//! - `declarations` has the files, their symbols and their projects.
//! - `lookup` says which type a name means at a place.
//! - `members` says what a type inherits and declares.
//! - `values` gives the type and the constant value of an expression.
//!
//! On top of those, [`Callers`] says which method a call runs.

mod by_container;
mod callers;
mod declarations;
mod lookup;
mod members;
mod types;
mod values;

pub(super) use callers::Callers;
pub(super) use declarations::{Declaration, LocatedCall, Program, Site};
pub(super) use members::LocatedAttribute;
pub(super) use types::{Origin, Type};
pub(super) use values::{resolves_one_service, resolves_services};

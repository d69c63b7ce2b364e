//! This module reads a function's parameters and a call's arguments from the syntax tree, in the same terms for all
//! languages.

mod arguments;
mod parameters;

pub(crate) use arguments::{Argument, Call, Spread};
pub(crate) use parameters::{Function, Parameter, Role};

//! This module reads a function's parameters and a call's arguments from the syntax tree, in the same terms for all
//! languages.

mod arguments;
mod parameters;

pub(crate) use arguments::{Argument, Call, Spread, may_have_side_effect};
pub(crate) use parameters::{Function, Parameter, Role};

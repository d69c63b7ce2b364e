//! These types hold what only the syntax tree of a C# file tells, and its outline does not.

use rustc_hash::FxHashMap;

use super::expression::{Arguments, Expr};

/// The calls, attributes and constants of one file.
#[derive(Default)]
pub(crate) struct Code {
    /// The calls that may wire something.
    pub(crate) calls: Vec<CallSite>,
    /// They are in file order.
    pub(crate) attributes: Vec<Attribute>,
    /// What a field that never changes holds, or what a method returns, by the offset of its name.
    pub(crate) values: FxHashMap<u32, Expr>,
    /// The lines at which wiring may be written that could not be read.
    pub(crate) unread_lines: Vec<u32>,
}

/// A call, and where its name is written.
pub(crate) struct CallSite {
    pub(crate) call: Expr,
    pub(crate) offset: u32,
    pub(crate) line: u32,
    /// It stands in an `if`, a `switch` or an `#if`.
    pub(crate) is_conditional: bool,
}

pub(crate) struct Attribute {
    /// Its name, without a qualifier or the suffix `Attribute`.
    pub(crate) name: String,
    pub(crate) arguments: Arguments,
    pub(crate) offset: u32,
    pub(crate) line: u32,
}

//! The symbols that are related to one symbol: its callers, callees, bases, derived types or implementations.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;

use super::code::{CodeLine, Declaration};

#[derive(Serialize)]
pub(crate) struct LinkSummary {
    /// The symbol that was asked about.
    pub(crate) name_path: String,
    /// How many levels were followed. It is absent if all were.
    pub(crate) depth: Option<usize>,
    pub(crate) counts: Vec<LinkCount>,
    pub(crate) coverage: Coverage,
}

/// How many symbols are related in one way. A symbol that is linked twice counts once.
#[derive(Serialize)]
pub(crate) struct LinkCount {
    pub(crate) relation: LinkKind,
    pub(crate) confirmed: usize,
    pub(crate) unverified: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LinkKind {
    Caller,
    Callee,
    Base,
    DerivedType,
    Implementation,
}

/// Says that `target` is a `relation` of the symbol `of`, as in "`Checkout/Run` is a caller of `Cart/Add`".
#[derive(Serialize)]
pub(crate) struct LinkRow {
    pub(crate) relation: LinkKind,
    pub(crate) of: String,
    #[serde(flatten)]
    pub(crate) target: LinkTarget,
    /// The lines of the calls, in the caller's file.
    pub(crate) call_lines: Vec<u32>,
    /// Whether it is linked by its name only, and no server has confirmed that.
    pub(crate) is_unverified: bool,
    /// Whether following it would lead in a circle.
    pub(crate) is_cycle: bool,
}

#[derive(Serialize)]
#[serde(tag = "target", rename_all = "snake_case")]
pub(crate) enum LinkTarget {
    Declaration(Declaration),
    /// One line outside any declaration.
    Line(CodeLine),
    /// A file's code outside any declaration, if it makes several calls. With one call, it is a `Line`.
    TopLevelCode {
        path: RelPath,
        line: u32,
    },
    /// Something outside the project, or a name that could not be resolved if the row is unverified.
    External {
        name: String,
        /// Whether it is a local variable or a parameter that is called.
        is_local_value: bool,
    },
}

//! Describes what has happened to one declaration of a project.

use serde::Serialize;

use super::api::ApiChange;
use super::declaration::Declaration;

/// What has happened to one declaration, in whichever file it is.
pub struct SymbolChange {
    pub kind: ChangeKind,
    /// The declaration as it is, or as it was if it is removed.
    pub now: Declaration,
    /// The declaration as it was, unless it is added or removed.
    pub before: Option<Declaration>,
    /// Whether it has another file or another owner than before.
    pub is_moved: bool,
    /// For a removed function, the added one that has its body, as after a rename.
    pub successor: Option<Declaration>,
    /// What this does to code outside the project, if anything.
    pub api: Option<ApiChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    /// Its header differs, and perhaps its body too.
    Signature,
    /// Only its body differs.
    Body,
    /// It has only moved.
    Place,
}

//! The result of `get_context`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_insight::context::{Grade, Reason};

use super::code::LineRange;
use super::page::Listing;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ContextResult {
    /// Each page has the most needed declarations that no earlier page has. Within a page they are grouped by file,
    /// and in line order there.
    Declarations(Listing<ContextSummary, ContextRow>),
    /// No code stands out for the task, so the rows are folders to look in.
    NoMatch(Listing<NoMatch, Area>),
}

#[derive(Serialize)]
pub(crate) struct ContextSummary {
    /// It is `None` if no task was given.
    pub(crate) task: Option<TaskMatch>,
    pub(crate) declarations: usize,
    pub(crate) coverage: Coverage,
}

#[derive(Serialize)]
pub(crate) struct NoMatch {
    pub(crate) task: TaskMatch,
    pub(crate) coverage: Coverage,
}

/// How well the words of a task match the code.
#[derive(Serialize)]
pub(crate) struct TaskMatch {
    pub(crate) grade: Grade,
    /// The words that no file has.
    pub(crate) unknown_words: Vec<String>,
}

/// A folder, with some of its files.
#[derive(Clone, Serialize)]
pub(crate) struct Area {
    pub(crate) path: RelPath,
    pub(crate) files: Vec<RelPath>,
}

/// A declaration that is worth reading, or a file's own code, which is the code outside all its declarations.
#[derive(Serialize)]
pub(crate) struct ContextRow {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    /// It is `None` for a file's own code.
    pub(crate) name_path: Option<String>,
    pub(crate) reason: Reason,
    #[serde(flatten)]
    pub(crate) content: Content,
}

/// How much of a declaration is shown. A file's own code has no signature.
#[derive(Serialize)]
#[serde(tag = "shows", rename_all = "snake_case")]
pub(crate) enum Content {
    Signature {
        signature: Option<String>,
        /// Whether the body would be shown if there were room.
        is_body_too_large: bool,
    },
    Body(Excerpt),
    /// It is a long type or file, and the code is an outline of its members.
    Members(Excerpt),
}

/// Lines of code, without the indentation that they share.
#[derive(Serialize)]
pub(crate) struct Excerpt {
    pub(crate) code: String,
    /// How many lines at the end did not fit.
    pub(crate) more_lines: usize,
}

//! The one result of every tool that writes, whether it wrote, previewed, undid or refused a change.

use serde::Serialize;
use symbridge_cache::text::RelPath;
use symbridge_edit::{Direction, Note, Objection, WriteStatus};

use super::problems::VerdictReport;

/// Says what became of a change.
#[derive(Serialize)]
pub(crate) struct WriteResult {
    pub(crate) status: ChangeStatus,
    /// The id for `apply_change`. There is none if there was nothing to write.
    pub(crate) change_id: Option<String>,
    pub(crate) direction: Direction,
    /// The project's folder.
    pub(crate) root: String,
    /// There is no verdict if there was nothing to write.
    pub(crate) verdict: Option<VerdictReport>,
    pub(crate) files: Vec<ChangedFile>,
    /// A refused change has no notes.
    pub(crate) notes: Vec<Note>,
    pub(crate) objections: Vec<Objection>,
    /// Whether the change is written only with `allow_errors`.
    pub(crate) needs_allow_errors: bool,
    /// Whether the change is only previewed because the user has not agreed to it.
    pub(crate) needs_consent: bool,
    /// A refused change has no diff.
    pub(crate) diff: Option<Diff>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChangeStatus {
    Written,
    Previewed,
    Refused,
    /// The files hold the wanted text already.
    Unchanged,
}

/// A file that a change makes, edits or deletes.
#[derive(Serialize)]
pub(crate) struct ChangedFile {
    pub(crate) path: RelPath,
    /// The `expected_hash` for the file's next edit. It is given only if the change was written and has few files.
    pub(crate) hash: Option<String>,
}

/// The patches of as many whole files as can be shown.
#[derive(Default, Serialize)]
pub(crate) struct Diff {
    /// The patches, in the form that `git apply` reads.
    pub(crate) patch: String,
    /// How many files are left out because their patches did not fit.
    pub(crate) too_large_files: usize,
    /// The files that are left out because their patches could show secrets.
    pub(crate) withheld_files: Vec<RelPath>,
    /// Whether `patch` shows a file that is not UTF-8, and so differs from the file's bytes.
    pub(crate) is_decoded: bool,
    /// Where the whole change can be read. It is there only if `patch` is incomplete or decoded.
    pub(crate) exact_patch: Option<ExactPatch>,
}

/// A file that holds the patch of a whole change, to the byte.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ExactPatch {
    /// The file was saved at this absolute path.
    Saved { path: String },
    /// The file could not be saved. The message is the operating system's error.
    NotSaved { message: String },
}

impl WriteResult {
    /// Returns the result of an edit that would leave every file as it is.
    pub(crate) fn unchanged(root: String, notes: Vec<Note>) -> Self {
        Self {
            status: ChangeStatus::Unchanged,
            change_id: None,
            direction: Direction::Apply,
            root,
            verdict: None,
            files: Vec::new(),
            notes,
            objections: Vec::new(),
            needs_allow_errors: false,
            needs_consent: false,
            diff: None,
        }
    }
}

impl From<WriteStatus> for ChangeStatus {
    fn from(status: WriteStatus) -> Self {
        match status {
            WriteStatus::Written => Self::Written,
            WriteStatus::Previewed => Self::Previewed,
            WriteStatus::Refused => Self::Refused,
        }
    }
}

//! Makes the result of a write from its outcome.

use symbridge_cache::text::Source;
use symbridge_edit::{Direction, FileChange, WriteOutcome, WriteStatus};
use symbridge_workspace::Workspace;

use super::diff::{Audience, diff_of};
use crate::results::changes::{ChangedFile, WriteResult};
use crate::results::problems::VerdictReport;

/// An answer gives each written file's new hash, on a line of its own, as the `expected_hash` for the next edit. A
/// change to more files than this is reported without them.
const MAX_HASHED_FILES: usize = 10;

/// Describes `outcome`, with as much of its diff as `audience` may see. Blocks.
pub(super) fn result_of(
    workspace: &Workspace,
    outcome: &WriteOutcome,
    direction: Direction,
    audience: Audience,
) -> WriteResult {
    let change = &outcome.change;
    let has_hashes = outcome.status == WriteStatus::Written && change.files.len() <= MAX_HASHED_FILES;
    let mut files = Vec::new();
    for file in &change.files {
        let hash = if has_hashes { hash_after(workspace, file) } else { None };
        files.push(ChangedFile { path: file.path.clone(), hash });
    }

    let mut result = WriteResult {
        status: outcome.status.into(),
        change_id: Some(change.id.clone()),
        direction,
        root: workspace.root().display().to_string(),
        verdict: Some(VerdictReport::of(&outcome.verdict)),
        files,
        notes: Vec::new(),
        objections: change.objections.clone(),
        needs_allow_errors: outcome.needs_allow_errors,
        needs_consent: false,
        diff: None,
    };
    if outcome.status != WriteStatus::Refused {
        result.notes = change.notes.clone();
        result.diff = Some(diff_of(workspace, change, direction, audience));
    }
    result
}

/// Returns the hash of the file's new text, unless the file is deleted or cannot be decoded.
fn hash_after(workspace: &Workspace, file: &FileChange) -> Option<String> {
    let bytes = file.after.as_ref()?;
    let source = Source::decode(file.path.file_name(), bytes, workspace.settings().encoding).ok()?;
    Some(source.hash().short().to_string())
}

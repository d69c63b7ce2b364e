//! Words the answer to a write. The diff comes last, so that `git apply` can read the whole answer.

use symbridge_base::error::Code;
use symbridge_base::gap::Gap;
use symbridge_base::phrases::{listed, plural};
use symbridge_edit::{Direction, Note};
use symbridge_verify::Status;

use super::problems::{diagnostic_list, lesser_problems, verdict_line};
use super::{Answer, draft_notes};
use crate::results::changes::{ChangeStatus, Diff, ExactPatch, WriteResult};

/// How many of the files that a diff leaves out are named.
const NAMED_FILES: usize = 10;

impl Answer for WriteResult {
    fn text(&self) -> String {
        let mut sections = findings(self);
        sections.extend(next_step(self));
        sections.extend(self.diff.as_ref().map(diff_text));
        sections.join("\n")
    }

    fn error_code(&self) -> Option<Code> {
        if self.status == ChangeStatus::Refused { Some(Code::Refused) } else { None }
    }
}

/// Words a change for the user who is asked to agree to it. What an agent should do next is left out.
pub(crate) fn preview_for_user(result: &WriteResult) -> String {
    let mut sections = findings(result);
    sections.extend(result.diff.as_ref().map(diff_text));
    sections.join("\n")
}

/// Gives the sections that say what became of the change and what its check found.
fn findings(result: &WriteResult) -> Vec<String> {
    let mut sections = Vec::new();
    if let Some(verdict) = &result.verdict {
        let header = format!("{}: {}", what_happened(result), verdict_line(verdict));
        sections.push(diagnostic_list(&header, &verdict.errors));
        // The line of a broken verdict only counts its errors. So what kept a compiler from finding more is added here.
        if verdict.status == Status::Broken && verdict.was_compiled {
            let reasons = verdict.gaps.iter().filter(|gap| **gap != Gap::Objections);
            let reasons: Vec<String> = reasons.map(ToString::to_string).collect();
            if !reasons.is_empty() {
                sections.push(format!("There may be more: {}", reasons.join("; ")));
            }
        }
        sections.extend(lesser_problems(verdict));
    } else if !matches!(result.notes[..], [Note::ActionsOnOffer { .. }]) {
        sections.push(what_happened(result));
    }

    sections.extend(result.objections.iter().map(draft_notes::objection));
    sections.extend(result.notes.iter().map(draft_notes::note));
    for file in &result.files {
        if let Some(hash) = &file.hash {
            sections.push(format!("{} hash={hash}", file.path));
        }
    }
    sections
}

/// Gives the start of the answer, such as `wrote change 7 to 2 files of /shop`.
fn what_happened(result: &WriteResult) -> String {
    let id = result.change_id.as_deref().unwrap_or_default();
    let files = plural(result.files.len(), "file");
    let root = &result.root;
    let is_undo = result.direction == Direction::Undo;
    let undoing = if is_undo { "undoing " } else { "" };
    match result.status {
        ChangeStatus::Written if is_undo => format!("undid change {id} in {files} of {root}"),
        ChangeStatus::Written => format!("wrote change {id} to {files} of {root}"),
        ChangeStatus::Previewed => format!("preview of {undoing}change {id}, not written to {files} of {root}"),
        ChangeStatus::Refused => format!("{undoing}change {id} was not written to {root}"),
        ChangeStatus::Unchanged => format!("nothing to write: the files of {root} hold that already"),
    }
}

/// Tells an agent how to get a change written that has not been.
fn next_step(result: &WriteResult) -> Option<String> {
    let id = result.change_id.as_ref()?;
    let mut apply = format!("apply_change id={id}");
    if result.direction == Direction::Undo {
        apply += " undo=true";
    }
    if result.needs_allow_errors {
        apply += " allow_errors=true";
    }
    match result.status {
        ChangeStatus::Written | ChangeStatus::Unchanged => None,
        ChangeStatus::Refused if result.direction == Direction::Undo => {
            Some(format!("Put that right and ask again, or undo it all the same with {apply}"))
        }
        ChangeStatus::Refused => {
            Some(format!("Put that right with more edits in apply_edits id={id}, or write it as it is with {apply}"))
        }
        ChangeStatus::Previewed if result.needs_consent => {
            Some(format!("The user has not agreed to it. To ask again: {apply}"))
        }
        ChangeStatus::Previewed => Some(format!("To write it: {apply}")),
    }
}

/// Gives the patch. If it is not the whole and exact change, a line above it says so.
fn diff_text(diff: &Diff) -> String {
    let patch = &diff.patch;
    match &diff.exact_patch {
        None => patch.clone(),
        Some(ExactPatch::Saved { path }) => {
            format!("{}; the exact patch is {path}\n{patch}", how_diff_is_inexact(diff))
        }
        Some(ExactPatch::NotSaved { message }) => {
            format!("{}, and the exact patch could not be saved: {message}\n{patch}", how_diff_is_inexact(diff))
        }
    }
}

/// Says why the diff that is shown is not the exact patch: it leaves files out, or else it shows decoded text in place
/// of the files' bytes.
fn how_diff_is_inexact(diff: &Diff) -> String {
    let mut left_out = Vec::new();
    if diff.too_large_files > 0 {
        left_out.push(format!("{}, for its size", plural(diff.too_large_files, "file")));
    }
    if !diff.withheld_files.is_empty() {
        left_out.push(format!("{}, where it could show secrets", listed(&diff.withheld_files, NAMED_FILES)));
    }
    if left_out.is_empty() {
        return "The diff is shown decoded".to_owned();
    }
    format!("The diff leaves out {}", left_out.join(", and "))
}

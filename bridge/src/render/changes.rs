//! The answer to a write: its fate and verdict, and last its diff, so that `git apply` can read it all.

use symbridge_base::diff;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::secrets::{Exposure, redact};
use symbridge_cache::text::{RelPath, Source};
use symbridge_edit::{Change, Direction, History, WriteOutcome, WriteStatus};
use symbridge_workspace::Workspace;

use super::draft_notes;
use super::page::LIST_BUDGET;
use super::problems::{lesser_problems, problem_list, verdict};

const HASHED_FILES: usize = 10;

#[derive(Clone, Copy)]
pub(crate) enum Reader<'a> {
    /// With what it is to do about a change that was not written.
    Agent { next: &'a str },
    /// Who is asked for consent, and so is shown everything.
    User,
}

/// Blocks.
pub(crate) fn outcome(
    workspace: &Workspace,
    outcome: &WriteOutcome,
    direction: Direction,
    reader: Reader<'_>,
) -> String {
    let WriteOutcome { change, verdict: found, status: fate, .. } = outcome;
    let (id, files, root) = (&change.id, plural(change.files.len(), "file"), workspace.root().display());
    let undoing = if direction == Direction::Undo { "undoing " } else { "" };
    let what = match fate {
        WriteStatus::Written if direction == Direction::Undo => format!("undid change {id} in {files} of {root}"),
        WriteStatus::Written => format!("wrote change {id} to {files} of {root}"),
        WriteStatus::Previewed => format!("preview of {undoing}change {id}, not written to {files} of {root}"),
        WriteStatus::Refused => format!("{undoing}change {id} was not written to {root}"),
    };
    let mut parts = vec![problem_list(&format!("{what}: {}", verdict(found)), &found.introduced)];
    if !found.introduced.is_empty() && found.was_compiled {
        parts.extend(found.gaps.iter().map(|gap| format!("There may be more: {gap}")));
    }
    parts.extend(lesser_problems(found));
    parts.extend(change.objections.iter().map(draft_notes::objection));
    if *fate != WriteStatus::Refused {
        parts.extend(change.notes.iter().map(draft_notes::note));
    }
    if *fate == WriteStatus::Written {
        parts.extend(hashes(workspace, change));
    } else if let Reader::Agent { next } = reader {
        parts.push(next.to_owned());
    }
    if *fate != WriteStatus::Refused {
        parts.push(patches(workspace, change, direction, reader));
    }
    parts.join("\n")
}

fn hashes(workspace: &Workspace, change: &Change) -> Vec<String> {
    let hashed = change.files.iter().filter(|_| change.files.len() <= HASHED_FILES).filter_map(|file| {
        let source = Source::decode(file.path.file_name(), file.after.as_ref()?, workspace.settings().encoding).ok()?;
        Some(format!("{} hash={}", file.path, source.hash().short()))
    });
    hashed.collect()
}

/// Whole files' patches, as many as fit. An answer is UTF-8, so another encoding can only be pictured.
fn patches(workspace: &Workspace, change: &Change, direction: Direction, reader: Reader<'_>) -> String {
    let mut text = String::new();
    let mut too_large = 0;
    let mut withheld = Vec::new();
    let mut is_exact = true;
    for file in &change.files {
        let contents = [&file.before, &file.after].map(Option::as_deref);
        let is_utf8 = contents.iter().flatten().all(|bytes| str::from_utf8(bytes).is_ok_and(|it| !it.contains('\0')));
        let readable = |bytes: &[u8]| {
            if !is_utf8 && let Ok(source) = Source::decode(file.path.file_name(), bytes, workspace.settings().encoding)
            {
                return source.text().to_owned();
            }
            String::from_utf8_lossy(bytes).into_owned()
        };
        let texts = contents.map(|content| content.map(readable));
        let [before, after] = texts.each_ref().map(|text| text.as_deref().map(str::as_bytes));
        let patch = diff::patch(file.path.as_str(), before, after, file.access.mode);
        let patch = String::from_utf8_lossy(&patch);
        if text.len() + patch.len() > LIST_BUDGET {
            too_large += 1;
        } else if matches!(reader, Reader::Agent { .. }) && may_show_secret(workspace, &file.path, &texts, &patch) {
            withheld.push(&file.path);
        } else {
            text.push_str(&patch);
            is_exact &= is_utf8;
        }
    }
    let mut left_out = Vec::new();
    if too_large > 0 {
        left_out.push(format!("{}, for its size", plural(too_large, "file")));
    }
    if !withheld.is_empty() {
        left_out.push(format!("{}, where it could show secrets", listed(&withheld, HASHED_FILES)));
    }
    let lack = if !left_out.is_empty() {
        format!("The diff leaves out {}", left_out.join(", and "))
    } else if !is_exact {
        "The diff is shown decoded".to_owned()
    } else {
        return text;
    };
    match History::of(workspace).save_patch(change, direction) {
        Ok(file) => format!("{lack}; the exact patch is {}\n{text}", file.display()),
        Err(error) => format!("{lack}, and the exact patch could not be saved: {error}\n{text}"),
    }
}

/// Such a patch is left out whole. With markers in it, `git apply` would write those.
fn may_show_secret(workspace: &Workspace, path: &RelPath, texts: &[Option<String>], patch: &str) -> bool {
    // What a project keeps out of version control is often kept out for that reason.
    let is_ignored = texts.iter().all(Option::is_some) && !workspace.index.contains(path);
    if is_ignored {
        return true;
    }
    let exposure = Exposure::of(path, texts.iter().flatten().map(String::as_str));
    exposure.may_be_in(patch) || redact(patch) != patch
}

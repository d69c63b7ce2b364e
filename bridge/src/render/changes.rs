//! The answer to a write: its fate and verdict, and last its diff, so that `git apply` can read it all.

use symbridge_cache::text::Source;

use super::page::LIST_BUDGET;
use super::plural;
use super::problems::{lesser_problems, problem_list, verdict};
use crate::edit::{Change, Direction, Fate, Outcome, diff};
use crate::workspace::Workspace;

const HASHED_FILES: usize = 10;

/// `next` tells what to do with a change that was not written. Blocks.
pub(crate) fn outcome(workspace: &Workspace, outcome: &Outcome, direction: Direction, next: &str) -> String {
    let Outcome { change, verdict: found, fate, .. } = outcome;
    let (id, files, root) = (&change.id, plural(change.files.len(), "file"), workspace.root().display());
    let undoing = if direction == Direction::Undo { "undoing " } else { "" };
    let what = match fate {
        Fate::Written if direction == Direction::Undo => format!("undid change {id} in {files} of {root}"),
        Fate::Written => format!("wrote change {id} to {files} of {root}"),
        Fate::Previewed => format!("preview of {undoing}change {id}, not written to {files} of {root}"),
        Fate::Refused => format!("{undoing}change {id} was not written to {root}"),
    };
    let mut parts = vec![problem_list(&format!("{what}: {}", verdict(found)), &found.introduced)];
    if !found.introduced.is_empty() && found.was_compiled {
        parts.extend(found.gaps.iter().map(|gap| format!("There may be more: {gap}")));
    }
    parts.extend(lesser_problems(found));
    parts.extend(change.about.objections.iter().cloned());
    if *fate != Fate::Refused {
        parts.extend(change.about.notes.iter().cloned());
    }
    match fate {
        Fate::Written => parts.extend(hashes(workspace, change)),
        Fate::Previewed | Fate::Refused => parts.push(next.to_owned()),
    }
    if *fate != Fate::Refused {
        parts.push(patches(workspace, change, direction));
    }
    parts.join("\n")
}

fn hashes(workspace: &Workspace, change: &Change) -> Vec<String> {
    let hashed = change.files.iter().filter(|_| change.files.len() <= HASHED_FILES).filter_map(|file| {
        let source = Source::decode(file.after.as_ref()?.to_vec(), workspace.settings().encoding).ok()?;
        Some(format!("{} hash={}", file.path, source.hash().short()))
    });
    hashed.collect()
}

/// Whole files' patches, as many as fit. An answer is UTF-8, so another encoding can only be pictured.
fn patches(workspace: &Workspace, change: &Change, direction: Direction) -> String {
    let (mut text, mut shown, mut is_exact) = (String::new(), 0, true);
    for file in &change.files {
        let contents = [&file.before, &file.after].map(Option::as_deref);
        let is_utf8 = contents.iter().flatten().all(|bytes| str::from_utf8(bytes).is_ok_and(|it| !it.contains('\0')));
        let readable = |bytes: &[u8]| match Source::decode(bytes.to_vec(), workspace.settings().encoding) {
            Ok(source) if !is_utf8 => source.text().as_bytes().to_vec(),
            _ => bytes.to_vec(),
        };
        let [before, after] = contents.map(|content| content.map(readable));
        let patch = diff::patch(file.path.as_str(), before.as_deref(), after.as_deref(), file.mode);
        if text.len() + patch.len() > LIST_BUDGET {
            continue;
        }
        text.push_str(&String::from_utf8_lossy(&patch));
        (shown, is_exact) = (shown + 1, is_exact && is_utf8);
    }
    let lack = match change.files.len() - shown {
        0 if is_exact => return text,
        0 => "The diff is shown decoded".to_owned(),
        rest => format!("The diff leaves out {}, for its size", plural(rest, "file")),
    };
    match workspace.history.save_patch(change, direction) {
        Ok(file) => format!("{lack}; the exact patch is {}\n{text}", file.display()),
        Err(error) => format!("{lack}, and the exact patch could not be saved: {error}\n{text}"),
    }
}

//! Makes the diff that an answer shows of a change, and keeps secrets out of it.

use symbridge_base::diff;
use symbridge_base::secrets::{Exposure, redact};
use symbridge_cache::text::{RelPath, Source};
use symbridge_edit::{Change, Direction, FileChange, History};
use symbridge_workspace::Workspace;

use crate::results::changes::{Diff, ExactPatch};
use crate::tools::paging::LIST_BUDGET;

/// Says who reads a diff.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Audience {
    /// An agent is shown no patch that could hold a secret.
    Agent,
    /// The user is asked for consent, and so is shown secrets too.
    User,
}

/// Collects the patches of as many whole files as fit. Blocks.
///
/// If any is left out or had to be decoded, the exact patch of the whole change is saved in a file too. For an
/// undo, `change` has been reversed already, and `direction` only goes into that file's name.
pub(super) fn diff_of(workspace: &Workspace, change: &Change, direction: Direction, audience: Audience) -> Diff {
    let mut shown = Diff::default();
    let moves = moves_in(change);
    for file in &change.files {
        if moves.iter().any(|moved| moved.old.path == file.path) {
            continue;
        }
        let mut texts = FileTexts::of(workspace, file);
        let patch = match moves.iter().find(|moved| moved.new.path == file.path) {
            Some(moved) => {
                // Both sides count in the search for secrets.
                texts.moved_from = FileTexts::of(workspace, moved.old).before;
                texts.is_utf8 = true;
                moved.patch.clone()
            }
            None => texts.patch(file),
        };
        if shown.patch.len() + patch.len() > LIST_BUDGET {
            shown.too_large_files += 1;
        } else if audience == Audience::Agent && may_show_secret(workspace, &file.path, &texts, &patch) {
            // The patch is left out whole. If it had markers in place of its secrets, `git apply` would write those.
            shown.withheld_files.push(file.path.clone());
        } else {
            shown.patch.push_str(&patch);
            shown.is_decoded |= !texts.is_utf8;
        }
    }

    if shown.too_large_files > 0 || !shown.withheld_files.is_empty() || shown.is_decoded {
        shown.exact_patch = Some(match History::of(workspace).save_patch(change, direction) {
            Ok(file) => ExactPatch::Saved { path: file.display().to_string() },
            Err(error) => ExactPatch::NotSaved { message: error.to_string() },
        });
    }
    shown
}

/// A file that a change deletes, and one that it makes with much the same content.
struct Move<'a> {
    old: &'a FileChange,
    new: &'a FileChange,
    patch: String,
}

/// Pairs each deleted file with the new one that has its content, or else its name, if their lines are mostly the same.
fn moves_in(change: &Change) -> Vec<Move<'_>> {
    let deleted: Vec<&FileChange> = change.files.iter().filter(|file| file.after.is_none()).collect();
    let mut made: Vec<&FileChange> = change.files.iter().filter(|file| file.before.is_none()).collect();
    let mut moves = Vec::new();
    for &old in &deleted {
        // The largest of several new files is the likeliest, since the others only declare it.
        let likeness = |new: &FileChange| {
            (
                new.after == old.before,
                new.path.file_name() == old.path.file_name(),
                new.after.as_ref().map(|it| it.len()),
            )
        };
        let Some(position) = (0..made.len()).max_by_key(|&position| likeness(made[position])) else { break };
        let new = made[position];
        let (Some(before), Some(after)) = (&old.before, &new.after) else { continue };
        if (before == after || (is_utf8_text(before) && is_utf8_text(after)))
            && let Some(patch) = diff::move_patch(old.path.as_str(), new.path.as_str(), before, after)
        {
            made.remove(position);
            moves.push(Move { old, new, patch: String::from_utf8_lossy(&patch).into_owned() });
        }
    }
    moves
}

/// The texts of a file before and after a change. A side on which the file does not exist has none.
struct FileTexts {
    before: Option<String>,
    after: Option<String>,
    /// The text that it had at another path.
    moved_from: Option<String>,
    /// Whether the texts are the file's very bytes. An answer is UTF-8, so another encoding has to be decoded for it.
    is_utf8: bool,
}

impl FileTexts {
    fn of(workspace: &Workspace, file: &FileChange) -> Self {
        let before = file.before.as_deref();
        let after = file.after.as_deref();
        let is_utf8 = before.is_none_or(is_utf8_text) && after.is_none_or(is_utf8_text);
        let text_of = |bytes: &[u8]| {
            if !is_utf8 && let Ok(source) = Source::decode(file.path.file_name(), bytes, workspace.settings().encoding)
            {
                return source.text().to_owned();
            }
            String::from_utf8_lossy(bytes).into_owned()
        };
        Self { before: before.map(text_of), after: after.map(text_of), moved_from: None, is_utf8 }
    }

    fn patch(&self, file: &FileChange) -> String {
        let before = self.before.as_deref().map(str::as_bytes);
        let after = self.after.as_deref().map(str::as_bytes);
        let patch = diff::patch(file.path.as_str(), before, after, file.access.mode);
        String::from_utf8_lossy(&patch).into_owned()
    }
}

/// Whether `bytes` are UTF-8 text. ASCII that is encoded as UTF-16 is valid UTF-8 too, so zero bytes rule it out.
fn is_utf8_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'))
}

fn may_show_secret(workspace: &Workspace, path: &RelPath, texts: &FileTexts, patch: &str) -> bool {
    // An ignored file, such as `.env`, is often ignored because of its secrets, so its patch is never shown. The index
    // lacks ignored files, but also one that the change creates, and may have noticed that it deletes one.
    let is_ignored = texts.before.is_some() && !workspace.index.contains(path) && !workspace.index.was_deleted(path);
    if is_ignored {
        return true;
    }
    let sides = [texts.before.as_deref(), texts.after.as_deref(), texts.moved_from.as_deref()];
    let exposure = Exposure::of(path, sides.into_iter().flatten());
    // `exposure` knows the secrets of the whole file, and so finds even one line from the middle of a private key.
    // `redact` finds what looks like a secret in the patch itself.
    exposure.may_be_in(patch) || redact(patch) != patch
}

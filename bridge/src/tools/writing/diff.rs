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
    for file in &change.files {
        let texts = FileTexts::of(workspace, file);
        let patch = texts.patch(file);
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

/// The texts of a file before and after a change. A side on which the file does not exist has none.
struct FileTexts {
    before: Option<String>,
    after: Option<String>,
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
        Self { before: before.map(text_of), after: after.map(text_of), is_utf8 }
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
    // lacks ignored files, but may also lack one that the change creates or deletes. So being absent from it shows that
    // a file is ignored only if the file exists on both sides.
    let is_ignored = texts.before.is_some() && texts.after.is_some() && !workspace.index.contains(path);
    if is_ignored {
        return true;
    }
    let sides = [texts.before.as_deref(), texts.after.as_deref()];
    let exposure = Exposure::of(path, sides.into_iter().flatten());
    // `exposure` knows the secrets of the whole file, and so finds even one line from the middle of a private key.
    // `redact` finds what looks like a secret in the patch itself.
    exposure.may_be_in(patch) || redact(patch) != patch
}

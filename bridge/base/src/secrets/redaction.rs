//! This module puts a marker such as `[REDACTED:jwt]` in the place of each secret in a text.

use std::borrow::Cow;
use std::sync::Once;

use super::assignments::{ASSIGNED, TextKind, assigned_secrets};
use super::patterns::{Secret, kinds, shaped_secrets};

const MARKER_START: &str = "[REDACTED:";
/// What stands for a whole line that may hold a secret.
pub const HIDDEN_LINE: &str = "[REDACTED:secret]";

/// Returns `text` with a marker in place of each secret. It has as many lines as before.
///
/// This is for a text whose file is not known, such as a whole answer. It is read as code, so the `entered` of
/// `password = entered` is taken for a variable, and stays.
pub fn redact(text: &str) -> Cow<'_, str> {
    hide(text, find_secrets(text, TextKind::Code))
}

/// Returns how many markers `text` holds. Text that only looks like one, with an unknown kind, does not count.
pub fn count_markers(text: &str) -> usize {
    let mut count = 0;
    for rest in text.split(MARKER_START).skip(1) {
        if let Some((kind, _)) = rest.split_once(']')
            && (kind == ASSIGNED || kinds().any(|known| known == kind))
        {
            count += 1;
        }
    }
    count
}

/// Compiles the patterns on another thread, so that the first answer does not wait for that.
pub fn prepare() {
    static BEGUN: Once = Once::new();
    BEGUN.call_once(|| {
        // The patterns are compiled on first use, so searching an empty text is enough.
        tokio::task::spawn_blocking(|| find_secrets("", TextKind::Code));
    });
}

/// Returns the secrets in `text`, in the order in which they begin.
pub(super) fn find_secrets(text: &str, text_kind: TextKind) -> Vec<Secret> {
    let mut secrets = shaped_secrets(text);
    for range in assigned_secrets(text, text_kind) {
        secrets.push(Secret { range, kind: ASSIGNED });
    }
    secrets.sort_by_key(|secret| secret.range.start);
    secrets
}

/// Replaces `secrets`, which are in order. Those that overlap share the first one's marker.
pub(super) fn hide(text: &str, secrets: Vec<Secret>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    let mut handled_until = 0;
    for Secret { range, kind } in secrets {
        if range.start >= handled_until {
            shown.extend([&text[handled_until..range.start], MARKER_START, kind, "]"]);
        }
        // The line ends stay, so that line numbers remain right.
        let hidden = text.get(range.start.max(handled_until)..range.end).unwrap_or_default();
        shown.extend(hidden.matches(['\r', '\n']));
        handled_until = handled_until.max(range.end);
    }
    shown.push_str(&text[handled_until..]);
    shown.into()
}

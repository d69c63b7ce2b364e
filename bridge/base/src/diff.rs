//! Changes as patches that `git apply` accepts.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// The least with which `git apply` needs no flag.
const CONTEXT_LINES: usize = 1;
const USUAL_CONTEXT_LINES: usize = 3;
/// After this a diff is still right, only longer.
const PATIENCE: Duration = Duration::from_millis(500);

/// Each step begins, on both sides, where the one before ended.
pub fn compare<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let steps = similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + PATIENCE));
    // Where `similar` has slid an insertion or a deletion along, it leaves its place on the other side stale.
    let mut reached = (0, 0);
    let placed = |step: DiffOp| {
        let ((old_index, new_index), old_len, new_len) = (reached, step.old_range().len(), step.new_range().len());
        reached = (old_index + old_len, new_index + new_len);
        match step.tag() {
            DiffTag::Equal => DiffOp::Equal { old_index, new_index, len: old_len },
            DiffTag::Delete => DiffOp::Delete { old_index, old_len, new_index },
            DiffTag::Insert => DiffOp::Insert { old_index, new_index, new_len },
            DiffTag::Replace => DiffOp::Replace { old_index, old_len, new_index, new_len },
        }
    };
    steps.into_iter().map(placed).collect()
}

/// One file's patch. As for git, a line ends at LF only.
pub fn patch(path: &str, before: Option<&[u8]>, after: Option<&[u8]>, mode: Option<u32>) -> Vec<u8> {
    let hunks = similar::group_diff_ops(compare(&lines(before), &lines(after)), CONTEXT_LINES);
    written(path, before, after, mode, hunks)
}

/// The differences between lines that do not count.
#[derive(Clone, Copy)]
pub struct Leniency {
    pub ignores_whitespace: bool,
    pub ignores_case: bool,
}

/// `None` if no difference counts. Lines that count as the same stay as `before` has them.
pub fn of_texts(path: &str, before: &str, after: &str, leniency: Leniency) -> Option<String> {
    // Whether a line is ended always counts if another follows it, or the two would be joined.
    let keys = |text: &str, is_end_free: bool| -> Vec<String> {
        let key = |line: &str| {
            let line = if leniency.ignores_case { line.to_lowercase() } else { line.to_owned() };
            line.replace(|c: char| leniency.ignores_whitespace && c.is_whitespace() && (c != '\n' || is_end_free), "")
        };
        text.split_inclusive('\n').map(key).collect()
    };
    if keys(before, true) == keys(after, true) {
        return None;
    }
    let hunks = similar::group_diff_ops(compare(&keys(before, false), &keys(after, false)), USUAL_CONTEXT_LINES);
    Some(
        String::from_utf8_lossy(&written(path, Some(before.as_bytes()), Some(after.as_bytes()), None, hunks))
            .into_owned(),
    )
}

fn written(
    path: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    mode: Option<u32>,
    hunks: Vec<Vec<DiffOp>>,
) -> Vec<u8> {
    let (old_name, new_name) = (quoted("a/", path), quoted("b/", path));
    let mode = if mode.is_some_and(|mode| mode & 0o100 != 0) { "100755" } else { "100644" };
    let mut header = format!("diff --git {old_name} {new_name}\n");
    match (before, after) {
        (None, _) => header += &format!("new file mode {mode}\n"),
        (_, None) => header += &format!("deleted file mode {mode}\n"),
        _ => {}
    }
    let (old, new) = (lines(before), lines(after));
    if !hunks.is_empty() {
        let name = |content: Option<&[u8]>, name: String| content.map_or("/dev/null".into(), |_| name);
        header += &format!("--- {}\n+++ {}\n", name(before, old_name), name(after, new_name));
    }
    let (mut patch, mut growth) = (header.into_bytes(), 0);
    for hunk in hunks {
        let start = hunk.iter().map(DiffOp::old_range).find(|it| !it.is_empty()).unwrap_or_default();
        let (removed, added): (usize, usize) =
            hunk.iter().fold((0, 0), |sums, it| (sums.0 + it.old_range().len(), sums.1 + it.new_range().len()));
        let place = |start: usize, count: usize| format!("{},{count}", start + usize::from(count > 0));
        let new_start = start.start.saturating_add_signed(growth);
        patch.extend(format!("@@ -{} +{} @@\n", place(start.start, removed), place(new_start, added)).bytes());
        growth += added as isize - removed as isize;
        for (tag, from, to) in hunk.iter().map(DiffOp::as_tag_tuple) {
            let (old_mark, to) = if tag == DiffTag::Equal { (b' ', 0..0) } else { (b'-', to) };
            for (mark, line) in old[from].iter().map(|it| (old_mark, it)).chain(new[to].iter().map(|it| (b'+', it))) {
                patch.push(mark);
                patch.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    patch.extend_from_slice(b"\n\\ No newline at end of file\n");
                }
            }
        }
    }
    patch
}

fn lines(content: Option<&[u8]>) -> Vec<&[u8]> {
    content.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').collect()
}

fn quoted(side: &str, path: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || matches!(c, '"' | '\\');
    if !path.contains(|c| is_special(c) || c == ' ') {
        return format!("{side}{path}");
    }
    let escaped: String =
        path.chars().map(|c| if is_special(c) { format!("\\{:03o}", c as u8) } else { c.into() }).collect();
    format!("\"{side}{escaped}\"")
}

//! This module compares texts, and writes their differences as patches that `git apply` accepts.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// The least context with which `git apply` needs no flag.
const MIN_CONTEXT_LINES: usize = 1;
const USUAL_CONTEXT_LINES: usize = 3;
/// How long the search for a short diff may take. A diff that runs out of time is still right, only longer.
const TIME_LIMIT: Duration = Duration::from_millis(500);
/// The one bit of a Unix mode that git records.
const OWNER_MAY_EXECUTE: u32 = 0o100;

/// Returns the steps that turn `old` into `new`. Each begins, on both sides, where the one before ended.
pub fn compare<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + TIME_LIMIT);
    let mut steps = similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, deadline);

    // `similar` may slide an insertion or a deletion past equal lines, and then fails to update the step's position in
    // the other text. The lengths are right, so all positions are counted again from them.
    let mut old_index = 0;
    let mut new_index = 0;
    for step in &mut steps {
        let old_len = step.old_range().len();
        let new_len = step.new_range().len();
        *step = match step.tag() {
            DiffTag::Equal => DiffOp::Equal { old_index, new_index, len: old_len },
            DiffTag::Delete => DiffOp::Delete { old_index, old_len, new_index },
            DiffTag::Insert => DiffOp::Insert { old_index, new_index, new_len },
            DiffTag::Replace => DiffOp::Replace { old_index, old_len, new_index, new_len },
        };
        old_index += old_len;
        new_index += new_len;
    }
    steps
}

/// Returns one file's patch. A side that is `None` is a file that does not exist, and `mode` is its Unix mode.
pub fn patch(path: &str, before: Option<&[u8]>, after: Option<&[u8]>, mode: Option<u32>) -> Vec<u8> {
    let hunks = similar::group_diff_ops(compare(&lines(before), &lines(after)), MIN_CONTEXT_LINES);
    FileChange { path, before, after, mode }.write(&hunks)
}

/// Returns the patch of a file that moves from `old_path` to `new_path`, or `None` if the two have too little in common.
pub fn move_patch(old_path: &str, new_path: &str, before: &[u8], after: &[u8]) -> Option<Vec<u8>> {
    let old_lines = lines(Some(before));
    let steps = compare(&old_lines, &lines(Some(after)));
    let kept: usize = steps.iter().filter(|step| step.tag() == DiffTag::Equal).map(|step| step.old_range().len()).sum();
    if kept * 2 < old_lines.len() {
        return None;
    }

    let old_name = quoted("a/", old_path);
    let new_name = quoted("b/", new_path);
    let mut header = format!("diff --git {old_name} {new_name}\n");
    header += &format!("rename from {}\nrename to {}\n", quoted("", old_path), quoted("", new_path));
    let hunks = similar::group_diff_ops(steps, MIN_CONTEXT_LINES);
    if !hunks.is_empty() {
        header += &format!("--- {old_name}\n+++ {new_name}\n");
    }
    let change = FileChange { path: new_path, before: Some(before), after: Some(after), mode: None };
    Some(change.write_below(header, &hunks))
}

/// Says which differences between lines do not count.
#[derive(Clone, Copy)]
pub struct Leniency {
    pub ignores_whitespace: bool,
    pub ignores_case: bool,
}

/// Returns the patch between two texts, or `None` if no difference counts.
///
/// Lines that count as the same stay as `before` has them.
pub fn of_texts(path: &str, before: &str, after: &str, leniency: Leniency) -> Option<String> {
    if leniency.keys(before, LineEnds::AreWhitespace) == leniency.keys(after, LineEnds::AreWhitespace) {
        return None;
    }
    // A missing final line end was ignored above, but a patch must show it. Otherwise a line that the patch adds after
    // the unended line would be joined to it.
    let steps = compare(&leniency.keys(before, LineEnds::Count), &leniency.keys(after, LineEnds::Count));
    let change = FileChange { path, before: Some(before.as_bytes()), after: Some(after.as_bytes()), mode: None };
    let patch = change.write(&similar::group_diff_ops(steps, USUAL_CONTEXT_LINES));
    Some(String::from_utf8_lossy(&patch).into_owned())
}

/// Whether ignoring white space also ignores the `\n` that ends a line.
#[derive(Clone, Copy, PartialEq)]
enum LineEnds {
    AreWhitespace,
    Count,
}

impl Leniency {
    /// Returns the lines of `text` without what does not count, so that they can be compared.
    fn keys(self, text: &str, line_ends: LineEnds) -> Vec<String> {
        let mut keys = Vec::new();
        for line in text.split_inclusive('\n') {
            let mut key = if self.ignores_case { line.to_lowercase() } else { line.to_owned() };
            if self.ignores_whitespace {
                key.retain(|c| !c.is_whitespace() || (c == '\n' && line_ends == LineEnds::Count));
            }
            keys.push(key);
        }
        keys
    }
}

/// One file before and after a change. A side that is `None` does not exist.
struct FileChange<'a> {
    path: &'a str,
    before: Option<&'a [u8]>,
    after: Option<&'a [u8]>,
    mode: Option<u32>,
}

impl FileChange<'_> {
    /// Returns the patch: git's header, and then each hunk with its `@@` line.
    fn write(&self, hunks: &[Vec<DiffOp>]) -> Vec<u8> {
        self.write_below(self.header(hunks), hunks)
    }

    fn write_below(&self, header: String, hunks: &[Vec<DiffOp>]) -> Vec<u8> {
        let old_lines = lines(self.before);
        let new_lines = lines(self.after);
        let mut patch = header.into_bytes();
        // How many lines the hunks so far have added, less those that they have removed.
        let mut growth = 0;
        for hunk in hunks {
            // Since hunks have context, one has no old lines only if the old file is empty. It then starts at 0.
            let old_start =
                hunk.iter().map(DiffOp::old_range).find(|range| !range.is_empty()).unwrap_or_default().start;
            let old_count: usize = hunk.iter().map(|step| step.old_range().len()).sum();
            let new_count: usize = hunk.iter().map(|step| step.new_range().len()).sum();
            let old_range = hunk_range(old_start, old_count);
            let new_range = hunk_range(old_start.saturating_add_signed(growth), new_count);
            patch.extend(format!("@@ -{old_range} +{new_range} @@\n").bytes());
            growth += new_count as isize - old_count as isize;

            for step in hunk {
                if step.tag() == DiffTag::Equal {
                    write_lines(&mut patch, b' ', &old_lines[step.old_range()]);
                } else {
                    write_lines(&mut patch, b'-', &old_lines[step.old_range()]);
                    write_lines(&mut patch, b'+', &new_lines[step.new_range()]);
                }
            }
        }
        patch
    }

    /// Returns the lines above the first hunk. Git leaves out `---` and `+++` if there is no hunk, as for an
    /// empty file.
    fn header(&self, hunks: &[Vec<DiffOp>]) -> String {
        let old_name = quoted("a/", self.path);
        let new_name = quoted("b/", self.path);
        let mut header = format!("diff --git {old_name} {new_name}\n");

        let mode = if self.mode.is_some_and(|mode| mode & OWNER_MAY_EXECUTE != 0) { "100755" } else { "100644" };
        if self.before.is_none() {
            header += &format!("new file mode {mode}\n");
        } else if self.after.is_none() {
            header += &format!("deleted file mode {mode}\n");
        }

        if !hunks.is_empty() {
            let from = if self.before.is_some() { &old_name } else { "/dev/null" };
            let to = if self.after.is_some() { &new_name } else { "/dev/null" };
            header += &format!("--- {from}\n+++ {to}\n");
        }
        header
    }
}

/// Writes one side of a hunk's header. Lines count from 1, and an empty range names the line before it.
fn hunk_range(start: usize, count: usize) -> String {
    let first_line = if count == 0 { start } else { start + 1 };
    format!("{first_line},{count}")
}

/// Appends `lines`, each after the `mark` that says whether it is added, removed or context.
fn write_lines(patch: &mut Vec<u8>, mark: u8, lines: &[&[u8]]) {
    for line in lines {
        patch.push(mark);
        patch.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            patch.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

/// Splits as git does, for which a line ends at LF only.
fn lines(content: Option<&[u8]>) -> Vec<&[u8]> {
    content.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').collect()
}

/// Writes a path after its side's prefix, in quotes and with octal escapes if git would misread it otherwise.
fn quoted(side: &str, path: &str) -> String {
    let needs_escape = |c: char| c.is_ascii_control() || matches!(c, '"' | '\\');
    if !path.contains(|c| needs_escape(c) || c == ' ') {
        return format!("{side}{path}");
    }
    let mut escaped = String::new();
    for character in path.chars() {
        if needs_escape(character) {
            escaped += &format!("\\{:03o}", character as u8);
        } else {
            escaped.push(character);
        }
    }
    format!("\"{side}{escaped}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_has_its_mode_and_its_missing_line_end() {
        let expected = "diff --git \"a/a b\" \"b/a b\"\nnew file mode 100755\n--- /dev/null\n+++ \"b/a b\"\n\
            @@ -0,0 +1,1 @@\n+x\n\\ No newline at end of file\n";
        assert_eq!(patch("a b", None, Some(b"x"), Some(0o755)), expected.as_bytes());
    }

    #[test]
    fn lines_that_count_as_the_same_stay_as_they_were() {
        let leniency = Leniency { ignores_whitespace: true, ignores_case: true };
        assert_eq!(of_texts("f", "a b\n", "AB", leniency), None);
        let patch = of_texts("f", "a b\nc\n", "AB\nd\n", leniency).unwrap();
        assert!(patch.ends_with("@@ -1,2 +1,2 @@\n a b\n-c\n+d\n"), "{patch}");
    }
}

//! This module gives new text the line ends of the place where it goes.

use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_cache::text::{EditError, LineIndex, Replacement, Saved, Source, Span};

/// Returns `saved` with `edits` made, whatever line ends their text has.
pub(crate) fn apply_fitted(saved: &Saved, edits: &[Replacement]) -> Result<Saved, EditError> {
    saved.edited(edits.iter().flat_map(|edit| fitted(&saved.source, edit)).collect())
}

pub(crate) fn to_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Returns the same edit as replacements of only the lines that change. So a line that is sent again keeps its bytes,
/// even in a file with mixed line ends.
fn fitted(source: &Source, edit: &Replacement) -> Vec<Replacement> {
    let replaced = edit.span.of(source.text());
    let index = LineIndex::new(replaced);
    let start_of = |line: usize| edit.span.start + index.start_of(line as u32).unwrap_or(replaced.len() as u32);
    let first_ending = ending_at(source, edit.span.start);

    let old_text = to_lf(replaced);
    let new_text = to_lf(&edit.text);
    let old_lines: Vec<&str> = old_text.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new_text.split_inclusive('\n').collect();

    let mut replacements = Vec::new();
    for step in compare(&old_lines, &new_lines) {
        let (tag, old_range, new_range) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if old_range.len() == new_range.len() {
            // Each line takes the place of one other, and so can have that line's ending.
            for (line, text) in old_range.zip(&new_lines[new_range]) {
                let span = Span { start: start_of(line), end: start_of(line + 1) };
                replacements.push(Replacement::new(span, text.replace('\n', ending_at(source, span.start))));
            }
        } else {
            let span = Span { start: start_of(old_range.start), end: start_of(old_range.end) };
            replacements.push(Replacement::new(span, new_lines[new_range].concat().replace('\n', first_ending)));
        }
    }
    replacements
}

/// Returns the ending of the line at `offset`, or of the line before if it has none.
fn ending_at(source: &Source, offset: u32) -> &str {
    let line = source.lines().line_of(offset);
    ending_of(source, line).or_else(|| ending_of(source, line.checked_sub(1)?)).unwrap_or("\n")
}

fn ending_of(source: &Source, line: u32) -> Option<&str> {
    let start = source.lines().span_of(line, source.text())?.end;
    let end = source.lines().start_of(line + 1)?;
    Some(Span { start, end }.of(source.text()))
}

#[cfg(test)]
mod tests {
    use symbridge_cache::text::Encoding;

    use super::*;

    /// Repeated lines are what makes a diff's steps slide.
    #[test]
    fn every_short_text_of_repeated_lines_becomes_every_other() {
        let mut texts = Vec::<String>::new();
        for lines in 0..=5 {
            // Each digit of the number, in base 3, chooses one line.
            for number in 0..3usize.pow(lines) {
                texts.push((0..lines).map(|line| ["a\n", "}\n", "\n"][number / 3usize.pow(line) % 3]).collect());
            }
        }

        for old in &texts {
            let saved = Saved::decode("a.txt", old.as_bytes().into(), Encoding::default()).unwrap();
            for new in &texts {
                let edits = fitted(&saved.source, &Replacement::new(Span::new(0, old.len()), new));
                assert_eq!(saved.edited(edits).unwrap().source.text(), new, "from {old:?}");
            }
        }
    }
}

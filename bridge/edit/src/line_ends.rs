//! Gives new text the line ends of the place where it goes.

use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_cache::text::{LineIndex, Replacement, Source, Span};

/// The same edit as replacements of only the lines that change. So a line that is sent again
/// keeps its bytes, even in a file with mixed line ends.
pub(crate) fn fitted(source: &Source, edit: &Replacement) -> Vec<Replacement> {
    let (old, new) = (edit.span.of(source.text()), to_lf(&edit.text));
    let ending = ending_at(source, edit.span.start);
    let index = LineIndex::new(old);
    let start_of = |line: usize| edit.span.start + index.start_of(line as u32).unwrap_or(old.len() as u32);
    let old = to_lf(old);
    let (old_lines, new_lines) = (Vec::from_iter(old.split_inclusive('\n')), Vec::from_iter(new.split_inclusive('\n')));
    let changes = compare(&old_lines, &new_lines);
    let changes = changes.iter().map(|it| it.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let mut replacements = Vec::new();
    for (_, from, to) in changes {
        if from.len() != to.len() {
            let span = Span { start: start_of(from.start), end: start_of(from.end) };
            replacements.push(Replacement::new(span, new_lines[to].concat().replace('\n', ending)));
            continue;
        }
        for (line, text) in from.zip(&new_lines[to]) {
            let span = Span { start: start_of(line), end: start_of(line + 1) };
            replacements.push(Replacement::new(span, text.replace('\n', ending_at(source, span.start))));
        }
    }
    replacements
}

pub(crate) fn to_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// That of the line at `offset`, or of the line before if it has none.
fn ending_at(source: &Source, offset: u32) -> &str {
    let (lines, text) = (source.lines(), source.text());
    let of_line = |line: u32| {
        let span = Span { start: lines.span_of(line, text)?.end, end: lines.start_of(line + 1)? };
        Some(span.of(text))
    };
    let line = lines.line_of(offset);
    of_line(line).or_else(|| of_line(line.checked_sub(1)?)).unwrap_or("\n")
}

#[cfg(test)]
mod tests {
    use symbridge_cache::text::{Encoding, Saved};

    use super::*;

    /// Repeated lines are what makes a diff's steps slide.
    #[test]
    fn every_short_text_of_repeated_lines_becomes_every_other() {
        let text = |lines: u32, number: usize| -> String {
            (0..lines).map(|line| ["a\n", "}\n", "\n"][number / 3usize.pow(line) % 3]).collect()
        };
        let texts: Vec<String> =
            (0..=5).flat_map(|lines| (0..3usize.pow(lines)).map(move |it| text(lines, it))).collect();
        for old in &texts {
            let saved = Saved::decode("a.txt", old.as_bytes().into(), Encoding::default()).unwrap();
            for new in &texts {
                let edits = fitted(&saved.source, &Replacement::new(Span::new(0, old.len()), new));
                assert_eq!(saved.edited(edits).unwrap().source.text(), new, "from {old:?}");
            }
        }
    }
}

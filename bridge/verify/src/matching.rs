//! This module tells the errors that an edit introduces from those that were there before.
//!
//! An error from before is recognised by its code and message, so one that has only moved is not reported as new. Each
//! error from before accounts for at most one afterwards.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{find_whole, words};

use crate::edited::{EditedFile, Rename};
use crate::problem::Problem;

/// The errors after an edit, sorted into new and old.
pub(crate) struct Comparison {
    pub(crate) introduced: Vec<Problem>,
    pub(crate) preexisting: Vec<Problem>,
}

/// Sorts the errors `after` the edit to `files` by whether they are among those `before` it.
pub(crate) fn compare_errors(
    before: Vec<Problem>,
    after: Vec<Problem>,
    files: &[EditedFile],
    renamed: Option<&Rename>,
) -> Comparison {
    let lines = LineMaps::new(files, &before);
    let message = |error: &Problem| comparable(&error.message, renamed);
    let place = |error: &Problem, side| (error.path.clone(), lines.line_of(error, side));
    let mut pairing = Pairing::new(before, after);

    // The surest pairs come first: the same error at the same place.
    pairing.pair_by(|error, side| (error.code.clone(), message(error), place(error, side), error.column));
    // The same words in another order count too: pyright may print `int | str` before the edit, and `str | int` after.
    pairing.pair_by(|error, side| (error.code.clone(), word_set(&message(error)), place(error, side)));
    // A line that has moved, even to another file, takes its errors along.
    pairing.pair_by(|error, _| (error.code.clone(), message(error), comparable(&error.text, renamed)));
    // A rewritten declaration can have its old error on a new line, some way from the old one.
    pairing
        .pair_by(|error, side| (error.code.clone(), message(error), error.path.clone(), lines.kept_line(error, side)));

    Comparison { introduced: pairing.after, preexisting: pairing.paired }
}

/// Two lists of errors, out of which those that are alike are taken in pairs.
pub(crate) struct Pairing {
    /// The errors from before that have no partner yet.
    pub(crate) before: Vec<Problem>,
    /// The errors from afterwards that have no partner yet.
    pub(crate) after: Vec<Problem>,
    /// The errors from afterwards that have found one.
    pub(crate) paired: Vec<Problem>,
}

/// Says which of the two lists an error is from.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Before,
    After,
}

impl Pairing {
    pub(crate) fn new(before: Vec<Problem>, after: Vec<Problem>) -> Self {
        Self { before, after, paired: Vec::new() }
    }

    /// Pairs the errors that have the same `key`.
    pub(crate) fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(&Problem, Side) -> K) {
        let mut waiting: HashMap<K, Vec<Problem>> = HashMap::new();
        for error in self.before.drain(..) {
            waiting.entry(key(&error, Side::Before)).or_default().push(error);
        }

        for error in std::mem::take(&mut self.after) {
            let partner = waiting.get_mut(&key(&error, Side::After)).and_then(Vec::pop);
            match partner {
                Some(_) => self.paired.push(error),
                None => self.after.push(error),
            }
        }
        self.before = waiting.into_values().flatten().collect();
    }
}

/// A line, in terms that are the same before and after the edit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    /// A line that both texts have, by its old number.
    Kept(usize),
    /// Any line of one run of changed lines, by the number of the diff's step.
    Changed(usize),
}

/// Holds a [`LineMap`] for each edited file that had errors.
struct LineMaps<'a>(HashMap<&'a RelPath, LineMap>);

/// Says what each line of one file is, before and after the edit.
struct LineMap {
    before: Vec<Line>,
    after: Vec<Line>,
}

impl<'a> LineMaps<'a> {
    fn new(files: &'a [EditedFile], errors_before: &[Problem]) -> Self {
        let mut maps = HashMap::new();
        for file in files {
            if errors_before.iter().any(|error| error.path == file.path) {
                maps.insert(&file.path, LineMap::of(file));
            }
        }
        Self(maps)
    }

    /// Returns the line of `error`, or `None` if it is past the end of its file.
    fn line_of(&self, error: &Problem, side: Side) -> Option<Line> {
        let number = error.line as usize;
        // A file has no map if it is not edited, so that its lines keep their numbers, or if it had no error to pair
        // with.
        let Some(map) = self.0.get(&error.path) else { return Some(Line::Kept(number)) };
        match side {
            Side::Before => map.before.get(number).copied(),
            Side::After => map.after.get(number).copied(),
        }
    }

    /// As [`Self::line_of`], but all the changed lines of a file count as one, which is `None`.
    fn kept_line(&self, error: &Problem, side: Side) -> Option<Line> {
        self.line_of(error, side).filter(|line| matches!(line, Line::Kept(_)))
    }
}

impl LineMap {
    fn of(file: &EditedFile) -> Self {
        let old_lines = file.before.as_ref().map(trimmed_lines).unwrap_or_default();
        let new_lines = file.after.as_ref().map(trimmed_lines).unwrap_or_default();

        let mut map = Self { before: Vec::new(), after: Vec::new() };
        for (number, step) in compare(&old_lines, &new_lines).iter().enumerate() {
            let (tag, old_range, new_range) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                map.before.extend(old_range.clone().map(Line::Kept));
                map.after.extend(old_range.map(Line::Kept));
            } else {
                map.before.extend(old_range.map(|_| Line::Changed(number)));
                map.after.extend(new_range.map(|_| Line::Changed(number)));
            }
        }
        map
    }
}

fn trimmed_lines(document: &Document) -> Vec<&str> {
    (0..).map_while(|number| document.source.line(number)).map(str::trim).collect()
}

/// Returns `text` in a form that a harmless edit does not alter. A renamed symbol gets its old name back, and line
/// numbers are dropped, so that `a.go:12` becomes `a.go:`.
fn comparable(text: &str, renamed: Option<&Rename>) -> String {
    let mut text = text.to_owned();
    if let Some(Rename { old, new }) = renamed {
        let offsets: Vec<usize> = find_whole(&text, new, &[]).collect();
        for at in offsets.into_iter().rev() {
            text.replace_range(at..at + new.len(), old);
        }
    }
    let parts: Vec<&str> = text.split(':').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect();
    parts.join(":")
}

fn word_set(text: &str) -> BTreeSet<String> {
    words(text).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use symbridge_cache::text::Span;

    use super::*;
    use crate::test_support::{document, edited};

    /// Takes each line `code ! message` of `marked` for one with an error. Returns the text and its errors.
    fn parse(marked: &str) -> (String, Vec<Problem>) {
        let lines = marked.lines().map(|line| line.split_once(" ! ").unwrap_or((line, "")));
        let text: String = lines.clone().map(|(code, _)| format!("{code}\n")).collect();
        let document = document("a.py", &text);

        let mut errors = Vec::new();
        for (number, (_, message)) in lines.enumerate().filter(|(_, (_, message))| !message.is_empty()) {
            let start = document.source.lines().start_of(number as u32).unwrap();
            errors.push(Problem::error(&document, Span { start, end: start }, "E1", message));
        }
        (text, errors)
    }

    /// Asserts on which lines, counted from 1, the errors of `after` are new.
    #[track_caller]
    fn check(before: &str, after: &str, renamed: Option<&Rename>, expected: &[u32]) {
        let (old_text, old_errors) = parse(before);
        let (new_text, new_errors) = parse(after);
        let total = new_errors.len();

        let compared = compare_errors(old_errors, new_errors, &[edited("a.py", &old_text, &new_text)], renamed);
        assert_eq!(compared.introduced.iter().map(|error| error.line + 1).collect::<Vec<_>>(), expected);
        assert_eq!(compared.introduced.len() + compared.preexisting.len(), total);
    }

    #[test]
    fn an_error_that_has_only_moved_is_not_new() {
        check("a ! no a\nb\nc", "x\ny\na ! no a\nb\nc", None, &[]);
        check("a ! no a\nb\nc", "b\nc\na ! no a", None, &[]);
    }

    #[test]
    fn an_old_error_accounts_for_only_one_and_the_added_one_is_reported() {
        check("b\nf(a) ! no a", "g(a) ! no a\nb\nf(a) ! no a", None, &[1]);
    }

    #[test]
    fn another_message_on_the_same_line_is_new() {
        check("f(a) ! no a", "f(a) ! no f", None, &[1]);
    }

    #[test]
    fn a_rewritten_line_keeps_its_error_but_an_untouched_line_does_not_inherit_it() {
        check("f(a) ! no a\nb\nc", "b\nc\ng(a) ! no a", None, &[]);
        check("f(a) ! no a\nb\ng(a)", "b\ng(a) ! no a", None, &[2]);
    }

    #[test]
    fn line_numbers_and_the_order_of_a_union_do_not_make_a_message_new() {
        check("a ! see a.go:12:3", "x\na ! see a.go:13:3", None, &[]);
        check("a ! not int | str", "a ! not str | int", None, &[]);
    }

    #[test]
    fn a_renamed_name_does_not_make_a_message_new() {
        let rename = Rename { old: "total".into(), new: "sum".into() };
        check("total() ! total needs 1", "sum() ! sum needs 1", Some(&rename), &[]);
        check("total() ! total needs 1", "sum() ! sum needs 1", None, &[1]);
    }
}

//! Tells the errors that a change introduces from those that it only moves.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{find_whole, words};

use crate::{EditedFile, Problem, Rename};

/// Splits `after` into the introduced and the earlier. Each error from before excuses one at most.
pub(crate) fn split(
    before: Vec<Problem>,
    after: Vec<Problem>,
    files: &[EditedFile],
    renamed: Option<&Rename>,
) -> (Vec<Problem>, Vec<Problem>) {
    let has_errors = |file: &&EditedFile| before.iter().any(|it| it.path == file.path);
    let stretches: HashMap<&RelPath, _> = files.iter().filter(has_errors).map(|it| (&it.path, stretches(it))).collect();
    // Where an error is, in terms that are the same for both texts.
    let place = |problem: &Problem, side: usize| {
        let of_file = stretches.get(&problem.path).map(|both| both[side].get(problem.line as usize).copied());
        (problem.path.clone(), of_file.unwrap_or(Some(Stretch::Kept(problem.line as usize))))
    };
    let said = |problem: &Problem| (problem.code.clone(), comparable(&problem.message, renamed));
    // pyright lists the members of a union in the order in which it happened to meet them.
    let said_in_any_order = |problem: &Problem| words(&said(problem).1).map(str::to_owned).collect::<BTreeSet<_>>();
    let mut pairing = Pairing::new(before, after);
    pairing.pair_by(|it, side| (said(it), place(it, side), it.column));
    pairing.pair_by(|it, side| (it.code.clone(), said_in_any_order(it), place(it, side)));
    pairing.pair_by(|it, _| (said(it), comparable(&it.text, renamed)));
    // A rewritten declaration can have its old error on a new line, some way from the old one.
    pairing.pair_by(|it, side| {
        let (path, stretch) = place(it, side);
        (said(it), path, stretch.filter(|it| matches!(it, Stretch::Kept(_))))
    });
    (pairing.after, pairing.paired)
}

/// Two lists of errors, from which those that are alike are taken in pairs.
pub(crate) struct Pairing {
    pub(crate) before: Vec<Problem>,
    pub(crate) after: Vec<Problem>,
    pub(crate) paired: Vec<Problem>,
}

impl Pairing {
    pub(crate) fn new(before: Vec<Problem>, after: Vec<Problem>) -> Self {
        Self { before, after, paired: Vec::new() }
    }

    /// `key` is told the side too: 0 for before, 1 for after.
    pub(crate) fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(&Problem, usize) -> K) {
        let mut waiting: HashMap<K, Vec<Problem>> = HashMap::new();
        self.before.drain(..).for_each(|problem| waiting.entry(key(&problem, 0)).or_default().push(problem));
        let has_pair = |problem: &mut Problem| waiting.get_mut(&key(problem, 1)).and_then(Vec::pop).is_some();
        self.paired.extend(self.after.extract_if(.., has_pair));
        self.before = waiting.into_values().flatten().collect();
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stretch {
    /// A line that both texts have, by its old number.
    Kept(usize),
    /// Any line of this run of changed ones.
    Changed(usize),
}

/// For each line before, and each line after.
fn stretches(file: &EditedFile) -> [Vec<Stretch>; 2] {
    fn lines(document: Option<&Document>) -> Vec<&str> {
        document.into_iter().flat_map(|it| (0..).map_while(|line| it.source.line(line))).map(str::trim).collect()
    }
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (number, step) in compare(&lines(file.before.as_ref()), &lines(file.after.as_ref())).iter().enumerate() {
        let (tag, from, to) = step.as_tag_tuple();
        let stretch =
            |at: usize| if tag == DiffTag::Equal { Stretch::Kept(from.start + at) } else { Stretch::Changed(number) };
        old.extend((0..from.len()).map(stretch));
        new.extend((0..to.len()).map(stretch));
    }
    [old, new]
}

/// `text` without what a harmless change alters: a renamed name, and line numbers such as `a.go:12`.
fn comparable(text: &str, renamed: Option<&Rename>) -> String {
    let mut text = text.to_owned();
    if let Some(Rename { old, new }) = renamed {
        for at in find_whole(&text, new, &[]).collect::<Vec<_>>().into_iter().rev() {
            text.replace_range(at..at + new.len(), old);
        }
    }
    text.split(':').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect::<Vec<_>>().join(":")
}

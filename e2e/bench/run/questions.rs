//! A seeded sample of names to look up, with what a right answer must hold.

use std::collections::{HashMap, HashSet};
use std::fmt;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use symbridge_cache::syntax::{Kind, outline};
use symbridge_cache::text::words::words;

use crate::corpus::{Corpus, SourceFile};

const MAX_FILES_WITH_RARE_NAME: usize = 3;

#[derive(Clone)]
pub(super) struct Question {
    pub(super) name: String,
    pub(super) path: String,
    pub(super) line: u32,
}

pub(super) struct Questions {
    /// Classes that are declared once and named in at most three files.
    pub(super) rare: Vec<Question>,
    /// Classes with different names, however often they are declared or used.
    pub(super) varied: Vec<Question>,
}

#[derive(Clone, Copy, Default)]
struct Spread {
    declarations: usize,
    files: usize,
}

impl Questions {
    pub(super) fn sample(corpus: &Corpus, language: &str, count: usize, seed: u64) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(seed);
        let files = shuffled_files(corpus, language, &mut random);
        let mut seen = HashSet::new();
        let classes = files.into_iter().filter_map(|file| any_class(file, &mut random));
        // Enough for some to be rare.
        let candidates: Vec<_> = classes.filter(|it| seen.insert(it.name.clone())).take(count.max(100) + 1).collect();
        let spreads = spreads(corpus, &candidates);
        let is_rare = |spread: Spread| spread.declarations == 1 && spread.files <= MAX_FILES_WITH_RARE_NAME;
        let rare: Vec<_> = candidates.iter().zip(spreads).filter(|it| is_rare(it.1)).map(|it| it.0.clone()).collect();
        let first = rare.first().with_context(|| format!("{} has no rare {language} class", corpus.name))?;
        let mut varied = candidates;
        // Every session opens with the first rare name, which is then no longer new to it.
        varied.retain(|it| it.name != first.name);
        varied.truncate(count);
        ensure!(!varied.is_empty(), "{} has too few {language} classes", corpus.name);
        Ok(Self { rare, varied })
    }
}

pub(super) fn shuffled_files<'a>(
    corpus: &'a Corpus,
    language: &str,
    random: &mut fastrand::Rng,
) -> Vec<&'a SourceFile> {
    let mut files: Vec<_> = corpus.files.iter().filter(|file| file.grammar.language_name() == language).collect();
    random.shuffle(&mut files);
    files
}

/// The text must agree, so that the outliner is not the only judge of its own answers.
fn any_class(file: &SourceFile, random: &mut fastrand::Rng) -> Option<Question> {
    let source = file.read().ok()?;
    let symbols = outline(file.grammar, &source).symbols;
    let classes = symbols.iter().filter(|symbol| symbol.kind == Kind::Class && symbol.name.is_ascii());
    let class = random.choice(classes.collect::<Vec<_>>())?;
    let line = source.lines().line_of(class.name_span.start);
    source.line(line)?.contains(&format!("class {}", class.name)).then(|| Question {
        name: class.name.to_string(),
        path: file.relative.as_str().into(),
        line: line + 1,
    })
}

/// How widely each name is declared and used, by text alone.
fn spreads(corpus: &Corpus, questions: &[Question]) -> Vec<Spread> {
    let numbers: HashMap<&str, usize> = questions.iter().enumerate().map(|(n, it)| (&*it.name, n)).collect();
    let declarations_in = |file: &SourceFile| {
        let source = file.read().ok()?;
        let mut counts: HashMap<usize, usize> = HashMap::new();
        let mut previous = "";
        for word in words(source.text()) {
            if let Some(&number) = numbers.get(word) {
                *counts.entry(number).or_default() += usize::from(previous == "class");
            }
            previous = word;
        }
        Some(counts)
    };
    let mut spreads = vec![Spread::default(); questions.len()];
    for (number, declarations) in corpus.files.par_iter().filter_map(declarations_in).flatten().collect::<Vec<_>>() {
        spreads[number].declarations += declarations;
        spreads[number].files += 1;
    }
    spreads
}

impl fmt::Display for Question {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {}:{}", self.name, self.path, self.line)
    }
}

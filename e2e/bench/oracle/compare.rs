//! Pairs one file's outline with Roslyn's declarations.

use std::collections::{BTreeMap, VecDeque};

use symbridge_cache::syntax::{Symbol, TOP_LEVEL_NAME, outline};

use super::roslyn::FileReport;
use crate::corpus::SourceFile;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Difference {
    Missed,
    MissedInInvalidCode,
    Extra,
    Kind,
    Lines,
}

impl Difference {
    pub(super) const ALL: [Self; 5] = [Self::Missed, Self::MissedInInvalidCode, Self::Extra, Self::Kind, Self::Lines];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Missed => "missed in valid code",
            Self::MissedInInvalidCode => "missed where Roslyn reports syntax errors",
            Self::Extra => "extras",
            Self::Kind => "other kind",
            Self::Lines => "other lines",
        }
    }
}

pub(super) struct Comparison {
    pub(super) path: String,
    pub(super) is_valid: bool,
    pub(super) skip: Option<String>,
    pub(super) declarations: usize,
    pub(super) valid_declarations: usize,
    differences: Vec<(Difference, String)>,
}

impl Comparison {
    pub(super) fn count(&self, sort: Difference) -> usize {
        self.examples(sort).count()
    }

    pub(super) fn examples(&self, sort: Difference) -> impl Iterator<Item = &str> {
        self.differences.iter().filter(move |(it, _)| *it == sort).map(|(_, example)| example.as_str())
    }
}

pub(super) fn file(file: &SourceFile, report: &FileReport) -> Comparison {
    let (symbols, skip) = symbols_by_line(file);
    let key = |line: u32, name: &str| (line, name.replace(' ', ""));
    // A queue for each key, so that one symbol cannot stand for two declarations.
    let mut unpaired: BTreeMap<_, VecDeque<Symbol>> = BTreeMap::new();
    for (line, symbol) in symbols {
        unpaired.entry(key(line, &symbol.name)).or_default().push_back(symbol);
    }

    let mut differences = Vec::new();
    for expected in &report.declarations {
        let mut note = |sort, detail: String| {
            differences.push((sort, format!("{} {} `{}`{detail}", expected.line, expected.kind.name(), expected.name)));
        };
        let Some(found) = unpaired.get_mut(&key(expected.line, &expected.name)).and_then(VecDeque::pop_front) else {
            note(if expected.is_valid { Difference::Missed } else { Difference::MissedInInvalidCode }, String::new());
            continue;
        };
        if found.kind != expected.kind {
            note(Difference::Kind, format!(" as {}", found.kind.name()));
        }
        if !expected.extents.contains(&found.lines) {
            note(Difference::Lines, format!(" at {:?}, not {:?}", found.lines, expected.extents));
        }
    }
    for ((line, _), extras) in unpaired {
        let describe = |extra: &Symbol| (Difference::Extra, format!("{line} {} `{}`", extra.kind.name(), extra.name));
        differences.extend(extras.iter().map(describe));
    }
    Comparison {
        path: file.relative.as_str().into(),
        is_valid: report.is_valid,
        skip,
        declarations: report.declarations.len(),
        valid_declarations: report.declarations.iter().filter(|it| it.is_valid).count(),
        differences,
    }
}

/// Each symbol with the line of its name, and why the file was skipped if it was.
fn symbols_by_line(file: &SourceFile) -> (Vec<(u32, Symbol)>, Option<String>) {
    let source = match file.read() {
        Ok(source) => source,
        Err(error) => return (Vec::new(), Some(error.to_string())),
    };
    let outline = outline(file.grammar, &source);
    let symbols = outline.symbols.into_iter().filter(|symbol| &*symbol.name != TOP_LEVEL_NAME);
    let symbols = symbols.map(|symbol| (source.lines().line_of(symbol.name_span.start) + 1, symbol));
    (symbols.collect(), outline.skip.map(|skip| skip.to_string()))
}

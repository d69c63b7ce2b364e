//! Filters that name tests, within what a command line can hold. Past that they widen, never narrow.

use std::collections::BTreeSet;

use super::plan::{Naming, Suite, Test};

/// Windows allows 32,767 characters for the whole line.
const MAX_CHARS: usize = 20_000;

/// Some tests, as finely as fits.
pub(super) enum Choice<'a> {
    Tests(&'a [Test]),
    Groups(BTreeSet<&'a str>),
    All,
}

impl<'a> Choice<'a> {
    /// `overhead` is how many characters go with each name.
    pub(super) fn of(suite: &'a Suite, overhead: usize) -> Self {
        let fits =
            |names: &mut dyn Iterator<Item = &str>| names.map(|it| it.len() + overhead).sum::<usize>() <= MAX_CHARS;
        match Self::groups(suite) {
            _ if suite.is_whole => Self::All,
            _ if fits(&mut suite.tests.iter().map(|it| it.id.as_str())) => Self::Tests(&suite.tests),
            Self::Groups(groups) if fits(&mut groups.iter().copied()) => Self::Groups(groups),
            _ => Self::All,
        }
    }

    pub(super) fn groups(suite: &'a Suite) -> Self {
        Self::Groups(suite.tests.iter().map(|it| it.group.as_str()).collect())
    }

    /// Says so if more runs than was chosen.
    pub(super) fn note(&self, suite: &Suite, name: &str) -> Option<String> {
        let wider = match self {
            Self::Groups(_) => "their whole classes or files run",
            Self::All if !suite.is_whole => "all its tests run",
            _ => return None,
        };
        Some(format!("{name}: the chosen tests cannot all be named on a command line, so {wider}"))
    }

    /// In VSTest's language. Names hold none of its operators.
    pub(super) fn expression(&self) -> Option<String> {
        let term = |test: &Test| match test.naming {
            Naming::Exact => format!("FullyQualifiedName={}", test.id),
            Naming::Prefix => format!("FullyQualifiedName~{}", test.id),
            Naming::Free => format!("FullyQualifiedName~{}", test.group),
        };
        let terms: BTreeSet<String> = match self {
            Self::Tests(tests) => tests.iter().map(term).collect(),
            Self::Groups(groups) => groups.iter().map(|it| format!("FullyQualifiedName~{it}")).collect(),
            Self::All => return None,
        };
        Some(Vec::from_iter(terms).join("|"))
    }
}

/// Whether a filter takes a test, if it is only about names: words, `FullyQualifiedName~a`,
/// `Name=b`, with `|` or ` or ` between them.
pub fn by_name(filter: &str) -> Option<impl Fn(&Test) -> bool> {
    let term = |text: &str| {
        let (property, value) = text.split_once(['~', '=']).unwrap_or(("FullyQualifiedName", text));
        let is_plain =
            !value.trim().is_empty() && value.trim().chars().all(|c| c.is_alphanumeric() || "_.+".contains(c));
        let is_whole =
            ["fullyqualifiedname", "name"].iter().position(|it| it.eq_ignore_ascii_case(property.trim()))? == 0;
        is_plain.then(|| (is_whole, text.contains('='), value.trim().to_lowercase()))
    };
    let terms: Vec<_> = filter.replace(" or ", "|").split('|').map(term).collect::<Option<_>>()?;
    Some(move |test: &Test| {
        let id = test.id.to_lowercase();
        terms.iter().any(|(is_whole, is_exact, value)| {
            let name = if *is_whole { &id } else { id.rsplit(['.', ':']).next().unwrap_or_default() };
            if *is_exact { name == value } else { name.contains(value) }
        })
    })
}

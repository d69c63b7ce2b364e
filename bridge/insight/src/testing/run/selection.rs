//! Names a suite's chosen tests within what a command line can hold.
//!
//! If the tests' names do not fit, their classes or files are named, or else the whole suite runs. No test is dropped.

use std::collections::BTreeSet;

use super::outcome::{RunNote, suite_name};
use crate::testing::plan::{Suite, Test};

/// Windows allows 32,767 characters for the whole line.
const MAX_CHARS: usize = 20_000;

/// What a command line names.
pub(super) enum Selection<'a> {
    Tests(&'a [Test]),
    /// The tests' classes or files.
    Groups(BTreeSet<&'a str>),
    /// Nothing, so that the whole suite runs.
    All,
}

impl<'a> Selection<'a> {
    /// The finest selection of the suite's chosen tests that fits, if each name takes `overhead` more characters.
    pub(super) fn of(suite: &'a Suite, overhead: usize) -> Self {
        if suite.is_whole { Self::All } else { Self::of_tests(&suite.tests, overhead) }
    }

    /// The same for any `tests`.
    pub(super) fn of_tests(tests: &'a [Test], overhead: usize) -> Self {
        if fits(tests.iter().map(|test| test.id.as_str()), overhead) {
            return Self::Tests(tests);
        }
        let groups = groups_of(tests);
        if fits(groups.iter().copied(), overhead) { Self::Groups(groups) } else { Self::All }
    }

    /// A note if more of `suite` runs than was chosen.
    pub(super) fn note(&self, suite: &Suite) -> Option<RunNote> {
        match self {
            Self::Groups(_) => Some(RunNote::WidenedToGroups { suite: suite_name(suite) }),
            Self::All if !suite.is_whole => Some(RunNote::WidenedToSuite { suite: suite_name(suite) }),
            Self::All | Self::Tests(_) => None,
        }
    }
}

/// The classes or files of `tests`.
pub(super) fn groups_of(tests: &[Test]) -> BTreeSet<&str> {
    tests.iter().map(|test| test.group.as_str()).collect()
}

fn fits<'a>(names: impl Iterator<Item = &'a str>, overhead: usize) -> bool {
    names.map(|name| name.len() + overhead).sum::<usize>() <= MAX_CHARS
}

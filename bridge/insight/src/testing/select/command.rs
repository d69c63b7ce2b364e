//! Writes the command that runs a suite, for the languages whose tests symbridge does not run itself.

use symbridge_cache::index::Index;
use symbridge_cache::languages::rules::testing::{SuiteFolder, TestCommand, TestName};
use symbridge_cache::text::RelPath;

use crate::testing::plan::Test;
use crate::testing::shell::{joined, quoted};

/// An agent has to send the command back, so it is kept short. Past this, the next wider form is given.
const MAX_COMMAND_CHARS: usize = 1500;

/// A suite's folder in the project.
pub(super) struct Folder<'a> {
    pub(super) index: &'a Index,
    pub(super) path: &'a RelPath,
}

impl SuiteFolder for Folder<'_> {
    fn has(&self, name: &str) -> bool {
        self.index.contains(&self.path.child(name))
    }

    fn read(&self, name: &str) -> String {
        self.index.read_source(&self.path.child(name)).map(|source| source.text().to_owned()).unwrap_or_default()
    }
}

/// The command, for a POSIX shell in the project's root, that runs `tests` or the whole suite in `folder`.
/// `ways_to_run` is the language's rule.
pub(super) fn command_line(
    ways_to_run: fn(&dyn SuiteFolder, &[TestName<'_>]) -> TestCommand,
    folder: &Folder<'_>,
    tests: &[Test],
    is_whole: bool,
) -> Option<String> {
    let names: Vec<TestName<'_>> = tests.iter().map(|test| TestName { id: &test.id, group: &test.group }).collect();
    let ways = ways_to_run(folder, &names);
    // The selections go from the narrowest to the widest. Without a command for the whole suite to fall back on, the
    // narrowest is given however long it is.
    let mut selecting = ways.selections.iter().map(|arguments| format!("{} {}", ways.program, joined(arguments)));
    let command = match ways.whole_suite {
        Some(whole_suite) if is_whole || tests.is_empty() => whole_suite.to_owned(),
        Some(whole_suite) => {
            selecting.find(|command| command.len() <= MAX_COMMAND_CHARS).unwrap_or_else(|| whole_suite.to_owned())
        }
        None if tests.is_empty() => return None,
        None => selecting.next()?,
    };

    if folder.path.is_root() {
        return Some(command);
    }
    Some(format!("(cd {} && {command})", quoted(&format!("./{}", folder.path))))
}

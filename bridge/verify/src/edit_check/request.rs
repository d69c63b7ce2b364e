//! This module defines what each way of checking an edit is given, and what it gives back.

use symbridge_base::gap::Gap;

use crate::edited::{Level, Rename};
use crate::verdict::Verdict;

/// Says how an edit is to be checked.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) level: Level,
    pub(super) renamed: Option<&'a Rename>,
    /// Whether the disk holds the text from after the edit, instead of that from before it.
    pub(super) is_saved: bool,
}

/// A compiler's verdict on the files of one language, before the grammar's syntax errors are added.
pub(super) struct CompilerVerdict {
    pub(super) verdict: Verdict,
    pub(super) compiled: Compiled,
}

/// Says how much of the edited files a compiler has seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compiled {
    /// It has not seen all of them, and perhaps none.
    Partly,
    /// It has seen all of them, with one set of preprocessor symbols.
    InOneConfiguration,
    /// It has seen all of them, for each target framework. The verdict itself says what that leaves out.
    InAllConfigurations,
}

impl CompilerVerdict {
    /// Returns the verdict for files that no compiler has seen.
    pub(super) fn unknown(reason: Gap) -> Self {
        Self { verdict: Verdict::unknown(reason), compiled: Compiled::Partly }
    }
}

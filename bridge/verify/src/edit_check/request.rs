//! This module defines what each way of checking an edit is given, and what it gives back.

use std::time::Duration;

use symbridge_base::gap::{Gap, TimeLimit};
use symbridge_workspace::Query;
use tokio::time::Instant;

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

impl Request<'_> {
    /// Says which limit the check has. In a process that ends with the call, no later answer could bring a verdict.
    pub(super) fn time_limit(self, query: &Query) -> TimeLimit {
        if self.level == Level::Auto && query.workspace.machine.is_long_lived {
            TimeLimit::Brief
        } else {
            TimeLimit::Call
        }
    }

    /// Returns how long a compiler that has loaded may take, which is at most `share` of the call's remaining time.
    pub(super) fn time_to_check(self, query: &Query, share: f64) -> Duration {
        let available = query.share_of_time(share).saturating_duration_since(Instant::now());
        match self.time_limit(query) {
            TimeLimit::Brief => available.min(query.client_env.options.check_wait),
            TimeLimit::Call => available,
        }
    }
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
    /// It has seen all of them, in each configuration. The verdict itself says what that leaves out.
    InAllConfigurations,
}

impl CompilerVerdict {
    /// Returns the verdict for files that no compiler has seen.
    pub(super) fn unknown(reason: Gap) -> Self {
        Self { verdict: Verdict::unknown(reason), compiled: Compiled::Partly }
    }
}

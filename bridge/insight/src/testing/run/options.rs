//! Holds what the caller has said about how to run tests.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use symbridge_base::progress::Progress;
use symbridge_servers::Environment;
use tokio::time::Instant;

/// The options with which the tests of a plan are run.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub root: &'a Path,
    pub environment: &'a Arc<Environment>,
    pub progress: &'a Progress,
    /// When whatever still runs is killed.
    pub deadline: Instant,
    /// The caller's own filter, which applies on top of the plan's choice.
    pub filter: Option<&'a str>,
    /// The one .NET target framework to run, such as `net10.0`.
    pub framework: Option<&'a str>,
    /// Whether .NET projects are built first.
    pub builds: bool,
    /// Whether the nearest tests run first, and the first failures end the run.
    pub stops_at_failure: bool,
}

impl Run<'_> {
    pub(super) fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

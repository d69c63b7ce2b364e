//! Progress bars on standard error. They draw only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use symbridge_cache::index::BuildProgress;
use tokio_util::sync::CancellationToken;

/// The bar of the syntax pass. Through it, the index also learns that the user has interrupted.
pub(super) struct Bar {
    bar: ProgressBar,
    interrupted: CancellationToken,
}

impl Bar {
    pub(super) fn for_bytes(interrupted: CancellationToken) -> Self {
        Self { bar: bar("parsing", 0, "{bytes}/{total_bytes}"), interrupted }
    }
}

impl BuildProgress for Bar {
    fn begin(&self, bytes: u64) {
        self.bar.set_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        self.bar.inc(bytes);
    }

    fn is_cancelled(&self) -> bool {
        self.interrupted.is_cancelled()
    }
}

/// The bar of one server's pass.
pub(super) fn for_files(label: &str, files: usize) -> ProgressBar {
    let bar = bar(label, files as u64, "{pos}/{len} files");
    // It has to move while the server loads.
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// `counter` is the part of indicatif's template that shows how much is done.
fn bar(label: &str, length: u64, counter: &str) -> ProgressBar {
    let template = format!("{{prefix}} [{{bar:30}}] {counter} {{elapsed}} {{wide_msg}}");
    let style =
        ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    ProgressBar::new(length).with_style(style).with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear)
}

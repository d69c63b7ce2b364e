//! The memory of everything that a process has started.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::process;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(50);

/// In millions of bytes, without the process itself.
pub(super) fn of_descendants(id: u32) -> f64 {
    // One that has just ended holds none.
    process::descendants(id).into_iter().map(|it| process::resident_megabytes(it).unwrap_or(0.0)).sum()
}

/// Samples [`of_descendants`] until it is finished or dropped.
pub(super) struct PeakWatch {
    stop: Sender<()>,
    thread: JoinHandle<f64>,
}

impl PeakWatch {
    pub(super) fn start(id: u32) -> Self {
        let (stop, stopped) = channel();
        let thread = std::thread::spawn(move || {
            let mut peak = 0.0;
            while stopped.recv_timeout(SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                peak = of_descendants(id).max(peak);
            }
            of_descendants(id).max(peak)
        });
        Self { stop, thread }
    }

    pub(super) fn finish(self) -> f64 {
        drop(self.stop);
        self.thread.join().unwrap_or(f64::NAN)
    }
}

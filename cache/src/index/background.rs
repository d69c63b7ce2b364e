//! Indexes pending files at low priority, and stands still while a call needs the cores.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::Index;
use crate::allocator::release_freed_memory;

/// More would only take cores from the user's builds.
const MAX_WORKERS: usize = 4;
const FILES_BETWEEN_RELEASES: usize = 1000;

#[derive(Default)]
pub(super) struct Control {
    signals: Mutex<Signals>,
    changed: Condvar,
}

#[derive(Default)]
struct Signals {
    pauses: usize,
    /// Counts the times that new work was announced.
    wakes: u64,
    is_stopped: bool,
}

/// Keeps the background workers from starting on another file until it is dropped.
pub struct Pause<'a>(&'a Control);

impl Control {
    pub(super) fn wake(&self) {
        self.signals.lock().wakes += 1;
        self.changed.notify_all();
    }

    /// Waits for no pause and, given the count at which work ran out, for more. `None` means stop.
    fn next_turn(&self, idle_since: Option<u64>) -> Option<u64> {
        let mut signals = self.signals.lock();
        self.changed.wait_while(&mut signals, |it| !it.is_stopped && (it.pauses > 0 || Some(it.wakes) == idle_since));
        (!signals.is_stopped).then_some(signals.wakes)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.signals.lock().pauses -= 1;
        self.0.changed.notify_all();
    }
}

impl Index {
    /// Lists the project and indexes it, now and as it changes, until [`Index::stop_background`].
    pub fn start_background(self: &Arc<Self>) {
        let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
        for _ in 0..workers {
            let index = Arc::clone(self);
            if let Err(error) = std::thread::Builder::new().name("indexer".into()).spawn(move || index.work()) {
                tracing::warn!("cannot index in the background: {error}");
            }
        }
    }

    pub fn stop_background(&self) {
        self.background.signals.lock().is_stopped = true;
        self.background.changed.notify_all();
    }

    pub fn pause_background(&self) -> Pause<'_> {
        self.background.signals.lock().pauses += 1;
        Pause(&self.background)
    }

    fn work(&self) {
        // At full priority, since the first call waits for this.
        self.refresh();
        drop(self.recalled_state());
        lower_priority();
        let (mut idle_since, mut has_news, mut indexed) = (None, true, 0);
        while let Some(wakes) = self.background.next_turn(idle_since) {
            let task = self.state.lock().table.take_queued();
            idle_since = task.is_none().then_some(wakes);
            if let Some(task) = task {
                self.index_file(&task, false);
                (has_news, indexed) = (true, indexed + 1);
                if indexed % FILES_BETWEEN_RELEASES == 0 {
                    release_freed_memory();
                }
            } else if std::mem::take(&mut has_news) {
                self.store.flush();
                self.store.tidy(self.project);
                release_freed_memory();
            }
        }
    }
}

/// On Linux, niceness belongs to the thread.
#[cfg(target_os = "linux")]
fn lower_priority() {
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!("cannot lower the indexer's priority: {error}");
    }
}

#[cfg(not(target_os = "linux"))]
fn lower_priority() {}

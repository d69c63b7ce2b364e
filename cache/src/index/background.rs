//! Indexes pending files at low priority, and stands still while a call needs the cores.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::Index;
use super::ingest::FreshOutline;
use crate::allocator::release_freed_memory;

/// More workers would only take cores from the user's builds.
const MAX_WORKERS: usize = 4;
/// How many files a worker indexes before it gives freed memory back.
const FILES_BETWEEN_RELEASES: usize = 1000;

/// Lets other threads wake, pause and stop the workers.
#[derive(Default)]
pub(super) struct Control {
    signals: Mutex<Signals>,
    changed: Condvar,
}

#[derive(Default)]
struct Signals {
    /// How many [`Pause`]s are held.
    pauses: usize,
    /// Counts the times that new work was announced.
    wakes: u64,
    is_stopped: bool,
}

/// Keeps the background workers from starting on another file until it is dropped.
pub struct Pause<'a>(&'a Control);

impl Control {
    /// Announces that files have been queued.
    pub(super) fn wake(&self) {
        self.signals.lock().wakes += 1;
        self.changed.notify_all();
    }

    /// Waits until a worker may take a file. Returns the current count of wakes, or `None` if the worker is to stop.
    ///
    /// A worker that found the queue empty passes the count from that turn as `idle_since`, and then also waits until
    /// new work is announced.
    fn next_turn(&self, idle_since: Option<u64>) -> Option<u64> {
        let mut signals = self.signals.lock();
        while !signals.is_stopped {
            let may_have_work = idle_since != Some(signals.wakes);
            if signals.pauses == 0 && may_have_work {
                return Some(signals.wakes);
            }
            self.changed.wait(&mut signals);
        }
        None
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

    /// Makes each worker end after its current file. It does not wait for that.
    pub fn stop_background(&self) {
        self.background.signals.lock().is_stopped = true;
        self.background.changed.notify_all();
    }

    /// Frees the cores for a call, until the result is dropped.
    pub fn pause_background(&self) -> Pause<'_> {
        self.background.signals.lock().pauses += 1;
        Pause(&self.background)
    }

    /// Runs one worker: it indexes queued files until it is stopped, and tidies the store whenever the queue
    /// runs empty.
    fn work(&self) {
        // Listing the files, and recalling what an earlier run has stored of them, are done at full priority, since the
        // first call waits for both.
        self.refresh();
        // Only the recalling is wanted here, and not the lock that it returns.
        drop(self.recalled_state());
        lower_priority();

        let mut idle_since = None;
        let mut needs_tidying = true;
        let mut indexed = 0;
        while let Some(wakes) = self.background.next_turn(idle_since) {
            // The task is taken in a statement of its own, so that the lock is released before the file is read.
            let task = self.state.lock().table.take_queued();
            let Some(task) = task else {
                idle_since = Some(wakes);
                if needs_tidying {
                    needs_tidying = false;
                    self.store.flush();
                    self.store.tidy(self.project);
                    release_freed_memory();
                }
                continue;
            };

            self.index_file(&task, FreshOutline::Drop);
            idle_since = None;
            needs_tidying = true;
            indexed += 1;
            if indexed % FILES_BETWEEN_RELEASES == 0 {
                release_freed_memory();
            }
        }
    }
}

/// Lowers the priority of this thread only, since on Linux niceness belongs to the thread.
#[cfg(target_os = "linux")]
fn lower_priority() {
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!("cannot lower the indexer's priority: {error}");
    }
}

#[cfg(not(target_os = "linux"))]
fn lower_priority() {}

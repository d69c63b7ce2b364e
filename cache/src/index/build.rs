//! Fills the store for a whole project at full speed, holding none of it in memory.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Index;
use super::document::IndexedFile;
use super::table::Task;
use crate::store::Recall;
use crate::syntax::Skip;
use crate::text::RelPath;

/// Follows a build, and can cancel it.
pub trait BuildProgress: Sync {
    /// Announces how many bytes are to be read.
    fn begin(&self, bytes: u64);
    /// Reports that this many more bytes have been read.
    fn advance(&self, bytes: u64);
    fn is_cancelled(&self) -> bool;
}

/// What a build has done.
#[derive(Debug, Default)]
pub struct Built {
    /// Every source file that is now in the store, in no order.
    pub files: Vec<IndexedFile>,
    /// How many of them were not there before.
    pub parsed: usize,
    /// The files read in this build that have no outline, in path order.
    pub skipped: Vec<(RelPath, Skip)>,
}

/// What became of one file.
struct Outcome {
    file: IndexedFile,
    was_parsed: bool,
    skip: Option<Skip>,
}

impl Index {
    /// Stores an outline of each source file that `include` accepts. What is done when it is
    /// cancelled stays done.
    pub fn build(&self, include: impl Fn(&RelPath) -> bool, progress: &impl BuildProgress) -> Built {
        let (mut files, mut tasks) = self.stored_and_pending();
        files.retain(|file| include(&file.path));
        let stored: FxHashSet<&RelPath> = files.iter().map(|file| &file.path).collect();
        tasks.retain(|task| !stored.contains(&task.path) && include(&task.path));

        progress.begin(tasks.iter().map(|task| task.stamp.size).sum());
        let outcomes: Vec<Outcome> =
            tasks.iter().par_bridge().filter_map(|task| self.build_file(task, progress)).collect();
        self.store.flush();
        self.store.tidy(self.project);

        let mut built = Built { files, ..Built::default() };
        for Outcome { file, was_parsed, skip } in outcomes {
            built.parsed += usize::from(was_parsed);
            if let Some(skip) = skip {
                built.skipped.push((file.path.clone(), skip));
            }
            built.files.push(file);
        }
        built.skipped.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        built
    }

    /// The files that are unchanged since an earlier run stored them, and all pending files. A file can be
    /// in both lists, since a build loads nothing into the table and so leaves stored files pending.
    fn stored_and_pending(&self) -> (Vec<IndexedFile>, Vec<Task>) {
        let table = &self.state.lock().table;
        let mut stored = Vec::new();
        self.store.recall(self.project, Recall::Hashes, |remembered| {
            if let Some(task) = self.unchanged_task(table, &remembered) {
                stored.push(task.with_hash(remembered.hash));
            }
        });
        (stored, table.pending_in(&RelPath::root()))
    }

    /// Stores one file, unless the build has been cancelled.
    fn build_file(&self, task: &Task, progress: &impl BuildProgress) -> Option<Outcome> {
        if progress.is_cancelled() {
            return None;
        }
        let ingested = self.ingest(task);
        self.store.flush_if_due();
        progress.advance(task.stamp.size);
        Some(Outcome {
            file: task.with_hash(ingested.hash),
            was_parsed: ingested.outline.is_some(),
            skip: ingested.summary.skip,
        })
    }
}

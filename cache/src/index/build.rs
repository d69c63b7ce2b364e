//! Fills the store for a whole project at full speed, holding none of it in memory.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Index, IndexedFile};
use crate::syntax::Skip;
use crate::text::RelPath;

pub trait BuildProgress: Sync {
    /// This many bytes are to be read.
    fn begin(&self, bytes: u64);
    fn advance(&self, bytes: u64);
    fn is_cancelled(&self) -> bool;
}

#[derive(Debug, Default)]
pub struct Built {
    /// Every source file that is now in the store, in no order.
    pub files: Vec<IndexedFile>,
    /// How many of them were not there before.
    pub parsed: usize,
    /// Those found in this run that have no outline.
    pub skipped: Vec<(RelPath, Skip)>,
}

impl Index {
    /// Stores an outline of each source file that `include` accepts. What is done when it is
    /// cancelled stays done.
    pub fn build(&self, include: impl Fn(&RelPath) -> bool, progress: &impl BuildProgress) -> Built {
        let mut built = Built::default();
        let mut tasks = {
            let table = &mut self.state.lock().table;
            self.recall(table, false, |_, task, remembered| built.files.push(task.with_hash(remembered.hash)));
            table.pending_in(&RelPath::root())
        };
        built.files.retain(|file| include(&file.path));
        let unchanged: FxHashSet<&RelPath> = built.files.iter().map(|file| &file.path).collect();
        tasks.retain(|task| !unchanged.contains(&task.path) && include(&task.path));
        progress.begin(tasks.iter().map(|task| task.stamp.size).sum());

        let ingest = |task: &super::table::Task| {
            let ingested = (!progress.is_cancelled()).then(|| self.ingest(task))?;
            self.store.flush_if_due();
            progress.advance(task.stamp.size);
            Some((task.with_hash(ingested.hash), ingested.outline.is_some(), ingested.summary.skip))
        };
        for (file, was_parsed, skip) in tasks.iter().par_bridge().filter_map(ingest).collect::<Vec<_>>() {
            built.parsed += usize::from(was_parsed);
            built.skipped.extend(skip.map(|skip| (file.path.clone(), skip)));
            built.files.push(file);
        }
        built.skipped.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.store.flush();
        self.store.tidy(self.project);
        built
    }
}

//! Keeps the files that a move touches, each parsed once, with the edits planned for it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use symbridge_base::error::Result;
use symbridge_cache::index::IndexedFile;
use symbridge_cache::text::RelPath;
use symbridge_edit::Draft;
use symbridge_workspace::Query;

use crate::csharp::ParsedFile;
use crate::refactor::planning::apply;
use symbridge_edit::Splices;

pub(super) struct OpenFiles<'a> {
    query: &'a Query,
    files: BTreeMap<RelPath, (ParsedFile, Splices)>,
}

impl<'a> OpenFiles<'a> {
    pub(super) fn new(query: &'a Query) -> Self {
        Self { query, files: BTreeMap::new() }
    }

    /// Returns the syntax of `file` and its edits so far. Blocks.
    pub(super) fn open(&mut self, file: &IndexedFile) -> Result<(&ParsedFile, &mut Splices)> {
        let (parsed, edits) = match self.files.entry(file.path.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let parsed = ParsedFile::of(self.query.workspace.document(file)?)?;
                entry.insert((parsed, Splices::default()))
            }
        };
        Ok((parsed, edits))
    }

    /// Makes all edits in `draft`. Fails if any file that was opened has changed since. Blocks.
    pub(super) fn apply_to(self, draft: &mut Draft) -> Result<()> {
        for (parsed, edits) in self.files.values() {
            apply(self.query, draft, &parsed.document, edits.as_slice())?;
        }
        Ok(())
    }
}

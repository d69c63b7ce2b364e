//! This module records where a rename changes the files on disk.

use std::collections::BTreeMap;

use symbridge_base::error::Result;
use symbridge_cache::text::{ContentHash, RelPath, Replacement, Source, Span};
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::{Query, changed_meanwhile};

use crate::draft::Draft;

/// The places that a rename edits.
pub(super) struct EditedPlaces {
    old_name: String,
    new_name: String,
    by_file: BTreeMap<RelPath, FilePlaces>,
    /// Whether every edit only puts the new name in place of the old. Then none keeps the old name as an alias, and
    /// further uses can be renamed in the same way.
    pub(super) only_swaps_names: bool,
}

struct FilePlaces {
    /// The hash of the text that the spans are in.
    hash: ContentHash,
    spans: Vec<Span>,
}

impl EditedPlaces {
    pub(super) fn new(old_name: &str, new_name: &str) -> Self {
        Self {
            old_name: old_name.to_owned(),
            new_name: new_name.to_owned(),
            by_file: BTreeMap::new(),
            only_swaps_names: true,
        }
    }

    /// Records the server's `edits` to the file at `path`, whose text is `source`.
    pub(super) fn add_edits(&mut self, path: &RelPath, source: &Source, edits: &[Replacement]) {
        for edit in edits {
            self.only_swaps_names &= edit.text == self.new_name && edit.span.of(source.text()) == self.old_name;
        }
        self.file(path, source.hash()).spans.extend(edits.iter().map(|edit| edit.span));
    }

    /// Records those of `sites` that are not edited yet. They must have the old name.
    pub(super) fn add_sites(&mut self, sites: &[Site]) -> Result<()> {
        for site in sites {
            let span = self.old_name_at(site);
            let is_new = !self.has(site);
            let file = self.file(&site.file.path, site.file.hash);
            if file.hash != site.file.hash {
                return Err(changed_meanwhile(&site.file.path));
            }
            if is_new {
                file.spans.push(span);
            }
        }
        Ok(())
    }

    /// Puts the new name at every place, in a `draft` that has no edits yet. Blocks.
    pub(super) fn rename_all(&mut self, query: &Query, draft: &mut Draft) -> Result<()> {
        for (path, FilePlaces { hash, spans }) in &mut self.by_file {
            let destination = query.workspace.destination(path)?;
            if draft.document(&destination)?.source.hash() != *hash {
                return Err(changed_meanwhile(path));
            }
            spans.sort_by_key(|span| span.start);
            let edits: Vec<_> = spans.iter().map(|&span| Replacement { span, text: self.new_name.clone() }).collect();
            draft.replace(&destination, &edits)?;
        }
        Ok(())
    }

    /// Whether the old name at `site` is edited.
    pub(super) fn has(&self, site: &Site) -> bool {
        self.touches(&site.file.path, self.old_name_at(site))
    }

    /// Whether any edit lies in `name` or at its edge. Some servers send only the letters that differ, which may be an
    /// insertion just before or after the name.
    pub(super) fn touches(&self, path: &RelPath, name: Span) -> bool {
        let Some(file) = self.by_file.get(path) else { return false };
        file.spans.iter().any(|edited| edited.start <= name.end && name.start <= edited.end)
    }

    fn file(&mut self, path: &RelPath, hash: ContentHash) -> &mut FilePlaces {
        self.by_file.entry(path.clone()).or_insert(FilePlaces { hash, spans: Vec::new() })
    }

    fn old_name_at(&self, site: &Site) -> Span {
        Span::new(site.offset as usize, site.offset as usize + self.old_name.len())
    }
}

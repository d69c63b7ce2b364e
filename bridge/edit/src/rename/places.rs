//! Where a rename changes the files on disk, and the places that its server passed over.

use std::collections::BTreeMap;

use symbridge_base::error::Result;
use symbridge_cache::text::{ContentHash, RelPath, Replacement, Source, Span};
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::{Query, changed_meanwhile};

use crate::Draft;

pub(super) struct EditedPlaces {
    old: String,
    new: String,
    by_file: BTreeMap<RelPath, (ContentHash, Vec<Span>)>,
    /// Each edit is the new name for the old, so none keeps that as an alias.
    pub(super) is_plain: bool,
}

impl EditedPlaces {
    pub(super) fn new(old: &str, new: &str) -> Self {
        Self { old: old.to_owned(), new: new.to_owned(), by_file: BTreeMap::new(), is_plain: true }
    }

    pub(super) fn add(&mut self, path: &RelPath, source: &Source, edits: &[Replacement]) {
        self.is_plain &= edits.iter().all(|it| it.text == self.new && it.span.of(source.text()) == self.old);
        let (_, spans) = self.by_file.entry(path.clone()).or_insert((source.hash(), Vec::new()));
        spans.extend(edits.iter().map(|it| it.span));
    }

    /// Some servers send only the letters that differ, which may be an insertion at a name's edge.
    pub(super) fn touch(&self, path: &RelPath, name: Span) -> bool {
        let edits = self.by_file.get(path);
        edits.is_some_and(|(_, edits)| edits.iter().any(|it| it.start <= name.end && name.start <= it.end))
    }

    pub(super) fn has(&self, site: &Site) -> bool {
        self.touch(&site.file.path, self.name_at(site))
    }

    /// Adds `sites`, which have the old name, and makes all the edits in `empty`.
    pub(super) fn complete(&mut self, query: &Query, sites: &[Site], mut empty: Draft) -> Result<Draft> {
        for site in sites {
            let (span, is_new) = (self.name_at(site), !self.has(site));
            let (hash, spans) = self.by_file.entry(site.file.path.clone()).or_insert((site.file.hash, Vec::new()));
            if *hash != site.file.hash {
                return Err(changed_meanwhile(&site.file.path));
            }
            spans.extend(is_new.then_some(span));
        }
        for (path, (hash, spans)) in &mut self.by_file {
            let destination = query.workspace.destination(path)?;
            if empty.document(&destination)?.source.hash() != *hash {
                return Err(changed_meanwhile(path));
            }
            spans.sort_by_key(|span| span.start);
            let edits: Vec<_> = spans.iter().map(|&span| Replacement { span, text: self.new.clone() }).collect();
            empty.replace(&destination, &edits)?;
        }
        Ok(empty)
    }

    fn name_at(&self, site: &Site) -> Span {
        Span::new(site.offset as usize, site.offset as usize + self.old.len())
    }
}

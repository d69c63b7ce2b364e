//! This module records where a rename changes the files on disk.

use std::collections::BTreeMap;

use symbridge_base::error::Result;
use symbridge_cache::syntax;
use symbridge_cache::text::{ContentHash, RelPath, Replacement, Source, Span};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Query, changed_meanwhile};

use crate::draft::Draft;

/// The places that a rename edits.
pub(super) struct EditedPlaces {
    old_name: String,
    new_name: String,
    by_file: BTreeMap<RelPath, FilePlaces>,
    /// Whether every edit only puts the new name in place of the old, at most spelling out a shorthand. Then further
    /// uses can be renamed in the same way.
    pub(super) only_swaps_names: bool,
    /// Whether the server would keep the old name in an export, as in `export { nice as pretty }`. The edit that is
    /// recorded here does not, so those who import the name have to be renamed too.
    pub(super) has_dropped_alias: bool,
    /// Whether the server keeps the old name as a key, as in `module.exports = { pretty: nice }`.
    pub(super) has_kept_key: bool,
}

struct FilePlaces {
    /// The hash of the text that the edits are for.
    hash: ContentHash,
    edits: Vec<Replacement>,
}

impl EditedPlaces {
    pub(super) fn new(old_name: &str, new_name: &str) -> Self {
        Self {
            old_name: old_name.to_owned(),
            new_name: new_name.to_owned(),
            by_file: BTreeMap::new(),
            only_swaps_names: true,
            has_dropped_alias: false,
            has_kept_key: false,
        }
    }

    /// Records the server's `edits` to the file at `path`, whose text is `source`.
    pub(super) fn add_edits(&mut self, path: &RelPath, source: &Source, edits: &[Replacement]) {
        let old = self.old_name.clone();
        let new = self.new_name.clone();
        // The last two spell out the shorthand `{ old }`: the first keeps its key, and the second keeps its variable.
        let swaps = [new.clone(), format!("{old}: {new}"), format!("{new}: {old}")];
        for mut edit in edits.iter().cloned() {
            if edit.text == format!("{new} as {old}") {
                edit.text.clone_from(&new);
                self.has_dropped_alias = true;
            }
            self.has_kept_key |= edit.text == format!("{old}: {new}");
            self.only_swaps_names &= swaps.contains(&edit.text) && edit.span.of(source.text()) == old;
            self.file(path, source.hash()).edits.push(edit);
        }
    }

    /// Records those of `sites` that are not edited yet, and that can be. They must have the old name. Blocks.
    pub(super) fn add_sites(&mut self, query: &Query, target: &Target, sites: &[Site]) -> Result<()> {
        for in_one_file in sites.chunk_by(|a, b| a.file.path == b.file.path) {
            let document = query.workspace.document(&in_one_file[0].file)?;
            if self.file(&document.path, document.source.hash()).hash != in_one_file[0].file.hash {
                return Err(changed_meanwhile(&document.path));
            }
            let shorthands = document.grammar.language().editing.shorthands;
            let tree = shorthands.and_then(|_| syntax::tree(document.grammar, document.source.text()).ok());

            for site in in_one_file {
                let span = self.old_name_at(site);
                let range = span.range();
                let node =
                    tree.as_ref().and_then(|it| it.root_node().descendant_for_byte_range(range.start, range.end));
                let text = match shorthands.zip(node.map(|node| node.kind())) {
                    // In `{ total }`, the key stays if it is the variable that is renamed. A target without an owner is
                    // surely that. One inside a type or an object may be the key.
                    Some((kinds, kind)) if kind == kinds.in_object && target.owner().is_none() => {
                        format!("{}: {}", self.old_name, self.new_name)
                    }
                    // For any other shorthand it is not known which half is meant. It is left alone, and so is objected
                    // to as a use that is not renamed.
                    Some((kinds, kind)) if kind == kinds.in_object || kind == kinds.in_pattern => continue,
                    _ => self.new_name.clone(),
                };
                if !self.has(site) {
                    self.file(&document.path, site.file.hash).edits.push(Replacement { span, text });
                }
            }
        }
        Ok(())
    }

    /// Puts the new name at every place, in a `draft` that has no edits yet. Blocks.
    pub(super) fn rename_all(&mut self, query: &Query, draft: &mut Draft) -> Result<()> {
        for (path, FilePlaces { hash, edits }) in &mut self.by_file {
            let destination = query.workspace.destination(path)?;
            if draft.document(&destination)?.source.hash() != *hash {
                return Err(changed_meanwhile(path));
            }
            edits.sort_by_key(|edit| edit.span.start);
            draft.replace(&destination, edits)?;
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
        file.edits.iter().any(|edit| edit.span.start <= name.end && name.start <= edit.span.end)
    }

    fn file(&mut self, path: &RelPath, hash: ContentHash) -> &mut FilePlaces {
        self.by_file.entry(path.clone()).or_insert(FilePlaces { hash, edits: Vec::new() })
    }

    fn old_name_at(&self, site: &Site) -> Span {
        Span::new(site.offset as usize, site.offset as usize + self.old_name.len())
    }
}

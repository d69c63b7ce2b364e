//! This file rewrites the qualifiers of Go's names, for code that goes from one package to another.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::imports::{self, ImportedName};
use symbridge_edit::{Draft, Obstacle, Obstacles, Parsed};

use super::packages::{Package, package_clause};
use crate::modules::shared::holds_any;
use crate::names::{free_names, member_after};

/// Some code of one file that changes its package. It is rewritten where it stands, before it moves.
pub(super) struct Transfer<'a> {
    pub(super) from: &'a Package,
    pub(super) to: &'a Package,
    pub(super) file: &'a RelPath,
    pub(super) pieces: &'a [Span],
}

impl Transfer<'_> {
    /// Rewrites all `sources` that use the moved names, and the moved code itself.
    pub(super) fn requalify(
        &self,
        draft: &mut Draft,
        sources: &BTreeSet<RelPath>,
        obstacles: &mut Obstacles,
    ) -> Result<()> {
        let mut moved = Vec::new();
        let mut staying = BTreeSet::new();
        for path in sources {
            if !is_of(draft, path, self.from) {
                continue;
            }
            let outline = draft.document(path)?.outline;
            for symbol in outline.children(None).map(|id| &outline.symbols[id]).filter(|it| it.qualifiers.is_empty()) {
                if self.is_moved(path, symbol.name_span) {
                    moved.push(symbol.name.to_string());
                } else {
                    staying.insert(symbol.name.to_string());
                }
            }
        }

        for path in sources {
            if path == self.file || holds_any(draft, path, &moved) {
                self.requalify_file(draft, path, &moved, &staying, obstacles)?;
            }
        }
        Ok(())
    }

    fn is_moved(&self, path: &RelPath, place: Span) -> bool {
        path == self.file && self.pieces.iter().any(|piece| piece.covers(place))
    }

    fn requalify_file(
        &self,
        draft: &mut Draft,
        path: &RelPath,
        moved: &[String],
        staying: &BTreeSet<String>,
        obstacles: &mut Obstacles,
    ) -> Result<()> {
        let is_in_old = is_of(draft, path, self.from);
        let is_in_new = is_of(draft, path, self.to);
        let file = Parsed::of(draft.document(path)?)?;
        let text = file.source();
        let present: Vec<ImportedName> = imports::all(&file).into_iter().map(|placed| placed.name).collect();
        let old_local = present.iter().find_map(|import| self.from.local_name(import));
        let new_local = present.iter().find_map(|import| self.to.local_name(import));

        let mut edits = Vec::new();
        let mut needed = Vec::new();
        for used in free_names(&file) {
            let name = used.of(text);
            let member = member_after(text, used);
            let is_in_moved_code = self.is_moved(path, used);
            // `qualifier` is the text that names the package, with its dot. `package` is the one that it has to name.
            let (qualifier, package) = match member {
                Some(member) if is_in_moved_code && Some(name) == new_local => {
                    (Span { end: member.start, ..used }, None)
                }
                Some(member) if Some(name) == old_local && moved.iter().any(|it| it == member.of(text)) => {
                    (Span { end: member.start, ..used }, if is_in_new { None } else { Some((self.to, new_local)) })
                }
                _ if is_in_moved_code && staying.contains(name) => {
                    (Span { end: used.start, ..used }, Some((self.from, None)))
                }
                _ if is_in_old && !is_in_moved_code && moved.iter().any(|it| it == name) => {
                    (Span { end: used.start, ..used }, Some((self.to, new_local)))
                }
                _ => continue,
            };

            let Some((package, local)) = package else {
                edits.push(Replacement::new(qualifier, ""));
                continue;
            };
            if !text[qualifier.end as usize..].starts_with(char::is_uppercase) {
                obstacles.add(Obstacle::NotExported, &file.document, used.start);
            }
            if local.is_none() {
                needed.push(package.import());
            }
            edits.push(Replacement::new(qualifier, format!("{}.", local.unwrap_or(&package.name))));
        }

        draft.replace(path, &edits)?;
        needed.dedup();
        for import in &needed {
            imports::add(draft, path, import, "")?;
        }
        let file = Parsed::of(draft.document(path)?)?;
        let still_used: BTreeSet<&str> = free_names(&file).iter().map(|used| used.of(file.source())).collect();
        let is_unused = |import: &ImportedName| {
            self.from.local_name(import).or(self.to.local_name(import)).is_some_and(|local| !still_used.contains(local))
        };
        imports::remove(draft, path, |placed| is_unused(&placed.name))?;
        Ok(())
    }
}

fn is_of(draft: &Draft, path: &RelPath, package: &Package) -> bool {
    let has_name = |text: &str| package_clause(text).is_some_and(|name| name.of(text) == package.name);
    path.parent() == package.folder && draft.peek(path).is_some_and(|source| has_name(source.text()))
}

//! This file follows a Rust file or folder that moves, and so gives its module another path.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;

use super::declarations::{Declaration, undeclare};
use super::paths::Relocation;
use super::tree::ItemPath;
use crate::modules::manifests;
use crate::modules::shared::{holds_any, sources_of};
use crate::moves::Moves;

/// Matches the path of a file that is included, or that is a module by an attribute.
static INCLUDED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\binclude(?:_str|_bytes)?!\s*\(\s*|#\[path\s*=\s*)"([^"]+)""#).expect("the pattern is valid")
});

/// Adds to a move the other part of its module: the folder `cart` for `cart.rs`, or that file for the folder.
pub(crate) fn add_submodule_folder(draft: &Draft, moves: &mut Moves) {
    let Some((from, to)) = moves.0.first().cloned() else { return };
    if from.extension() != "rs" {
        let file_of = |folder: &RelPath| folder.parent().child(&format!("{}.rs", folder.file_name()));
        if draft.peek(&file_of(&from)).is_some() {
            moves.0.insert(0, (file_of(&from), file_of(&to)));
        }
        return;
    }
    let old = ItemPath::of_file(draft, &from);
    let new = ItemPath::of_file(draft, &to);
    let has_submodules = !draft.paths(|path| old.folder().holds(path) && *path != from).is_empty();
    if !old.names.is_empty() && !new.names.is_empty() && old != new && has_submodules {
        moves.0.push((old.folder(), new.folder()));
    }
}

/// Rewrites the paths, and removes the old `mod` lines. Returns those to add once the files have moved.
pub(crate) fn follow_files(draft: &mut Draft, moves: &Moves) -> Result<Vec<Declaration>> {
    let sources = sources_of(draft, Refactorer::Rust);
    follow_included_files(draft, moves, &sources)?;

    let Some((from, to)) = moves.0.first() else { return Ok(Vec::new()) };
    let (from, to) =
        if sources.contains(from) { (from.clone(), to.clone()) } else { (from.child("mod.rs"), to.child("mod.rs")) };
    let old = ItemPath::of_file(draft, &from);
    let new = ItemPath::of_file(draft, &to);
    if !sources.contains(&from) || old.names.is_empty() || old == new {
        return Ok(Vec::new());
    }
    check_destination(&old, &new, &to)?;

    let relocation = Relocation { library_name: old.library_name(draft), is_module: true, old, new };
    let modules = modules_of_crate(draft, &sources, &relocation.old);
    let changes_parent = relocation.old.parent() != relocation.new.parent();
    for path in &sources {
        if moves.includes(path) || holds_any(draft, path, &[relocation.old.name()]) {
            relocation.rewrite(draft, path, &[], &modules)?;
        }
    }
    if changes_parent {
        widen_to_crate(draft, &from)?;
    }

    let mut declarations = Vec::new();
    for (declarer, prefix) in undeclare(draft, &relocation.old)? {
        // Its old neighbours have to see it in its new place.
        let is_private = !prefix.trim_end().ends_with("pub") && !prefix.contains("pub(crate)");
        let prefix = if changes_parent && is_private {
            format!("{}pub(crate) ", prefix.replace("pub(super) ", ""))
        } else {
            prefix
        };
        declarations.push(Declaration { module: relocation.new.clone(), prefix, root_file: Some(declarer) });
    }
    Ok(declarations)
}

/// Fails unless the file at `to` can be the module `new` of the crate that `old` is in.
pub(super) fn check_destination(old: &ItemPath, new: &ItemPath, to: &RelPath) -> Result<()> {
    if old.root != new.root {
        return Err(
            Code::Refused.error(format!("{to} is in another crate, whose dependencies may differ. Use apply_edits"))
        );
    }
    if let Some(name) = new.names.iter().find(|name| !name.chars().all(|c| c.is_alphanumeric() || c == '_')) {
        return Err(Code::InvalidArgument.error(format!("{name} is no name for a module. Give another target_path")));
    }
    Ok(())
}

/// Returns the paths of the modules that are files in the crate of `item`.
pub(super) fn modules_of_crate(draft: &Draft, sources: &BTreeSet<RelPath>, item: &ItemPath) -> BTreeSet<Vec<String>> {
    let modules = sources.iter().filter(|path| item.root.holds(path)).map(|path| ItemPath::of_file(draft, path));
    modules.filter(|module| module.root == item.root).map(|module| module.names).collect()
}

/// Turns each `pub(super)` of the file at `path` into `pub(crate)`, since its old parent is no longer above it.
fn widen_to_crate(draft: &mut Draft, path: &RelPath) -> Result<()> {
    let document = draft.document(path)?;
    let places = document.outline.occurrences(document.grammar, document.source.text(), "pub(super)");
    draft.replace(path, &places.into_iter().map(|place| Replacement::new(place, "pub(crate)")).collect::<Vec<_>>())
}

fn follow_included_files(draft: &mut Draft, moves: &Moves, sources: &BTreeSet<RelPath>) -> Result<()> {
    let existing = draft.paths(|_| true);
    for path in sources {
        let Some(source) = draft.peek(path) else { continue };
        let mut edits = Vec::new();
        for written in INCLUDED.captures_iter(source.text()).filter_map(|found| found.get(1)) {
            if let Some(new) = manifests::rewritten(written.as_str(), path, moves, &existing) {
                edits.push(Replacement::new(Span::new(written.start(), written.end()), new));
            }
        }
        if !edits.is_empty() {
            draft.replace(path, &edits)?;
        }
    }
    Ok(())
}

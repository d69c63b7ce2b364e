//! This file rewrites package clauses, imports and qualifiers for Go files and folders that move.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::imports::{self, ImportedName};
use symbridge_edit::{Draft, Obstacles, Parsed};

use super::packages::{Package, import_path, package_clause};
use super::transfer::Transfer;
use crate::modules::shared::{holds_any, sources_of};
use crate::moves::Moves;
use crate::names::free_names;

pub(crate) fn follow_files(draft: &mut Draft, moves: &Moves, obstacles: &mut Obstacles) -> Result<()> {
    let sources = sources_of(draft, Refactorer::Go);
    for (from, to) in &moves.0 {
        if sources.contains(from) {
            follow_file(draft, &sources, from, to, obstacles)?;
            continue;
        }
        let folders: BTreeSet<RelPath> = sources.iter().filter(|path| from.holds(path)).map(RelPath::parent).collect();
        for folder in folders {
            // A whole module that moves keeps its path.
            let module = folder.ancestors().find(|outer| draft.peek(&outer.child("go.mod")).is_some());
            if module.is_some_and(|module| !from.holds(&module)) {
                follow_package(draft, &sources, &folder, &moves.after(&folder))?;
            }
        }
    }
    Ok(())
}

fn follow_file(
    draft: &mut Draft,
    sources: &BTreeSet<RelPath>,
    from: &RelPath,
    to: &RelPath,
    obstacles: &mut Obstacles,
) -> Result<()> {
    if from.parent() == to.parent() || import_path(draft, &from.parent()).is_none() {
        return Ok(());
    }
    let old = Package::of_file(draft, sources, from)?;
    let mut new = Package::of_file(draft, sources, to)?;
    let has_neighbours = sources.iter().any(|path| path.parent() == new.folder);
    if old.is_external_test() {
        new.name += "_test";
    } else if old.name == "main" && !has_neighbours && draft.document(from)?.source.text().contains("func main(") {
        new.name.clone_from(&old.name);
    }

    let whole = Span::new(0, draft.document(from)?.source.text().len());
    Transfer { from: &old, to: &new, file: from, pieces: &[whole] }.requalify(draft, sources, obstacles)?;
    rename_clause(draft, from, &old.name, &new.name)
}

/// Follows the package in the folder `from`, which moves as a whole. If it has its folder's name, it takes the new one's.
fn follow_package(draft: &mut Draft, sources: &BTreeSet<RelPath>, from: &RelPath, to: &RelPath) -> Result<()> {
    let old = Package::of_file(draft, sources, &from.child("new.go"))?;
    let mut new = Package::of_file(draft, sources, &to.child("new.go"))?;
    let joins_package = sources.iter().any(|path| path.parent() == *to);
    if !joins_package && (old.name != from.file_name() || !to.file_name().chars().all(is_word_char)) {
        new.name.clone_from(&old.name);
    }

    for path in sources {
        if path.parent() == *from {
            rename_clause(draft, path, &old.name, &new.name)?;
            rename_clause(draft, path, &format!("{}_test", old.name), &format!("{}_test", new.name))?;
        }
        if holds_any(draft, path, &[&old.import_path]) {
            redirect_import(draft, path, &old, &new)?;
        }
    }
    Ok(())
}

fn redirect_import(draft: &mut Draft, path: &RelPath, old: &Package, new: &Package) -> Result<()> {
    let file = Parsed::of(draft.document(path)?)?;
    let Some(placed) = imports::all(&file).into_iter().find(|placed| placed.name.module == old.import_path) else {
        return Ok(());
    };
    let mut import = ImportedName { module: new.import_path.clone(), ..placed.name.clone() };

    if old.name != new.name && import.alias.is_none() && old.local_name(&placed.name).is_some() {
        // If the file has the new name for something else, it goes on calling the package by the old.
        if file.document.outline.occurrences(file.document.grammar, file.source(), &new.name).is_empty() {
            let qualifiers = free_names(&file).into_iter().filter(|used| used.of(file.source()) == old.name);
            draft.replace(path, &qualifiers.map(|used| Replacement::new(used, &new.name)).collect::<Vec<_>>())?;
        } else {
            import.alias = Some(old.name.clone());
        }
    }
    imports::add(draft, path, &import, "")?;
    imports::remove(draft, path, |other| other.name == placed.name)?;
    Ok(())
}

fn rename_clause(draft: &mut Draft, path: &RelPath, old: &str, new: &str) -> Result<()> {
    let source = draft.document(path)?.source;
    match package_clause(source.text()) {
        Some(name) if name.of(source.text()) == old => draft.replace(path, &[Replacement::new(name, new)]),
        _ => Ok(()),
    }
}

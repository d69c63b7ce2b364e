//! This file takes the imports that a change has left unused out of it, going by the compiler's word.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Outline};
use symbridge_cache::text::words::word_spans;
use symbridge_cache::text::{RelPath, Span, any_holds};
use symbridge_verify::{EditedFile, Problem, Verdict};
use symbridge_workspace::Workspace;

use super::{Placed, all, remove};
use crate::change::Change;
use crate::draft::Draft;
use crate::parsed::{Parsed, leads_to_member};
use crate::remarks::Note;

/// Returns `change` without the imports that its `verdict` objects to as unused, or `None` if there are none. Blocks.
///
/// An import that the agent has just written stays, since a later edit may be meant to use it.
pub(crate) fn without_unused(
    workspace: &Arc<Workspace>,
    change: &Change,
    files: &[EditedFile],
    verdict: &Verdict,
) -> Result<Option<Change>> {
    let mut problems: Vec<&Problem> = verdict.introduced.iter().collect();
    if change.has_guessed_imports {
        problems.extend(&verdict.warnings_in_files);
    }
    if problems.is_empty() {
        return Ok(None);
    }

    let mut draft = Draft::continuing(workspace.clone(), change)?;
    let mut removed = Vec::new();
    for edited in files {
        let mut reports = problems.clone();
        reports.retain(|problem| problem.path == edited.path && is_about_unused_import(edited, problem));
        if reports.is_empty() {
            continue;
        }
        let Some(file) = edited.after.clone().and_then(|after| Parsed::of(after).ok()) else { continue };
        let before = edited.before.clone().and_then(|before| Parsed::of(before).ok());
        let earlier = before.as_ref().map(all).unwrap_or_default();
        let imports = all(&file);

        let is_unwanted = |placed: &Placed| {
            let is_old = earlier.iter().any(|old| old.name == placed.name);
            // Rust reports an import that only tests or another platform's code need, so its name must be gone too.
            let may_go = if is_old { !is_named(&file, placed) } else { change.has_guessed_imports };
            let is_reported = reports.iter().any(|problem| is_meant(&file, &imports, placed, problem));
            may_go && is_reported && !placed.name.is_export()
        };
        for name in remove(&mut draft, &edited.path, is_unwanted)? {
            if earlier.iter().any(|old| old.name == name) {
                removed.push(name.local_name(file.refactorer).unwrap_or(&name.module).to_owned());
            }
        }
    }

    if !removed.is_empty() {
        draft.notes.push(Note::UnusedImportsRemoved { names: removed });
    }
    let tidied = Change { check_level: change.check_level, ..draft.into_change() };
    let contents = |change: &Change| change.files.iter().map(|file| file.after.clone()).collect::<Vec<_>>();
    // A change that would be left with no file is kept as it is, and is refused for its error.
    if tidied.files.is_empty() || contents(&tidied) == contents(change) { Ok(None) } else { Ok(Some(tidied)) }
}

fn is_about_unused_import(file: &EditedFile, problem: &Problem) -> bool {
    let Some(after) = &file.after else { return false };
    let marks = after.grammar.language().refactoring.unused_import_marks;
    let is_marked = marks.iter().any(|mark| problem.code.ends_with(mark) || problem.message.ends_with(mark));
    is_marked && any_holds(&after.outline.imports, problem.span.start)
}

/// Whether `problem` is about `placed`, which is one of the file's `imports`.
fn is_meant(file: &Parsed, imports: &[Placed], placed: &Placed, problem: &Problem) -> bool {
    let start = problem.span.start;
    // Cargo has one report for several names of a statement, and quotes each. `tsc` points at a wholly unused statement.
    let is_quoted = problem.message.contains(&format!("`{}`", placed.item.of(file.source())));
    let is_for_statement = !imports.iter().any(|other| other.item.holds(start));
    placed.statement.holds(start) && (placed.item.holds(start) || is_quoted || is_for_statement)
}

/// Whether code outside the imports may mean `placed`. A member of the same name does not count.
fn is_named(file: &Parsed, placed: &Placed) -> bool {
    let Some(name) = placed.name.local_name(file.refactorer) else { return false };
    let document = &file.document;
    document.outline.occurrences(document.grammar, file.source(), name).into_iter().any(|place| {
        let before = &file.source()[..place.start as usize];
        !leads_to_member(before) && !any_holds(&document.outline.imports, place.start)
    })
}

/// Returns the files that had a declaration before the change, and are left with nothing but imports.
pub(crate) fn emptied_files(files: &[EditedFile]) -> Vec<RelPath> {
    let declares =
        |outline: &Outline| outline.symbols.iter().any(|it| !matches!(it.kind, Kind::Namespace | Kind::Package));
    let mut emptied = Vec::new();
    for file in files {
        let (Some(before), Some(after)) = (&file.before, &file.after) else { continue };
        let outline = &after.outline;
        if !declares(&before.outline) || declares(outline) || outline.imports.iter().any(|import| import.is_export) {
            continue;
        }
        // All other words must be in comments, in imports, or on a line such as `namespace Shop;` or `package cart`.
        let text = after.source.text();
        let is_inert = |word: &Span| {
            let line = after.source.line(after.source.lines().line_of(word.start)).unwrap_or_default();
            let is_heading = line.starts_with("package ") || line.trim_start().starts_with("namespace ");
            is_heading || any_holds(&outline.prose, word.start) || any_holds(&outline.imports, word.start)
        };
        if word_spans(text).all(|word| is_inert(&word)) {
            emptied.push(file.path.clone());
        }
    }
    emptied
}

//! This module moves a top-level declaration to another file, with the imports that it needs and those of its users.

use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::declarations::{delete_span, start_with_comments_at};
use symbridge_edit::imports::{Imported, ImportedName};
use symbridge_edit::{Draft, Note, Obstacle, Obstacles, Parsed, implicit, imports};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use crate::modules::{Arrival, SymbolMove, go, python, rust, top_statement, typescript};
use crate::names::free_names;

/// Plans to move `target` to the file `typed_to`, which is made if it does not exist. Blocks.
pub fn plan(query: &Query, target: &Target, typed_to: &str) -> Result<Draft> {
    let refactorer = Parsed::of(target.document().clone())?.refactorer;
    let symbol = target.symbol();
    let receiver = if refactorer == Refactorer::Go { symbol.qualifiers.first() } else { None };
    let moved = SymbolMove {
        name: symbol.name.to_string(),
        receiver: receiver.map(|receiver| receiver.to_string()),
        from: query.workspace.destination(&target.document().path)?,
        to: query.workspace.typed_destination(typed_to)?,
    };
    let mut draft = new_draft(query, &moved);
    if refactorer == Refactorer::Go && target.owner().is_none() {
        go::take_out_of_group(&mut draft, &moved.from, symbol.name_span.start)?;
    }
    check_movable(query, &mut draft, target, &moved)?;

    let mut obstacles = Obstacles::default();
    move_one(&mut draft, refactorer, &moved, &mut obstacles)?;
    if obstacles.has(Obstacle::ImportCycle)
        && let Some(with_helpers) = move_with_helpers(query, refactorer, &moved)?
    {
        draft = with_helpers;
        obstacles = Obstacles::default();
    }
    let leaves_tests = is_test_path(&moved.from) && !is_test_path(&moved.to);
    if leaves_tests && implicit::by_outside_caller(target).is_some() {
        obstacles.add(Obstacle::OtherConditions, target.document(), symbol.name_span.start);
    }

    draft.has_guessed_imports = true;
    draft.objections.extend(obstacles.into_objections());
    Ok(draft)
}

fn new_draft(query: &Query, moved: &SymbolMove) -> Draft {
    Draft::new(query.workspace.clone(), format!("move {} to {}", moved.name, moved.to))
}

fn move_one(draft: &mut Draft, refactorer: Refactorer, moved: &SymbolMove, obstacles: &mut Obstacles) -> Result<()> {
    let arrival = match refactorer {
        Refactorer::TypeScript => typescript::follow_symbol(draft, moved, obstacles)?,
        Refactorer::Python => python::follow_symbol(draft, moved, obstacles)?,
        Refactorer::Go => go::follow_symbol(draft, moved, obstacles)?,
        Refactorer::Rust => rust::follow_symbol(draft, moved)?,
    };
    carry_over(draft, moved, &arrival, obstacles)
}

/// Plans the move again, together with the declarations that only the moved code uses, so that the new file need not
/// import the old one. Returns `None` if anything is in the way of that.
fn move_with_helpers(query: &Query, refactorer: Refactorer, moved: &SymbolMove) -> Result<Option<Draft>> {
    let mut draft = new_draft(query, moved);
    let helpers = moved.divide(&mut draft)?.own_helpers(&moved.name);
    if helpers.is_empty() {
        return Ok(None);
    }
    let mut obstacles = Obstacles::default();
    // A script declares a name before it uses it, so in this order no helper needs one that has not moved yet.
    for name in helpers.iter().chain([&moved.name]) {
        let step = SymbolMove { name: name.clone(), receiver: None, from: moved.from.clone(), to: moved.to.clone() };
        if check_has_own_statement(&mut draft, &step).is_err() {
            return Ok(None);
        }
        move_one(&mut draft, refactorer, &step, &mut obstacles)?;
    }
    if !obstacles.into_objections().is_empty() {
        return Ok(None);
    }
    draft.notes.push(Note::HelpersMoved { names: helpers });
    Ok(Some(draft))
}

fn check_movable(query: &Query, draft: &mut Draft, target: &Target, moved: &SymbolMove) -> Result<()> {
    let SymbolMove { name, receiver, from, to } = moved;
    let symbol = target.symbol();
    if receiver.is_none() && (target.owner().is_some() || !symbol.qualifiers.is_empty()) {
        let problem = format!("{} is not a top-level declaration", target.name_path());
        return Err(Code::InvalidArgument.error(format!("{problem}. Move what it belongs to, or use apply_edits")));
    }
    if symbol.kind == Kind::Module {
        return Err(Code::InvalidArgument.error(format!("{name} is a module. Use apply_edits with move_file")));
    }
    if from == to {
        return Err(Code::InvalidArgument.error(format!("{name} is in {to} already. Give another target_path")));
    }
    if query.workspace.index.grammar_of(to).is_none_or(|it| it.language() != target.language() || !it.can_parse()) {
        return Err(
            Code::InvalidArgument.error(format!("{to} is not in the language of {from}. Give another target_path"))
        );
    }
    check_has_own_statement(draft, moved)
}

/// Fails if the statement would take other declarations along, or the condition under which it stands.
fn check_has_own_statement(draft: &mut Draft, moved: &SymbolMove) -> Result<()> {
    let SymbolMove { name, from, .. } = moved;
    let division = moved.divide(draft)?;
    let outline = &division.file.document.outline;
    for id in outline.children(None) {
        let other = &outline.symbols[id];
        let is_nested = top_statement(&division.file, other.name_span.start).is_some_and(|statement| {
            // An assignment is an expression in Python. In JavaScript, a declaration in an expression is in a callback.
            let is_expression =
                statement.kind() == "expression_statement" && division.file.refactorer != Refactorer::Python;
            is_expression
                || matches!(statement.kind(), "if_statement" | "try_statement" | "for_statement" | "with_statement")
        });
        if division.is_moved(other.name_span.start) && (is_nested || !moved.takes(other)) {
            let problem = format!("{name} is declared inside a larger statement, on line {} of {from}", other.lines.0);
            return Err(Code::Refused.error(format!("{problem}. Give it a statement of its own first")));
        }
    }
    Ok(())
}

/// Cuts the code out of its old file, puts it into the new one, and gives both their imports.
fn carry_over(draft: &mut Draft, moved: &SymbolMove, arrival: &Arrival, obstacles: &mut Obstacles) -> Result<()> {
    let division = moved.divide(draft)?;
    let old_text = division.file.source();
    let gap = "\n".repeat(1 + division.file.document.grammar.language().editing.top_level_blank_lines);
    let mut code = if arrival.preface.is_empty() { String::new() } else { format!("{}{gap}", arrival.preface) };
    for (position, piece) in division.pieces.iter().enumerate() {
        // Pieces that follow each other, such as overloads, keep the space between them.
        if let Some(previous) = position.checked_sub(1).map(|previous| division.pieces[previous]) {
            let between = &old_text[previous.end as usize..piece.start as usize];
            code += if between.trim().is_empty() { between } else { &gap };
        }
        code += piece.of(old_text);
    }
    // They go from the last to the first, since the blank lines that go with each may touch the next.
    for &piece in division.pieces.iter().rev() {
        let deletion = delete_span(&draft.document(&moved.from)?, piece)?;
        draft.replace(&moved.from, &[deletion])?;
    }

    let is_new_file = !draft.exists(&moved.to)?;
    if is_new_file {
        // A new file gets the line ends of its first text, and later edits follow those.
        let line_end = if old_text.contains("\r\n") { "\r\n" } else { "\n" };
        // Comments on a file's first line would be taken for its heading, and stay above the imports.
        let text = format!("\n{}{}{code}\n", licence_of(&division.file), arrival.heading)
            .replace("\r\n", "\n")
            .replace('\n', line_end);
        draft.create(&moved.to, &text)?;
        draft.origins.insert(moved.to.clone(), moved.from.clone());
    } else {
        note_clashes(draft, moved, arrival, obstacles)?;
        paste(draft, &moved.to, &code, &gap, &moved.name)?;
    }

    for name in &arrival.imports {
        imports::add(draft, &moved.to, name, old_text)?;
    }
    if is_new_file {
        let first_line = draft.document(&moved.to)?.source.text().find('\n').map_or(0, |end| end + 1);
        draft.replace(&moved.to, &[Replacement::new(Span::new(0, first_line), "")])?;
    }
    for name in &arrival.old_file_gains {
        imports::add(draft, &moved.from, name, old_text)?;
    }
    imports::remove(draft, &moved.from, |placed| arrival.old_file_loses.contains(&placed.name))?;
    Ok(())
}

/// Returns the comments that head `file`, with the blank line below them, if they state its licence.
fn licence_of(file: &Parsed) -> &str {
    let text = file.source();
    let mut end = 0;
    for comment in &file.document.outline.comments {
        if !text[end..comment.start as usize].trim().is_empty() || text.starts_with("#!") {
            break;
        }
        end = comment.end as usize;
        let gap = &text[end..text.len() - text[end..].trim_start().len()];
        // A grammar can count a comment's line end as part of it.
        if gap.matches('\n').count() + usize::from(text[..end].ends_with('\n')) > 1 {
            let heading = &text[..end + gap.len()];
            let is_licence = ["copyright", "licen"].iter().any(|word| heading.to_lowercase().contains(word));
            return if is_licence { heading } else { "" };
        }
    }
    ""
}

/// Objects where the new file has the moved name, or a name that the moved code needs, for something else.
fn note_clashes(draft: &mut Draft, moved: &SymbolMove, arrival: &Arrival, obstacles: &mut Obstacles) -> Result<()> {
    let file = Parsed::of(draft.document(&moved.to)?)?;
    let mut arriving: Vec<&str> = arrival.imports.iter().filter_map(|name| name.local_name(file.refactorer)).collect();
    if moved.receiver.is_none() {
        arriving.push(&moved.name);
    }

    let outline = &file.document.outline;
    for id in outline.children(None) {
        let symbol = &outline.symbols[id];
        if arriving.contains(&&*symbol.name) && symbol.qualifiers.is_empty() && symbol.kind != Kind::Extension {
            obstacles.add(Obstacle::NameTaken, &file.document, symbol.name_span.start);
        }
    }
    for placed in imports::all(&file).iter().filter(|placed| placed.is_top_level) {
        let Some(name) = placed.name.local_name(file.refactorer) else { continue };
        // Python's `import os.path` and `import os` give the same `os`.
        let is_same = |other: &ImportedName| {
            let is_same_package =
                other.what == Imported::Module && other.alias.is_none() && placed.name.alias.is_none();
            other.local_name(file.refactorer) == Some(name)
                && other.what == placed.name.what
                && (other.module == placed.name.module || is_same_package)
        };
        if arriving.contains(&name) && !arrival.imports.iter().any(is_same) {
            obstacles.add(Obstacle::NameTaken, &file.document, placed.item.start);
        }
    }
    Ok(())
}

/// Puts `code` at the end of the file at `path`, but above its tests, and above the first code that uses `name`.
fn paste(draft: &mut Draft, path: &RelPath, code: &str, gap: &str, name: &str) -> Result<()> {
    let file = Parsed::of(draft.document(path)?)?;
    let text = file.source();
    let edit = match place_for_code(&file, name) {
        Some(start) => Replacement::insertion(start, format!("{code}{gap}")),
        None if text.trim().is_empty() => Replacement::insertion(0, format!("{code}\n")),
        None => Replacement::insertion(text.trim_end().len() as u32, format!("{gap}{code}")),
    };
    draft.replace(path, &[edit])
}

/// Returns where code that declares `name` has to go, if not at the end. A script runs from the top, so a declaration
/// must come before its users. Rust's tests are last by convention.
fn place_for_code(file: &Parsed, name: &str) -> Option<u32> {
    let outline = &file.document.outline;
    let start = match file.refactorer {
        Refactorer::TypeScript | Refactorer::Python => {
            let first_use = free_names(file).into_iter().find(|used| used.of(file.source()) == name)?;
            top_statement(file, first_use.start)?.start_byte() as u32
        }
        Refactorer::Rust => {
            let last = &outline.symbols[outline.children(None).last()?];
            if &*last.name != "tests" {
                return None;
            }
            last.extent.start
        }
        Refactorer::Go => return None,
    };
    Some(start_with_comments_at(&file.document, start))
}

#[cfg(test)]
mod tests;

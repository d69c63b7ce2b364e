//! When code moves to another file, this copies the blocks of its old file in which an `#if` chooses between usings:
//!
//! ```text
//! #if NET8_0
//! using System.Text.Json;
//! #else
//! using Newtonsoft.Json;
//! #endif
//! ```
//!
//! Ordinary usings are all copied, and the compiler then says which to remove. It cannot for these, since it sees only
//! one branch of each. So they are added only if the destination does not compile without them.

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::preprocessor::{Conditional, DirectiveKind};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;
use symbridge_servers::ExclusiveLease;
use symbridge_workspace::Query;

use super::directive::{all, placed_in_force};
use super::edit::start_of_code;
use super::prune::find_needless;
use crate::csharp::{LANGUAGE, ParsedFile};

/// The text of each `#if` block that holds only usings, and is above `offset`, where the code that moves is in `file`.
pub(crate) fn conditional_blocks(file: &ParsedFile, offset: u32) -> Vec<String> {
    let mut spans: Vec<Span> = file.document.outline.conditionals.iter().map(Conditional::span).collect();
    spans.retain(|span| span.end <= offset && holds_only_usings(file, *span));
    // A nested block goes with the block around it.
    spans.dedup_by(|inner, outer| outer.covers(*inner));
    spans.into_iter().map(|span| span.of(file.source()).to_owned()).collect()
}

/// Whether `block` has a `using`, and besides those only conditional directives and blank lines.
fn holds_only_usings(file: &ParsedFile, block: Span) -> bool {
    let lines = file.document.source.lines();
    let mut has_using = false;
    for number in lines.line_of(block.start)..=lines.line_of(block.end) {
        let Some(line) = lines.span_of(number, file.source()) else { continue };
        let text = line.of(file.source()).trim();
        if text.is_empty() || DirectiveKind::of_line(text).is_some_and(DirectiveKind::is_conditional) {
            continue;
        }
        let import = file.document.outline.import_at(line.start + file.indentation(line.start).len() as u32);
        // Each other line has to be a whole `using` that is not global. A global one holds in every file already.
        if import.is_none_or(|import| import.is_global || import.span.end > line.end) {
            return false;
        }
        has_using = true;
    }
    has_using
}

/// Adds those of `blocks` that are new to the destination file at `path`, if it does not compile without them.
pub(crate) async fn add_conditional_blocks(
    query: &Query,
    mut draft: Draft,
    path: &RelPath,
    blocks: Vec<String>,
) -> Result<Draft> {
    let document = draft.document(path)?;
    let present = all(&document);
    let mut text = String::new();
    for block in blocks {
        // A block is left out if the file has any of its usings, which would otherwise be there twice.
        let is_known = block.lines().any(|line| present.iter().any(|placed| placed.using.text == line.trim()));
        if !is_known {
            text += &block;
            text.push('\n');
        }
    }
    if text.is_empty() || compiles(query, &draft, &document).await? {
        return Ok(draft);
    }

    let path = path.clone();
    let insert = move |_: &Query| {
        draft.replace(&path, &[insertion(&ParsedFile::of(document)?, &text)])?;
        Ok(draft)
    };
    query.blocking(insert).await
}

/// Whether the server checks `document` as `draft` has it, and finds no compiler error.
async fn compiles(query: &Query, draft: &Draft, document: &Document) -> Result<bool> {
    let ask = |lease: ExclusiveLease| async move {
        draft.clone().open_in(&lease)?;
        // Which usings are needless does not matter here. A report is `Ok` only for a file that was checked and has
        // no errors.
        let reports = find_needless(query, &lease, std::slice::from_ref(document)).await?;
        Ok(reports.iter().all(Result::is_ok))
    };
    query.with_exclusive_lease(LANGUAGE, ask).await?
}

/// Puts the lines of `text` below the file's usings, or else above its code.
fn insertion(file: &ParsedFile, text: &str) -> Replacement {
    let start = start_of_code(file);
    match placed_in_force(file, start).last() {
        Some(last) => Replacement::insertion(file.line(last.span.end).end, format!("\n{}", text.trim_end())),
        None => Replacement::insertion(start, format!("{text}\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_block_of_nothing_but_usings_is_carried_along() {
        let block = "#if A\n  using One;\n#if B\nusing Two;\n#endif\n\n#else\nusing Three = N.Three;\n#endif";
        let text =
            format!("#if G\nglobal using G;\n#endif\n{block}\n#if C\nusing C;\nclass D {{ }}\n#endif\nclass E {{ }}");
        assert_eq!(conditional_blocks(&ParsedFile::of_text(&text).unwrap(), text.len() as u32), [block]);
    }
}

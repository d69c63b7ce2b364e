//! Inserts and deletes `using` directives in a draft.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{NodeExt, SymbolId};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::{Draft, declarations};

use super::directive::{Placed, Using, all, placed_in_force};
use crate::csharp::{ParsedFile, is_code};

/// New directives are placed as if `System` sorted before other namespaces.
const SYSTEM_FIRST: bool = true;

/// Adds those of `wanted` that `path` lacks, where they hold for the code at `offset`. Returns those it added. Blocks.
pub(crate) fn add(draft: &mut Draft, path: &RelPath, offset: u32, wanted: &[Using]) -> Result<Vec<Using>> {
    let file = ParsedFile::of(draft.document(path)?)?;
    let anywhere = all(&file.document);
    let mut missing = wanted.to_vec();
    missing.retain(|using| !anywhere.iter().any(|placed| placed.using == *using));
    missing.sort_by_key(|using| using.sort_key(SYSTEM_FIRST));
    missing.dedup();

    let present = placed_in_force(&file, offset);
    let mut edits = Vec::new();
    for using in &missing {
        edits.push(insertion(&file, &present, using, missing.last() == Some(using)));
    }
    draft.replace(path, &edits)?;
    Ok(missing)
}

/// Puts `using` in its sorted place among the `present` directives.
///
/// If there are none, all new directives go to the same place, and only the one that `is_last_to_add` gets a blank line
/// below it.
fn insertion(file: &ParsedFile, present: &[Placed], using: &Using, is_last_to_add: bool) -> Replacement {
    let text = &using.text;
    let key = using.sort_key(SYSTEM_FIRST);
    if let Some(previous) = present.iter().rfind(|placed| placed.using.sort_key(SYSTEM_FIRST) < key) {
        let end = file.after_trailing_comment(previous.span.end);
        return Replacement::insertion(end, format!("\n{}{text}", file.indentation(previous.span.start)));
    }

    let start = match present.first() {
        Some(first) => first.span.start,
        None => start_of_code(file),
    };
    // A file's first directives are set apart from its code.
    let blank_line = if present.is_empty() && is_last_to_add { "\n" } else { "" };
    Replacement::insertion(start, format!("{text}\n{blank_line}{}", file.indentation(start)))
}

/// The place for a file's first `using`: below any comments and directives at the top, and above the first declaration,
/// statement or attribute.
pub(super) fn start_of_code(file: &ParsedFile) -> u32 {
    const FIRST_SYMBOL: SymbolId = 0;
    let mut items = file.root().items().into_iter().filter(is_code);
    let start = match items.find(|item| !matches!(item.kind(), "extern_alias_directive" | "using_directive")) {
        Some(first) => first.span().start,
        None => file.source().len() as u32,
    };
    match file.document.outline.symbols.first() {
        // A statement or an assembly attribute comes before the first declaration.
        Some(first) if first.extent.start > start => start,
        Some(first) if first.kind.is_namespace() => first.extent.start,
        // A type keeps the comments above it.
        Some(_) => file.with_comments(FIRST_SYMBOL).start,
        None => start,
    }
}

/// Deletes the directives at `spans`, which must be in order. Blocks.
pub(crate) fn remove(draft: &mut Draft, path: &RelPath, spans: &[Span]) -> Result<()> {
    let document = draft.document(path)?;
    let text = document.source.text();

    // A deletion takes the space around it along, so neighbours have to go as one.
    let mut runs: Vec<Span> = Vec::new();
    for &span in spans {
        if let Some(run) = runs.last_mut()
            && (Span { start: run.end, end: span.start }).of(text).trim().is_empty()
        {
            run.end = span.end;
        } else {
            runs.push(span);
        }
    }

    let edits = runs.into_iter().map(|run| declarations::delete_span(&document, run)).collect::<Result<Vec<_>>>()?;
    draft.replace(path, &edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_starts_below_a_heading_in_a_region() {
        let text = "#region Terms\n// Ours\n#endregion\nusing A;\n#if X\nusing B;\n#endif\nnamespace N { }\n";
        assert_eq!(&text[start_of_code(&ParsedFile::of_text(text).unwrap()) as usize..], "namespace N { }\n");
    }
}

//! Makes a declaration more visible, by changing its access modifiers.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{NodeExt, SymbolId};
use symbridge_cache::text::Span;
use symbridge_edit::WidenedMember;

use crate::csharp::{ParsedFile, after_attributes};
use symbridge_edit::Splices;

/// Gives the symbol `id` the keyword `access` in place of those it has, and describes that for the draft's notes.
pub(super) fn widen(
    file: &ParsedFile,
    id: SymbolId,
    access: &'static str,
    edits: &mut Splices,
) -> Result<WidenedMember> {
    let node = file.declaration(id)?;
    let symbol = file.symbol(id);
    let widened = WidenedMember { name: symbol.name.to_string(), access };

    // The edit may be there already: this is called for each use of a name, and `private static int a, b;` has one
    // modifier for two names. Modifiers precede the name, so an edit after it belongs to something else, such as a
    // member of this type.
    let mut in_declaration = edits.as_slice().iter().filter(|edit| node.span().covers(edit.span));
    if in_declaration.any(|edit| edit.text.trim_end() == access && edit.span.start <= symbol.name_span.start) {
        return Ok(widened);
    }

    let mut keywords = node.parts_of_kind("modifier");
    keywords.retain(|modifier| matches!(file.text(*modifier), "private" | "protected" | "internal"));
    let Some((first, others)) = keywords.split_first() else {
        edits.insert(after_attributes(node).unwrap_or(node).span().start, format!("{access} "));
        return Ok(widened);
    };
    edits.replace(first.span(), access);
    // The second word of `private protected` goes, with the space before it.
    for other in others {
        edits.replace(Span { start: other.span().start - 1, end: other.span().end }, "");
    }
    Ok(widened)
}

//! Changes how visible a declaration is.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{NodeExt, SymbolId};
use symbridge_cache::text::Span;

use crate::refactor::code::{Code, is_code};
use crate::refactor::splices::Splices;

pub(super) fn set(code: &Code, id: SymbolId, access: &str, edits: &mut Splices) -> Result<()> {
    let node = code.declaration(id)?;
    let mut written = node.parts_of_kind("modifier");
    written.retain(|it| matches!(code.text(*it), "private" | "protected" | "internal"));
    let first = node.parts().into_iter().find(|it| it.kind() != "attribute_list" && is_code(it));
    let start = first.unwrap_or(node).span().start;
    // Several names of one statement may each ask for it.
    if edits.0.iter().any(|it| {
        it.text.trim_end() == access && node.span().covers(it.span) && it.span.start <= code.symbol(id).name_span.start
    }) {
        return Ok(());
    }
    match written.split_first() {
        None => edits.insert(start, format!("{access} ")),
        Some((first, rest)) => {
            edits.replace(first.span(), access);
            rest.iter().for_each(|it| edits.replace(Span { start: it.span().start - 1, ..it.span() }, ""));
        }
    }
    Ok(())
}

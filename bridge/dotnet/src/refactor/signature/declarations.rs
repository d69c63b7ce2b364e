//! Rewrites the parameter list of a declaration, and finds the uses of a parameter in its body.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Modifiers, NodeExt, SymbolId};
use symbridge_cache::text::Span;

use super::change::{SignatureChange, Slot};
use super::lists::Item;
use super::parameters::parameter_list;
use crate::csharp::ParsedFile;
use crate::refactor::names::is_unqualified;
use symbridge_edit::Splices;
use symbridge_refactor::signature::NewParameter;

/// Gives the method `id` its new parameters.
pub(super) fn rewrite(file: &ParsedFile, id: SymbolId, change: &SignatureChange, edits: &mut Splices) -> Result<()> {
    let added = match &change.added {
        Some(new) => new_parameter_text(file, id, new)?,
        None => String::new(),
    };
    let mut items = Vec::new();
    for slot in &change.slots {
        items.push(match slot {
            Slot::Old(index) => Item::kept(*index),
            Slot::New => Item::New(added.clone()),
        });
    }
    parameter_list(file, id)?.rewrite(file, &items, edits);
    Ok(())
}

fn new_parameter_text(file: &ParsedFile, id: SymbolId, new: &NewParameter) -> Result<String> {
    let symbol = file.symbol(id);
    let implements_partial = symbol.is_partial && file.declaration(id)?.field("body").is_some();
    // No call can use a default value of an explicit implementation, or of the implementing half of a partial method.
    // The compiler warns if they have one.
    let takes_default = !implements_partial && !symbol.has(Modifiers::EXPLICIT_IMPLEMENTATION);
    Ok(match &new.default_value {
        Some(value) if takes_default => format!("{} {} = {value}", new.written_type, new.name),
        _ => format!("{} {}", new.written_type, new.name),
    })
}

/// The offsets where `name` stands alone after the parameters of the method `id`, in any branch of an `#if`.
pub(super) fn uses_in_body(file: &ParsedFile, id: SymbolId, name: &str) -> Result<Vec<u32>> {
    let document = &file.document;
    let start = file.declaration(id)?.field("parameters").map_or(0, |list| list.span().end);
    let body = Span { start, end: file.symbol(id).extent.end };

    let mut offsets = Vec::new();
    for span in document.outline.occurrences_in(document.grammar, file.source(), body, name.trim_start_matches('@')) {
        if file.token_at(span.start).is_none_or(is_unqualified) {
            offsets.push(span.start);
        }
    }
    Ok(offsets)
}

//! The parameter list of a declaration.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Node, NodeExt, SymbolId};
use symbridge_cache::text::Span;

use super::lists::{Cell, Item, List};
use super::shape::{Shape, Slot};
use crate::refactor::code::Code;
use crate::refactor::names::is_unqualified;
use crate::refactor::refusal;
use crate::refactor::splices::Splices;

pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) written_type: String,
    pub(super) is_this: bool,
    pub(super) is_params: bool,
    pub(super) is_optional: bool,
}

impl Parameter {
    pub(super) fn all(code: &Code, id: SymbolId) -> Result<Vec<Self>> {
        Ok(list_of(code, id)?.cells.iter().map(|cell| Self::read(code, cell)).collect())
    }

    /// The grammar gives a `params` parameter no node of its own.
    fn read(code: &Code, cell: &Cell<'_>) -> Self {
        let whole = cell.nodes.first().copied().filter(|it| it.kind() == "parameter");
        let from_end = |place: usize| cell.nodes.iter().rev().nth(place).copied();
        let text = |node: Option<Node>| node.map_or("", |it| code.text(it)).to_owned();
        Self {
            name: text(whole.map_or(from_end(0), |it| it.field("name"))),
            written_type: text(whole.map_or(from_end(1), |it| it.field("type"))),
            is_this: whole.is_some_and(|it| code.has_modifier(it, "this")),
            is_params: cell.nodes.iter().any(|it| it.kind() == "params"),
            is_optional: whole.is_some_and(|it| it.part_of_kind("=").is_some()),
        }
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name.trim_start_matches('@') == name.trim_start_matches('@')
    }
}

fn list_of(code: &Code, id: SymbolId) -> Result<List<'_>> {
    let list = code.declaration(id)?.field("parameters").and_then(|it| List::read(code, it));
    list.ok_or_else(|| {
        refusal(format!("the parameters of {} in {} have an #if among them", code.symbol(id).name, code.document.path))
    })
}

pub(super) fn rewrite(code: &Code, id: SymbolId, shape: &Shape, edits: &mut Splices) -> Result<()> {
    let (node, symbol) = (code.declaration(id)?, code.symbol(id));
    // No call can use a default here, so the compiler warns of one.
    let takes_default = symbol.bases.is_empty() && !(symbol.is_partial && node.field("body").is_some());
    let added = shape.added.iter().map(|new| match new.default_value.as_ref().filter(|_| takes_default) {
        Some(value) => format!("{} {} = {value}", new.written_type, new.name),
        None => format!("{} {}", new.written_type, new.name),
    });
    let added: String = added.collect();
    let item = |slot: &Slot| match slot {
        Slot::Old(index) => Item::Old(*index, String::new()),
        Slot::New => Item::New(added.clone()),
    };
    list_of(code, id)?.rewrite(code, &shape.slots.iter().map(item).collect::<Vec<_>>(), edits);
    Ok(())
}

/// Where `name` stands alone after the parameters of `id`, in any branch of an `#if`.
pub(super) fn uses_in_body(code: &Code, id: SymbolId, name: &str) -> Result<Vec<u32>> {
    let start = code.declaration(id)?.field("parameters").map_or(0, |it| it.span().end);
    let (document, body) = (&code.document, Span { start, ..code.symbol(id).extent });
    let spans = document.outline.occurrences_in(document.grammar, code.source(), body, name.trim_start_matches('@'));
    Ok(spans.into_iter().map(|it| it.start).filter(|&at| code.token_at(at).is_none_or(is_unqualified)).collect())
}

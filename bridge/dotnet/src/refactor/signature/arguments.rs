//! A call's new arguments. Those with side effects are evaluated in their old order, by name if need be.

use symbridge_cache::syntax::{Node, NodeExt};

use super::calls::{Call, Obstacle};
use super::lists::Item;
use super::shape::{Shape, Slot};
use crate::refactor::code::{Code, descendants};

const NAMELESS: Obstacle =
    "these calls would need named arguments, which `params` or the overrides' different names rule out";
pub(super) const DROPS_EFFECT: Obstacle = "the dropped argument may have a side effect";

#[derive(Clone, Copy)]
struct Argument {
    slot: Slot,
    /// Absent for the new one.
    cell: Option<usize>,
    is_named: bool,
}

/// `value` is for the new parameter. Without it that is left out, unless later arguments need its place filled.
pub(super) fn rearranged(
    code: &Code,
    call: &Call<'_>,
    shape: &Shape,
    value: Option<&str>,
) -> Result<Vec<Item>, Obstacle> {
    let place = |it: &Argument| shape.slots.iter().position(|slot| *slot == it.slot);
    let old = call.bound.iter().enumerate().map(|(cell, &(index, is_named))| Argument {
        slot: Slot::Old(index),
        cell: Some(cell),
        is_named,
    });
    let mut written: Vec<Argument> = old.filter(|it| place(it).is_some()).collect();
    let new = Argument { slot: Slot::New, cell: None, is_named: false };
    let is_in_the_way = place(&new).is_some() && written.iter().any(|it| !it.is_named && place(it) > place(&new));
    let value = value.or_else(|| shape.added.as_ref()?.default_value.as_deref().filter(|_| is_in_the_way));
    written.extend(value.map(|_| new));

    let mut sorted = written.clone();
    sorted.sort_by_key(|it| if it.is_named { Some(usize::MAX) } else { place(it) });
    let node = |it: &Argument| it.cell.map(|cell| call.list.cells[cell].nodes[0]);
    let clash =
        |a: Node, b: Node| has_effect(code, a) && !is_constant(code, b) || has_effect(code, b) && !is_constant(code, a);
    let is_swapped =
        |a: &Argument, b: &Argument| a.cell > b.cell && node(a).zip(node(b)).is_some_and(|(a, b)| clash(a, b));
    let is_safe = sorted.iter().enumerate().all(|(at, a)| !sorted[at + 1..].iter().any(|b| is_swapped(a, b)));
    let mut ordered = if is_safe { sorted } else { written };
    // Next to named arguments, the new one reads best last.
    if let Some(at) = ordered
        .iter()
        .position(|it| it.cell.is_none())
        .filter(|&at| place(&new) != Some(at + usize::from(call.is_reduced)))
    {
        ordered[at..].rotate_left(1);
    }

    let is_spread = |slot: Slot| matches!(slot, Slot::Old(index) if shape.parameters()[index].is_params);
    let (mut items, mut is_in_place) = (Vec::new(), true);
    for (at, argument) in ordered.iter().enumerate() {
        let own = Some(at + usize::from(call.is_reduced));
        is_in_place &=
            !argument.is_named && (place(argument) == own || is_spread(argument.slot) && place(argument) < own);
        let label = match is_in_place || argument.is_named {
            true => String::new(),
            false => format!("{}: ", shape.label(argument.slot).filter(|_| !is_spread(argument.slot)).ok_or(NAMELESS)?),
        };
        items.push(match argument.cell {
            Some(cell) => Item::Old(cell, label),
            None => Item::New(label + value.unwrap_or_default()),
        });
    }
    items.extend((call.bound.len()..call.list.cells.len()).map(|cell| Item::Old(cell, String::new())));
    Ok(items)
}

/// Whether `call` fits the new parameters as it stands.
pub(super) fn can_stay(code: &Code, call: &Call<'_>, shape: &Shape) -> bool {
    shape.added.as_ref().is_none_or(|it| it.default_value.is_some() && it.argument.is_none())
        && rearranged(code, call, shape, None).is_ok_and(|items| call.list.has_already(&items))
}

/// Reading a property or an element counts as having none.
pub(super) fn has_effect(code: &Code, argument: Node<'_>) -> bool {
    let is_deferred = |it: Node| matches!(it.kind(), "lambda_expression" | "anonymous_method_expression");
    let acts = |it: Node| match it.kind() {
        "invocation_expression" => it.field("function").is_none_or(|it| code.text(it) != "nameof"),
        "object_creation_expression" | "implicit_object_creation_expression" | "assignment_expression" => true,
        "await_expression" | "throw_expression" | "declaration_expression" | "declaration_pattern" | "++" | "--" => {
            true
        }
        _ => false,
    };
    !value_of(argument).is_some_and(is_deferred) && descendants(argument).any(acts)
}

fn is_constant(code: &Code, argument: Node<'_>) -> bool {
    let kinds = ["this", "typeof_expression", "default_expression", "lambda_expression"];
    value_of(argument).is_some_and(|it| {
        it.kind().ends_with("_literal") || kinds.contains(&it.kind()) || code.text(it).starts_with("nameof(")
    })
}

fn value_of(argument: Node<'_>) -> Option<Node<'_>> {
    argument.parts().into_iter().rfind(|it| !it.is_extra())
}

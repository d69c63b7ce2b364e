//! Works out a call's new arguments.
//!
//! Arguments with side effects have to be evaluated in their old order. If the parameters' new order would change
//! that, the arguments stay where they are and get names: `M(F(), G())` becomes `M(a: F(), b: G())`.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_edit::Obstacle;

use super::calls::{Call, is_nameof};
use super::change::{SignatureChange, Slot};
use super::lists::Item;
use crate::csharp::{ParsedFile, descendants};

/// One argument of the new call.
#[derive(Clone, Copy)]
struct Argument {
    slot: Slot,
    /// The index of its parameter in the new list.
    position: usize,
    /// Its index in the old call. It is `None` for the argument of the added parameter.
    cell: Option<usize>,
    /// Whether the old call says its parameter's name.
    is_named: bool,
}

/// The items of the new argument list, with `value` for the new parameter.
///
/// Without a value that parameter is left out, unless later arguments need its place filled.
pub(super) fn rearranged(
    file: &ParsedFile,
    call: &Call<'_>,
    change: &SignatureChange,
    value: Option<&str>,
) -> Result<Vec<Item>, Obstacle> {
    let mut arguments = kept_arguments(call, change);
    let value = value.or_else(|| placeholder(&arguments, change));
    if value.is_some()
        && let Some(position) = change.position_of(Slot::New)
    {
        arguments.push(Argument { slot: Slot::New, position, cell: None, is_named: false });
    }

    // Unnamed arguments go into the order of their parameters. Named ones follow, in the order that they had.
    let mut sorted = arguments.clone();
    sorted.sort_by_key(|argument| if argument.is_named { usize::MAX } else { argument.position });
    if !reorders_effects(file, call, &sorted) {
        arguments = sorted;
    }

    // A new argument that is not at the position of its parameter needs a name, and then it reads best last.
    if let Some(index) = arguments.iter().position(|argument| argument.slot == Slot::New)
        && arguments[index].position != call.position_of(index)
    {
        arguments[index..].rotate_left(1);
    }

    let mut items = labelled_items(call, change, &arguments, value.unwrap_or_default())?;
    // The cells that set an attribute's properties stay at the end.
    items.extend((call.bindings.len()..call.list.cells.len()).map(Item::kept));
    Ok(items)
}

/// Whether `call` fits the new parameters as it stands.
pub(super) fn can_stay(file: &ParsedFile, call: &Call<'_>, change: &SignatureChange) -> bool {
    // Every call gets a new argument if the added parameter is required, and also if the client has said what to pass.
    let needs_argument = change.added.as_ref().is_some_and(|new| new.default_value.is_none() || new.argument.is_some());
    !needs_argument && rearranged(file, call, change, None).is_ok_and(|items| call.list.has_already(&items))
}

/// The old arguments in their old order, without those of a removed parameter.
fn kept_arguments(call: &Call<'_>, change: &SignatureChange) -> Vec<Argument> {
    let mut arguments = Vec::new();
    for (cell, binding) in call.bindings.iter().enumerate() {
        let slot = Slot::Old(binding.parameter);
        if let Some(position) = change.position_of(slot) {
            arguments.push(Argument { slot, position, cell: Some(cell), is_named: binding.is_named });
        }
    }
    arguments
}

/// The new parameter's default value, if it has to be written out since an unnamed argument comes after it. When `b =
/// 0` is added to `M(int a, int c = 0)`, the call `M(1, 2)` becomes `M(1, 0, 2)`.
fn placeholder<'a>(arguments: &[Argument], change: &'a SignatureChange) -> Option<&'a str> {
    let position = change.position_of(Slot::New)?;
    if !arguments.iter().any(|argument| !argument.is_named && argument.position > position) {
        return None;
    }
    change.added.as_ref()?.default_value.as_deref()
}

/// Whether writing the arguments as `sorted` would swap two whose order of evaluation may matter.
fn reorders_effects(file: &ParsedFile, call: &Call<'_>, sorted: &[Argument]) -> bool {
    let cells: Vec<usize> = sorted.iter().filter_map(|argument| argument.cell).collect();
    for (index, &first) in cells.iter().enumerate() {
        for &second in &cells[index + 1..] {
            let is_swapped = first > second;
            if is_swapped
                && order_matters(file, call.list.cells[first].first_node(), call.list.cells[second].first_node())
            {
                return true;
            }
        }
    }
    false
}

/// Whether evaluating one of two arguments may change the value of the other.
fn order_matters(file: &ParsedFile, one: Node<'_>, other: Node<'_>) -> bool {
    (has_effect(file, one) && !is_constant(file, other)) || (has_effect(file, other) && !is_constant(file, one))
}

/// Turns `arguments` into list items. From the first that is named or out of its position, all get names.
fn labelled_items(
    call: &Call<'_>,
    change: &SignatureChange,
    arguments: &[Argument],
    new_value: &str,
) -> Result<Vec<Item>, Obstacle> {
    let mut items = Vec::new();
    let mut is_positional = true;
    for (index, argument) in arguments.iter().enumerate() {
        let is_params = change.is_params(argument.slot);
        let written_position = call.position_of(index);
        // `params` takes all the arguments from its position on.
        let is_in_place = argument.position == written_position || (is_params && argument.position < written_position);
        if argument.is_named || !is_in_place {
            is_positional = false;
        }

        let mut label = String::new();
        if !is_positional && !argument.is_named {
            match change.label_for(argument.slot) {
                Some(name) if !is_params => label = format!("{name}: "),
                _ => return Err(Obstacle::NeedsNamedArguments),
            }
        }
        items.push(match argument.cell {
            Some(cell) => Item::Old { cell, label },
            None => Item::New(label + new_value),
        });
    }
    Ok(items)
}

/// Whether evaluating `argument` may have a side effect. Reading a property or an element counts as having none.
pub(super) fn has_effect(file: &ParsedFile, argument: Node<'_>) -> bool {
    // Passing `() => Save()` does not run it.
    if value_of(argument)
        .is_some_and(|value| matches!(value.kind(), "lambda_expression" | "anonymous_method_expression"))
    {
        return false;
    }
    descendants(argument).any(|node| is_effect(file, node))
}

fn is_effect(file: &ParsedFile, node: Node<'_>) -> bool {
    match node.kind() {
        "invocation_expression" => !is_nameof(file, node),
        "object_creation_expression" | "implicit_object_creation_expression" => true,
        "assignment_expression" | "++" | "--" | "await_expression" | "throw_expression" => true,
        // `out var count` and `item is Book book` declare a variable.
        "declaration_expression" | "declaration_pattern" => true,
        _ => false,
    }
}

/// Whether no side effect can change the value of `argument`.
fn is_constant(file: &ParsedFile, argument: Node<'_>) -> bool {
    let Some(value) = value_of(argument) else { return false };
    value.kind().ends_with("_literal")
        || matches!(value.kind(), "this" | "typeof_expression" | "default_expression" | "lambda_expression")
        || value.field("function").is_some_and(|called| file.text(called) == "nameof")
}

/// The `total` of `amount: ref total`.
fn value_of(argument: Node<'_>) -> Option<Node<'_>> {
    argument.parts().into_iter().rfind(|part| !part.is_extra())
}

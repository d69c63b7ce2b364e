//! This file puts the value of a local variable in the places that use it.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Replacement;
use symbridge_edit::Parsed;
use symbridge_edit::declarations::delete_span;

use super::statements::{ancestors, descendants, first_expression, function_around, unwrapped};
use super::variables::{Mention, Writes, check_names_its_variables, mentions};
use super::{Offer, Plan};
use crate::calls::may_have_side_effect;

/// These need no parentheses, wherever they stand.
#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "attribute", "call", "dictionary", "dictionary_comprehension", "false", "generator_expression", "identifier", "list",
    "list_comprehension", "none", "parenthesized_expression", "set", "set_comprehension", "string", "subscript", "true",
    "tuple",
];
/// Code inside one of these may be worked out later, several times, or not at all.
#[rustfmt::skip]
const CONDITIONAL: &[&str] = &[
    "boolean_operator", "comparison_operator", "conditional_expression", "dictionary_comprehension",
    "generator_expression", "lambda", "list_comprehension", "set_comprehension",
];

pub(super) fn offer(file: &Parsed, statement: Node<'_>) -> Option<Offer> {
    let assignment = unwrapped(statement);
    let variable =
        assignment.field("left").filter(|it| it.kind() == "identifier" && assignment.kind() == "assignment")?;
    let value = first_expression(statement)?;
    let name = file.text(variable);
    let function = function_around(statement)?;
    let mut mentions = mentions(file, function);
    mentions.retain(|mention| mention.name == name && mention.node != variable);

    let checked = check_names_its_variables(file, function).and(check(file, statement, variable, value, &mentions));
    let plan = checked.and_then(|()| {
        let mut edits = vec![delete_span(&file.document, statement.span()).map_err(|error| error.to_string())?];
        edits.extend(mentions.iter().map(|used| Replacement::new(used.span(), written_at(file, value, used.node))));
        Ok(Plan::Edits(edits))
    });
    Some(Offer { title: format!("Inline variable `{name}`"), plan })
}

/// Says why `value` cannot take the place of `variable` at its other mentions, `uses`.
fn check(
    file: &Parsed,
    statement: Node<'_>,
    variable: Node<'_>,
    value: Node<'_>,
    uses: &[Mention<'_>],
) -> Result<(), String> {
    let writes = Writes::at(file, variable);
    let rest_of_line = file.source()[statement.end_byte()..].lines().next().unwrap_or_default();
    if uses.is_empty() {
        return Err("nothing uses the variable".to_owned());
    }
    if uses.iter().any(|used| used.writes() || !writes.surely_precede(used.node, statement.span().start)) {
        return Err("the variable may have another value where it is used".to_owned());
    }
    if uses.iter().any(|used| ancestors(used.node).any(|outer| outer.kind() == "interpolation")) {
        return Err("the variable is used inside a string".to_owned());
    }
    if !rest_of_line.trim().is_empty() {
        return Err("the comment on its line would be lost".to_owned());
    }

    // In `run(folder.name)`, only the variable keeps a temporary folder from being removed.
    let is_only_looked_into =
        |used: &Mention<'_>| used.node.parent().is_some_and(|it| it.kind() == "attribute" && !is_callee(it));
    if value.kind() == "call" && uses.iter().any(is_only_looked_into) {
        return Err("its object may be needed for longer than it would then live".to_owned());
    }

    let is_constant = matches!(value.kind(), "integer" | "float" | "true" | "false" | "none")
        || (value.kind() == "string" && !value.has_part("interpolation"));
    if is_constant || matches!(uses, [only] if is_next_to_run(statement, value, only.node)) {
        Ok(())
    } else {
        Err("its value would be worked out at another time, or more than once".to_owned())
    }
}

/// Whether `used` is reached once after `statement`, before anything can change `value` or be changed by it.
fn is_next_to_run(statement: Node<'_>, value: Node<'_>, used: Node<'_>) -> bool {
    let siblings = statement.parent().map(NodeExt::items).unwrap_or_default();
    let next = siblings.into_iter().find(|sibling| sibling.start_byte() >= statement.end_byte());
    let Some(expression) = next.and_then(first_expression).filter(|it| it.span().covers(used.span())) else {
        return false;
    };
    let mut around = ancestors(used).take_while(|outer| expression.span().covers(outer.span()));
    // The left side of `and` or `<` always runs. That of `a if b else c` does not.
    let is_conditional = around.any(|outer| {
        let is_operator = outer.kind().ends_with("_operator");
        CONDITIONAL.contains(&outer.kind()) && !(is_operator && outer.start_byte() == used.start_byte())
    });

    // The method that gets the value is taken to be the same before and after it is worked out.
    let is_affected = |node: Node<'_>| {
        matches!(node.kind(), "attribute" | "subscript") && !is_callee(node) && may_have_side_effect(value)
    };
    let mut earlier = descendants(expression).into_iter().filter(|node| node.end_byte() <= used.start_byte());
    !is_conditional && !earlier.any(|node| may_have_side_effect(node) || is_affected(node))
}

fn is_callee(node: Node<'_>) -> bool {
    node.parent().is_some_and(|call| call.field("function") == Some(node))
}

/// Returns `value` as it has to be written in the place of `used`.
fn written_at(file: &Parsed, value: Node<'_>, used: Node<'_>) -> String {
    let holder = used.parent().map_or("", |parent| parent.kind());
    let stands_alone = matches!(holder, "argument_list" | "assignment" | "keyword_argument" | "return_statement");
    let is_loose = matches!(value.kind(), "expression_list" | "yield");
    let is_number = matches!(value.kind(), "integer" | "float") && holder != "attribute";
    if ATOMS.contains(&value.kind()) || is_number || (stands_alone && !is_loose) {
        file.text(value).to_owned()
    } else {
        format!("({})", file.text(value))
    }
}

//! This file moves a statement's value, or an argument of its call, into a variable above the statement.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Replacement;
use symbridge_edit::Parsed;
use symbridge_edit::declarations::indentation_at;

use super::statements::{first_expression, function_around, unwrapped};
use super::{Offer, Plan, unused_name};
use crate::calls::may_have_side_effect;

/// A variable would say no more than one of these does, or cannot hold it.
#[rustfmt::skip]
const NOT_EXTRACTED: &[&str] = &[
    "dictionary_splat", "ellipsis", "false", "identifier", "list_splat", "named_expression", "none", "true", "yield",
];

pub(super) fn offers(file: &Parsed, statement: Node<'_>) -> Vec<Offer> {
    // In a class's body the variable would be a new member.
    let is_at_top = statement.parent().is_some_and(|parent| parent.kind() == "module");
    if !is_at_top && function_around(statement).is_none() {
        return Vec::new();
    }
    let Some(value) = first_expression(statement) else { return Vec::new() };

    let mut offers = Vec::new();
    let inner = unwrapped(statement);
    let has_name = inner.kind() == "assignment" && inner.field("left").is_some_and(|it| it.kind() == "identifier");
    // In a function without a result, `return close()` has no value that could be named.
    let result_type = function_around(statement).and_then(|function| function.field("return_type"));
    let is_nothing = inner.kind() == "return_statement" && result_type.is_some_and(|it| file.text(it) == "None");
    if value != inner && !has_name && !is_nothing {
        offers.extend(offer(file, statement, value, "Extract variable".to_owned()));
    }
    for (position, argument) in leading_arguments(value).into_iter().enumerate() {
        offers.extend(offer(file, statement, argument, format!("Extract argument {} into a variable", position + 1)));
    }
    offers
}

/// Returns the values of the arguments of the call `value`, as far as no side effect comes before them.
fn leading_arguments(value: Node<'_>) -> Vec<Node<'_>> {
    let call = if matches!(value.kind(), "await" | "yield") { value.named_child(0).unwrap_or(value) } else { value };
    let (Some(callee), Some(list)) = (call.field("function"), call.field("arguments")) else { return Vec::new() };
    if list.kind() != "argument_list" || may_have_side_effect(callee) {
        return Vec::new();
    }

    let mut arguments = Vec::new();
    // In `self.stack[-1].append(...)`, the object is read before any argument.
    let mut follows_read =
        callee.kind() != "identifier" && callee.field("object").is_none_or(|it| it.kind() != "identifier");
    for item in list.items() {
        let argument = if item.kind() == "keyword_argument" { item.field("value").unwrap_or(item) } else { item };
        if may_have_side_effect(argument) {
            // It could change what an earlier argument has read.
            if !follows_read {
                arguments.push(argument);
            }
            break;
        }
        follows_read |= !matches!(argument.kind(), "identifier" | "integer" | "none" | "true" | "false");
        arguments.push(argument);
    }
    arguments
}

fn offer(file: &Parsed, statement: Node<'_>, value: Node<'_>, title: String) -> Option<Offer> {
    let is_empty_collection = matches!(value.kind(), "list" | "dictionary" | "tuple") && value.items().is_empty();
    if NOT_EXTRACTED.contains(&value.kind()) || is_empty_collection {
        return None;
    }
    let name = unused_name(file, "extracted");
    let start = statement.span().start;
    let text = file.text(value);
    // An argument may be broken into lines, which only the call's parentheses have allowed.
    let is_bracketed = matches!(value.kind(), "call" | "dictionary" | "list" | "parenthesized_expression" | "string");
    let has_broken_callee = value.field("function").is_some_and(|callee| file.text(callee).contains('\n'));
    let needs_parentheses = text.contains('\n') && (!is_bracketed || has_broken_callee);
    let text = if needs_parentheses { format!("({text})") } else { text.to_owned() };

    let declaration = format!("{name} = {text}\n{}", indentation_at(&file.document, start));
    let edits = vec![Replacement::insertion(start, declaration), Replacement::new(value.span(), name)];
    Some(Offer { title, plan: Ok(Plan::Edits(edits)) })
}

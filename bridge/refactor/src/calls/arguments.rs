//! This file reads the arguments of a call.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;
use symbridge_edit::Parsed;

/// The nodes that end with the name which they call, as `cart.total` and `Cart::total` do, or that add type arguments.
#[rustfmt::skip]
const CALLEES: &[&str] = &[
    "attribute", "field_expression", "generic_function", "index_expression", "member_expression", "non_null_expression",
    "scoped_identifier", "selector_expression", "subscript",
];
#[rustfmt::skip]
const WITH_SIDE_EFFECTS: &[&str] = &[
    "assignment_expression", "augmented_assignment_expression", "await", "await_expression", "call", "call_expression",
    "macro_invocation", "named_expression", "new_expression", "try_expression", "update_expression", "yield",
    "yield_expression",
];
/// The code inside one of these does not run where it stands.
const DEFERRED: &[&str] = &["arrow_function", "closure_expression", "func_literal", "function_expression", "lambda"];

pub(crate) struct Call {
    /// The list with its parentheses.
    pub(crate) list: Span,
    pub(crate) arguments: Vec<Argument>,
    /// Whether it names the function by its type, as `Cart::total(cart)` and `Cart.total(cart)` do.
    pub(crate) is_through_type: bool,
}

pub(crate) struct Argument {
    pub(crate) span: Span,
    /// The `size` of Python's `size=1`.
    pub(crate) keyword: Option<Span>,
    pub(crate) spread: Option<Spread>,
    pub(crate) may_have_side_effect: bool,
}

/// An argument that stands for any number of them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    Positional,
    Keywords,
}

impl Call {
    /// Reads the call of the name at `offset`, if it is called there.
    pub(crate) fn of_name_at(file: &Parsed, offset: u32) -> Option<Self> {
        let name = file.token_at(offset)?;
        let is_through_type = is_through_type(file.refactorer, &file.source()[..offset as usize]);
        if name.parent()?.kind() == "token_tree" {
            let list =
                name.next_sibling().filter(|&next| next.kind() == "token_tree" && file.text(next).starts_with('('))?;
            return Some(Self { list: list.span(), arguments: arguments_in_macro(list), is_through_type });
        }

        let mut callee = name;
        while let Some(parent) = callee.parent().filter(|parent| CALLEES.contains(&parent.kind())) {
            // In `total.bind(cart)` it is the object, and not what is called.
            let adds_at_end =
                matches!(parent.kind(), "generic_function" | "index_expression" | "non_null_expression" | "subscript");
            if adds_at_end != (parent.start_byte() == callee.start_byte()) {
                return None;
            }
            callee = parent;
        }
        let call =
            callee.parent().filter(|call| call.field("function").or(call.field("constructor")) == Some(callee))?;
        let list = call.field("arguments").filter(|list| matches!(list.kind(), "arguments" | "argument_list"))?;
        let arguments = list.items().into_iter().map(argument).collect();
        Some(Self { list: list.span(), arguments, is_through_type })
    }
}

/// Whether the code `before` a called name ends with a type, going by the convention for their names.
fn is_through_type(refactorer: Refactorer, before: &str) -> bool {
    match refactorer {
        Refactorer::Rust => before.ends_with("::"),
        Refactorer::Python => {
            let object =
                before.strip_suffix('.').unwrap_or_default().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            let object = object.unwrap_or_default().trim_start_matches('_');
            object.starts_with(char::is_uppercase) && (object.len() == 1 || object.contains(char::is_lowercase))
        }
        Refactorer::TypeScript | Refactorer::Go => false,
    }
}

fn argument(node: Node<'_>) -> Argument {
    let spread = match node.kind() {
        "spread_element" | "list_splat" | "variadic_argument" => Some(Spread::Positional),
        "dictionary_splat" => Some(Spread::Keywords),
        _ => None,
    };
    let keyword = if node.kind() == "keyword_argument" { node.field("name").map(NodeExt::span) } else { None };
    Argument { span: node.span(), keyword, spread, may_have_side_effect: may_have_side_effect(node) }
}

pub(crate) fn may_have_side_effect(expression: Node<'_>) -> bool {
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        if WITH_SIDE_EFFECTS.contains(&node.kind()) {
            return true;
        }
        if !DEFERRED.contains(&node.kind()) {
            pending.extend(node.items());
        }
    }
    false
}

/// Splits the tokens of a call inside a Rust macro at its commas. A comma of a closure or a generic type gives too many
/// arguments, and such a call then fits no function.
fn arguments_in_macro(list: Node<'_>) -> Vec<Argument> {
    let mut tokens = list.parts();
    tokens.retain(|token| !token.is_extra());
    let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let mut arguments = Vec::new();
    for tokens in inside.split(|token| token.kind() == ",") {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { continue };
        arguments.push(Argument {
            span: Span { start: first.span().start, end: last.span().end },
            keyword: None,
            spread: None,
            may_have_side_effect: tokens.iter().any(|token| token.kind() == "token_tree"),
        });
    }
    arguments
}

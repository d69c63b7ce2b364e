//! Finds the cancellation token that a call can pass on.

use symbridge_cache::syntax::{Node, NodeExt};

use crate::csharp::{ParsedFile, ancestors};
use crate::refactor::names::last_name;

pub(super) const TYPE: &str = "CancellationToken";
pub(super) const NAMESPACE: &str = "System.Threading";
/// A lambda's parameter with no written type is taken for a token if it has one of these names.
const USUAL_NAMES: [&str; 4] = ["cancellationToken", "ct", "stoppingToken", "cancellation"];
/// An expression that holds one of these is taken for a `CancellationTokenSource`, if its `Token` is read.
const SOURCE_HINTS: [&str; 5] = ["cts", "source", "cancel", "timeout", "linked"];

/// The name of the nearest local or parameter that is a token.
///
/// A field is never taken, since its token may outlive the operation.
pub(super) fn in_scope<'t>(file: &'t ParsedFile, call: Node<'t>) -> Option<&'t str> {
    for node in ancestors(call) {
        if let Some(token) = local_before(file, node).or_else(|| parameter_of(file, node)) {
            return Some(token);
        }
        if hides_outer_locals(file, node) {
            break;
        }
    }
    None
}

/// Whether code inside `node` cannot use the locals and parameters around it.
pub(super) fn hides_outer_locals(file: &ParsedFile, node: Node<'_>) -> bool {
    match node.kind() {
        // the body of a type
        "declaration_list" => true,
        // `static () => Save()`
        "lambda_expression" | "anonymous_method_expression" | "local_function_statement" => {
            node.parts().into_iter().any(|part| file.text(part) == "static")
        }
        _ => false,
    }
}

/// The nearest token that a statement before `node`, in the same block, declares.
fn local_before<'t>(file: &'t ParsedFile, node: Node<'t>) -> Option<&'t str> {
    for earlier in std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling) {
        // The grammar wraps each top-level statement in a node of its own.
        let statement = if earlier.kind() == "global_statement" { earlier.named_child(0) } else { Some(earlier) };
        if let Some(statement) = statement
            && statement.kind() == "local_declaration_statement"
            && let Some(token) = token_declared_by(file, statement)
        {
            return Some(token);
        }
    }
    None
}

/// The `token` of `CancellationToken token = Next();` or of `var token = source.Token;`.
fn token_declared_by<'t>(file: &'t ParsedFile, statement: Node<'t>) -> Option<&'t str> {
    let declaration = statement.part_of_kind("variable_declaration")?;
    let written_type = declaration.field("type")?;
    let is_var = written_type.kind() == "implicit_type";
    for declarator in declaration.parts_of_kind("variable_declarator").into_iter().rev() {
        // The items of `token = Next()` are the name and the value. A variable without an initializer is skipped, since
        // it may have no value yet.
        let Some(value) = declarator.items().get(1).copied() else { continue };
        if is_token_type(file, written_type) || (is_var && is_token_of_source(file.text(value))) {
            return Some(file.text(declarator.field("name")?));
        }
    }
    None
}

/// Whether `value` is like `timeout.Token`. Other things have a `Token` too, such as a parser, so the text before the
/// dot has to hold one of the [`SOURCE_HINTS`].
fn is_token_of_source(value: &str) -> bool {
    let Some(owner) = value.strip_suffix(".Token") else { return false };
    let owner = owner.to_lowercase();
    SOURCE_HINTS.iter().any(|hint| owner.contains(hint))
}

/// The last parameter of `function` that is a token, if it is a function.
fn parameter_of<'t>(file: &'t ParsedFile, function: Node<'t>) -> Option<&'t str> {
    let list = function.field("parameters")?;
    // In `ct => Save()`, the one name stands for the list.
    let parameters = if list.kind() == "implicit_parameter" { vec![list] } else { list.parts_of_kind("parameter") };
    for parameter in parameters.into_iter().rev() {
        let name = file.text(parameter.field("name").unwrap_or(parameter));
        let is_token = match parameter.field("type") {
            // An `out` parameter may have no value yet, so it cannot be passed on.
            Some(written_type) => is_token_type(file, written_type) && !file.has_modifier(parameter, "out"),
            None => USUAL_NAMES.contains(&name),
        };
        if is_token {
            return Some(name);
        }
    }
    None
}

/// Whether `written_type` is `CancellationToken`, and neither `CancellationToken?` nor `CancellationToken[]`.
fn is_token_type(file: &ParsedFile, written_type: Node<'_>) -> bool {
    !matches!(written_type.kind(), "nullable_type" | "array_type") && last_name(file.text(written_type)) == TYPE
}

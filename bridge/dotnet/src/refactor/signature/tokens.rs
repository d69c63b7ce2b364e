//! The cancellation token that a call can pass on.

use symbridge_cache::syntax::{Node, NodeExt};

use crate::refactor::code::{Code, ancestors};
use crate::refactor::names::last_name;

pub(super) const TYPE: &str = "CancellationToken";
pub(super) const NAMESPACE: &str = "System.Threading";
/// A lambda's parameters have no written type.
const USUAL_NAMES: [&str; 4] = ["cancellationToken", "ct", "stoppingToken", "cancellation"];

/// The nearest local or parameter that is a token. A field's may outlive the operation, so none is taken.
pub(super) fn in_scope<'t>(code: &'t Code, call: Node<'t>) -> Option<&'t str> {
    for node in ancestors(call) {
        let earlier = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
        let statements =
            earlier.filter_map(|it| if it.kind() == "global_statement" { it.named_child(0) } else { Some(it) });
        let local = statements.filter(|it| it.kind() == "local_declaration_statement").find_map(|it| local(code, it));
        if let Some(token) = local.or_else(|| parameter(code, node)) {
            return Some(token);
        } else if is_closed(code, node) {
            break;
        }
    }
    None
}

/// Whether code inside `node` cannot use the locals and parameters around it.
pub(super) fn is_closed(code: &Code, node: Node<'_>) -> bool {
    let is_function =
        matches!(node.kind(), "lambda_expression" | "anonymous_method_expression" | "local_function_statement");
    is_function && node.parts().into_iter().any(|it| code.text(it) == "static") || node.kind() == "declaration_list"
}

fn is_token(code: &Code, written: Node<'_>) -> bool {
    written.kind() != "nullable_type" && written.kind() != "array_type" && last_name(code.text(written)) == TYPE
}

fn local<'t>(code: &'t Code, statement: Node<'t>) -> Option<&'t str> {
    let declaration = statement.part_of_kind("variable_declaration")?;
    let written = declaration.field("type")?;
    let fits = |it: &Node| {
        let value = it.items().get(1).map(|it| code.text(*it));
        // `source.Token` may also be a parser's, so its source has to look the part.
        let is_from_source = |it: &str| {
            it.strip_suffix(".Token").is_some_and(|it| {
                ["cts", "source", "cancel", "timeout", "linked"].iter().any(|hint| it.to_lowercase().contains(hint))
            })
        };
        value.is_some_and(|it| is_token(code, written) || written.kind() == "implicit_type" && is_from_source(it))
    };
    Some(code.text(declaration.parts_of_kind("variable_declarator").into_iter().rfind(fits)?.field("name")?))
}

fn parameter<'t>(code: &'t Code, function: Node<'t>) -> Option<&'t str> {
    let list = function.field("parameters")?;
    let all = if list.kind() == "implicit_parameter" { vec![list] } else { list.parts_of_kind("parameter") };
    let name = |it: Node<'t>| code.text(it.field("name").unwrap_or(it));
    let fits = |it: &Node<'t>| match it.field("type") {
        Some(written) => is_token(code, written) && !code.has_modifier(*it, "out"),
        None => USUAL_NAMES.contains(&name(*it)),
    };
    all.into_iter().rfind(fits).map(name)
}

//! This module finds the uses of names that a file imports only under `if TYPE_CHECKING:`.
//!
//! That condition holds for a type checker and never when the code runs, so a checker accepts what would be a
//! `NameError`.

use std::collections::BTreeSet;

use symbridge_cache::syntax::{Grammar, Node, NodeExt, tree};
use symbridge_cache::text::words::find_whole;
use symbridge_cache::text::{RelPath, Span};

const CONDITION: &str = "TYPE_CHECKING";

/// A place where Python would look for such a name.
pub(super) struct RunTimeUse {
    pub(super) span: Span,
    pub(super) is_in_annotation: bool,
}

/// What one identifier does with its name.
#[derive(PartialEq)]
enum Role {
    Reads,
    Annotates,
    /// It may give the name a value, as a parameter, an assignment or another import does.
    Binds,
    /// It means something else, as `b` does in `a.b`, or is never run.
    Nothing,
}

/// Returns the places in the file at `path` that need a name which only a type checker has.
pub(super) fn uses_at_run_time(path: &RelPath, text: &str) -> Vec<RunTimeUse> {
    if !text.contains(CONDITION) {
        return Vec::new();
    }
    let Some(Ok(tree)) = Grammar::for_path(path).map(|grammar| tree(grammar, text)) else { return Vec::new() };
    let root = tree.root_node();
    let postpones_annotations =
        text.lines().any(|line| line.starts_with("from __future__") && line.contains("annotations"));

    let mut uses = Vec::new();
    for name in names_imported_for_types(root, text) {
        let mut roles = Vec::new();
        for offset in find_whole(text, name, &[]) {
            let node = root.descendant_for_byte_range(offset, offset + name.len());
            if let Some(node) = node.filter(|node| node.kind() == "identifier") {
                roles.push((node.span(), role_of(node, text)));
            }
        }
        // Scopes are not followed, so a name that is bound anywhere else is taken to be there.
        if roles.iter().any(|(_, role)| *role == Role::Binds) {
            continue;
        }
        for (span, role) in roles {
            if role == Role::Reads || (role == Role::Annotates && !postpones_annotations) {
                uses.push(RunTimeUse { span, is_in_annotation: role == Role::Annotates });
            }
        }
    }
    uses
}

fn names_imported_for_types<'a>(root: Node<'_>, text: &'a str) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    let blocks = root.parts().into_iter().filter_map(|statement| block_for_types(statement, text));
    for import in blocks.flat_map(NodeExt::parts).filter(|statement| statement.kind().starts_with("import_")) {
        for imported in import.fields("name") {
            // `import a.b` gives the name `a`, and `import a.b as c` the name `c`.
            let given = imported.field("alias").unwrap_or(imported).span().of(text);
            names.extend(given.split('.').next());
        }
    }
    names
}

/// Returns the block of `statement`, if that is `if TYPE_CHECKING:` or `if typing.TYPE_CHECKING:`.
fn block_for_types<'t>(statement: Node<'t>, text: &str) -> Option<Node<'t>> {
    let condition = statement.field("condition")?.span().of(text);
    let is_for_types = statement.kind() == "if_statement" && condition.rsplit('.').next() == Some(CONDITION);
    if is_for_types && !condition.contains(' ') { statement.field("consequence") } else { None }
}

fn role_of(identifier: Node<'_>, text: &str) -> Role {
    let ancestors: Vec<Node<'_>> = std::iter::successors(identifier.parent(), Node::parent).collect();
    let holds = |node: Option<Node<'_>>| node.is_some_and(|node| node.span().holds(identifier.span().start));
    let parent = ancestors[0];
    let is_member = parent.kind() == "attribute" && holds(parent.field("attribute"));
    let is_keyword = parent.kind() == "keyword_argument" && holds(parent.field("name"));
    if is_member || is_keyword || ancestors.iter().any(|&outer| holds(block_for_types(outer, text))) {
        return Role::Nothing;
    }
    if ancestors.iter().any(|outer| outer.kind().starts_with("import_")) {
        return Role::Binds;
    }

    if let Some(position) = ancestors.iter().rposition(|outer| outer.kind() == "type") {
        // Python never runs the annotation of a local variable, nor the value of a `type` statement unasked.
        let is_in_function = ancestors.iter().any(|outer| outer.kind() == "function_definition");
        return match ancestors.get(position + 1).map(Node::kind) {
            Some("assignment") if is_in_function => Role::Nothing,
            Some("type_alias_statement" | "type_parameter") => Role::Nothing,
            _ => Role::Annotates,
        };
    }
    let is_target =
        matches!(parent.kind(), "assignment" | "for_statement" | "for_in_clause") && holds(parent.field("left"));
    let is_declared = holds(parent.field("name")) || parent.kind().contains("pattern");
    let is_parameter = matches!(parent.kind(), "parameters" | "lambda_parameters" | "typed_parameter");
    if is_target || is_declared || is_parameter { Role::Binds } else { Role::Reads }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts for each use of `Cart` in `code` whether it is in an annotation.
    #[track_caller]
    fn check(code: &str, expected: &[bool]) {
        let text =
            format!("if typing.TYPE_CHECKING:\n    from shop import Basket as Cart\n    Carts = list[Cart]\n{code}\n");
        let uses = uses_at_run_time(&RelPath::parse("a.py"), &text);
        assert_eq!(uses.iter().map(|used| used.is_in_annotation).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_use_in_code_or_in_an_annotation_that_is_run_is_found() {
        check("def f(x): return isinstance(x, Cart) or Cart.empty()", &[false, false]);
        check("def f(x: list[Cart]) -> Cart: ...", &[true, true]);
    }

    #[test]
    fn what_is_never_run_or_means_something_else_is_left_alone() {
        check("from __future__ import annotations\ndef f(x: Cart): ...", &[]);
        check("def f(x: 'Cart'):\n    y: Cart = x.Cart(Cart=1)  # Cart", &[]);
        check("else:\n    Cart = object\nCart()", &[]);
        check("def f():\n    from shop import Cart\n    return Cart()", &[]);
    }
}

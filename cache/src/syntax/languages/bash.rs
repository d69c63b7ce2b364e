use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::Rules;
use super::common::{add_with_hash_doc, is_long};
use crate::syntax::Kind;
use crate::syntax::declaration::NodeExt;
use crate::syntax::outliner::Outliner;

pub(super) const RULES: Rules = Rules {
    comments: &["comment"],
    literals: &["ansi_c_string", "heredoc_body", "raw_string", "string"],
    interpolations: &["arithmetic_expansion", "command_substitution", "expansion", "simple_expansion"],
    declarations: &["command", "function_definition", "program"],
    declare,
    ..Rules::NONE
};

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "program" => globals(cx, node),
        "function_definition" => {
            add_with_hash_doc(cx, cx.declaration(Kind::Function, node, node.field("name")?).body(node.field("body")));
        }
        _ if matches!(cx.text(node.field("name")?), "source" | ".") => cx.add_import(node),
        _ => {}
    }
    Some(())
}

/// A variable is declared by its first assignment outside any function, loop or subshell.
fn globals<'t>(cx: &mut Outliner<'t>, program: Node<'t>) {
    let mut seen = FxHashSet::default();
    let mut pending = vec![program];
    while let Some(node) = pending.pop() {
        let (kind, assignments) = match node.kind() {
            "variable_assignment" => (Kind::Variable, vec![node]),
            "declaration_command" => {
                let kind = if is_read_only(cx, node) { Kind::Constant } else { Kind::Variable };
                (kind, node.parts_of_kind("variable_assignment"))
            }
            "program"
            | "case_item"
            | "case_statement"
            | "compound_statement"
            | "elif_clause"
            | "else_clause"
            | "if_statement"
            | "list"
            | "redirected_statement"
            | "variable_assignments"
            | "ERROR" => {
                pending.extend(node.items().into_iter().rev());
                continue;
            }
            _ => continue,
        };
        for &assignment in &assignments {
            let name = assignment.field("name").filter(|name| name.kind() == "variable_name");
            if let Some(name) = name.filter(|name| seen.insert(cx.text(*name))) {
                let hidden = assignment.field("value").filter(|value| is_long(cx, *value));
                add_with_hash_doc(cx, cx.declaration(kind, node, name).one_of(&assignments, assignment).body(hidden));
            }
        }
    }
}

fn is_read_only(cx: &Outliner<'_>, command: Node<'_>) -> bool {
    let mut words = command.parts().into_iter().map(|part| cx.text(part));
    words.any(|word| word == "readonly" || word.starts_with('-') && word.contains('r'))
}

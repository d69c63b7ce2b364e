use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::common::{add_with_hash_doc, is_long};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::Kind;
use crate::syntax::declaration::NodeExt;
use crate::syntax::outliner::Outliner;

pub(super) static LANGUAGE: Language =
    Language {
        name: "bash",
        file_types: &[FileType::parsed("bash", &["sh", "bash"], || tree_sitter_bash::LANGUAGE.into())
            .with_file_names(&[".bashrc", ".bash_profile", ".bash_aliases", ".bash_logout", ".profile", "PKGBUILD"])],
        syntax: SYNTAX,
        projects: staged::projects::bash::PROJECTS,
        navigation: staged::navigation::bash::NAVIGATION,
        editing: staged::editing::bash::EDITING,
        checking: staged::checking::bash::CHECKING,
        linking: staged::linking::bash::LINKING,
        testing: staged::testing::bash::TESTING,
        review: staged::review::bash::REVIEW,
    };

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["ansi_c_string", "heredoc_body", "raw_string", "string"],
    interpolations: &["arithmetic_expansion", "command_substitution", "expansion", "simple_expansion"],
    declarations: &["command", "function_definition", "program"],
    declare,
    ..SyntaxRules::DEFAULT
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

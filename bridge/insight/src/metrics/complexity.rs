//! Where control flow forks, in every grammar.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Node, NodeExt, Skip, tree};

const FORKS: [&str; 39] = [
    "c_style_for_statement",
    "catch_block",
    "catch_clause",
    "conditional",
    "conditional_expression",
    "do_statement",
    "do_while_statement",
    "elif_clause",
    "else_if_clause",
    "elsif",
    "enhanced_for_statement",
    "except_clause",
    "for",
    "for_element",
    "for_expression",
    "for_in_clause",
    "for_in_statement",
    "for_range_loop",
    "for_statement",
    "foreach_statement",
    "if",
    "if_clause",
    "if_element",
    "if_expression",
    "if_modifier",
    "if_statement",
    "loop_expression",
    "rescue",
    "rescue_modifier",
    "seh_except_clause",
    "ternary_expression",
    "unless",
    "unless_modifier",
    "until",
    "until_modifier",
    "while",
    "while_expression",
    "while_modifier",
    "while_statement",
];
/// The arms of a `switch` or a `match`.
const ARMS: [&str; 18] = [
    "case_clause",
    "case_item",
    "case_statement",
    "communication_case",
    "expression_case",
    "in_clause",
    "match_arm",
    "match_conditional_expression",
    "stab_clause",
    "switch_case",
    "switch_expression_arm",
    "switch_expression_case",
    "switch_label",
    "switch_section",
    "switch_statement_case",
    "type_case",
    "when",
    "when_entry",
];
const DEFAULT_ARMS: [&str; 7] = ["default", "else", "_ =>", "_ ->", "*)", "case _:", "true ->"];
const SHORT_CIRCUITS: [&str; 6] = ["&&", "||", "and", "or", "??", "?:"];
/// Elsewhere those tokens are references, patterns or the parameters of a closure.
const OPERATIONS: [&str; 6] = ["binary", "boolean", "logical", "list", "let_chain", "if_null"];
const ELIXIR_FORKS: [&str; 4] = ["if", "unless", "for", "with"];

/// The offset of each fork.
pub(super) fn forks(document: &Document) -> Result<Vec<u32>, Skip> {
    let (text, language) = (document.source.text(), document.grammar.language_name());
    let tree = tree(document.grammar, text)?;
    let (mut cursor, mut parents, mut forks) = (tree.walk(), vec![""], Vec::new());
    loop {
        let node = cursor.node();
        if is_fork(node, parents.last().copied().unwrap_or_default(), language, text) {
            forks.push(node.span().start);
        }
        if cursor.goto_first_child() {
            parents.push(node.kind());
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok(forks);
            }
            parents.pop();
        }
    }
}

fn is_fork(node: Node<'_>, parent: &str, language: &str, text: &str) -> bool {
    match (node.kind(), language) {
        (token, _) if !node.is_named() => {
            SHORT_CIRCUITS.contains(&token) && OPERATIONS.iter().any(|it| parent.contains(it))
        }
        // There it is the whole statement, and not an arm.
        ("case_statement", "bash") => false,
        ("call", "elixir") => node.field("target").is_some_and(|it| ELIXIR_FORKS.contains(&it.span().of(text))),
        ("stab_clause", _) if parent == "anonymous_function" => false,
        (kind, _) if ARMS.contains(&kind) => {
            let (code, is_name) = (node.span().of(text), |c: char| c.is_alphanumeric() || c == '_');
            let begins = |start: &&str| {
                code.strip_prefix(start).is_some_and(|rest| !start.ends_with(is_name) || !rest.starts_with(is_name))
            };
            !DEFAULT_ARMS.iter().any(begins)
        }
        (kind, _) => FORKS.contains(&kind),
    }
}

//! Finds the places where control flow branches, in any grammar.

use symbridge_cache::index::Document;
use symbridge_cache::languages::ReviewRules;
use symbridge_cache::syntax::{Node, NodeExt, Skip, tree};
use symbridge_cache::text::words::is_word_char;

/// How the arm of a `switch` or `match` begins that takes whatever is left. It adds no path of its own.
const DEFAULT_ARMS: &[&str] = &["default", "else", "_ =>", "_ ->", "*)", "case _:", "true ->"];
const SHORT_CIRCUITS: &[&str] = &["&&", "||", "and", "or", "??", "?:"];
/// One of [`SHORT_CIRCUITS`] branches only under a node whose kind holds one of these, as `binary_expression` does.
/// Elsewhere it is something else, such as the reference `&&x` or the empty parameters of the closure `|| x`.
const OPERATIONS: &[&str] = &["binary", "boolean", "logical", "list", "let_chain", "if_null"];

/// The offset of each place that adds one to the cyclomatic complexity.
pub(super) fn branches(document: &Document) -> Result<Vec<u32>, Skip> {
    let text = document.source.text();
    let rules = &document.grammar.language().review;
    let tree = tree(document.grammar, text)?;

    let mut cursor = tree.walk();
    let mut parent_kinds = Vec::new();
    let mut offsets = Vec::new();
    loop {
        let node = cursor.node();
        if is_branch(node, parent_kinds.last().copied().unwrap_or_default(), rules, text) {
            offsets.push(node.span().start);
        }
        if cursor.goto_first_child() {
            parent_kinds.push(node.kind());
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok(offsets);
            }
            parent_kinds.pop();
        }
    }
}

fn is_branch(node: Node<'_>, parent_kind: &str, rules: &ReviewRules, text: &str) -> bool {
    let kind = node.kind();
    // An unnamed node is a token, and its kind is its text.
    if !node.is_named() {
        return SHORT_CIRCUITS.contains(&kind) && OPERATIONS.iter().any(|operation| parent_kind.contains(operation));
    }
    // Elixir's grammar reads `if` and `unless` as calls.
    if kind == "call" {
        return node.field("target").is_some_and(|target| rules.branching_calls.contains(&target.span().of(text)));
    }
    if rules.arm_kinds.contains(&kind) {
        // A grammar may give the clauses of a closure the same kind as the arms of a `case`.
        return parent_kind != "anonymous_function" && !is_default_arm(node.span().of(text));
    }
    rules.branch_kinds.contains(&kind)
}

/// Whether `arm` begins as a default arm does. One that begins with `default_size` does not.
fn is_default_arm(arm: &str) -> bool {
    DEFAULT_ARMS.iter().any(|start| match arm.strip_prefix(start) {
        Some(rest) => !start.ends_with(is_word_char) || !rest.starts_with(is_word_char),
        None => false,
    })
}

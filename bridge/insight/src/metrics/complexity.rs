//! Finds the places where control flow branches, in any grammar.

use symbridge_cache::index::Document;
use symbridge_cache::languages::ReviewRules;
use symbridge_cache::syntax::{Node, NodeExt, Skip, tree};
use symbridge_cache::text::words::is_word_char;

const SHORT_CIRCUITS: &[&str] = &["&&", "||", "and", "or", "??", "?:"];
/// One of [`SHORT_CIRCUITS`] branches only under a node whose kind holds one of these, as `binary_expression` does.
/// Elsewhere it is something else, such as the reference `&&x` or the empty parameters of the closure `|| x`.
const OPERATIONS: &[&str] = &[
    "binary",
    "boolean",   // Python
    "logical",   // Dart
    "if_null",   // Dart's `a ?? b`
    "let_chain", // Rust's `if let Some(a) = b && a > 0`
    "list",      // Bash's `a && b`
];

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
        // Elixir's grammar gives the clauses of a closure the same kind as the arms of a `case`.
        return parent_kind != "anonymous_function" && !is_default_arm(node.span().of(text), rules);
    }
    rules.branch_kinds.contains(&kind)
}

/// Whether `arm` takes whatever the other arms have left, and so adds no path of its own.
fn is_default_arm(arm: &str, rules: &ReviewRules) -> bool {
    for start in rules.default_arms {
        let Some(rest) = arm.strip_prefix(start) else { continue };
        // `default_size` only begins like `default`.
        let is_longer_word = start.ends_with(is_word_char) && rest.starts_with(is_word_char);
        if !is_longer_word {
            return true;
        }
    }
    false
}

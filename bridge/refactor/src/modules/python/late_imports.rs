//! This file moves an import into the functions that use it, for two modules that need names from each other.
//!
//! `from a import b` needs `b` at once, so they cannot both import at their tops. Inside a function, the import runs only
//! when both have loaded. A name that only a type checker reads is imported under `TYPE_CHECKING`, which never runs.

use std::collections::BTreeMap;

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::{Replacement, Span};
use symbridge_edit::Parsed;
use symbridge_edit::declarations::{has_own_lines, indentation_at};
use symbridge_edit::imports::{is_preamble, statement_below};

use crate::modules::top_statement;

/// Returns the edits that import the names at `uses` from `module`, or else the uses that are in no function's body.
pub(super) fn import_in_functions(file: &Parsed, uses: &[Span], module: &str) -> Result<Vec<Replacement>, Vec<Span>> {
    // A script is the module `__main__`, so importing it by its name would load it a second time.
    if file.source().contains("__main__") && !uses.is_empty() {
        return Err(uses.to_vec());
    }
    let mut by_statement = BTreeMap::<Span, (Node<'_>, Vec<&str>)>::new();
    let mut early_uses = Vec::new();
    for &used in uses {
        match first_statement_around(file, used) {
            Some(first) => {
                by_statement.entry(first.span()).or_insert((first, Vec::new())).1.push(used.of(file.source()))
            }
            None => early_uses.push(used),
        }
    }
    if !early_uses.is_empty() {
        return Err(early_uses);
    }

    let mut edits = Vec::new();
    for (span, (first, mut names)) in by_statement {
        names.sort_unstable();
        names.dedup();
        let import = format!("from {module} import {}", names.join(", "));
        if is_preamble(file, first) {
            edits.push(statement_below(file, span, &import));
        } else {
            let indentation = indentation_at(&file.document, span.start);
            edits.push(Replacement::insertion(span.start, format!("{import}\n\n{indentation}")));
        }
    }
    Ok(edits)
}

/// Whether Python never works out the name at `place`, as it does not a type in quotes.
pub(super) fn is_only_for_checker(file: &Parsed, place: Span) -> bool {
    let outer: Vec<Node<'_>> = std::iter::successors(file.node_at(place), Node::parent).collect();
    let is_deferred = file.source().contains("from __future__ import annotations");
    let is_quoted = outer.first().is_some_and(|node| node.kind() == "string_content");
    let Some(annotation) = outer.iter().rfind(|node| node.kind() == "type") else { return is_quoted };
    // A decorator or a base class may read annotations, as those of web frameworks and of pydantic do.
    let is_of_function = annotation.parent().is_some_and(|parent| parent.kind() != "assignment");
    let is_decorated = outer.iter().any(|node| node.kind() == "decorated_definition");
    (is_quoted || is_deferred) && is_of_function && !is_decorated
}

/// Returns the first statement of the outermost function whose body holds `place`, if it has lines of its own.
fn first_statement_around(file: &Parsed, place: Span) -> Option<Node<'_>> {
    let outer = std::iter::successors(file.node_at(place), Node::parent);
    let function = outer.filter(|node| node.kind() == "function_definition").last()?;
    // An enum makes its members, and so calls these methods, while its module loads.
    let top = top_statement(file, place.start)?;
    let bases = top.field("definition").unwrap_or(top).field("superclasses").map_or("", |list| file.text(list));
    if (bases.contains("Enum") || bases.contains("Flag")) && file.text(function.field("name")?).starts_with('_') {
        return None;
    }
    let body = function.field("body").filter(|body| body.span().covers(place))?;
    body.items().first().copied().filter(|first| has_own_lines(&file.document, first.span()))
}

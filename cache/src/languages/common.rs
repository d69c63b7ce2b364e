//! Helpers for reading declarations, which the rules of several languages share.

use tree_sitter::Node;

use crate::outline::{Kind, Modifiers, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt};
use crate::text::Span;

const MAX_SHOWN_VALUE_BYTES: usize = 60;

/// A language's modifier keywords, each with its meaning.
pub(super) type Keywords = &'static [(&'static str, Modifiers)];

/// `value`, if it is too long for a signature.
///
/// Pass the result to [`Declaration::body`]. The signature then keeps a short value, as in `LIMIT = 10`, and ends
/// before a long one.
pub(super) fn if_long<'t>(cx: &Collector<'_>, value: Option<Node<'t>>) -> Option<Node<'t>> {
    value.filter(|value| is_long(cx.text(*value)))
}

/// Whether the text of a value is too long for a signature.
pub(super) fn is_long(value: &str) -> bool {
    value.len() > MAX_SHOWN_VALUE_BYTES || value.contains('\n')
}

/// The items of a list that may be absent.
pub(super) fn items_of(list: Option<Node<'_>>) -> Vec<Node<'_>> {
    list.map(NodeExt::items).unwrap_or_default()
}

/// The siblings after `child`. `Node::next_sibling` would search from the root each time.
pub(super) fn siblings_after<'t>(parent: Node<'t>, child: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let mut cursor = parent.walk();
    let is_found = cursor.goto_first_child_for_byte(child.start_byte()).is_some();
    std::iter::from_fn(move || if is_found && cursor.goto_next_sibling() { Some(cursor.node()) } else { None })
}

/// Looks up the text of each of `nodes` in `keywords`, and returns all the modifiers that are found.
pub(super) fn modifiers_among(cx: &Collector<'_>, nodes: &[Node<'_>], keywords: Keywords) -> Modifiers {
    let mut modifiers = Modifiers::NONE;
    for &node in nodes {
        let text = cx.text(node);
        let Some(&(_, modifier)) = keywords.iter().find(|(keyword, _)| *keyword == text) else { continue };
        // Many keywords are allowed as names too, as in `static() {}`. PHP's grammar calls an identifier a `name`.
        let is_name = node.kind().ends_with("identifier") || node.kind() == "name";
        if !is_name {
            modifiers |= modifier;
        }
    }
    modifiers
}

pub(super) fn visibility_keyword(word: &str) -> Option<Visibility> {
    match word {
        "public" => Some(Visibility::Public),
        "protected" => Some(Visibility::Protected),
        "internal" => Some(Visibility::Internal),
        "private" => Some(Visibility::Private),
        _ => None,
    }
}

/// The declaration for a statement such as `package shop.core`, which holds the rest of its file.
pub(super) fn package(cx: &Collector<'_>, node: Node<'_>, name: Node<'_>) -> Declaration {
    let mut declaration = cx.declaration(Kind::Package, node, name).split_name(".").header_through(name);
    declaration.symbol.extent.end = cx.source().len() as u32;
    declaration
}

/// Notes that the type around the current node has a member `name`. Returns false if it had one already.
pub(super) fn claim_member(cx: &mut Collector<'_>, name: Node<'_>) -> bool {
    let name = cx.text(name).into();
    let Some(members) = cx.members() else { return false };
    // Only the name matters here. The visibility that is stored with it is never read.
    members.known.insert(name, Visibility::Public).is_none()
}

/// Adds `declaration`, with the `#` comments just above it as its documentation.
pub(super) fn add_with_hash_doc(cx: &mut Collector<'_>, declaration: Declaration) {
    let doc = hash_comments_above(cx.source(), declaration.statement_start());
    cx.add(declaration.doc(doc));
}

/// The run of `#` comment lines just above `start`, without those for the interpreter, such as `#!/bin/sh`.
fn hash_comments_above(text: &str, start: u32) -> Option<Span> {
    // A declaration that does not begin its line has no comment of its own above it.
    let above = Span { start: 0, end: start }.of(text).trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    let mut doc_start = None;
    let mut line_end = above.len();
    for line in above.rsplit('\n') {
        let is_for_interpreter = line.starts_with("#!") || line.starts_with("# frozen_string_literal");
        let comment = line.trim_start();
        if !comment.starts_with('#') || is_for_interpreter {
            break;
        }
        doc_start = Some(line_end - comment.len());
        line_end = line_end.saturating_sub(line.len() + 1);
    }
    Some(Span::new(doc_start?, above.trim_end().len()))
}

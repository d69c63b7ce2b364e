//! What the rules of several languages share.

use tree_sitter::Node;

use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};
use crate::text::Span;

const MAX_SHOWN_VALUE_BYTES: usize = 60;

/// Whether a value is too long for a signature, which then ends before it.
pub(super) fn is_long(cx: &Outliner<'_>, value: Node<'_>) -> bool {
    is_long_text(cx.text(value))
}

pub(super) fn is_long_text(text: &str) -> bool {
    text.len() > MAX_SHOWN_VALUE_BYTES || text.contains('\n')
}

pub(super) fn texts<'t>(cx: &Outliner<'t>, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<&'t str> {
    nodes.into_iter().map(|node| cx.text(node)).collect()
}

/// The items of a list that may be absent.
pub(super) fn items_of(list: Option<Node<'_>>) -> Vec<Node<'_>> {
    list.map(NodeExt::items).unwrap_or_default()
}

/// The siblings after `child`. `Node::next_sibling` would search from the root each time.
pub(super) fn siblings_after<'t>(parent: Node<'t>, child: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let mut cursor = parent.walk();
    let is_found = cursor.goto_first_child_for_byte(child.start_byte()).is_some();
    std::iter::from_fn(move || (is_found && cursor.goto_next_sibling()).then(|| cursor.node()))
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

/// A statement such as `package shop.core`, which holds the rest of its file.
pub(super) fn package(cx: &Outliner<'_>, node: Node<'_>, name: Node<'_>) -> Declaration {
    let mut declaration = cx.declaration(Kind::Package, node, name).split_name(".").header_through(name);
    declaration.symbol.extent.end = cx.source().len() as u32;
    declaration
}

/// The `#` lines just above `start`, less those that are meant for the interpreter.
fn hash_comments_above(cx: &Outliner<'_>, start: u32) -> Option<Span> {
    let before = Span { start: 0, end: start }.of(cx.source()).trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    let is_directive = |line: &str| line.starts_with("#!") || line.starts_with("# frozen_string_literal");
    let is_doc = |line: &&str| line.trim_start().starts_with('#') && !is_directive(line);
    let length: usize = before.rsplit('\n').take_while(is_doc).map(|line| line.len() + 1).sum();
    let doc = before.get(before.len() + 1 - length..)?.trim_start();
    Some(Span::new(before.len() - doc.len(), before.trim_end().len()))
}

pub(super) fn add_with_hash_doc(cx: &mut Outliner<'_>, declaration: Declaration) {
    let Declaration { symbol, shared_header, .. } = &declaration;
    let start = if shared_header.is_empty() { symbol.extent.start } else { shared_header.start };
    let doc = hash_comments_above(cx, start);
    cx.add(declaration.doc(doc));
}

/// Notes that the type around the current node has a member `name`; false if it had one already.
pub(super) fn claim_member(cx: &mut Outliner<'_>, name: Node<'_>) -> bool {
    let name = cx.text(name).into();
    cx.members().is_some_and(|members| members.known.insert(name, Visibility::Public).is_none())
}

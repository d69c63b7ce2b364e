//! This file reads and writes `use`.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Replacement;

use super::model::{Imported, ImportedName, Placed};
use crate::parsed::Parsed;

/// Adds the names that `statement` imports, if it is such a statement.
pub(super) fn read(file: &Parsed, statement: Node<'_>, found: &mut Vec<Placed>) {
    if statement.kind() != "use_declaration" {
        return;
    }
    let Some(tree) = statement.field("argument") else { return };
    let mut span = statement.span();
    let mut first = statement;
    while let Some(attribute) = first.prev_named_sibling().filter(|node| node.kind() == "attribute_item") {
        first = attribute;
    }
    span.start = first.span().start;
    let attributes = file.source()[span.start as usize..statement.start_byte()].trim();
    let visibility = statement.part_of_kind("visibility_modifier").map_or("", |node| file.text(node));

    // Each entry is a part of the tree, with the path that the braces around it stand for.
    let mut pending = vec![(tree, String::new())];
    while let Some((item, outer)) = pending.pop() {
        let path_to = |node: Node<'_>| join(&outer, &file.text(node).split_whitespace().collect::<String>());
        if matches!(item.kind(), "use_list" | "scoped_use_list") {
            let path = item.field("path").map_or(outer.clone(), path_to);
            let items = item.field("list").unwrap_or(item).items();
            pending.extend(items.into_iter().rev().map(|inner| (inner, path.clone())));
            continue;
        }

        let written = if item.kind() == "use_as_clause" { item.field("path").unwrap_or(item) } else { item };
        let whole = path_to(written);
        let path = whole.strip_suffix("::self").unwrap_or(&whole);
        let (module, last) = path.rsplit_once("::").unwrap_or(("", path));
        let name = ImportedName {
            alias: item.field("alias").map(|alias| file.text(alias).to_owned()),
            visibility: visibility.to_owned(),
            attributes: attributes.to_owned(),
            ..ImportedName::new(module, if last == "*" { Imported::Wildcard } else { Imported::Name(last.to_owned()) })
        };
        found.push(Placed {
            name,
            item: item.span(),
            statement: span,
            is_top_level: statement.parent() == Some(file.root()),
        });
    }
}

fn join(outer: &str, inner: &str) -> String {
    if outer.is_empty() { inner.to_owned() } else { format!("{outer}::{inner}") }
}

/// Returns the edit that turns the `a::b` of `neighbour` into `a::{b, c}`, with `name` for `c`.
pub(super) fn join_in_braces(file: &Parsed, neighbour: &Placed, name: &ImportedName) -> Option<Vec<Replacement>> {
    let (path, last) = neighbour.item.of(file.source()).rsplit_once("::")?;
    let mut names = [last.to_owned(), name.with_alias()];
    names.sort();
    Some(vec![Replacement::new(neighbour.item, format!("{path}::{{{}}}", names.join(", ")))])
}

pub(super) fn statement(name: &ImportedName) -> String {
    let statement = format!("{} use {};", name.visibility, join(&name.module, &name.with_alias()));
    format!("{}\n{}", name.attributes, statement.trim_start()).trim_start().to_owned()
}

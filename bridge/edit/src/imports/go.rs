//! This file reads and writes Go's imports.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Replacement;

use super::model::{Imported, ImportedName, Placed};
use crate::parsed::Parsed;

/// Adds the packages that `statement` imports, if it is such a statement.
pub(super) fn read(file: &Parsed, statement: Node<'_>, found: &mut Vec<Placed>) {
    if statement.kind() != "import_declaration" {
        return;
    }
    for item in statement.part_of_kind("import_spec_list").unwrap_or(statement).items() {
        let Some(path) = item.field("path") else { continue };
        let mut name = ImportedName::new(file.text(path).trim_matches(['"', '`']), Imported::Module);
        match item.field("name").map(|alias| file.text(alias)) {
            Some("_") => name.what = Imported::Nothing,
            Some(".") => name.what = Imported::Wildcard,
            alias => name.alias = alias.map(str::to_owned),
        }
        found.push(Placed { name, item: item.span(), statement: statement.span(), is_top_level: true });
    }
}

pub(super) fn item(name: &ImportedName) -> String {
    let path = &name.module;
    match (&name.what, &name.alias) {
        (Imported::Nothing, _) => format!("_ \"{path}\""),
        (Imported::Wildcard, _) => format!(". \"{path}\""),
        (_, Some(alias)) => format!("{alias} \"{path}\""),
        (_, None) => format!("\"{path}\""),
    }
}

/// Puts `name` into the file's `import ( ... )` as goimports would: in order, and the standard library apart from the
/// rest. A single import becomes such a block. Returns `None` if there is nothing to join.
pub(super) fn join_block(file: &Parsed, present: &[Placed], name: &ImportedName) -> Option<Vec<Replacement>> {
    // The comment above `import "C"` is its C code, so that import stays by itself.
    let first = present.iter().find(|placed| placed.name.module != "C")?;
    let block: Vec<&Placed> = present.iter().filter(|placed| placed.statement == first.statement).collect();
    let is_standard = |name: &ImportedName| !name.module.split('/').next().unwrap_or_default().contains('.');
    let group: Vec<&&Placed> = block.iter().filter(|placed| is_standard(&placed.name) == is_standard(name)).collect();

    let new = item(name);
    let gap = if group.is_empty() { "\n\n\t" } else { "\n\t" };
    let next = match group.iter().find(|placed| placed.name.module > name.module) {
        Some(next) => Some(**next),
        None if group.is_empty() && is_standard(name) => Some(first),
        None => None,
    };

    if !file.node_at(first.statement)?.has_part("import_spec_list") {
        let old = first.item.of(file.source());
        let items = if next.is_some() { format!("{new}{gap}{old}") } else { format!("{old}{gap}{new}") };
        return Some(vec![Replacement::new(first.item, format!("(\n\t{items}\n)"))]);
    }
    if let Some(next) = next {
        return Some(vec![Replacement::insertion(next.item.start, format!("{new}{gap}"))]);
    }
    let previous = group.last().copied().or(block.last())?;
    // The block's own end is the limit, since it may be written on one line.
    let end = super::end_of_line(file.source(), previous.item.end).min(first.statement.end - 1);
    Some(vec![Replacement::insertion(end, format!("{gap}{new}"))])
}

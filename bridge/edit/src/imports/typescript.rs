//! This file reads and writes `import` and `export ... from`.

use symbridge_cache::syntax::{Node, NodeExt};

use super::model::{Imported, ImportedName, Placed};
use crate::parsed::Parsed;

/// Adds the names that `statement` imports, if it is such a statement.
pub(super) fn read(file: &Parsed, statement: Node<'_>, found: &mut Vec<Placed>) {
    let is_export = statement.kind() == "export_statement";
    if !is_export && statement.kind() != "import_statement" {
        return;
    }
    let Some(source) = statement.field("source") else { return };
    let common = ImportedName {
        visibility: if is_export { "export".to_owned() } else { String::new() },
        is_type_only: statement.has_part("type"),
        attributes: statement.part_of_kind("import_attribute").map(|it| file.text(it).to_owned()).unwrap_or_default(),
        ..ImportedName::new(file.text(source).trim_matches(['"', '\'']), Imported::Nothing)
    };
    let is_top_level = statement.parent() == Some(file.root());
    let mut add = |item: Node<'_>, what: Imported, alias: Option<Node<'_>>| {
        let name = ImportedName {
            what,
            alias: alias.map(|alias| file.text(alias).to_owned()),
            is_type_only: common.is_type_only || item.has_part("type"),
            ..common.clone()
        };
        found.push(Placed { name, item: item.span(), statement: statement.span(), is_top_level });
    };

    let clause = statement.part_of_kind("import_clause");
    if clause.is_none() && (!is_export || statement.has_part("*")) {
        add(statement, if is_export { Imported::Wildcard } else { Imported::Nothing }, None);
        return;
    }
    for part in clause.unwrap_or(statement).items() {
        match part.kind() {
            "identifier" => add(part, Imported::Name("default".to_owned()), Some(part)),
            "namespace_import" | "namespace_export" => add(part, Imported::Module, part.items().pop()),
            "named_imports" | "export_clause" => {
                for item in part.items() {
                    let Some(name) = item.field("name") else { continue };
                    add(item, Imported::Name(file.text(name).to_owned()), item.field("alias"));
                }
            }
            _ => {}
        }
    }
}

pub(super) fn statement(name: &ImportedName, model: &str) -> String {
    let keyword = if name.is_export() { "export" } else { "import" };
    let only_type = if name.is_type_only { " type" } else { "" };
    let alias = name.alias.as_deref().unwrap_or_default();
    let clause = match &name.what {
        Imported::Name(_) if name.takes("default") && !name.is_export() => format!("{alias} from "),
        Imported::Name(_) => format!("{{ {} }} from ", name.with_alias()),
        Imported::Module => format!("* as {alias} from "),
        Imported::Wildcard => "* from ".to_owned(),
        Imported::Nothing => String::new(),
    };

    let example = model.lines().find(|line| line.contains(" from \"") || line.contains(" from '"));
    let quote = if example.is_some_and(|line| line.contains(" from '")) { '\'' } else { '"' };
    let end = if example.is_none_or(|line| line.contains(';')) { ";" } else { "" };
    let text = format!("{keyword}{only_type} {clause}{quote}{}{quote} {}", name.module, name.attributes);
    format!("{}{end}", text.trim_end())
}

/// Writes `name` for the list that has `neighbour`. A value cannot join the list of an `import type`.
pub(super) fn item_beside(file: &Parsed, neighbour: &Placed, name: &ImportedName) -> Option<String> {
    let is_list_of_types = file.node_at(neighbour.statement)?.has_part("type");
    match (is_list_of_types, name.is_type_only) {
        (true, false) => None,
        (false, true) => Some(format!("type {}", name.with_alias())),
        _ => Some(name.with_alias()),
    }
}

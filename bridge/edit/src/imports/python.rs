//! This file reads and writes `import` and `from ... import`.

use symbridge_cache::syntax::{Node, NodeExt};

use super::model::{Imported, ImportedName, Placed};
use crate::parsed::Parsed;

/// An import from this module has to come before all others.
pub(super) const FUTURE: &str = "__future__";

/// Adds the names that `statement` imports, if it is such a statement.
pub(super) fn read(file: &Parsed, statement: Node<'_>, found: &mut Vec<Placed>) {
    let from = match statement.kind() {
        "import_statement" => None,
        "import_from_statement" => statement.field("module_name").map(|module| file.text(module)),
        "future_import_statement" => Some(FUTURE),
        _ => return,
    };
    let is_top_level = statement.parent() == Some(file.root());
    for item in statement.fields("name").into_iter().chain(statement.part_of_kind("wildcard_import")) {
        let written = file.text(item.field("name").unwrap_or(item));
        let mut name = match from {
            Some(module) if written == "*" => ImportedName::new(module, Imported::Wildcard),
            Some(module) => ImportedName::named(module, written),
            None => ImportedName::new(written, Imported::Module),
        };
        name.alias = item.field("alias").map(|alias| file.text(alias).to_owned());
        found.push(Placed { name, item: item.span(), statement: statement.span(), is_top_level });
    }
}

pub(super) fn statement(name: &ImportedName) -> String {
    match name.what {
        Imported::Module => format!("import {}", name.with_alias()),
        _ => format!("from {} import {}", name.module, name.with_alias()),
    }
}

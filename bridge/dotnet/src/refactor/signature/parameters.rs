//! Reads the parameters of a declaration from its syntax.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Node, NodeExt, SymbolId};

use super::lists::{Cell, List};
use crate::csharp::ParsedFile;
use crate::refusal::refusal;

pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) written_type: String,
    /// Whether it is the receiver of an extension method.
    pub(super) is_this: bool,
    pub(super) is_params: bool,
    /// Whether it has a default value.
    pub(super) is_optional: bool,
}

impl Parameter {
    /// The parameters of the method `id`.
    pub(super) fn all(file: &ParsedFile, id: SymbolId) -> Result<Vec<Self>> {
        Ok(parameter_list(file, id)?.cells.iter().map(|cell| Self::read(file, cell)).collect())
    }

    fn read(file: &ParsedFile, cell: &Cell<'_>) -> Self {
        let text = |node: Option<Node<'_>>| node.map_or("", |node| file.text(node)).to_owned();
        let is_params = cell.nodes.iter().any(|node| node.kind() == "params");

        let node = cell.first_node();
        if node.kind() == "parameter" {
            // `this Cart cart`, `int count = 0`
            return Self {
                name: text(node.field("name")),
                written_type: text(node.field("type")),
                is_this: file.has_modifier(node, "this"),
                is_params,
                is_optional: node.has_part("="),
            };
        }

        // The grammar gives `params int[] rest` no node of its own, so the cell holds its words.
        let mut from_end = cell.nodes.iter().rev().copied();
        let name = text(from_end.next());
        let written_type = text(from_end.next());
        Self { name, written_type, is_this: false, is_params, is_optional: false }
    }

    /// Whether it has this name, with or without an `@` in front.
    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name.trim_start_matches('@') == name.trim_start_matches('@')
    }

    /// Whether a call may pass nothing for it.
    pub(super) fn can_be_omitted(&self) -> bool {
        self.is_optional || self.is_params
    }
}

/// The parameter list of the method `id`. Fails if it cannot be rearranged.
pub(super) fn parameter_list(file: &ParsedFile, id: SymbolId) -> Result<List<'_>> {
    if let Some(node) = file.declaration(id)?.field("parameters")
        && let Some(list) = List::read(file, node)
    {
        return Ok(list);
    }
    let name = &file.symbol(id).name;
    Err(refusal(format!("the parameters of {name} in {} have an #if or a syntax error among them", file.document.path)))
}

//! This module reads the properties, items and imports of one MSBuild file, as they are written.

use std::collections::BTreeMap;

use roxmltree::Node;
use symbridge_base::xml::{self, XmlError};

/// A property, an item, an import or the declaration of an SDK.
pub(super) struct Element {
    /// The name of the element around it, such as `ItemGroup`.
    pub(super) group: String,
    pub(super) name: String,
    pub(super) text: String,
    /// Its attributes and child elements, by lower-case name.
    pub(super) values: BTreeMap<String, String>,
    /// Its own condition and those of the elements around it.
    pub(super) conditions: Vec<String>,
}

impl Element {
    /// The SDK that it brings in, as `<Project Sdk="..">`, `<Import Sdk="..">` and `<Sdk Name="..">` do.
    pub(super) fn sdk(&self) -> Option<&String> {
        self.values.get(if self.name == "Sdk" { "name" } else { "sdk" })
    }
}

/// Returns the elements that take part in evaluation, in order.
pub(super) fn parse(text: &str) -> Result<Vec<Element>, XmlError> {
    let document = xml::parse(text)?;
    Ok(document.descendants().filter(|node| is_evaluated(*node)).map(read_element).collect())
}

fn is_evaluated(node: Node<'_, '_>) -> bool {
    if !node.is_element() {
        return false;
    }
    let is_in_group = node.parent_element().is_some_and(|group| matches!(name(group), "ItemGroup" | "PropertyGroup"));
    let is_wanted = is_in_group || matches!(name(node), "Project" | "Import" | "Sdk");
    // What a target holds takes effect only while a build runs.
    is_wanted && !node.ancestors().any(|ancestor| name(ancestor) == "Target")
}

fn read_element(node: Node<'_, '_>) -> Element {
    let mut values = BTreeMap::new();
    for attribute in node.attributes() {
        values.insert(attribute.name().to_ascii_lowercase(), attribute.value().to_owned());
    }
    for child in node.children().filter(Node::is_element) {
        values.insert(name(child).to_ascii_lowercase(), child.text().unwrap_or_default().to_owned());
    }

    let mut conditions = Vec::new();
    for ancestor in node.ancestors() {
        if let Some(condition) = ancestor.attribute("Condition") {
            conditions.push(condition.to_owned());
        } else if name(ancestor) == "Otherwise" {
            // An `<Otherwise>` applies if no `<When>` beside it does, which is not worked out here. This stand-in is no
            // comparison, so it counts as a condition that only a build can decide.
            conditions.push("otherwise".to_owned());
        }
    }

    Element {
        group: node.parent_element().map(name).unwrap_or_default().to_owned(),
        name: name(node).to_owned(),
        text: node.text().unwrap_or_default().trim().to_owned(),
        values,
        conditions,
    }
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

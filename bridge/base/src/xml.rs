//! XML from outside: project files, reports and package manifests.

use roxmltree::Document;

/// Readers look up and down from each element, which takes quadratic time in deeper ones.
const MAX_DEPTH: usize = 100;

/// Fails with a phrase that follows the file's name.
pub fn parse(text: &str) -> Result<Document<'_>, String> {
    let document = Document::parse(text.trim_start()).map_err(|error| format!("is not valid XML: {error}"))?;
    match document.descendants().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        true => Err(format!("nests elements over {MAX_DEPTH} deep")),
        false => Ok(document),
    }
}

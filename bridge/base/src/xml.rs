//! This module parses XML from outside: project files, test reports and package manifests.

use roxmltree::Document;
use serde::Serialize;

/// Deeper documents are refused. Our readers visit each element's ancestors and descendants, which takes quadratic time
/// in the depth.
const MAX_DEPTH: usize = 100;

/// Why a text was refused. It is shown as a phrase that follows the file's name.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum XmlError {
    /// The message is the parser's.
    #[error("is not valid XML: {message}")]
    Invalid { message: String },
    #[error("nests elements over {MAX_DEPTH} deep")]
    TooDeep,
}

impl From<XmlError> for String {
    fn from(error: XmlError) -> Self {
        error.to_string()
    }
}

/// Parses `text`, which may begin with white space. That is cut off, since XML allows nothing before `<?xml`.
pub fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    let document =
        Document::parse(text.trim_start()).map_err(|error| XmlError::Invalid { message: error.to_string() })?;
    if document.descendants().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        return Err(XmlError::TooDeep);
    }
    Ok(document)
}

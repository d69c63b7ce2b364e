//! Knows how each server hands out the text of a document that is not on disk.

use lsp_types::Url;
use serde_json::{Value, json};

use crate::catalog::Dialect;

/// A request that may be answered with a document's text.
pub(crate) struct TextRequest {
    pub(crate) method: &'static str,
    pub(crate) params: Value,
    /// The JSON pointer to the text in the answer.
    pub(crate) text_pointer: &'static str,
}

/// The requests to try in turn for the text of `uri`.
pub(crate) fn text_requests(dialect: Dialect, uri: &str) -> Vec<TextRequest> {
    let standard =
        TextRequest { method: "workspace/textDocumentContent", params: json!({ "uri": uri }), text_pointer: "/text" };
    let document = json!({ "textDocument": { "uri": uri } });

    match dialect {
        // jdtls uses this scheme for the classes of libraries.
        Dialect::Standard if uri.starts_with("jdt:") => {
            vec![TextRequest { method: "java/classFileContents", params: json!({ "uri": uri }), text_pointer: "" }]
        }
        Dialect::Standard | Dialect::BuiltIn | Dialect::Clangd | Dialect::Gopls => vec![standard],
        Dialect::Roslyn => {
            // Newer builds answer the standard request, and older ones only this one.
            let method = "sourceGeneratedDocument/_roslyn_getText";
            vec![standard, TextRequest { method, params: document, text_pointer: "/text" }]
        }
        Dialect::CsharpLs => vec![TextRequest { method: "csharp/metadata", params: document, text_pointer: "/source" }],
        Dialect::Omnisharp => match omnisharp_metadata_params(uri) {
            Some(params) => vec![TextRequest { method: "o#/metadata", params, text_pointer: "/Source" }],
            None => Vec::new(),
        },
    }
}

/// Reads a URI of the form `$metadata$/Project/P/Assembly/A/Symbol/T.cs`, which has slashes for the names' dots.
fn omnisharp_metadata_params(uri: &str) -> Option<Value> {
    let path = Url::parse(uri).ok()?.to_file_path().ok()?;
    let dotted = path.to_str()?.replace(['/', '\\'], ".");
    let (_, rest) = dotted.split_once("$metadata$.Project.")?;
    let (project, rest) = rest.split_once(".Assembly.")?;
    let (assembly, type_name) = rest.strip_suffix(".cs")?.split_once(".Symbol.")?;
    Some(json!({ "ProjectName": project, "AssemblyName": assembly, "TypeName": type_name, "Timeout": 10_000 }))
}

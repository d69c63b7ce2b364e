//! How each server hands out the text of a document that is not on disk.

use serde_json::{Value, json};

use crate::catalog::Dialect;

/// The requests to try in turn: method, parameters, and a pointer to the text in the answer.
pub(crate) fn text_requests(dialect: Dialect, uri: &str) -> Vec<(&'static str, Value, &'static str)> {
    let standard = ("workspace/textDocumentContent", json!({ "uri": uri }), "/text");
    let document = json!({ "textDocument": { "uri": uri } });
    match dialect {
        Dialect::Standard if uri.starts_with("jdt:") => vec![("java/classFileContents", json!({ "uri": uri }), "")],
        Dialect::Standard | Dialect::BuiltIn | Dialect::Clangd => vec![standard],
        Dialect::Roslyn => vec![standard, ("sourceGeneratedDocument/_roslyn_getText", document, "/text")],
        Dialect::CsharpLs => vec![("csharp/metadata", document, "/source")],
        Dialect::Omnisharp => Vec::from_iter(omnisharp_metadata(uri).map(|params| ("o#/metadata", params, "/Source"))),
    }
}

/// The URI is `$metadata$/Project/P/Assembly/A/Symbol/T.cs`, with slashes for the names' dots.
fn omnisharp_metadata(uri: &str) -> Option<Value> {
    let path = lsp_types::Url::parse(uri).ok()?.to_file_path().ok()?.to_str()?.replace(['/', '\\'], ".");
    let (project, rest) = path.split_once("$metadata$.Project.")?.1.split_once(".Assembly.")?;
    let (assembly, type_name) = rest.strip_suffix(".cs")?.split_once(".Symbol.")?;
    Some(json!({ "ProjectName": project, "AssemblyName": assembly, "TypeName": type_name, "Timeout": 10_000 }))
}

//! Asks the extra questions that make up for a C# server that answers for less, or for more, than it was asked.

use serde_json::json;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;

use super::Session;
use super::edits::FileEdit;
use crate::catalog::Dialect;
use crate::error::ServerError;

impl Session {
    /// Whether Roslyn says that `path` is in none of its projects. It compiles such a file
    /// alone, so a name there may seem to mean what it does not.
    pub async fn compiles_alone(&self, path: &RelPath) -> Result<bool, ServerError> {
        if self.launch.dialect() != Dialect::Roslyn {
            return Ok(false);
        }
        let params = json!({ "_vs_textDocument": { "uri": self.launch.uri(path) } });
        let answer = self.request_or_null("textDocument/_vs_getProjectContexts", params).await?;
        Ok(answer["_vs_projectContexts"][0]["_vs_is_miscellaneous"] == true)
    }

    /// As [`Session::rename`], for a method. csharp-ls also renames its overloads, and those edits are left out.
    pub async fn rename_method(
        &self,
        document: &Document,
        offset: u32,
        name: &str,
    ) -> Result<Vec<FileEdit>, ServerError> {
        let mut edits = self.rename(document, offset, name).await?;
        if self.launch.dialect() == Dialect::CsharpLs {
            let own_places = self.references_with_declarations(document, offset).await?;
            edits.retain_mut(|edit| edit.narrow_to(&own_places));
        }
        Ok(edits)
    }

    /// Whether the server is csharp-ls and cannot find `path`. If so, a warning is added to the session's.
    ///
    /// csharp-ls finds a file only if exactly one compilation has it. For any other file it gives an empty list of
    /// diagnostics, just as for a clean one. The two differ in their symbols, which are `null` for an unknown file.
    pub(super) async fn is_unknown_to_csharp_ls(&self, path: &RelPath) -> Result<bool, ServerError> {
        if self.launch.dialect() != Dialect::CsharpLs {
            return Ok(false);
        }
        let symbols = self.request("textDocument/documentSymbol", self.document_params(path)).await?;
        if !symbols.is_null() {
            return Ok(false);
        }
        // The build may well compile the file, so the project cannot be called clean without it.
        let warning = "it cannot check files of several projects or target frameworks. The built-in server can";
        self.load.send_modify(|load| load.warn(warning));
        Ok(true)
    }
}

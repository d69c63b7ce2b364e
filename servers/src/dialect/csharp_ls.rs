//! Where csharp-ls answers for less, or for more, than it was asked.

use serde_json::json;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;

use crate::catalog::Dialect;
use crate::session::file_uri;
use crate::{FileEdit, ServerError, Session};

impl Session {
    /// csharp-ls finds a file only if exactly one compilation has it. For any other it gives an empty list of
    /// diagnostics, as it does for a clean one, but no list of symbols.
    pub(crate) async fn is_unknown_to_csharp_ls(&self, path: &RelPath) -> Result<bool, ServerError> {
        if self.launch.installed.spec.dialect != Dialect::CsharpLs {
            return Ok(false);
        }
        let params = json!({ "textDocument": { "uri": file_uri(&path.under(self.launch.index.root())) } });
        let is_unknown = self.request("textDocument/documentSymbol", params).await?.is_null();
        if is_unknown {
            // The build may well compile the file, so the project cannot be called clean without it.
            let warning = "it cannot check files of several projects or target frameworks. The built-in server can";
            self.load.send_modify(|load| load.warn(warning));
        }
        Ok(is_unknown)
    }

    /// As [`Session::rename`], for a method. csharp-ls also renames its overloads, and those edits are left out.
    pub async fn rename_method(
        &self,
        document: &Document,
        offset: u32,
        name: &str,
    ) -> Result<Vec<FileEdit>, ServerError> {
        let mut edits = self.rename(document, offset, name).await?;
        if self.launch.installed.spec.dialect == Dialect::CsharpLs {
            let own = self.references_with_declarations(document, offset).await?;
            edits.retain_mut(|edit| edit.narrow_to(&own));
        }
        Ok(edits)
    }
}

//! Makes the requests that navigation needs. One that a server may lack gives `None` if it does.

use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::ReportedSymbol;
use symbridge_cache::text::Source;
use symbridge_cache::text::words::words;

use super::{Session, symbols};
use crate::dialect;
use crate::error::ServerError;
use crate::json::list_of;
use crate::location::{self, Location};

/// The protocol's kinds of completion for plain text, keywords and snippets.
const KINDS_THAT_ARE_NO_NAMES: [u8; 3] = [1, 14, 15];

/// Whether the references of a member include those of its *siblings*: the members that share a base with it, and that
/// neither override it nor are overridden by it. Only the built-in C# server can leave them out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Siblings {
    /// A sibling has to keep the member's name and parameters.
    Included,
    /// A call of a sibling cannot run the member.
    Excluded,
}

impl Session {
    /// The uses of the symbol at `offset`, without its declarations. The list is empty for a server that
    /// cannot tell them from other uses of the name.
    pub async fn references(
        &self,
        document: &Document,
        offset: u32,
        siblings: Siblings,
    ) -> Result<Vec<Location>, ServerError> {
        if self.launch.spec().matches_references_by_name {
            // The caller asks for definitions instead, which can lead only to a file that the server has read.
            self.show(document);
            return Ok(Vec::new());
        }
        let mut params = self.show_position(document, offset);
        params["context"] = json!({ "includeDeclaration": false });
        if siblings == Siblings::Excluded && self.holds_whole_solution() {
            params["context"]["excludeSiblings"] = true.into();
        }
        self.request_locations("textDocument/references", params).await
    }

    /// The uses and declarations of the symbol at `offset`. They include those of the members that it overrides or
    /// implements, and of those that override or implement it.
    pub async fn references_with_declarations(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<Location>, ServerError> {
        let mut params = self.show_position(document, offset);
        params["context"] = json!({ "includeDeclaration": true });
        self.request_locations("textDocument/references", params).await
    }

    /// Where the name at `offset` is declared. The list is empty if the server does not know, or only guesses.
    pub async fn definition(&self, document: &Document, offset: u32) -> Result<Vec<Location>, ServerError> {
        let params = self.show_position(document, offset);
        let locations = self.request_locations("textDocument/definition", params).await?;
        // A server that does not know the type of `a` in `a.save` may list every method called `save`. Such a guess
        // neither confirms a use nor rules one out, so it counts as no answer.
        if self.launch.spec().guesses_methods && locations.len() > 1 && may_be_method(document, offset) {
            return Ok(Vec::new());
        }
        Ok(locations)
    }

    /// The declarations that implement the symbol at `offset`, or `None` if the server cannot say.
    pub async fn implementations(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Location>>, ServerError> {
        if !self.has_capability("implementationProvider") {
            return Ok(None);
        }
        let params = self.show_position(document, offset);
        match self.request_locations("textDocument/implementation", params).await {
            Ok(locations) => Ok(Some(locations)),
            Err(error) if error.is_declined() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// What an editor shows on hovering at `offset`, as Markdown or plain text.
    pub async fn hover(&self, document: &Document, offset: u32) -> Result<Option<String>, ServerError> {
        let params = self.show_position(document, offset);
        let answer = self.request_or_null("textDocument/hover", params).await?;

        // The contents are one part or a list of them, and each part is a string or an object with a `value`.
        let parts = match &answer["contents"] {
            Value::Array(parts) => parts.as_slice(),
            part => std::slice::from_ref(part),
        };
        let texts: Vec<&str> = parts.iter().filter_map(|part| part.as_str().or(part["value"].as_str())).collect();
        let text = texts.join("\n");
        if text.trim().is_empty() { Ok(None) } else { Ok(Some(text)) }
    }

    /// Every symbol that the server finds declared in `document`, as a flat list.
    pub async fn document_symbols(&self, document: &Document) -> Result<Vec<ReportedSymbol>, ServerError> {
        // A file outside the loaded projects is known to a server only while it is open.
        let _opened = self.open_briefly(document);
        let method = "textDocument/documentSymbol";
        let answer = self.request(method, self.document_params(&document.path)).await?;
        let symbols = symbols::read(&answer, &self.positions(&document.source));
        symbols.ok_or_else(|| ServerError::malformed(method, "it is not a list"))
    }

    /// The names that could stand at `offset`.
    pub async fn completions(&self, document: &Document, offset: u32) -> Result<Vec<String>, ServerError> {
        let params = self.show_position(document, offset);
        let answer = self.request_or_null("textDocument/completion", params).await?;
        let items = if answer.is_array() { &answer } else { &answer["items"] };

        let mut names = Vec::new();
        for item in list_of(items) {
            if KINDS_THAT_ARE_NO_NAMES.iter().any(|kind| item["kind"] == *kind) {
                continue;
            }
            // A label can have more than the name, such as parameters.
            if let Some(label) = item["label"].as_str()
                && let Some(name) = words(label).next()
            {
                names.push(name.to_owned());
            }
        }
        Ok(names)
    }

    /// The text of a generated or decompiled document.
    pub async fn virtual_text(&self, uri: &str) -> Result<Option<String>, ServerError> {
        // Roslyn decompiles into files in the temporary folder. If that is on another drive than the project, no path
        // leads there from the root, so the file counts as virtual although it can be read from disk.
        if let Some(file) = location::absolute_path(uri) {
            let source = Source::read(&file, Default::default()).ok();
            return Ok(source.map(|source| source.text().to_owned()));
        }
        for request in dialect::text_requests(self.launch.dialect(), uri) {
            let answer = self.request_or_null(request.method, request.params).await?;
            if let Some(text) = answer.pointer(request.text_pointer).and_then(Value::as_str) {
                return Ok(Some(text.trim_start_matches('\u{feff}').to_owned()));
            }
        }
        Ok(None)
    }

    async fn request_locations(&self, method: &str, params: Value) -> Result<Vec<Location>, ServerError> {
        let answer = self.request(method, params).await?;
        location::read_all(answer, self.launch.root()).map_err(|error| ServerError::malformed(method, error))
    }
}

/// Whether the name at `offset` can be a method's. A Ruby constant or instance variable, which can rightly have several
/// definitions, begins with a capital or `@`.
fn may_be_method(document: &Document, offset: u32) -> bool {
    let Some((before, name)) = document.source.text().split_at_checked(offset as usize) else { return false };
    !before.ends_with('@') && !name.starts_with(|c: char| c.is_uppercase() || c == '@')
}

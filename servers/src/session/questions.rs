//! The requests that navigation makes. One that a server may lack answers `None` for that.

use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::ReportedSymbol;
use symbridge_cache::text::Source;
use symbridge_cache::text::words::words;

use super::{Location, Session, location, symbols};
use crate::{ServerError, dialect};

/// The kinds of completion that are text, keywords and snippets.
const NOT_NAMES: [u8; 3] = [1, 14, 15];

/// A symbol that a hierarchy request led to.
#[derive(Clone, Debug)]
pub struct Relative {
    /// As the server spells it.
    pub label: String,
    pub declaration: Location,
    /// For a call, where it is made.
    pub calls: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Callers,
    Callees,
    Supertypes,
    Subtypes,
}

impl Session {
    /// The uses of the symbol at `offset`, without its declarations. None from a server that
    /// cannot tell them from other uses of the name.
    pub async fn references(&self, document: &Document, offset: u32) -> Result<Vec<Location>, ServerError> {
        if self.launch.installed.spec.matches_references_by_name {
            // The definitions that are asked for instead can lead only to a file that it has read.
            self.show(document);
            return Ok(Vec::new());
        }
        let mut params = self.at(document, offset);
        params["context"] = json!({ "includeDeclaration": false });
        self.locations("textDocument/references", params).await
    }

    /// Its uses and declarations, with those of the members that it overrides or implements, or that do so to it.
    pub async fn references_with_declarations(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<Location>, ServerError> {
        let mut params = self.at(document, offset);
        params["context"] = json!({ "includeDeclaration": true });
        self.locations("textDocument/references", params).await
    }

    pub async fn definition(&self, document: &Document, offset: u32) -> Result<Vec<Location>, ServerError> {
        let locations = self.locations("textDocument/definition", self.at(document, offset)).await?;
        // A guess neither confirms a use nor rules one out.
        if self.launch.installed.spec.guesses_methods && locations.len() > 1 && may_be_method(document, offset) {
            return Ok(Vec::new());
        }
        Ok(locations)
    }

    pub async fn implementations(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Location>>, ServerError> {
        if !self.offers("implementationProvider") {
            return Ok(None);
        }
        unless_declined(self.locations("textDocument/implementation", self.at(document, offset)).await.map(Some))
    }

    /// What an editor shows on hovering, as Markdown or plain text.
    pub async fn hover(&self, document: &Document, offset: u32) -> Result<Option<String>, ServerError> {
        let answer = unless_declined(self.request("textDocument/hover", self.at(document, offset)).await.map(Some))?
            .unwrap_or_default();
        let contents = &answer["contents"];
        let parts = contents.as_array().map_or(std::slice::from_ref(contents), Vec::as_slice);
        let texts: Vec<&str> = parts.iter().filter_map(|part| part.as_str().or(part["value"].as_str())).collect();
        Ok(Some(texts.join("\n")).filter(|text| !text.trim().is_empty()))
    }

    pub async fn relatives(
        &self,
        relation: Relation,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Relative>>, ServerError> {
        let calls = ("callHierarchyProvider", "textDocument/prepareCallHierarchy");
        let types = ("typeHierarchyProvider", "textDocument/prepareTypeHierarchy");
        let ((capability, prepare), method) = match relation {
            Relation::Callers => (calls, "callHierarchy/incomingCalls"),
            Relation::Callees => (calls, "callHierarchy/outgoingCalls"),
            Relation::Supertypes => (types, "typeHierarchy/supertypes"),
            Relation::Subtypes => (types, "typeHierarchy/subtypes"),
        };
        if !self.offers(capability) {
            return Ok(None);
        }
        let ask = async {
            let prepared = self.request(prepare, self.at(document, offset)).await?;
            // The item goes back untouched, since servers keep their own data in it.
            let Some(item) = prepared.get(0) else { return Ok(None) };
            // Some servers advertise a request and answer it with `null`.
            let Value::Array(entries) = self.request(method, json!({ "item": item })).await? else { return Ok(None) };
            let relatives = entries.iter().map(|entry| self.relative(entry, &item["uri"]));
            relatives.collect::<Result<_, _>>().map(Some).map_err(|error| malformed(method, &error))
        };
        unless_declined(ask.await)
    }

    pub async fn document_symbols(&self, document: &Document) -> Result<Vec<ReportedSymbol>, ServerError> {
        // A file outside the loaded projects is known to a server only while it is open.
        let _opened = self.open_briefly(document);
        let method = "textDocument/documentSymbol";
        let answer = self.request(method, json!({ "textDocument": { "uri": self.uri(&document.path) } })).await?;
        symbols::read(&answer, &self.positions(&document.source)).ok_or_else(|| malformed(method, &"it is not a list"))
    }

    /// The names that could stand at `offset`.
    pub async fn completions(&self, document: &Document, offset: u32) -> Result<Vec<String>, ServerError> {
        let answer =
            unless_declined(self.request("textDocument/completion", self.at(document, offset)).await.map(Some))?
                .unwrap_or_default();
        let items = answer.as_array().or(answer["items"].as_array()).into_iter().flatten();
        let is_name = |item: &&Value| !NOT_NAMES.iter().any(|kind| item["kind"] == *kind);
        Ok(items.filter(is_name).filter_map(|item| Some(words(item["label"].as_str()?).next()?.to_owned())).collect())
    }

    /// The text of a generated or decompiled document.
    pub async fn virtual_text(&self, uri: &str) -> Result<Option<String>, ServerError> {
        // Roslyn decompiles into the temporary folder, which may be on another drive than the project.
        if let Some(file) = location::path_in(uri) {
            return Ok(Source::read(&file, Default::default()).ok().map(|source| source.text().to_owned()));
        }
        for (method, params, field) in dialect::text_requests(self.launch.installed.spec.dialect, uri) {
            let answer = unless_declined(self.request(method, params).await.map(Some))?.unwrap_or_default();
            if let Some(text) = answer.pointer(field).and_then(Value::as_str) {
                return Ok(Some(text.trim_start_matches('\u{feff}').to_owned()));
            }
        }
        Ok(None)
    }

    fn offers(&self, capability: &str) -> bool {
        self.capabilities.get().is_some_and(|all| all[capability] == true || all[capability].is_object())
    }

    fn relative(&self, entry: &Value, asked_uri: &Value) -> serde_json::Result<Relative> {
        let (item, caller_uri) = match (entry.get("from"), entry.get("to")) {
            (Some(caller), _) => (caller, &caller["uri"]),
            (None, callee) => (callee.unwrap_or(entry), asked_uri),
        };
        let read = |uri: &Value, range: &Value| {
            location::read(json!({ "uri": uri, "range": range }), self.launch.index.root())
        };
        Ok(Relative {
            label: item["name"].as_str().unwrap_or_default().to_owned(),
            declaration: read(&item["uri"], &item["selectionRange"])?,
            calls: entry["fromRanges"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|range| read(caller_uri, range))
                .collect::<Result<_, _>>()?,
        })
    }

    async fn locations(&self, method: &str, params: Value) -> Result<Vec<Location>, ServerError> {
        let answer = self.request(method, params).await?;
        location::read_all(answer, self.launch.index.root()).map_err(|error| malformed(method, &error))
    }

    pub(super) fn at(&self, document: &Document, offset: u32) -> Value {
        self.show(document);
        let position = self.positions(&document.source).position(offset);
        json!({ "textDocument": { "uri": self.uri(&document.path) }, "position": position })
    }
}

/// A Ruby constant or instance variable, which can rightly have several definitions, begins with a capital or `@`.
fn may_be_method(document: &Document, offset: u32) -> bool {
    let Some((before, name)) = document.source.text().split_at_checked(offset as usize) else { return false };
    !before.ends_with('@') && !name.starts_with(|c: char| c.is_uppercase() || c == '@')
}

/// Servers refuse such requests for kinds of symbol that they do not cover, and callers then have
/// another way to the answer.
pub(super) fn unless_declined<T>(result: Result<Option<T>, ServerError>) -> Result<Option<T>, ServerError> {
    match result {
        Err(ServerError::Unsupported(_) | ServerError::Rejected { .. }) => Ok(None),
        other => other,
    }
}

pub(crate) fn malformed(method: &str, problem: &impl ToString) -> ServerError {
    ServerError::Malformed { method: method.into(), problem: problem.to_string() }
}

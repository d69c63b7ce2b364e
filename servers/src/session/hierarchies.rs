//! Asks a server for one step of a call hierarchy or a type hierarchy.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbridge_cache::index::Document;

use super::Session;
use crate::error::ServerError;
use crate::json::list_of;
use crate::location::{self, Location};

/// The direction of a step in a hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    Callers,
    Callees,
    Supertypes,
    Subtypes,
}

/// A symbol that a hierarchy request led to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relative {
    /// Its name, as the server spells it.
    pub label: String,
    pub declaration: Location,
    /// For a caller or callee, the places where the call is made.
    pub calls: Vec<Location>,
}

impl Session {
    /// The symbols that stand in `relation` to the one at `offset`, or `None` if the server cannot say.
    pub async fn relatives(
        &self,
        relation: Relation,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Relative>>, ServerError> {
        if !self.has_capability(relation.capability()) {
            return Ok(None);
        }

        let params = self.show_position(document, offset);
        let prepared = self.request_or_null(relation.prepare_method(), params).await?;
        let Some(item) = prepared.get(0) else { return Ok(None) };

        // The item goes back untouched, since servers keep their own data in it.
        let method = relation.method();
        let answer = self.request_or_null(method, json!({ "item": item })).await?;
        // Some servers advertise a request and answer it with `null`.
        let Value::Array(entries) = answer else { return Ok(None) };

        let mut relatives = Vec::new();
        for entry in &entries {
            let relative = read_relative(entry, &item["uri"], self.launch.root());
            relatives.push(relative.map_err(|error| ServerError::malformed(method, error))?);
        }
        Ok(Some(relatives))
    }
}

impl Relation {
    fn capability(self) -> &'static str {
        match self {
            Self::Callers | Self::Callees => "callHierarchyProvider",
            Self::Supertypes | Self::Subtypes => "typeHierarchyProvider",
        }
    }

    /// The request that turns a position into an item of the hierarchy.
    fn prepare_method(self) -> &'static str {
        match self {
            Self::Callers | Self::Callees => "textDocument/prepareCallHierarchy",
            Self::Supertypes | Self::Subtypes => "textDocument/prepareTypeHierarchy",
        }
    }

    /// The request that leads from an item to its relatives.
    fn method(self) -> &'static str {
        match self {
            Self::Callers => "callHierarchy/incomingCalls",
            Self::Callees => "callHierarchy/outgoingCalls",
            Self::Supertypes => "typeHierarchy/supertypes",
            Self::Subtypes => "typeHierarchy/subtypes",
        }
    }
}

/// Reads one entry of an answer about a symbol of the document `asked_uri`.
fn read_relative(entry: &Value, asked_uri: &Value, root: &Path) -> serde_json::Result<Relative> {
    // An incoming call has the relative in `from` and an outgoing one in `to`. A type's entry is the relative itself.
    let caller = entry.get("from");
    let item = caller.or(entry.get("to")).unwrap_or(entry);
    let declaration = read_location(&item["uri"], &item["selectionRange"], root)?;

    // The ranges of calls are always in the caller's document.
    let caller_uri = caller.map_or(asked_uri, |caller| &caller["uri"]);
    let mut calls = Vec::new();
    for range in list_of(&entry["fromRanges"]) {
        calls.push(read_location(caller_uri, range, root)?);
    }

    Ok(Relative { label: item["name"].as_str().unwrap_or_default().to_owned(), declaration, calls })
}

fn read_location(uri: &Value, range: &Value, root: &Path) -> serde_json::Result<Location> {
    location::read(json!({ "uri": uri, "range": range }), root)
}

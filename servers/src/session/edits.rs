//! Reads the edits that a server proposes. A server never makes them itself.

use std::path::Path;

use lsp_types::{Range, TextEdit};
use serde::Deserialize;
use serde_json::Value;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Replacement, Source};

use super::Session;
use crate::error::ServerError;
use crate::location::{self, Location, Target};

/// One step of an edit. Each is for the files as the steps before it leave them.
#[derive(Clone, Debug)]
pub enum FileEdit {
    Change(RelPath, TextEdits),
    Create(RelPath),
    Rename { from: RelPath, to: RelPath },
    Delete(RelPath),
}

/// Changes to one file's text, in the protocol's positions. [`Session::replacements`] turns them into byte offsets.
#[derive(Clone, Debug)]
pub struct TextEdits(Vec<TextEdit>);

impl Session {
    /// The edits that give the symbol at `offset` the new `name`.
    pub async fn rename(&self, document: &Document, offset: u32, name: &str) -> Result<Vec<FileEdit>, ServerError> {
        // Such a server answers with no edits, which would look as if the name were at fault.
        if self.capabilities.get().is_some_and(|capabilities| capabilities["renameProvider"] == false) {
            return Err(ServerError::Unsupported("renaming".into()));
        }
        let method = "textDocument/rename";
        let mut params = self.show_position(document, offset);
        params["newName"] = name.into();
        let answer = self.request(method, params).await?;
        self.read_edit(&answer, method)
    }

    /// What `edits` replace in `source`. Returns `None` if any of them does not fit that text.
    pub fn replacements(&self, source: &Source, edits: &TextEdits) -> Option<Vec<Replacement>> {
        let positions = self.positions(source);
        let mut replacements = Vec::new();
        for edit in &edits.0 {
            replacements.push(Replacement::new(positions.span(edit.range)?, &edit.new_text));
        }
        Some(replacements)
    }

    /// Reads a `WorkspaceEdit` that came in answer to `method`.
    pub(super) fn read_edit(&self, edit: &Value, method: &str) -> Result<Vec<FileEdit>, ServerError> {
        read_workspace_edit(edit, self.launch.root()).map_err(|problem| ServerError::malformed(method, problem))
    }
}

impl FileEdit {
    /// Drops the changes to text that touch none of `places`. Returns whether anything is left.
    pub(super) fn narrow_to(&mut self, places: &[Location]) -> bool {
        let Self::Change(path, TextEdits(edits)) = self else { return true };
        let file = Target::File(path.clone());
        let ranges: Vec<Range> = places.iter().filter(|place| place.target == file).map(|place| place.range).collect();
        let touches = |a: Range, b: Range| a.start <= b.end && b.start <= a.end;
        edits.retain(|edit| ranges.iter().any(|&range| touches(range, edit.range)));
        !edits.is_empty()
    }
}

/// Reads either form of a `WorkspaceEdit`: a list of steps, or a map from files to their changes.
fn read_workspace_edit(edit: &Value, root: &Path) -> Result<Vec<FileEdit>, String> {
    let mut edits = Vec::new();
    if let Some(steps) = edit["documentChanges"].as_array()
        && !steps.is_empty()
    {
        for step in steps {
            edits.extend(read_step(step, root)?);
        }
    } else if let Some(files) = edit["changes"].as_object() {
        for (uri, changes) in files {
            edits.extend(read_change(uri, changes, root)?);
        }
    }
    Ok(edits)
}

/// Reads one entry of `documentChanges`. An entry without a `kind` changes a document's text.
fn read_step(step: &Value, root: &Path) -> Result<Option<FileEdit>, String> {
    let edit = match step["kind"].as_str() {
        Some("create") => FileEdit::Create(read_file(&step["uri"], root)?),
        Some("delete") => FileEdit::Delete(read_file(&step["uri"], root)?),
        Some("rename") => {
            FileEdit::Rename { from: read_file(&step["oldUri"], root)?, to: read_file(&step["newUri"], root)? }
        }
        _ => {
            let uri = step["textDocument"]["uri"].as_str().unwrap_or_default();
            return read_change(uri, &step["edits"], root);
        }
    };
    Ok(Some(edit))
}

/// Reads the `changes` to one document. They are left out if it is a [`Target::Virtual`], such as a generated one.
fn read_change(uri: &str, changes: &Value, root: &Path) -> Result<Option<FileEdit>, String> {
    let edits = Vec::deserialize(changes).map_err(|error| error.to_string())?;
    let Some(path) = location::relative_path(uri, root) else { return Ok(None) };
    Ok(Some(FileEdit::Change(path, TextEdits(edits))))
}

fn read_file(uri: &Value, root: &Path) -> Result<RelPath, &'static str> {
    uri.as_str().and_then(|uri| location::relative_path(uri, root)).ok_or("it names no file")
}

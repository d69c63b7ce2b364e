//! Edits that a server proposes. It never makes them.

use lsp_types::TextEdit;
use serde::Deserialize;
use serde_json::Value;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Replacement, Source};

use super::questions::malformed;
use super::{Location, Session, Target, location};
use crate::ServerError;

/// One step of an edit. Each is for the files as the steps before it leave them.
#[derive(Clone, Debug)]
pub enum FileEdit {
    Change(RelPath, TextEdits),
    Create(RelPath),
    Rename { from: RelPath, to: RelPath },
    Delete(RelPath),
}

#[derive(Clone, Debug)]
pub struct TextEdits(Vec<TextEdit>);

impl FileEdit {
    /// Drops the changes to text that touch none of `places`. Returns whether anything is left.
    pub(crate) fn narrow_to(&mut self, places: &[Location]) -> bool {
        let Self::Change(path, TextEdits(edits)) = self else { return true };
        let file = Target::File(path.clone());
        let ranges: Vec<_> = places.iter().filter(|place| place.target == file).map(|place| place.range).collect();
        edits.retain(|edit| ranges.iter().any(|it| it.start <= edit.range.end && edit.range.start <= it.end));
        !edits.is_empty()
    }
}

impl Session {
    pub async fn rename(&self, document: &Document, offset: u32, name: &str) -> Result<Vec<FileEdit>, ServerError> {
        let (method, mut params) = ("textDocument/rename", self.at(document, offset));
        params["newName"] = name.into();
        self.read_edit(&self.request(method, params).await?, method)
    }

    /// `None` if they do not fit `source`.
    pub fn replacements(&self, source: &Source, edits: &TextEdits) -> Option<Vec<Replacement>> {
        let positions = self.positions(source);
        edits.0.iter().map(|edit| Some(Replacement::new(positions.span(edit.range)?, &edit.new_text))).collect()
    }

    /// Reads a `WorkspaceEdit` in either form. Edits to generated documents are left out.
    pub(super) fn read_edit(&self, edit: &Value, method: &str) -> Result<Vec<FileEdit>, ServerError> {
        let path = |uri: &str| match location::target(uri.to_owned(), self.launch.index.root()) {
            Target::File(path) => Some(path),
            Target::Virtual(_) => None,
        };
        let change = |uri: &str, edits: &Value| {
            let edits = Vec::deserialize(edits).map_err(|error| malformed(method, &error))?;
            Ok(path(uri).map(|path| FileEdit::Change(path, TextEdits(edits))))
        };
        let step = |step: &Value| {
            let file =
                |key: &str| step[key].as_str().and_then(path).ok_or_else(|| malformed(method, &"it names no file"));
            match step["kind"].as_str() {
                Some("create") => Ok(Some(FileEdit::Create(file("uri")?))),
                Some("rename") => Ok(Some(FileEdit::Rename { from: file("oldUri")?, to: file("newUri")? })),
                Some("delete") => Ok(Some(FileEdit::Delete(file("uri")?))),
                _ => change(step["textDocument"]["uri"].as_str().unwrap_or_default(), &step["edits"]),
            }
        };
        match (edit["documentChanges"].as_array().filter(|steps| !steps.is_empty()), edit["changes"].as_object()) {
            (Some(steps), _) => steps.iter().filter_map(|it| step(it).transpose()).collect(),
            (None, files) => files.into_iter().flatten().filter_map(|(uri, it)| change(uri, it).transpose()).collect(),
        }
    }
}

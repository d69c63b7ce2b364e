//! The rows that many results share: a declaration, a line of code, and a range of lines.

use serde::Serialize;
use symbridge_base::error::Result;
use symbridge_base::rows::excerpt;
use symbridge_cache::text::{RelPath, Source};
pub(crate) use symbridge_navigate::listing::{Declaration, LineRange};
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Workspace;

/// One line of a file, trimmed. Of a very long line it holds only a part.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CodeLine {
    pub(crate) path: RelPath,
    pub(crate) line: u32,
    pub(crate) code: String,
}

impl CodeLine {
    /// The line at `line_index`, which counts from 0. If it is very long, the part around the byte `offset` is kept.
    pub(crate) fn new(path: &RelPath, source: &Source, line_index: u32, offset: u32) -> Self {
        Self { path: path.clone(), line: line_index + 1, code: excerpt(source, line_index, offset) }
    }

    /// The line that `site` is on. Blocks.
    pub(crate) fn at(workspace: &Workspace, site: &Site) -> Result<Self> {
        let document = workspace.document(&site.file)?;
        Ok(Self::new(&site.file.path, &document.source, site.line, site.offset))
    }
}

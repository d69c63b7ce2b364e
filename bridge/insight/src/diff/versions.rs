//! Lists the files that differ between two states, and reads the text that each has in both.

use std::collections::HashMap;

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::{Document, Index};
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;
use symbridge_workspace::git::{ChangedFile, Git, State};
use symbridge_workspace::projects::shapes_projects;

/// One file before and after a change.
pub struct FileVersions {
    pub path: RelPath,
    pub before: Version,
    pub after: Version,
}

/// One file in one state of the project.
pub enum Version {
    Absent,
    /// The file is there, but it is no source or could not be read as one.
    Unread,
    Read(Document),
}

impl Version {
    /// The file at `path` as it is on disk.
    pub fn on_disk(index: &Index, path: &RelPath) -> Self {
        if !is_worth_reading(index, path) {
            return Self::Unread;
        }
        index.read(path).map_or(Self::Unread, Self::Read)
    }

    /// Its text and outline, if it was read.
    pub fn document(&self) -> Option<&Document> {
        match self {
            Self::Read(document) => Some(document),
            Self::Absent | Self::Unread => None,
        }
    }

    /// As [`Version::document`], but only if a grammar has read all of the file as code.
    pub(crate) fn parsed(&self) -> Option<&Document> {
        self.document().filter(|document| document.grammar.can_parse() && document.outline.skip.is_none())
    }
}

/// The files that differ between the commit `base` and the commit `head`, or else the working tree.
/// Build output is left out, and so is the rest of a larger repository around the project.
pub async fn changed_files(query: &Query, git: &Git, base: &str, head: Option<&str>) -> Result<Vec<ChangedFile>> {
    let mut files = git.changes(base, head).await?;
    let index = &query.workspace.index;
    let scope = query.workspace.dotnet_scope();
    files.retain(|file| {
        // A file outside the root counts if the project builds it or may inherit settings from it. Inside the root,
        // a file that is neither tracked nor indexed is build output.
        if file.path.is_outside() {
            index.contains(&file.path) || scope.covers(&file.path) || is_above_root(&file.path)
        } else {
            file.is_tracked || index.contains(&file.path)
        }
    });
    Ok(files)
}

/// Whether the file lies directly in a folder above the root, from where build settings are inherited.
fn is_above_root(path: &RelPath) -> bool {
    path.parent().as_str().split('/').all(|name| name == "..")
}

/// Reads and parses both versions of each of `files`.
pub async fn read_both(query: &Query, git: &Git, files: Vec<ChangedFile>) -> Result<Vec<FileVersions>> {
    let mut blob_ids = Vec::new();
    for file in files.iter().filter(|file| is_worth_reading(&query.workspace.index, &file.path)) {
        for state in [&file.before, &file.after] {
            if let State::Blob(id) = state {
                blob_ids.push(id.as_str());
            }
        }
    }
    let contents = git.blobs(&blob_ids).await?;
    let blobs: Blobs = blob_ids.into_iter().map(str::to_owned).zip(contents).collect();

    query.blocking(move |query| files.par_iter().map(|file| read_file(query, &blobs, file)).collect()).await
}

/// The contents of git's blobs by their ids. It is `None` for one that git did not give.
type Blobs = HashMap<String, Option<Vec<u8>>>;

fn read_file(query: &Query, blobs: &Blobs, file: &ChangedFile) -> Result<FileVersions> {
    query.cancelled.check()?;
    let index = &query.workspace.index;
    let read = |state: &State| match state {
        State::Absent => Version::Absent,
        State::Submodule => Version::Unread,
        State::OnDisk => Version::on_disk(index, &file.path),
        State::Blob(id) => match blobs.get(id) {
            Some(Some(bytes)) => index.document_of(&file.path, bytes.clone()).map_or(Version::Unread, Version::Read),
            _ => Version::Unread,
        },
    };
    let (before, after) = rayon::join(|| read(&file.before), || read(&file.after));
    Ok(FileVersions { path: file.path.clone(), before, after })
}

/// Whether the text of the file matters to a comparison: it is a source or a project file.
pub(crate) fn is_worth_reading(index: &Index, path: &RelPath) -> bool {
    index.grammar_of(path).is_some() || shapes_projects(path)
}

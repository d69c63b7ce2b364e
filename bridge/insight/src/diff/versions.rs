//! The files that differ between two states, with the text that each had in both.

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::{Document, Index};
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;
use symbridge_workspace::git::{ChangedFile, Git, State};
use symbridge_workspace::projects::shapes_projects;
use tokio_util::sync::CancellationToken;

use crate::diff::file_diff::{FileDiff, delta};

pub struct FileVersions {
    pub path: RelPath,
    pub before: Version,
    pub after: Version,
}

pub enum Version {
    Absent,
    /// It is no source, or could not be read as one.
    Unread,
    Read(Document),
}

impl Version {
    pub fn document(&self) -> Option<&Document> {
        if let Self::Read(document) = self { Some(document) } else { None }
    }

    pub fn on_disk(index: &Index, path: &RelPath) -> Self {
        Some(path)
            .filter(|it| is_worth_reading(index, it))
            .and_then(|it| index.read(it).ok())
            .map_or(Self::Unread, Self::Read)
    }
}

/// Those that are the project's concern: not its build output, nor the rest of a larger repository.
pub async fn changed_files(query: &Query, git: &Git, base: &str, head: Option<&str>) -> Result<Vec<ChangedFile>> {
    let (mut files, index) = (git.changes(base, head).await?, &query.workspace.index);
    let scope = query.workspace.dotnet_scope();
    files.retain(|file| match file.path.is_outside() {
        true => index.contains(&file.path) || scope.covers(&file.path) || is_above(&file.path),
        false => file.is_tracked || index.contains(&file.path),
    });
    Ok(files)
}

/// Whether it lies directly in a folder above the root, where build settings are inherited from.
fn is_above(path: &RelPath) -> bool {
    path.parent().as_str().split('/').all(|name| name == "..")
}

pub async fn read_both(query: &Query, git: &Git, files: Vec<ChangedFile>) -> Result<Vec<FileVersions>> {
    let wanted = files.iter().filter(|file| is_worth_reading(&query.workspace.index, &file.path));
    let states = wanted.flat_map(|file| [&file.before, &file.after]);
    let ids: Vec<&str> =
        states.filter_map(|it| if let State::Blob(id) = it { Some(id.as_str()) } else { None }).collect();
    let blobs: std::collections::HashMap<String, Option<Vec<u8>>> =
        ids.iter().map(|id| (*id).to_owned()).zip(git.blobs(&ids).await?).collect();
    let read = move |query: &Query| {
        let index = &query.workspace.index;
        let text = |path: &RelPath, state: &State| match state {
            State::Absent => Version::Absent,
            State::Submodule => Version::Unread,
            State::OnDisk => Version::on_disk(index, path),
            State::Blob(id) => {
                let bytes = blobs.get(id).cloned().flatten();
                bytes.and_then(|it| index.document_of(path, it).ok()).map_or(Version::Unread, Version::Read)
            }
        };
        let both = |file: &ChangedFile| {
            query.cancelled.check()?;
            let (before, after) = rayon::join(|| text(&file.path, &file.before), || text(&file.path, &file.after));
            Ok(FileVersions { path: file.path.clone(), before, after })
        };
        files.par_iter().map(both).collect()
    };
    query.blocking(read).await
}

/// One for each of `files`. Blocks.
pub fn deltas(files: &[FileVersions], cancelled: &CancellationToken) -> Result<Vec<FileDiff>> {
    let compare = |file: &FileVersions| {
        cancelled.check()?;
        Ok(delta(file.before.document(), file.after.document()))
    };
    files.par_iter().map(compare).collect()
}

pub(crate) fn is_worth_reading(index: &Index, path: &RelPath) -> bool {
    index.grammar_of(path).is_some() || shapes_projects(path)
}

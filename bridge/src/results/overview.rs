//! The result of `get_symbols_overview`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_navigate::tree::OutlineEntry;
use symbridge_workspace::Workspace;

use super::files::SearchedPlace;
use super::page::Listing;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Overview {
    File(Listing<FileOutline, OutlineRow>),
    Folder(Listing<FolderOutline, OutlineRow>),
    /// A folder that has too many files to outline is shown as its subfolders.
    Map(Listing<FolderMap, MapRow>),
}

#[derive(Serialize)]
pub(crate) struct FileOutline {
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    /// Identifies this version of the file to the tools that edit.
    pub(crate) hash: String,
    pub(crate) total_lines: u32,
    pub(crate) symbols: usize,
    pub(crate) coverage: Coverage,
}

#[derive(Serialize)]
pub(crate) struct FolderOutline {
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    pub(crate) files: usize,
    pub(crate) symbols: usize,
    pub(crate) coverage: Coverage,
}

/// A declaration. In a folder's outline, a file that declares nothing gets one row with only its path.
#[derive(Serialize)]
pub(crate) struct OutlineRow {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) entry: Option<OutlineEntry>,
}

#[derive(Serialize)]
pub(crate) struct FolderMap {
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    pub(crate) files: usize,
    /// A file that no grammar reads is counted under its extension.
    pub(crate) languages: Vec<LanguageFiles>,
    pub(crate) coverage: Coverage,
}

/// One folder of a map.
#[derive(Serialize)]
pub(crate) struct MapRow {
    pub(crate) path: RelPath,
    /// Whether the files of its subfolders are counted with it.
    pub(crate) includes_subfolders: bool,
    pub(crate) files: usize,
    pub(crate) largest_files: Vec<RelPath>,
}

/// How many source files a language has.
#[derive(Serialize)]
pub(crate) struct LanguageFiles {
    pub(crate) language: String,
    pub(crate) files: usize,
}

impl LanguageFiles {
    /// The languages of a whole project, those with the most files first. Blocks.
    pub(crate) fn of(workspace: &Workspace) -> Vec<Self> {
        workspace.files_by_language().into_iter().map(|(language, files)| Self { language, files }).collect()
    }
}

//! The results of the tools that read, list and search files.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Place;

use super::code::LineRange;

/// Some or all of a file's text. An empty file has no lines, so its `end_line` is 0.
#[derive(Serialize)]
pub(crate) struct FileText {
    pub(crate) path: RelPath,
    /// Identifies this version of the file to the tools that edit.
    pub(crate) hash: String,
    pub(crate) total_lines: u32,
    pub(crate) coverage: Coverage,
    #[serde(flatten)]
    pub(crate) window: TextWindow,
}

/// As many of the lines that were asked for as fit in the answer, just as they are.
#[derive(Serialize)]
pub(crate) struct TextWindow {
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    pub(crate) code: String,
    /// What did not fit.
    pub(crate) cut: Option<Cut>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Cut {
    /// This many lines follow.
    MoreLines { count: u32 },
    /// Even the first line is too long. An answer of this size would hold it.
    LongLine { max_answer_chars: usize },
}

/// What a folder holds, in numbers.
#[derive(Serialize)]
pub(crate) struct FolderSummary {
    pub(crate) path: RelPath,
    pub(crate) folders: usize,
    pub(crate) files: usize,
    pub(crate) skips_ignored: bool,
    pub(crate) coverage: Coverage,
}

/// A file, or a folder with a slash at its end.
#[derive(Serialize)]
pub(crate) struct PathRow {
    pub(crate) path: String,
}

/// How many files have a name that matches a mask.
#[derive(Serialize)]
pub(crate) struct FileSearch {
    pub(crate) file_mask: String,
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    pub(crate) files: usize,
}

/// How often a pattern matches.
#[derive(Serialize)]
pub(crate) struct TextSearch {
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    pub(crate) matches: usize,
    pub(crate) files: usize,
    pub(crate) coverage: Coverage,
}

/// The lines that a pattern matches in one place.
#[derive(Serialize)]
pub(crate) struct TextMatch {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) range: LineRange,
    /// The first lines of the range.
    pub(crate) lines: Vec<NumberedLine>,
    #[serde(flatten)]
    pub(crate) context: Context,
}

/// The lines around a match or a reference that no neighbouring row shows.
#[derive(Default, Serialize)]
pub(crate) struct Context {
    pub(crate) before: Vec<NumberedLine>,
    pub(crate) after: Vec<NumberedLine>,
}

/// A trimmed line of the file that its row names.
#[derive(Serialize)]
pub(crate) struct NumberedLine {
    pub(crate) line: u32,
    pub(crate) code: String,
}

/// The file or folder that a search was limited to. The path of the whole project is empty.
#[derive(Serialize)]
pub(crate) struct SearchedPlace {
    pub(crate) path: RelPath,
    /// Whether it is a file that ignore rules keep out of the index.
    pub(crate) is_ignored: bool,
}

impl From<&Place> for SearchedPlace {
    fn from(place: &Place) -> Self {
        Self { path: place.path.clone(), is_ignored: place.is_ignored }
    }
}

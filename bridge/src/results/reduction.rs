//! The result of `reduce_source`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;

use super::page::Listing;

pub(crate) type ReductionResult = Listing<ReductionSummary, ReducedCode>;

#[derive(Serialize)]
pub(crate) struct ReductionSummary {
    pub(crate) files: usize,
    pub(crate) characters: usize,
    pub(crate) characters_before: usize,
    /// How many secrets were replaced by a marker.
    pub(crate) redacted: usize,
    /// How many generated files were left out.
    pub(crate) generated_files: usize,
    pub(crate) coverage: Coverage,
}

/// Some lines of a reduced file. A file's rows, with line ends between them, are its whole text.
#[derive(Clone, Serialize)]
pub(crate) struct ReducedCode {
    pub(crate) path: RelPath,
    pub(crate) code: String,
}

//! The result of `find_referencing_symbols`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;

use super::files::Context;

/// How many uses were found. One line may have several.
#[derive(Serialize)]
#[serde(tag = "mode", rename_all = "snake_case")]
pub(crate) enum ReferenceCounts {
    /// The references to one symbol.
    Semantic {
        name_path: String,
        /// How many the server has confirmed, and in how many `files`.
        references: usize,
        files: usize,
        /// How many more name a member that it overrides or implements, or one that overrides it.
        indirect: usize,
        /// How many places have the name, and may or may not mean the symbol.
        unverified: usize,
        /// How many of those are not listed, since the syntax shows a receiver of an unrelated type.
        of_other_types: usize,
        coverage: Coverage,
    },
    /// The uses of a name, whatever it means there.
    Syntax { name: String, uses: usize, files: usize, coverage: Coverage },
}

/// A line that uses the symbol.
#[derive(Serialize)]
pub(crate) struct Reference {
    pub(crate) path: String,
    pub(crate) line: u32,
    /// The declaration that the line is in.
    pub(crate) name_path: Option<String>,
    /// It is absent for a place that is in no file of the index.
    pub(crate) code: Option<String>,
    /// Whether the line names a related member, such as an interface's, and so may run the symbol.
    pub(crate) is_indirect: bool,
    /// Whether the line only has the name, and no server has confirmed that it means the symbol.
    pub(crate) is_unverified: bool,
    #[serde(flatten)]
    pub(crate) context: Context,
}

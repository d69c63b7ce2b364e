//! The result of `review_changes`, which is also that of comparing snapshots.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_insight::diff::api::ApiChange;
use symbridge_insight::diff::project_diff::FileChange;
use symbridge_insight::diff::symbol_change::ChangeKind;
use symbridge_insight::testing::history::PastRun;
use symbridge_insight::testing::plan::{PlanNote, Summary};

use super::code::LineRange;
use super::impact::Certainty;
use super::location::Location;
use super::page::Listing;
use super::problems::VerdictReport;
use super::test_runs::TestRow;
use super::wiring::WiringLine;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ReviewResult {
    Unchanged(ChangedFiles),
    /// The files are only listed.
    TooManyFiles(Listing<ChangedFiles, ChangedFile>),
    Review(Listing<ReviewSummary, ReviewRow>),
    Handoff(Box<Handoff>),
    /// No handoff (the body of a pull request) was written, as the change brings errors.
    Refused {
        verdict: VerdictReport,
    },
}

/// The two states that are compared. Each is a git ref or a snapshot's name.
#[derive(Clone, Serialize)]
pub(crate) struct Comparison {
    pub(crate) base: String,
    /// It is `None` for the files as they are on disk.
    pub(crate) head: Option<String>,
}

/// How many files differ between two states.
#[derive(Serialize)]
pub(crate) struct ChangedFiles {
    #[serde(flatten)]
    pub(crate) comparison: Comparison,
    pub(crate) files: usize,
    pub(crate) coverage: Coverage,
}

#[derive(Serialize)]
pub(crate) struct ChangedFile {
    pub(crate) path: RelPath,
}

#[derive(Serialize)]
pub(crate) struct ReviewSummary {
    #[serde(flatten)]
    pub(crate) comparison: Comparison,
    pub(crate) files: usize,
    /// How many of the files differ in nothing but layout and comments.
    pub(crate) cosmetic_files: usize,
    pub(crate) declarations: usize,
    /// How many changes may break code that uses the public API.
    pub(crate) breaking: usize,
    /// How many changes add to the public API.
    pub(crate) additive: usize,
    pub(crate) coverage: Coverage,
}

/// A row of a review.
///
/// The summary of the tests is the heading of all rows about tests. A page may begin with any of those rows, so each
/// holds a copy of it. The `untagged` variants hold a value that writes a `kind` of its own.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ReviewRow {
    StillNamed(StillNamed),
    Usage(Usage),
    Wiring(WiringLine),
    /// A run that began after the last change.
    TestRun(PastRun),
    TestSummary(Summary),
    TestNote {
        #[serde(skip)]
        summary: Summary,
        note: PlanNote,
    },
    #[serde(untagged)]
    Tests {
        #[serde(skip)]
        summary: Summary,
        #[serde(flatten)]
        row: TestRow,
    },
    #[serde(untagged)]
    Change(Change),
}

/// One difference between the two states.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Change {
    Declaration(DeclarationChange),
    /// A file has ceased to re-export a name, as `pub use` does, which is breaking, or has begun to, which is additive.
    Export {
        path: RelPath,
        name: String,
        api: ApiChange,
    },
    /// What has happened to a file, beside the changes to its declarations.
    File {
        path: RelPath,
        change: FileChange,
    },
}

impl Change {
    pub(crate) fn path(&self) -> &RelPath {
        match self {
            Self::Declaration(declaration) => &declaration.path,
            Self::Export { path, .. } | Self::File { path, .. } => path,
        }
    }

    /// What the change does to code outside the project, if anything.
    pub(crate) fn api(&self) -> Option<ApiChange> {
        match self {
            Self::Declaration(declaration) => declaration.api,
            Self::Export { api, .. } => Some(*api),
            Self::File { .. } => None,
        }
    }
}

/// What has happened to one declaration. One that is removed is given as it was.
#[derive(Clone, Serialize)]
pub(crate) struct DeclarationChange {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    pub(crate) name_path: String,
    pub(crate) change: ChangeKind,
    pub(crate) api: Option<ApiChange>,
    /// It is given if the declaration is added or removed, or has an `old_signature`.
    pub(crate) signature: Option<String>,
    /// It is given for a changed header, unless the change is only to attributes, parameters or visibility that the
    /// signature does not show.
    pub(crate) old_signature: Option<String>,
    /// Whether the body has changed as well as the signature.
    pub(crate) has_other_body: bool,
    pub(crate) moved_from: Option<Origin>,
    /// For a removed function, the name path of the added one that has its body.
    pub(crate) successor: Option<String>,
}

/// Where a declaration was before it moved. What has stayed the same is `None`.
#[derive(Clone, Serialize)]
pub(crate) struct Origin {
    pub(crate) path: Option<RelPath>,
    pub(crate) name_path: Option<String>,
}

/// A removed name that nothing declares any more, with the code that still holds it.
#[derive(Clone, Serialize)]
pub(crate) struct StillNamed {
    pub(crate) name: String,
    pub(crate) users: Vec<Location>,
}

/// A changed declaration, with the unchanged code that uses it.
#[derive(Clone, Serialize)]
pub(crate) struct Usage {
    #[serde(flatten)]
    pub(crate) location: Location,
    /// The most certain group comes first.
    pub(crate) users: Vec<UserGroup>,
}

/// The users of a declaration that are equally certain.
#[derive(Clone, Serialize)]
pub(crate) struct UserGroup {
    pub(crate) certainty: Certainty,
    pub(crate) count: usize,
    /// The first few of them.
    pub(crate) name_paths: Vec<String>,
}

/// What the body of a pull request says.
#[derive(Serialize)]
pub(crate) struct Handoff {
    #[serde(flatten)]
    pub(crate) summary: ReviewSummary,
    pub(crate) changes: Vec<Change>,
    pub(crate) compilation: Compilation,
    pub(crate) still_named: Vec<StillNamed>,
    pub(crate) usages: Vec<Usage>,
    /// The tests that the change can affect.
    pub(crate) tests: Summary,
    /// The runs that began after the last change, and how many of `tests` have passed in none of them, if that is known.
    pub(crate) test_runs: Vec<PastRun>,
    pub(crate) tests_not_run: Option<usize>,
    pub(crate) notes: Vec<PlanNote>,
}

/// Whether the change was checked for compile errors.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Compilation {
    Checked {
        verdict: VerdictReport,
    },
    NoCodeChanged,
    /// Only the files on disk can be checked, and `head` differs from them.
    HeadNotOnDisk,
}

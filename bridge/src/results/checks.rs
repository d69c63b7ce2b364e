//! The results of `check_compilation`, `list_diagnostics`, `suggest_fix_examples` and `symbridge guard`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::examples::Resemblance;
use symbridge_verify::{ReportNote, Status};

use super::files::SearchedPlace;
use super::page::Listing;
use super::problems::{Diagnostic, SeverityName, VerdictReport, serialize_gaps};

/// The result of `check_compilation`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum CompilationResult {
    /// The files on disk were checked, and the rows are their errors.
    Saved(Box<Listing<SavedCheck, Diagnostic>>),
    /// Texts that are not on disk were checked, each on its own.
    Unsaved { candidates: Vec<CandidateCheck> },
}

/// What is said above the errors of the files on disk.
#[derive(Serialize)]
pub(crate) struct SavedCheck {
    pub(crate) verdict: SavedVerdict,
    pub(crate) place: SearchedPlace,
    /// How many errors there are. With a baseline, only the new ones count.
    pub(crate) error_count: usize,
    pub(crate) since_baseline: Option<SinceBaseline>,
    /// Whether this call has made the present errors the baseline.
    pub(crate) marked_baseline: bool,
    pub(crate) notes: Vec<ReportNote>,
    pub(crate) coverage: Coverage,
}

/// Says whether the files on disk are clean, broken or unknown, in the fields that the verdict on a change has too.
#[derive(Serialize)]
pub(crate) struct SavedVerdict {
    pub(crate) status: Status,
    #[serde(serialize_with = "serialize_gaps")]
    pub(crate) gaps: Vec<Gap>,
}

/// Says what has become of the baseline, which is the errors that an earlier call with `mark_baseline` has kept.
#[derive(Serialize)]
pub(crate) struct SinceBaseline {
    /// How many are gone. That is not known after a partial check.
    pub(crate) fixed: Option<usize>,
    pub(crate) remaining: usize,
}

/// The check of one unsaved text.
#[derive(Serialize)]
pub(crate) struct CandidateCheck {
    pub(crate) path: RelPath,
    /// Its errors are all those of the text itself, and those that the text would introduce in other files.
    pub(crate) verdict: VerdictReport,
    /// How many of these errors the saved file has too.
    pub(crate) errors_in_saved_file: usize,
}

/// What `list_diagnostics` says above its rows.
#[derive(Serialize)]
pub(crate) struct DiagnosticSummary {
    pub(crate) place: SearchedPlace,
    /// The counts by id, most severe first.
    pub(crate) counts: Vec<DiagnosticCount>,
    pub(crate) notes: Vec<ReportNote>,
    pub(crate) coverage: Coverage,
}

/// Says how many diagnostics have one id and severity.
#[derive(Serialize)]
pub(crate) struct DiagnosticCount {
    pub(crate) id: String,
    pub(crate) severity: SeverityName,
    pub(crate) count: usize,
    /// Whether the server has a fix for this id.
    pub(crate) is_fixable: bool,
}

/// The result of `suggest_fix_examples`.
#[derive(Serialize)]
pub(crate) struct FixExamples {
    /// The occurrence that the search started from.
    pub(crate) diagnostic: Diagnostic,
    /// Whether the server has a fix for that occurrence.
    pub(crate) has_fix: bool,
    pub(crate) help_link: Option<String>,
    pub(crate) resemblance: Resemblance,
    /// How many other places resemble the occurrence.
    pub(crate) similar_places: usize,
    pub(crate) coverage: Coverage,
    /// The examples, most alike first.
    pub(crate) rows: Vec<FixExample>,
}

/// Code that resembles a diagnostic's, and on which the diagnostic does not fire.
#[derive(Serialize)]
pub(crate) struct FixExample {
    pub(crate) path: RelPath,
    /// The line that resembles the diagnostic's.
    pub(crate) line: u32,
    /// The line that `code` begins at.
    pub(crate) start_line: u32,
    pub(crate) code: String,
}

/// What the host tells `symbridge guard` about a file that another tool has edited.
#[derive(Serialize)]
pub(crate) struct GuardResult {
    pub(crate) path: RelPath,
    /// Names what the file is compared with, in words that follow "since", such as "this edit".
    pub(crate) since: String,
    /// There is no verdict if the file could not be checked.
    pub(crate) verdict: Option<VerdictReport>,
}

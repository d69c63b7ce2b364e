//! Defines `check_compilation`, which asks the compiler about the files on disk or about unsaved texts.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;
use symbridge_verify::{EditedFile, Level, Problem, Selection, Verdict, baseline, check_edit};
use symbridge_workspace::Query;

use super::checking::check_at_rest;
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::checks::{CandidateCheck, CompilationResult, SavedCheck, SavedVerdict, SinceBaseline};
use crate::results::files::SearchedPlace;
use crate::results::problems::{Diagnostic, Diagnostics, VerdictReport};

const MAX_CANDIDATES: usize = 10;

pub(super) struct CheckCompilation;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Only this file or folder.
    #[serde(default)]
    relative_path: String,
    /// Unsaved text for that file, to check with its dependents.
    content: Option<String>,
    /// Up to 10 such texts, with a verdict each.
    #[serde(default)]
    candidates: Vec<String>,
    /// Only errors that the baseline lacks.
    #[serde(default)]
    since_baseline: bool,
    /// Keep the present errors as the baseline.
    #[serde(default)]
    mark_baseline: bool,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for CheckCompilation {
    const NAME: &str = "check_compilation";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Get the compiler's errors without a build, also for unsaved text: clean, broken or \
        unknown. Unknown names come with the nearest real ones.";

    type Arguments = Arguments;
    type Output = CompilationResult;

    async fn call(call: Call, mut arguments: Arguments) -> Result<CompilationResult> {
        // `content` is one more candidate, and comes first.
        let mut texts = std::mem::take(&mut arguments.candidates);
        if let Some(content) = arguments.content.take() {
            texts.insert(0, content);
        }
        if texts.is_empty() {
            return check_saved(&call.query().await?, &arguments).await;
        }

        if arguments.since_baseline || arguments.mark_baseline {
            let message = "a baseline is for the files on disk. Leave it out, or content and candidates";
            return Err(Code::InvalidArgument.error(message));
        }
        if texts.len() > MAX_CANDIDATES {
            return Err(Code::TooLarge.error(format!("there are {} texts. Give {MAX_CANDIDATES} at most", texts.len())));
        }

        let query = call.query().await?;
        let mut candidates = Vec::new();
        for text in texts {
            candidates.push(check_unsaved(&query, arguments.relative_path.clone(), text).await?);
        }
        Ok(CompilationResult::Unsaved { candidates })
    }
}

/// Checks the files on disk, and compares their errors with the baseline or makes them the baseline.
async fn check_saved(query: &Query, arguments: &Arguments) -> Result<CompilationResult> {
    let workspace = &query.workspace;
    let place = workspace.place(&arguments.relative_path)?;
    // The baseline is loaded first, since the same call may replace it.
    let baseline_errors = if arguments.since_baseline { Some(baseline::load(workspace, &place.path)?) } else { None };
    let report = check_at_rest(query, &Selection::errors_in(place.clone())).await?;
    let coverage = report.coverage.clone();

    if arguments.mark_baseline {
        if !report.has_all_errors() {
            let message = format!("no baseline was marked, as the errors are not all known {coverage}");
            return Err(Code::Unavailable.error(message));
        }
        baseline::mark(workspace, &place.path, &report.problems)?;
    }

    let mut errors = report.problems.clone();
    let mut since_baseline = None;
    if let Some(baseline_errors) = baseline_errors {
        let delta = baseline::delta(baseline_errors, errors);
        // An error that a partial check has not found may still be there.
        let fixed = if report.has_all_errors() { Some(delta.fixed) } else { None };
        since_baseline = Some(SinceBaseline { fixed, remaining: delta.remaining });
        errors = delta.new;
    }

    let summary = SavedCheck {
        verdict: SavedVerdict { status: report.status_with(&errors), gaps: coverage.gaps().to_vec() },
        place: SearchedPlace::from(&place),
        error_count: errors.len(),
        since_baseline,
        marked_baseline: arguments.mark_baseline,
        notes: report.notes,
        coverage,
    };
    let row = |position: usize| Ok(Diagnostic::of(&errors[position]));
    let listing = arguments.paging.request(LIST_BUDGET).list(summary, errors.len(), row)?;
    Ok(CompilationResult::Saved(Box::new(listing)))
}

/// Checks `text` as if it were the file at `typed_path`.
async fn check_unsaved(query: &Query, typed_path: String, text: String) -> Result<CandidateCheck> {
    let path = query.blocking(move |query| query.workspace.typed_destination(&typed_path)).await?;
    let edited_path = path.clone();
    let files = query.blocking(move |query| as_edit(query, edited_path, text)).await?;
    let verdict = check_edit(query, &files, Level::Compile, None).await?;

    let errors = errors_that_count(&verdict, &path);
    Ok(CandidateCheck {
        path,
        verdict: VerdictReport {
            status: verdict.status_with(&errors),
            errors: Diagnostics::of(&errors),
            ..VerdictReport::of(&verdict)
        },
        // The errors that the text has not introduced are those that the file on disk has too.
        errors_in_saved_file: errors.len() - verdict.introduced.len(),
    })
}

/// Returns the edit that would give the file at `path` this text. Blocks.
fn as_edit(query: &Query, path: RelPath, text: String) -> Result<Vec<EditedFile>> {
    let mut draft = Draft::new(query.workspace.clone(), String::new());
    if draft.exists(&path)? {
        let whole = Span::new(0, draft.document(&path)?.source.text().len());
        draft.replace(&path, &[Replacement::new(whole, text)])?;
    } else {
        draft.create(&path, &text)?;
    }
    // A change normally leaves out a file whose text stays the same. Listing the path has it checked even then.
    Ok(draft.into_change_of(vec![path]).edited_files(&query.workspace))
}

/// Returns all errors of the file at `path`, and then those that its text would introduce in other files.
fn errors_that_count(verdict: &Verdict, path: &RelPath) -> Vec<Problem> {
    let mut errors = verdict.introduced.clone();
    errors.extend(verdict.preexisting.iter().filter(|error| error.path == *path).cloned());
    let is_in_other_file = |error: &Problem| error.path != *path;
    errors.sort_by(|a, b| (is_in_other_file(a), &a.path, a.span).cmp(&(is_in_other_file(b), &b.path, b.span)));
    errors
}

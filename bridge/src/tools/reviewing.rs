//! Makes the result of a review, for `review_changes` and for `snapshot`.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::RelPath;
use symbridge_graph::usage::{self, NAMED_USERS};
use symbridge_graph::{Graph, Overlay};
use symbridge_insight::diff::api::ApiChange;
use symbridge_insight::diff::declaration::Declaration;
use symbridge_insight::diff::project_diff::ProjectDiff;
use symbridge_insight::diff::symbol_change::{ChangeKind, SymbolChange};
use symbridge_insight::diff::versions::FileVersions;
use symbridge_insight::review::{Review, review};
use symbridge_navigate::name_path;
use symbridge_workspace::Query;

use super::find_wiring::wiring_lines;
use super::paging::Tokens;
use crate::results::code::LineRange;
use crate::results::impact::Certainty;
use crate::results::location::Location;
use crate::results::review::{
    Change, ChangedFile, ChangedFiles, Comparison, Compilation, DeclarationChange, Handoff, Origin, ReviewResult,
    ReviewRow, ReviewSummary, StillNamed, Usage, UserGroup,
};
use crate::results::test_runs::TestRow;

// The arguments that limit a review. A doc comment here would become part of the tools' schemas.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Limits {
    /// More are only listed.
    #[serde(default = "default_max_changed_files")]
    #[schemars(range(min = 1))]
    max_changed_files: usize,
    #[serde(flatten)]
    pub(super) budget: Tokens,
}

fn default_max_changed_files() -> usize {
    150
}

impl Limits {
    /// Whether a change to this many files is reviewed. If there are none or too many, they are only listed.
    pub(super) fn allows_review_of(&self, files: usize) -> bool {
        (1..=self.max_changed_files).contains(&files)
    }
}

/// The result for changed files that are not reviewed.
pub(super) fn list_files(comparison: Comparison, paths: &[&RelPath], limits: &Limits) -> Result<ReviewResult> {
    let mut summary = ChangedFiles { comparison, files: paths.len(), coverage: Coverage::complete() };
    if paths.is_empty() {
        return Ok(ReviewResult::Unchanged(summary));
    }
    summary.coverage.add(Gap::TooManyChangedFiles { count: paths.len() });
    let row = |position: usize| Ok(ChangedFile { path: paths[position].clone() });
    Ok(ReviewResult::TooManyFiles(limits.budget.request().list(summary, paths.len(), row)?))
}

/// Reviews the change to `files`. `head` gives the state that the change leads to.
pub(super) async fn review_files(
    query: &Query,
    comparison: Comparison,
    files: Vec<FileVersions>,
    head: Overlay,
    limits: Limits,
) -> Result<ReviewResult> {
    let file_count = files.len();
    let review = review(query, files, head).await?;
    let make_page = move |_: &Query| {
        let changes = changes(&review.diff);
        let summary = summarize(&review, &changes, comparison, file_count);
        limits.budget.request().list_of(summary, &rows(&review, changes))
    };
    Ok(ReviewResult::Review(query.blocking(make_page).await?))
}

/// As [`review_files`], for the body of a pull request.
pub(super) async fn hand_off(
    query: &Query,
    comparison: Comparison,
    files: Vec<FileVersions>,
    head: Overlay,
    compilation: Compilation,
) -> Result<ReviewResult> {
    let file_count = files.len();
    let review = review(query, files, head).await?;
    let changes = changes(&review.diff);
    Ok(ReviewResult::Handoff(Box::new(Handoff {
        summary: summarize(&review, &changes, comparison, file_count),
        changes,
        compilation,
        still_named: still_named(&review),
        usages: usages(&review),
        test_runs: review.checked.runs,
        tests_not_run: review.checked.tests_not_run,
        tests: review.tests.summary,
        notes: review.tests.notes,
    })))
}

/// The project as it was before `changes`, which must end at the files on disk. The overlay lays the earlier version of
/// each changed file over those.
pub(super) fn state_before(changes: Vec<FileVersions>) -> Overlay {
    Overlay::with(changes.into_iter().map(|file| (file.path, file.before.document().cloned())).collect())
}

fn summarize(review: &Review, changes: &[Change], comparison: Comparison, files: usize) -> ReviewSummary {
    let count = |api| changes.iter().filter(|change| change.api() == Some(api)).count();
    ReviewSummary {
        comparison,
        files,
        cosmetic_files: review.diff.cosmetic,
        declarations: review.diff.symbols.len(),
        breaking: count(ApiChange::Breaking),
        additive: count(ApiChange::Additive),
        coverage: review.coverage.clone(),
    }
}

/// All the rows of a review, with the public API first and the tests last.
fn rows(review: &Review, changes: Vec<Change>) -> Vec<ReviewRow> {
    let (mut of_api, mut other): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.api().is_some());
    // Breaking changes sort before additive ones, and a file's own row before those of its declarations.
    of_api.sort_by_key(Change::api);
    other.sort_by_cached_key(|change| (change.path().to_string(), !matches!(change, Change::File { .. })));

    let mut rows = Vec::new();
    rows.extend(of_api.into_iter().map(ReviewRow::Change));
    rows.extend(still_named(review).into_iter().map(ReviewRow::StillNamed));
    rows.extend(other.into_iter().map(ReviewRow::Change));
    rows.extend(usages(review).into_iter().map(ReviewRow::Usage));
    for reach in &review.reaches {
        rows.extend(wiring_lines(&reach.wiring).into_iter().map(ReviewRow::Wiring));
    }
    rows.extend(review.checked.runs.iter().cloned().map(ReviewRow::TestRun));

    let summary = &review.tests.summary;
    rows.push(ReviewRow::TestSummary(summary.clone()));
    for note in &review.tests.notes {
        rows.push(ReviewRow::TestNote { summary: summary.clone(), note: note.clone() });
    }
    for row in TestRow::all_of(&review.tests) {
        rows.push(ReviewRow::Tests { summary: summary.clone(), row });
    }
    rows
}

/// The changes to declarations, then to exports, and then to files.
fn changes(diff: &ProjectDiff) -> Vec<Change> {
    let mut changes = Vec::new();
    for symbol in &diff.symbols {
        changes.push(Change::Declaration(declaration_change(symbol)));
    }
    for export in &diff.exports {
        changes.push(Change::Export { path: export.path.clone(), name: export.name.clone(), api: export.api });
    }
    for (path, change) in &diff.files {
        changes.push(Change::File { path: path.clone(), change: *change });
    }
    changes
}

fn declaration_change(change: &SymbolChange) -> DeclarationChange {
    let now = &change.now;
    let signature = &now.symbol().signature;
    let mut row = DeclarationChange {
        path: now.document.path.clone(),
        lines: LineRange::of(now.symbol()),
        name_path: now.title(),
        change: change.kind,
        api: change.api,
        signature: None,
        old_signature: None,
        has_other_body: false,
        moved_from: None,
        successor: change.successor.as_ref().map(Declaration::title),
    };
    if matches!(change.kind, ChangeKind::Added | ChangeKind::Removed) {
        row.signature = Some(signature.to_string());
    }

    let Some(before) = &change.before else { return row };
    if change.is_moved {
        row.moved_from = Some(origin(before, now));
    }
    if change.kind == ChangeKind::Signature {
        row.has_other_body = before.body() != now.body();
        if is_worth_showing(before.symbol(), now.symbol()) {
            row.signature = Some(signature.to_string());
            row.old_signature = Some(before.symbol().signature.to_string());
        }
    }
    row
}

/// Whether to show the old and the new signature of a declaration whose header has changed. Otherwise the answer only
/// says "attributes, parameters or visibility changed".
///
/// Signatures that differ are always shown. But a signature is the header cut short, so two can be equal although the
/// headers differ past the cut. If the parameters differ there, the phrase is true and is used. If something else does,
/// such as a return type at the end, the phrase would be untrue, so the signatures are shown although they look alike.
fn is_worth_showing(old: &Symbol, new: &Symbol) -> bool {
    if old.signature != new.signature {
        return true;
    }
    let differs_past_the_cut = old.header() != new.header();
    differs_past_the_cut && old.parameters == new.parameters
}

/// Where a moved declaration came from. It has only what differs from `now`: the file, the name path, or both.
fn origin(before: &Declaration, now: &Declaration) -> Origin {
    // A move within one file is a move to another owner. That may be a namespace, which a short name path leaves out,
    // so the path is given from the top of the file.
    if before.document.path == now.document.path {
        return Origin { path: None, name_path: Some(name_path::print_whole(&before.document.outline, before.id)) };
    }
    let name_path = Some(before.title()).filter(|title| *title != now.title());
    Origin { path: Some(before.document.path.clone()), name_path }
}

/// The names that the change has removed and that nothing declares any more, each with the code that still holds it.
fn still_named(review: &Review) -> Vec<StillNamed> {
    let mut names = Vec::new();
    for reach in &review.reaches {
        for (name, users) in &reach.dangling {
            let users = users.iter().map(|&user| Location::of(&reach.graph, user)).collect();
            names.push(StillNamed { name: name.clone(), users });
        }
    }
    names
}

fn usages(review: &Review) -> Vec<Usage> {
    let mut usages = Vec::new();
    for reach in &review.reaches {
        usages.extend(reach.usages.iter().map(|found| usage(&reach.graph, found)));
    }
    usages
}

fn usage(graph: &Graph, found: &usage::Usage) -> Usage {
    let total: usize = found.users.iter().map(|group| group.count).sum();
    let mut users = Vec::new();
    for group in &found.users {
        let certainty = Certainty::from(group.certainty);
        // Where there are many users, the least certain are only counted.
        let is_named = certainty != Certainty::Possible || total <= NAMED_USERS;
        let name_paths =
            if is_named { group.first.iter().map(|&user| graph.title(user)).collect() } else { Vec::new() };
        users.push(UserGroup { certainty, count: group.count, name_paths });
    }
    Usage { location: Location::of(graph, found.used), users }
}

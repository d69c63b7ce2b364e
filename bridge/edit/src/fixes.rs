//! This module plans a server's fixes for chosen diagnostics. Each fix is made on the text that the last one left.

use std::collections::{BTreeMap, VecDeque};

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::plural;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent};
use symbridge_verify::{Selection, files_with_diagnostics, is_server_wanted, source_files};
use symbridge_workspace::{Query, RequestError};
use tokio::time::{Instant, timeout_at};

use crate::draft::Draft;
use crate::remarks::{AppliedFix, Note};

/// How far the fixing has come. It is cloned for each lease, so that it can go back if the server dies.
#[derive(Clone)]
struct Progress {
    draft: Draft,
    /// The files of the current language that have yet to be fixed.
    pending: VecDeque<RelPath>,
    /// How many files of the current language there was no time for, or the server could not check this time.
    out_of_time: usize,
    /// How many diagnostics each fix removed, by the diagnostics' code and the fix's title.
    fixed: BTreeMap<(String, String), usize>,
    /// How many diagnostics have no fix that works.
    unfixable: usize,
}

/// What stays the same while the files of one language are fixed.
struct Fixer<'a> {
    query: &'a Query,
    language: &'a str,
    selection: &'a Selection,
    deadline: Instant,
}

/// Plans the fixes for the selected diagnostics. It fails if none can be fixed.
pub async fn plan(query: &Query, selection: &Selection) -> Result<Draft> {
    let ids = selection.ids.join(", ");
    let draft = Draft::new(query.workspace.clone(), format!("fix {ids}"));
    let mut progress =
        Progress { draft, pending: VecDeque::new(), out_of_time: 0, fixed: BTreeMap::new(), unfixable: 0 };

    // The rest of the time is for checking the result.
    let deadline = query.share_of_time(0.6);
    for (language, paths) in source_files(query, &selection.place).checked {
        progress = Fixer { query, language: &language, selection, deadline }.fix_language(paths, progress).await?;
    }

    let Progress { mut draft, fixed, unfixable, .. } = progress;
    if fixed.is_empty() {
        return Err(nothing_fixed(&ids, unfixable, draft.notes.first()));
    }
    let fixes = fixed.into_iter().map(|((code, title), count)| AppliedFix { code, title, count }).collect();
    draft.notes.insert(0, Note::Fixed { fixes });
    if unfixable > 0 {
        draft.notes.push(Note::Unfixable { count: unfixable });
    }
    Ok(draft)
}

impl Fixer<'_> {
    async fn fix_language(&self, paths: Vec<RelPath>, mut progress: Progress) -> Result<Progress> {
        let found = files_with_diagnostics(self.query, self.language, self.selection, paths, self.deadline).await?;
        if found.coverage.is_partial() {
            progress.draft.notes.push(Note::MayBeMoreToFix { coverage: found.coverage });
        }
        progress.pending = found.paths.into();
        progress.out_of_time = found.out_of_time;

        // No other edit can land between two leases, since the caller holds the write lock.
        while !progress.pending.is_empty() {
            let fix_some = |lease| self.fix_until_wanted(lease, progress.clone());
            progress = self.query.with_exclusive_lease(self.language, fix_some).await??;
        }
        if progress.out_of_time > 0 {
            progress.draft.notes.push(Note::FixesOutOfTime { files: progress.out_of_time });
        }
        Ok(progress)
    }

    /// Fixes pending files, at least one, until another call waits for the server.
    async fn fix_until_wanted(&self, lease: ExclusiveLease, mut progress: Progress) -> Result<Progress, RequestError> {
        while let Some(path) = progress.pending.pop_front() {
            match timeout_at(self.deadline, self.fix_file(&lease, &path, &mut progress)).await {
                Ok(result) => result?,
                Err(_) => progress.out_of_time += 1,
            }
            if is_server_wanted(self.query, self.language) {
                break;
            }
        }
        Ok(progress)
    }

    /// Fixes one diagnostic of a file after another. A fix is kept only if it leaves fewer of them, so this ends.
    async fn fix_file(
        &self,
        lease: &ExclusiveLease,
        path: &RelPath,
        progress: &mut Progress,
    ) -> Result<(), RequestError> {
        let Some(mut remaining) = self.selected_diagnostics(lease, &mut progress.draft, path).await? else {
            // The server has checked this file a moment ago, so asking again may well succeed.
            progress.out_of_time += 1;
            return Ok(());
        };
        // The first `skipped` of the remaining diagnostics have no fix that works.
        let mut skipped = 0;
        while let Some(diagnostic) = remaining.get(skipped).cloned() {
            let document = progress.draft.document(path)?;
            let Some(fix) = self.query.in_time(lease.fix(&document, &diagnostic)).await? else {
                skipped += 1;
                continue;
            };

            let mut fixed_draft = progress.draft.clone();
            fixed_draft.apply_server_edits(lease, &fix.edits)?;
            let left = self.selected_diagnostics(lease, &mut fixed_draft, path).await?;
            if let Some(left) = left.filter(|left| left.len() < remaining.len()) {
                *progress.fixed.entry((diagnostic.code, fix.title)).or_default() += remaining.len() - left.len();
                progress.draft = fixed_draft;
                // A fix can also remove diagnostics that were skipped. None that is left may be passed over untried.
                skipped = skipped.saturating_sub(remaining.len() - left.len() - 1);
                remaining = left;
            } else {
                // The server has been shown the useless fix, and has to be taken back to the text without it.
                skipped += 1;
                lease.reset();
                progress.draft.open_in(lease)?;
            }
        }
        progress.unfixable += remaining.len();
        Ok(())
    }

    /// Shows the server `draft`, and returns the selected diagnostics of the file at `path`. It is `None` if the
    /// server could not check the file, which must not be taken for their being gone.
    async fn selected_diagnostics(
        &self,
        lease: &ExclusiveLease,
        draft: &mut Draft,
        path: &RelPath,
    ) -> Result<Option<Vec<Diagnostic>>, RequestError> {
        draft.open_in(lease)?;
        let document = draft.document(path)?;
        let mut findings = lease.diagnose(std::slice::from_ref(&document), Extent::WithAnalyzers).await?;
        let Some(Ok(mut diagnostics)) = findings.pop() else { return Ok(None) };
        diagnostics.retain(|diagnostic| self.selection.keeps(&document, diagnostic));
        Ok(Some(diagnostics))
    }
}

/// Returns the error for a plan that has fixed nothing. `first_note` may say that the search was cut short.
fn nothing_fixed(ids: &str, unfixable: usize, first_note: Option<&Note>) -> Error {
    let message = match first_note {
        _ if unfixable > 0 => {
            format!("the language server has no fix for {ids} ({}). Use apply_edits", plural(unfixable, "place"))
        }
        Some(Note::MayBeMoreToFix { coverage }) => format!("no {ids} was fixed: there may be more {coverage}"),
        Some(Note::FixesOutOfTime { files }) => format!(
            "no {ids} was fixed: {} could not be gone through in time. Ask again to go on",
            plural(*files, "file")
        ),
        _ => format!(
            "the language server reports no {ids} there, so it has no fix. list_diagnostics shows which ids have one. \
             Unused imports go with refactor organize_usings"
        ),
    };
    Code::NotFound.error(message)
}

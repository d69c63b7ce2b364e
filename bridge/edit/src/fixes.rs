//! A server's fixes for chosen diagnostics, each made on the text that the last one left.

use std::collections::BTreeMap;

use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent};
use symbridge_verify::diagnose_saved_files;
use symbridge_verify::solution_survey;
use symbridge_verify::{Selection, source_files};
use symbridge_workspace::{Query, RequestError};
use tokio::time::{Instant, timeout_at};

use crate::{AppliedFix, Draft, Note};

#[derive(Clone)]
struct Progress {
    draft: Draft,
    /// How many diagnostics each fix removed, by code and title.
    fixed: BTreeMap<(String, String), usize>,
    unfixable: usize,
}

pub async fn plan(query: &Query, selection: &Selection) -> Result<Draft> {
    let ids = selection.ids.join(", ");
    let draft = Draft::new(query.workspace.clone(), format!("fix {ids}"));
    let mut progress = Progress { draft, fixed: BTreeMap::new(), unfixable: 0 };
    // The rest of the time is for verifying the result.
    let deadline = query.share_of_time(0.6);
    for (language, paths) in source_files(query, &selection.place).checked {
        let ask = |trial| fix_files(query, trial, selection, &paths, progress.clone(), deadline);
        progress = query.with_trial(&language, ask).await??;
    }
    let Progress { mut draft, fixed, unfixable } = progress;
    if fixed.is_empty() {
        let why = match (unfixable, draft.notes.first()) {
            (0, Some(Note::MayBeMoreToFix { coverage })) => format!("no {ids} was fixed: there may be more {coverage}"),
            (0, Some(Note::FixesOutOfTime { files })) => format!(
                "no {ids} was fixed: {} could not be gone through in time. Ask again to go on",
                plural(*files, "file")
            ),
            (0, _) => format!("there is no {ids} there. list_diagnostics shows the ids, and which have a fix"),
            _ => format!("the language server has no fix for {ids} ({}). Use apply_edits", plural(unfixable, "place")),
        };
        return Err(Code::NotFound.error(why));
    }
    let fixes = fixed.into_iter().map(|((code, title), count)| AppliedFix { code, title, count }).collect();
    draft.notes.insert(0, Note::Fixed { fixes });
    draft.notes.extend((unfixable > 0).then_some(Note::Unfixable { count: unfixable }));
    Ok(draft)
}

async fn fix_files(
    query: &Query,
    trial: ExclusiveLease,
    selection: &Selection,
    paths: &[RelPath],
    mut progress: Progress,
    deadline: Instant,
) -> Result<Progress, RequestError> {
    let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
    let mut paths = paths.to_vec();
    if trial.holds_whole_solution() {
        // One run of the chosen rules over each project is far quicker than all rules on each file.
        let found = solution_survey::survey(&query.shortened(0.4), &trial, selection, &paths).await?;
        paths.retain(|path| found.problems.iter().any(|it| it.path == *path));
        if found.coverage.is_partial() {
            progress.draft.notes.push(Note::MayBeMoreToFix { coverage: found.coverage });
        }
    }
    let swept = diagnose_saved_files(query, &trial, &paths, Extent::WithAnalyzers, halfway).await?;
    let mut late = swept.out_of_time;
    for (document, diagnostics) in &swept.found {
        if diagnostics.iter().any(|it| selection.keeps(document, it)) {
            match timeout_at(deadline, fix_file(query, &trial, selection, &document.path, &mut progress)).await {
                Ok(result) => result?,
                Err(_) => late += 1,
            }
        }
    }
    let note = || Note::FixesOutOfTime { files: late };
    progress.draft.notes.extend((late > 0).then(note));
    Ok(progress)
}

/// A fix is kept only if it leaves fewer of the diagnostics, so this ends.
async fn fix_file(
    query: &Query,
    trial: &ExclusiveLease,
    selection: &Selection,
    path: &RelPath,
    progress: &mut Progress,
) -> Result<(), RequestError> {
    let mut wanted = remaining(trial, selection, &mut progress.draft, path).await?;
    let mut skipped = 0;
    while let Some(diagnostic) = wanted.get(skipped).cloned() {
        let Some(fix) = query.in_time(trial.fix(&progress.draft.document(path)?, &diagnostic)).await? else {
            skipped += 1;
            continue;
        };
        let mut draft = progress.draft.clone();
        draft.apply_server_edits(trial, &fix.edits)?;
        let left = remaining(trial, selection, &mut draft, path).await?;
        if left.len() < wanted.len() {
            *progress.fixed.entry((diagnostic.code, fix.title)).or_default() += wanted.len() - left.len();
            (progress.draft, wanted) = (draft, left);
        } else {
            skipped += 1;
            trial.reset();
            progress.draft.open_in(trial)?;
        }
    }
    progress.unfixable += wanted.len();
    Ok(())
}

async fn remaining(
    trial: &ExclusiveLease,
    selection: &Selection,
    draft: &mut Draft,
    path: &RelPath,
) -> Result<Vec<Diagnostic>, RequestError> {
    draft.open_in(trial)?;
    let document = draft.document(path)?;
    let findings = trial.diagnose(std::slice::from_ref(&document), Extent::WithAnalyzers).await?;
    Ok(findings.into_iter().flatten().flatten().filter(|it| selection.keeps(&document, it)).collect())
}

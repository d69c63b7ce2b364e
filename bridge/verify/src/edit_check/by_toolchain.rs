//! This module checks an edit with the project's own compiler, on a copy of the project.
//!
//! The copy is checked with the edit. Only if that finds errors is it checked without, to learn which of them are new.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::text::{RelPath, Span};
use symbridge_navigate::strings::scripts_holding;
use symbridge_toolchain::{FileText, Reach, Report, Scope, State, Weight};
use symbridge_workspace::Query;
use tokio::time::Instant;

use super::dependents::reach_of;
use super::request::{Compiled, CompilerVerdict, Request};
use super::syntax;
use crate::compiling::{self, Finished, Job, checks_of, evidence_of, problem_of};
use crate::edited::{EditedFile, Rename};
use crate::hints;
use crate::matching::{Comparison, compare_errors};
use crate::problem::Problem;
use crate::verdict::Verdict;

/// For how many states of the project the errors are remembered.
const REMEMBERED_STATES: usize = 4;

/// The errors that checks have found in the latest states of the project, newest first. One edit's result is mostly
/// the state before the next.
#[derive(Default)]
struct KnownErrors(Mutex<VecDeque<(State, Vec<Problem>)>>);

/// An edit, as the compiler's thread needs it.
struct Edit {
    /// The edited files of all languages.
    files: Vec<EditedFile>,
    renamed: Option<Rename>,
    changes: BTreeMap<RelPath, Vec<Span>>,
    known: Arc<KnownErrors>,
}

/// Checks `own_files`, which are of `language`. `all_files` are those of the whole edit, of which the compiler may read
/// any. It returns `None` if the project cannot be copied, so that a server has to do the check.
pub(super) async fn check(
    query: &Query,
    language: &'static Language,
    own_files: &[EditedFile],
    all_files: &[EditedFile],
    request: Request<'_>,
) -> Result<Option<CompilerVerdict>> {
    let own = own_files.to_vec();
    let describe = move |query: &Query| {
        let changes: BTreeMap<_, _> = own.iter().map(|file| (file.path.clone(), changed_spans(file))).collect();
        let reach = reach_of(query, language, &own);
        let unseen = if reach == Reach::Bodies { Vec::new() } else { unseen_users(query, language, &own)? };
        Ok((changes, reach, unseen))
    };
    let (changes, reach, unseen) = query.blocking(describe).await?;

    let edit = Edit {
        files: all_files.to_vec(),
        renamed: request.renamed.cloned(),
        changes: changes.clone(),
        known: query.workspace.language_slot(language),
    };
    let job = Job {
        language,
        scope: Scope::Edit { changes, reach },
        texts: if request.is_saved { Vec::new() } else { all_files.iter().map(text_after).collect() },
        texts_before: all_files.iter().map(text_before).collect(),
        conclude: move |finished: Finished<'_>| edit.conclude(finished),
    };

    let deadline = Instant::now() + request.time_to_check(query, 0.9);
    let deadline_with_load = query.share_of_time(0.9).min(deadline + query.client_env.options.load_wait);
    let mut verdict = match compiling::run(query, job, deadline, deadline_with_load).await {
        Some(Ok(verdict)) => verdict,
        Some(Err(Gap::ProjectNotCopied { message })) => {
            query.workspace.warn(Gap::ProjectNotCopied { message }.to_string());
            return Ok(None);
        }
        Some(Err(gap)) => Verdict::unknown(gap),
        None => Verdict::unknown(Gap::CheckUnfinished { time_limit: request.time_limit(query) }),
    };

    verdict.gaps.extend(unseen);

    // The grammar is all that has read the files which the compiler has left out.
    if verdict.introduced.is_empty() && verdict.was_compiled {
        let unread = own_files.iter().filter(|file| !verdict.evidence.has_checked(&file.path));
        verdict.introduced = unread.flat_map(syntax::new_errors).collect();
    }
    hints::add_with_any_server(query, language.name, own_files, &mut verdict.introduced).await;
    let compiled = if verdict.was_compiled { Compiled::InAllConfigurations } else { Compiled::Partly };
    Ok(Some(CompilerVerdict { verdict, compiled }))
}

/// Returns a gap for each way in which code can use the edited `files` without the compiler seeing it. Blocks.
fn unseen_users(query: &Query, language: &Language, files: &[EditedFile]) -> Result<Vec<Gap>> {
    let mut gaps = Vec::new();
    let mut scripts = BTreeSet::new();
    for file in files {
        for stub in language.navigation.stubs_of(&file.path) {
            // Whoever edits both has had the stub checked, and has said what importers are to see.
            if query.workspace.index.contains(&stub) && !files.iter().any(|other| other.path == stub) {
                gaps.push(Gap::HiddenByStub { path: stub });
            }
        }
        // A script has to name the module to import it, or the package that it is in.
        for name in [file.path.stem(), file.path.parent().file_name()].into_iter().filter(|name| !name.is_empty()) {
            scripts.extend(scripts_holding(query, language, name)?.into_iter().map(|script| script.path));
        }
    }
    if !scripts.is_empty() {
        gaps.push(Gap::NotCompiled { reason: WhyNotCompiled::NotRead, paths: scripts.into_iter().collect() });
    }
    Ok(gaps)
}

impl Edit {
    /// Makes the verdict from the check of the copy with the edit. Blocks.
    fn conclude(self, finished: Finished<'_>) -> Result<Verdict, Gap> {
        let Finished { compiler, checked, state, state_before } = finished;
        let report = &checked.report;
        let errors = errors_of(report);
        self.known.remember(state, errors.clone());

        // Errors that are remembered can only excuse. To call one new, the compiler is asked afresh, since packages may
        // have changed meanwhile, and since that earlier check may have covered other files.
        let mut errors_before = self.known.of(state_before).unwrap_or_default();
        let mut compared = self.compare(&errors_before, &errors);
        let mut gaps_before = Vec::new();
        if !compared.introduced.is_empty() {
            compiler.put(&self.files.iter().map(text_before).collect::<Vec<_>>())?;
            let before = compiler.repeat(checked);
            errors_before = errors_of(&before);
            gaps_before = before.gaps;
            self.known.remember(state_before, errors_before.clone());
            compared = self.compare(&errors_before, &errors);
        }

        let Comparison { mut introduced, preexisting } = compared;
        // A compiler that stopped early before the edit has not reported all the errors that there were. An edit that
        // lets it go further is not to be blamed for those in other code.
        let was_stopped = !gaps_before.is_empty() || has_let_compiler_go_on(&errors_before, &preexisting, report);
        let is_uncertain = |error: &mut Problem| {
            is_doubtful(error, report, &errors_before) || (was_stopped && !self.is_in_change(error))
        };
        let uncertain: Vec<Problem> = introduced.extract_if(.., is_uncertain).collect();

        let (mut evidence, mut gaps) = evidence_of(report);
        // Files that nothing can depend on leave nothing to check when they are deleted.
        let deletes_only = self.files.iter().all(|file| file.after.is_none());
        let needs_no_check = deletes_only && report.required.is_empty();
        if needs_no_check {
            evidence.add_checked([]);
        }
        // A toolchain gives `BuildAlreadyFails` for any error that stops it. With new errors, the edit may be what has
        // stopped it, so the gap would wrongly blame the code from before.
        if !introduced.is_empty() {
            gaps.retain(|gap| !matches!(gap, Gap::BuildAlreadyFails { .. }));
        } else if !uncertain.is_empty() {
            gaps.push(Gap::UncertainErrors { count: uncertain.len() });
        }
        if report.has_stopped_at_error && (introduced.is_empty() || evidence.shortfall().is_some()) {
            gaps.push(Gap::StoppedAtErrors);
        }
        let checks = checks_of(report);
        // A compiler that stops at a syntax error counts no file as checked, but its findings show that it has run.
        let was_compiled = needs_no_check || !checks.is_empty() || !report.findings.is_empty();
        let warnings_in_files = self.warnings_in_files(report);
        // Only those on the changed lines count as new. Finding new ones elsewhere would take a second run for most edits.
        let warnings = warnings_in_files.iter().filter(|warning| self.is_in_change(warning)).cloned().collect();
        Ok(Verdict {
            introduced,
            preexisting,
            uncertain,
            warnings,
            warnings_in_files,
            gaps,
            checks,
            was_compiled,
            evidence,
        })
    }

    fn compare(&self, before: &[Problem], after: &[Problem]) -> Comparison {
        compare_errors(before.to_vec(), after.to_vec(), &self.files, self.renamed.as_ref())
    }

    fn warnings_in_files(&self, report: &Report) -> Vec<Problem> {
        let warnings = report.findings.iter().filter(|finding| finding.weight == Weight::Warning);
        warnings.filter(|warning| self.changes.contains_key(&warning.document.path)).map(problem_of).collect()
    }

    fn is_in_change(&self, problem: &Problem) -> bool {
        let start = problem.span.start;
        // A deletion is an empty span, which holds nothing.
        self.changes
            .get(&problem.path)
            .is_some_and(|spans| spans.iter().any(|span| span.holds(start) || span.start == start))
    }
}

fn errors_of(report: &Report) -> Vec<Problem> {
    let errors = report.findings.iter().filter(|finding| finding.weight != Weight::Warning);
    let mut errors: Vec<Problem> = errors.map(problem_of).collect();
    errors.sort_by(|a, b| (&a.path, a.span).cmp(&(&b.path, b.span)));
    errors
}

/// Whether the edit has mended an error, with a compiler that reports some errors only once others are gone.
fn has_let_compiler_go_on(errors_before: &[Problem], remaining: &[Problem], report: &Report) -> bool {
    report.errors_hide_others && errors_before.len() > remaining.len()
}

/// Whether a new `error` of `report` may be no fault of the edit. That is so if its weight is [`Weight::Doubtful`], or
/// if it misses something that the compiler missed before too, as with a second import of a package that is not
/// installed.
fn is_doubtful(error: &Problem, report: &Report, errors_before: &[Problem]) -> bool {
    let mut findings = report.findings.iter();
    let finding =
        findings.find(|it| it.span == error.span && it.message == error.message && it.document.path == error.path);
    match finding.map(|finding| finding.weight) {
        Some(Weight::Doubtful) => true,
        Some(Weight::NotFound) => errors_before.iter().any(|old| old.message == error.message),
        _ => false,
    }
}

impl KnownErrors {
    fn remember(&self, state: State, errors: Vec<Problem>) {
        let mut known = self.0.lock();
        known.retain(|(other, _)| *other != state);
        known.push_front((state, errors));
        known.truncate(REMEMBERED_STATES);
    }

    fn of(&self, state: State) -> Option<Vec<Problem>> {
        self.0.lock().iter().find(|(other, _)| *other == state).map(|(_, errors)| errors.clone())
    }
}

/// Returns what the copy is to hold for the file: the very bytes that would be written, or else its new text as UTF-8.
fn text_after(file: &EditedFile) -> FileText {
    (file.path.clone(), file.bytes.clone().or_else(|| file.after.as_ref().map(bytes_of)))
}

fn text_before(file: &EditedFile) -> FileText {
    (file.path.clone(), file.before.as_ref().map(bytes_of))
}

fn bytes_of(document: &Document) -> Arc<[u8]> {
    document.source.text().as_bytes().into()
}

/// Returns the runs of whole lines in the file's new text that differ from the old. Blocks.
fn changed_spans(file: &EditedFile) -> Vec<Span> {
    fn lines_of(document: Option<&Document>) -> Vec<&str> {
        document.map(|it| it.source.text().split_inclusive('\n').collect()).unwrap_or_default()
    }
    let old_lines = lines_of(file.before.as_ref());
    let new_lines = lines_of(file.after.as_ref());

    let mut spans = Vec::new();
    let mut start = 0;
    for step in compare(&old_lines, &new_lines) {
        let (tag, _, new_range) = step.as_tag_tuple();
        let end = start + new_lines[new_range].iter().map(|line| line.len()).sum::<usize>();
        if tag != DiffTag::Equal {
            spans.push(Span::new(start, end));
        }
        start = end;
    }
    spans
}

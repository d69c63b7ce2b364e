//! This module checks an edit in only those files of a project that it can break, as the worker finds them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::text::RelPath;

use super::compile::{Compile, ProjectResult};
use super::outcome::{Outcome, checks_types_of};
use super::packages::MANIFEST;
use super::program::Tsc;
use super::projects::{Project, is_project_file};
use super::worker::{self, Request};
use crate::context::{Context, Step};
use crate::report::Report;
use crate::scope::Scope;

/// Once an edit is known to have made an error, more are looked for only this long. The verdict is settled by then,
/// and an error in a file that everything imports would otherwise take a whole build to report.
const TIME_AFTER_ERROR: Duration = Duration::from_secs(2);

/// The check of one edit, in one project after another.
pub(super) struct PartialCheck {
    /// When to stop. It is set by the first new error.
    deadline: Option<Instant>,
    /// Whether a compiler has found that the edit changes only comments.
    keeps_code: bool,
}

/// Finds the errors that some files of a project had before the edit.
struct Recheck {
    project: Arc<Project>,
    tsc: Tsc,
    files: BTreeSet<RelPath>,
    /// Their errors before the edit, as `tsc` prints them, if the worker has been able to tell.
    printed_before: Option<String>,
}

impl PartialCheck {
    /// Returns `None` if `scope` needs whole projects checked. A change to the options can break any file.
    pub(super) fn of(cx: &Context, scope: &Scope) -> Option<Self> {
        let holds_options = |path: &RelPath| is_project_file(path) || path.file_name() == MANIFEST;
        if matches!(scope, Scope::Place(_)) || cx.texts_before.iter().any(|(path, _)| holds_options(path)) {
            return None;
        }
        Some(Self { deadline: None, keeps_code: false })
    }

    pub(super) fn has_found_error(&self) -> bool {
        self.deadline.is_some()
    }

    /// Whether the projects that are left need no check, since they cannot notice the edit or there is no time for them.
    pub(super) fn is_over(&self) -> bool {
        self.keeps_code || self.is_out_of_time()
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    /// Checks the edit in `project`. It returns `None` if the worker cannot.
    pub(super) fn check(&mut self, cx: &mut Context, project: &Arc<Project>) -> Option<ProjectResult> {
        let tsc = worker::compiler_for(cx, &project.config)?;
        let reply = worker::ask(cx, &tsc, &self.request(cx, project))?;
        let outcome = reply.outcome(cx, &tsc, &project.config)?;
        self.keeps_code = reply.keeps_code;
        if reply.has_new_errors {
            // The worker has used up the time if it has had to skip anything. And if only the edited files can be
            // broken, other projects would mostly report the same errors again.
            let is_done = !reply.skipped.is_empty() || reply.keeps_declarations;
            let time_left = if is_done { Duration::ZERO } else { TIME_AFTER_ERROR };
            self.deadline = Some(Instant::now() + time_left);
        }

        let loaded = outcome.project_files(cx);
        let has_stopped_early = outcome.has_stopped_early;
        let mut report = outcome.into_report_on(cx, project);
        for path in reply.skipped.iter().filter_map(|file| cx.path_of(file)) {
            report.required.insert(path.clone());
            report.doubts.insert(path, WhyNotCompiled::EarlierErrors);
        }
        if !has_stopped_early {
            let is_covered = |path: &&RelPath| loaded[*path] && checks_types_of(cx, path, project.checks_javascript);
            report.unaffected.extend(loaded.keys().filter(is_covered).cloned());
        }

        // The errors of a project that has loaded nothing new were all there before.
        let mut changed = cx.texts_before.iter().map(|(path, _)| path).chain(&cx.outputs);
        if !changed.any(|path| loaded.contains_key(path) || !cx.copy.has(path)) {
            report.findings.clear();
        }
        if report.has_errors() {
            // An error can have moved from one edited file to another.
            let mut files: BTreeSet<RelPath> = cx.texts_before.iter().map(|(path, _)| path.clone()).collect();
            files.extend(report.findings.iter().map(|finding| finding.document.path.clone()));
            // The worker can put back the edited files, but not what has been built from them.
            let is_known = !has_stopped_early && cx.outputs.is_empty();
            let printed_before = if is_known { Some(reply.printed_before) } else { None };
            cx.steps.push(Arc::new(Recheck { project: project.clone(), tsc, files, printed_before }));
        }
        let mut unread: Vec<RelPath> = reply.with_unresolved_imports.iter().filter_map(|it| cx.path_of(it)).collect();
        unread.retain(|path| !report.checked.values().any(|checked| checked.contains(path)));
        let keeps_declarations = reply.keeps_declarations;
        Some(ProjectResult { report, loaded, keeps_declarations, unread_with_unresolved_imports: unread })
    }

    fn request(&self, cx: &Context, project: &Project) -> Request {
        let mut before = Vec::new();
        for (path, _) in &cx.texts_before {
            before.push((worker::name_of(cx, path), cx.text_before(path)));
        }
        let time_left = self.deadline.map_or(TIME_AFTER_ERROR, |it| it.saturating_duration_since(Instant::now()));
        Request {
            config: worker::name_of(cx, &project.config),
            files: Vec::new(),
            before,
            rebuilt: cx.outputs.iter().map(|path| worker::name_of(cx, path)).collect(),
            millis_after_error: time_left.as_millis(),
            is_broken: self.deadline.is_some(),
        }
    }
}

/// Returns those of `files` for which `project` reports an import that leads nowhere. The compiler cannot know whether
/// such a file depends on an edit. It does not report every import without types, so it has to be asked.
pub(super) fn with_reported_imports(cx: &mut Context, project: &Project, files: &[RelPath]) -> Vec<RelPath> {
    let tsc = worker::compiler_for(cx, &project.config);
    match tsc.and_then(|tsc| worker::check_files(cx, &tsc, &project.config, files)) {
        Some(outcome) => outcome.into_report_on(cx, project).doubts.into_keys().collect(),
        None => files.to_vec(),
    }
}

impl Step for Recheck {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        if let Some(printed) = &self.printed_before {
            let outcome = Outcome::read(cx, self.tsc.clone(), &self.project.config, printed);
            return Ok(Report { findings: outcome.findings, ..Report::default() });
        }
        match worker::check_files(cx, &self.tsc, &self.project.config, &self.files) {
            Some(outcome) => Ok(outcome.into_report_on(cx, &self.project)),
            None => Compile::checking(self.project.clone()).run(cx),
        }
    }
}

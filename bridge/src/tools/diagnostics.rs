//! Defines `list_diagnostics`, and `apply_fixes`, which applies the server's fixes for diagnostics.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::text::RelPath;
use symbridge_edit::fixes;
use symbridge_servers::{Extent, Severity};
use symbridge_verify::{ProjectReport, Selection};
use symbridge_workspace::{Place, Query, Workspace};

use super::checking::check_at_rest;
use super::paging::{LIST_BUDGET, Paging};
use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;
use crate::results::checks::{DiagnosticCount, DiagnosticSummary};
use crate::results::files::SearchedPlace;
use crate::results::page::Listing;
use crate::results::problems::Diagnostic;

/// An error lists at most this many projects to choose from.
const NAMED_PROJECTS: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Where {
    /// Only this file or folder.
    #[serde(default)]
    relative_path: String,
    /// Only this C# project.
    #[serde(default)]
    project: String,
}

impl Where {
    /// Returns the file or folder that the arguments name. If they give a path and a project, the two have to agree.
    pub(super) fn resolve(&self, query: &Query) -> Result<Place> {
        let workspace = &query.workspace;
        let project = self.project.trim().replace('\\', "/");
        if project.is_empty() {
            return workspace.place(&self.relative_path);
        }

        let folder = project_folder(workspace, &project)?;
        let typed_path = if self.relative_path.trim().is_empty() { folder.as_str() } else { &self.relative_path };
        let place = workspace.place(typed_path)?;
        if !folder.holds(&place.path) {
            let message = format!("{} is not in the project {project}. Give one of the two", place.path);
            return Err(Code::InvalidArgument.error(message));
        }
        Ok(place)
    }
}

/// Returns the folder of the one loaded project that has `wanted` as its name, its file's name or its path.
fn project_folder(workspace: &Workspace, wanted: &str) -> Result<RelPath> {
    let scope = workspace.dotnet_scope();
    if scope.projects.is_empty() {
        return Err(Code::NotFound.error("no C# project is loaded. Use relative_path"));
    }

    let mut matches = Vec::new();
    for project in &scope.projects {
        let spellings = [project.stem(), project.file_name(), project.as_str()];
        if spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(wanted)) {
            matches.push(project);
        }
    }
    match matches.as_slice() {
        [only] => Ok(only.parent()),
        [] => {
            let choices = listed(&scope.projects, NAMED_PROJECTS);
            Err(Code::NotFound.error(format!("there is no project {wanted}. Choose from: {choices}")))
        }
        several => {
            let choices = listed(several, NAMED_PROJECTS);
            Err(Code::Ambiguous.error(format!("{wanted} names several projects. Choose from: {choices}")))
        }
    }
}

pub(super) struct ListDiagnostics;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListArguments {
    #[serde(flatten)]
    place: Where,
    /// Only these ids, such as CS0168, whatever their severity.
    #[serde(default)]
    ids: Vec<String>,
    /// The least severe to list.
    #[serde(default)]
    severity: Least,
    /// Also in generated files.
    #[serde(default)]
    include_generated: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Least {
    Error,
    #[default]
    Warning,
    Info,
    Hint,
}

impl From<Least> for Severity {
    fn from(least: Least) -> Self {
        match least {
            Least::Error => Self::Error,
            Least::Warning => Self::Warning,
            Least::Info => Self::Info,
            Least::Hint => Self::Hint,
        }
    }
}

impl Tool for ListDiagnostics {
    const NAME: &str = "list_diagnostics";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "List errors and warnings, also the analyzers', with counts by id and which are \
        fixable. For errors alone, check_compilation is quicker.";

    type Arguments = ListArguments;
    type Output = Listing<DiagnosticSummary, Diagnostic>;

    async fn call(call: Call, arguments: ListArguments) -> Result<Self::Output> {
        let query = call.query().await?;
        let selection = Selection {
            place: arguments.place.resolve(&query)?,
            extent: Extent::WithAnalyzers,
            severity: arguments.severity.into(),
            ids: arguments.ids,
            includes_generated: arguments.include_generated,
        };
        let report = check_at_rest(&query, &selection).await?;

        let summary = DiagnosticSummary {
            place: SearchedPlace::from(&selection.place),
            counts: counts_by_id(&report),
            notes: report.notes,
            coverage: report.coverage,
        };
        let row = |position: usize| Ok(Diagnostic::of(&report.problems[position]));
        arguments.paging.request(LIST_BUDGET).list(summary, report.problems.len(), row)
    }
}

/// Counts the diagnostics of each severity and id, most severe first.
fn counts_by_id(report: &ProjectReport) -> Vec<DiagnosticCount> {
    let mut totals = BTreeMap::<(Severity, &str), usize>::new();
    for problem in &report.problems {
        *totals.entry((problem.severity, &problem.code)).or_default() += 1;
    }

    let mut counts = Vec::new();
    for ((severity, id), count) in totals {
        let is_fixable = report.fixable.contains(id);
        counts.push(DiagnosticCount { id: id.to_owned(), severity: severity.into(), count, is_fixable });
    }
    counts
}

pub(super) struct ApplyFixes;

#[derive(Deserialize, JsonSchema)]
pub(super) struct FixArguments {
    /// The ids to fix, as list_diagnostics prints them.
    ids: Vec<String>,
    #[serde(flatten)]
    place: Where,
    #[serde(flatten)]
    options: WriteOptions,
}

impl Tool for ApplyFixes {
    const NAME: &str = "apply_fixes";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Apply the language server's fixes to all diagnostics with these ids, as one verified \
        change. It never just suppresses one.";

    type Arguments = FixArguments;
    type Output = WriteResult;

    async fn call(call: Call, FixArguments { ids, place, options }: FixArguments) -> Result<WriteResult> {
        if ids.is_empty() {
            return Err(Code::InvalidArgument.error("ids is empty. list_diagnostics shows which have a fix"));
        }
        let writer = Writer::begin(call).await?;
        let place = place.resolve(&writer.query)?;
        options.check_hash_is_for_file(&place)?;

        let selection = Selection {
            place,
            extent: Extent::WithAnalyzers,
            // The ids alone choose the diagnostics, so even the least severe are included.
            severity: Severity::Hint,
            ids,
            includes_generated: false,
        };
        let mut draft = fixes::plan(&writer.query, &selection).await?;
        draft.expect_hash(&selection.place.path, options.expected_hash.as_deref())?;
        writer.finish(draft, &options).await
    }
}

//! Listing diagnostics, and applying the server's fixes for them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_edit::fixes;
use symbridge_servers::{Extent, Severity};
use symbridge_verify::{Selection, check_project};
use symbridge_workspace::{Place, Query, in_place};

use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};
use crate::render::problems::{problem_row, severity_name};

const COUNTED_IDS: usize = 40;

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
    pub(super) fn place(&self, query: &Query) -> Result<Place> {
        let (workspace, wanted) = (&query.workspace, self.project.trim().replace('\\', "/"));
        if wanted.is_empty() {
            return workspace.place(&self.relative_path);
        }
        let scope = workspace.dotnet_scope();
        let named = scope
            .projects
            .iter()
            .filter(|it| [it.stem(), it.file_name(), it.as_str()].iter().any(|it| it.eq_ignore_ascii_case(&wanted)));
        let folder = match named.collect::<Vec<_>>().as_slice() {
            [only] => only.parent(),
            [] if scope.projects.is_empty() => {
                return Err(Code::NotFound.error("no C# project is loaded. Use relative_path"));
            }
            [] => {
                return Err(Code::NotFound
                    .error(format!("there is no project {wanted}. Choose from: {}", listed(&scope.projects, 20))));
            }
            several => {
                return Err(Code::Ambiguous
                    .error(format!("{wanted} names several projects. Choose from: {}", listed(several, 20))));
            }
        };
        let place = workspace.place(if self.relative_path.trim().is_empty() {
            folder.as_str()
        } else {
            &self.relative_path
        })?;
        match folder.holds(&place.path) {
            true => Ok(place),
            false => Err(Code::InvalidArgument
                .error(format!("{} is not in the project {wanted}. Give one of the two", place.path))),
        }
    }
}

pub(super) struct ListDiagnostics;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Listing {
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

    type Arguments = Listing;
    type Output = String;

    async fn call(call: Call, arguments: Listing) -> Result<String> {
        let query = call.query().await?;
        let severity = arguments.severity.into();
        let (place, includes_generated) = (arguments.place.place(&query)?, arguments.include_generated);
        let selection =
            Selection { place, extent: Extent::WithAnalyzers, severity, ids: arguments.ids, includes_generated };
        let found = check_project(&query, &selection).await?;
        let mut counts = BTreeMap::<(Severity, &str), usize>::new();
        found.problems.iter().for_each(|it| *counts.entry((it.severity, &it.code)).or_default() += 1);
        let count = |((severity, code), count): (&(Severity, &str), &usize)| {
            let fix = if found.fixable.contains(*code) { " (fixable)" } else { "" };
            format!("{code} {} ×{count}{fix}", severity_name(*severity)).trim_start().to_owned()
        };
        let mut lines = vec![format!(
            "{}{} {}",
            plural(found.problems.len(), "diagnostic"),
            in_place(&selection.place),
            found.coverage
        )];
        lines.extend(
            (!found.notes.is_empty()).then(|| crate::render::verdict_notes::report_notes(&found.notes).join("; ")),
        );
        lines.extend((!counts.is_empty()).then(|| listed(&counts.iter().map(count).collect::<Vec<_>>(), COUNTED_IDS)));
        let (paging, row) = (&arguments.paging, |at: usize| Ok(problem_row(&found.problems[at])));
        Ok(paging.page(&lines.join("\n"), found.problems.len(), paging.budget(LIST_BUDGET), row)?.text)
    }
}

pub(super) struct ApplyFixes;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Fixing {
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

    type Arguments = Fixing;
    type Output = String;

    async fn call(call: Call, Fixing { ids, place, options }: Fixing) -> Result<String> {
        if ids.is_empty() {
            return Err(Code::InvalidArgument.error("ids is empty. list_diagnostics shows which have a fix"));
        }
        let writer = Writer::begin(call).await?;
        let place = place.place(&writer.query)?;
        if !place.is_file && options.expected_hash.as_ref().is_some_and(|it| !it.is_empty()) {
            return Err(Code::InvalidArgument.error("expected_hash is one file's. Give that file as relative_path"));
        }
        let selection = Selection {
            place,
            extent: Extent::WithAnalyzers,
            severity: Severity::Hint,
            ids,
            includes_generated: false,
        };
        let mut draft = fixes::plan(&writer.query, &selection).await?;
        draft.expect_hash(&selection.place.path, options.expected_hash.as_deref())?;
        writer.finish(draft, &options).await
    }
}

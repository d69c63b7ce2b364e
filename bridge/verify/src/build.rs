//! This module runs `dotnet build` on a copy of the project, for when no server can give a verdict.
//!
//! Its functions return two results in one. The outer error ends the call, and the inner gap says why nothing was
//! built.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source, Span};
use symbridge_servers::{DotnetProjects, process};
use symbridge_workspace::Query;
use tempfile::TempDir;
use tokio::time::Instant;

use crate::build_log::{self, Message};
use crate::edited::{EditedFile, Rename};
use crate::matching::compare_errors;
use crate::problem::Problem;
use crate::verdict::{Check, Verdict};

const MAX_COPIED_BYTES: u64 = 2 << 30;
const LOG_FILE: &str = "symbridge-errors.log";
/// MSBuild looks for these in every folder above a project, also above the repository.
const INHERITED_FILES: &[&str] = &[
    ".editorconfig",
    "Directory.Build.props",
    "Directory.Build.targets",
    "Directory.Packages.props",
    "global.json",
    "nuget.config",
    "NuGet.config",
    "NuGet.Config",
];

/// Builds the project with the edit. If that gives errors, it builds again without the edit, to learn which are new.
/// `reason` is what kept a server from checking.
pub(crate) async fn check_edit(
    query: &Query,
    files: &[EditedFile],
    renamed: Option<&Rename>,
    reason: Gap,
) -> Result<Result<Verdict, Gap>> {
    let scope = query.workspace.dotnet_scope();
    // A build would succeed without reading a source that is in no chosen project, which would prove nothing about it.
    if let Some(stray) = files.iter().find(|file| is_source(&file.path) && !scope.covers(&file.path)) {
        return Ok(Err(Gap::ChangeOutsideBuild { path: stray.path.clone() }));
    }
    match ProjectCopy::of(query).await? {
        Ok(copy) => Ok(copy.check_edit(query, files, renamed, reason).await),
        Err(gap) => Ok(Err(gap)),
    }
}

/// Returns the errors of the project as it is on disk.
pub(crate) async fn project_errors(query: &Query) -> Result<Result<Vec<Problem>, Gap>> {
    match ProjectCopy::of(query).await? {
        Ok(copy) => Ok(copy.build(query).await),
        Err(gap) => Ok(Err(gap)),
    }
}

/// Returns the languages that `dotnet build` compiles.
fn languages() -> impl Iterator<Item = &'static Language> {
    Language::all().filter(|language| language.projects.uses_msbuild)
}

/// Returns the language whose build `path` describes, if it is a file such as `Shop.csproj`.
pub(crate) fn language_of_project_file(path: &RelPath) -> Option<&'static Language> {
    languages().find(|language| path.has_extension(language.checking.build_inputs.project_files))
}

/// Whether `path` is a source file of a language that `dotnet build` compiles.
pub(crate) fn is_source(path: &RelPath) -> bool {
    languages().any(|language| path.has_extension(language.checking.build_inputs.sources))
}

/// A copy of the project in a temporary folder, which is deleted when this is dropped.
struct ProjectCopy {
    folder: TempDir,
    /// The project's root in the copy. It is as deep as the real one, so that paths which leave it still work.
    root: PathBuf,
    dotnet: PathBuf,
}

impl ProjectCopy {
    async fn of(query: &Query) -> Result<Result<Self, Gap>> {
        let Some(dotnet) = query.client_env.environment.dotnet() else {
            return Ok(Err(Gap::DotnetMissing));
        };
        if query.workspace.dotnet_scope().projects.is_empty() {
            return Ok(Err(Gap::NoProjectChosen));
        }
        query.blocking(move |query| Ok(Self::make(query, dotnet))).await
    }

    /// Copies the project's files, and those that it inherits from the folders above it. Blocks.
    fn make(query: &Query, dotnet: PathBuf) -> Result<Self, Gap> {
        let failed = |error: io::Error| Gap::BuildCopyFailed { message: error.to_string() };
        let folder = tempfile::Builder::new().prefix("symbridge-build").tempdir().map_err(failed)?;
        let top = dunce::canonicalize(folder.path()).map_err(failed)?;

        let real_root = query.workspace.root();
        let own_paths = query.workspace.index.paths(&RelPath::root(), |_| true);
        let mut files: Vec<PathBuf> = own_paths.iter().map(|path| path.under(real_root)).collect();
        for above in real_root.ancestors().skip(1) {
            files.extend(INHERITED_FILES.iter().map(|name| above.join(name)));
        }

        let mut copied_bytes = 0;
        for file in files {
            if query.cancelled.is_cancelled() {
                break;
            }
            if !file.is_file() {
                continue;
            }
            let target = mirrored(&top, &file);
            if let Some(parent) = target.parent() {
                fs::create_dir_all(parent).map_err(failed)?;
            }
            copied_bytes += fs::copy(&file, target).map_err(failed)?;
            if copied_bytes > MAX_COPIED_BYTES {
                return Err(Gap::BuildCopyTooLarge { limit_bytes: MAX_COPIED_BYTES });
            }
        }
        Ok(Self { root: mirrored(&top, real_root), folder, dotnet })
    }

    async fn check_edit(
        &self,
        query: &Query,
        files: &[EditedFile],
        renamed: Option<&Rename>,
        reason: Gap,
    ) -> Result<Verdict, Gap> {
        for file in files {
            self.put(&file.path, file.bytes.as_deref())?;
        }
        let errors_after = self.build(query).await?;
        let mut verdict = Verdict { checks: vec![Check::Build { reason }], was_compiled: true, ..Verdict::default() };
        verdict.evidence.add_checked(files.iter().map(|file| file.path.clone()));
        if errors_after.is_empty() {
            return Ok(verdict);
        }

        for file in files {
            let original = fs::read(file.path.under(query.workspace.root())).ok();
            self.put(&file.path, original.as_deref())?;
        }
        let compared = compare_errors(self.build(query).await?, errors_after, files, renamed);
        verdict.introduced = compared.introduced;
        verdict.preexisting = compared.preexisting;
        // A build stops at a project that fails, so an old error can hide new ones in the projects after it.
        if let Some(first) = verdict.preexisting.first() {
            verdict.gaps.push(Gap::BuildAlreadyFails { code: first.code.clone(), message: first.message.clone() });
        }
        Ok(verdict)
    }

    /// Gives a file of the copy these `bytes`, or deletes it if there are none.
    fn put(&self, path: &RelPath, bytes: Option<&[u8]>) -> Result<(), Gap> {
        let failed = |error: io::Error| Gap::BuildCopyNotChanged { message: error.to_string() };
        let file = path.under(&self.root);
        let Some(bytes) = bytes else { return fs::remove_file(file).map_err(failed) };
        fs::create_dir_all(path.parent().under(&self.root)).map_err(failed)?;
        fs::write(file, bytes).map_err(failed)
    }

    /// Builds the chosen projects, and returns their errors.
    async fn build(&self, query: &Query) -> Result<Vec<Problem>, Gap> {
        let failed = |error: io::Error| Gap::BuildFailed { message: error.to_string() };
        let scope = query.workspace.dotnet_scope();
        let projects = scope.projects.iter().chain(&scope.visual_basic).map(|path| path.under(&self.root)).collect();
        let projects = DotnetProjects { projects, ..DotnetProjects::default() };
        let solution = projects.classic_solution(self.folder.path()).map_err(failed)?;

        let mut command = query.client_env.environment.command(&self.dotnet, &self.root, &BTreeMap::new());
        command.arg("build").arg(solution).args(["--disable-build-servers", "--verbosity", "quiet"]);
        // The log's name is relative, since the logger's options cannot hold every path.
        command.arg(format!("-flp:errorsonly;encoding=utf-8;logfile={LOG_FILE}"));
        // The build is stopped a little before the call's deadline, so that there is time to say so.
        let running = process::run(command, query.share_of_time(0.95).saturating_duration_since(Instant::now()));
        let finished = query.reporting(running, || "running dotnet build on a copy".into()).await.map_err(failed)?;

        let log = Source::read(&self.root.join(LOG_FILE), Default::default());
        let (errors, _) = build_log::read(log.as_ref().map_or("", Source::text), &self.root);
        if !finished.succeeded && errors.is_empty() {
            return Err(Gap::BuildFailed { message: finished.output.lines().next().unwrap_or_default().to_owned() });
        }
        Ok(errors.into_iter().map(|error| self.problem_of(query, error)).collect())
    }

    /// Places a message of the log in the copy's file.
    fn problem_of(&self, query: &Query, error: Message) -> Problem {
        let source = Source::read(&error.origin.under(&self.root), query.workspace.settings().encoding);
        let source = source.unwrap_or_else(|_| Source::new(String::new()));
        let start = error.offset_in(&source);
        let document = Document::unsaved(error.origin, Grammar::PLAIN, source.into());
        Problem::error(&document, Span { start, end: start }, &error.code, &error.text)
    }
}

/// Returns where the absolute `path` is in a copy of the file system that begins at `top`.
fn mirrored(top: &Path, path: &Path) -> PathBuf {
    let names = path.components().filter(|component| matches!(component, Component::Normal(_)));
    top.join(names.collect::<PathBuf>())
}

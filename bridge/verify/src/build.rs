//! `dotnet build` on a copy of the project, for when no C# server can give a verdict.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source, Span};
use symbridge_servers::{DotnetProjects, process};
use symbridge_workspace::Query;
use tempfile::TempDir;
use tokio::time::Instant;

use crate::build_log::Message;
use crate::{EditedFile, Problem, Rename, Verdict, build_log as log, matching};

const MAX_COPIED_BYTES: u64 = 2 << 30;
/// MSBuild looks for these in every folder above a project, also above the repository.
const INHERITED: [&str; 8] = [
    ".editorconfig",
    "Directory.Build.props",
    "Directory.Build.targets",
    "Directory.Packages.props",
    "global.json",
    "nuget.config",
    "NuGet.config",
    "NuGet.Config",
];

/// Whether `path` is an input of a build that is not source code.
pub(crate) fn reads(path: &RelPath) -> bool {
    path.has_extension(&["csproj", "vbproj", "props", "targets"])
}

/// The inner error says why there is no verdict. `why` is what kept a server from giving one.
pub(crate) async fn verify(
    query: &Query,
    files: &[EditedFile],
    renamed: Option<&Rename>,
    reason: Gap,
) -> Result<Result<Verdict, Gap>> {
    let scope = query.workspace.dotnet_scope();
    if let Some(stray) = files.iter().find(|file| file.path.has_extension(&["cs"]) && !scope.covers(&file.path)) {
        return Ok(Err(Gap::ChangeOutsideBuild { path: stray.path.clone() }));
    }
    let copy = match Copy::of(query).await? {
        Ok(copy) => copy,
        Err(problem) => return Ok(Err(problem)),
    };
    let compare = async {
        copy.put(files.iter().map(|file| (&file.path, file.bytes.as_deref())))?;
        let after = copy.build(query).await?;
        let mut verdict = Verdict { was_compiled: true, ..Verdict::default() };
        verdict.checks.push(crate::Check::Build { reason });
        if !after.is_empty() {
            let originals: Vec<_> =
                files.iter().map(|it| std::fs::read(it.path.under(query.workspace.root())).ok()).collect();
            copy.put(files.iter().zip(&originals).map(|(file, bytes)| (&file.path, bytes.as_deref())))?;
            (verdict.introduced, verdict.preexisting) =
                matching::split(copy.build(query).await?, after, files, renamed);
        }
        if let Some(first) = verdict.preexisting.first() {
            verdict.gaps.push(Gap::BuildAlreadyFails { code: first.code.clone(), message: first.message.clone() });
        }
        Ok(verdict)
    };
    Ok(compare.await)
}

/// The errors of the project as it is on disk.
pub(crate) async fn errors(query: &Query) -> Result<Result<Vec<Problem>, Gap>> {
    Ok(match Copy::of(query).await? {
        Ok(copy) => copy.build(query).await,
        Err(problem) => Err(problem),
    })
}

struct Copy {
    folder: TempDir,
    /// The project's root in it, as deep as the real one, so that paths which leave it still work.
    root: PathBuf,
    dotnet: PathBuf,
}

impl Copy {
    async fn of(query: &Query) -> Result<Result<Self, Gap>> {
        let workspace = &query.workspace;
        let Some(dotnet) = query.client_env.environment.dotnet() else {
            return Ok(Err(Gap::DotnetMissing));
        };
        if workspace.dotnet_scope().projects.is_empty() {
            return Ok(Err(Gap::NoProjectChosen));
        }
        query.blocking(move |query| Ok(Self::make(query, dotnet))).await
    }

    fn make(query: &Query, dotnet: PathBuf) -> Result<Self, Gap> {
        let failed = |error: io::Error| Gap::BuildCopyFailed { message: error.to_string() };
        let (real_root, folder) =
            (query.workspace.root(), tempfile::Builder::new().prefix("symbridge-build").tempdir().map_err(failed)?);
        let base = dunce::canonicalize(folder.path()).map_err(failed)?;
        let mirrored = |path: &Path| {
            base.join(path.components().filter(|it| matches!(it, Component::Normal(_))).collect::<PathBuf>())
        };
        let own = query.workspace.index.paths(&RelPath::root(), |_| true).into_iter().map(|path| path.under(real_root));
        let inherited = real_root.ancestors().skip(1).flat_map(|folder| INHERITED.map(|name| folder.join(name)));
        let mut copied = 0;
        for file in own.chain(inherited).filter(|file| file.is_file() && !query.cancelled.is_cancelled()) {
            let target = mirrored(&file);
            target.parent().map(std::fs::create_dir_all).transpose().map_err(failed)?;
            copied += std::fs::copy(&file, target).map_err(failed)?;
            if copied > MAX_COPIED_BYTES {
                return Err(Gap::BuildCopyTooLarge { limit_bytes: MAX_COPIED_BYTES });
            }
        }
        Ok(Self { root: mirrored(real_root), folder, dotnet })
    }

    fn put<'a>(&self, files: impl Iterator<Item = (&'a RelPath, Option<&'a [u8]>)>) -> Result<(), Gap> {
        let put = |(path, bytes): (&RelPath, Option<&[u8]>)| match bytes {
            Some(bytes) => {
                std::fs::create_dir_all(path.parent().under(&self.root))?;
                std::fs::write(path.under(&self.root), bytes)
            }
            None => std::fs::remove_file(path.under(&self.root)),
        };
        files.into_iter().try_for_each(put).map_err(|error| Gap::BuildCopyNotChanged { message: error.to_string() })
    }

    async fn build(&self, query: &Query) -> Result<Vec<Problem>, Gap> {
        let failed = |error: io::Error| Gap::BuildFailed { message: error.to_string() };
        let scope = query.workspace.dotnet_scope();
        let projects = scope.projects.iter().chain(&scope.visual_basic).map(|it| it.under(&self.root)).collect();
        let solution = DotnetProjects { projects, ..DotnetProjects::default() }.classic_solution(self.folder.path());
        let mut command = query.client_env.environment.command(&self.dotnet, &self.root, &BTreeMap::new());
        // The log's name is relative, since the logger's options cannot hold every path.
        command.arg("build").arg(solution.map_err(failed)?).args(["--disable-build-servers", "--verbosity", "quiet"]);
        command.arg("-flp:errorsonly;encoding=utf-8;logfile=symbridge-errors.log");
        let running = process::run(command, query.share_of_time(0.95).saturating_duration_since(Instant::now()));
        let finished = query.reporting(running, || "running dotnet build on a copy".into()).await.map_err(failed)?;
        let log = Source::read(&self.root.join("symbridge-errors.log"), Default::default());
        let (errors, _) = log::read(log.as_ref().map_or("", Source::text), &self.root);
        let errors: Vec<Problem> = errors.into_iter().map(|error| self.problem(query, error)).collect();
        match finished.succeeded || !errors.is_empty() {
            true => Ok(errors),
            false => Err(Gap::BuildFailed { message: finished.output.lines().next().unwrap_or_default().to_owned() }),
        }
    }

    fn problem(&self, query: &Query, error: Message) -> Problem {
        let source = Source::read(&error.origin.under(&self.root), query.workspace.settings().encoding);
        let source = source.unwrap_or_else(|_| Source::new(String::new()));
        let start = error.offset_in(&source);
        let document = Document::unsaved(error.origin, Grammar::PLAIN, source.into());
        Problem::error(&document, Span { start, end: start }, &error.code, &error.text)
    }
}

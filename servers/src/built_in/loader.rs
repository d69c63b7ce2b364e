//! Gets one run of the built-in server ready, and gives it its projects.
//!
//! Loading has up to two stages. [`Loader::load_first`] loads what the first question needs, after which that question
//! is answered. [`Loader::load_rest`] loads the other projects meanwhile, and all other questions wait for it.
//!
//! The server is given each project as a [`Description`], which is what MSBuild says about it. Running MSBuild is the
//! slow part, so descriptions are saved on disk for later runs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde_json::{Value, json};
use symbridge_cache::text::RelPath;
use tokio::process::Command;
use tokio::task::spawn_blocking;

use super::description::Description;
use super::program::Program;
use super::saved::SavedDescriptions;
use super::targets::LoadedTarget;
use super::watched::WatchedFiles;
use super::{msbuild, order};
use crate::dotnet::{DotnetProjects, Sdk, SdkError};
use crate::error::ServerError;
use crate::launch::Launch;
use crate::link::Link;
use crate::load::LoadState;
use crate::restore::{self, RestoreStatus};

/// The most warnings about one kind of shortfall. When no NuGet feed can be reached, every project lacks packages,
/// which must not crowd out the other warnings.
const WARNINGS_OF_A_KIND: usize = 3;

/// Loads projects into one run of the built-in server, and remembers which projects and files the server has.
pub(crate) struct Loader {
    program: Program,
    /// The folder that is private to this run.
    run_folder: PathBuf,
    /// The file that the first question is about.
    focus: Option<RelPath>,
    pub(crate) watched: WatchedFiles,
    loaded: Mutex<Loaded>,
}

/// What the server has been given so far.
#[derive(Default)]
struct Loaded {
    projects: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The projects that MSBuild could not evaluate, in whole or for some target framework.
    failed: Vec<PathBuf>,
}

/// Why the built-in server cannot be started.
pub(crate) struct PrepareError {
    pub(crate) cause: String,
    /// This is false if the projects lack their SDK, without which no other server can load them either.
    pub(crate) another_server_may_work: bool,
}

impl Loader {
    /// Compiles the server if need be, and meanwhile restores. Also returns what went wrong with restoring.
    /// `announce` is told each step as it begins.
    pub(crate) async fn prepare(
        launch: &Arc<Launch>,
        run_folder: &Path,
        focus: Option<RelPath>,
        announce: impl Fn(&'static str),
    ) -> Result<(Self, Option<String>), PrepareError> {
        let sdk = Sdk::select(&launch.environment, &launch.installed.program, launch.dotnet_folder()).await?;
        let identity = Program::identity_for(&sdk);

        let compiling = Program::compiled(sdk, &launch.environment, &launch.cache);
        let restoring = async {
            let owned_launch = launch.clone();
            let projects = spawn_blocking(move || projects_to_restore(&owned_launch, &identity)).await;
            restore::restore(launch, run_folder, projects.unwrap_or_default(), || announce("restoring packages")).await
        };
        announce("compiling the C# server");
        let (program, restore_problem) = tokio::join!(compiling, restoring);

        let loader = Self {
            program: program.map_err(|cause| PrepareError { cause, another_server_may_work: true })?,
            run_folder: run_folder.to_owned(),
            focus,
            watched: WatchedFiles::default(),
            loaded: Mutex::default(),
        };
        Ok((loader, restore_problem))
    }

    /// The command that starts the server.
    pub(crate) fn command(&self, launch: &Launch) -> Command {
        let mut command = self.program.command(&launch.environment, launch.root(), "serve");
        command.arg(&self.run_folder).args(&launch.dotnet.extra_analyzers);
        // The server reads sources from disk by itself, and must decode them as we do for both to count the same columns.
        if let Some(encoding) = launch.index.encoding().name() {
            command.env("SYMBRIDGE_SOURCE_ENCODING", encoding);
        }
        command
    }

    /// Loads what the first question needs. That is everything, unless MSBuild can be put off for some projects.
    pub(crate) async fn load_first(&self, link: Link<'_>) -> Result<(), ServerError> {
        let all = link.launch.dotnet.all_projects();
        let saved = self.saved_descriptions(link.launch, all.clone()).await;

        // Two stages pay off only if some project that the question does not need would have to go through MSBuild.
        if let Some(focus) = &self.focus
            && let Some(needed) = order::needed_for(&focus.under(link.launch.root()), &link.launch.dotnet)
            && all.iter().any(|project| !needed.contains(project) && !describes(&saved, project))
        {
            link.load.send_modify(|load| load.has_more_projects = true);
            return self.load(link, needed.into_iter().collect()).await;
        }
        self.load_with(link, all, saved).await
    }

    /// Loads the projects that [`Self::load_first`] put off.
    pub(crate) async fn load_rest(&self, link: Link<'_>) -> Result<(), ServerError> {
        let has_more_projects = link.load.borrow().has_more_projects;
        if !has_more_projects {
            return Ok(());
        }
        self.load(link, link.launch.dotnet.all_projects()).await?;
        link.load.send_modify(|load| {
            load.has_more_projects = false;
            // An answer from before now knew only the first projects. A new count keeps it from being used again.
            load.loads_begun += 1;
        });
        Ok(())
    }

    pub(crate) fn sdk(&self) -> &Sdk {
        self.program.sdk()
    }

    /// Whether `file` is the one whose projects are loaded first.
    pub(crate) fn is_focus(&self, file: &RelPath) -> bool {
        self.focus.as_ref() == Some(file)
    }

    /// Whether `file` belongs to a project that has been loaded.
    pub(crate) fn has_loaded(&self, file: &Path) -> bool {
        self.loaded.lock().files.contains(file)
    }

    pub(crate) fn failed_projects(&self) -> Vec<PathBuf> {
        self.loaded.lock().failed.clone()
    }

    /// Gives the server `projects` and all that they refer to.
    async fn load(&self, link: Link<'_>, projects: Vec<PathBuf>) -> Result<(), ServerError> {
        let saved = self.saved_descriptions(link.launch, projects.clone()).await;
        self.load_with(link, projects, saved).await
    }

    /// As [`Self::load`], for a caller that has read the `saved` descriptions already.
    async fn load_with(
        &self,
        link: Link<'_>,
        projects: Vec<PathBuf>,
        saved: Vec<Description>,
    ) -> Result<(), ServerError> {
        let described = self.describe_with_references(link, projects, saved).await?;
        self.watched.add_inputs(described.iter().flat_map(|description| &description.inputs));

        let method = "symbridge/load";
        let descriptions: Vec<&Value> = described.iter().map(|description| &description.json).collect();
        let answer = link.request_while_loading(method, json!({ "projects": descriptions })).await?;
        let targets: Vec<LoadedTarget> =
            serde_json::from_value(answer).map_err(|error| ServerError::malformed(method, error))?;

        self.note_loaded(link, &described, &targets);
        Ok(())
    }

    /// Adds to `described` until it covers `wanted` and all that they refer to. It leaves out the projects that the
    /// server has already.
    async fn describe_with_references(
        &self,
        link: Link<'_>,
        mut wanted: Vec<PathBuf>,
        mut described: Vec<Description>,
    ) -> Result<Vec<Description>, ServerError> {
        let loaded_earlier = self.loaded.lock().projects.clone();
        described.retain(|description| !loaded_earlier.contains(&description.path));
        loop {
            // Only MSBuild can work out some references, so they may lead to projects that were not known.
            for reference in described.iter().flat_map(|description| &description.references) {
                if is_compiled_by_roslyn(reference) && reference.exists() {
                    wanted.push(reference.clone());
                }
            }
            wanted.retain(|project| !loaded_earlier.contains(project) && !describes(&described, project));
            wanted.sort();
            wanted.dedup();
            if wanted.is_empty() {
                return Ok(described);
            }

            let saved = self.saved_descriptions(link.launch, wanted.clone()).await;
            wanted.retain(|project| !describes(&saved, project));
            described.extend(saved);
            described.extend(self.run_msbuild(link, &wanted).await?);
            wanted.clear();
        }
    }

    /// The saved descriptions of those `projects` whose inputs have not changed.
    async fn saved_descriptions(&self, launch: &Arc<Launch>, projects: Vec<PathBuf>) -> Vec<Description> {
        let launch = launch.clone();
        let program = self.program.clone();
        let reading = spawn_blocking(move || {
            let mut saved = SavedDescriptions::new(&launch, program.identity());
            projects.iter().filter_map(|project| saved.current(project)).collect()
        });
        reading.await.unwrap_or_default()
    }

    /// Has MSBuild describe `projects`, and saves the descriptions for later runs.
    async fn run_msbuild(&self, link: Link<'_>, projects: &[PathBuf]) -> Result<Vec<Description>, ServerError> {
        if projects.is_empty() {
            return Ok(Vec::new());
        }
        tracing::info!("running MSBuild on {projects:?}");
        link.load.send_modify(|load| load.activity = Some("running MSBuild".into()));
        let started = SystemTime::now();
        let described = msbuild::describe(link.launch, &self.program, &self.run_folder, projects).await;
        let described = described.map_err(ServerError::Failed)?;

        let launch = link.launch.clone();
        let program = self.program.clone();
        let saving = spawn_blocking(move || {
            save_descriptions(&launch, &program, &described, started);
            described
        });
        saving.await.map_err(|error| ServerError::Failed(error.to_string()))
    }

    /// Records that the server has loaded the `described` projects as `targets`.
    fn note_loaded(&self, link: Link<'_>, described: &[Description], targets: &[LoadedTarget]) {
        let index = &link.launch.index;
        let mut loaded = self.loaded.lock();

        // The index tells of changes to most sources. The others have to be watched, unless MSBuild writes them.
        let generated: BTreeSet<&PathBuf> = described.iter().flat_map(Description::generated_files).collect();
        for file in targets.iter().flat_map(|target| &target.files) {
            let is_indexed = RelPath::between(index.root(), file).is_some_and(|path| index.contains(&path));
            let is_new = loaded.files.insert(file.clone());
            if is_new && !is_indexed && !generated.contains(file) {
                self.watched.add_source(file);
            }
        }

        link.load.send_modify(|load| {
            for description in described {
                loaded.projects.insert(description.path.clone());
                if let Some(error) = description.errors.first() {
                    loaded.failed.push(description.path.clone());
                    load.warn(&format!("{}: it did not load: {error}", description.path.display()));
                }
            }
            report_targets(targets, &link.launch.dotnet, load);
        });
    }
}

impl From<SdkError> for PrepareError {
    fn from(error: SdkError) -> Self {
        Self { cause: error.to_string(), another_server_may_work: matches!(error, SdkError::Unusable(_)) }
    }
}

/// The projects that need a restore before they are loaded. This blocks.
fn projects_to_restore(launch: &Launch, identity: &str) -> Vec<PathBuf> {
    let mut saved = SavedDescriptions::new(launch, identity);
    let mut status = RestoreStatus::new(launch);
    let mut projects = Vec::new();
    for project in &launch.dotnet.restorable {
        let needs_restore = match saved.current(project) {
            // A saved description that is still valid shows that the project has been restored, or that a restore was
            // tried lately. But it stays valid when a referenced project gains a package, so that is checked here.
            Some(_) => status.has_changed_reference(project),
            // Packages may be missing although the restore seems up to date, which only MSBuild's last run shows.
            None => status.needs_restore(project) || saved.lacked_packages(project),
        };
        if needs_restore {
            projects.push(project.clone());
        }
    }
    projects
}

/// Saves what a run of MSBuild that began at `started` has said, including where the assets are. This blocks.
fn save_descriptions(launch: &Launch, program: &Program, described: &[Description], started: SystemTime) {
    let mut saved = SavedDescriptions::new(launch, program.identity());
    for description in described {
        saved.save(description, started);
        if let Some(assets) = description.inputs.iter().find(|input| input.ends_with(restore::ASSETS_FILE)) {
            restore::note_assets(launch, &description.path, assets);
        }
    }
    saved.remove_old();
}

/// Counts the projects of `targets` as loaded, and warns of what they lack.
fn report_targets(targets: &[LoadedTarget], dotnet: &DotnetProjects, load: &mut LoadState) {
    let mut counts_by_kind = HashMap::new();
    for LoadedTarget { state, .. } in targets {
        if dotnet.projects.contains(&state.project) {
            load.projects.insert(state.project.to_string_lossy().into_owned());
        }
        for shortfall in state.shortfalls() {
            let count = counts_by_kind.entry(std::mem::discriminant(&shortfall)).or_insert(0);
            *count += 1;
            if *count <= WARNINGS_OF_A_KIND {
                load.warn(&format!("{}: it {shortfall}", state.project.display()));
            }
        }
    }
}

/// Whether one of `descriptions` is of `project`.
fn describes(descriptions: &[Description], project: &Path) -> bool {
    descriptions.iter().any(|description| description.path == project)
}

fn is_compiled_by_roslyn(project: &Path) -> bool {
    let Some(extension) = project.extension() else { return false };
    extension.eq_ignore_ascii_case("csproj") || extension.eq_ignore_ascii_case("vbproj")
}

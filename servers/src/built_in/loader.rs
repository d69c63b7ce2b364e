//! Gets one run of the built-in server ready, and gives it its projects.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde_json::json;
use symbridge_cache::text::RelPath;
use tokio::process::Command;

use super::descriptions::{self, Description, Saved};
use super::watched::Watched;
use super::{Program, Sdk, SdkError, order};
use crate::session::{LoadedTarget, malformed};
use crate::{Launch, ServerError, Session, dialect};

const WARNINGS_OF_A_KIND: usize = 3;

pub(crate) struct Loader {
    program: Program,
    /// Private to this run.
    state: PathBuf,
    /// The file that the first question is about.
    pub(crate) focus: Option<RelPath>,
    pub(crate) watched: Watched,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    projects: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The projects that MSBuild could not evaluate, in whole or for some target framework.
    failed: Vec<PathBuf>,
}

/// Why the server cannot be started.
pub(crate) struct Obstacle {
    pub(crate) cause: String,
    /// False if the projects lack their SDK, without which no other server can load them either.
    pub(crate) is_own: bool,
}

impl Loader {
    /// Compiles the server if need be, and meanwhile restores. Also returns what went wrong with restoring.
    pub(crate) async fn prepare(
        launch: &Arc<Launch>,
        state: &Path,
        focus: Option<RelPath>,
        announce: impl Fn(&'static str),
    ) -> Result<(Self, Option<String>), Obstacle> {
        let folder = launch.dotnet.folder(launch.index.root());
        let sdk = Sdk::select(&launch.environment, &launch.installed.program, folder).await.map_err(|error| {
            let is_own = matches!(error, SdkError::Unusable(_));
            Obstacle { cause: error.to_string(), is_own }
        })?;
        let identity = Program::identity_for(&sdk);
        let restore = async {
            let launch_copy = launch.clone();
            let unrestored = tokio::task::spawn_blocking(move || unrestored(&launch_copy, &identity)).await;
            dialect::restore(launch, state, unrestored.unwrap_or_default(), || announce("restoring packages")).await
        };
        announce("compiling the C# server");
        let (program, problem) = tokio::join!(Program::compiled(sdk, &launch.environment, &launch.cache), restore);
        let program = program.map_err(|cause| Obstacle { cause, is_own: true })?;
        let loader =
            Self { program, state: state.to_owned(), focus, watched: Watched::default(), loaded: Mutex::default() };
        Ok((loader, problem))
    }

    pub(crate) fn command(&self, launch: &Launch) -> Command {
        let mut command = self.program.command(&launch.environment, launch.index.root(), "serve");
        command.arg(&self.state).args(&launch.dotnet.extra_analyzers);
        if let Some(encoding) = launch.index.encoding().name() {
            command.env("SYMBRIDGE_SOURCE_ENCODING", encoding);
        }
        command
    }

    /// Loads what the first question needs. That is everything, unless MSBuild can be put off for some projects.
    pub(crate) async fn load_first(&self, session: &Session) -> Result<(), ServerError> {
        let launch = &session.launch;
        let all = launch.dotnet.all_projects();
        let current = self.saved(launch, all.clone()).await;
        let focus = self.focus.as_ref().map(|path| path.under(launch.index.root()));
        let needed = focus.and_then(|file| order::needed_for(&file, &launch.dotnet));
        let can_wait = |project: &PathBuf| {
            let is_saved = current.iter().any(|it| it.path == *project);
            !is_saved && needed.as_ref().is_some_and(|needed| !needed.contains(project))
        };
        match needed.as_ref() {
            Some(needed) if all.iter().any(can_wait) => {
                session.load.send_modify(|load| load.has_more_projects = true);
                self.load(session, needed.iter().cloned().collect()).await
            }
            _ => self.load_with(session, all, current).await,
        }
    }

    /// Loads the projects that [`Self::load_first`] put off.
    pub(crate) async fn load_rest(&self, session: &Session) -> Result<(), ServerError> {
        if session.load.borrow().has_more_projects {
            self.load(session, session.launch.dotnet.all_projects()).await?;
            session.load.send_modify(|load| {
                load.has_more_projects = false;
                load.loads_begun += 1;
            });
        }
        Ok(())
    }

    pub(crate) fn has_loaded(&self, file: &Path) -> bool {
        self.loaded.lock().files.contains(file)
    }

    pub(crate) fn failed_projects(&self) -> Vec<PathBuf> {
        self.loaded.lock().failed.clone()
    }

    async fn load(&self, session: &Session, projects: Vec<PathBuf>) -> Result<(), ServerError> {
        let current = self.saved(&session.launch, projects.clone()).await;
        self.load_with(session, projects, current).await
    }

    /// Gives the server `wanted` and all that they refer to. `described` are the descriptions at hand.
    async fn load_with(
        &self,
        session: &Session,
        mut wanted: Vec<PathBuf>,
        mut described: Vec<Description>,
    ) -> Result<(), ServerError> {
        let launch = &session.launch;
        let earlier = self.loaded.lock().projects.clone();
        described.retain(|description| !earlier.contains(&description.path));
        loop {
            // Only MSBuild can work out some references, so they may lead to projects that were not known.
            let references = described.iter().flat_map(|description| &description.references);
            wanted.extend(references.filter(|it| is_compiled_by_roslyn(it) && it.exists()).cloned());
            wanted.retain(|project| !earlier.contains(project) && described.iter().all(|it| it.path != *project));
            wanted.sort();
            wanted.dedup();
            if wanted.is_empty() {
                break;
            }
            let current = self.saved(launch, wanted.clone()).await;
            wanted.retain(|project| current.iter().all(|it| it.path != *project));
            described.extend(current);
            described.extend(self.describe(session, std::mem::take(&mut wanted)).await?);
        }
        self.watched.add_inputs(described.iter().flat_map(|description| &description.inputs));

        let method = "symbridge/load";
        let projects: Vec<_> = described.iter().map(|description| &description.whole).collect();
        let answer = session.connection.request(method, json!({ "projects": projects }), launch.limits.load).await?;
        let targets: Vec<LoadedTarget> = serde_json::from_value(answer).map_err(|error| malformed(method, &error))?;
        self.note_loaded(session, &described, &targets);
        Ok(())
    }

    async fn saved(&self, launch: &Arc<Launch>, projects: Vec<PathBuf>) -> Vec<Description> {
        let launch = launch.clone();
        let program = self.program.clone();
        let read = move || {
            let mut saved = Saved::new(&launch, program.identity());
            projects.iter().filter_map(|project| saved.current(project)).collect()
        };
        tokio::task::spawn_blocking(read).await.unwrap_or_default()
    }

    async fn describe(&self, session: &Session, projects: Vec<PathBuf>) -> Result<Vec<Description>, ServerError> {
        if projects.is_empty() {
            return Ok(Vec::new());
        }
        tracing::info!("running MSBuild on {projects:?}");
        session.load.send_modify(|load| load.activity = Some("running MSBuild".into()));
        let started = SystemTime::now();
        let described = descriptions::describe(&session.launch, &self.program, &self.state, &projects).await;
        let described = described.map_err(ServerError::Failed)?;

        let launch = session.launch.clone();
        let program = self.program.clone();
        let keep = move || {
            let mut saved = Saved::new(&launch, program.identity());
            for description in &described {
                saved.keep(description, started);
                if let Some(assets) = description.inputs.iter().find(|it| it.ends_with(dialect::ASSETS_FILE)) {
                    dialect::note_assets(&launch, &description.path, assets);
                }
            }
            saved.remove_old();
            described
        };
        tokio::task::spawn_blocking(keep).await.map_err(|error| ServerError::Failed(error.to_string()))
    }

    fn note_loaded(&self, session: &Session, described: &[Description], targets: &[LoadedTarget]) {
        let index = &session.launch.index;
        let mut loaded = self.loaded.lock();
        let generated: BTreeSet<&PathBuf> =
            described.iter().flat_map(|it| &it.targets).flat_map(|target| &target.generated_files).collect();
        for file in targets.iter().flat_map(|target| &target.files) {
            let is_indexed = RelPath::between(index.root(), file).is_some_and(|path| index.contains(&path));
            if loaded.files.insert(file.clone()) && !is_indexed && !generated.contains(file) {
                self.watched.add_source(file);
            }
        }
        session.load.send_modify(|load| {
            for description in described {
                loaded.projects.insert(description.path.clone());
                if let Some(error) = description.errors.first() {
                    loaded.failed.push(description.path.clone());
                    load.warn(&format!("{}: it did not load: {error}", description.path.display()));
                }
            }
            let mut counts = HashMap::new();
            for LoadedTarget { state, .. } in targets {
                if session.launch.dotnet.projects.contains(&state.project) {
                    load.projects.insert(state.project.to_string_lossy().into_owned());
                }
                for shortfall in state.shortfalls() {
                    // With no feed, every project lacks packages, which must not crowd out the other warnings.
                    let count = counts.entry(std::mem::discriminant(&shortfall)).or_insert(0);
                    *count += 1;
                    if *count <= WARNINGS_OF_A_KIND {
                        load.warn(&format!("{}: it {shortfall}", state.project.display()));
                    }
                }
            }
        });
    }
}

/// The projects to restore. One whose description still holds has been restored, or has been tried lately. But a
/// description does not depend on the packages of the projects that it refers to. Blocks.
fn unrestored(launch: &Launch, identity: &str) -> Vec<PathBuf> {
    let mut saved = Saved::new(launch, identity);
    let mut restores = dialect::Restores::new(launch);
    let mut projects = Vec::new();
    for project in &launch.dotnet.restorable {
        let is_needed = match saved.current(project) {
            Some(_) => restores.has_changed_reference(project),
            None => restores.is_needed(project) || saved.lacked_packages(project),
        };
        if is_needed {
            projects.push(project.clone());
        }
    }
    projects
}

fn is_compiled_by_roslyn(project: &Path) -> bool {
    project.extension().is_some_and(|it| it.eq_ignore_ascii_case("csproj") || it.eq_ignore_ascii_case("vbproj"))
}

//! A project as all its clients share it, and one client's view of it.

mod analyzers;
mod client;
mod language_servers;
mod paths;
mod per_session;
mod reach;
mod roots;
mod worktrees;

pub(crate) use client::{Client, Policy, Profile};
pub(crate) use paths::{Place, absolute, changed_meanwhile, skip_of, unreadable};
pub(crate) use reach::{Leave, refusal};
pub(crate) use roots::{
    Origin, holds_home, project_in_other_checkout, project_of_client, project_root, repository_around,
};
pub(crate) use worktrees::{head_moved_at, is_same_project, path_in_worktree, worktrees_of};

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_cache::files::{Freshness, Revision, identity};
use symbridge_cache::index::{Index, Options};
use symbridge_cache::text::RelPath;
use symbridge_servers::Supervisor;

use crate::app::Machine;
use crate::dotnet::{self, Projects, Scope};
use crate::edit::History;
use crate::error::{Code, Result};
use crate::insight::context::KnownTerms;
use crate::navigate::KnownMeanings;
use crate::relations::Graphs;
use crate::render::listed;
use crate::settings::{self, ProjectSettings, Surroundings};
use crate::verify::sweep::KnownDiagnostics;
use crate::wiring::Wirings;
use per_session::PerSession;

pub(crate) struct Workspace {
    pub(crate) machine: Arc<Machine>,
    pub(crate) index: Arc<Index>,
    pub(crate) supervisor: Supervisor,
    pub(crate) meanings: PerSession<KnownMeanings>,
    pub(crate) diagnostics: PerSession<KnownDiagnostics>,
    pub(crate) graphs: Graphs,
    pub(crate) terms: KnownTerms,
    pub(crate) wirings: Wirings,
    /// The user's own, for this project.
    pub(crate) state_folder: PathBuf,
    pub(crate) history: History,
    /// By language, those of the client whose call chose its server.
    starters: Mutex<HashMap<String, Arc<Surroundings>>>,
    /// Why the built-in C# server is passed over, once it has failed to compile or to start.
    built_in_failure: Mutex<Option<String>>,
    notices: Mutex<Vec<String>>,
    /// Servers would go on working in a folder that has been deleted or moved away.
    root_identity: Option<u64>,
    settings: Mutex<Arc<ProjectSettings>>,
    scope: Mutex<Option<ResolvedScope>>,
}

struct ResolvedScope {
    scope: Arc<Scope>,
    /// Read when first needed.
    projects: Option<Arc<Projects>>,
    chosen: Vec<String>,
    revision: Revision,
}

impl Workspace {
    pub(crate) fn open(machine: Arc<Machine>, root: &Path, settings: Arc<ProjectSettings>) -> Self {
        let options = Options {
            ignored_paths: settings.ignored_paths.clone(),
            encoding: settings.encoding,
            plain_extensions: settings.plain_extensions(),
            freshness: if machine.is_long_lived {
                machine.freshness
            } else {
                Freshness::Stamps("this process ends after one command")
            },
        };
        let index = Arc::new(Index::new(root.to_owned(), machine.store.clone(), options));
        let state_folder = machine.folders.project_state(root);
        let (history, settings) = (History::new(&state_folder), Mutex::new(settings));
        let (supervisor, meanings, diagnostics, graphs, starters, notices, scope) = Default::default();
        let workspace = Self {
            root_identity: identity(root),
            machine,
            index,
            supervisor,
            meanings,
            diagnostics,
            graphs,
            terms: KnownTerms::default(),
            wirings: Wirings::default(),
            state_folder,
            history,
            starters,
            built_in_failure: Mutex::default(),
            notices,
            settings,
            scope,
        };
        if workspace.machine.is_long_lived {
            workspace.index.start_background();
        }
        workspace
    }

    pub(crate) fn root(&self) -> &Path {
        self.index.root()
    }

    pub(crate) fn settings(&self) -> Arc<ProjectSettings> {
        self.settings.lock().clone()
    }

    /// Switches to `settings`, unless they change what the index holds or the root has been replaced.
    pub(crate) fn adopt(&self, settings: &Arc<ProjectSettings>) -> bool {
        let mut current = self.settings.lock();
        let for_index = |it: &ProjectSettings| (it.ignored_paths.clone(), it.encoding, it.plain_extensions());
        let is_indexed_alike = Arc::ptr_eq(&current, settings) || for_index(&current) == for_index(settings);
        let fits = is_indexed_alike && identity(self.root()) == self.root_identity;
        if fits {
            *current = settings.clone();
        }
        fits
    }

    /// Takes in every change that has finished, to sources and to solutions. Blocks.
    pub(crate) fn refresh(&self) {
        let mut resolved = self.scope.lock();
        let revision = self.index.refresh();
        let chosen = settings::chosen_solutions(&self.machine.folders, self.root(), &self.settings());
        if let Some(known) = resolved.as_mut().filter(|known| known.chosen == chosen) {
            let (latest, changes) = self.index.changes_since(known.revision);
            if !changes.iter().any(|change| dotnet::shapes_projects(&change.path)) {
                known.revision = latest;
                return;
            }
        }
        let scope = Arc::new(Scope::resolve(&self.index, &chosen));
        if self.index.set_outside(scope.outside_paths()) {
            self.index.refresh();
        }
        *resolved = Some(ResolvedScope { scope, projects: None, chosen, revision });
    }

    /// The C# projects to load, as of the last refresh.
    pub(crate) fn dotnet_scope(&self) -> Arc<Scope> {
        self.scope.lock().as_ref().map(|resolved| resolved.scope.clone()).unwrap_or_default()
    }

    /// Every .NET project, chosen or not, as of the last refresh. Blocks.
    pub(crate) fn dotnet_projects(&self) -> Arc<Projects> {
        let read = |known: &mut ResolvedScope| {
            known.projects.get_or_insert_with(|| Projects::read(&self.index).into()).clone()
        };
        self.scope.lock().as_mut().map(read).unwrap_or_default()
    }

    /// What is wrong with the settings, the solution or the store.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let of_files = self.settings().warnings.clone().into_iter().chain(self.dotnet_scope().warnings.clone());
        let [own, serenas] = settings::SETTINGS_FILES;
        let has_both = [own, serenas].iter().all(|file| self.root().join(file).is_file());
        let hidden = has_both.then(|| format!("{serenas} is not read, because there is {own}"));
        of_files
            .chain(settings::UserSettings::load(&self.machine.folders).err().map(|error| error.message))
            .chain(hidden)
            .chain(self.distrust().map(str::to_owned))
            .chain(self.machine.store.notice())
            .chain(self.notices.lock().clone())
            .collect()
    }

    /// Adds to the warnings something that has happened.
    pub(crate) fn warn(&self, notice: String) {
        let mut notices = self.notices.lock();
        if !notices.contains(&notice) {
            tracing::warn!("{notice}");
            notices.push(notice);
        }
    }

    /// Makes `files` the solutions or projects to load, now and in later runs. Returns where that
    /// was saved. Blocks.
    pub(crate) fn choose_solutions(&self, files: &[PathBuf], policy: Policy) -> Result<PathBuf> {
        let mut chosen = Vec::new();
        for file in files {
            let real = dunce::canonicalize(file).unwrap_or_else(|_| file.clone());
            let path = RelPath::between(self.root(), &real).filter(|path| !path.is_outside()).ok_or_else(|| {
                Code::OutsideProject.error(format!(
                    "{} is not in {}. Use a folder that holds it as the project",
                    file.display(),
                    self.root().display()
                ))
            })?;
            Scope::check_choice(&self.index, &path).map_err(|problem| self.bad_choice(&path, &problem))?;
            chosen.push(path.to_string());
        }
        let may_edit = policy == Policy::default() && !self.settings().is_read_only;
        let saved = settings::save_solutions(&self.machine.folders, self.root(), &self.settings(), &chosen, may_edit)
            .map_err(|error| {
            Code::Unavailable.error(format!(
                "the choice cannot be saved: {error}. Set SYMBRIDGE_HOME to a folder that can be written"
            ))
        })?;
        self.adopt(&ProjectSettings::load(self.root(), None)?);
        Ok(saved)
    }

    fn bad_choice(&self, path: &RelPath, problem: &str) -> crate::error::Error {
        self.index.refresh();
        let mut choices = self.index.paths(&RelPath::root(), dotnet::is_choosable);
        choices.sort_by_key(|it| (it.has_extension(&["csproj"]), it.as_str().matches('/').count()));
        let code = if path.under(self.root()).exists() { Code::InvalidArgument } else { Code::NotFound };
        code.error(match choices.as_slice() {
            [] => format!("{path} {problem}. The project has no solution or project file; leave the choice out"),
            choices => format!("{path} {problem}. Choose from: {}", listed(choices, 12)),
        })
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.index.stop_background();
    }
}

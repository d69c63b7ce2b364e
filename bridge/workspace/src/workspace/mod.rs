//! A project as all its clients share it, and one client's view of it.

mod analyzers;
mod language_servers;
pub mod nuget;
mod paths;
mod slots;

pub use paths::{Place, absolute, changed_meanwhile, in_place, skip_of, unreadable};

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::listed;
use symbridge_base::policy::Policy;
use symbridge_base::settings;
use symbridge_base::settings::{ClientEnv, ProjectSettings};
use symbridge_cache::files::{Freshness, Revision, identity};
use symbridge_cache::index::{Index, Options};
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_servers::Supervisor;

use crate::machine::Machine;
use crate::projects;
use crate::projects::{Projects, Scope};
use slots::Slots;

pub struct Workspace {
    pub machine: Arc<Machine>,
    pub index: Arc<Index>,
    pub supervisor: Supervisor,
    /// The user's own, for this project.
    pub state_folder: PathBuf,
    slots: Slots,
    /// By language, those of the client whose call chose its server.
    starters: Mutex<HashMap<String, Arc<ClientEnv>>>,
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
    pub fn open(machine: Arc<Machine>, root: &Path, settings: Arc<ProjectSettings>) -> Self {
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
        let workspace = Self {
            machine,
            index,
            supervisor: Supervisor::default(),
            state_folder,
            slots: Slots::default(),
            starters: Mutex::default(),
            built_in_failure: Mutex::default(),
            notices: Mutex::default(),
            root_identity: identity(root),
            settings: Mutex::new(settings),
            scope: Mutex::default(),
        };
        if workspace.machine.is_long_lived {
            workspace.index.start_background();
        }
        workspace
    }

    pub fn root(&self) -> &Path {
        self.index.root()
    }

    /// The workspace's one value of type `T`, in which a feature keeps what it has derived.
    pub fn slot<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.slots.get(None)
    }

    /// As [`Self::slot`], with a separate value for each language.
    pub fn language_slot<T: Default + Send + Sync + 'static>(&self, language: &'static Language) -> Arc<T> {
        self.slots.get(Some(language))
    }

    pub fn settings(&self) -> Arc<ProjectSettings> {
        self.settings.lock().clone()
    }

    /// Switches to `settings`, unless they change what the index holds or the root has been replaced.
    pub fn adopt(&self, settings: &Arc<ProjectSettings>) -> bool {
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
    pub fn refresh(&self) {
        let mut resolved = self.scope.lock();
        let revision = self.index.refresh();
        let chosen = settings::chosen_solutions(&self.machine.folders, self.root(), &self.settings());
        if let Some(known) = resolved.as_mut().filter(|known| known.chosen == chosen) {
            let (latest, changes) = self.index.changes_since(known.revision);
            if !changes.iter().any(|change| projects::shapes_projects(&change.path)) {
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
    pub fn dotnet_scope(&self) -> Arc<Scope> {
        self.scope.lock().as_ref().map(|resolved| resolved.scope.clone()).unwrap_or_default()
    }

    /// Every .NET project, chosen or not, as of the last refresh. Blocks.
    pub fn dotnet_projects(&self) -> Arc<Projects> {
        let read = |known: &mut ResolvedScope| {
            known.projects.get_or_insert_with(|| Projects::read(&self.index).into()).clone()
        };
        self.scope.lock().as_mut().map(read).unwrap_or_default()
    }

    /// What is wrong with the settings, the solution or the store.
    pub fn warnings(&self) -> Vec<String> {
        let of_files = self.settings().warnings.clone().into_iter().chain(self.dotnet_scope().warnings.clone());
        let [own, serenas] = settings::SETTINGS_FILES;
        let has_both = [own, serenas].iter().all(|file| self.root().join(file).is_file());
        let hidden = has_both.then(|| format!("{serenas} is not read, because there is {own}"));
        of_files
            .chain(settings::UserSettings::load(&self.machine.folders).err().map(|error| error.message))
            .chain(hidden)
            .chain(self.untrusted_settings_warning().map(str::to_owned))
            .chain(self.machine.store.notice())
            .chain(self.notices.lock().clone())
            .collect()
    }

    /// Adds to the warnings something that has happened.
    pub fn warn(&self, notice: String) {
        let mut notices = self.notices.lock();
        if !notices.contains(&notice) {
            tracing::warn!("{notice}");
            notices.push(notice);
        }
    }

    /// Makes `files` the solutions or projects to load, now and in later runs. Returns where that
    /// was saved. Blocks.
    pub fn choose_solutions(&self, files: &[PathBuf], policy: Policy) -> Result<PathBuf> {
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

    fn bad_choice(&self, path: &RelPath, problem: &str) -> symbridge_base::error::Error {
        self.index.refresh();
        let mut choices = self.index.paths(&RelPath::root(), projects::is_choosable);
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

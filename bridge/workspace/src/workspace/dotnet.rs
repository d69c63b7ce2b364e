//! This module keeps a workspace's .NET projects up to date, and saves the choice of which to load.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::ProjectFileProblem;
use symbridge_base::phrases::listed;
use symbridge_base::policy::Policy;
use symbridge_base::settings::{self, ProjectSettings};
use symbridge_cache::files::Revision;
use symbridge_cache::text::RelPath;

use super::Workspace;
use crate::projects::{self, Projects, Scope};

/// How many solutions and projects an error offers to choose from.
const OFFERED: usize = 12;

/// Readers and refreshers take different locks, so that no async worker waits for a refresh.
#[derive(Default)]
pub(super) struct DotnetState {
    /// Locked only to clone or replace the `Arc`.
    published: Mutex<Arc<Snapshot>>,
    /// What `published` was worked out from. It is locked for the whole of a refresh, and only on blocking threads.
    inputs: Mutex<Option<Inputs>>,
}

/// The projects as one refresh found them.
#[derive(Default)]
struct Snapshot {
    scope: Arc<Scope>,
    /// Read when first needed.
    projects: OnceLock<Arc<Projects>>,
}

struct Inputs {
    chosen: Vec<String>,
    revision: Revision,
}

impl Workspace {
    /// Takes in every change that has finished, to sources and to solutions. Blocks.
    pub fn refresh(&self) {
        let mut inputs = self.dotnet.inputs.lock();
        let revision = self.index.refresh();
        let chosen = settings::chosen_solutions(&self.machine.folders, self.root(), &self.settings());
        // The projects are read again only if the choice has changed, or a solution, project or import has.
        if let Some(known) = inputs.as_mut()
            && known.chosen == chosen
        {
            let (latest, changes) = self.index.changes_since(known.revision);
            if !changes.iter().any(|change| projects::shapes_projects(&change.path)) {
                known.revision = latest;
                return;
            }
        }

        let scope = Arc::new(Scope::resolve(&self.index, &chosen));
        // Projects can have sources beyond the root, which the index then has to list too.
        if self.index.set_outside(scope.outside_paths()) {
            self.index.refresh();
        }
        let snapshot = Arc::new(Snapshot { scope, projects: OnceLock::new() });
        let outdated = std::mem::replace(&mut *self.dotnet.published.lock(), snapshot);
        // Freeing a large snapshot takes a moment, so it is done after the readers' lock has been released.
        drop(outdated);
        *inputs = Some(Inputs { chosen, revision });
    }

    /// The C# projects to load, as of the last refresh that has finished. It never waits for one.
    pub fn dotnet_scope(&self) -> Arc<Scope> {
        self.dotnet.published.lock().scope.clone()
    }

    /// Every .NET project, chosen or not, as of the last refresh. Blocks.
    pub fn dotnet_projects(&self) -> Arc<Projects> {
        let snapshot = self.dotnet.published.lock().clone();
        snapshot.projects.get_or_init(|| Arc::new(Projects::read(&self.index))).clone()
    }

    /// Makes `files` the solutions or projects to load, now and in later runs. Returns where that was saved. Blocks.
    pub fn choose_solutions(&self, files: &[PathBuf], policy: Policy) -> Result<PathBuf> {
        let mut chosen = Vec::new();
        for file in files {
            let real = dunce::canonicalize(file).unwrap_or_else(|_| file.clone());
            let Some(path) = RelPath::between(self.root(), &real).filter(|path| !path.is_outside()) else {
                return Err(Code::OutsideProject.error(format!(
                    "{} is not in {}. Use a folder that holds it as the project",
                    file.display(),
                    self.root().display()
                )));
            };
            projects::check_choice(&self.index, &path).map_err(|problem| self.bad_choice(&path, &problem))?;
            chosen.push(path.to_string());
        }

        // The settings file is one of the project's files. It is edited only under the default policy, which lets a
        // client write without asking. Otherwise the choice is saved in the user's own folder.
        let settings = self.settings();
        let may_edit = policy == Policy::default() && !settings.is_read_only;
        let saved = settings::save_solutions(&self.machine.folders, self.root(), &settings, &chosen, may_edit);
        let saved = saved.map_err(|error| {
            Code::Unavailable.error(format!(
                "the choice cannot be saved: {error}. Set SYMBRIDGE_HOME to a folder that can be written"
            ))
        })?;
        // Saving may have changed the settings file, from which the next refresh has to get the new choice.
        self.adopt(&ProjectSettings::load(self.root(), None)?);
        Ok(saved)
    }

    /// The error for a file that cannot be chosen, which lists some that can.
    fn bad_choice(&self, path: &RelPath, problem: &ProjectFileProblem) -> Error {
        self.index.refresh();
        let mut choices = self.index.paths(&RelPath::root(), projects::is_choosable);
        // Solutions come before projects, since `false` sorts first. Within each kind, those nearest to the root lead.
        choices.sort_by_key(|choice| (projects::is_csharp_project(choice), projects::depth(choice)));
        let advice = if choices.is_empty() {
            "The project has no solution or project file; leave the choice out".to_owned()
        } else {
            format!("Choose from: {}", listed(&choices, OFFERED))
        };
        let code = if path.under(self.root()).exists() { Code::InvalidArgument } else { Code::NotFound };
        code.error(format!("{path} {problem}. {advice}"))
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    #[test]
    fn readers_do_not_wait_for_a_refresh() {
        let fixture = Fixture::new("//- A.csproj\n<Project />");
        let workspace = &fixture.workspace;
        let _refreshing = workspace.dotnet.inputs.lock();
        assert_eq!(workspace.dotnet_scope().projects.len(), 1);
        assert_eq!(workspace.dotnet_scope().summary.to_string(), "all project files (there is no solution)");
        assert_eq!(workspace.dotnet_projects().all.len(), 1);
        assert_eq!(workspace.warnings(), [""; 0]);
        assert!(workspace.server("csharp", &fixture.client_env).is_err());
    }
}

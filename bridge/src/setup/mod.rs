//! Plans the files that `symbridge setup` writes. Nothing here writes.

mod clients;
mod json;
mod toml;

pub(crate) use clients::McpClient;

use std::path::{Path, PathBuf};

use symbridge_cache::text::RelPath;
use symbridge_servers::Environment;

use crate::error::Result;
use crate::settings::SETTINGS_FILES;
use crate::workspace::Workspace;

const SERVER_NAME: &str = "symbridge";

pub(crate) struct Plan {
    pub(crate) file: PathBuf,
    /// `None` if the file is right as it is.
    pub(crate) content: Option<Vec<u8>>,
    /// Our part alone. The rest of a client's file may hold secrets.
    pub(crate) addition: String,
}

/// How a client is to start us.
struct Entry {
    command: String,
    project: String,
    /// For a new entry only. One that is there keeps the user's choices.
    more_arguments: &'static [&'static str],
}

impl Entry {
    /// `existing` with this entry's project, or new arguments.
    fn arguments(&self, existing: Option<Vec<String>>) -> Vec<String> {
        let new = || ["serve"].iter().chain(self.more_arguments).map(|it| (*it).to_owned()).collect();
        let mut arguments = existing.filter(|it| it.first().is_some_and(|first| first == "serve")).unwrap_or_else(new);
        match arguments.iter().position(|it| it == "--project" || it.starts_with("--project=")) {
            Some(at) if arguments[at] != "--project" => arguments[at] = format!("--project={}", self.project),
            Some(at) => drop(arguments.splice(at + 1..arguments.len().min(at + 2), [self.project.clone()])),
            None => drop(arguments.splice(1..1, ["--project".to_owned(), self.project.clone()])),
        }
        arguments
    }
}

/// A file that is there stays, also Serena's, which ours would hide. Blocks.
pub(crate) fn project_settings(workspace: &Workspace) -> Result<Plan> {
    workspace.refresh();
    let languages: String = workspace.needed_languages().iter().map(|name| format!("\n  - {name}")).collect();
    let addition = format!(
        "version: 1\n\
         # The languages whose servers may start; with none listed, any may. Every language is indexed regardless.\n\
         languages:{languages}\n\
         # What to leave out besides what .gitignore does, in the same syntax.\n\
         ignored_paths: []\n"
    );
    Ok(match workspace.settings().file.clone() {
        Some(file) => Plan { file, content: None, addition },
        None => {
            Plan { file: in_project(workspace, SETTINGS_FILES[0])?, content: Some(addition.clone().into()), addition }
        }
    })
}

/// The bare name if that starts `program`, since it also works on a teammate's machine.
pub(crate) fn own_command(program: &Path, environment: &Environment) -> String {
    let real = |path: &Path| dunce::canonicalize(path).ok();
    match environment.find_on_path(SERVER_NAME).is_some_and(|found| real(&found) == real(program)) {
        true => SERVER_NAME.into(),
        false => program.to_string_lossy().into_owned(),
    }
}

/// A repository's link must not lead a write out of it.
fn in_project(workspace: &Workspace, path: &str) -> Result<PathBuf> {
    Ok(workspace.destination(&RelPath::parse(path))?.under(workspace.root()))
}

//! Plans the files that `symbridge setup` writes. Nothing here writes.

mod clients;
mod entry;
mod json;
mod toml;

pub(crate) use clients::McpClient;

use std::path::{Path, PathBuf};

use symbridge_base::error::Result;
use symbridge_base::settings::SETTINGS_FILES;
use symbridge_cache::text::RelPath;
use symbridge_servers::Environment;
use symbridge_workspace::Workspace;

const SERVER_NAME: &str = "symbridge";

pub(crate) struct Plan {
    pub(crate) file: PathBuf,
    /// `None` if the file is right as it is.
    pub(crate) content: Option<Vec<u8>>,
    /// Our part alone. The rest of a client's file may hold secrets.
    pub(crate) addition: String,
    /// The project that the entry was for, if that changes.
    pub(crate) former_project: Option<String>,
}

/// This program.
pub(crate) struct Program {
    pub(crate) path: PathBuf,
    /// Whether its bare name starts it.
    pub(crate) is_on_path: bool,
}

impl Program {
    pub(crate) fn at(path: PathBuf, environment: &Environment) -> Self {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        let is_on_path = environment.find_on_path(SERVER_NAME).is_some_and(|found| real(&found) == real(&path));
        Self { path, is_on_path }
    }

    /// The bare name if that will do, since it also works on a teammate's machine.
    pub(crate) fn command(&self) -> String {
        if self.is_on_path { SERVER_NAME.into() } else { self.path.to_string_lossy().into_owned() }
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
        Some(file) => Plan { file, content: None, addition, former_project: None },
        None => Plan {
            file: in_project(workspace, SETTINGS_FILES[0])?,
            content: Some(addition.clone().into()),
            addition,
            former_project: None,
        },
    })
}

/// A repository's link must not lead a write out of it.
fn in_project(workspace: &Workspace, path: &str) -> Result<PathBuf> {
    Ok(workspace.destination(&RelPath::parse(path))?.under(workspace.root()))
}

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
    /// The project that the entry was for, if that changes.
    pub(crate) former_project: Option<String>,
}

/// How a client is to start us.
struct Entry {
    command: String,
    root: PathBuf,
    /// The root, as this client is to be told it.
    project: String,
    /// For a new entry only. One that is there keeps the user's choices.
    more_arguments: &'static [&'static str],
}

/// What to set in an entry that is there. Everything else in it is the user's.
struct Update {
    command: Option<String>,
    /// Its place in the list, and its new text.
    argument: Option<(usize, String)>,
    former_project: Option<String>,
}

impl Entry {
    fn arguments(&self) -> Vec<&str> {
        [&["serve", "--project", &self.project], self.more_arguments].concat()
    }

    /// Fails for an entry that starts us through a wrapper or a container, or that has a URL.
    fn update(&self, command: Option<&str>, arguments: Option<Vec<&str>>) -> Result<Update, String> {
        let is_ours = |command: &&str| command.rsplit(['/', '\\']).next().is_some_and(|it| it.starts_with(SERVER_NAME));
        let (command, arguments) =
            command.filter(is_ours).zip(arguments.filter(|it| it.first() == Some(&"serve"))).ok_or(
                "its symbridge entry does not simply run `symbridge serve`, so it is yours to keep up, or to remove",
            )?;
        let project = |at: usize| match arguments[at].strip_prefix("--project=") {
            Some(path) => Some((at, "--project=", path)),
            None => (arguments[at - 1] == "--project").then(|| (at, "", arguments[at])),
        };
        // A variable, a name or a folder of this project was chosen on purpose.
        let is_elsewhere = |path: &Path| path.has_root() && !path.starts_with(&self.root);
        let moved = (1..arguments.len()).find_map(project).filter(|it| is_elsewhere(it.2.as_ref()));
        Ok(Update {
            command: Some(self.command.clone()).filter(|it| it != command),
            argument: moved.map(|(at, flag, _)| (at, format!("{flag}{}", self.project))),
            former_project: moved.map(|it| it.2.to_owned()),
        })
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

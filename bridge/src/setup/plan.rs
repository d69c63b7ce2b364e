//! What is to be written to one file, and the plan for the project's own settings.

use std::path::PathBuf;

use symbridge_base::error::Result;
use symbridge_base::settings::SETTINGS_FILES;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;

/// What `setup` would write to one file.
pub(crate) struct Plan {
    pub(crate) file: PathBuf,
    /// The file's whole new content. It is `None` if the file is right as it is.
    pub(crate) content: Option<Vec<u8>>,
    /// Our part alone, for `--print`. The rest of a client's file may hold secrets.
    pub(crate) addition: String,
    /// The other project that our entry in the file has named so far, if the plan points it to this one.
    pub(crate) former_project: Option<String>,
}

/// Plans a settings file that lists the project's languages. Blocks.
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
    // A settings file that is there stays. That may be `.serena/project.yml`, from the tool Serena. It is read only if
    // we have no file of our own, so writing one would switch its settings off.
    if let Some(file) = workspace.settings().file.clone() {
        return Ok(Plan { file, content: None, addition, former_project: None });
    }
    let file = in_project(workspace, SETTINGS_FILES[0])?;
    Ok(Plan { file, content: Some(addition.clone().into()), addition, former_project: None })
}

/// The absolute path of a file to write in the project. Fails if a link in the repository leads it elsewhere.
pub(super) fn in_project(workspace: &Workspace, path: &str) -> Result<PathBuf> {
    Ok(workspace.destination(&RelPath::parse(path))?.under(workspace.root()))
}

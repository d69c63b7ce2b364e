//! The commands for the user's settings: `config`, `register` and `list-projects`.

use std::path::{Path, PathBuf};

use symbridge_base::settings::{Folders, ProjectSettings, UserSettings, folder_name};

use super::process::{Options, print};
use super::{Failure, process};
use crate::render::settings::{limit_lines, project_lines, user_lines};
use crate::results::settings::{Limits, ProjectConfig, UserConfig};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print the user's and the project's settings as they are in force
    Show {
        /// The repository's root [default: the repository around the working folder]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
    },
    /// Write the user's settings file, unless it is there
    Init,
}

#[derive(clap::Args)]
pub(super) struct Registration {
    /// The repository's root
    dir: PathBuf,
    /// What to call it [default: the folder's name]
    #[arg(long, value_name = "N")]
    name: Option<String>,
}

pub(super) fn run(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Show { project } => show(project.as_deref()),
        Command::Init => init(),
    }
}

fn show(project: Option<&Path>) -> Result<(), Failure> {
    let folders = process::folders();
    let mut lines = user_lines(&UserConfig::new(&folders, &UserSettings::load(&folders)?));
    let start = process::start(Options { project, ..Options::default() })?;
    if let Some(root) = &start.root {
        let settings = ProjectSettings::load(root, None)?;
        lines.extend(project_lines(&ProjectConfig::new(&folders, root, &settings)));
    }
    lines.extend(limit_lines(&Limits::from(&start.client_env.options)));
    print(&lines.join("\n"))
}

fn init() -> Result<(), Failure> {
    let folders = process::folders();
    let file = UserSettings::own_file(&folders);
    if UserSettings::create(&folders)? {
        print(&format!("{} was written", file.display()))
    } else {
        print(&format!("{} is there already, and stays as it is", file.display()))
    }
}

pub(super) fn register(registration: &Registration) -> Result<(), Failure> {
    let folders = process::folders();
    let root = process::named_project(&registration.dir, &folders)?;
    let registered = UserSettings::load(&folders)?.projects.into_iter().find(|project| project.root == root);
    let name = match (&registration.name, registered) {
        (Some(name), _) => name.trim().to_owned(),
        (None, Some(project)) => project.name,
        (None, None) => folder_name(&root),
    };
    // `--project` and `activate_project` take a name or a path, so a name such as `..` or `a/b` would be ambiguous.
    if name.trim_matches(['.', '~']).is_empty() || name.contains(['/', '\\']) {
        return Err(Failure::Usage(format!("{name:?} could be taken for a path. Give another name with --name")));
    }
    register_as(&folders, &name, &root)
}

pub(super) fn register_as(folders: &Folders, name: &str, root: &Path) -> Result<(), Failure> {
    UserSettings::register(folders, name, root)?;
    print(&format!("Registered {} as {name}. Its settings may now choose which servers run", root.display()))
}

pub(super) fn list_projects() -> Result<(), Failure> {
    let settings = UserSettings::load(&process::folders())?;
    if settings.projects.is_empty() {
        return print("No project is registered. `symbridge register DIR` adds one");
    }
    let width = settings.projects.iter().map(|project| project.name.chars().count()).max().unwrap_or_default();
    for project in settings.distinct() {
        let remark = if project.root.is_dir() { "" } else { " (missing)" };
        print(&format!("{:width$}  {}{remark}", project.name, project.root.display()))?;
    }
    Ok(())
}

//! `config`, `register` and `list-projects`.

use std::path::{Path, PathBuf};

use symbridge_base::settings::{Folders, ProjectSettings, UserSettings, folder_name};

use super::process::{Options, print};
use super::{Failure, process};
use crate::render::settings::{limit_lines, project_lines, user_lines};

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
    let folders = process::folders();
    let Command::Show { project } = command else {
        let file = UserSettings::own_file(&folders);
        let state =
            if UserSettings::create(&folders)? { "was written" } else { "is there already, and stays as it is" };
        return print(&format!("{} {state}", file.display()));
    };
    let mut lines = user_lines(&folders, &UserSettings::load(&folders)?);
    let start = process::start(Options { project: project.as_deref(), ..Options::default() })?;
    if let Some(root) = &start.root {
        lines.extend(project_lines(&folders, root, &*ProjectSettings::load(root, None)?));
    }
    lines.extend(limit_lines(&start.client_env.options));
    print(&lines.join("\n"))
}

pub(super) fn register(Registration { dir, name }: &Registration) -> Result<(), Failure> {
    let folders = process::folders();
    let root = process::named_project(dir, &folders)?;
    let known = UserSettings::load(&folders)?.projects.into_iter().find(|it| it.root == root).map(|it| it.name);
    let name = name.as_deref().map(|it| it.trim().to_owned()).or(known).unwrap_or_else(|| folder_name(&root));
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
    let width = settings.projects.iter().map(|it| it.name.chars().count()).max().unwrap_or_default();
    settings.distinct().try_for_each(|it| {
        print(&format!("{:width$}  {}{}", it.name, it.root.display(), if it.root.is_dir() { "" } else { " (missing)" }))
    })
}

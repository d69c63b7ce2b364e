//! The entry by which a client starts symbridge, and how one that is already there is brought up to date.

use std::path::{Path, PathBuf};

use symbridge_cache::text::RelPath;

use super::program::{Program, SERVER_NAME};

const NOT_OURS_TO_EDIT: &str =
    "its symbridge entry does not simply run `symbridge serve`, so it is yours to keep up, or to remove";

/// What a client's configuration should say for symbridge, such as `symbridge serve --project ${workspaceFolder}`.
pub(super) struct Entry {
    pub(super) command: String,
    root: PathBuf,
    /// The value of `--project` for this client. Without it, symbridge finds where the client works.
    project: Option<String>,
    /// Whether teams commit the file, so that it must hold no path of this machine.
    is_shared: bool,
    /// These go only into a new entry. One that is there keeps the user's choices.
    more_arguments: &'static [&'static str],
}

/// What to change in an entry that is there. Everything else in it is the user's.
#[derive(Default)]
pub(super) struct Update {
    pub(super) command: Option<String>,
    /// From the last position to the first, so that removing one argument does not move the next.
    pub(super) arguments: Vec<ArgumentEdit>,
    /// The project that the entry was for, if that changes.
    pub(super) former_project: Option<String>,
}

pub(super) enum ArgumentEdit {
    Replace { position: usize, text: String },
    Remove { position: usize },
}

/// A client's file with our entry in it.
pub(super) struct Merged {
    pub(super) text: String,
    /// The project that the entry was for, if that changes.
    pub(super) former_project: Option<String>,
}

impl Entry {
    /// For a file in the project. `variable` is what the client replaces with the project's root.
    pub(super) fn for_team(root: &Path, variable: Option<&str>) -> Self {
        Self {
            command: SERVER_NAME.into(),
            root: root.to_owned(),
            project: variable.map(str::to_owned),
            is_shared: true,
            more_arguments: &[],
        }
    }

    /// For a file of the user's own, which can name the program and the project by their paths.
    pub(super) fn for_user(root: &Path, program: &Program, more_arguments: &'static [&'static str]) -> Self {
        Self {
            command: program.path.to_string_lossy().into_owned(),
            root: root.to_owned(),
            project: Some(root.to_string_lossy().into_owned()),
            is_shared: false,
            more_arguments,
        }
    }

    pub(super) fn arguments(&self) -> Vec<&str> {
        let mut arguments = vec!["serve"];
        if let Some(project) = &self.project {
            arguments.extend(["--project", project]);
        }
        arguments.extend(self.more_arguments);
        arguments
    }

    /// What has to change in an entry that has `command` and `arguments`. Fails for one that starts symbridge through
    /// a wrapper or a container, or that has a URL instead.
    pub(super) fn update(&self, command: Option<&str>, arguments: Option<Vec<&str>>) -> Result<Update, String> {
        let command = command.unwrap_or_default();
        let arguments = arguments.unwrap_or_default();
        let program_name = command.rsplit(['/', '\\']).next().unwrap_or_default();
        // Only the start of the name is compared, so `symbridge.exe` counts too.
        if !program_name.starts_with(SERVER_NAME) || arguments.first() != Some(&"serve") {
            return Err(NOT_OURS_TO_EDIT.to_owned());
        }

        let mut update = Update::default();
        // In a shared file, a command that is no absolute path, such as `./tools/symbridge`, was chosen on purpose and
        // stays. Any other command is replaced with ours.
        let is_chosen_by_team = self.is_shared && !Path::new(command).has_root();
        if command != self.command && !is_chosen_by_team {
            update.command = Some(self.command.clone());
        }
        if let Some(present) = ProjectArgument::find(&arguments) {
            self.update_project(&present, &mut update);
        }
        Ok(update)
    }

    /// Replaces an absolute `--project` that names another project, or that stands in a shared file.
    fn update_project(&self, present: &ProjectArgument<'_>, update: &mut Update) {
        // A variable, a project's name or a relative path was chosen on purpose, and stays.
        if !Path::new(present.path).has_root() {
            return;
        }
        let mut subfolder = None;
        match RelPath::between(&self.root, present.path.as_ref()).filter(|path| !path.is_outside()) {
            // In a file of the user's own, a path to this project or to a folder of it is right as it is.
            Some(_) if !self.is_shared => return,
            // In a shared file, such a path has to be put in a form that works on every machine. That is done below,
            // and needs only the part after the root, if there is one.
            Some(path) if path.is_root() => {}
            Some(path) => subfolder = Some(path),
            // The path names another project.
            None => update.former_project = Some(present.path.to_owned()),
        }

        let position = present.position;
        match self.project_value(subfolder) {
            Some(value) if present.is_joined_to_flag => {
                update.arguments.push(ArgumentEdit::Replace { position, text: format!("--project={value}") });
            }
            Some(value) => update.arguments.push(ArgumentEdit::Replace { position, text: value }),
            // No `--project` is needed, so the value goes, and so does the flag if that is an argument of its own.
            None => {
                update.arguments.push(ArgumentEdit::Remove { position });
                if !present.is_joined_to_flag {
                    update.arguments.push(ArgumentEdit::Remove { position: position - 1 });
                }
            }
        }
    }

    /// The value of `--project` that names the root, or `subfolder` of it. It is `None` if the flag is not needed.
    fn project_value(&self, subfolder: Option<RelPath>) -> Option<String> {
        match (&self.project, subfolder) {
            (Some(root), Some(subfolder)) => Some(format!("{root}/{subfolder}")),
            (None, Some(subfolder)) => Some(subfolder.to_string()),
            (root, None) => root.clone(),
        }
    }
}

/// The value of `--project` in an entry's arguments.
struct ProjectArgument<'a> {
    position: usize,
    path: &'a str,
    /// Whether it is written as `--project=PATH`, and not as two arguments.
    is_joined_to_flag: bool,
}

impl<'a> ProjectArgument<'a> {
    fn find(arguments: &[&'a str]) -> Option<Self> {
        for position in 1..arguments.len() {
            if let Some(path) = arguments[position].strip_prefix("--project=") {
                return Some(Self { position, path, is_joined_to_flag: true });
            }
            if arguments[position - 1] == "--project" {
                return Some(Self { position, path: arguments[position], is_joined_to_flag: false });
            }
        }
        None
    }
}

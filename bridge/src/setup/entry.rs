//! How a client is to start us, and what that changes in an entry that is there.

use std::path::{Path, PathBuf};

use symbridge_cache::text::RelPath;

use super::{Program, SERVER_NAME};

pub(super) struct Entry {
    pub(super) command: String,
    root: PathBuf,
    /// The root, as this client is to be told it. Without it, symbridge finds where the client works.
    project: Option<String>,
    /// Teams commit the file, so it must hold no path of this machine.
    is_shared: bool,
    /// For a new entry only. One that is there keeps the user's choices.
    more_arguments: &'static [&'static str],
}

/// What to set in an entry that is there. Everything else in it is the user's.
pub(super) struct Update {
    pub(super) command: Option<String>,
    /// Places in the list from last to first, each with its new text, or none if it is to go.
    pub(super) arguments: Vec<(usize, Option<String>)>,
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

    /// Fails for an entry that starts us through a wrapper or a container, or that has a URL.
    pub(super) fn update(&self, command: Option<&str>, arguments: Option<Vec<&str>>) -> Result<Update, String> {
        let is_ours = |command: &&str| command.rsplit(['/', '\\']).next().is_some_and(|it| it.starts_with(SERVER_NAME));
        let (command, arguments) =
            command.filter(is_ours).zip(arguments.filter(|it| it.first() == Some(&"serve"))).ok_or(
                "its symbridge entry does not simply run `symbridge serve`, so it is yours to keep up, or to remove",
            )?;
        let mut update = Update { command: None, arguments: Vec::new(), former_project: None };
        // In a shared file, a command that holds no path of this machine was chosen on purpose.
        if command != self.command && (!self.is_shared || Path::new(command).has_root()) {
            update.command = Some(self.command.clone());
        }
        for at in 1..arguments.len() {
            let (flag, path) = match arguments[at].strip_prefix("--project=") {
                Some(path) => ("--project=", path),
                None if arguments[at - 1] == "--project" => ("", arguments[at]),
                None => continue,
            };
            let inside = RelPath::between(&self.root, path.as_ref()).filter(|it| !it.is_outside());
            // A variable, a name, a relative path or a folder of this project was chosen on purpose.
            if !Path::new(path).has_root() || inside.is_some() && !self.is_shared {
                break;
            }
            if inside.is_none() {
                update.former_project = Some(path.to_owned());
            }
            let project = self.project_argument(inside.filter(|it| !it.is_root()));
            let goes_with_its_flag = project.is_none() && flag.is_empty();
            update.arguments.push((at, project.map(|it| format!("{flag}{it}"))));
            if goes_with_its_flag {
                update.arguments.push((at - 1, None));
            }
            break;
        }
        Ok(update)
    }

    fn project_argument(&self, subfolder: Option<RelPath>) -> Option<String> {
        match (&self.project, subfolder) {
            (Some(root), Some(subfolder)) => Some(format!("{root}/{subfolder}")),
            (None, Some(subfolder)) => Some(subfolder.to_string()),
            (root, None) => root.clone(),
        }
    }
}

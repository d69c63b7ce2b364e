//! Remembers which solutions were chosen: in the project's settings file if it has one, else per user.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Folders, ProjectSettings, project_key, yaml_edit};
use crate::durable::{replace, replace_target};

const FORMAT_VERSION: u32 = 1;
const SOLUTIONS_KEY: [&str; 3] = ["csharp", "scope", "solutions"];

#[derive(Serialize, Deserialize)]
struct Choices {
    version: u32,
    /// For people who look through the folder.
    root: String,
    solutions: Vec<String>,
    /// What the settings file said when this was chosen. Once it says something else, it is newer.
    #[serde(default)]
    instead_of: Vec<String>,
}

pub fn chosen_solutions(folders: &Folders, root: &Path, settings: &ProjectSettings) -> Vec<String> {
    let file = per_user_file(folders, root);
    let choices = std::fs::read(&file).ok().and_then(|bytes| match serde_json::from_slice::<Choices>(&bytes) {
        Ok(choices) if choices.version <= FORMAT_VERSION => Some(choices),
        _ => {
            tracing::warn!("{} is damaged or from a newer symbridge; choose the solution again", file.display());
            None
        }
    });
    choices
        .filter(|it| it.instead_of == settings.solutions)
        .map_or_else(|| settings.solutions.clone(), |it| it.solutions)
}

/// Returns the file that now holds the choice.
pub fn save_solutions(
    folders: &Folders,
    root: &Path,
    settings: &ProjectSettings,
    solutions: &[String],
    may_edit: bool,
) -> io::Result<PathBuf> {
    let per_user = per_user_file(folders, root);
    if let Some(file) = settings
        .file
        .as_ref()
        .filter(|file| settings.solutions == solutions || may_edit && edit(file, root, solutions).is_some())
    {
        // Usually there is none.
        let _ = std::fs::remove_file(per_user);
        return Ok(file.clone());
    }
    let choices = Choices {
        version: FORMAT_VERSION,
        root: root.to_string_lossy().into_owned(),
        solutions: solutions.to_vec(),
        instead_of: settings.solutions.clone(),
    };
    replace(&per_user, &serde_json::to_vec_pretty(&choices)?).map(|()| per_user)
}

fn per_user_file(folders: &Folders, root: &Path) -> PathBuf {
    folders.config.join("projects").join(project_key(root) + ".json")
}

/// `None`, with the file untouched, if it is read-only, not UTF-8, a link out of the project, or
/// laid out in a way that cannot be edited safely.
fn edit(file: &Path, root: &Path, solutions: &[String]) -> Option<()> {
    let file = dunce::canonicalize(file).ok().filter(|real| real.starts_with(root))?;
    let text = std::fs::read_to_string(&file).ok()?;
    let (mark, body) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    replace_target(&file, (mark.to_owned() + &yaml_edit::with_list(body, &SOLUTIONS_KEY, solutions)?).as_bytes()).ok()
}

//! This module remembers which solutions were chosen: in the project's settings file if it has one, and else per user.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::folders::{Folders, project_key};
use super::project::ProjectSettings;
use super::yaml_edit;
use crate::durable::{replace, replace_target};

const FORMAT_VERSION: u32 = 1;
const SOLUTIONS_KEY: [&str; 3] = ["csharp", "scope", "solutions"];
const BYTE_ORDER_MARK: char = '\u{feff}';

/// The per-user file of one project.
#[derive(Serialize, Deserialize)]
struct Choices {
    version: u32,
    /// It is there only for people who look through the folder.
    root: String,
    solutions: Vec<String>,
    /// The solutions that the project's settings file listed when this choice was saved. Once that file lists others,
    /// someone has edited it since, and the file wins.
    #[serde(default)]
    instead_of: Vec<String>,
}

/// Returns the solutions or projects that were chosen last, whether in the per-user file or in the settings file.
pub fn chosen_solutions(folders: &Folders, root: &Path, settings: &ProjectSettings) -> Vec<String> {
    match read_choices(&per_user_file(folders, root)) {
        Some(choices) if choices.instead_of == settings.solutions => choices.solutions,
        _ => settings.solutions.clone(),
    }
}

/// Saves a choice, and returns the file that holds it. The settings file is changed only if `may_edit` says so.
///
/// That file belongs to the project, so `may_edit` is false unless the client may write there without asking.
pub fn save_solutions(
    folders: &Folders,
    root: &Path,
    settings: &ProjectSettings,
    solutions: &[String],
    may_edit: bool,
) -> io::Result<PathBuf> {
    let per_user = per_user_file(folders, root);
    // The settings file serves if it lists these solutions already, or if they can be written into it now.
    if let Some(file) = &settings.file
        && (settings.solutions == solutions || (may_edit && write_to_settings(file, root, solutions)))
    {
        // The settings file holds the choice, and an older per-user file must not overrule it. Usually there is none.
        let _ = std::fs::remove_file(per_user);
        return Ok(file.clone());
    }

    let choices = Choices {
        version: FORMAT_VERSION,
        root: root.to_string_lossy().into_owned(),
        solutions: solutions.to_vec(),
        instead_of: settings.solutions.clone(),
    };
    replace(&per_user, &serde_json::to_vec_pretty(&choices)?)?;
    Ok(per_user)
}

fn per_user_file(folders: &Folders, root: &Path) -> PathBuf {
    folders.config.join("projects").join(project_key(root) + ".json")
}

fn read_choices(file: &Path) -> Option<Choices> {
    let bytes = std::fs::read(file).ok()?;
    match serde_json::from_slice::<Choices>(&bytes) {
        Ok(choices) if choices.version <= FORMAT_VERSION => Some(choices),
        _ => {
            tracing::warn!("{} is damaged or from a newer symbridge; choose the solution again", file.display());
            None
        }
    }
}

/// Puts `solutions` into the settings file, and returns whether it could.
///
/// The file stays untouched if it is read-only, not UTF-8, a link out of the project, or laid out in a way that cannot
/// be edited safely.
fn write_to_settings(file: &Path, root: &Path, solutions: &[String]) -> bool {
    let Ok(file) = dunce::canonicalize(file) else { return false };
    if !file.starts_with(root) {
        return false;
    }
    let Ok(text) = std::fs::read_to_string(&file) else { return false };
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mark = &text[..text.len() - body.len()];
    let Some(edited) = yaml_edit::with_list(body, &SOLUTIONS_KEY, solutions) else { return false };
    replace_target(&file, format!("{mark}{edited}").as_bytes()).is_ok()
}

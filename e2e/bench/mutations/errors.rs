//! Reads a compiler's errors out of what it prints.

use std::collections::BTreeSet;
use std::path::Path;

use symbridge_cache::text::RelPath;

use super::Language;

#[derive(Default)]
pub(super) struct Errors {
    /// The sources that have an error.
    pub(super) files: BTreeSet<RelPath>,
    /// The projects that have an error in generated code, or in no file at all.
    pub(super) projects: BTreeSet<RelPath>,
    /// As printed. MSBuild prints each twice.
    pub(super) lines: BTreeSet<String>,
}

impl Errors {
    pub(super) fn read(output: &str, root: &Path, language: Language) -> Self {
        let mark = if language == Language::Python { " - error: " } else { ": error " };
        let mut errors = Self::default();
        for line in output.lines().map(str::trim) {
            let Some((place, message)) = line.split_once(mark) else { continue };
            match source_at(place, root, language) {
                Some(file) => errors.files.insert(file),
                None => errors.projects.insert(project_of(message, root).unwrap_or_else(RelPath::root)),
            };
            errors.lines.insert(line.to_owned());
        }
        errors
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub(super) fn places(&self) -> impl Iterator<Item = &RelPath> {
        self.files.iter().chain(&self.projects)
    }
}

/// The file in `Cart.razor(5,6)` or `cart.py:5:6`, if it is one that a person edits.
fn source_at(place: &str, root: &Path, language: Language) -> Option<RelPath> {
    let name = match language {
        Language::Python => place.rsplitn(3, ':').last()?,
        // A tool's name, such as `CSC`, or a project's comes without a position.
        _ => place.rsplit_once('(')?.0,
    };
    let path = RelPath::between(root, &root.join(name))?;
    // A generator's output is named as if it were under `obj`, but is usually not written.
    let is_generated = path.as_str().split('/').any(|folder| folder == "obj") || !path.under(root).is_file();
    if path.is_outside() || is_generated {
        return None;
    }
    Some(path)
}

/// MSBuild ends a message with `[App.csproj]` or `[App.csproj::TargetFramework=net10.0]`.
fn project_of(message: &str, root: &Path) -> Option<RelPath> {
    let (_, project) = message.strip_suffix(']')?.rsplit_once(" [")?;
    RelPath::between(root, &root.join(project.split("::").next()?))
}

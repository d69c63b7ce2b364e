//! Keeps projects' descriptions on disk, so that MSBuild runs again only for those whose inputs have changed.
//!
//! A description's *inputs* are the files that it depends on, such as the project file and its imports. A *shaping
//! file* is one that can change a project merely by appearing in its folder, such as a new `.editorconfig` or `.resx`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::json;
use symbridge_cache::text::{ContentHash, RelPath};

use super::description::Description;
use crate::disk;
use crate::launch::Launch;

/// How long a description with errors is used. Their cause, such as a NuGet feed that was down, can pass without any
/// file changing.
const ERRORS_KEPT_FOR: Duration = Duration::from_secs(60 * 60);
/// How long a description without errors is used.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(crate) const SHAPING_EXTENSIONS: [&str; 9] =
    ["props", "targets", "editorconfig", "globalconfig", "resx", "proto", "xaml", "axaml", "ruleset"];

/// Whether a new file like `path` can change a project, although no file that the project had before has changed.
pub(crate) fn shapes_projects(path: &RelPath) -> bool {
    let ending = path.file_name().rsplit('.').next().unwrap_or_default();
    SHAPING_EXTENSIONS.iter().any(|extension| extension.eq_ignore_ascii_case(ending))
}

/// The saved descriptions of one launch's projects, compared with the files as they are now. Its methods block.
pub(super) struct SavedDescriptions<'a> {
    launch: &'a Launch,
    /// The identity of the program that makes and reads the descriptions.
    identity: &'a str,
    /// The project's files for which [`shapes_projects`] holds.
    shaping_files: Vec<PathBuf>,
    /// The hash of each input that has been read. Projects share most of their inputs.
    hashes: HashMap<PathBuf, String>,
}

/// One saved description.
struct Entry {
    description: Description,
    /// The hash of all that the description depended on when it was saved.
    fingerprint: String,
    age: Duration,
}

impl<'a> SavedDescriptions<'a> {
    pub(super) fn new(launch: &'a Launch, identity: &'a str) -> Self {
        let paths = launch.index.paths(&RelPath::root(), shapes_projects);
        let shaping_files = paths.iter().map(|path| path.under(launch.root())).collect();
        Self { launch, identity, shaping_files, hashes: HashMap::new() }
    }

    /// The saved description of `project`, if MSBuild would say the same now.
    pub(super) fn current(&mut self, project: &Path) -> Option<Description> {
        let Entry { description, fingerprint, age } = self.read(project)?;

        let has_errors = description.lacks_packages() || description.has_build_errors();
        let lifetime = if has_errors { ERRORS_KEPT_FOR } else { KEPT_FOR };
        if age >= lifetime || !description.generated_files().all(|file| file.exists()) {
            return None;
        }
        if fingerprint != self.fingerprint(&description) {
            return None;
        }
        Some(description)
    }

    /// Whether packages were missing when `project` was last described.
    pub(super) fn lacked_packages(&self, project: &Path) -> bool {
        self.read(project).is_some_and(|entry| entry.description.lacks_packages())
    }

    /// Saves what MSBuild said in a run that began at `started`. A failure only costs the next start some time.
    pub(super) fn save(&mut self, description: &Description, started: SystemTime) {
        // A project that could not be evaluated has not told all of its inputs.
        if !description.errors.is_empty() {
            return;
        }
        // An input that was written during the run may differ from what MSBuild read. The fingerprint would have the
        // new content, and so vouch for an outdated description.
        if description.inputs.iter().any(|input| was_written_since(input, started)) {
            return;
        }

        let entry = json!({ "fingerprint": self.fingerprint(description), "description": description.json });
        if let Err(error) = disk::write_atomically(&self.file_of(&description.path), entry.to_string().as_bytes()) {
            tracing::debug!("the description of {} is not kept: {error}", description.path.display());
        }
    }

    /// Removes the descriptions of projects that have not been opened for long.
    pub(super) fn remove_old(&self) {
        for entry in disk::entries(&self.folder()) {
            if age_of(&entry.path()).is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn read(&self, project: &Path) -> Option<Entry> {
        let file = self.file_of(project);
        let mut json = disk::read_json(&file)?;
        Some(Entry {
            description: Description::from_json(json.get_mut("description")?.take())?,
            fingerprint: json["fingerprint"].as_str()?.to_owned(),
            age: age_of(&file)?,
        })
    }

    /// Hashes all that `description` depends on: the program, the solution's folder, the content of the inputs, and the
    /// names of the shaping files below the project.
    fn fingerprint(&mut self, description: &Description) -> String {
        // MSBuild is given this folder as `$(SolutionDir)`, so one project can come out differently in two solutions.
        let solution_folder = self.launch.dotnet.solution.as_deref().and_then(Path::parent);
        let mut text = format!("{}\n{solution_folder:?}\n", self.identity);

        for input in &description.inputs {
            let hash = self.hashes.entry(input.clone()).or_insert_with(|| hash_of_content(input));
            text += &format!("{input:?} {hash}\n");
        }

        let project_folder = description.path.parent().unwrap_or(&description.path);
        for file in &self.shaping_files {
            if file.starts_with(project_folder) {
                text += &format!("{file:?}\n");
            }
        }
        ContentHash::of(text.as_bytes()).short()
    }

    fn file_of(&self, project: &Path) -> PathBuf {
        self.folder().join(format!("{}.json", disk::hash_of_path(project)))
    }

    fn folder(&self) -> PathBuf {
        self.launch.cache.join("csharp-projects")
    }
}

fn hash_of_content(file: &Path) -> String {
    match fs::read(file) {
        Ok(content) => ContentHash::of(&content).short(),
        Err(_) => "absent".into(),
    }
}

/// Whether `file` was written between `start` and now. A time in the future does not count, or a file with such a wrong
/// time would seem to be written during every run, and its project's description would never be saved.
fn was_written_since(file: &Path, start: SystemTime) -> bool {
    disk::modified(file).is_some_and(|time| time > start && time <= SystemTime::now())
}

fn age_of(file: &Path) -> Option<Duration> {
    Some(disk::modified(file)?.elapsed().unwrap_or_default())
}

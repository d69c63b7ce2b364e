//! What `dotnet restore` has left for each project: where that is, and whether it still holds.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;
use symbridge_cache::text::ContentHash;

use crate::Launch;

/// Lists a project's packages, with those of the projects that it refers to.
pub(crate) const ASSETS_FILE: &str = "project.assets.json";
/// Lies beside the assets, and says how the restore went.
const OUTCOME_FILE: &str = "project.nuget.cache";
/// These apply to every project below them.
const SHARED_INPUTS: [&str; 2] = ["Directory.Packages.props", "Directory.Build.props"];

/// The restores of one launch's projects, held against the project files. Its methods block.
pub(crate) struct Restores<'a> {
    launch: &'a Launch,
    /// When each project's inputs last changed. Many projects ask this of the same few.
    changed_at: HashMap<&'a Path, Option<SystemTime>>,
}

impl<'a> Restores<'a> {
    pub(crate) fn new(launch: &'a Launch) -> Self {
        Self { launch, changed_at: HashMap::new() }
    }

    /// Whether `project` has never been restored, or its last restore failed or is out of date.
    pub(crate) fn is_needed(&mut self, project: &'a Path) -> bool {
        let assets = assets_of(self.launch, project);
        let Some(restored) = restored_at(&assets) else { return true };
        self.has_changed_since(project, restored) || self.has_changed_reference(project) || has_failed(&assets)
    }

    /// Whether a project that `project` refers to, directly or not, has changed since `project` was restored.
    /// `dotnet add package` restores only the project that it changes.
    pub(crate) fn has_changed_reference(&mut self, project: &'a Path) -> bool {
        let Some(restored) = restored_at(&assets_of(self.launch, project)) else { return false };
        let references = &self.launch.dotnet.references;
        let mut seen = HashSet::from([project]);
        let mut pending = vec![project];
        while let Some(user) = pending.pop() {
            for used in references.get(user).into_iter().flatten() {
                if !seen.insert(used) {
                    continue;
                }
                if self.has_changed_since(used, restored) {
                    return true;
                }
                pending.push(used);
            }
        }
        false
    }

    fn has_changed_since(&mut self, project: &'a Path, time: SystemTime) -> bool {
        let changed_at = self.changed_at.entry(project).or_insert_with(|| {
            let shared = project.ancestors().skip(1).flat_map(|folder| SHARED_INPUTS.map(|name| folder.join(name)));
            shared.chain([project.to_owned()]).filter_map(|input| modified(&input)).max()
        });
        changed_at.is_some_and(|changed| changed > time)
    }
}

/// The assets file of `project`: in `obj`, unless MSBuild has named another place.
pub(super) fn assets_of(launch: &Launch, project: &Path) -> PathBuf {
    match fs::read_to_string(note_file(launch, project)) {
        Ok(noted) => noted.into(),
        Err(_) => usual_assets_of(project),
    }
}

/// Remembers where MSBuild puts the assets of `project`. `UseArtifactsOutput` and several other properties move them.
pub(crate) fn note_assets(launch: &Launch, project: &Path, assets: &Path) {
    let note = note_file(launch, project);
    // Without the note, the project is only restored more often than it needs to be.
    if assets == usual_assets_of(project) {
        let _ = fs::remove_file(note);
    } else if let Some(folder) = note.parent() {
        let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&note, assets.to_string_lossy().as_bytes()));
    }
}

/// A restore that finds nothing to do writes no file, so without this the project would seem out of date for ever.
/// The assets keep their time, since builds and other tools react to it.
pub(super) fn note_restore(launch: &Launch, project: &Path, started: SystemTime) {
    let outcome = assets_of(launch, project).with_file_name(OUTCOME_FILE);
    if modified(&outcome).is_some_and(|time| time < started) {
        let _ = File::options().write(true).open(outcome).and_then(|file| file.set_modified(started));
    }
}

pub(super) fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn usual_assets_of(project: &Path) -> PathBuf {
    project.with_file_name("obj").join(ASSETS_FILE)
}

fn note_file(launch: &Launch, project: &Path) -> PathBuf {
    launch.cache.join("csharp-assets").join(ContentHash::of(project.as_os_str().as_encoded_bytes()).short())
}

/// `None` if there are no assets.
fn restored_at(assets: &Path) -> Option<SystemTime> {
    let written = modified(assets)?;
    Some(modified(&assets.with_file_name(OUTCOME_FILE)).map_or(written, |confirmed| confirmed.max(written)))
}

/// A restore that cannot get a package still writes the assets, without that package.
fn has_failed(assets: &Path) -> bool {
    #[derive(Deserialize)]
    struct Outcome {
        success: bool,
    }
    let Ok(text) = fs::read(assets.with_file_name(OUTCOME_FILE)) else { return false };
    serde_json::from_slice(&text).is_ok_and(|outcome: Outcome| !outcome.success)
}

//! Tells where `dotnet restore` has left each project's assets, and whether they are still up to date.
//!
//! A project's *assets* are its `project.assets.json`, which lists the packages that the restore has resolved.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use crate::disk::{self, modified};
use crate::launch::Launch;

/// This file lists a project's packages, with those of the projects that it refers to.
pub(crate) const ASSETS_FILE: &str = "project.assets.json";
/// This file lies beside the assets, and says how the restore went.
const OUTCOME_FILE: &str = "project.nuget.cache";
/// These files apply to every project below them.
const SHARED_INPUTS: [&str; 2] = ["Directory.Packages.props", "Directory.Build.props"];

/// Compares the restores of one launch's projects with the project files. Its methods block.
pub(crate) struct RestoreStatus<'a> {
    launch: &'a Launch,
    /// When each project's inputs last changed. It is remembered because many projects refer to the same few.
    changed_at: HashMap<&'a Path, Option<SystemTime>>,
}

impl<'a> RestoreStatus<'a> {
    pub(crate) fn new(launch: &'a Launch) -> Self {
        Self { launch, changed_at: HashMap::new() }
    }

    /// Whether `project` has never been restored, or its last restore failed or is out of date.
    pub(crate) fn needs_restore(&mut self, project: &'a Path) -> bool {
        let assets = assets_of(self.launch, project);
        let Some(restored) = restored_at(&assets) else { return true };
        self.has_changed_since(project, restored) || self.has_changed_reference(project) || has_failed(&assets)
    }

    /// Whether a project that `project` refers to, directly or not, has changed since `project` was restored.
    /// That happens because `dotnet add package` restores only the project that it changes.
    pub(crate) fn has_changed_reference(&mut self, project: &'a Path) -> bool {
        let Some(restored) = restored_at(&assets_of(self.launch, project)) else { return false };

        let dotnet = &self.launch.dotnet;
        let mut seen = HashSet::from([project]);
        let mut pending = vec![project];
        while let Some(referrer) = pending.pop() {
            for referenced in dotnet.references_of(referrer) {
                if !seen.insert(referenced) {
                    continue;
                }
                if self.has_changed_since(referenced, restored) {
                    return true;
                }
                pending.push(referenced);
            }
        }
        false
    }

    fn has_changed_since(&mut self, project: &'a Path, time: SystemTime) -> bool {
        let changed_at = self.changed_at.entry(project).or_insert_with(|| last_change_of_inputs(project));
        changed_at.is_some_and(|changed| changed > time)
    }
}

/// The assets file of `project`. It is in `obj`, unless MSBuild has named another place.
pub(crate) fn assets_of(launch: &Launch, project: &Path) -> PathBuf {
    match fs::read_to_string(note_file(launch, project)) {
        Ok(noted) => noted.into(),
        Err(_) => usual_assets_of(project),
    }
}

/// Remembers where MSBuild puts the assets of `project`. `UseArtifactsOutput` and several other properties move them.
pub(crate) fn note_assets(launch: &Launch, project: &Path, assets: &Path) {
    let note = note_file(launch, project);
    // Errors are ignored: without the note, the project is only restored more often than it needs to be.
    if assets == usual_assets_of(project) {
        let _ = fs::remove_file(note);
    } else if let Some(folder) = note.parent()
        && fs::create_dir_all(folder).is_ok()
    {
        let _ = fs::write(&note, assets.to_string_lossy().as_bytes());
    }
}

/// Records that `project` was found up to date by a restore that began at `started`, by touching [`OUTCOME_FILE`].
///
/// A restore that finds nothing to do writes no file, so without this the project would seem out of date for ever. The
/// assets file is not touched, since builds and other tools react to its time.
pub(super) fn note_restore(launch: &Launch, project: &Path, started: SystemTime) {
    let outcome = assets_of(launch, project).with_file_name(OUTCOME_FILE);
    if modified(&outcome).is_some_and(|time| time < started)
        && let Ok(file) = File::options().write(true).open(outcome)
    {
        let _ = file.set_modified(started);
    }
}

/// When `project`, or a shared file in any folder above it, was last written.
fn last_change_of_inputs(project: &Path) -> Option<SystemTime> {
    let mut latest = modified(project);
    for folder in project.ancestors().skip(1) {
        for name in SHARED_INPUTS {
            latest = latest.max(modified(&folder.join(name)));
        }
    }
    latest
}

fn usual_assets_of(project: &Path) -> PathBuf {
    project.with_file_name("obj").join(ASSETS_FILE)
}

/// The file in our cache that holds the path of the project's assets, if they are not in the usual place.
fn note_file(launch: &Launch, project: &Path) -> PathBuf {
    launch.cache.join("csharp-assets").join(disk::hash_of_path(project))
}

/// When the assets were last written or found up to date. Returns `None` if there are none.
fn restored_at(assets: &Path) -> Option<SystemTime> {
    let written = modified(assets)?;
    match modified(&assets.with_file_name(OUTCOME_FILE)) {
        Some(confirmed) => Some(confirmed.max(written)),
        None => Some(written),
    }
}

/// Whether the last restore failed. One that cannot get a package still writes the assets, without that package.
fn has_failed(assets: &Path) -> bool {
    #[derive(Deserialize)]
    struct Outcome {
        success: bool,
    }

    let Ok(text) = fs::read(assets.with_file_name(OUTCOME_FILE)) else { return false };
    serde_json::from_slice(&text).is_ok_and(|outcome: Outcome| !outcome.success)
}

//! Brings a server up to date with the sources, and with what tools such as `dotnet restore` and CMake have written
//! since it started. Those tools write into folders such as `obj`, where the index does not look.

use std::path::PathBuf;

use parking_lot::Mutex;

use crate::catalog::Dialect;
use crate::dialect::roslyn;
use crate::disk::TrackedFile;
use crate::launch::Launch;
use crate::load::Reload;
use crate::restore::assets_of;
use crate::session::Session;

/// Tracks the files that one run has read and that the index does not see.
pub(super) struct ChangeTracker {
    assets: Mutex<Vec<ProjectAssets>>,
    /// A change to any of these files takes a restart.
    inputs: Mutex<Vec<TrackedFile>>,
}

/// A .NET project, and the file in which `dotnet restore` lists its packages.
struct ProjectAssets {
    project: PathBuf,
    file: TrackedFile,
}

/// Where a server stands after an attempt to bring it up to date.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freshness {
    /// It will answer for the files as they are on disk.
    Current,
    /// It is loading again, and has to be brought up to date once more after that.
    Reloading,
    /// Only a new run can take in what has changed.
    NeedsRestart,
}

impl ChangeTracker {
    /// Starts to track `inputs`, and the assets of the launch's projects.
    pub(super) fn new(launch: &Launch, inputs: Vec<TrackedFile>) -> Self {
        let mut assets = Vec::new();
        // The built-in server's loader watches all inputs of the projects, and the assets are among them.
        if launch.dialect() != Dialect::BuiltIn {
            for project in &launch.dotnet.projects {
                let file = TrackedFile::new(assets_of(launch, project));
                assets.push(ProjectAssets { project: project.clone(), file });
            }
        }
        Self { assets: Mutex::new(assets), inputs: Mutex::new(inputs) }
    }

    /// Tells the server of all that has changed, as far as it can be told. This blocks.
    pub(super) fn catch_up(&self, session: &Session) -> Freshness {
        if let Some(loader) = &session.loader {
            return if session.catch_up_built_in(loader) { Freshness::Current } else { Freshness::NeedsRestart };
        }
        if self.inputs.lock().iter_mut().any(TrackedFile::take_change) {
            return Freshness::NeedsRestart;
        }

        // Roslyn's log line for the end of a reload does not say which reload has ended, so only one may be under way.
        // This lock is held until we return, so that no other caller sets one off between our look at the state and our
        // own reload.
        let mut all_assets = self.assets.lock();
        let freshness = freshness_of(session);
        if freshness != Freshness::Current {
            return freshness;
        }

        let mut restored = Vec::new();
        for assets in all_assets.iter_mut() {
            if !assets.file.take_change() {
                continue;
            }
            // The assets file has been deleted, and a new run begins with `dotnet restore`.
            if assets.file.is_missing() {
                return Freshness::NeedsRestart;
            }
            restored.push(assets.project.clone());
        }
        if restored.is_empty() { catch_up_with_sources(session) } else { catch_up_with_restore(session, &restored) }
    }
}

fn catch_up_with_sources(session: &Session) -> Freshness {
    let revision_before = session.revision();
    if !session.catch_up() {
        return Freshness::NeedsRestart;
    }
    if session.launch.dialect() == Dialect::Roslyn {
        roslyn::forward_razor_changes(session.link(), revision_before);
    }
    freshness_of(session)
}

/// Makes the server see the new packages of the `restored` projects. Only Roslyn can do that without a restart.
fn catch_up_with_restore(session: &Session, restored: &[PathBuf]) -> Freshness {
    if session.launch.dialect() != Dialect::Roslyn {
        return Freshness::NeedsRestart;
    }
    // A restore may have cured what a warning is about, and no server takes a warning back.
    if !session.warnings().is_empty() {
        return Freshness::NeedsRestart;
    }
    roslyn::reload_projects(session.link(), restored);
    // The sources are still to be caught up with, even if the reload is over already.
    Freshness::Reloading
}

/// Where the server stands, as far as the reloads that we have set off decide that.
fn freshness_of(session: &Session) -> Freshness {
    match session.load.borrow().reload {
        Reload::NeverLogged | Reload::Settled => Freshness::Current,
        Reload::Awaited => Freshness::Reloading,
        Reload::Impossible => Freshness::NeedsRestart,
    }
}

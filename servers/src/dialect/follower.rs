//! Brings a server up to date with the sources, and with what `dotnet restore` has written since it
//! started. That lies in `obj`, where the index does not look.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::{DotnetProjects, Reload, dotnet, roslyn};
use crate::Session;
use crate::catalog::Dialect;

pub(crate) type Stamp = Option<(u64, SystemTime)>;

pub(crate) struct Follower {
    assets: Mutex<Vec<Assets>>,
}

struct Assets {
    project: PathBuf,
    file: PathBuf,
    stamp: Stamp,
}

pub(crate) enum Standing {
    Current,
    /// Catch up again once it has loaded.
    Reloading,
    NeedsRestart,
}

impl Follower {
    pub(crate) fn new(dotnet: &DotnetProjects) -> Self {
        let mut assets = Vec::new();
        for project in &dotnet.projects {
            let file = dotnet::assets_of(project);
            assets.push(Assets { project: project.clone(), stamp: stamp(&file), file });
        }
        Self { assets: Mutex::new(assets) }
    }

    /// Blocks.
    pub(crate) fn catch_up(&self, session: &Session) -> Standing {
        if let Some(loader) = &session.loader {
            return if session.catch_up_built_in(loader) { Standing::Current } else { Standing::NeedsRestart };
        }
        // The end of a reload does not say which one it is, so only one may be under way.
        let mut assets = self.assets.lock();
        if let standing @ (Standing::Reloading | Standing::NeedsRestart) = standing(session) {
            return standing;
        }
        let mut restored = Vec::new();
        for Assets { project, file, stamp: known } in assets.iter_mut() {
            let now = stamp(file);
            if now == *known {
                continue;
            }
            // A new start restores what has been deleted.
            if now.is_none() {
                return Standing::NeedsRestart;
            }
            *known = now;
            restored.push(project.clone());
        }
        if restored.is_empty() {
            return catch_up_with_sources(session);
        }
        // A restore may have cured what a warning is about, and no server takes a warning back.
        if session.launch.installed.spec.dialect != Dialect::Roslyn || !session.warnings().is_empty() {
            return Standing::NeedsRestart;
        }
        roslyn::reload_projects(session, &restored);
        // The sources are still to be caught up with, even if the reload is over already.
        Standing::Reloading
    }
}

fn catch_up_with_sources(session: &Session) -> Standing {
    let before = session.revision();
    if !session.catch_up() {
        return Standing::NeedsRestart;
    }
    if session.launch.installed.spec.dialect == Dialect::Roslyn {
        roslyn::forward_razor_changes(session, before);
    }
    standing(session)
}

fn standing(session: &Session) -> Standing {
    match session.load.borrow().reload {
        Reload::Inaudible | Reload::Settled => Standing::Current,
        Reload::Awaited => Standing::Reloading,
        Reload::Impossible => Standing::NeedsRestart,
    }
}

pub(crate) fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

//! Brings a server up to date with the sources, and with what tools such as `dotnet restore` and CMake have written
//! since it started. That lies in folders such as `obj`, where the index does not look.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;
use symbridge_cache::text::ContentHash;

use super::assets::assets_of;
use super::{Reload, roslyn};
use crate::catalog::Dialect;
use crate::{Launch, Session};

pub(crate) type Stamp = Option<(u64, SystemTime)>;

pub(crate) struct Follower {
    /// For each project, its assets.
    assets: Mutex<Vec<(PathBuf, Followed)>>,
    /// A change to any of these takes a new start.
    inputs: Mutex<Vec<Followed>>,
}

/// A file that the server has read. Tools often write such a file again as it was, which is no change.
pub(crate) struct Followed {
    file: PathBuf,
    stamp: Stamp,
    content: Option<ContentHash>,
}

pub(crate) enum Standing {
    Current,
    /// Catch up again once it has loaded.
    Reloading,
    NeedsRestart,
}

impl Follower {
    pub(crate) fn new(launch: &Launch, inputs: Vec<Followed>) -> Self {
        let mut assets = Vec::new();
        // The built-in server's loader follows all inputs of the projects, and these among them.
        if launch.installed.spec.dialect != Dialect::BuiltIn {
            for project in &launch.dotnet.projects {
                assets.push((project.clone(), Followed::new(assets_of(launch, project))));
            }
        }
        Self { assets: Mutex::new(assets), inputs: Mutex::new(inputs) }
    }

    /// Blocks.
    pub(crate) fn catch_up(&self, session: &Session) -> Standing {
        if let Some(loader) = &session.loader {
            return if session.catch_up_built_in(loader) { Standing::Current } else { Standing::NeedsRestart };
        }
        if self.inputs.lock().iter_mut().any(Followed::take_change) {
            return Standing::NeedsRestart;
        }
        // The end of a reload does not say which one it is, so only one may be under way.
        let mut assets = self.assets.lock();
        if let standing @ (Standing::Reloading | Standing::NeedsRestart) = standing(session) {
            return standing;
        }
        let mut restored = Vec::new();
        for (project, assets) in assets.iter_mut() {
            if !assets.take_change() {
                continue;
            }
            // A new start restores what has been deleted.
            if assets.content.is_none() {
                return Standing::NeedsRestart;
            }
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

impl Followed {
    pub(super) fn new(file: PathBuf) -> Self {
        let mut followed = Self { file, stamp: None, content: None };
        followed.take_change();
        followed
    }

    /// Whether it has been created, deleted or given other content since this was last asked.
    fn take_change(&mut self) -> bool {
        let now = stamp(&self.file);
        if now == self.stamp {
            return false;
        }
        self.stamp = now;
        let content = std::fs::read(&self.file).ok().map(|bytes| ContentHash::of(&bytes));
        std::mem::replace(&mut self.content, content) != content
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

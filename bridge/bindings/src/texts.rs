//! Leads between places in the present text of sources and the [`Place`]s that are stored.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Skeleton;
use symbridge_cache::text::RelPath;
use symbridge_servers::{BoundPlace, Location, Target, Utf16Offsets};
use symbridge_workspace::{Workspace, changed_meanwhile};

use crate::model::Place;
use crate::snapshot::Snapshot;

/// At most this many sources are kept in memory.
const MAX_TEXTS: usize = 4000;

/// Where a [`Place`] is now.
pub enum Located {
    /// It is at this offset of a source.
    InSource(Document, u32),
    Elsewhere(Location),
}

/// The sources of one snapshot that have been read. Its methods block.
pub(crate) struct Texts {
    pub(crate) snapshot: Arc<Snapshot>,
    read: Mutex<FxHashMap<RelPath, Arc<Text>>>,
}

pub(crate) struct Text {
    pub(crate) document: Document,
    pub(crate) offsets: Utf16Offsets,
    skeleton: Skeleton,
}

impl Texts {
    pub(crate) fn new(snapshot: Arc<Snapshot>) -> Self {
        Self { snapshot, read: Mutex::default() }
    }

    /// It fails if the file is not what the snapshot has.
    pub(crate) fn get(&self, workspace: &Workspace, path: &RelPath) -> Result<Arc<Text>> {
        if let Some(known) = self.read.lock().get(path) {
            return Ok(known.clone());
        }
        let document = workspace.read(path)?;
        if Some(document.source.hash()) != self.snapshot.content_of(path) {
            return Err(changed_meanwhile(path));
        }
        let skeleton = Skeleton::of(document.grammar, &document.source, &document.outline);
        let text = Arc::new(Text { offsets: Utf16Offsets::new(document.source.text()), skeleton, document });

        let mut read = self.read.lock();
        if read.len() == MAX_TEXTS {
            read.clear();
        }
        read.insert(path.clone(), text.clone());
        Ok(text)
    }

    /// The stored form of a place that the server has named. It is `None` if the file cannot be read as the server did.
    pub(crate) fn place_of(&self, workspace: &Workspace, bound: &BoundPlace) -> Option<Place> {
        let path = match &bound.location.target {
            Target::File(path) if !self.snapshot.ids_of(path).is_empty() => path,
            _ => return Some(Place::Elsewhere(bound.location.clone())),
        };
        let text = self.get(workspace, path).ok().filter(|text| text.is_read_as_by_server())?;
        Some(text.place_at(text.offsets.to_bytes(bound.offset)))
    }

    pub(crate) fn locate(&self, workspace: &Workspace, place: &Place) -> Result<Located> {
        match place {
            Place::InSkeleton { path, position } => {
                let text = self.get(workspace, path)?;
                let offset = text.skeleton.offset_of(*position).ok_or_else(|| changed_meanwhile(path))?;
                Ok(Located::InSource(text.document.clone(), offset))
            }
            Place::AtOffset { path, offset } => {
                Ok(Located::InSource(self.get(workspace, path)?.document.clone(), *offset))
            }
            Place::Elsewhere(location) => Ok(Located::Elsewhere(location.clone())),
        }
    }
}

impl Text {
    pub(crate) fn place_at(&self, offset: u32) -> Place {
        let path = self.document.path.clone();
        match self.skeleton.position_of(offset) {
            Some(position) => Place::InSkeleton { path, position },
            None => Place::AtOffset { path, offset },
        }
    }

    /// If its encoding is not known, the compiler may count other characters in it than we do.
    pub(crate) fn is_read_as_by_server(&self) -> bool {
        self.document.source.is_encoding_known()
    }
}

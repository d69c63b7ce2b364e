//! The values that are stored. None holds an absolute path, or an offset into another file.

use serde::{Deserialize, Serialize};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_servers::{Location, Target};

/// Raise this with any change to the stored types, or to how a skeleton's positions are counted. It is part of every
/// context, so entries of other versions are never read.
pub(crate) const VERSION: u32 = 1;

/// Where a symbol is declared, which is also its identity. An edit of a body elsewhere does not move it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// It is at this position of a source's skeleton.
    InSkeleton { path: RelPath, position: u32 },
    /// It is at this offset, which holds only for the file's present text. That is all there is for a place in a body or
    /// a comment.
    AtOffset { path: RelPath, offset: u32 },
    /// It is in a library, in generated code, or in a file that is not indexed.
    Elsewhere(Location),
}

impl Place {
    /// The indexed source that it is in.
    pub(crate) fn source(&self) -> Option<&RelPath> {
        match self {
            Self::InSkeleton { path, .. } | Self::AtOffset { path, .. } => Some(path),
            Self::Elsewhere(_) => None,
        }
    }

    pub(crate) fn is_in_library(&self) -> bool {
        matches!(self, Self::Elsewhere(Location { target: Target::Virtual(uri), .. }) if uri.starts_with("metadata:"))
    }

    /// What stands for it in a [`Label`]. Two places may have the same digest.
    pub(crate) fn digest(&self) -> u32 {
        u128::from_le_bytes(ContentHash::of_value(self).0) as u32
    }
}

/// The digests of the symbols that a file uses without their names. The index finds the files with the other uses.
pub(crate) type Label = Vec<u32>;

/// The bindings of one file, as one project compiles it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct FilePart {
    /// Each lists where the symbols are declared that a word stands for. It is empty for a word that is not code.
    pub(crate) meanings: Vec<Vec<Place>>,
    /// Each word that the compiler could bind, in order.
    pub(crate) names: Vec<Bound>,
    /// The uses at which the code does not hold the symbol's name, in order.
    pub(crate) unnamed: Vec<Bound>,
}

/// A place in a file, with a position in [`FilePart::meanings`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Bound {
    pub(crate) offset: u32,
    pub(crate) meaning: usize,
}

impl FilePart {
    /// The meaning of the word that begins at `offset`.
    pub(crate) fn meaning_at(&self, offset: u32) -> Option<&[Place]> {
        let found = self.names.binary_search_by_key(&offset, |name| name.offset).ok()?;
        Some(self.meanings.get(self.names[found].meaning)?)
    }

    pub(crate) fn label(&self) -> Label {
        let used = self.unnamed.iter().filter_map(|bound| self.meanings.get(bound.meaning));
        let mut digests: Label = used.flatten().map(Place::digest).collect();
        digests.sort_unstable();
        digests.dedup();
        digests
    }
}

/// What is true of a project as a whole.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ProjectPart {
    /// Each pair has a symbol, and one that it derives from, overrides or implements.
    pub(crate) bases: Vec<(Place, Place)>,
    /// Each pair has a symbol, and a place in generated or unindexed code that uses it.
    pub(crate) uses: Vec<(Place, Place)>,
}

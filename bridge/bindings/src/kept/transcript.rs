//! The answers that a server has given in questions about one symbol, as they are stored.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_servers::{Location, Relation, Relative, Target};

use crate::model::Place;

/// A path, and an offset in that file.
pub(super) type Spot = (RelPath, u32);

/// Each answer stands under the spot that the server was asked about. `None` says that it has no such request.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Transcript {
    pub(super) references: FxHashMap<Spot, Vec<Location>>,
    pub(super) implementations: FxHashMap<Spot, Option<Vec<Location>>>,
    pub(super) relatives: FxHashMap<(Relation, Spot), Option<Vec<Relative>>>,
    /// None of the places is `InSkeleton`.
    pub(super) definitions: FxHashMap<Spot, Vec<Place>>,
    /// The names of the symbols whose references, implementations or relatives are here.
    pub(super) names: FxHashSet<String>,
}

/// A transcript, with the conditions in which it was made besides the sources' skeletons.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) surroundings: ContentHash,
    /// The key of the part that says what each source held.
    pub(super) contents: ContentHash,
    pub(super) transcript: Transcript,
}

impl Transcript {
    /// The files in which it has a position.
    pub(super) fn files(&self) -> FxHashSet<&RelPath> {
        let mut files = FxHashSet::default();
        let mut locations = Vec::new();
        for ((path, _), found) in &self.references {
            files.insert(path);
            locations.extend(found);
        }
        for ((path, _), found) in &self.implementations {
            files.insert(path);
            locations.extend(found.iter().flatten());
        }
        for ((_, (path, _)), found) in &self.relatives {
            files.insert(path);
            for relative in found.iter().flatten() {
                locations.push(&relative.declaration);
                locations.extend(&relative.calls);
            }
        }
        for ((path, _), places) in &self.definitions {
            files.insert(path);
            files.extend(places.iter().filter_map(Place::source));
        }

        for location in locations {
            if let Target::File(path) = &location.target {
                files.insert(path);
            }
        }
        files
    }

    /// Adds the answers of `newer`, which replace any to the same requests.
    pub(super) fn extend(&mut self, newer: Self) {
        self.references.extend(newer.references);
        self.implementations.extend(newer.implementations);
        self.relatives.extend(newer.relatives);
        self.definitions.extend(newer.definitions);
        self.names.extend(newer.names);
    }
}

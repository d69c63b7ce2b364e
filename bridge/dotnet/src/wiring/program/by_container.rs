//! This index finds the declarations of one name that a place may see, without going through them all.

use rustc_hash::FxHashMap;

/// Up to this many declarations are all returned, since checking each is faster than listing the containers.
const FEW: usize = 16;

/// Declarations of one name, each with its container: the dotted name of the namespaces and types around it.
pub(super) struct ByContainer<T> {
    all: Vec<T>,
    /// For each container, the positions in `all`.
    positions: FxHashMap<String, Vec<usize>>,
}

impl<T> Default for ByContainer<T> {
    fn default() -> Self {
        Self { all: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<T: Copy> ByContainer<T> {
    pub(super) fn add(&mut self, container: String, declaration: T) {
        self.positions.entry(container).or_default().push(self.all.len());
        self.all.push(declaration);
    }

    /// Returns the declarations in `containers`, in the order in which they were added. It may return others too, so
    /// the caller has to check each.
    pub(super) fn candidates(&self, containers: impl FnOnce() -> Vec<String>) -> Vec<T> {
        if self.all.len() <= FEW {
            return self.all.clone();
        }
        let mut wanted: Vec<usize> = Vec::new();
        for container in containers() {
            if let Some(positions) = self.positions.get(&container) {
                wanted.extend(positions);
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        wanted.into_iter().map(|position| self.all[position]).collect()
    }
}

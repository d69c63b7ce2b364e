//! Finds the declarations of one name that a place may see, without going through them all.

use rustc_hash::FxHashMap;

/// Up to this many are checked faster than they are looked up.
const FEW: usize = 16;

/// Declarations of one name, each with the namespaces and types around it.
pub(super) struct Namesakes<T> {
    all: Vec<T>,
    /// Places in `all`.
    by_container: FxHashMap<String, Vec<usize>>,
}

impl<T> Default for Namesakes<T> {
    fn default() -> Self {
        Self { all: Vec::new(), by_container: FxHashMap::default() }
    }
}

impl<T: Copy> Namesakes<T> {
    pub(super) fn add(&mut self, container: String, declaration: T) {
        self.by_container.entry(container).or_default().push(self.all.len());
        self.all.push(declaration);
    }

    /// At least those in `containers`, in the order in which they were added.
    pub(super) fn candidates(&self, containers: impl FnOnce() -> Vec<String>) -> Vec<T> {
        if self.all.len() <= FEW {
            return self.all.clone();
        }
        let mut places: Vec<usize> =
            containers().iter().filter_map(|it| self.by_container.get(it)).flatten().copied().collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|at| self.all[at]).collect()
    }
}

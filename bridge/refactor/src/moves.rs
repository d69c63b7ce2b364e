//! This module says where paths go when files and folders move.

use symbridge_cache::text::RelPath;

/// The files and folders that move together, each with its new path.
pub(crate) struct Moves(pub(crate) Vec<(RelPath, RelPath)>);

impl Moves {
    /// Returns where `path` is afterwards. That is `path` itself if it stays.
    pub(crate) fn after(&self, path: &RelPath) -> RelPath {
        for (from, to) in &self.0 {
            if let Some(rest) = path.below(from) {
                return to.resolve(rest.as_str());
            }
        }
        path.clone()
    }

    pub(crate) fn includes(&self, path: &RelPath) -> bool {
        self.0.iter().any(|(from, _)| from.holds(path))
    }
}

/// Returns the way from `folder` to `path`, such as `../cart/total.ts`. It is empty if they are the same.
pub(crate) fn way_between(folder: &RelPath, path: &RelPath) -> String {
    let from = segments(folder);
    let to = segments(path);
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let mut parts = vec![".."; from.len() - shared];
    parts.extend(&to[shared..]);
    parts.join("/")
}

/// Returns the names in `path`. The root has none.
pub(crate) fn segments(path: &RelPath) -> Vec<&str> {
    path.as_str().split('/').filter(|name| !name.is_empty()).collect()
}

/// Returns `src/cart` for `src/cart.py`.
pub(crate) fn without_extension(path: &RelPath) -> RelPath {
    path.parent().child(path.stem())
}

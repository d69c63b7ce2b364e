//! This module reads a path as a call gives it.

use std::path::{Path, PathBuf};

use symbridge_cache::text::RelPath;

/// Returns `typed` itself if it is absolute, and else follows it from `root`, with either kind of slash.
pub fn absolute(root: &Path, typed: &str) -> PathBuf {
    if Path::new(typed).is_absolute() { typed.into() } else { RelPath::parse(typed).under(root) }
}

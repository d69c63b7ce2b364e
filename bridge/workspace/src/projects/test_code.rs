//! This module says which files are test code, by their projects and their paths together.

use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::text::RelPath;

use super::graph::Projects;

impl Projects {
    /// Whether the file at `path` is a test or serves tests. A .NET project that holds it and says whether
    /// it is a test project decides. Otherwise the path does.
    pub fn is_test_code(&self, path: &RelPath) -> bool {
        match self.holding(path).iter().find_map(|&project| self.all[project].is_test) {
            Some(is_test) => is_test,
            None => is_test_path(path),
        }
    }
}

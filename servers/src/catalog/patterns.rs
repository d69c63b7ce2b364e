//! Matches file names against a list of glob patterns from the catalogue.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::Deserialize;

/// Patterns for file names, such as `tsconfig*.json`. They ignore ASCII case. Clones are cheap.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct FilePatterns {
    globs: Arc<[Glob]>,
    /// Compiled on first use, since every start reads the whole catalogue and few languages are ever asked about.
    compiled: Arc<OnceLock<GlobSet>>,
}

impl FilePatterns {
    pub(crate) fn matches(&self, file_name: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| self.compile());
        compiled.is_match(file_name.to_ascii_lowercase())
    }

    fn compile(&self) -> GlobSet {
        let mut builder = GlobSetBuilder::new();
        for glob in self.globs.iter() {
            builder.add(glob.clone());
        }
        builder.build().expect("the built-in catalogue's patterns are valid")
    }
}

impl TryFrom<Vec<String>> for FilePatterns {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        // With both sides in lower case, globset matches most patterns without a regular expression.
        let mut globs = Vec::new();
        for pattern in patterns {
            globs.push(Glob::new(&pattern.to_ascii_lowercase())?);
        }
        Ok(Self { globs: globs.into(), compiled: Arc::default() })
    }
}

//! The source files of a repository that is measured.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{Encoding, MAX_SOURCE_BYTES, ReadError, RelPath, Source};

pub(crate) struct Corpus {
    pub(crate) name: String,
    pub(crate) root: PathBuf,
    /// Those that a grammar can parse, in path order.
    pub(crate) files: Vec<SourceFile>,
}

pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    pub(crate) relative: RelPath,
    pub(crate) grammar: Grammar,
    pub(crate) size: u64,
}

impl Corpus {
    /// The files that no ignore rule hides: what an index covers.
    pub(crate) fn visible(root: &Path) -> Result<Self> {
        Self::walk(root, true)
    }

    pub(crate) fn whole(root: &Path) -> Result<Self> {
        Self::walk(root, false)
    }

    fn walk(root: &Path, obeys_ignore_rules: bool) -> Result<Self> {
        let root = std::path::absolute(root)?;
        let mut files = Vec::new();
        let mut walk = ignore::WalkBuilder::new(&root);
        for entry in walk.standard_filters(obeys_ignore_rules).sort_by_file_name(Ord::cmp).build() {
            let entry = entry?;
            let relative = RelPath::between(&root, entry.path()).context("a walked file is outside its root")?;
            let Some(grammar) = Grammar::for_path(&relative).filter(|it| it.can_parse()) else { continue };
            let metadata = entry.metadata()?;
            if metadata.is_file() {
                files.push(SourceFile { path: entry.into_path(), relative, grammar, size: metadata.len() });
            }
        }
        let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, root, files })
    }

    /// The size of the files that are small enough to be parsed.
    pub(crate) fn megabytes(&self) -> f64 {
        self.files.iter().map(|file| file.size).filter(|&size| size <= MAX_SOURCE_BYTES).sum::<u64>() as f64 / 1e6
    }
}

impl SourceFile {
    pub(crate) fn read(&self) -> Result<Source, ReadError> {
        Source::read(&self.path, Encoding::default())
    }
}

pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in ignore::WalkBuilder::new(from).standard_filters(false).build() {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.path().is_dir() {
            std::fs::create_dir_all(target)?
        } else {
            std::fs::copy(entry.path(), target).map(drop)?
        }
    }
    Ok(())
}

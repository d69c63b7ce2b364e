//! This file says what the Go package in a folder is called, and by which path it is imported.

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::Draft;
use symbridge_edit::imports::{Imported, ImportedName};

/// The name of a package of tests that stand outside the package which they test ends with this.
const TEST_ENDING: &str = "_test";

#[derive(Clone, PartialEq)]
pub(super) struct Package {
    pub(super) folder: RelPath,
    pub(super) name: String,
    pub(super) import_path: String,
}

impl Package {
    /// Returns the package of the file at `path`. A file that does not exist joins the package of its folder, or begins
    /// one that is named after the folder. `sources` are all Go files.
    pub(super) fn of_file(draft: &Draft, sources: &BTreeSet<RelPath>, path: &RelPath) -> Result<Self> {
        let folder = path.parent();
        let name_in = |path: &RelPath| {
            let source = draft.peek(path)?;
            Some(package_clause(source.text())?.of(source.text()).to_owned())
        };
        let mut neighbours = sources.iter().filter(|other| other.parent() == folder).filter_map(name_in);
        let name = name_in(path).or_else(|| neighbours.find(|name| !name.ends_with(TEST_ENDING)));
        let name = name.unwrap_or_else(|| folder.file_name().to_lowercase().replace(|c| !is_word_char(c), ""));

        let Some(import_path) = import_path(draft, &folder) else {
            return Err(
                Code::Refused.error(format!("{path} is in no Go module, so no import could name it. Add a go.mod"))
            );
        };
        Ok(Self { folder, name, import_path })
    }

    pub(super) fn is_external_test(&self) -> bool {
        self.name.ends_with(TEST_ENDING)
    }

    /// Returns the name by which a file with `import` uses this package, if that import is of this package.
    pub(super) fn local_name<'a>(&'a self, import: &'a ImportedName) -> Option<&'a str> {
        if import.module != self.import_path || import.what != Imported::Module || self.is_external_test() {
            return None;
        }
        Some(import.alias.as_deref().unwrap_or(&self.name))
    }

    /// Returns its import. That spells out the name if the path does not show it.
    pub(super) fn import(&self) -> ImportedName {
        let mut import = ImportedName::new(&self.import_path, Imported::Module);
        if import.local_name(Refactorer::Go) != Some(&self.name) {
            import.alias = Some(self.name.clone());
        }
        import
    }
}

/// Returns the place of the name in the line `package cart`.
pub(super) fn package_clause(text: &str) -> Option<Span> {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if let Some(rest) = line.strip_prefix("package ") {
            let start = offset + line.len() - rest.trim_start().len();
            let length = rest.trim_start().find(|c| !is_word_char(c)).unwrap_or(rest.trim().len());
            return Some(Span::new(start, start + length));
        }
        offset += line.len();
    }
    None
}

/// Returns the path by which the package in `folder` is imported, going by the nearest `go.mod`.
pub(super) fn import_path(draft: &Draft, folder: &RelPath) -> Option<String> {
    let (manifest, root) = folder.ancestors().find_map(|root| Some((draft.peek(&root.child("go.mod"))?, root)))?;
    let line = manifest.text().lines().find_map(|line| line.trim_start().strip_prefix("module"))?;
    let module = line.split_whitespace().next()?.trim_matches('"');
    let rest = folder.below(&root)?;
    Some(if rest.is_root() { module.to_owned() } else { format!("{module}/{rest}") })
}

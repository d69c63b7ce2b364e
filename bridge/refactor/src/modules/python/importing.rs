//! This file finds the imports that could give a file a name which it lacks.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_edit::imports::{self, Imported, ImportedName};
use symbridge_edit::{Draft, Parsed};

use super::packages::{Packages, module_of};
use crate::modules::shared::{holds_any, sources_of};

const MAX_WAYS: usize = 5;

/// Returns the imports of the project's declarations called `name`, and those by which other files get that name from a
/// library.
pub(crate) fn ways_to_import(draft: &Draft, importer: &Parsed, name: &str) -> Vec<ImportedName> {
    let own_path = &importer.document.path;
    let sources = sources_of(draft, Refactorer::Python);
    let packages = Packages::of(&sources);
    let prefers_relative = imports::all(importer).iter().any(|placed| placed.name.module.starts_with('.'));

    let mut ways = Vec::new();
    for path in sources.iter().filter(|path| *path != own_path && holds_any(draft, path, &[name])) {
        let Ok(file) = draft.workspace().read(path).and_then(Parsed::of) else { continue };
        let outline = &file.document.outline;
        let is_in_reach = is_test_path(own_path) || !is_test_path(path);
        let mut found = Vec::new();
        if is_in_reach && outline.children(None).any(|id| &*outline.symbols[id].name == name) {
            found.push(ImportedName::named(packages.name(own_path, &module_of(path), prefers_relative, None), name));
        }
        for import in imports::all(&file).into_iter().map(|placed| placed.name) {
            let is_of_library = packages.resolve(path, &import.module).is_none();
            if import.local_name(Refactorer::Python) == Some(name) && (is_of_library || import.what == Imported::Module)
            {
                found.push(import);
            }
        }

        found.retain(|import| !ways.contains(import));
        found.dedup();
        ways.extend(found);
        if ways.len() >= MAX_WAYS {
            break;
        }
    }
    ways
}

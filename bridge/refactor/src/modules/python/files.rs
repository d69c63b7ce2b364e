//! This file rewrites the imports and the dotted names that lead to or from Python files that move.

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::words::find_whole;
use symbridge_cache::text::{RelPath, Replacement, Span, any_holds};
use symbridge_edit::imports::{self, Imported, ImportedName};
use symbridge_edit::{Draft, Obstacle, Obstacles, Parsed};

use super::packages::{PACKAGE_FILE, Packages, missing_package_files, module_of};
use crate::modules::shared::{holds_any, sources_of};
use crate::moves::Moves;
use crate::names::free_names;

/// The files in which entry points and settings name modules.
const SETTINGS_FILES: &[&str] = &["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "mypy.ini"];

struct Mover<'a> {
    files: &'a Moves,
    /// The same moves, as those of modules.
    modules: Moves,
    before: Packages,
    after: Packages,
    /// The old and the new dotted name of each module that moves, with the names that it declares.
    renamed: Vec<(String, String, Vec<String>)>,
}

pub(crate) fn follow_files(draft: &mut Draft, moves: &Moves, obstacles: &mut Obstacles) -> Result<()> {
    let sources = sources_of(draft, Refactorer::Python);
    if !sources.iter().any(|path| moves.includes(path)) {
        return Ok(());
    }
    check_packages_stay_whole(moves, &sources)?;
    let mover = Mover::new(draft, moves, &sources)?;
    let old_names: Vec<&str> = mover.modules.0.iter().map(|(old, _)| old.file_name()).collect();
    for path in &sources {
        if !moves.includes(path) && !holds_any(draft, path, &old_names) {
            continue;
        }
        let document = draft.document(path)?;
        match Parsed::of(document.clone()) {
            Ok(file) => mover.rewrite(draft, &file)?,
            Err(_) => {
                let places = old_names.iter().flat_map(|name| find_whole(document.source.text(), name, &[]));
                for offset in places.filter(|&offset| any_holds(&document.outline.imports, offset as u32)) {
                    obstacles.add(Obstacle::UnreadableFile, &document, offset as u32);
                }
            }
        }
    }
    for path in draft.paths(|path| SETTINGS_FILES.contains(&path.file_name())) {
        let Some(source) = draft.peek(&path) else { continue };
        draft.replace(&path, &mover.dotted_names_in_text(source.text(), |_| true))?;
    }
    Ok(())
}

/// Fails if an `__init__.py` would leave the other modules of its package behind. Its name is theirs too.
fn check_packages_stay_whole(moves: &Moves, sources: &BTreeSet<RelPath>) -> Result<()> {
    for (from, _) in moves.0.iter().filter(|(from, _)| from.file_name() == PACKAGE_FILE) {
        let package = from.parent();
        if sources.iter().any(|path| package.holds(path) && !moves.includes(path)) {
            let problem = format!("{from} stands for its whole package");
            return Err(Code::Refused.error(format!("{problem}. Move the folder, or use refactor with move_symbol")));
        }
    }
    Ok(())
}

impl<'a> Mover<'a> {
    /// This also makes the package files that new folders need.
    fn new(draft: &mut Draft, files: &'a Moves, sources: &BTreeSet<RelPath>) -> Result<Self> {
        let before = Packages::of(sources);
        let mut sources_after: BTreeSet<RelPath> = sources.iter().map(|path| files.after(path)).collect();
        let mut modules = Vec::new();
        for (from, to) in &files.0 {
            let is_file = sources.contains(from);
            modules.push(if is_file { (module_of(from), module_of(to)) } else { (from.clone(), to.clone()) });
            for package_file in missing_package_files(&before, &to.parent(), before.is_package(&from.parent())) {
                if sources_after.insert(package_file.clone()) {
                    draft.create(&package_file, "")?;
                }
            }
        }

        let after = Packages::of(&sources_after);
        let mut renamed = Vec::new();
        for ((old, new), (from, _)) in modules.iter().zip(&files.0) {
            let mut declared: Vec<String> =
                sources.iter().filter(|it| it.parent() == *from).map(|it| it.stem().to_owned()).collect();
            if sources.contains(from) {
                let outline = draft.document(from)?.outline;
                declared.extend(outline.children(None).map(|id| outline.symbols[id].name.to_string()));
            }
            renamed.push((before.name(from, old, false, None), after.name(from, new, false, None), declared));
        }
        Ok(Self { files, modules: Moves(modules), before, after, renamed })
    }

    fn rewrite(&self, draft: &mut Draft, file: &Parsed) -> Result<()> {
        let path = &file.document.path;
        let outline = &file.document.outline;
        let present = imports::all(file);
        let mut edits = self.dotted_names_in_text(file.source(), |offset| {
            any_holds(&outline.prose, offset) && !any_holds(&outline.comments, offset)
        });

        let mut replaced = Vec::new();
        for placed in &present {
            let old = &placed.name;
            let Some(module) = self.before.resolve(path, &old.module) else { continue };
            let current = ImportedName { module: self.name_after(path, &module, &old.module), ..old.clone() };
            if current.module != old.module {
                let statement = file.node_at(placed.statement).and_then(|statement| statement.field("module_name"));
                let span = statement
                    .map_or(Span { end: placed.item.start + old.module.len() as u32, ..placed.item }, NodeExt::span);
                edits.push(Replacement::new(span, &current.module));
            }
            replaced.extend(self.submodule_import(path, &module, old).map(|new| (current, new)));
        }
        let mut gained = Vec::new();
        edits.extend(self.dotted_names_in_code(file, &present, &mut gained));

        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by_key(|edit| edit.span);
        draft.replace(path, &edits)?;
        for (old, new) in replaced {
            imports::replace(draft, path, &old, &new)?;
        }
        for name in gained {
            imports::add(draft, path, &name, "")?;
        }
        Ok(())
    }

    /// Returns how the file at `importer` has to name `module` after the move. It is `written` if that still holds.
    fn name_after(&self, importer: &RelPath, module: &RelPath, written: &str) -> String {
        let new_importer = self.files.after(importer);
        let new = self.modules.after(module);
        if self.after.resolve(&new_importer, written).as_ref() == Some(&new) {
            return written.to_owned();
        }
        self.after.name_like(&new_importer, &new, written, module)
    }

    /// Returns what takes the place of `from shop import cart`, if `cart` is a module that leaves `package`.
    fn submodule_import(&self, importer: &RelPath, package: &RelPath, old: &ImportedName) -> Option<ImportedName> {
        let Imported::Name(name) = &old.what else { return None };
        let new = self.modules.after(&package.child(name));
        if !self.before.has(&package.child(name)) || new == self.modules.after(package).child(name) {
            return None;
        }
        // The file's code goes on using the name that it has had.
        let local = old.alias.as_ref().unwrap_or(name);
        let alias = if local == new.file_name() { None } else { Some(local.clone()) };
        let dotted = self.after.name_like(&self.files.after(importer), &new, &old.module, package);
        let parent = &dotted[..dotted.len() - new.file_name().len()];
        let import = match parent.strip_suffix('.').filter(|parent| !parent.trim_matches('.').is_empty()) {
            Some(parent) => ImportedName::named(parent, new.file_name()),
            None if parent.is_empty() => ImportedName::new(dotted.clone(), Imported::Module),
            None => ImportedName::named(parent, new.file_name()),
        };
        Some(ImportedName { alias, ..import })
    }

    /// Returns the edits to code such as `shop.cart.total()`, which follows `import shop.cart` or `import shop`.
    /// `gained` gets the imports that the new names need.
    fn dotted_names_in_code(
        &self,
        file: &Parsed,
        present: &[imports::Placed],
        gained: &mut Vec<ImportedName>,
    ) -> Vec<Replacement> {
        let path = &file.document.path;
        let mut whole_imports: Vec<&str> = Vec::new();
        for placed in present.iter().filter(|it| it.name.what == Imported::Module && it.name.alias.is_none()) {
            whole_imports.push(&placed.name.module);
        }

        let mut edits = Vec::new();
        for used in free_names(file) {
            let first = used.of(file.source());
            if !whole_imports.iter().any(|import| import.split('.').next() == Some(first)) {
                continue;
            }
            let rest = &file.source()[used.start as usize..];
            let chain = rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').next().unwrap_or_default();
            // The shortest start of the chain that is a module which moves.
            let starts = chain.match_indices('.').map(|(end, _)| &chain[..end]).chain([chain]);
            let moved = starts
                .filter_map(|start| Some((start, self.before.resolve(path, start)?)))
                .find(|(_, it)| self.modules.includes(it));
            let Some((written, module)) = moved else { continue };

            let new = self.name_after(path, &module, written);
            if !whole_imports.iter().any(|import| format!("{import}.").starts_with(&format!("{written}."))) {
                gained.push(ImportedName::new(&new, Imported::Module));
            }
            edits.push(Replacement::new(Span { end: used.start + written.len() as u32, ..used }, new));
        }
        edits
    }

    /// Returns the edits to the names such as `"shop.cart.total"` or `shop.cart:main` that begin where `is_wanted`.
    fn dotted_names_in_text(&self, text: &str, is_wanted: impl Fn(u32) -> bool) -> Vec<Replacement> {
        let mut edits = Vec::new();
        for (old, new, declared) in self.renamed.iter().filter(|(old, new, _)| old != new) {
            for offset in find_whole(text, old, &['-', '/']) {
                // One word alone, as in `cart.json`, is a module only if one of its own names follows.
                let after = text[offset + old.len()..].strip_prefix(['.', ':']).unwrap_or_default();
                let member = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                let is_module = old.contains('.') || declared.iter().any(|name| name == member);
                if is_module && !text[..offset].ends_with('.') && is_wanted(offset as u32) {
                    edits.push(Replacement::new(Span::new(offset, offset + old.len()), new));
                }
            }
        }
        edits
    }
}

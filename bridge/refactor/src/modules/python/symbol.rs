//! This file rewrites the imports around a declaration that moves from one Python module to another.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{RelPath, Replacement, Span, any_holds};
use symbridge_edit::imports::{self, Imported, ImportedName, Placed};
use symbridge_edit::lists::List;
use symbridge_edit::{Draft, Obstacle, Obstacles, Parsed};

use super::late_imports::{import_in_functions, is_only_for_checker};
use super::packages::{Packages, missing_package_files, module_of};
use crate::modules::shared::{Arrival, Division, SymbolMove, holds_any, sources_of, top_statement};
use crate::names::{free_names, member_after};

struct Mover<'a> {
    moved: &'a SymbolMove,
    packages: Packages,
    old_module: RelPath,
    new_module: RelPath,
    /// Whether the old file names its neighbours with leading dots.
    prefers_relative: bool,
    /// Whether `from old import *` has given the symbol.
    is_public: bool,
}

pub(crate) fn follow_symbol(draft: &mut Draft, moved: &SymbolMove, obstacles: &mut Obstacles) -> Result<Arrival> {
    let mut sources = sources_of(draft, Refactorer::Python);
    for package_file in missing_package_files(&Packages::of(&sources), &moved.to.parent(), false) {
        if package_file != moved.to {
            draft.create(&package_file, "")?;
        }
        sources.insert(package_file);
    }
    let users = sources.clone();
    sources.insert(moved.to.clone());

    let division = moved.divide(draft)?;
    let listed = public_names(&division.file);
    let entry =
        listed.as_ref().and_then(|list| list.items.iter().position(|it| words(it.of(list.text)).eq([&*moved.name])));
    let mover = Mover {
        moved,
        packages: Packages::of(&sources),
        old_module: module_of(&moved.from),
        new_module: module_of(&moved.to),
        prefers_relative: imports::all(&division.file).iter().any(|placed| placed.name.module.starts_with('.')),
        is_public: if listed.is_some() { entry.is_some() } else { !moved.name.starts_with('_') },
    };

    let mut arrival = Arrival::default();
    let needed_from_old_file = mover.gather_needs(&division, &mut arrival);
    // A package's own file offers its names to the world, so it keeps offering this one.
    let is_package_api = moved.from.stem() == "__init__" && mover.is_public;
    let mut edits = mover.rebased_inner_imports(&division);
    let old_name = mover.packages.name(&moved.to, &mover.old_module, mover.prefers_relative, None);
    if division.rest_uses(&moved.name) || is_package_api {
        arrival.old_file_gains.push(mover.import_in(&moved.from));
        edits.extend(import_around_cycle(&division, &needed_from_old_file, &old_name, &mut arrival, obstacles));
    } else {
        arrival.imports.extend(needed_from_old_file.iter().map(|name| ImportedName::named(&old_name, name)));
    }
    note_globals(&division, &moved.name, &needed_from_old_file, obstacles);

    if let (Some(list), Some(position)) = (&listed, entry)
        && arrival.old_file_gains.is_empty()
    {
        edits.push(list.remove(position));
    }
    draft.replace(&moved.from, &edits)?;

    let hints = [&moved.name, "import *"];
    for path in users.iter().filter(|path| **path != moved.from) {
        if holds_any(draft, path, &hints) {
            mover.redirect(draft, path, !arrival.old_file_gains.is_empty(), obstacles)?;
        }
    }
    Ok(arrival)
}

/// Returns the list that the file assigns to `__all__`.
fn public_names(file: &Parsed) -> Option<List<'_>> {
    let statement = file.root().items().into_iter().find(|&node| file.text(node).starts_with("__all__"))?;
    let assignment = if statement.kind() == "assignment" { statement } else { *statement.items().first()? };
    let items = assignment.field("right")?.items().into_iter().map(NodeExt::span).collect();
    Some(List { text: file.source(), items, start: 0 })
}

/// Gives the moved code the names that it `needs` from the old `module`, which imports the new one in turn. Returns the
/// edits to that code.
fn import_around_cycle(
    division: &Division,
    needs: &[&str],
    module: &str,
    arrival: &mut Arrival,
    obstacles: &mut Obstacles,
) -> Vec<Replacement> {
    let file = &division.file;
    let uses = division.moved_uses.iter().filter(|used| needs.contains(&used.of(file.source())));
    let (for_checker, in_code): (Vec<Span>, Vec<Span>) = uses.partition(|&&used| is_only_for_checker(file, used));
    let edits = match import_in_functions(file, &in_code, module) {
        Ok(edits) => edits,
        Err(early_uses) => {
            early_uses.iter().for_each(|used| obstacles.add(Obstacle::ImportCycle, &file.document, used.start));
            arrival.imports.extend(needs.iter().map(|name| ImportedName::named(module, name)));
            return Vec::new();
        }
    };

    let types = BTreeSet::from_iter(for_checker.iter().map(|used| used.of(file.source())));
    if !types.is_empty() {
        if arrival.preface.is_empty() {
            arrival.preface = "if TYPE_CHECKING:".to_owned();
            arrival.imports.push(ImportedName::named("typing", "TYPE_CHECKING"));
        }
        arrival.preface += &format!("\n    from {module} import {}", Vec::from_iter(types).join(", "));
    }
    edits
}

fn note_globals(division: &Division, moved_name: &str, needed_from_old_file: &[&str], obstacles: &mut Obstacles) {
    let file = &division.file;
    // An import makes a second variable, which `global` would set without the first.
    for node in file.nodes().into_iter().filter(|node| node.kind() == "global_statement") {
        let is_shared = |name: &str| name == moved_name || needed_from_old_file.contains(&name);
        if division.is_moved(node.span().start) || words(file.text(node)).any(is_shared) {
            obstacles.add(Obstacle::SetsGlobal, &file.document, node.span().start);
        }
    }
}

impl Mover<'_> {
    /// Gives `arrival` the imports that the moved code needs, but for the names that come from the old file itself, which
    /// it returns.
    fn gather_needs<'d>(&self, division: &'d Division, arrival: &mut Arrival) -> Vec<&'d str> {
        let file = &division.file;
        let mut needs = division.needs(&self.moved.name);
        let mut provided = BTreeSet::new();

        // The imports for the type checker alone keep their condition, which has needs of its own.
        let mut condition = None;
        let mut conditional = Vec::new();
        for placed in division.imports_of(&needs) {
            if let Some(header) = type_checking_header(file, &placed) {
                condition = Some(header);
                conditional.push(imports::statement(Refactorer::Python, &self.rebased(&placed.name), ""));
                provided.extend(placed.name.local_name(Refactorer::Python).map(str::to_owned));
            }
        }
        if let Some(condition) = condition {
            arrival.preface = format!("if {condition}:\n    {}", conditional.join("\n    "));
            needs.extend(words(condition).next());
        }

        for placed in imports::all(file).into_iter().filter(|placed| placed.is_top_level) {
            let local = placed.name.local_name(Refactorer::Python).map(str::to_owned);
            let is_needed = local.as_deref().is_some_and(|local| needs.contains(local));
            let applies_to_all = placed.name.module == "__future__" || placed.name.what == Imported::Wildcard;
            let is_from_new_file =
                self.packages.resolve(&self.moved.from, &placed.name.module).as_ref() == Some(&self.new_module);
            if (is_needed || applies_to_all) && !(is_from_new_file && placed.name.alias.is_none()) {
                arrival.imports.push(self.rebased(&placed.name));
            }
            provided.extend(local);
        }
        // A package's own file imports names in order to offer them, and any file may list them in `__all__`.
        for placed in division.imports_of(&needs).into_iter().filter(|placed| placed.is_top_level) {
            let local = placed.name.local_name(Refactorer::Python).unwrap_or_default();
            let is_offered = self.moved.from.stem() == "__init__" || file.source().contains(&format!("\"{local}\""));
            if !division.rest_uses(local) && !is_offered {
                arrival.old_file_loses.push(placed.name);
            }
        }

        // What is left is declared in the old file, is imported there under some condition, or is built in.
        let is_in_old_file =
            |name: &str| !division.staying(name).is_empty() || !division.imports_of(&BTreeSet::from([name])).is_empty();
        needs.into_iter().filter(|name| !provided.contains(*name) && is_in_old_file(name)).collect()
    }

    /// Returns an import of the old file as the new file has to write it.
    fn rebased(&self, import: &ImportedName) -> ImportedName {
        let mut rebased = import.clone();
        if import.module.starts_with('.')
            && let Some(module) = self.packages.resolve(&self.moved.from, &import.module)
        {
            rebased.module = self.packages.name(&self.moved.to, &module, true, None);
        }
        rebased
    }

    /// Returns the edits to the relative imports inside the moved code.
    fn rebased_inner_imports(&self, division: &Division) -> Vec<Replacement> {
        let mut edits = Vec::new();
        for placed in imports::all(&division.file).iter().filter(|placed| division.is_moved(placed.item.start)) {
            if let Some(module) = division.file.node_at(placed.statement).and_then(|it| it.field("module_name")) {
                edits.push(Replacement::new(module.span(), self.rebased(&placed.name).module));
            }
        }
        edits.dedup_by_key(|edit| edit.span);
        edits
    }

    fn import_in(&self, importer: &RelPath) -> ImportedName {
        ImportedName::named(
            self.packages.name(importer, &self.new_module, self.prefers_relative, None),
            &self.moved.name,
        )
    }

    /// Has the file at `path` take the symbol from its new module. `is_still_there` says that the old one imports it.
    fn redirect(
        &self,
        draft: &mut Draft,
        path: &RelPath,
        is_still_there: bool,
        obstacles: &mut Obstacles,
    ) -> Result<()> {
        let name = &self.moved.name;
        let document = draft.document(path)?;
        let text = document.source.text();
        // A patch of `shop.cart.total` would no longer reach the code that has moved, even if that name still exists.
        let dotted = format!("{}.{name}", self.old_module.file_name());
        for offset in find_whole(text, &dotted, &[]).map(|offset| offset as u32) {
            let line = document.source.line(document.source.lines().line_of(offset)).unwrap_or_default();
            let is_in_string =
                any_holds(&document.outline.prose, offset) && !any_holds(&document.outline.comments, offset);
            if is_in_string && line.contains(['"', '\'']) {
                obstacles.add(Obstacle::NamedInString, &document, offset);
            }
        }
        let Ok(file) = Parsed::of(document.clone()) else {
            if !is_still_there && text.contains(self.old_module.file_name()) {
                find_whole(text, name, &[])
                    .for_each(|offset| obstacles.add(Obstacle::UnreadableFile, &document, offset as u32));
            }
            return Ok(());
        };

        self.unqualify(draft, &file, obstacles)?;
        for placed in imports::all(&file) {
            let old = &placed.name;
            if self.packages.resolve(path, &old.module).as_ref() != Some(&self.old_module) {
                continue;
            }
            let module = self.packages.name_like(path, &self.new_module, &old.module, &self.old_module);
            let is_new_file = *path == self.moved.to;
            if old.takes(name) && is_new_file && old.alias.is_none() {
                imports::remove(draft, path, |other| other.name == *old)?;
            } else if old.takes(name) {
                imports::replace(draft, path, old, &ImportedName { module, ..old.clone() })?;
            } else if old.what == Imported::Wildcard && self.is_public && !is_still_there && !is_new_file {
                let passes_names_on = path.stem() == "__init__";
                if passes_names_on || find_whole(text, name, &[]).next().is_some() {
                    imports::add(draft, path, &ImportedName::named(module, name), "")?;
                }
            }
        }
        Ok(())
    }

    /// Turns each `cart.total` and `shop.cart.total` that goes through the old module into `total`.
    fn unqualify(&self, draft: &mut Draft, file: &Parsed, obstacles: &mut Obstacles) -> Result<()> {
        let path = &file.document.path;
        let text = file.source();
        let present = imports::all(file);
        let uses = free_names(file);
        let mut edits = Vec::new();
        let mut qualifiers = Vec::new();
        for &used in &uses {
            let Some(mut module) = present.iter().find_map(|placed| self.module_given(path, placed, used.of(text)))
            else {
                continue;
            };
            let mut end = used;
            while let Some(member) = member_after(text, end) {
                if module == self.old_module && member.of(text) == self.moved.name {
                    edits.push(Replacement::new(Span { start: used.start, end: member.start }, ""));
                    qualifiers.push(used);
                    break;
                }
                module = module.child(member.of(text));
                end = member;
            }
        }
        if edits.is_empty() {
            return Ok(());
        }

        for place in file.document.outline.occurrences(file.document.grammar, text, &self.moved.name) {
            if !text[..place.start as usize].ends_with('.') && !any_holds(&file.document.outline.imports, place.start) {
                obstacles.add(Obstacle::NameTaken, &file.document, place.start);
            }
        }
        draft.replace(path, &edits)?;
        if *path != self.moved.to {
            imports::add(draft, path, &self.import_for_user(path, &present), "")?;
        }
        let was_only_qualifier = |name: &str| {
            let mut its_uses = uses.iter().filter(|used| used.of(text) == name).peekable();
            its_uses.peek().is_some() && its_uses.all(|used| qualifiers.contains(used))
        };
        imports::remove(draft, path, |placed| {
            placed.name.local_name(Refactorer::Python).is_some_and(was_only_qualifier)
        })?;
        Ok(())
    }

    fn import_for_user(&self, path: &RelPath, present: &[Placed]) -> ImportedName {
        let is_relative = present.iter().any(|placed| placed.name.module.starts_with('.'));
        ImportedName::named(self.packages.name(path, &self.new_module, is_relative, None), &self.moved.name)
    }

    /// Returns the module that `placed` gives the name `local` to, in the file at `path`.
    fn module_given(&self, path: &RelPath, placed: &Placed, local: &str) -> Option<RelPath> {
        let import = &placed.name;
        if import.local_name(Refactorer::Python) != Some(local) {
            return None;
        }
        match &import.what {
            Imported::Module if import.alias.is_none() => self.packages.resolve(path, local),
            Imported::Module => self.packages.resolve(path, &import.module),
            Imported::Name(name) => Some(self.packages.resolve(path, &import.module)?.child(name)),
            Imported::Wildcard | Imported::Nothing => None,
        }
    }
}

/// Returns the condition of the top-level `if TYPE_CHECKING:` under which `placed` stands.
fn type_checking_header<'f>(file: &'f Parsed, placed: &Placed) -> Option<&'f str> {
    let statement: Node<'_> = top_statement(file, placed.item.start)?;
    let condition = file.text(statement.field("condition")?);
    let is_in_first_branch = statement.field("consequence")?.span().covers(placed.item);
    if condition.ends_with("TYPE_CHECKING") && is_in_first_branch { Some(condition) } else { None }
}

//! This file rewrites the imports and exports around a declaration that moves from one ES module to another.

use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Alias, Kind, Modifiers, Node, NodeExt, SymbolId};
use symbridge_cache::text::words::find_whole;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::imports::{self, Imported, ImportedName};
use symbridge_edit::{Draft, Note, Obstacle, Obstacles, Parsed, WidenedMember};

use super::files::{specifier_after, specifiers};
use super::resolver::Resolver;
use crate::modules::shared::{Arrival, Division, SymbolMove, sources_of, top_statement};
use crate::moves::Moves;
use crate::names::{free_names, member_after};

const DEFAULT: &str = Alias::DEFAULT_EXPORT;

struct Mover<'a> {
    moved: &'a SymbolMove,
    resolver: Resolver,
    /// Whether the symbol is only a type, which leaves nothing to import at run time.
    is_type: bool,
    /// Whether it is the default export, which it then is of the new file too.
    is_default: bool,
}

pub(crate) fn follow_symbol(draft: &mut Draft, moved: &SymbolMove, obstacles: &mut Obstacles) -> Result<Arrival> {
    let division = moved.divide(draft)?;
    let outline = &division.file.document.outline;
    let own: Vec<SymbolId> =
        outline.children(None).filter(|&id| division.is_moved(outline.symbols[id].name_span.start)).collect();
    check_is_in_module(&division, moved)?;
    let is_default = own.iter().any(|&id| is_default_export(&division, id));
    if is_default && draft.exists(&moved.to)? {
        check_takes_default(draft, moved)?;
    }
    let mover = Mover { moved, resolver: Resolver::new(draft), is_type: are_types(&division, &own), is_default };
    let is_exported = is_default || own.iter().any(|&id| outline.symbols[id].has(Modifiers::EXPORT));

    let mut arrival = Arrival::default();
    let needed_from_old_file = mover.gather_needs(&division, &mut arrival);
    let mut must_export_again = is_exported && mover.resolver.is_entry_point(&moved.from);
    if is_exported {
        let mut has_importer = false;
        for path in sources_of(draft, Refactorer::TypeScript).into_iter().filter(|path| *path != moved.from) {
            has_importer = has_importer || !mover.specifiers_of_old_file(draft, &path).is_empty();
            must_export_again |= !mover.redirect(draft, &path)?;
        }
        // A framework finds the default export of a page, a route or a configuration by its file's path.
        must_export_again |= is_default && !has_importer;
    }

    let import = mover.import_in(&moved.from);
    let is_used_by_old_file = division.rest_uses(&moved.name);
    if is_used_by_old_file {
        let alias = if is_default { Some(moved.name.clone()) } else { None };
        arrival.old_file_gains.push(ImportedName { alias, ..import.clone() });
    }
    if must_export_again {
        arrival.old_file_gains.push(ImportedName { visibility: "export".to_owned(), ..import });
        draft.notes.push(Note::StillExported { path: moved.from.clone() });
    }
    if !mover.is_type && !arrival.old_file_gains.is_empty() {
        note_cycle(&division, moved, &needed_from_old_file, obstacles);
    }

    let mut members = Vec::new();
    for &id in needed_from_old_file.iter().filter(|&&id| export_keyword(&division, id).is_some()) {
        members.push(WidenedMember { name: outline.symbols[id].name.to_string(), access: "export" });
    }
    if !members.is_empty() {
        members.dedup_by(|one, other| one.name == other.name);
        draft.notes.push(Note::MadeMoreVisible { members });
    }

    // The new file has to be a module, so the symbol is exported even if nothing uses it.
    let mut edits = mover.rebased_specifiers(&division);
    edits.extend(own.iter().chain(&needed_from_old_file).filter_map(|&id| export_keyword(&division, id)));
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by_key(|edit| edit.span);
    draft.replace(&moved.from, &edits)?;
    Ok(arrival)
}

fn check_is_in_module(division: &Division, moved: &SymbolMove) -> Result<()> {
    let from = &moved.from;
    let file = &division.file;
    let mut cursor = file.root().walk();
    if !file.root().children(&mut cursor).any(|node| matches!(node.kind(), "import_statement" | "export_statement")) {
        let problem = format!("{from} has neither import nor export, and move_symbol writes ES modules only");
        return Err(Code::Refused.error(format!("{problem}. Use apply_edits")));
    }
    Ok(())
}

/// Whether the statement that declares `id` begins with `export default`. A later `export default total` is only a use
/// of the symbol, and stays where it is.
fn is_default_export(division: &Division, id: SymbolId) -> bool {
    let name = division.file.document.outline.symbols[id].name_span;
    top_statement(&division.file, name.start).is_some_and(|statement| statement.has_part(DEFAULT))
}

/// Fails if the new file has a default export, or imports the one that is to move there.
fn check_takes_default(draft: &mut Draft, moved: &SymbolMove) -> Result<()> {
    let SymbolMove { from, to, .. } = moved;
    let file = Parsed::of(draft.document(to)?)?;
    let resolver = Resolver::new(draft);
    let has_default = file.root().items().iter().any(|statement| statement.has_part(DEFAULT));
    let is_in_the_way = |import: &ImportedName| {
        let is_of_old_file = resolver.resolve(to, &import.module).is_some_and(|it| it.file == *from);
        let exported_as = import.alias.as_deref().or(if import.takes(DEFAULT) { Some(DEFAULT) } else { None });
        (import.is_export() && exported_as == Some(DEFAULT)) || (import.takes(DEFAULT) && is_of_old_file)
    };
    if has_default || imports::all(&file).iter().any(|placed| is_in_the_way(&placed.name)) {
        let problem = format!("{to} has a default export of its own, or imports that of {from}");
        return Err(Code::Refused.error(format!("{problem}. Give another target_path")));
    }
    Ok(())
}

fn are_types(division: &Division, ids: &[SymbolId]) -> bool {
    ids.iter().all(|&id| matches!(division.file.document.outline.symbols[id].kind, Kind::Interface | Kind::Type))
}

/// Returns the edit that exports the declaration `id`, unless it is exported.
fn export_keyword(division: &Division, id: SymbolId) -> Option<Replacement> {
    let file = &division.file;
    let symbol = &file.document.outline.symbols[id];
    let statement = top_statement(file, symbol.name_span.start)?;
    // `export { total }` exports it too. That list stays in the old file, so a symbol that moves still needs the keyword.
    let is_listed = file.document.outline.imports.iter().any(|import| {
        let text = import.span.of(file.source());
        let is_as_itself =
            |at: usize| !text[at + symbol.name.len()..].starts_with(" as ") && !text[..at].ends_with(" as ");
        import.is_export && !text.contains(['"', '\'']) && find_whole(text, &symbol.name, &['$']).any(is_as_itself)
    });
    if statement.kind() == "export_statement" || (is_listed && !division.is_moved(symbol.name_span.start)) {
        return None;
    }
    Some(Replacement::insertion(statement.start_byte() as u32, "export "))
}

impl Mover<'_> {
    /// Gives `arrival` the imports that the moved code needs, and returns the old file's declarations among them.
    fn gather_needs(&self, division: &Division, arrival: &mut Arrival) -> Vec<SymbolId> {
        let SymbolMove { name, from, to, .. } = self.moved;
        let needs = division.needs(name);
        for placed in division.imports_of(&needs) {
            let mut import = placed.name.clone();
            if !placed.name.local_name(Refactorer::TypeScript).is_some_and(|local| division.rest_uses(local)) {
                arrival.old_file_loses.push(placed.name);
            }
            // The new file need not import its own declaration.
            let is_own = self.resolver.resolve(from, &import.module).is_some_and(|it| it.file == *to);
            if !is_own || import.alias.is_some() {
                import.module = self.rebased(&import.module).unwrap_or(import.module);
                arrival.imports.push(import);
            }
        }

        let mut declarations = Vec::new();
        for need in needs {
            let ids = division.staying(need);
            let Some(&first) = ids.first() else { continue };
            let mut import = ImportedName::named(self.resolver.usual_specifier(to, from, from), need);
            import.is_type_only = are_types(division, &ids);
            if division.file.document.outline.symbols[first].has(Modifiers::DEFAULT_EXPORT) {
                import.what = Imported::Name(DEFAULT.to_owned());
                import.alias = Some(need.to_owned());
            }
            arrival.imports.push(import);
            declarations.extend(ids);
        }
        declarations
    }

    /// Returns a specifier of the old file as the new file has to write it.
    fn rebased(&self, specifier: &str) -> Option<String> {
        let as_if_file_moved = Moves(vec![(self.moved.from.clone(), self.moved.to.clone())]);
        specifier_after(&self.resolver, &as_if_file_moved, &self.moved.from, specifier)
    }

    /// Returns the edits to the specifiers inside the moved code, such as that of `import("./cart")`.
    fn rebased_specifiers(&self, division: &Division) -> Vec<Replacement> {
        let inside = specifiers(division.file.source()).filter(|(span, _)| division.is_moved(span.start));
        inside.filter_map(|(span, specifier)| Some(Replacement::new(span, self.rebased(specifier)?))).collect()
    }

    /// Returns the import of the moved symbol for the file at `importer`.
    fn import_in(&self, importer: &RelPath) -> ImportedName {
        let specifier = self.resolver.usual_specifier(importer, &self.moved.from, &self.moved.to);
        ImportedName { is_type_only: self.is_type, ..ImportedName::named(specifier, self.exported_name()) }
    }

    /// The name by which other files import it.
    fn exported_name(&self) -> &str {
        if self.is_default { DEFAULT } else { &self.moved.name }
    }

    /// Returns the specifiers in the file at `path` that mean the old file.
    fn specifiers_of_old_file(&self, draft: &Draft, path: &RelPath) -> Vec<Span> {
        let Some(source) = draft.peek(path) else { return Vec::new() };
        let is_old_file =
            |specifier: &str| self.resolver.resolve(path, specifier).is_some_and(|it| it.file == self.moved.from);
        specifiers(source.text()).filter(|(_, specifier)| is_old_file(specifier)).map(|(span, _)| span).collect()
    }

    /// Has the file at `path` take the symbol from its new file. Returns `false` if it may still take it from the old.
    fn redirect(&self, draft: &mut Draft, path: &RelPath) -> Result<bool> {
        let SymbolMove { from, to, .. } = self.moved;
        let name = self.exported_name();
        let Some(source) = draft.peek(path) else { return Ok(true) };
        let means_old_file = |specifier: &str| self.resolver.resolve(path, specifier).filter(|it| it.file == *from);
        let places = self.specifiers_of_old_file(draft, path);
        if places.is_empty() {
            return Ok(true);
        }
        // `lazy(() => import("./page"))` takes the default export without that word.
        let has_name = self.is_default || find_whole(source.text(), name, &['$']).next().is_some();
        let Ok(file) = Parsed::of(draft.document(path)?) else { return Ok(!has_name) };

        let present = imports::all(&file);
        // `require`, `import()` and a mock get the whole module, in ways that cannot be followed.
        let mut is_done = !has_name || places.iter().all(|place| present.iter().any(|it| it.statement.covers(*place)));
        for placed in &present {
            let old = &placed.name;
            let Some(resolved) = means_old_file(&old.module) else { continue };
            let new = ImportedName { module: resolved.specifier(path, to), ..old.clone() };
            match &old.what {
                Imported::Name(_) if !old.takes(name) => {}
                Imported::Name(_) if path == to && old.alias.is_none() => {
                    drop(imports::remove(draft, path, |it| it.name == *old)?)
                }
                Imported::Name(_) => imports::replace(draft, path, old, &new)?,
                // `export *` leaves the default export out, and `cart.default` has no name of its own to be given.
                Imported::Wildcard if self.is_default => {}
                Imported::Module if self.is_default => is_done = false,
                Imported::Wildcard if path != to => {
                    let is_type_only = self.is_type || old.is_type_only;
                    let export = ImportedName { what: Imported::Name(name.to_owned()), is_type_only, ..new };
                    let text = imports::statement(Refactorer::TypeScript, &export, file.source());
                    let current = Parsed::of(draft.document(path)?)?;
                    let above = imports::all(&current).into_iter().find(|it| it.name == *old);
                    draft.replace(
                        path,
                        &Vec::from_iter(above.map(|it| imports::statement_below(&current, it.statement, &text))),
                    )?;
                }
                Imported::Module => is_done &= self.unqualify(draft, path, old, &new.module)?,
                Imported::Wildcard | Imported::Nothing => {}
            }
        }
        Ok(is_done)
    }

    /// Turns each `cart.total` into `total`, where `namespace` is `import * as cart`. Returns whether that has taken
    /// care of all that the file does with the namespace.
    fn unqualify(&self, draft: &mut Draft, path: &RelPath, namespace: &ImportedName, new_module: &str) -> Result<bool> {
        let name = &self.moved.name;
        let Some(local) = namespace.local_name(Refactorer::TypeScript) else { return Ok(false) };
        let file = Parsed::of(draft.document(path)?)?;
        let text = file.source();
        let mut uses = free_names(&file);
        uses.retain(|used| used.of(text) == local);
        let members: Option<Vec<Span>> = uses.iter().map(|&used| member_after(text, used)).collect();
        let Some(members) = members else { return Ok(false) };

        let mut edits = Vec::new();
        for (used, member) in uses.iter().zip(members).filter(|(_, member)| member.of(text) == name) {
            edits.push(Replacement::new(Span { start: used.start, end: member.start }, ""));
        }
        if edits.is_empty() {
            return Ok(true);
        }
        let places = file.document.outline.occurrences(file.document.grammar, text, name);
        if places.iter().any(|place| !text[..place.start as usize].ends_with('.')) {
            return Ok(false);
        }

        draft.replace(path, &edits)?;
        if *path != self.moved.to {
            let is_type_only = self.is_type || namespace.is_type_only;
            imports::add(draft, path, &ImportedName { is_type_only, ..ImportedName::named(new_module, name) }, text)?;
        }
        if edits.len() == uses.len() {
            imports::remove(draft, path, |placed| placed.name == *namespace)?;
        }
        Ok(true)
    }
}

/// Objects to the names that would be read before they are set, now that the two files import each other. Either file
/// can be the first to be loaded. A function is there from the start, but it may in turn read what is not.
fn note_cycle(division: &Division, moved: &SymbolMove, needed: &[SymbolId], obstacles: &mut Obstacles) {
    let file = &division.file;
    let mut values = needed.to_vec();
    values.retain(|&id| !are_types(division, &[id]));
    if values.is_empty() {
        return;
    }
    let is_needed = |name: &str| values.iter().any(|&id| &*file.document.outline.symbols[id].name == name);
    let in_moved = division.moved_uses.iter().filter(|used| is_needed(used.of(file.source())));
    let in_rest = division.other_uses.iter().filter(|used| used.of(file.source()) == moved.name);
    for used in in_moved.chain(in_rest) {
        if file.node_at(*used).is_some_and(is_read_while_loading) {
            obstacles.add(Obstacle::ImportCycle, &file.document, used.start);
        }
    }
}

fn is_read_while_loading(name: Node<'_>) -> bool {
    const LATER_OR_NEVER: &[&str] = &[
        "arrow_function",
        "export_specifier",
        "function_declaration",
        "function_expression",
        "generator_function_declaration",
        "method_definition",
        "type_query",
    ];
    let mut outer = std::iter::successors(Some(name), Node::parent);
    name.kind() != "type_identifier" && !outer.any(|node| LATER_OR_NEVER.contains(&node.kind()))
}

//! This file prepares the move of a Rust item, with its `impl` blocks, to another module of its crate.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Kind, Node, NodeExt, SymbolId, Visibility};
use symbridge_cache::text::words::words;
use symbridge_cache::text::{RelPath, Replacement};
use symbridge_edit::imports::{self, Imported, ImportedName, Placed};
use symbridge_edit::{Draft, Note, Parsed, WidenedMember};

use super::declarations::{Declaration, declare_modules};
use super::files::{check_destination, modules_of_crate};
use super::paths::{Relocation, Scope};
use super::tree::ItemPath;
use crate::modules::shared::{Arrival, Division, SymbolMove, holds_any, sources_of};
use crate::names::free_names;

const CRATE_VISIBILITY: &str = "pub(crate)";

struct Mover<'a> {
    moved: &'a SymbolMove,
    old_module: ItemPath,
    new_module: ItemPath,
    relocation: Relocation,
    modules: BTreeSet<Vec<String>>,
    /// The item's `#[cfg]`, which each new import of it needs too.
    condition: String,
}

pub(crate) fn follow_symbol(draft: &mut Draft, moved: &SymbolMove) -> Result<Arrival> {
    let sources = sources_of(draft, Refactorer::Rust);
    let old_module = ItemPath::of_file(draft, &moved.from);
    let new_module = ItemPath::of_file(draft, &moved.to);
    check_destination(&old_module, &new_module, &moved.to)?;
    let division = moved.divide(draft)?;
    let own =
        division.file.document.outline.children(None).filter(|&id| is_own_item(&division, id)).collect::<Vec<_>>();

    let library_name = old_module.library_name(draft);
    let mover = Mover {
        moved,
        relocation: Relocation {
            old: old_module.child(&moved.name),
            new: new_module.child(&moved.name),
            is_module: false,
            library_name,
        },
        modules: modules_of_crate(draft, &sources, &old_module),
        condition: if let [only] = own[..] { condition_of(&division.file, only) } else { String::new() },
        old_module,
        new_module,
    };
    let arrival = mover.imports_of_both_files(draft, &division);
    mover.widen(draft, &division, &sources)?;

    for path in &sources {
        if *path == moved.from {
            let pieces = moved.divide(draft)?.pieces;
            mover.relocation.rewrite(draft, path, &pieces, &mover.modules)?;
        } else if holds_any(draft, path, &[&moved.name]) {
            mover.redirect(draft, path)?;
        }
    }

    if !draft.exists(&moved.to)? {
        let symbols = &division.file.document.outline.symbols;
        let is_offered = mover.relocation.library_name.is_some()
            && own.iter().any(|&id| symbols[id].visibility == Visibility::Public);
        let prefix = if is_offered { "pub ".to_owned() } else { format!("{CRATE_VISIBILITY} ") };
        declare_modules(
            draft,
            &[Declaration { module: mover.new_module, prefix, root_file: Some(moved.from.clone()) }],
        )?;
    }
    Ok(arrival)
}

/// Whether `id` is one of the declarations that move, other than an `impl` block.
fn is_own_item(division: &Division, id: SymbolId) -> bool {
    let symbol = &division.file.document.outline.symbols[id];
    division.is_moved(symbol.name_span.start) && symbol.kind != Kind::Extension
}

fn condition_of(file: &Parsed, id: SymbolId) -> String {
    let attributes = file.document.outline.symbols[id].attributes.iter().map(|span| span.of(file.source()));
    attributes.filter(|attribute| attribute.starts_with("#[cfg(")).collect::<Vec<_>>().join("\n")
}

impl Mover<'_> {
    fn import(&self, start_word: &str) -> ImportedName {
        let import = ImportedName::named(self.new_module.written_from(start_word), &self.moved.name);
        ImportedName { attributes: self.condition.clone(), ..import }
    }

    /// A trait is used without being named, so the new file gets every import that may be one. The compiler then says
    /// which imports are unused in either file.
    fn imports_of_both_files(&self, draft: &Draft, division: &Division) -> Arrival {
        let file = &division.file;
        let scope = Scope::new(draft, file, &self.relocation, &[], &self.modules);
        let mut needs = division.needs(&self.moved.name);
        // The imports inside the moved code begin with names too.
        let all_imports = imports::all(file);
        let inner = all_imports.iter().filter(|placed| division.is_moved(placed.item.start));
        needs.extend(inner.filter_map(|placed| placed.name.module.split("::").next()));

        let mut arrival = Arrival::default();
        for placed in all_imports.iter().filter(|placed| placed.is_top_level) {
            let local = placed.name.local_name(Refactorer::Rust);
            if local.is_none_or(|local| needs.contains(local) || local.starts_with(char::is_uppercase)) {
                arrival.imports.extend(self.rebased(&scope, placed));
            }
        }

        let outline = &file.document.outline;
        for id in outline.children(None) {
            let symbol = &outline.symbols[id];
            let is_needed = needs.contains(&*symbol.name) || symbol.kind == Kind::Interface;
            // The paths through a submodule are rewritten, and need no import.
            let is_file_module = self.modules.contains(&self.old_module.child(&symbol.name).names);
            if is_needed
                && !is_file_module
                && symbol.kind != Kind::Extension
                && !division.is_moved(symbol.name_span.start)
            {
                let import = ImportedName::named(self.old_module.written_from("crate"), &symbol.name);
                let has_twin = division
                    .staying(&symbol.name)
                    .iter()
                    .filter(|&&it| outline.symbols[it].kind != Kind::Extension)
                    .count()
                    > 1;
                arrival.imports.push(ImportedName {
                    attributes: if has_twin { String::new() } else { condition_of(file, id) },
                    ..import
                });
            }
        }

        let is_trait =
            outline.children(None).any(|id| is_own_item(division, id) && outline.symbols[id].kind == Kind::Interface);
        let mut uses = division.other_uses.iter().filter(|used| used.of(file.source()) == self.moved.name).peekable();
        if uses.peek().is_some() || is_trait {
            let mut import = self.import("crate");
            // Otherwise a build without the tests would call the import unused.
            if !is_trait && uses.all(|used| scope.module_at(used.start).name() == "tests") {
                import.attributes = format!("#[cfg(test)]\n{}", import.attributes).trim_end().to_owned();
            }
            arrival.old_file_gains.push(import);
        }
        arrival
    }

    /// Returns an import of the old file as the new file has to write it, or `None` if that declares it itself.
    fn rebased(&self, scope: &Scope<'_>, placed: &Placed) -> Option<ImportedName> {
        let mut import = ImportedName { visibility: String::new(), ..placed.name.clone() };
        let names: Vec<&str> = import.module.split("::").collect();
        let is_from_library = self.relocation.library_name.as_deref() == Some(names[0]);
        if !is_from_library && let Some(module) = scope.resolve(&names, placed.statement.start) {
            if module == self.new_module && import.alias.is_none() {
                return None;
            }
            import.module = module.written_from("crate");
        }
        Some(import)
    }

    /// Makes visible in the crate what is private and would be used from the other module.
    fn widen(&self, draft: &mut Draft, division: &Division, sources: &BTreeSet<RelPath>) -> Result<()> {
        let file = &division.file;
        let moved_words: BTreeSet<&str> =
            division.pieces.iter().flat_map(|piece| words(piece.of(file.source()))).collect();
        // The old module's submodules see its private items too, and its parent those that are `pub(super)`.
        let nearby =
            sources.iter().filter(|path| self.old_module.folder().parent().holds(path) && **path != self.moved.from);
        let nearby: Vec<_> =
            nearby.filter_map(|path| draft.peek(path)).filter(|it| it.text().contains(&self.moved.name)).collect();
        let mut other_words: BTreeSet<&str> = nearby.iter().flat_map(|source| words(source.text())).collect();
        let mut start = 0;
        for piece in &division.pieces {
            other_words.extend(words(&file.source()[start..piece.start as usize]));
            start = piece.end as usize;
        }
        other_words.extend(words(&file.source()[start..]));

        let mut edits = Vec::new();
        let mut members = Vec::new();
        let outline = &file.document.outline;
        for (id, symbol) in outline.symbols.iter().enumerate() {
            let is_moved = division.is_moved(symbol.name_span.start);
            // A module sees all that is private to those around it.
            let (used_words, is_seen) = if is_moved {
                (&other_words, self.new_module.holds(&self.old_module))
            } else {
                (&moved_words, self.old_module.holds(&self.new_module))
            };
            let owner = outline.parent(id).map(|owner| &outline.symbols[owner]);
            let takes_visibility = symbol.kind != Kind::Extension
                && owner
                    .is_none_or(|it| it.kind == Kind::Struct || (it.kind == Kind::Extension && it.bases.is_empty()));
            if is_seen || !takes_visibility || !used_words.contains(&*symbol.name) {
                continue;
            }
            let Some(item) = file.token_at(symbol.name_span.start).and_then(|name| name.parent()) else { continue };
            let widened = [item].into_iter().chain(tuple_fields(item)).filter_map(|node| widening(file, node));
            let count = edits.len();
            edits.extend(widened);
            if edits.len() > count {
                members.push(WidenedMember { name: symbol.name.to_string(), access: CRATE_VISIBILITY });
            }
        }

        if !members.is_empty() {
            draft.notes.push(Note::MadeMoreVisible { members });
        }
        draft.replace(&self.moved.from, &edits)
    }

    /// Has the file at `path` take the item from its new module.
    fn redirect(&self, draft: &mut Draft, path: &RelPath) -> Result<()> {
        let file = Parsed::of(draft.document(path)?)?;
        let scope = Scope::new(draft, &file, &self.relocation, &[], &self.modules);
        let mut from_old_module = imports::all(&file);
        from_old_module.retain(|placed| {
            let names: Vec<&str> = placed.name.module.split("::").collect();
            scope.resolve(&names, placed.statement.start).as_ref() == Some(&self.old_module)
        });

        if *path == self.moved.to {
            let is_own = |placed: &Placed| placed.name.takes(&self.moved.name) && placed.name.alias.is_none();
            imports::remove(draft, path, |placed| {
                is_own(placed) && from_old_module.iter().any(|it| it.item == placed.item)
            })?;
        } else if let Some(wildcard) = from_old_module.iter().find(|placed| placed.name.what == Imported::Wildcard) {
            let is_named = free_names(&file).iter().any(|used| used.of(file.source()) == self.moved.name);
            if is_named || wildcard.name.is_export() {
                let first_word = wildcard.name.module.split("::").next().unwrap_or_default();
                let import = ImportedName {
                    visibility: wildcard.name.visibility.clone(),
                    ..self.import(scope.start_word(first_word))
                };
                let statement = imports::statement(Refactorer::Rust, &import, "");
                draft.replace(path, &[imports::statement_below(&file, wildcard.statement, &statement)])?;
            }
        }
        self.relocation.rewrite(draft, path, &[], &self.modules)
    }
}

/// Returns the edit that gives `item` the visibility of its crate, unless it has that or more.
fn widening(file: &Parsed, item: Node<'_>) -> Option<Replacement> {
    if item.kind() == "macro_definition" {
        return None;
    }
    let before = item.prev_sibling().filter(|node| node.kind() == "visibility_modifier");
    match item.part_of_kind("visibility_modifier").or(before) {
        Some(written) if matches!(file.text(written), "pub" | CRATE_VISIBILITY) => None,
        Some(written) => Some(Replacement::new(written.span(), CRATE_VISIBILITY)),
        None => Some(Replacement::insertion(item.span().start, format!("{CRATE_VISIBILITY} "))),
    }
}

/// Returns the types in `struct Size(u8, u8)`. Such a field has no name by which its uses could be found.
fn tuple_fields(item: Node<'_>) -> Vec<Node<'_>> {
    item.part_of_kind("ordered_field_declaration_list").map(|list| list.fields("type")).unwrap_or_default()
}

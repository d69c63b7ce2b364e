//! Writes a type's name wherever a move needs one: before the member's uses, and before the names inside it.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Modifiers, NodeExt, SymbolId, Visibility};
use symbridge_cache::text::words::{is_word_char, words};
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::WidenedMember;
use symbridge_navigate::links::Endpoint;

use super::access;
use super::model::{Move, Name, is_static};
use super::open_files::OpenFiles;
use crate::csharp::ParsedFile;
use crate::refactor::names::{is_unqualified, last_name, qualifier};
use crate::refactor::namespaces::{is_within, namespace_at, nested_name};
use crate::refactor::planning::owner_name;
use crate::refactor::splices::Splices;
use crate::refactor::usings::{self, Using};

/// Points the uses of a static member at its destination.
///
/// Returns the files that call it as an extension method, and so need a `using` for its new namespace.
pub(super) fn redirect_uses(moving: &Move, files: &mut OpenFiles<'_>) -> Result<Vec<RelPath>> {
    let (target, target_id) = moving.target();
    let is_extension = moving.member.symbol().has(Modifiers::EXTENSION);
    let old_owner = owner_name(&moving.member);
    let new_namespace = moving.destination_namespace();

    let mut importers = Vec::new();
    for site in &moving.uses {
        let (file, edits) = files.open(&site.file)?;
        let new_owner = type_name_at(target, target_id, file, site.offset);
        if site.is_prose {
            // The `Old.` of `cref="Old.Parse"`, which may be missing.
            let before = Span { start: 0, end: site.offset }.of(file.source());
            let start = before.trim_end_matches(|c| is_word_char(c) || c == '.').len();
            edits.replace(Span::new(start, site.offset as usize), format!("{new_owner}."));
            continue;
        }

        let Some(name) = file.token_at(site.offset) else { continue };
        match qualifier(name) {
            // `Old.Parse(text)`
            Some(written) if !is_extension || last_name(file.text(written)) == old_owner => {
                edits.replace(written.span(), new_owner);
            }
            // `Parse(text)`, unless the member is calling itself
            None if is_unqualified(name) && !moving.is_in_member(site) => {
                edits.insert(name.span().start, format!("{new_owner}."));
            }
            // `text.Parse()`
            _ if is_extension && !is_within(&namespace_at(&file.document, site.offset), &new_namespace) => {
                importers.push(site.file.path.clone());
            }
            _ => {}
        }
    }
    importers.dedup();
    Ok(importers)
}

/// Keeps the names in the member working from its new place, in the file `target`.
///
/// Static members and nested types get their type's name in front, and private ones become internal. Returns the
/// latter.
pub(super) fn qualify_names(
    moving: &Move,
    target: &ParsedFile,
    files: &mut OpenFiles<'_>,
) -> Result<BTreeSet<WidenedMember>> {
    let mut widened = BTreeSet::new();
    for Name { site, meaning } in &moving.names {
        let Some(Endpoint::At(declaration)) = meaning else { continue };
        let Some(id) = declaration.symbol() else { continue };
        if !declaration.is_declaration || moving.is_in_member(declaration) {
            continue;
        }

        let (file, edits) = files.open(&declaration.file)?;
        // `new Inner()` means a constructor, and names its type.
        let named = if file.symbol(id).kind == Kind::Constructor { owner_of(file, id).unwrap_or(id) } else { id };
        let needs_no_instance = file.symbol(named).kind.is_type() || is_static(file.symbol(named));
        if moving.is_static() || needs_no_instance {
            for used in [id, named] {
                if is_hidden_from_destination(moving, file, used) {
                    widened.insert(access::widen(file, used, "internal", edits)?);
                }
            }
        }

        let Some(owner) = owner_of(file, named) else { continue };
        if !needs_no_instance || moving.is_destination(&file.document, owner) {
            continue;
        }
        let owner_document = file.document.clone();
        let (source, edits) = files.open(&site.file)?;
        if source.token_at(site.offset).is_some_and(is_unqualified) {
            let owner_name = type_name_at(&owner_document, owner, target, moving.destination_offset());
            edits.insert(site.offset, format!("{owner_name}."));
        }
    }
    Ok(widened)
}

/// The type that directly holds the symbol `id`.
fn owner_of(file: &ParsedFile, id: SymbolId) -> Option<SymbolId> {
    file.document.outline.parent(id).filter(|&parent| file.symbol(parent).kind.is_type())
}

/// Whether the symbol `id` is private to a type that neither is the destination nor holds it.
fn is_hidden_from_destination(moving: &Move, file: &ParsedFile, id: SymbolId) -> bool {
    if file.symbol(id).visibility != Visibility::Private {
        return false;
    }
    let Some(owner) = owner_of(file, id) else { return false };
    let holds_destination = file.document.path == moving.destination.document().path
        && file.symbol(owner).extent.holds(moving.destination_offset());
    !holds_destination && !moving.is_destination(&file.document, owner)
}

/// Keeps the links in the member's doc comment pointing at the members that stay: `cref="Sum"` gets `Old.`.
pub(super) fn qualify_doc_links(moving: &Move, source: &ParsedFile, target: &ParsedFile, edits: &mut Splices) {
    const LINK: &str = "cref=\"";
    let (document, id) = moving.source();
    let Some(doc) = moving.member.symbol().doc else { return };
    let Some(owner) = document.outline.parent(id) else { return };

    for (link_start, _) in doc.of(source.source()).match_indices(LINK) {
        let start = doc.start + (link_start + LINK.len()) as u32;
        let name = words(Span { start, end: doc.end }.of(source.source())).next().unwrap_or_default();
        let mut siblings =
            document.outline.children(Some(owner)).filter(|&sibling| sibling != id).map(|id| source.symbol(id));
        let stays = siblings.any(|sibling| &*sibling.name == name && sibling.kind != Kind::Constructor);
        let is_edited = edits.as_slice().iter().any(|edit| edit.span.start == start);
        if stays && !is_edited {
            let owner_name = type_name_at(document, owner, target, moving.destination_offset());
            // A link writes `List<T>` as `List{T}`.
            edits.insert(start, format!("{}.", owner_name.replace('<', "{").replace('>', "}")));
        }
    }
}

/// The name of the type `id` of `document`, as the code at `offset` of `file` has to write it.
fn type_name_at(document: &Document, id: SymbolId, file: &ParsedFile, offset: u32) -> String {
    let name = nested_name(document, id);
    let namespace = namespace_at(document, document.outline.symbols[id].name_span.start);
    let is_in_scope = is_within(&namespace_at(&file.document, offset), &namespace)
        || usings::in_force(file, offset).contains(&Using::of_namespace(&namespace));
    if is_in_scope { name } else { format!("{namespace}.{name}") }
}

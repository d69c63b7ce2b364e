//! Writes a type's name wherever a move needs one: before the member's uses, and before the names inside it.
//!
//! The examples move `Parse` from the class `Old` to the class `New`. `old_file` declares the member, and `new_file`
//! gets it.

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
use crate::refactor::usings::{self, Using};
use symbridge_edit::Splices;

/// Points the uses of a static member at its destination.
///
/// Returns the files that call it as an extension method, and so need a `using` for its new namespace.
pub(super) fn redirect_uses(the_move: &Move, files: &mut OpenFiles<'_>) -> Result<Vec<RelPath>> {
    let (destination, destination_id) = the_move.destination_declaration();
    let is_extension = the_move.member.symbol().has(Modifiers::EXTENSION);
    let old_owner = owner_name(&the_move.member);
    let new_namespace = the_move.destination_namespace();

    let mut importers = Vec::new();
    for site in &the_move.uses {
        let (file, edits) = files.open(&site.file)?;
        if site.is_prose {
            redirect_doc_link(the_move, file, site.offset, edits);
            continue;
        }

        let new_owner = type_name_at(destination, destination_id, file, site.offset);
        let Some(name) = file.token_at(site.offset) else { continue };
        match qualifier(name) {
            // `Old.Parse(text)`. Before an extension method there may be a value instead, as in `text.Parse()`, so
            // there the qualifier is replaced only if it names the old class.
            Some(written) if !is_extension || last_name(file.text(written)) == old_owner => {
                edits.replace(written.span(), new_owner);
            }
            // `Parse(text)`, unless the member is calling itself
            None if is_unqualified(name) && !the_move.is_in_member(site) => {
                edits.insert(name.span().start, format!("{new_owner}."));
            }
            // `text.Parse()`, in a namespace that does not see the new class
            _ if is_extension && !is_within(&namespace_at(&file.document, site.offset), &new_namespace) => {
                importers.push(site.file.path.clone());
            }
            _ => {}
        }
    }
    // A file with many calls needs the directive once. A repeat that is left does no harm, since `usings::add` skips a
    // directive that the file has.
    importers.dedup();
    Ok(importers)
}

/// Makes `cref="New.Parse"` of `cref="Old.Parse"` or `cref="Parse"`. The member's name is at `offset`.
fn redirect_doc_link(the_move: &Move, file: &ParsedFile, offset: u32, edits: &mut Splices) {
    let (destination, id) = the_move.destination_declaration();
    let before_name = Span { start: 0, end: offset }.of(file.source());
    let before_qualifier = before_name.trim_end_matches(|c| is_word_char(c) || c == '.');

    // After `global::`, and in an id such as `M:Shop.Old.Parse`, a name has to begin with its namespace.
    let namespace = the_move.destination_namespace();
    let new_owner = if before_qualifier.ends_with(':') && !namespace.is_empty() {
        format!("{namespace}.{}", nested_name(destination, id))
    } else {
        type_name_at(destination, id, file, offset)
    };
    edits.replace(Span::new(before_qualifier.len(), offset as usize), format!("{new_owner}."));
}

/// Keeps the names in the member working from its new place, in the file `new_file`.
///
/// The static members and nested types that it uses get their type's name in front: `Most` becomes `Old.Most`. Those
/// that are private become internal. Returns the declarations that were made internal.
pub(super) fn qualify_names(
    the_move: &Move,
    new_file: &ParsedFile,
    files: &mut OpenFiles<'_>,
) -> Result<BTreeSet<WidenedMember>> {
    let mut widened = BTreeSet::new();
    for Name { site, meaning } in &the_move.names {
        let Some(Endpoint::At(declaration)) = meaning else { continue };
        let Some(id) = declaration.symbol() else { continue };
        // What the member declares itself moves with it. A parameter or a local is no declaration of the outline.
        if !declaration.is_declaration || the_move.is_in_member(declaration) {
            continue;
        }

        let (file, edits) = files.open(&declaration.file)?;
        // In `new Inner()` the compiler binds the name to a constructor, but what is written is the name of its type.
        let named = if file.symbol(id).kind == Kind::Constructor { owner_of(file, id).unwrap_or(id) } else { id };
        let needs_no_instance = file.symbol(named).kind.is_type() || is_static(file.symbol(named));
        // A static member may use a private instance member through an object, as in `old.total`, so every private
        // member that it uses is widened. An instance member moves to a base class, from where more access would not help it to reach the
        // instance members that stay. `hazards` objects to those.
        if the_move.is_static() || needs_no_instance {
            // Both a constructor and its type may be private.
            for used in [id, named] {
                if is_hidden_from_destination(the_move, file, used) {
                    widened.insert(access::widen(file, used, "internal", edits)?);
                }
            }
        }

        let Some(owner) = owner_of(file, named) else { continue };
        // Only a static member or a type can follow a type name, and the members of the destination need none.
        if !needs_no_instance || the_move.is_destination(&file.document, owner) {
            continue;
        }
        let owner_document = file.document.clone();
        let (old_file, edits) = files.open(&site.file)?;
        if old_file.token_at(site.offset).is_some_and(is_unqualified) {
            let owner_name = type_name_at(&owner_document, owner, new_file, the_move.destination_offset());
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
fn is_hidden_from_destination(the_move: &Move, file: &ParsedFile, id: SymbolId) -> bool {
    if file.symbol(id).visibility != Visibility::Private {
        return false;
    }
    let Some(owner) = owner_of(file, id) else { return false };
    let holds_destination = file.document.path == the_move.destination.document().path
        && file.symbol(owner).extent.holds(the_move.destination_offset());
    !holds_destination && !the_move.is_destination(&file.document, owner)
}

/// Keeps the links in the member's doc comment pointing at the members that stay: `cref="Sum"` gets `Old.`.
pub(super) fn qualify_doc_links(the_move: &Move, old_file: &ParsedFile, new_file: &ParsedFile, edits: &mut Splices) {
    const LINK: &str = "cref=\"";
    let (document, id) = the_move.member_declaration();
    let Some(doc) = the_move.member.symbol().doc else { return };
    let Some(owner) = document.outline.parent(id) else { return };

    for (link_start, _) in doc.of(old_file.source()).match_indices(LINK) {
        let start = doc.start + (link_start + LINK.len()) as u32;
        let name = words(Span { start, end: doc.end }.of(old_file.source())).next().unwrap_or_default();
        let mut siblings =
            document.outline.children(Some(owner)).filter(|&sibling| sibling != id).map(|id| old_file.symbol(id));
        let names_staying_member = siblings.any(|sibling| &*sibling.name == name && sibling.kind != Kind::Constructor);
        // `redirect_uses` may have rewritten this link already, if it means the member itself and an overload stays.
        let is_edited = edits.as_slice().iter().any(|edit| edit.span.start == start);
        if names_staying_member && !is_edited {
            let owner_name = type_name_at(document, owner, new_file, the_move.destination_offset());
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

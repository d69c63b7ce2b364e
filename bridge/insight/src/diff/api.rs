//! Says what a change to a declaration does to code outside the project.
//!
//! It goes by source. What only a binary would notice, such as a constant's value, is no change.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::Serialize;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, SymbolId, Visibility};
use symbridge_cache::text::words::words;

use super::declaration::Declaration;
use super::header::Shape;

/// What a change does to code that uses the project's public API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ApiChange {
    /// Such code may no longer compile.
    Breaking,
    /// Such code compiles as before, and can do more.
    Additive,
}

/// What adding a declaration does. Even a private one can break code, by what it takes from its type.
pub(super) fn of_addition(added: &Declaration) -> Option<ApiChange> {
    if added.symbol().kind.is_type() {
        return if is_own_api(added) { Some(ApiChange::Additive) } else { None };
    }
    if let Some(owner) = added.document.outline.parent(added.id)
        && (ends_default_constructor(added, owner) || breaks_exhaustive_lists(added, owner))
        && added.tables.public_api.has(owner)
    {
        return Some(ApiChange::Breaking);
    }
    if !is_own_api(added) {
        return None;
    }
    Some(if must_be_implemented(added) { ApiChange::Breaking } else { ApiChange::Additive })
}

/// What removing a declaration does.
pub(super) fn of_removal(removed: &Declaration) -> Option<ApiChange> {
    let symbol = removed.symbol();
    // Other parts may remain, and the members of this one are judged by themselves.
    let is_mere_part = symbol.is_partial && symbol.bases.is_empty();
    if is_own_api(removed) && !is_mere_part { Some(ApiChange::Breaking) } else { None }
}

/// What changing or moving a declaration does.
pub(super) fn of_change(before: &Declaration, after: &Declaration) -> Option<ApiChange> {
    match (before.is_public(), after.is_public()) {
        (false, false) => None,
        (false, true) => Some(ApiChange::Additive),
        (true, false) => Some(ApiChange::Breaking),
        (true, true) => {
            let is_less_visible = after.symbol().visibility > before.symbol().visibility;
            if is_less_visible || !before.is_named_like(after) || loses_beyond_signature(before, after) {
                return Some(ApiChange::Breaking);
            }
            of_signature_change(before, after)
        }
    }
}

fn of_signature_change(before: &Declaration, after: &Declaration) -> Option<ApiChange> {
    let rules = after.rules();
    let old = before.symbol();
    let new = after.symbol();
    let old_shape = Shape::of(old, rules.modifiers_hidden_from_callers);
    let new_shape = Shape::of(new, rules.modifiers_hidden_from_callers);
    if old_shape == new_shape && old.parameters == new.parameters {
        let is_more_visible = new.visibility < old.visibility;
        return if is_more_visible { Some(ApiChange::Additive) } else { None };
    }

    // An interface's new base brings members that its implementers lack.
    let gains_base = new.kind != Kind::Interface && new.bases.len() > old.bases.len() && new_shape.extends(&old_shape);
    let gains_accessor = new.kind == Kind::Property
        && (new_shape.only_adds("set", &old_shape) || new_shape.only_adds("init", &old_shape));
    let becomes_virtual = new_shape.only_adds("virtual", &old_shape) && old.parameters == new.parameters;
    let gains_options = rules.optional_parameters_are_compatible && new_shape.only_adds_optional_parameters(&old_shape);
    if gains_base || gains_accessor || becomes_virtual || gains_options {
        Some(ApiChange::Additive)
    } else {
        Some(ApiChange::Breaking)
    }
}

/// Whether it is public and no override. An override's member is there for callers with or without it.
fn is_own_api(declaration: &Declaration) -> bool {
    declaration.is_public() && !declaration.symbol().has(Modifiers::OVERRIDE)
}

/// Whether types outside the project that derive from its owner have to declare it too.
fn must_be_implemented(member: &Declaration) -> bool {
    let Some(owner) = member.owner() else { return false };
    let symbol = member.symbol();
    let is_optional = symbol.has(Modifiers::OPTIONAL) || symbol.has(Modifiers::STATIC);
    symbol.has(Modifiers::ABSTRACT) || owner.kind == Kind::Interface && !has_body(member) && !is_optional
}

/// Whether it is the first constructor of its class and needs arguments. The implicit one without any then goes.
fn ends_default_constructor(added: &Declaration, owner_id: SymbolId) -> bool {
    let symbol = added.symbol();
    let owner = &added.document.outline.symbols[owner_id];
    let had_only_default = owner.kind == Kind::Class
        && !owner.is_partial
        && owner.parameters.is_none()
        && added.tables.member_counts.get(&owner_id).is_some_and(|counts| counts.constructors == 1);
    symbol.kind == Kind::Constructor && had_only_default && symbol.arity.is_some_and(|arity| arity.least > 0)
}

/// Whether it is a new variant or field of a type whose variants or fields other code could list in full.
fn breaks_exhaustive_lists(added: &Declaration, owner_id: SymbolId) -> bool {
    let Some(opt_out) = added.rules().non_exhaustive_attribute else { return false };
    if attribute_words(&added.document, &added.document.outline.symbols[owner_id]).contains(opt_out) {
        return false;
    }
    let symbol = added.symbol();
    // A struct that had a private field already could not be listed in full.
    let not_public = added.tables.member_counts.get(&owner_id).map_or(0, |counts| counts.not_public);
    let are_others_public = not_public == usize::from(symbol.visibility != Visibility::Public);
    symbol.kind == Kind::EnumMember || symbol.kind == Kind::Field && are_others_public
}

/// Whether callers lose something that the signature does not show.
fn loses_beyond_signature(before: &Declaration, after: &Declaration) -> bool {
    if before.symbol().kind != after.symbol().kind {
        return true;
    }
    let is_in_interface = after.owner().is_some_and(|owner| owner.kind == Kind::Interface);
    if is_in_interface && has_body(before) && !has_body(after) {
        return true;
    }

    let rules = after.rules();
    let old_words = attribute_words(&before.document, before.symbol());
    let new_words = attribute_words(&after.document, after.symbol());
    let derives = rules.derive_attribute.is_some_and(|attribute| old_words.contains(attribute));
    old_words.difference(&new_words).any(|lost| {
        let is_derived_trait = derives && lost.starts_with(char::is_uppercase);
        is_derived_trait || rules.attributes_seen_by_callers.contains(lost)
    })
}

/// Whether an interface's member has a default implementation. The braces of `{ get; set; }` are none.
fn has_body(member: &Declaration) -> bool {
    let text = member.symbol().extent.of(member.document.source.text());
    text.contains("=>") || text.ends_with('}') && !has_bare_accessor(text)
}

/// Whether `text` holds `get;` or `set;` as a word, which `return offset;` does not.
fn has_bare_accessor(text: &str) -> bool {
    let mut statements = text.split(';');
    statements.next_back();
    statements.any(|statement| matches!(words(statement).last(), Some("get" | "set")))
}

fn attribute_words<'a>(document: &'a Document, symbol: &Symbol) -> BTreeSet<&'a str> {
    symbol.attributes.iter().flat_map(|attribute| words(attribute.of(document.source.text()))).collect()
}

/// The names that a file passes on from other files. A line that passes on all of a file's names counts as one.
pub(super) fn reexported_names(document: &Document) -> BTreeSet<&str> {
    let text = document.source.text();
    let outline = &document.outline;
    let rules = &document.grammar.language().review;
    let declared: FxHashSet<&str> = outline.children(None).map(|id| &*outline.symbols[id].name).collect();

    let mut names = BTreeSet::new();
    for import in &outline.imports {
        let statement = import.span.of(text);
        if !(rules.is_reexport)(&document.path, statement) {
            continue;
        }
        // The last word of `a::b as c` is the name under which it is passed on.
        let last_words = statement.split(',').filter_map(|item| words(item).last());
        names.extend(last_words.filter(|name| !name.starts_with('_') && !declared.contains(name)));
    }
    if let Some(start) = rules.reexport_all {
        names.extend(text.lines().filter(|line| line.starts_with(start)).map(|line| line.trim_end_matches(';')));
    }
    names
}

//! Says what a change to a declaration does to code outside the project.
//!
//! Only source compatibility is judged: a change that only compiled callers would notice, such as a constant's new
//! value, is no change. A declaration's *owner* is the type that it is a member of.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::Serialize;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, SymbolId, Visibility};
use symbridge_cache::text::words::words;

use super::declaration::Declaration;
use super::header::Shape;
use crate::public_api::is_less_visible;

/// What a change does to code that uses the project's public API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ApiChange {
    /// Such code may no longer compile.
    Breaking,
    /// Such code compiles as before, and can do more.
    Additive,
}

/// What adding a declaration does.
///
/// Even a private member can break other code. A first constructor ends `new Cart()`, and in Rust a first private
/// field ends `Point { x, y }`.
pub(super) fn of_addition(added: &Declaration) -> Option<ApiChange> {
    if added.symbol().kind.is_type() {
        return if adds_to_api(added) { Some(ApiChange::Additive) } else { None };
    }
    if let Some(owner) = added.document.outline.parent(added.id)
        && (ends_default_constructor(added, owner) || breaks_exhaustive_lists(added, owner))
        && added.tables.public_api.has(owner)
    {
        return Some(ApiChange::Breaking);
    }
    if !adds_to_api(added) {
        return None;
    }
    Some(if must_be_implemented(added) { ApiChange::Breaking } else { ApiChange::Additive })
}

/// What removing a declaration does.
pub(super) fn of_removal(removed: &Declaration) -> Option<ApiChange> {
    let symbol = removed.symbol();
    // Removing one `partial class Cart { … }` need not remove `Cart`, since other parts may remain. Its members are
    // judged one by one. A part that names a base, as in `partial class Cart : IDisposable`, takes that base with it.
    let is_part_without_bases = symbol.is_partial && symbol.bases.is_empty();
    if adds_to_api(removed) && !is_part_without_bases { Some(ApiChange::Breaking) } else { None }
}

/// What changing or moving a declaration does.
pub(super) fn of_change(before: &Declaration, after: &Declaration) -> Option<ApiChange> {
    match (before.is_public(), after.is_public()) {
        (false, false) => None,
        (false, true) => Some(ApiChange::Additive),
        (true, false) => Some(ApiChange::Breaking),
        (true, true) => {
            let became_less_visible = is_less_visible(after.symbol(), before.symbol());
            if became_less_visible || !before.is_named_like(after) || breaks_beyond_signature(before, after) {
                return Some(ApiChange::Breaking);
            }
            of_signature_change(before, after)
        }
    }
}

/// Compares the signatures of a public declaration. Any difference breaks, except a few that are known to be safe.
fn of_signature_change(before: &Declaration, after: &Declaration) -> Option<ApiChange> {
    let rules = after.rules();
    let old = before.symbol();
    let new = after.symbol();
    let old_shape = Shape::of(old, rules.modifiers_hidden_from_callers);
    let new_shape = Shape::of(new, rules.modifiers_hidden_from_callers);
    // A shape leaves out a word such as `partial` even where it names a parameter, so the parameters are compared too.
    if old_shape == new_shape && old.parameters == new.parameters {
        let is_more_visible = is_less_visible(old, new);
        return if is_more_visible { Some(ApiChange::Additive) } else { None };
    }

    // `class A : B` may become `class A : B, C`. An interface may not, since its implementers lack the members of `C`.
    let gains_base = new.kind != Kind::Interface && new.bases.len() > old.bases.len() && new_shape.extends(&old_shape);
    // `{ get; }` may become `{ get; set; }`, unless other types implement the property and so need the setter too.
    let gains_setter = new.kind == Kind::Property
        && (new_shape.only_adds("set", &old_shape) || new_shape.only_adds("init", &old_shape))
        && !must_be_implemented(after);
    let becomes_virtual = new_shape.only_adds("virtual", &old_shape) && old.parameters == new.parameters;
    let gains_optional_parameters =
        rules.optional_parameters_are_compatible && new_shape.only_adds_optional_parameters(&old_shape);
    if gains_base || gains_setter || becomes_virtual || gains_optional_parameters {
        Some(ApiChange::Additive)
    } else {
        Some(ApiChange::Breaking)
    }
}

/// Whether the public API would lack something without `declaration`.
///
/// It would not without an override, such as `override ToString()`: callers still get the base type's member.
fn adds_to_api(declaration: &Declaration) -> bool {
    declaration.is_public() && !declaration.symbol().has(Modifiers::OVERRIDE)
}

/// Whether types outside the project that derive from the owner of `member` have to declare `member` too.
fn must_be_implemented(member: &Declaration) -> bool {
    let Some(owner) = member.owner() else { return false };
    let symbol = member.symbol();
    // An implementer may leave out TypeScript's `size?: number`, and a static member belongs to the interface itself.
    let is_optional = symbol.has(Modifiers::OPTIONAL) || symbol.has(Modifiers::STATIC);
    let is_required_by_interface = owner.kind == Kind::Interface && !is_optional && !has_default_body(member);
    symbol.has(Modifiers::ABSTRACT) || is_required_by_interface
}

/// Whether `added` is the first constructor of its class and needs arguments.
///
/// The compiler gives a class without constructors a default one. It stops doing so, and `new Cart()` breaks.
fn ends_default_constructor(added: &Declaration, owner_id: SymbolId) -> bool {
    let symbol = added.symbol();
    let needs_arguments = symbol.arity.is_some_and(|arity| arity.least > 0);
    if symbol.kind != Kind::Constructor || !needs_arguments {
        return false;
    }

    let owner = &added.document.outline.symbols[owner_id];
    // `class Cart(int size)` has a constructor in its header, and a partial class may have one in another part.
    let has_primary_constructor = owner.parameters.is_some();
    let may_have_other_constructor = has_primary_constructor || owner.is_partial;
    let is_only_constructor = added.tables.member_counts.get(&owner_id).is_some_and(|counts| counts.constructors == 1);
    owner.kind == Kind::Class && is_only_constructor && !may_have_other_constructor
}

/// Whether `added` is a new variant or field of a type whose variants or fields other code could list in full,
/// as a Rust `match` without `_` does, or the literal `Point { x, y }`.
fn breaks_exhaustive_lists(added: &Declaration, owner_id: SymbolId) -> bool {
    let Some(non_exhaustive) = added.rules().non_exhaustive_attribute else { return false };
    if attribute_words(&added.document, &added.document.outline.symbols[owner_id]).contains(non_exhaustive) {
        return false;
    }
    let symbol = added.symbol();
    match symbol.kind {
        Kind::EnumMember => true,
        Kind::Field => {
            // If the struct has another field that is not public, other code could not list its fields before either.
            let mut other_hidden_fields = count_hidden_members(added, owner_id);
            // The count is from the new text, so it includes the added field if that is hidden.
            if symbol.visibility != Visibility::Public {
                other_hidden_fields -= 1;
            }
            other_hidden_fields == 0
        }
        _ => false,
    }
}

/// How many members of `owner_id`, which is in the same file as `in_file`, are not public.
fn count_hidden_members(in_file: &Declaration, owner_id: SymbolId) -> usize {
    in_file.tables.member_counts.get(&owner_id).map_or(0, |counts| counts.not_public)
}

/// Whether a change that the signature does not show breaks other code.
fn breaks_beyond_signature(before: &Declaration, after: &Declaration) -> bool {
    if before.symbol().kind != after.symbol().kind {
        return true;
    }
    // Implementers that relied on the default body have to write their own.
    let is_in_interface = after.owner().is_some_and(|owner| owner.kind == Kind::Interface);
    if is_in_interface && has_default_body(before) && !has_default_body(after) {
        return true;
    }
    breaks_by_attributes(before, after)
}

/// Whether the declaration gains `#[non_exhaustive]`, or loses a derived trait or an attribute like `@staticmethod`.
fn breaks_by_attributes(before: &Declaration, after: &Declaration) -> bool {
    let rules = after.rules();
    let old_words = attribute_words(&before.document, before.symbol());
    let new_words = attribute_words(&after.document, after.symbol());

    let becomes_non_exhaustive =
        rules.non_exhaustive_attribute.is_some_and(|word| new_words.contains(word) && !old_words.contains(word));
    // The attribute forbids listing all fields, which a private field has ruled out already.
    let had_hidden_field = before.symbol().kind == Kind::Struct && count_hidden_members(before, before.id) > 0;
    if becomes_non_exhaustive && !had_hidden_field {
        return true;
    }

    let had_derive = rules.derive_attribute.is_some_and(|attribute| old_words.contains(attribute));
    old_words.difference(&new_words).any(|lost| {
        // Among the words of `#[derive(Clone)] #[serde(default)]`, the traits are those with a capital.
        let is_derived_trait = had_derive && lost.starts_with(char::is_uppercase);
        is_derived_trait || rules.attributes_seen_by_callers.contains(lost)
    })
}

/// Whether an interface's member has a default implementation, as `int F() => 1;` and `int F() { return 1; }` have.
fn has_default_body(member: &Declaration) -> bool {
    if !member.rules().interfaces_have_default_bodies {
        return false;
    }
    let symbol = member.symbol();
    let text = member.document.source.text();
    let after_name = text.get(symbol.name_span.end as usize..symbol.extent.end as usize).unwrap_or_default();
    if after_name.contains("=>") {
        return true;
    }
    // A method has no accessors, so `int F(int set) { return set; }` has a body although `set;` stands in it.
    let has_only_accessor_list = symbol.kind != Kind::Method && is_bare_accessor_list(after_name);
    after_name.ends_with('}') && !has_only_accessor_list
}

/// Whether the braces in `text` are those of `{ get; set; }`, which declares accessors and implements none.
fn is_bare_accessor_list(text: &str) -> bool {
    // An accessor with a body, as in `{ get { return set; } }`, has braces of its own.
    let has_nested_braces = text.matches('{').count() > 1;
    let mut statements = text.split_inclusive(';').filter(|piece| piece.ends_with(';'));
    !has_nested_braces && statements.any(|statement| matches!(words(statement).last(), Some("get" | "set" | "init")))
}

/// All words in the attributes of `symbol`, such as `derive` and `Clone` for `#[derive(Clone)]`.
fn attribute_words<'a>(document: &'a Document, symbol: &Symbol) -> BTreeSet<&'a str> {
    symbol.attributes.iter().flat_map(|attribute| words(attribute.of(document.source.text()))).collect()
}

/// The names that a file re-exports from other files. A wildcard, such as `pub use a::*`, counts as one name.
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
        // A leading underscore marks a name as private, or as no name at all in `pub use a::Trait as _`.
        // A name that the file declares itself, as in `export { Cart }`, is judged as a declaration.
        let exported = names_in_import(statement).into_iter();
        names.extend(exported.filter(|name| !name.starts_with('_') && !declared.contains(name)));
    }
    // `export * from './cart'` lists no names, so its whole line stands for them.
    if let Some(start) = rules.reexport_all {
        names.extend(text.lines().filter(|line| line.starts_with(start)).map(|line| line.trim_end_matches(';')));
    }
    names
}

/// The names that an import binds. Those of `pub use a::{self, B as C, d::*};` are `a`, `C` and `d::*`.
fn names_in_import(statement: &str) -> Vec<&str> {
    let mut names = Vec::new();
    // For each open brace, the word before it. That is the module which `self` means there.
    let mut open_modules = Vec::new();
    for piece in statement.split_inclusive([',', '{', '}']) {
        let item = piece.trim_end_matches([',', '}', ';']).trim();
        let last_word = words(item).last();
        if piece.ends_with('{') {
            open_modules.push(last_word);
        } else if item.ends_with('*') {
            names.push(item);
        } else if item == "self"
            && let Some(&Some(module)) = open_modules.last()
        {
            names.push(module);
        } else if let Some(name) = last_word {
            names.push(name);
        }
        if piece.ends_with('}') {
            open_modules.pop();
        }
    }
    names
}

//! This module finds the code that has to keep the same name as a symbol, although no server takes it for a use.
//!
//! Syntax cannot show that such a place really is tied to the symbol, so each is unverified.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_base::gap::UnverifiedReason;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::syntax::{self, Kind};
use symbridge_cache::text::words::{find_whole, is_word_char, words};
use symbridge_cache::text::{RelPath, any_holds};
use symbridge_workspace::Query;

use crate::binding::{Binding, Definition};
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::strings::{holders_of, is_in_naming_string};
use crate::supertypes::base_name;

/// Returns such places for `target`. `others` are those with its name that the server has bound to something else. Blocks.
pub(crate) fn find(
    query: &Query,
    target: &Target,
    others: &[(Site, Binding)],
) -> Result<Vec<(Site, UnverifiedReason)>> {
    let places_by_reason = [
        (examples_named_after(query, target)?, UnverifiedReason::InExample),
        (keys_in_strings(query, target)?, UnverifiedReason::InString),
        (names_passed_as_strings(query, target)?, UnverifiedReason::InString),
        (keys_of_untyped_objects(query, target, others)?, UnverifiedReason::ByShape),
        (places_in_markup(query, target)?, UnverifiedReason::InMarkup),
    ];
    let mut found = Vec::new();
    for (sites, reason) in places_by_reason {
        found.extend(sites.into_iter().map(|site| (site, reason)));
    }
    Ok(found)
}

/// Returns the tests such as Go's `ExampleCart_Total`, which `go test` rejects unless `Cart` has a `Total`.
fn examples_named_after(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let Some(prefix) = target.language().navigation.example_prefix else { return Ok(Vec::new()) };
    let symbol = target.symbol();
    let mut parts: Vec<&str> = symbol.qualifiers.iter().map(|receiver| &**receiver).collect();
    parts.extend(target.owner().map(|owner| &*owner.name));
    parts.push(&symbol.name);
    let example_name = format!("{prefix}{}", parts.join("_"));

    let folder = target.document().path.parent();
    let mut sites = Vec::new();
    for document in holders_of(query, &example_name, |path| path.parent() == folder && is_test_path(path))? {
        for (id, test) in document.outline.symbols.iter().enumerate() {
            // A further part names a method, or tells several examples apart.
            let rest = test.name.strip_prefix(&example_name);
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_')) {
                sites.push(Site::of_symbol(&document, id));
            }
        }
    }
    Ok(sites)
}

/// Returns the strings such as the `"size"` of `box["size"]`, if `target` is a field of a typed dictionary.
fn keys_in_strings(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let keyed_base = target.language().navigation.keyed_base;
    if !target.owner().is_some_and(|owner| owner.bases.iter().any(|base| Some(base_name(base)) == keyed_base)) {
        return Ok(Vec::new());
    }

    let name = &*target.symbol().name;
    let index = &query.workspace.index;
    let is_source = |path: &RelPath| index.grammar_of(path).is_some_and(|it| it.language() == target.language());
    let mut sites = Vec::new();
    for document in holders_of(query, name, is_source)? {
        let text = document.source.text();
        for offset in find_whole(text, name, &[]) {
            let is_quoted =
                text[..offset].ends_with(['"', '\'']) && text[offset + name.len()..].starts_with(['"', '\'']);
            if is_quoted && !any_holds(&document.outline.comments, offset as u32) {
                sites.push(Site::at(&document, offset as u32));
            }
        }
    }
    Ok(sites)
}

/// Returns the strings such as those of `getattr(cart, "total")` and `patch("shop.cart.total")`.
fn names_passed_as_strings(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let calls = target.language().navigation.calls_with_names;
    let is_local = target.owner().is_some_and(|owner| owner.kind.is_callable());
    if calls.is_empty() || is_local {
        return Ok(Vec::new());
    }

    // The index knows no words in strings, but it does know which files have those calls.
    let index = &query.workspace.index;
    let mut callers = BTreeSet::new();
    for call in calls {
        let lookup = query.with_parse_budget(|budget| index.holding(call, &RelPath::root(), budget));
        let in_language = lookup.files.into_iter().filter(|file| file.grammar.language() == target.language());
        callers.extend(in_language.map(|file| file.path));
    }

    let name = &*target.symbol().name;
    let mut sites = Vec::new();
    for document in holders_of(query, name, |path| callers.contains(path))? {
        let text = document.source.text();
        for offset in find_whole(text, name, &[]) {
            if is_in_naming_string(&document, offset as u32)
                && words(call_around(&text[..offset])).any(|word| calls.contains(&word))
            {
                sites.push(Site::at(&document, offset as u32));
            }
        }
    }
    Ok(sites)
}

/// Returns what is called by the innermost call that the code `before` a place has left open, such as `mock.patch`.
fn call_around(before: &str) -> &str {
    /// A name is one of a call's first arguments, so the call begins close by.
    const MAX_DISTANCE: usize = 400;

    let mut depth = 0;
    for (offset, character) in before.char_indices().rev().take(MAX_DISTANCE) {
        match character {
            ')' => depth += 1,
            '(' if depth > 0 => depth -= 1,
            '(' => return before[..offset].rsplit(|c| !is_word_char(c) && c != '.').next().unwrap_or_default(),
            _ => {}
        }
    }
    ""
}

/// Returns the places such as `<my-button>` for `MyButton`, in the markup of the components that can mean `target`.
fn places_in_markup(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let Some(places_tied_to) = target.language().navigation.tied_in_markup else { return Ok(Vec::new()) };
    let index = &query.workspace.index;
    let is_component =
        |path: &RelPath| index.grammar_of(path).is_some_and(|it| it.language() == target.language() && !it.can_parse());

    // Markup has only the names of its own script, but it can pass a property that another file declares.
    let name = &*target.symbol().name;
    let needed_text = if target.owner().is_some() { "" } else { name };
    let mut sites = Vec::new();
    for document in holders_of(query, needed_text, is_component)? {
        for offset in places_tied_to(document.source.text(), name) {
            sites.push(Site::at(&document, offset as u32));
        }
    }
    Ok(sites)
}

/// Returns the keys such as `size` in `const box = { size: 1 }`, if `target` is an interface's member of that name.
///
/// The server binds such a key to itself, since no type is expected where it stands. The object can still be passed
/// for the interface later. If the member is optional, not even the compiler notices when the two names part.
fn keys_of_untyped_objects(query: &Query, target: &Target, others: &[(Site, Binding)]) -> Result<Vec<Site>> {
    let is_of_interface = target
        .owner()
        .is_some_and(|owner| owner.kind.is_type() && owner.kind != Kind::Class && owner.kind != Kind::Enum);
    if !target.language().navigation.has_structural_objects || !is_of_interface {
        return Ok(Vec::new());
    }

    let mut own_definitions = Vec::new();
    for (site, binding) in others {
        if matches!(&binding[..], [Definition::Project(definition)] if definition.key() == site.key()) {
            own_definitions.push(site);
        }
    }
    let mut sites = Vec::new();
    for in_one_file in own_definitions.chunk_by(|a, b| a.file.path == b.file.path) {
        let document = query.workspace.document(&in_one_file[0].file)?;
        sites.extend(keys_among(&document, in_one_file));
    }
    Ok(sites)
}

/// Returns those of `sites` that are keys of object literals. The others declare variables and parameters.
fn keys_among(document: &Document, sites: &[&Site]) -> Vec<Site> {
    let Ok(tree) = syntax::tree(document.grammar, document.source.text()) else { return Vec::new() };
    let mut keys = Vec::new();
    for &site in sites {
        let name = tree.root_node().descendant_for_byte_range(site.offset as usize, site.offset as usize + 1);
        let entry = name.and_then(|name| name.parent());
        if entry.and_then(|entry| entry.parent()).is_some_and(|outer| outer.kind() == "object") {
            keys.push(site.clone());
        }
    }
    keys
}

//! This module finds where a rename's new name is in use already. Many languages accept such a clash without an error,
//! and silently change their meaning.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::NameScope;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId};
use symbridge_cache::text::words::{is_word_char, words};
use symbridge_cache::text::{Span, any_holds};
use symbridge_navigate::binding::{Definition, bind};
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::listing::site_list;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_verify::Rename;
use symbridge_workspace::Query;

use crate::history::History;
use crate::remarks::{Objection, SiteLines};

/// How many of the latest changes are searched for a rename that this one takes back.
const RECENT_CHANGES: usize = 20;

/// Fails if `name` is declared in the target's scope, or in a type that is a direct base of the target's type or
/// derives directly from it.
///
/// If the target would only become an overload, an objection is returned instead. There is none if the rename only
/// takes back a recent one, since the target was such an overload before.
pub(super) async fn check_declarations(query: &Query, target: &Target, name: &str) -> Result<Option<Objection>> {
    let target = target.clone();
    let name = name.to_owned();
    query.blocking(move |query| check_declarations_blocking(query, &target, &name)).await
}

fn check_declarations_blocking(query: &Query, target: &Target, name: &str) -> Result<Option<Objection>> {
    let mut clashes = declarations_named(query, name, target.language(), |kind| kind != Kind::Constructor)?;
    clashes.retain(|site| would_clash(query, target, site));
    if clashes.is_empty() {
        return Ok(None);
    }

    if !clashes.iter().all(|site| would_overload(query, target, site)) {
        let header = format!("{name} is in use, so {} was not renamed", target.name_path());
        let listed = site_list(&query.workspace, &header, &clashes);
        return Err(Code::Refused.error(format!("{listed}\nChoose another name")));
    }
    if takes_back_recent_rename(query, target, name) {
        return Ok(None);
    }
    Ok(Some(Objection::BecomesOverload { name: name.to_owned(), sites: SiteLines::of(&query.workspace, &clashes) }))
}

/// Whether the declaration at `site` would clash with the target, if they had the same name.
fn would_clash(query: &Query, target: &Target, site: &Site) -> bool {
    let Ok(other) = query.workspace.document(&site.file) else { return false };
    let Some(other_id) = site.symbol() else { return false };
    let (own, own_id) = &target.declarations[0];
    if is_same_scope(own, *own_id, &other, other_id) {
        return true;
    }

    let Some(own_type) = target.owner() else { return false };
    let Some(other_type) = other.outline.parent(other_id).map(|id| &other.outline.symbols[id]) else { return false };
    derives_from(other_type, own_type) || derives_from(own_type, other_type)
}

/// Whether two declarations are directly in the same type, namespace or module, which may span several files.
pub(super) fn is_same_scope(own: &Document, own_id: SymbolId, other: &Document, other_id: SymbolId) -> bool {
    let is_same_folder = other.path.parent() == own.path.parent();
    if implied_type(own).is_some() || implied_type(other).is_some() {
        // A Razor component declares a class without writing it or its namespace, which comes from its folder. That
        // folder also holds the class's other part, so the folders and the types are compared, and not the namespaces.
        return is_same_folder && types_around(other, other_id) == types_around(own, own_id);
    }
    let files_share_scopes = match own.grammar.language().editing.clash_scope {
        NameScope::Project => true,
        NameScope::Folder => is_same_folder,
        NameScope::File => other.path == own.path,
    };
    files_share_scopes && names_around(&other.outline, other_id) == names_around(&own.outline, own_id)
}

/// Whether the header of `derived` names `base`.
pub(super) fn derives_from(derived: &Symbol, base: &Symbol) -> bool {
    derived.bases.iter().any(|written| words(written).any(|word| word == &*base.name))
}

/// Whether the declaration at `site` and the target could stand side by side as overloads.
fn would_overload(query: &Query, target: &Target, site: &Site) -> bool {
    let language = target.document().grammar.language();
    let own = target.symbol();
    // In Rust, methods share a name only if they belong to different traits, and a call's arguments do not choose among them.
    if !own.kind.is_callable() || !language.navigation.has_overloads || !language.editing.arguments_choose_overload {
        return false;
    }
    let Ok(outline) = query.workspace.outline(&site.file) else { return false };
    let Some(other) = site.symbol().and_then(|id| outline.symbols.get(id)) else { return false };
    other.kind.is_callable() && other.parameters != own.parameters
}

/// Whether one of the latest changes renamed `name` to the target's present name.
fn takes_back_recent_rename(query: &Query, target: &Target, name: &str) -> bool {
    let history = History::of(&query.workspace);
    let opposite = Some(Rename { old: name.to_owned(), new: target.symbol().name.to_string() });
    let recent = history.recent();
    recent.iter().take(RECENT_CHANGES).any(|id| history.load(id).is_ok_and(|change| change.renamed == opposite))
}

/// Returns the places where something else is called `name`, and could capture one of the `renamed` places. Blocks.
///
/// If the field `total` becomes `sum`, then in `int sum = 0; return total;` the local captures the field's use.
pub(super) fn captures(query: &Query, target: &Target, renamed: &[Site], name: &str) -> Vec<Site> {
    let is_member = target.owner().is_some_and(|owner| owner.kind.is_type() || owner.kind == Kind::Extension)
        || !target.symbol().qualifiers.is_empty()
        || implied_type(target.document()).is_some();

    let mut found = Vec::new();
    for in_one_file in renamed.chunk_by(|a, b| a.file.path == b.file.path) {
        let Ok(document) = query.workspace.document(&in_one_file[0].file) else { continue };
        for site in in_one_file {
            // `this.total` cannot be captured, nor can the name in a member's own declaration.
            if !is_unqualified(&document, site.offset) || is_member && site.is_declaration {
                continue;
            }
            // Only a name in the declaration that uses a member can capture that use. For any other symbol, the
            // capturing name can be anywhere in the file.
            let scope = match site.symbol() {
                Some(id) if is_member => document.outline.symbols[id].extent,
                _ => Span::new(0, document.source.text().len()),
            };
            found.extend(unqualified_sites(&document, scope, name));
        }
    }
    found.sort_by_cached_key(Site::key);
    found.dedup_by_key(|site| site.key());
    found
}

/// Returns an objection if any of the `captured` places is code.
pub(super) async fn object_to_captures(query: &Query, captured: Vec<Site>, name: &str) -> Result<Option<Objection>> {
    let (mut in_code, in_markup): (Vec<Site>, Vec<Site>) =
        captured.into_iter().partition(|site| site.file.grammar.can_parse());

    // In a Razor file a word can be mere markup, which only a server can tell.
    if let Some(first) = in_markup.first() {
        let sites = &in_markup;
        // Most of the time is kept for checking the renamed code.
        let ask = |session| async move { bind(query, &session, sites, query.share_of_time(0.3)).await };
        let bindings = query.with_server(first.file.grammar.language_name(), ask).await??.found;
        for (site, binding) in in_markup.into_iter().zip(bindings) {
            if !matches!(binding.as_deref(), Some([Definition::NotCode])) {
                in_code.push(site);
            }
        }
    }
    if in_code.is_empty() {
        return Ok(None);
    }

    let sites = query.blocking(move |query| Ok(SiteLines::of(&query.workspace, &in_code))).await?;
    Ok(Some(Objection::NameCaptured { name: name.to_owned(), sites }))
}

/// Returns the places within `scope` where `name` stands by itself.
fn unqualified_sites(document: &Document, scope: Span, name: &str) -> Vec<Site> {
    let outline = &document.outline;
    let mut sites = Vec::new();
    for occurrence in outline.occurrences_in(document.grammar, document.source.text(), scope, name) {
        let site = Site::at(document, occurrence.start);
        // The declaration of another type's member captures nothing, since that member is reached through its type.
        let owner = site.symbol().and_then(|id| outline.parent(id));
        let declares_member = site.is_declaration && owner.is_some_and(|owner| outline.symbols[owner].kind.is_type());
        if is_unqualified(document, site.offset) && !declares_member {
            sites.push(site);
        }
    }
    sites
}

/// Whether the name at `offset` is looked up in the scopes around it, and not in something that is written before it.
fn is_unqualified(document: &Document, offset: u32) -> bool {
    let text = document.source.text();
    if implied_type(document).is_some() && is_tag_or_attribute(text, offset) {
        return false;
    }
    let before = Span { start: 0, end: offset }.of(text).trim_end();
    // These only look like access operators: a comment's full stop, the `..` of a range, and the ` ->` of a lambda.
    let follows_comment = !before.is_empty() && any_holds(&document.outline.comments, before.len() as u32 - 1);
    if follows_comment || before.ends_with("..") || before.ends_with(" ->") {
        return true;
    }
    document.grammar.language().linking.strip_access_operator(before).is_none()
}

/// Whether the name at `offset` is written as in `<Name>`, `Name="value"` or `@bind-Name`. There it is a component, or
/// a parameter of the component that is being used, which nothing in this file can capture.
fn is_tag_or_attribute(text: &str, offset: u32) -> bool {
    let Some((before, rest)) = text.split_at_checked(offset as usize) else { return false };
    let after = rest.trim_start_matches(is_word_char);
    // After a word, `<` opens type arguments.
    let is_opening_tag = before.strip_suffix('<').is_some_and(|earlier| !earlier.ends_with(is_word_char));
    let has_value = ["=\"", "='", "=@"].iter().any(|start| after.starts_with(start));
    is_opening_tag || has_value || before.ends_with("</") || before.ends_with("@bind-")
}

/// Returns the type that a whole file declares without saying so, as a Razor component does.
fn implied_type(document: &Document) -> Option<&str> {
    document.grammar.implied_type(&document.path)
}

/// Returns the names around `id` without namespaces, outermost first.
fn types_around(document: &Document, id: SymbolId) -> Vec<&str> {
    let mut names = Vec::from_iter(implied_type(document));
    for outer in document.outline.path(id) {
        let symbol = &document.outline.symbols[outer];
        if outer != id && !symbol.kind.is_namespace() {
            names.push(&symbol.name);
        }
    }
    names
}

/// Returns all the names that come before that of `id` in its full name, outermost first.
fn names_around(outline: &Outline, id: SymbolId) -> Vec<&str> {
    let mut names: Vec<&str> = Vec::new();
    for outer in outline.path(id) {
        let symbol = &outline.symbols[outer];
        names.extend(symbol.qualifiers.iter().map(|qualifier| &**qualifier));
        names.push(&symbol.name);
    }
    names.pop();
    names
}

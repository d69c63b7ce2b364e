//! Names in use. Many languages accept a clash without an error, and change their meaning.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId};
use symbridge_cache::text::Span;
use symbridge_cache::text::words::{is_word_char, words};
use symbridge_navigate::binding::{Definition, bind};
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::listing::site_list;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use crate::{History, Objection, SiteLines};

const RECENT_CHANGES: usize = 20;

/// Fails if `name` is declared in the target's scope, or in a direct base or heir of its type.
/// Becoming an overload is only an objection, and none if the symbol was one until a recent rename.
pub(super) fn check_declarations(query: &Query, target: &Target, name: &str) -> Result<Option<Objection>> {
    let (own, own_id) = &target.declarations[0];
    let derives = |heir: Option<&Symbol>, base: Option<&Symbol>| {
        heir.zip(base).is_some_and(|(heir, base)| heir.bases.iter().any(|it| words(it).any(|word| word == &*base.name)))
    };
    let clashes = |site: &Site| {
        let (Ok(other), Some(id)) = (query.workspace.document(&site.file), site.symbol()) else { return false };
        let (is_same_file, is_same_folder) = (other.path == own.path, other.path.parent() == own.path.parent());
        let shares_scopes = match own.grammar.language_name() {
            "csharp" | "cpp" | "php" | "ruby" | "elixir" => true,
            "go" | "java" | "kotlin" => is_same_folder,
            _ => is_same_file,
        };
        let owner = other.outline.parent(id).map(|owner| &other.outline.symbols[owner]);
        let is_same_scope = if implied_type(own).is_some() || implied_type(&other).is_some() {
            // A component's namespace comes from its folder, which also holds the class's other part.
            is_same_folder && types_around(&other, id) == types_around(own, *own_id)
        } else {
            shares_scopes && scope_of(&other.outline, id) == scope_of(&own.outline, *own_id)
        };
        is_same_scope || derives(owner, target.owner()) || derives(target.owner(), owner)
    };
    let found: Vec<Site> = declarations_named(query, name, target.language(), |kind| kind != Kind::Constructor)?
        .into_iter()
        .filter(clashes)
        .collect();
    if found.is_empty() {
        return Ok(None);
    }
    let is_overload = |site: &Site| {
        let outline = query.workspace.outline(&site.file).ok();
        let other = outline.as_ref().zip(site.symbol()).and_then(|(outline, id)| outline.symbols.get(id));
        other.is_some_and(|it| it.kind.is_callable() && it.parameters != target.symbol().parameters)
    };
    if target.symbol().kind.is_callable()
        && own.grammar.language().navigation.has_overloads
        && own.grammar.language_name() != "rust"
        && found.iter().all(is_overload)
    {
        let (history, undone) = (
            History::of(&query.workspace),
            Some(symbridge_verify::Rename { old: name.to_owned(), new: target.symbol().name.to_string() }),
        );
        let is_going_back = history
            .recent()
            .iter()
            .take(RECENT_CHANGES)
            .any(|id| history.load(id).is_ok_and(|it| it.renamed == undone));
        return Ok((!is_going_back).then(|| Objection::BecomesOverload {
            name: name.to_owned(),
            sites: SiteLines::of(&query.workspace, &found),
        }));
    }
    let listed =
        site_list(&query.workspace, &format!("{name} is in use, so {} was not renamed", target.name_path()), &found);
    Err(Code::Refused.error(format!("{listed}\nChoose another name")))
}

/// The places where a renamed one can see something else called `name`, such as a local. Blocks.
pub(super) fn captures(query: &Query, target: &Target, renamed: &[Site], name: &str) -> Vec<Site> {
    let is_member = target.owner().is_some_and(|owner| owner.kind.is_type() || owner.kind == Kind::Extension)
        || !target.symbol().qualifiers.is_empty()
        || implied_type(target.document()).is_some();
    let mut found = Vec::new();
    for sites in renamed.chunk_by(|a, b| a.file.path == b.file.path) {
        let Ok(document) = query.workspace.document(&sites[0].file) else { continue };
        let (outline, text) = (&document.outline, document.source.text());
        let is_bare = |offset: u32| {
            let before = Span { start: 0, end: offset }.of(text).trim_end();
            if implied_type(&document).is_some() && is_tag_or_attribute(text, offset) {
                return false;
            }
            !(before.ends_with('.') || before.ends_with("::") || before.ends_with("->"))
        };
        for site in sites.iter().filter(|site| is_bare(site.offset) && !(is_member && site.is_declaration)) {
            let around =
                site.symbol().filter(|_| is_member).map_or(Span::new(0, text.len()), |id| outline.symbols[id].extent);
            let others = outline.occurrences_in(document.grammar, text, around, name).into_iter();
            let others = others.map(|it| Site::at(&document, it.start)).filter(|it| is_bare(it.offset));
            // A member of some other type is reached through that type.
            let is_foreign_member = |it: &Site| {
                let owner = it.symbol().filter(|_| it.is_declaration).and_then(|id| outline.parent(id));
                owner.is_some_and(|owner| outline.symbols[owner].kind.is_type())
            };
            found.extend(others.filter(|it| !is_foreign_member(it)));
        }
    }
    found.sort_by_cached_key(Site::key);
    found.dedup_by_key(|site| site.key());
    found
}

/// An objection, if any of `captured` is code. In a Razor file a word can be mere markup, which only a server can tell.
pub(super) async fn object_to_captures(query: &Query, captured: Vec<Site>, name: &str) -> Result<Option<Objection>> {
    let (mut code, in_templates): (Vec<Site>, Vec<Site>) =
        captured.into_iter().partition(|site| site.file.grammar.can_parse());
    if let Some(first) = in_templates.first() {
        let sites = &in_templates;
        let ask = |session| async move { bind(query, &session, sites, query.share_of_time(0.3)).await };
        let found = query.with_server(first.file.grammar.language_name(), ask).await??.found;
        for (site, meaning) in in_templates.into_iter().zip(found) {
            if !matches!(meaning.as_deref(), Some([Definition::NotCode])) {
                code.push(site);
            }
        }
    }
    if code.is_empty() {
        return Ok(None);
    }
    let name = name.to_owned();
    query
        .blocking(move |query| {
            Ok(Some(Objection::NameCaptured { name, sites: SiteLines::of(&query.workspace, &code) }))
        })
        .await
}

/// Whether the name at `offset` is written as in `<Name>`, `Name="value"` or `@bind-Name`. There
/// it is a parameter of the component that is being used, which nothing in this file can capture.
fn is_tag_or_attribute(text: &str, offset: u32) -> bool {
    let Some((before, rest)) = text.split_at_checked(offset as usize) else { return false };
    let after = rest.trim_start_matches(is_word_char);
    let is_opening_tag = before.strip_suffix('<').is_some_and(|it| !it.ends_with(is_word_char));
    let has_value = ["=\"", "='", "=@"].iter().any(|it| after.starts_with(it));
    is_opening_tag || has_value || before.ends_with("</") || before.ends_with("@bind-")
}

fn implied_type(document: &Document) -> Option<&str> {
    document.grammar.implied_type(&document.path)
}

/// The names around `id` without namespaces, outermost first.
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

fn scope_of(outline: &Outline, id: SymbolId) -> Vec<&str> {
    let path = outline.path(id).into_iter().map(|id| &outline.symbols[id]);
    let mut names: Vec<&str> = path.flat_map(|it| it.qualifiers.iter().chain([&it.name])).map(|it| &**it).collect();
    names.pop();
    names
}

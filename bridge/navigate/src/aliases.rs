//! This module finds every word by which code can mean a symbol: its own names, and the aliases that imports give it.

use std::collections::BTreeSet;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Alias, Kind, Modifiers};
use symbridge_cache::text::{RelPath, words};
use symbridge_workspace::{Query, Workspace};

use crate::default_exports;
use crate::occurrences::{Site, occurrences};
use crate::resolve::Target;
use crate::string_keys;

/// How many names of one symbol are searched for. An alias can be exported again under a new alias, but real chains of
/// them are short.
const MAX_NAMES: usize = 24;

/// The places that may mean a symbol.
#[derive(Default)]
pub(crate) struct Mentions {
    /// The places that hold its name or an alias of it, in order.
    pub(crate) sites: Vec<Site>,
    /// The imports that may get it as a default export, and give it no name.
    pub(crate) nameless_imports: Vec<Site>,
}

/// Lists every place in the target's language that may mean it.
pub(crate) async fn mentions(query: &Query, target: &Target) -> Result<(Mentions, Coverage)> {
    let target = target.clone();
    query.blocking(move |query| find_mentions(query, &target)).await
}

/// Searches for each name of `target` in turn. An import that renames one adds another name to search for. Blocks.
fn find_mentions(query: &Query, target: &Target) -> Result<(Mentions, Coverage)> {
    let workspace = &query.workspace;
    let family = language_family(workspace, &target.document().path);
    let is_in_family = |path: &RelPath| language_family(workspace, path) == family;
    let visible_in = target.visible_in();
    let can_see_target = |path: &RelPath| visible_in.includes(&target.document().path, path) && is_in_family(path);

    // The outline calls an export without a name by its keyword. Only the file's importers can mean it by that word.
    let symbol = target.symbol();
    let is_anonymous = symbol.modifiers.contains(Modifiers::DEFAULT_EXPORT) && &*symbol.name == Alias::DEFAULT_EXPORT;

    let mut search = MentionSearch {
        query,
        target,
        names: if is_anonymous { Vec::new() } else { own_names(target) },
        default_exporters: BTreeSet::new(),
        found: Mentions::default(),
        coverage: Coverage::complete(),
    };
    let own_name_count = search.names.len();
    for (document, id) in &target.declarations {
        search.follow_default_export(document, document.outline.symbols[*id].name_span.start);
    }

    let mut next = 0;
    // The list grows as aliases are found.
    while let Some(name) = search.names.get(next).cloned() {
        if next == MAX_NAMES {
            search.coverage.add(Gap::TooManyAliases { limit: MAX_NAMES });
            break;
        }
        for site in occurrences(query, &name, can_see_target, &mut search.coverage) {
            search.follow(&site, &name);
            // In `import Cart as Basket` the use is `Cart`, which is listed already. `Basket` is only declared there.
            let is_alias_in_import = next >= own_name_count && site.is_import;
            if !is_alias_in_import {
                search.found.sites.push(site);
            }
        }
        next += 1;
    }

    let MentionSearch { mut found, coverage, .. } = search;
    found.sites.extend(string_keys::find(query, target)?.into_iter().filter(|site| can_see_target(&site.file.path)));
    found.sites.sort_by_cached_key(Site::key);
    found.sites.dedup_by_key(|site| site.key());
    Ok((found, coverage))
}

/// The state of a search for all the names of one symbol.
struct MentionSearch<'a> {
    query: &'a Query,
    target: &'a Target,
    /// The names to search the whole project for.
    names: Vec<String>,
    /// The files whose default export has been followed.
    default_exporters: BTreeSet<RelPath>,
    found: Mentions,
    coverage: Coverage,
}

impl MentionSearch<'_> {
    /// Takes up any other name that the `name` at `site` is given there.
    fn follow(&mut self, site: &Site, name: &str) {
        // A default export stands outside all declarations, and only a symbol outside all types can be one.
        let may_be_default_export = site.enclosing.is_none()
            && self.target.owner().is_none()
            && self.target.language().linking.has_default_exports;
        if !site.is_import && !may_be_default_export {
            return;
        }
        let Ok(document) = self.query.workspace.document(&site.file) else { return };
        if let Some(alias) = alias_given(&document, site.offset, name) {
            self.add_name(alias);
        }
        self.follow_default_export(&document, site.offset);
    }

    /// Adds the importers' uses, if the name at `offset` is the default export of `document`.
    fn follow_default_export(&mut self, document: &Document, offset: u32) {
        if !default_exports::is_exported_at(document, offset) || !self.default_exporters.insert(document.path.clone()) {
            return;
        }
        let uses = default_exports::find(self.query, self.target, &document.path, &mut self.coverage);
        for name in uses.exported_names {
            self.add_name(name);
        }
        self.found.nameless_imports.extend(uses.nameless);
        for site in uses.named {
            // An importer can export it as its own default in turn.
            if site.enclosing.is_none()
                && let Ok(importer) = self.query.workspace.document(&site.file)
            {
                self.follow_default_export(&importer, site.offset);
            }
            self.found.sites.push(site);
        }
    }

    fn add_name(&mut self, name: String) {
        if !self.names.contains(&name) {
            self.names.push(name);
        }
    }
}

/// Names the language of `path`, with one name for languages that use each other's symbols.
///
/// Java and Kotlin are such a pair. Neither's server sees the other's files, so only the index finds the uses there.
fn language_family(workspace: &Workspace, path: &RelPath) -> Option<String> {
    let name = workspace.language_of(path)?;
    match Language::named(&name).and_then(|language| language.linking.shares_graph_with) {
        Some(partner) => Some(partner.name.to_owned()),
        None => Some(name),
    }
}

/// The names that code can use for `target` without an alias. Operators, indexers and the like have none.
pub(crate) fn own_names(target: &Target) -> Vec<String> {
    let symbol = target.symbol();
    let rules = &target.language().navigation;
    let mut names = Vec::new();

    let has_word = words::words(&symbol.name).next().is_some();
    if has_word && symbol.kind != Kind::Operator && !rules.placeholder_names.contains(&&*symbol.name) {
        names.push(symbol.name.to_string());
    }
    // A constructor is called by the name of its type, which need not be its own.
    if symbol.kind == Kind::Constructor
        && let Some(owner) = target.owner()
    {
        names.push(owner.name.to_string());
    }
    // `[Audit]` means the class `AuditAttribute`.
    if matches!(symbol.kind, Kind::Class | Kind::Constructor)
        && let Some(suffix) = rules.optional_class_suffix
        && let Some(short) = symbol.name.strip_suffix(suffix)
        && !short.is_empty()
    {
        names.push(short.to_owned());
    }
    names.dedup();
    names
}

/// Returns the new name that an import gives to the `name` at `offset`.
///
/// That is `Alias` in `name as Alias`, in JavaScript's `{ name: Alias }` and in `using Alias = Some.name;`.
pub fn alias_given(document: &Document, offset: u32, name: &str) -> Option<String> {
    let import = document.outline.import_at(offset)?;
    let renames_it =
        |alias: &&Alias| *alias.original == *name && alias.original_span.is_some_and(|span| span.holds(offset));
    let alias = import.aliases.iter().find(renames_it)?;
    // Code cannot use the new name in `use Write as _` or in `export { cart as default }`.
    if matches!(&*alias.name, "_" | Alias::DEFAULT_EXPORT) {
        return None;
    }
    Some(alias.name.to_string())
}

/// If an import introduces an alias at `offset`, returns the offset of the name that the alias stands for.
pub(crate) fn original_of_alias(document: &Document, offset: u32) -> Option<u32> {
    let import = document.outline.import_at(offset)?;
    let alias = import.aliases.iter().find(|alias| alias.name_span.holds(offset))?;
    Some(alias.original_span?.start)
}

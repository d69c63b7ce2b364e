//! This module finds the uses of one symbol. It asks a server, and cross-checks every place that has the name.
//!
//! The cross-check asks the server singly about each place that has the name but is not among the reported uses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{Gap, UnverifiedReason};
use symbridge_bindings::Located;
use symbridge_cache::index::{Document, Index};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::{RelPath, Span, words};
use symbridge_servers::{Launch, Location, Relation, Session, Target as LocationTarget};
use symbridge_workspace::{Query, RequestError};

use crate::aliases::{Mentions, alias_given, mentions, original_of_alias, own_names};
use crate::binding::{Binding, Definition, external_path};
use crate::cross_check::{checked_bindings, cross_check, note_unverified};
use crate::fallback::by_server_or_name;
use crate::links::Endpoint;
use crate::occurrences::{Site, declares_name_at};
use crate::resolve::Target;
use crate::semantics::{Semantics, sought};
use crate::unnamed;

/// The uses of a symbol, each list in file order.
#[derive(Default)]
pub struct References {
    /// The places that a server has confirmed.
    pub confirmed: Vec<Site>,
    /// The uses in text that is not a readable file of the project, such as generated code, by path and line.
    pub elsewhere: Vec<(String, u32)>,
    /// The places with the name that may or may not mean the symbol.
    pub unverified: Vec<(Site, UnverifiedReason)>,
    /// The places with the name that the server has bound to something else.
    pub(crate) others: Vec<(Site, Binding)>,
}

impl References {
    /// Adds gaps for the unverified places to `coverage`.
    pub fn note_unverified(&self, coverage: &mut Coverage) {
        note_unverified(self.unverified.iter().map(|(_, reason)| *reason), coverage);
    }

    /// Returns the places in strings and comments that mean another symbol, whose declaration `is_wanted` accepts.
    pub fn others_in_text(&self, is_wanted: impl Fn(&Site) -> bool) -> Vec<Site> {
        let mut sites = Vec::new();
        for (site, binding) in &self.others {
            if site.is_prose && binding.iter().filter_map(Definition::declaration).any(&is_wanted) {
                sites.push(site.clone());
            }
        }
        sites
    }
}

/// Finds the uses of `target`. Without a server, every place with its name is listed as unverified.
pub async fn references(query: &Query, target: &Target) -> Result<(References, Coverage)> {
    let (found, mut coverage) = raw_references(query, target).await?;
    found.note_unverified(&mut coverage);
    Ok((found, coverage))
}

/// Finds the same as [`references`], but the coverage does not count the unverified places yet.
///
/// It is for a caller that can rule out some of them, and then calls [`References::note_unverified`] for the rest.
pub async fn raw_references(query: &Query, target: &Target) -> Result<(References, Coverage)> {
    let ask = |semantics: Option<Semantics>| async move {
        let mut coverage = Coverage::complete();
        let found = find_uses(query, semantics.as_ref(), target, Uses::All, &mut coverage).await?;
        Ok((found, coverage))
    };
    by_server_or_name(query, target, ask).await
}

/// Finds what each of `sites` refers to, or `None` where the server cannot say. The sites must be in file order.
pub async fn definitions(
    query: &Query,
    session: &Arc<Session>,
    sites: &[Site],
) -> Result<Vec<Option<Endpoint>>, RequestError> {
    let mut endpoints = Vec::with_capacity(sites.len());
    for binding in checked_bindings(query, Some(&Semantics::of_server(session)), sites).await?.bindings {
        let definition = match binding {
            Ok(binding) => binding.into_iter().next(),
            Err(UnverifiedReason::OutOfTime) => {
                let message = "the language server did not resolve all names in time. Ask again to go on";
                return Err(Code::Timeout.error(message).into());
            }
            Err(_) => None,
        };
        endpoints.push(definition.map(|definition| Endpoint::by_location(&query.workspace.index, definition)));
    }
    Ok(endpoints)
}

/// Which uses of a symbol are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Uses {
    All,
    /// The uses that run the symbol or pass it as a value, which leaves out imports and doc comments.
    InCode,
}

impl Uses {
    fn includes(self, site: &Site) -> bool {
        self == Self::All || !(site.is_import || site.is_prose)
    }
}

/// Finds the `wanted` uses of `target`, both those by its name and those that do not hold it.
pub(crate) async fn find_uses(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    wanted: Uses,
    coverage: &mut Coverage,
) -> Result<References, RequestError> {
    let mut found = find_named_uses(query, semantics, target, wanted, coverage).await?;
    if let Some(semantics) = semantics {
        let unnamed = unnamed::find(query, semantics, target, &found.others, coverage).await?;
        found.confirmed.extend(unnamed.confirmed);
        found.unverified.extend(unnamed.unverified);
    }
    // A server counts `Cart(1)` as a use of the class alone, although it runs `Cart.__init__`.
    if let Some(class) = initialized_class(target) {
        let of_class = find_named_uses(query, semantics, &class, Uses::InCode, coverage).await?;
        let keep_calls = move |query: &Query| Ok(constructions(query, of_class));
        let constructions = query.blocking(keep_calls).await?;
        found.confirmed.extend(constructions.confirmed);
        found.unverified.extend(constructions.unverified);
    }

    found.confirmed.sort_by_cached_key(Site::key);
    found.confirmed.dedup_by_key(|site| site.key());
    found.unverified.sort_by_cached_key(|(site, _)| site.key());
    Ok(found)
}

/// Returns the class that `target` initializes, in a language that runs it when the class is called.
fn initialized_class(target: &Target) -> Option<Target> {
    if target.language().navigation.initializer_name != Some(&*target.symbol().name) {
        return None;
    }
    let class = target.document().outline.parent(target.id())?;
    Some(Target { declarations: vec![(target.document().clone(), class)] })
}

/// Keeps those uses of a class that run its initializer, or may. Blocks.
///
/// `Cart(1)` and `Cart[int](1)` run it. A class that has bases and no initializer of its own may inherit it, so a use in such a
/// class is kept as unverified. A use whose file cannot be read is kept too, since nothing rules it out.
fn constructions(query: &Query, mut uses: References) -> References {
    let is_called = |site: &Site| {
        let Ok(source) = query.workspace.index.read_source(&site.file.path) else { return true };
        let from_name = source.text().get(site.offset as usize..).unwrap_or_default();
        from_name.trim_start_matches(words::is_word_char).starts_with(['(', '['])
    };
    let is_inherited = |site: &Site| {
        let Ok(outline) = query.workspace.outline(&site.file) else { return true };
        let Some((id, Kind::Class)) = site.enclosing else { return false };
        let initializer = site.file.grammar.language().navigation.initializer_name;
        let has_its_own = outline.children(Some(id)).any(|member| Some(&*outline.symbols[member].name) == initializer);
        !has_its_own && outline.symbols.get(id).is_some_and(|class| !class.bases.is_empty())
    };

    uses.unverified.retain(|(site, _)| is_called(site) || is_inherited(site));
    for site in std::mem::take(&mut uses.confirmed) {
        if is_inherited(&site) {
            uses.unverified.push((site, UnverifiedReason::ByShape));
        } else if is_called(&site) {
            uses.confirmed.push(site);
        }
    }
    uses
}

/// Asks the server for the uses of `target`, and cross-checks each mention of its name that the server left out.
async fn find_named_uses(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    wanted: Uses,
    coverage: &mut Coverage,
) -> Result<References, RequestError> {
    let loads_begun = || semantics.and_then(Semantics::session).map(|session| session.loads_begun());
    let loads_before = loads_begun();
    // The index is read while the server thinks.
    let ask_index = async { mentions(query, target).await.map_err(RequestError::from) };
    let (by_name, mut reported) = tokio::try_join!(ask_index, ask_server(query, semantics, target, wanted))?;
    let (Mentions { sites: mut candidates, nameless_imports }, index_coverage) = by_name;
    coverage.extend(index_coverage);
    candidates.retain(|site| wanted.includes(site));

    let mut checked = cross_check(query, semantics, target, reported.missing(&candidates)).await?;
    // Opening the files that the server had missed can show it more, such as uses without the name.
    let had_missed_uses = checked.has_asked && !checked.confirmed.is_empty();
    // If the server has begun to load more of the project since it was asked, its answer may be out of date too.
    let has_loaded_more = loads_begun() != loads_before;
    if had_missed_uses || has_loaded_more {
        reported = ask_server(query, semantics, target, wanted).await?;
        checked = cross_check(query, semantics, target, reported.missing(&candidates)).await?;
    }
    for site in checked.confirmed {
        reported.add(site);
    }

    if let Some(semantics) = semantics {
        // A project that did not load properly may be why the server could not resolve a name.
        let has_unresolved = checked.unverified.iter().any(|(_, reason)| *reason == UnverifiedReason::Unresolved);
        if has_unresolved && semantics.has_load_warnings() {
            coverage.add(Gap::LoadWarnings);
        }
        note_ignored_aliases(&query.workspace.index, target, &reported, coverage);
        note_blind_spots(query, semantics, target, &reported, coverage);
    }
    let mut unverified = checked.unverified;
    unverified.extend(nameless_imports.into_iter().map(|site| (site, UnverifiedReason::NamelessImport)));
    Ok(References {
        confirmed: reported.sites.into_values().filter(|site| wanted.includes(site)).collect(),
        elsewhere: reported.elsewhere.into_iter().collect(),
        unverified,
        others: checked.others,
    })
}

/// The uses that a server has reported.
#[derive(Default)]
struct Reported {
    /// By [`Site::key`], which also merges the repeats that come from each target framework.
    sites: BTreeMap<(RelPath, u32), Site>,
    /// The uses in text that is not a readable file of the project, by path and line.
    elsewhere: BTreeSet<(String, u32)>,
}

impl Reported {
    fn add(&mut self, site: Site) {
        self.sites.insert(site.key(), site);
    }

    /// Returns the `candidates` that have not been reported.
    fn missing(&self, candidates: &[Site]) -> Vec<Site> {
        candidates.iter().filter(|site| !self.sites.contains_key(&site.key())).cloned().collect()
    }
}

/// Asks the server for the `wanted` uses of `target`. Without a server, nothing is reported.
async fn ask_server(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    wanted: Uses,
) -> Result<Reported, RequestError> {
    let name = target.symbol().name.clone();
    let Some(semantics) = semantics.cloned() else { return Ok(Reported::default()) };
    if let Semantics::Stored(stored) = semantics {
        let uses = stored.uses(query, sought(target)).await?;
        return Ok(query.blocking(move |query| locate_stored(query, stored.launch(), &name, uses)).await?);
    }
    let (document, offset) = target.loaded_name(&query.workspace);
    let callers = match wanted {
        Uses::InCode => semantics.relatives(query, Relation::Callers, document, offset).await?,
        Uses::All => None,
    };
    // A server without a call hierarchy is asked for all references.
    let locations = match callers {
        Some(callers) => callers.into_iter().flat_map(|caller| caller.calls).collect(),
        None => semantics.references(query, document, offset).await?,
    };
    Ok(query.blocking(move |query| locate(query, semantics.launch(), &name, locations)).await?)
}

/// Turns the stored `uses` of `name` into sites. Blocks.
fn locate_stored(query: &Query, launch: &Launch, name: &str, uses: Vec<Located>) -> Result<Reported> {
    let mut sites = Vec::new();
    let mut locations = Vec::new();
    for located in uses {
        match located {
            Located::InSource(document, start) => {
                sites.extend(use_in_span(&document, Span { start, end: start }, name))
            }
            Located::Elsewhere(location) => locations.push(location),
        }
    }
    let mut reported = locate(query, launch, name, locations)?;
    for site in sites {
        reported.add(site);
    }
    Ok(reported)
}

/// Turns the server's `locations` of uses of `name` into sites. Blocks.
fn locate(query: &Query, launch: &Launch, name: &str, mut locations: Vec<Location>) -> Result<Reported> {
    let index = &query.workspace.index;
    let mut reported = Reported::default();
    locations.sort_by(|a, b| a.target.cmp(&b.target));
    for in_file in locations.chunk_by(|a, b| a.target == b.target) {
        query.cancelled.check()?;
        let document = match &in_file[0].target {
            // The server has not noticed yet that the file is gone.
            LocationTarget::File(path) if index.was_deleted(path) => continue,
            LocationTarget::File(path) if !path.is_outside() || index.contains(path) => index.read(path).ok(),
            _ => None,
        };
        let Some(document) = document else {
            for location in in_file {
                reported.elsewhere.insert((external_path(index, &location.target), location.line()));
            }
            continue;
        };
        for span in launch.spans(&document.source, in_file).into_iter().flatten() {
            if let Some(site) = use_in_span(&document, span, name) {
                reported.add(site);
            }
        }
    }
    Ok(reported)
}

/// Returns the use that a reported `span` stands for. A declaration is no use, nor is the new name in an import.
fn use_in_span(document: &Document, span: Span, name: &str) -> Option<Site> {
    let text = document.source.text();
    // A range around a qualified name, or around a call, stands for the name in it.
    let name_start = words::find_whole(span.of(text), name, &[]).next().unwrap_or(0);
    let offset = span.start + name_start as u32;
    if !starts_token(text, offset)
        || declares_name_at(document, offset)
        || original_of_alias(document, offset).is_some()
    {
        return None;
    }
    Some(Site::at(document, offset))
}

/// Whether a token begins at `offset`. A place in the middle of a word, or in white space, is for another version of
/// the text. If it was meant for a real use, the cross-check finds that use.
fn starts_token(text: &str, offset: u32) -> bool {
    let Some((before, after)) = text.split_at_checked(offset as usize) else { return false };
    let is_inside_word = before.ends_with(words::is_word_char) && after.starts_with(words::is_word_char);
    !is_inside_word && after.starts_with(|c: char| !c.is_whitespace())
}

/// Notes the aliases in ignored files. Those files are not cross-checked, and some servers do not follow an alias.
fn note_ignored_aliases(index: &Index, target: &Target, reported: &Reported, coverage: &mut Coverage) {
    for ((path, offset), site) in &reported.sites {
        if site.is_import
            && !index.contains(path)
            && let Ok(document) = index.read(path)
            && let Some(alias) = alias_given(&document, *offset, &target.symbol().name)
        {
            coverage.add(Gap::AliasInIgnoredFile { path: path.clone(), alias });
        }
    }
}

/// Adds the gaps that the cross-check cannot show: that the symbol's own file is outside the loaded projects, and that the server
/// may have missed uses that hold no name.
fn note_blind_spots(
    query: &Query,
    semantics: &Semantics,
    target: &Target,
    reported: &Reported,
    coverage: &mut Coverage,
) {
    let scope = query.workspace.dotnet_scope();
    if reported.sites.is_empty() && !target.declarations.iter().any(|(document, _)| scope.loads(&document.file())) {
        coverage.add(Gap::DeclarationNotLoaded { scope: scope.summary.clone() });
    }

    // Only a symbol without a name of its own, such as an operator, has uses that the index cannot find.
    if !own_names(target).is_empty() {
        return;
    }
    if semantics.has_load_warnings() {
        coverage.add(Gap::NamelessUsesWithLoadWarnings);
    } else if target.language().projects.uses_msbuild && scope.left_out > 0 {
        coverage.add(Gap::NamelessUsesWithProjectsLeftOut { count: scope.left_out });
    }
}

//! This module finds a symbol's twins: the declarations that stand in for it on another platform or under another `#if`.
//!
//! A server compiles one configuration, and renames only that one's declaration. The code that is common to all would
//! then no longer compile in the others.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::editing::TwinPlace;
use symbridge_navigate::binding::bind;
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_servers::Session;
use symbridge_workspace::Query;

use super::clashes::is_same_scope;
use super::places::EditedPlaces;

/// The twins that a server's rename has left out.
#[derive(Default)]
pub(super) struct Twins {
    /// These are certain to be the same symbol to the code around them, and so are renamed too.
    pub(super) certain: Vec<Site>,
    /// These have the name and are not compiled here, so that nothing says whether they are twins.
    pub(super) possible: Vec<Site>,
}

pub(super) async fn find(query: &Query, target: &Target, edited: &EditedPlaces) -> Result<Twins> {
    let own = target.clone();
    let mut namesakes = query.blocking(move |query| namesakes_nearby(query, &own)).await?;
    namesakes.retain(|(site, _)| !edited.has(site) && !target.is_declared_at(site));

    let mut twins = Twins::default();
    let mut others = Vec::new();
    for (site, is_certain) in namesakes {
        if is_certain { twins.certain.push(site) } else { others.push(site) }
    }
    if target.language().editing.twins != TwinPlace::ModulesOfFolder || others.is_empty() {
        return Ok(twins);
    }

    // A server cannot even resolve the name of a declaration that it has not compiled.
    let sites = &others;
    let ask = |session: Arc<Session>| async move { bind(query, &session, sites, query.cross_check_deadline()).await };
    let bindings = query.with_server(target.language().name, ask).await??.found;
    for (site, binding) in others.into_iter().zip(bindings) {
        if binding.is_none_or(|binding| binding.is_empty()) {
            twins.possible.push(site);
        }
    }
    Ok(twins)
}

/// Returns the declarations of the target's name and kind that lie near it, each with whether it is certainly a twin.
/// Blocks.
fn namesakes_nearby(query: &Query, target: &Target) -> Result<Vec<(Site, bool)>> {
    let own = target.document();
    let symbol = target.symbol();
    let mut found = Vec::new();
    for site in declarations_named(query, &symbol.name, target.language(), |kind| kind == symbol.kind)? {
        // `unix/mod.rs` and `windows/mod.rs` lie side by side as `unix.rs` and `windows.rs` do.
        let is_nearby = site.file.path.parent() == own.path.parent()
            || site.file.path.parent().parent() == own.path.parent().parent();
        if !is_nearby {
            continue;
        }
        let other = Target::around(query, &site)?;
        let are_in_one_scope = is_same_scope(own, target.id(), other.document(), other.id());
        let is_certain = match target.language().editing.twins {
            // Two declarations of one name in one package can only be for different platforms or tags.
            TwinPlace::FilesOfPackage => are_in_one_scope && package_clause(&other) == package_clause(target),
            // The same holds in one module or block.
            TwinPlace::ModulesOfFolder => {
                site.file.path == own.path && own.outline.parent(other.id()) == own.outline.parent(target.id())
            }
            // With other parameters it is an overload.
            TwinPlace::Branches => {
                let has_same_parameters = other.symbol().parameters == symbol.parameters;
                let are_conditional = is_conditional(target) && is_conditional(&other);
                are_in_one_scope && site.file.path == own.path && has_same_parameters && are_conditional
            }
        };
        found.push((site, is_certain));
    }
    Ok(found)
}

fn is_conditional(target: &Target) -> bool {
    let mut regions = target.document().outline.conditionals.iter();
    regions.any(|region| region.span().holds(target.symbol().name_span.start))
}

/// Returns the line that names the file's package. A folder can also hold a package of tests, and programs of their own.
fn package_clause(target: &Target) -> Option<&str> {
    let line = target.document().source.text().lines().find(|line| line.starts_with("package "))?;
    line.split_whitespace().nth(1)
}

//! This module finds a symbol's twins: the declarations that stand in for it on another platform or under another `#if`.
//!
//! A server compiles one configuration, and renames only that one's declaration. The code that is common to all would
//! then no longer compile in the others.

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::editing::TwinPlace;
use symbridge_navigate::binding::bind_in;
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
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

/// Returns the twins of `target` that the server has not `edited`. It is asked only about those that syntax cannot decide.
pub(super) async fn find(query: &Query, target: &Target, edited: &EditedPlaces) -> Result<Twins> {
    let own = target.clone();
    let mut namesakes = query.blocking(move |query| namesakes_nearby(query, &own)).await?;
    namesakes.retain(|(site, _)| !edited.has(site) && !target.is_declared_at(site));

    let mut twins = Twins::default();
    let mut others = Vec::new();
    for (site, is_certain) in namesakes {
        if is_certain { twins.certain.push(site) } else { others.push(site) }
    }
    // Only modules that lie side by side can hold a twin in another scope. Elsewhere, a namesake that is not certain to
    // be one is another symbol.
    if target.language().editing.twins != TwinPlace::ModulesOfFolder || others.is_empty() {
        return Ok(twins);
    }

    // A server cannot even resolve the name of a declaration that it has not compiled.
    let bindings = bind_in(query, target.language().name, &others).await?;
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
        // A module can be a file or a folder, so `unix.rs`, `wasm/mod.rs` and `windows/files.rs` all lie side by side.
        let is_nearby = [own.path.parent(), own.path.parent().parent()]
            .iter()
            .any(|folder| site.file.path.parent() == *folder || site.file.path.parent().parent() == *folder);
        // A Go package can have any number of functions called `init` or `_`.
        let may_be_repeated = &*symbol.name == "_" || target.language().editing.entry_points.contains(&&*symbol.name);
        if !is_nearby || may_be_repeated {
            continue;
        }
        let other = Target::around(query, &site)?;
        let are_in_one_scope = is_same_scope(own, target.id(), other.document(), other.id());
        let is_certain = match target.language().editing.twins {
            // Two declarations of one name in one package can only be for different platforms or tags.
            TwinPlace::FilesOfPackage => are_in_one_scope && package_name(&other) == package_name(target),
            // The same holds in one module or block.
            TwinPlace::ModulesOfFolder => {
                site.file.path == own.path && own.outline.parent(other.id()) == own.outline.parent(target.id())
            }
            // With other parameters it is an overload.
            TwinPlace::Branches => {
                let has_same_parameters = other.symbol().parameters == symbol.parameters;
                let are_apart = is_in_branch_without(target, &other) && is_in_branch_without(&other, target);
                are_in_one_scope && site.file.path == own.path && has_same_parameters && are_apart
            }
        };
        found.push((site, is_certain));
    }
    Ok(found)
}

/// Whether `target` is in some branch of an `#if` that `other` is not in.
fn is_in_branch_without(target: &Target, other: &Target) -> bool {
    let regions = target.document().outline.conditionals.iter();
    let mut branches = regions.filter_map(|region| region.branch_at(target.symbol().name_span.start));
    branches.any(|branch| !branch.body.holds(other.symbol().name_span.start))
}

/// Returns the name of the file's package. A folder can also hold a package of tests, and programs of their own.
fn package_name(target: &Target) -> Option<&str> {
    let line = target.document().source.text().lines().find(|line| line.starts_with("package "))?;
    line.split_whitespace().nth(1)
}

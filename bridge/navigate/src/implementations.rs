//! This module finds what implements, overrides or derives from a symbol.

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, UnverifiedReason};
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, SymbolId, Visibility};
use symbridge_servers::Relation;
use symbridge_workspace::{Query, RequestError};

use crate::binding::{Definition, DefinitionReader, definition_of};
use crate::cross_check::note_unverified;
use crate::fallback::by_store_server_or_name;
use crate::find::declarations_named;
use crate::links::{Endpoint, Link, merge_links};
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::semantics::{Semantics, sought};
use crate::supertypes::base_name;
use crate::traversal::explore;

/// Finds the types that derive from a type at any level, or the members that implement or override a member.
pub async fn implementations(query: &Query, target: &Target) -> Result<(Vec<Link>, Coverage)> {
    let ask = |semantics: Option<Semantics>| async move {
        let mut coverage = Coverage::complete();
        let links = find_implementations(query, semantics.as_ref(), target, &mut coverage).await?;
        Ok((links, coverage))
    };
    let (links, mut coverage) = by_store_server_or_name(query, target, ask).await?;
    note_unverified(links.iter().filter_map(|link| link.unverified), &mut coverage);
    Ok((links, coverage))
}

/// Asks the server, and then adds what it may have missed.
///
/// For that, the types that derive from the target, or from its owner, are followed to any depth. For a type they are
/// the implementations themselves, and for a member they are searched for overrides.
async fn find_implementations(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    let reported = ask_server(query, semantics, target).await?;
    let has_server_answer = reported.is_some();
    let mut links = reported.unwrap_or_default();

    let Some(type_id) = own_or_declaring_type(target) else { return Ok(merge_links(links)) };
    let type_site = Site::of_symbol(target.document(), type_id);
    let base = query.blocking(move |query| Target::around(query, &type_site)).await?;
    let steps = explore(query, semantics, &base, Relation::Subtypes, usize::MAX, coverage).await?;
    let derived: Vec<Link> = steps.into_iter().flat_map(|step| step.links).collect();
    // A structural type, such as a Go interface, is implemented by any type that has its members, so `derived` may lack
    // some. If the target is a type, a gap says so. If it is a member, every member of its name is offered.
    let is_structural = may_have_unseen_implementers(&base, has_server_answer);

    if target.symbol().kind.has_members() {
        links.extend(derived);
        if is_structural {
            coverage.add(Gap::StructuralType);
        }
    } else {
        let member = target.clone();
        links.extend(query.blocking(move |query| overrides_in(query, &member, &derived, has_server_answer)).await?);
        if is_structural {
            let reason = if semantics.is_some() { UnverifiedReason::ByShape } else { UnverifiedReason::NoServer };
            links.extend(members_of_same_name(query, target, reason).await?);
        }
    }
    // A server may list the target among its own implementations.
    links.retain(|link| !matches!(&link.end, Endpoint::At(site) if target.is_declared_at(site)));
    Ok(merge_links(links))
}

/// Asks the server for the implementations. Returns `None` without a server, or if it has no such request.
async fn ask_server(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
) -> Result<Option<Vec<Link>>, RequestError> {
    let Some(semantics) = semantics.cloned() else { return Ok(None) };
    if let Semantics::Stored(stored) = semantics {
        let found = stored.implementations(query, sought(target)).await?;
        return Ok(Some(confirmed_links(query, found.into_iter().filter_map(definition_of))));
    }
    let (document, offset) = target.loaded_name(&query.workspace);
    let Some(locations) = semantics.implementations(query, document, offset).await? else { return Ok(None) };

    let locate = move |query: &Query| {
        let mut reader = DefinitionReader::new(&query.workspace.index, semantics.launch());
        Ok(confirmed_links(query, locations.iter().filter_map(|location| reader.definition(location))))
    };
    Ok(Some(query.blocking(locate).await?))
}

fn confirmed_links(query: &Query, definitions: impl Iterator<Item = Definition>) -> Vec<Link> {
    definitions.map(|definition| Link::confirmed(Endpoint::by_location(&query.workspace.index, definition))).collect()
}

/// The target itself if it is a type, or else the type that it is a member of.
fn own_or_declaring_type(target: &Target) -> Option<SymbolId> {
    if target.symbol().kind.has_members() {
        return Some(target.id());
    }
    let outline = &target.document().outline;
    outline.parent(target.id()).filter(|&owner| !outline.symbols[owner].kind.is_namespace())
}

/// Whether other types can satisfy `base` without naming it, and without the server having reported them.
fn may_have_unseen_implementers(base: &Target, has_server_answer: bool) -> bool {
    let language = base.language();
    let symbol = base.symbol();
    // In Python, a class that derives from `Protocol` is such a type.
    if let Some(marker) = language.navigation.structural_base
        && symbol.bases.iter().any(|written| base_name(written) == marker)
    {
        return true;
    }
    language.linking.has_structural_interfaces && symbol.kind == Kind::Interface && !has_server_answer
}

/// Returns an unverified link to every member with the name of `target`, in any type.
async fn members_of_same_name(query: &Query, target: &Target, reason: UnverifiedReason) -> Result<Vec<Link>> {
    let name = target.symbol().name.clone();
    let language = target.language();
    // Neither a type nor a free function can implement a member.
    let is_member = |kind: Kind| !kind.has_members() && kind != Kind::Function;
    let sites = query.blocking(move |query| declarations_named(query, &name, language, is_member)).await?;
    Ok(sites.into_iter().map(|site| Link::unverified(Endpoint::At(site), reason)).collect())
}

/// Finds the members of the `derived` types that override or implement the member `target`. Blocks.
fn overrides_in(query: &Query, target: &Target, derived: &[Link], has_server_answer: bool) -> Result<Vec<Link>> {
    let mut links = Vec::new();
    for derived_type in derived {
        query.cancelled.check()?;
        let Endpoint::At(site) = &derived_type.end else { continue };
        for (document, type_id) in Target::around(query, site)?.declarations {
            for id in document.outline.children(Some(type_id)) {
                let unverified = match overrides(&document.outline.symbols[id], target) {
                    Overrides::No => continue,
                    Overrides::Yes => derived_type.unverified,
                    // The server has seen this type, so it would have reported the member.
                    Overrides::Possibly if has_server_answer && derived_type.unverified.is_none() => continue,
                    Overrides::Possibly => derived_type.unverified.or(Some(UnverifiedReason::ByShape)),
                };
                links.push(Link::new(Endpoint::At(Site::of_symbol(&document, id)), unverified));
            }
        }
    }
    Ok(links)
}

/// Whether a member of a derived type overrides a member of its base, as far as syntax shows.
pub(crate) enum Overrides {
    Yes,
    /// It may differ only by a type argument, or may hide rather than override.
    Possibly,
    No,
}

/// Judges by syntax whether `member` of a derived type overrides `target`.
pub(crate) fn overrides(member: &Symbol, target: &Target) -> Overrides {
    let base_member = target.symbol();
    if member.name != base_member.name || member.kind == Kind::Constructor {
        return Overrides::No;
    }
    // Without overloads, as in Python, the name alone decides.
    if !target.language().navigation.overrides_by_parameters {
        return Overrides::Yes;
    }

    let parameter_count = |symbol: &Symbol| symbol.parameters.as_ref().map(Vec::len);
    let is_marked_override = member.has(Modifiers::OVERRIDE) && member.visibility != Visibility::Private;
    if parameter_count(member) != parameter_count(base_member) {
        Overrides::No
    } else if is_marked_override && member.parameters == base_member.parameters {
        Overrides::Yes
    } else {
        Overrides::Possibly
    }
}

//! This module finds the members that have to be renamed together with a member, where the server renames it alone:
//! those that it overrides, and all that override any of them.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_navigate::implementations::implementations;
use symbridge_navigate::links::{Endpoint, Link};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::references;
use symbridge_navigate::resolve::Target;
use symbridge_navigate::traversal::explore;
use symbridge_servers::{Relation, Session};
use symbridge_workspace::Query;

use super::clashes::check_declarations;
use super::places::EditedPlaces;

/// Returns the declarations and uses of the target's overriding and overridden members that the server has not
/// `edited`. Fails if `new_name` is in use beside any such member.
pub(super) async fn left_behind(
    query: &Query,
    target: &Target,
    new_name: &str,
    edited: &EditedPlaces,
    coverage: &mut Coverage,
) -> Result<Vec<Site>> {
    let mut left = Vec::new();
    for site in related_members(query, target).await? {
        if edited.has(&site) || target.is_declared_at(&site) {
            continue;
        }
        let member = symbol_at(query, site.clone()).await?;
        check_declarations(query, &member, new_name).await?;

        let (found, its_coverage) = references(query, &member).await?;
        left.extend(found.confirmed);
        left.push(site);
        coverage.extend(its_coverage);
    }
    Ok(left)
}

/// Returns the names of the target, of what it overrides, and of what overrides any of those. The list is empty where
/// the server takes care of them, or the target is no member of a type.
async fn related_members(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let document = target.document();
    let symbol = target.symbol();
    let Some(owner) = target.owner() else { return Ok(Vec::new()) };
    let is_member = owner.kind.is_type() && !symbol.kind.has_members();
    // In Python, `__total` is private to its class, and `__eq__` is the language's own.
    let is_private = symbol.name.starts_with("__");
    if !document.grammar.language().editing.rename_leaves_overrides || !is_member || is_private {
        return Ok(Vec::new());
    }

    let mut members = vec![Site::at(document, symbol.name_span.start)];
    members.extend(in_bases(query, Site::at(document, owner.name_span.start), &symbol.name).await?);
    for member in members.clone() {
        let (overriding, _) = implementations(query, &symbol_at(query, member).await?).await?;
        members.extend(confirmed_sites(overriding));
    }
    members.sort_by_cached_key(Site::key);
    members.dedup_by_key(|site| site.key());
    Ok(members)
}

/// Returns the members called `name` in all bases of the class that is declared at `class_name`.
async fn in_bases(query: &Query, class_name: Site, name: &str) -> Result<Vec<Site>> {
    let class = &symbol_at(query, class_name).await?;
    let climb = |session: Arc<Session>| async move {
        // The depth is unlimited, so that the bases of bases are found too.
        explore(query, Some(&session), class, Relation::Supertypes, usize::MAX, &mut Coverage::complete()).await
    };
    let steps = query.with_server(class.document().grammar.language_name(), climb).await??;

    let mut found = Vec::new();
    for base in steps.into_iter().flat_map(|step| confirmed_sites(step.links)) {
        for (document, id) in symbol_at(query, base).await?.declarations {
            for member in document.outline.children(Some(id)) {
                let member = &document.outline.symbols[member];
                if &*member.name == name {
                    found.push(Site::at(&document, member.name_span.start));
                }
            }
        }
    }
    Ok(found)
}

/// Returns the places in the project that the server has confirmed among `links`.
fn confirmed_sites(links: Vec<Link>) -> Vec<Site> {
    let mut sites = Vec::new();
    for link in links {
        if link.unverified.is_none()
            && let Endpoint::At(site) = link.end
        {
            sites.push(site);
        }
    }
    sites
}

async fn symbol_at(query: &Query, site: Site) -> Result<Target> {
    query.blocking(move |query| Target::around(query, &site)).await
}

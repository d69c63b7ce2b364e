//! This file asks the server for all declarations of a function and all uses of any of them.

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_navigate::family::{family, symbol_at};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::{References, raw_references};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::is_constructor;

pub(crate) struct Uses {
    /// The names of the function, its overloads, and the members of its family.
    pub(crate) declarations: Vec<Site>,
    pub(crate) has_library_member: bool,
    pub(crate) references: References,
    /// It does not count the unverified places.
    pub(crate) coverage: Coverage,
}

/// Finds the declarations of `target`, and if `wants_references`, their references.
pub(crate) async fn find_uses(query: &Query, target: &Target, wants_references: bool) -> Result<Uses> {
    let mut uses = Uses {
        declarations: Vec::new(),
        has_library_member: false,
        references: References::default(),
        coverage: Coverage::complete(),
    };
    // A subclass's constructor has parameters of its own.
    let mut members = vec![Site::of_symbol(target.document(), target.id())];
    if !is_constructor(target) {
        let family = family(query, target).await?;
        uses.has_library_member = family.has_library_member;
        uses.coverage = family.coverage;
        members = family.members;
    }

    for site in members {
        if !site.is_declaration {
            uses.declarations.push(site);
            continue;
        }
        let member = with_overloads(symbol_at(query, site).await?);
        uses.declarations.extend(member.declarations.iter().map(|(document, id)| Site::of_symbol(document, *id)));
        if wants_references {
            let (found, coverage) = raw_references(query, &member).await?;
            uses.coverage.extend(coverage);
            uses.references.confirmed.extend(found.confirmed);
            uses.references.unverified.extend(found.unverified);
            uses.references.elsewhere.extend(found.elsewhere);
        }
    }

    for sites in [&mut uses.declarations, &mut uses.references.confirmed] {
        sites.sort_by_cached_key(Site::key);
        sites.dedup_by_key(|site| site.key());
    }
    // A place that is in doubt for one member can be certain for another.
    let References { confirmed, unverified, .. } = &mut uses.references;
    unverified.retain(|(site, _)| confirmed.binary_search_by_key(&site.key(), Site::key).is_err());
    unverified.sort_by_cached_key(|(site, _)| site.key());
    unverified.dedup_by_key(|(site, _)| site.key());
    Ok(uses)
}

/// Adds the declarations beside `target` that have its name: overloads, and twins for other platforms.
fn with_overloads(target: Target) -> Target {
    let document = target.document();
    let outline = &document.outline;
    let own = target.symbol();
    let is_namesake = |&id: &usize| {
        let other = &outline.symbols[id];
        id != target.id()
            && other.name == own.name
            && other.kind == own.kind
            && other.qualifiers == own.qualifiers
            && other.parameters.is_some()
    };
    let others = outline.children(outline.parent(target.id())).filter(is_namesake).map(|id| (document.clone(), id));
    Target { declarations: [(document.clone(), target.id())].into_iter().chain(others).collect() }
}

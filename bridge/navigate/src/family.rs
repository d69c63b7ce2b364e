//! This module finds a member's *family*: the members that it overrides or implements, and all that override or
//! implement any of those. They have to keep one name and one list of parameters.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_servers::{Relation, Session};
use symbridge_workspace::Query;

use crate::binding::{Definition, bind_in};
use crate::implementations::implementations;
use crate::library_probe::is_in_library_base;
use crate::links::{Endpoint, Link};
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::semantics::Semantics;
use crate::traversal::explore;

pub struct Family {
    /// The names of its members, in file order. The member that was asked about is among them.
    pub members: Vec<Site>,
    /// Whether one of them implements a library's member.
    pub has_library_member: bool,
    pub coverage: Coverage,
}

/// Finds the family of `target`. A function that belongs to no type is alone in its own.
pub async fn family(query: &Query, target: &Target) -> Result<Family> {
    let own = Site::of_symbol(target.document(), target.id());
    let mut family = Family { members: vec![own], has_library_member: false, coverage: Coverage::complete() };
    let is_member = target.owner().is_some_and(|owner| owner.kind.has_members() && !owner.kind.is_namespace());
    if !is_member && target.symbol().qualifiers.is_empty() {
        return Ok(family);
    }

    // The list grows as members are found. Two interfaces are in one family if a class implements both.
    let mut next = 0;
    while let Some(site) = family.members.get(next).cloned() {
        next += 1;
        // A server can report an implementation that is in no outline, such as a property of an object.
        if !site.is_declaration {
            continue;
        }
        let member = symbol_at(query, site.clone()).await?;
        let (links, coverage) = implementations(query, &member).await?;
        family.coverage.extend(coverage);

        let mut related: Vec<Endpoint> =
            links.into_iter().filter(|link| link.unverified.is_none()).map(|link| link.end).collect();
        related.extend(overridden(query, &member, &site, &mut family.coverage).await?);
        for endpoint in related {
            match endpoint {
                Endpoint::At(site) if family.members.iter().all(|known| known.key() != site.key()) => {
                    family.members.push(site)
                }
                Endpoint::At(_) => {}
                Endpoint::External(_) => family.has_library_member = true,
            }
        }
    }
    family.members.sort_by_cached_key(Site::key);
    Ok(family)
}

/// Returns the members of the same name in the bases of the type that has `member`, whose name is at `site`.
async fn overridden(query: &Query, member: &Target, site: &Site, coverage: &mut Coverage) -> Result<Vec<Endpoint>> {
    let language = member.language();
    let Some(owner) = member.owner().filter(|owner| !owner.bases.is_empty()) else { return Ok(Vec::new()) };
    // The definition of a name in `impl Display for Order` is the trait's member.
    if language.navigation.has_bases_in_extension_blocks {
        let binding =
            bind_in(query, language.name, std::slice::from_ref(site)).await?.pop().flatten().unwrap_or_default();
        let endpoint = |definition: Definition| Endpoint::by_location(&query.workspace.index, definition);
        return Ok(binding.into_iter().map(endpoint).collect());
    }

    let class = &symbol_at(query, Site::at(member.document(), owner.name_span.start)).await?;
    let climb = |session: Arc<Session>| async move {
        let mut coverage = Coverage::complete();
        let semantics = Semantics::of_server(&session);
        // The depth is unlimited, so that the bases of bases are found too.
        let steps = explore(query, Some(&semantics), class, Relation::Supertypes, usize::MAX, &mut coverage).await?;
        Ok((steps, coverage))
    };
    let (steps, its_coverage) = query.with_server(language.name, climb).await??;
    coverage.extend(its_coverage);

    let mut links: Vec<Link> = steps.into_iter().flat_map(|step| step.links).collect();
    links.retain(|link| link.unverified.is_none());
    let mut found = Vec::new();
    // Where overrides are only a matter of names, neither the server nor the checker would object to parting them.
    let has_library_base = links.iter().any(|link| matches!(link.end, Endpoint::External(_)));
    if has_library_base && language.editing.rename_leaves_overrides && is_in_library_base(query, member).await? {
        found.push(Endpoint::External(member.symbol().name.to_string()));
    }
    for link in links {
        let Endpoint::At(base) = link.end else { continue };
        for (document, id) in symbol_at(query, base).await?.declarations {
            let members = document.outline.children(Some(id));
            let namesakes = members.filter(|&id| document.outline.symbols[id].name == member.symbol().name);
            found.extend(namesakes.map(|id| Endpoint::At(Site::of_symbol(&document, id))));
        }
    }
    Ok(found)
}

/// Returns the symbol that `site` is in.
pub async fn symbol_at(query: &Query, site: Site) -> Result<Target> {
    query.blocking(move |query| Target::around(query, &site)).await
}

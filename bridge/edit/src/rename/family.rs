//! What a Python member overrides, and what overrides those. pyright renames the member alone and no
//! checker minds, but calls would no longer reach the others.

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

/// The names and uses of the relatives that the server has left as they are.
pub(super) async fn left_behind(
    query: &Query,
    target: &Target,
    new_name: &str,
    edited: &EditedPlaces,
    coverage: &mut Coverage,
) -> Result<Vec<Site>> {
    let (document, symbol) = (target.document(), target.symbol());
    let owner = target.owner().filter(|it| it.kind.is_type() && !symbol.kind.has_members());
    // Names that begin so are private to their class, or Python's own.
    let Some(owner) = owner.filter(|_| document.grammar.language_name() == "python" && !symbol.name.starts_with("__"))
    else {
        return Ok(Vec::new());
    };
    let mut family = vec![Site::at(document, symbol.name_span.start)];
    family.extend(overridden(query, Site::at(document, owner.name_span.start), symbol.name.clone()).await?);
    for base in family.clone() {
        family.extend(confirmed(implementations(query, &symbol_at(query, base).await?).await?.0));
    }
    family.sort_by_cached_key(Site::key);
    family.dedup_by_key(|site| site.key());
    let mut left = Vec::new();
    for site in family.into_iter().filter(|site| !edited.has(site) && !target.is_declared_at(site)) {
        let relative = symbol_at(query, site.clone()).await?;
        let (own, name) = (relative.clone(), new_name.to_owned());
        query.blocking(move |query| check_declarations(query, &own, &name)).await?;
        let (found, its_coverage) = references(query, &relative).await?;
        left.extend(found.confirmed.into_iter().chain([site]));
        coverage.extend(its_coverage);
    }
    Ok(left)
}

/// The members called `name` in the bases of the class at `owner`.
async fn overridden(query: &Query, owner: Site, name: Box<str>) -> Result<Vec<Site>> {
    let class = &symbol_at(query, owner).await?;
    let climb = |session: Arc<Session>| async move {
        explore(query, Some(&session), class, Relation::Supertypes, usize::MAX, &mut Coverage::complete()).await
    };
    let mut found = Vec::new();
    for base in query.with_server("python", climb).await??.into_iter().flat_map(|step| confirmed(step.links)) {
        for (document, id) in symbol_at(query, base).await?.declarations {
            let members = document.outline.children(Some(id)).map(|id| &document.outline.symbols[id]);
            found.extend(members.filter(|it| it.name == name).map(|it| Site::at(&document, it.name_span.start)));
        }
    }
    Ok(found)
}

fn confirmed(links: Vec<Link>) -> impl Iterator<Item = Site> {
    let sure = links.into_iter().filter(|link| link.unverified.is_none());
    sure.filter_map(|link| if let Endpoint::At(site) = link.end { Some(site) } else { None })
}

async fn symbol_at(query: &Query, site: Site) -> Result<Target> {
    query.blocking(move |query| Target::around(query, &site)).await
}

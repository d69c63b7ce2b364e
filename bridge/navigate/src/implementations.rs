//! What implements, overrides or derives from a symbol.

use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::syntax::{Kind, Symbol, Visibility};
use symbridge_servers::{Relation, Session};
use symbridge_workspace::{Query, RequestError};

use crate::binding::Reader;
use crate::cross_check::{Doubt, note_doubts};
use crate::fallback::by_server_or_name;
use crate::find::declarations_named;
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::traversal::{Endpoint, Link, explore, head_name, merged};

pub async fn implementations(query: &Query, target: &Target) -> Result<(Vec<Link>, Coverage)> {
    let find = |session: Option<Arc<Session>>| async move {
        let mut coverage = Coverage::complete();
        Ok((find(query, session.as_ref(), target, &mut coverage).await?, coverage))
    };
    let (links, mut coverage) = by_server_or_name(query, target, find).await?;
    note_doubts(links.iter().filter_map(|link| link.unverified), &mut coverage);
    Ok((links, coverage))
}

/// The server's answer, and whatever it left out of the types that derive from the target or its owner.
async fn find(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    let reported = ask(query, session, target).await?;
    let is_served = reported.is_some();
    let mut links = reported.unwrap_or_default();
    let is_type = target.symbol().kind.has_members();
    let (document, id) = &target.declarations[0];
    let owner = document.outline.parent(*id).filter(|&owner| !document.outline.symbols[owner].kind.is_namespace());
    let Some(type_id) = is_type.then_some(*id).or(owner) else { return Ok(merged(links)) };
    let site = Site::at(document, document.outline.symbols[type_id].name_span.start);
    let base = query.blocking(move |query| Target::around(query, &site)).await?;
    let steps = explore(query, session, &base, Relation::Subtypes, usize::MAX, coverage).await?;
    let derived: Vec<Link> = steps.into_iter().flat_map(|step| step.links).collect();
    let is_structural = is_structural(&base, is_served);
    if is_type {
        links.extend(derived);
        if is_structural {
            coverage.add(Gap::StructuralType);
        }
    } else {
        let target = target.clone();
        let doubt = if session.is_some() { Doubt::ByShape } else { Doubt::Unasked };
        let members = move |query: &Query| {
            let mut members = members_in(query, &target, &derived, is_served)?;
            if is_structural {
                let alike = declarations_named(query, &target.symbol().name, target.language(), |kind| {
                    !kind.has_members() && kind != Kind::Function
                })?;
                members.extend(alike.into_iter().map(|site| Link::to(Endpoint::At(site), Some(doubt))));
            }
            Ok(members)
        };
        links.extend(query.blocking(members).await?);
    }
    links.retain(|link| !matches!(&link.end, Endpoint::At(site) if target.is_declared_at(site)));
    Ok(merged(links))
}

async fn ask(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
) -> Result<Option<Vec<Link>>, RequestError> {
    let Some(session) = session.cloned() else { return Ok(None) };
    let (document, offset) = target.loaded_name(&query.workspace);
    let Some(locations) = query.in_time(session.implementations(document, offset)).await? else { return Ok(None) };
    let read = move |query: &Query| {
        let index = &query.workspace.index;
        let mut reader = Reader { index, session: &session, last: None };
        let definitions = locations.iter().filter_map(|it| reader.definition(it));
        Ok(Some(definitions.map(|it| Link::to(Endpoint::of(index, it), None)).collect()))
    };
    Ok(query.blocking(read).await?)
}

/// Whether other types can satisfy `base` without naming it, unseen by the server.
fn is_structural(base: &Target, is_served: bool) -> bool {
    match base.document().grammar.language_name() {
        "python" => base.symbol().bases.iter().any(|it| head_name(it) == "Protocol"),
        "go" => base.symbol().kind == Kind::Interface && !is_served,
        _ => false,
    }
}

/// The members of `types` that stand in for `target`.
fn members_in(query: &Query, target: &Target, types: &[Link], is_served: bool) -> Result<Vec<Link>> {
    let (wanted, overloads) = (
        target.symbol(),
        target.document().grammar.language().navigation.has_overloads
            && target.document().grammar.language_name() != "rust",
    );
    let mut links = Vec::new();
    for link in types {
        query.cancelled.check()?;
        let Endpoint::At(site) = &link.end else { continue };
        for (document, id) in Target::around(query, site)?.declarations {
            let members = document.outline.children(Some(id)).map(|id| &document.outline.symbols[id]);
            for member in members.filter(|member| member.name == wanted.name && member.kind != Kind::Constructor) {
                let doubt = match (overloads, likeness(wanted, member)) {
                    (false, _) | (true, Likeness::Same) => link.unverified,
                    // The server would have reported it, had it been able to see that type.
                    (true, Likeness::Possible) if !is_served || link.unverified.is_some() => {
                        link.unverified.or(Some(Doubt::ByShape))
                    }
                    _ => continue,
                };
                links.push(Link::to(Endpoint::At(Site::at(&document, member.name_span.start)), doubt));
            }
        }
    }
    Ok(links)
}

enum Likeness {
    Same,
    /// It may differ only by a type argument, or may hide rather than override.
    Possible,
    Different,
}

fn likeness(wanted: &Symbol, member: &Symbol) -> Likeness {
    let count = |symbol: &Symbol| symbol.parameters.as_ref().map(Vec::len);
    let says_so =
        member.signature.split(' ').any(|word| word == "override") && member.visibility != Visibility::Private;
    if count(wanted) != count(member) {
        Likeness::Different
    } else if wanted.parameters == member.parameters && says_so {
        Likeness::Same
    } else {
        Likeness::Possible
    }
}

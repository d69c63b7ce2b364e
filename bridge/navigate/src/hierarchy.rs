//! A type's direct bases and derived types: from the server's hierarchy where it has one, and from
//! the base lists in the index, each resolved by the server.

use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::Span;
use symbridge_servers::{Relation, Session};
use symbridge_workspace::{Query, RequestError};

use crate::cross_check::{audit, resolve_all};
use crate::find::declarations_named;
use crate::occurrences::Site;
use crate::references::mentions_of;
use crate::resolve::Target;
use crate::traversal::{Endpoint, Link, end_of, head_name, server_relatives};

pub(crate) async fn derived(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    if target.symbol().kind == Kind::Extension {
        return Ok(Vec::new());
    }
    let mut links = from_server(query, session, target, Relation::Subtypes).await?;
    let (mentions, unseen) = mentions_of(query, target).await?;
    coverage.extend(unseen);
    let base = target.clone();
    let mut candidates = query.blocking(move |query| in_base_lists(query, mentions, &base)).await?;
    candidates.retain(|site| !links.iter().any(|link| link.key() == Link::to(Endpoint::At(site.clone()), None).key()));
    let audited = audit(query, session, target, candidates).await?;
    links.extend(audited.confirmed.into_iter().map(|site| Link::to(Endpoint::At(site), None)));
    links.extend(audited.doubted.into_iter().map(|(site, doubt)| Link::to(Endpoint::At(site), Some(doubt))));
    Ok(links)
}

pub(crate) async fn bases(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
) -> Result<Vec<Link>, RequestError> {
    let mut links = from_server(query, session, target, Relation::Supertypes).await?;
    for (document, id) in target.declarations.iter().chain(&impl_blocks(query, session, target).await?) {
        let names = base_names(document, *id);
        let sites: Vec<Site> = names.iter().map(|name| Site::at(document, name.start)).collect();
        for (name, meaning) in names.iter().zip(resolve_all(query, session, &sites).await?.0) {
            let name = name.of(document.source.text()).to_owned();
            match meaning {
                // With a base's arguments after it, its name resolves to the constructor.
                Ok(definitions) => {
                    let end =
                        definitions.into_iter().find_map(|it| end_of(it, &name)).unwrap_or(Endpoint::External(name));
                    links.push(Link::to(query.blocking(move |query| type_of(query, end)).await?, None));
                }
                Err(doubt) => {
                    let (own, wanted) = (target.clone(), name.clone());
                    let mut alike = query
                        .blocking(move |query| {
                            declarations_named(query, &wanted, own.language(), |kind| kind.is_type())
                        })
                        .await?;
                    alike.retain(|site| !target.is_declared_at(site));
                    links.extend(alike.is_empty().then(|| Link::to(Endpoint::External(name), Some(doubt))));
                    links.extend(alike.into_iter().map(|site| Link::to(Endpoint::At(site), Some(doubt))));
                }
            }
        }
    }
    Ok(links)
}

async fn from_server(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    relation: Relation,
) -> Result<Vec<Link>, RequestError> {
    Ok(server_relatives(query, session, target, relation)
        .await?
        .into_iter()
        .map(|(end, _)| Link::to(end, None))
        .collect())
}

fn type_of(query: &Query, end: Endpoint) -> Result<Endpoint> {
    let Endpoint::At(site @ Site { enclosing: Some((id, Kind::Constructor)), .. }) = &end else { return Ok(end) };
    let document = query.workspace.document(&site.file)?;
    let owner = document.outline.parent(*id).map(|owner| document.outline.symbols[owner].name_span.start);
    Ok(owner.map_or(end.clone(), |offset| Endpoint::At(Site::at(&document, offset))))
}

/// Rust says what a type implements in blocks apart from it.
async fn impl_blocks(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
) -> Result<Vec<(Document, SymbolId)>, RequestError> {
    if target.document().grammar.language_name() != "rust" {
        return Ok(Vec::new());
    }
    let own = target.clone();
    let blocks = query
        .blocking(move |query| {
            declarations_named(query, &own.symbol().name, own.language(), |kind| kind == Kind::Extension)
        })
        .await?;
    let audited = audit(query, session, target, blocks).await?;
    let sites = audited.confirmed.into_iter().chain(audited.doubted.into_iter().map(|(site, _)| site));
    Ok(sites.filter_map(|site| Some((query.workspace.document(&site.file).ok()?, site.symbol()?))).collect())
}

/// Those of `mentions` that name a base of the type that they are in.
fn in_base_lists(query: &Query, mut mentions: Vec<Site>, target: &Target) -> Result<Vec<Site>> {
    // In C#, `Repo` and `Repo<T>` are two types.
    let is_csharp = target.document().grammar.language_name() == "csharp";
    let (own_name, is_generic) =
        (&*target.symbol().name, is_csharp.then(|| !target.symbol().type_parameters.is_empty()));
    mentions.retain(|site| site.enclosing.is_some_and(|(_, kind)| kind.has_members() && !kind.is_namespace()));
    let mut found = Vec::new();
    for sites in mentions.chunk_by(|a, b| a.file.path == b.file.path) {
        query.cancelled.check()?;
        let document = query.workspace.document(&sites[0].file)?;
        let fits = |name: &Span| {
            let after = document.source.text().get(name.end as usize..).unwrap_or_default();
            is_generic.is_none_or(|is_generic| is_generic == after.trim_start().starts_with('<'))
                // An alias stands for a type with its arguments.
                || name.of(document.source.text()) != own_name
        };
        let is_base = |site: &&Site| {
            site.symbol()
                .is_some_and(|id| base_names(&document, id).iter().any(|it| it.start == site.offset && fits(it)))
        };
        found.extend(sites.iter().filter(is_base).cloned());
    }
    Ok(found)
}

/// Where the declaration names each of its bases.
fn base_names(document: &Document, id: SymbolId) -> Vec<Span> {
    let (outline, text) = (&document.outline, document.source.text());
    let symbol = &outline.symbols[id];
    let start = symbol.attributes.iter().map(|it| it.end).fold(symbol.extent.start, u32::max);
    let mut taken = vec![symbol.name_span];
    for name in symbol.bases.iter().map(|base| head_name(base)) {
        let within = Span { start, ..symbol.extent };
        let places = outline.occurrences_in(document.grammar, text, within, name);
        let mut own = places
            .into_iter()
            .filter(|it| !taken.contains(it) && outline.enclosing(it.start) == Some(id))
            .collect::<Vec<_>>();
        // One in brackets is a type argument or a parameter's type.
        own.sort_by_key(|it| is_in_brackets(Span { start, end: it.start }.of(text), document.grammar.language_name()));
        taken.extend(own.first());
    }
    taken.split_off(1)
}

fn is_in_brackets(before: &str, language: &str) -> bool {
    let open = before.matches(['<', '[', '(']).count().saturating_sub(before.matches(['>', ']', ')']).count());
    // Python's whole base list is in parentheses.
    open > usize::from(language == "python")
}

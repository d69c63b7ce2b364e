//! This module finds the direct bases of a type, and the types that directly derive from it.
//!
//! There are two sources. One is the server's type hierarchy, where it has one. The other is the *base lists* in the
//! index, such as `Base, IOrder` in `class Order : Base, IOrder`. The server is asked what each name in them means.

use std::collections::HashSet;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::UnverifiedReason;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::Span;
use symbridge_servers::Relation;
use symbridge_workspace::{Query, RequestError};

use crate::aliases::mentions;
use crate::binding::Binding;
use crate::cross_check::{checked_bindings, cross_check};
use crate::find::declarations_named;
use crate::links::{Endpoint, Link, LinkKey};
use crate::occurrences::Site;
use crate::relatives::relatives_from_server;
use crate::resolve::Target;
use crate::semantics::Semantics;
use crate::supertypes::{TypeArity, WrittenType};

/// Returns a link to each type that has `target` as a direct base.
pub(crate) async fn derived_types(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    // An `impl` block is listed among the derived types, but nothing derives from it.
    if target.symbol().kind == Kind::Extension {
        return Ok(Vec::new());
    }
    let mut links = links_from_server(query, semantics, target, Relation::Subtypes).await?;

    // The server may have missed some, so each base list that has the name is checked too.
    let (mentions, index_coverage) = mentions(query, target).await?;
    coverage.extend(index_coverage);
    let base = target.clone();
    let mut candidates = query.blocking(move |query| mentions_in_base_lists(query, mentions.sites, &base)).await?;
    let reported: HashSet<LinkKey> = links.iter().map(Link::key).collect();
    candidates.retain(|site| !reported.contains(&LinkKey::of_site(site)));

    let checked = cross_check(query, semantics, target, candidates).await?;
    for site in checked.confirmed {
        links.push(Link::confirmed(Endpoint::At(site)));
    }
    for (site, reason) in checked.unverified {
        links.push(Link::unverified(Endpoint::At(site), reason));
    }
    Ok(links)
}

/// Returns a link to each type that `target` directly extends or implements.
pub(crate) async fn base_types(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
) -> Result<Vec<Link>, RequestError> {
    let mut links = links_from_server(query, semantics, target, Relation::Supertypes).await?;
    let extensions = extension_blocks(query, semantics, target).await?;
    for (document, id) in target.declarations.iter().chain(&extensions) {
        let bases = bases_of(document, *id);
        let sites: Vec<Site> = bases.iter().map(|base| Site::at(document, base.name_span.start)).collect();
        let bindings = checked_bindings(query, semantics, &sites).await?.bindings;
        for (base, binding) in bases.iter().zip(bindings) {
            let name = base.name_span.of(document.source.text());
            match binding {
                Ok(binding) => links.push(link_to_bound_base(query, binding, name).await?),
                Err(reason) => links.extend(links_to_possible_bases(query, target, name, reason).await?),
            }
        }
    }
    Ok(links)
}

/// Returns the links that the server's own type hierarchy has, if it has one.
async fn links_from_server(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    relation: Relation,
) -> Result<Vec<Link>, RequestError> {
    let relatives = relatives_from_server(query, semantics, target, relation).await?;
    Ok(relatives.into_iter().map(|(end, _)| Link::confirmed(end)).collect())
}

/// Makes the link to a base called `name`, which the server has resolved to `binding`.
async fn link_to_bound_base(query: &Query, binding: Binding, name: &str) -> Result<Link> {
    let end = match binding.into_iter().find_map(|definition| Endpoint::by_name(definition, name)) {
        Some(Endpoint::At(site)) => {
            Endpoint::At(query.blocking(move |query| type_instead_of_constructor(query, site)).await?)
        }
        Some(external) => external,
        None => Endpoint::External(name.to_owned()),
    };
    Ok(Link::confirmed(end))
}

/// If `site` is in a constructor, returns the place of its type. A server binds a base with arguments after it, as in
/// `class A() : Base(1)`, to a constructor.
fn type_instead_of_constructor(query: &Query, site: Site) -> Result<Site> {
    let Some((constructor, Kind::Constructor)) = site.enclosing else { return Ok(site) };
    let document = query.workspace.document(&site.file)?;
    match document.outline.parent(constructor) {
        Some(owner) => Ok(Site::of_symbol(&document, owner)),
        None => Ok(site),
    }
}

/// Returns unverified links for a base that the server could not resolve: one to each other type called `name`, or one
/// to an external type if the project has none.
async fn links_to_possible_bases(
    query: &Query,
    target: &Target,
    name: &str,
    reason: UnverifiedReason,
) -> Result<Vec<Link>> {
    let language = target.language();
    let wanted = name.to_owned();
    let mut types = query.blocking(move |query| declarations_named(query, &wanted, language, Kind::is_type)).await?;
    types.retain(|site| !target.is_declared_at(site));
    if types.is_empty() {
        return Ok(vec![Link::unverified(Endpoint::External(name.to_owned()), reason)]);
    }
    Ok(types.into_iter().map(|site| Link::unverified(Endpoint::At(site), reason)).collect())
}

/// Finds the blocks apart from `target` that say what it implements, such as Rust's `impl Display for Order`.
async fn extension_blocks(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
) -> Result<Vec<(Document, SymbolId)>, RequestError> {
    let language = target.language();
    if !language.navigation.has_bases_in_extension_blocks {
        return Ok(Vec::new());
    }
    let name = target.symbol().name.clone();
    let find_blocks = move |query: &Query| declarations_named(query, &name, language, |kind| kind == Kind::Extension);
    let candidates = query.blocking(find_blocks).await?;

    let checked = cross_check(query, semantics, target, candidates).await?;
    // A block is left out only if the server shows that it is for another type of this name.
    let unverified = checked.unverified.into_iter().map(|(site, _)| site);
    let mut blocks = Vec::new();
    for site in checked.confirmed.into_iter().chain(unverified) {
        if let Ok(document) = query.workspace.document(&site.file)
            && let Some(id) = site.symbol()
        {
            blocks.push((document, id));
        }
    }
    Ok(blocks)
}

/// Keeps the `mentions` of `target` that name a base of the type that they are in. Blocks.
fn mentions_in_base_lists(query: &Query, mut mentions: Vec<Site>, target: &Target) -> Result<Vec<Site>> {
    // A name in a base list lies directly in its type. Those in methods and the like are dropped before any file is
    // read.
    mentions.retain(|site| site.enclosing.is_some_and(|(_, kind)| kind.has_members() && !kind.is_namespace()));
    let mut found = Vec::new();
    for in_file in mentions.chunk_by(|a, b| a.file.path == b.file.path) {
        query.cancelled.check()?;
        let document = query.workspace.document(&in_file[0].file)?;
        for site in in_file {
            let Some(id) = site.symbol() else { continue };
            let bases = bases_of(&document, id);
            if bases.iter().any(|base| base.name_span.start == site.offset && base.can_mean(target)) {
                found.push(site.clone());
            }
        }
    }
    Ok(found)
}

/// One entry of a base list.
struct Base<'a> {
    written: WrittenType<'a>,
    name_span: Span,
}

impl Base<'_> {
    /// Whether its type arguments fit `target`, whose name or alias it has.
    fn can_mean(&self, target: &Target) -> bool {
        // After `using Orders = Repo<Order>;`, the base `Orders` has no type arguments of its own to be counted.
        let is_alias = self.written.name != &*target.symbol().name;
        is_alias || TypeArity::of(&self.written, target.language()).admits(target.symbol())
    }
}

/// Finds where the declaration `id` names each of its bases. The outline has only their text.
fn bases_of(document: &Document, id: SymbolId) -> Vec<Base<'_>> {
    let outline = &document.outline;
    let text = document.source.text();
    let symbol = &outline.symbols[id];
    // The header begins after the attributes, which may hold the same names.
    let header_start = symbol.attributes.iter().map(|attribute| attribute.end).fold(symbol.extent.start, u32::max);
    let searched = Span { start: header_start, end: symbol.extent.end };
    // Python's base list is itself in parentheses, as in `class Order(Base)`, so its names are one bracket deep.
    let list_depth = usize::from(document.grammar.language().navigation.has_bases_in_parentheses);

    let mut bases: Vec<Base<'_>> = Vec::new();
    for written in &symbol.bases {
        let written = WrittenType::parse(written);
        let mut places = outline.occurrences_in(document.grammar, text, searched, written.name);
        // The same word may also be the type's own name, as in `class List : Old.List`, an earlier base, as in
        // `IRepo<A>, IRepo<B>`, or a use inside one of its members.
        places.retain(|&place| {
            let is_taken = place == symbol.name_span || bases.iter().any(|base| base.name_span == place);
            !is_taken && outline.enclosing(place.start) == Some(id)
        });

        // A name in brackets is more likely a type argument or a parameter's type.
        let is_in_brackets =
            |place: &Span| open_brackets(Span { start: header_start, end: place.start }.of(text)) > list_depth;
        // `false` sorts first, so this is the first place outside brackets, or else the first of all.
        if let Some(name_span) = places.into_iter().min_by_key(is_in_brackets) {
            bases.push(Base { written, name_span });
        }
    }
    bases
}

/// How many brackets are still open at the end of `text`.
fn open_brackets(text: &str) -> usize {
    let opened = text.matches(['<', '[', '(']).count();
    let closed = text.matches(['>', ']', ')']).count();
    opened.saturating_sub(closed)
}

//! This module tells the direct uses of a member from those through a base, an interface or an override.
//!
//! A call of `shape.area()` may run `Square.area`, although it names `Shape.area`. Some servers report such a call as a
//! reference to both members and others to one, so each place is bound to learn which member it names.

use std::collections::HashSet;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::UnverifiedReason;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_servers::Relation;
use symbridge_workspace::{Query, RequestError};

use crate::binding::{Binding, Definition};
use crate::cross_check::checked_bindings;
use crate::fallback::by_store_server_or_name;
use crate::find::declarations_named;
use crate::implementations::{Overrides, overrides};
use crate::links::Endpoint;
use crate::occurrences::Site;
use crate::references::{References, Uses, find_uses};
use crate::resolve::Target;
use crate::semantics::Semantics;
use crate::supertypes::base_name;
use crate::traversal::explore;

/// The uses of a symbol, with those that name a related member apart.
pub struct SortedReferences {
    /// Its `confirmed` places are those that name the symbol itself.
    pub references: References,
    /// The places that name a member which the symbol overrides or implements, or one that overrides it.
    pub indirect: Vec<Site>,
}

/// Finds the uses of `target`, and also those through the members that it overrides or implements.
pub async fn sorted_references(query: &Query, target: &Target) -> Result<(SortedReferences, Coverage)> {
    let ask = |semantics: Option<Semantics>| async move {
        let mut coverage = Coverage::complete();
        let mut references = find_uses(query, semantics.as_ref(), target, Uses::All, &mut coverage).await?;
        let mut indirect = Vec::new();
        if let Some(semantics) = &semantics
            && may_have_related_members(query, target).await?
        {
            indirect = take_reported_indirect(query, semantics, target, &mut references).await?;
            indirect.extend(find_unreported(query, semantics, target, &mut references, &mut coverage).await?);
            indirect.sort_by_cached_key(Site::key);
        }
        Ok((SortedReferences { references, indirect }, coverage))
    };
    let (sorted, mut coverage) = by_store_server_or_name(query, target, ask).await?;
    sorted.references.note_unverified(&mut coverage);
    Ok((sorted, coverage))
}

/// Whether `target` is a member that could override another or be overridden. If not, no place needs to be bound.
async fn may_have_related_members(query: &Query, target: &Target) -> Result<bool> {
    let symbol = target.symbol();
    // A member that is written outside its type, as a Go method is, has that type as a qualifier and not as its owner.
    let is_member = target.owner().is_some_and(|owner| !owner.kind.is_namespace()) || !symbol.qualifiers.is_empty();
    if !is_member || symbol.kind.has_members() || matches!(symbol.kind, Kind::Constructor | Kind::EnumMember) {
        return Ok(false);
    }
    // What it overrides may be a library's, and so be in no outline. A Go method can implement any library's interface.
    if target.owner().is_none_or(|owner| !owner.bases.is_empty()) {
        return Ok(true);
    }
    let name = symbol.name.clone();
    let language = target.language();
    let namesakes = query.blocking(move |query| declarations_named(query, &name, language, |_| true)).await?;
    Ok(namesakes.iter().any(|site| !target.is_declared_at(site)))
}

/// Takes the places that name another member out of those that the server has reported.
async fn take_reported_indirect(
    query: &Query,
    semantics: &Semantics,
    target: &Target,
    references: &mut References,
) -> Result<Vec<Site>, RequestError> {
    let bindings = checked_bindings(query, Some(semantics), &references.confirmed).await?.bindings;
    let sites = std::mem::take(&mut references.confirmed);
    let target = target.clone();
    let sort = move |query: &Query| {
        let mut direct = Vec::new();
        let mut indirect = Vec::new();
        for (site, binding) in sites.into_iter().zip(bindings) {
            // A place that cannot be bound stays as the server has reported it.
            let is_other = binding.is_ok_and(|binding| !site.is_prose && names_other_member(query, &binding, &target));
            if is_other && holds_name(query, &site, &target.symbol().name) {
                indirect.push(site);
            } else {
                direct.push(site);
            }
        }
        Ok((direct, indirect))
    };
    let (direct, indirect) = query.blocking(sort).await?;
    references.confirmed = direct;
    Ok(indirect)
}

/// Whether `name` stands at `site`. At a use without a name, as in `var (x, y) = point`, the word there means
/// something else. Blocks.
fn holds_name(query: &Query, site: &Site, name: &str) -> bool {
    let Ok(source) = query.workspace.index.read_source(&site.file.path) else { return true };
    source.text().get(site.offset as usize..).is_some_and(|rest| rest.starts_with(name))
}

/// Whether all of `binding` is members of the target's name, and none is the target. A place may also be bound to a
/// local, as `size` is in `const { size } = cart`, or to nothing that says which member it means.
fn names_other_member(query: &Query, binding: &Binding, target: &Target) -> bool {
    binding.iter().all(|definition| match definition {
        Definition::Project(site) if site.is_declaration && !target.is_declared_at(site) => {
            let outline = query.workspace.outline(&site.file).ok();
            let symbol = outline.as_ref().zip(site.symbol()).and_then(|(outline, id)| outline.symbols.get(id));
            symbol.is_some_and(|symbol| {
                symbol.name == target.symbol().name && symbol.kind.is_callable() == target.symbol().kind.is_callable()
            })
        }
        // A library's declaration is in no outline, so it is taken for such a member unchecked.
        Definition::External(_) => true,
        Definition::Project(_) | Definition::NotCode => false,
    })
}

/// Returns the places that the server has left out, and has bound to a member that `target` overrides or implements. It
/// takes them from `references.others`, which it empties. A place whose member `target` may implement without saying
/// so, as any class may a Python `Protocol`, is added to `references.unverified`.
async fn find_unreported(
    query: &Query,
    semantics: &Semantics,
    target: &Target,
    references: &mut References,
    coverage: &mut Coverage,
) -> Result<Vec<Site>, RequestError> {
    let others = std::mem::take(&mut references.others);
    let Some(owner) = target.document().outline.parent(target.id()) else { return Ok(Vec::new()) };
    // The built-in server leaves none out. Walking the bases would also need the bindings of their files, and so a
    // server after any edit to one.
    if others.is_empty() || semantics.launch().is_built_in() {
        return Ok(Vec::new());
    }

    let owner_site = Site::of_symbol(target.document(), owner);
    let owner = query.blocking(move |query| Target::around(query, &owner_site)).await?;
    let mut bases = Vec::new();
    for step in explore(query, Some(semantics), &owner, Relation::Supertypes, usize::MAX, coverage).await? {
        for link in step.links {
            if let Endpoint::At(site) = link.end {
                bases.push(site);
            }
        }
    }

    let target = target.clone();
    let sort = move |query: &Query| {
        let overridden = overridden_members(query, &target, &bases)?;
        let mut through_base = Vec::new();
        let mut by_shape = Vec::new();
        for (site, binding) in others {
            let mut members = binding.iter().filter_map(Definition::declaration);
            if members.clone().any(|member| overridden.contains(&member.key())) {
                through_base.push(site);
            } else if members.any(|member| may_fit_by_shape(query, &target, member)) {
                by_shape.push((site, UnverifiedReason::ByShape));
            }
        }
        Ok((through_base, by_shape))
    };
    let (through_base, by_shape) = query.blocking(sort).await?;
    references.unverified.extend(by_shape);
    references.unverified.sort_by_cached_key(|(site, _)| site.key());
    Ok(through_base)
}

/// Returns the places of the members of `bases` that `target` overrides or implements. Blocks.
fn overridden_members(query: &Query, target: &Target, bases: &[Site]) -> Result<HashSet<(RelPath, u32)>> {
    let mut places = HashSet::new();
    for base in bases {
        for (document, base_id) in Target::around(query, base)?.declarations {
            for id in document.outline.children(Some(base_id)) {
                let member = Target { declarations: vec![(document.clone(), id)] };
                // `Overrides::Possibly` is left out. It arises only in languages whose parameters choose among
                // overloads, and their servers report the uses through a base themselves.
                if matches!(overrides(target.symbol(), &member), Overrides::Yes) {
                    places.insert(Site::of_symbol(&document, id).key());
                }
            }
        }
    }
    Ok(places)
}

/// Whether `target` can stand for `member` although its type does not name that member's. Blocks.
fn may_fit_by_shape(query: &Query, target: &Target, member: &Site) -> bool {
    let Ok(member) = Target::around(query, member) else { return false };
    let Some(owner) = member.owner() else { return false };
    // Any class can fit a Python `Protocol`.
    let marker = member.language().navigation.structural_base;
    let is_of_protocol = owner.bases.iter().any(|written| Some(base_name(written)) == marker);
    // An optional method, as TypeScript's `close?()`, is one whose loss no compiler would report.
    let is_optional = member.symbol().header().starts_with(&format!("{}?", member.symbol().name));
    is_of_protocol || (is_optional && owner.kind == Kind::Interface && target.symbol().kind.is_callable())
}

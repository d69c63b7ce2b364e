//! What keeps a member from moving, although the result might compile.

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, NodeExt, Symbol};
use symbridge_cache::text::Span;
use symbridge_edit::{Draft, Objection, implicit};
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::{Move, scopes};
use crate::refactor::code::{Code, descendants};
use crate::refactor::names::{is_unqualified, last_name, says};
use crate::refactor::{about_sites, refusal};

const MAX_BASES: usize = 20;

/// Fails if the member cannot go there at all.
pub(super) fn is_static_move(query: &Query, member: &Target, destination: &Target) -> Result<bool> {
    let (symbol, name, there) = (member.symbol(), member.name_path(), destination.name_path());
    let invalid = |problem: String| Err(error::Code::InvalidArgument.error(problem));
    let is_member = matches!(symbol.kind, Kind::Method | Kind::Property | Kind::Field | Kind::Constant | Kind::Event);
    let Some(owner) = member.owner().filter(|it| is_member && it.kind.is_type()) else {
        return invalid(format!(
            "{name} is a {}. Name a method, property, field or event of a type",
            symbol.kind.name()
        ));
    };
    if !matches!(destination.symbol().kind, Kind::Class | Kind::Struct)
        || destination.document().grammar != member.document().grammar
    {
        return invalid(format!("{there} is no C# class or struct. Give one as target_type"));
    }
    let home = Target::around(query, &Site::at(member.document(), owner.name_span.start))?;
    if destination.is_declared_at(&Site::at(member.document(), owner.name_span.start)) {
        return invalid(format!("{name} is in {there} already. Give another target_type"));
    }
    let is_static = symbol.kind == Kind::Constant || says(symbol, "static");
    let is_generic = |it: &Target| {
        let (document, id) = &it.declarations[0];
        document.outline.path(*id).into_iter().any(|id| !document.outline.symbols[id].type_parameters.is_empty())
    };
    let (conditions, needed) = (conditions_of(member)?, conditions_of(destination)?);
    let why = if symbol.statement.is_some() || symbol.is_partial {
        format!("{name} is declared together with others, or in two parts")
    } else if let Some(condition) = needed.iter().find(|it| !conditions.contains(it)) {
        format!("{there} is compiled only under {}, and {name} also without", condition.replace('\n', " "))
    } else if is_static && (is_generic(&home) || is_generic(destination)) {
        format!(
            "a generic type has its static members once for each type argument, so {name} would mean something else"
        )
    } else if !is_static && !derives(query, &home, &destination.symbol().name)? {
        format!("{name} needs an instance of {}, so it can move only to a base class, which {there} is not", owner.name)
    } else if !is_static && (says(symbol, "override") || !symbol.bases.is_empty()) {
        format!("{name} overrides or implements another member")
    } else if let Some(rivals) =
        rivals(query, member, destination).or_else(|| rivals(query, member, &home).filter(|_| !is_static))
    {
        rivals
    } else {
        return Ok(is_static);
    };
    Err(refusal(why))
}

fn conditions_of(target: &Target) -> Result<Vec<String>> {
    Ok(Code::of(target.document().clone())?.conditions(target.symbol().name_span.start))
}

/// The other members of `owner` that have the name of `member`.
fn rivals(query: &Query, member: &Target, owner: &Target) -> Option<String> {
    let mut sites = Vec::new();
    for (document, id) in &owner.declarations {
        let children = document.outline.children(Some(*id)).map(|id| &document.outline.symbols[id]);
        sites.extend(
            children.filter(|it| it.name == member.symbol().name).map(|it| Site::at(document, it.name_span.start)),
        );
    }
    sites.retain(|site| !member.is_declared_at(site));
    about_sites(query, &format!("calls could go to another {} of {}", member.symbol().name, owner.name_path()), sites)
}

/// By names alone; the compiler checks the result.
fn derives(query: &Query, heir: &Target, base: &str) -> Result<bool> {
    let first_bases = |target: &Target| -> Vec<String> {
        let parts = target.declarations.iter().map(|(document, id)| &document.outline.symbols[*id]);
        parts.filter_map(|it| it.bases.first()).map(|it| last_name(it).to_owned()).collect()
    };
    let mut names = first_bases(heir);
    for next in 0..MAX_BASES {
        let Some(name) = names.get(next).cloned() else { break };
        for site in declarations_named(query, &name, heir.language(), |kind| kind == Kind::Class)? {
            names.extend(first_bases(&Target::around(query, &site)?));
        }
    }
    Ok(names.iter().any(|it| it == base))
}

pub(super) fn note_hazards(query: &Query, moving: &Move, draft: &mut Draft) -> Result<()> {
    let (symbol, objections) = (moving.member.symbol(), &mut draft.objections);
    let unseen = implicit::by_language(&moving.member)
        .or_else(|| implicit::by_attribute(&moving.member).filter(|_| moving.is_static));
    objections.extend(unseen.map(|reason| Objection::MayHaveToStay { name: symbol.name.to_string(), reason }));
    let there = moving.destination.name_path();
    let captured = [captured_names(query, moving)?, scopes::captured_names(query, moving)?, bases(moving)?].concat();
    objections.extend(
        about_sites(query, &format!("these names would mean something else once it is in {there}"), captured)
            .map(Into::into),
    );
    let header = "it uses these members of its own type, which the base class lacks";
    objections.extend(about_sites(query, header, left_behind(query, moving)).map(Into::into));
    let calls = Span { start: symbol.name_span.end, ..symbol.extent }.of(moving.member.document().source.text());
    if matches!(symbol.kind, Kind::Field | Kind::Property)
        && calls.split_once('=').is_some_and(|(_, it)| it.contains('(') && !it.starts_with('>'))
    {
        draft.notes.push(format!("its initializer now runs with those of {there}").into());
    }
    Ok(())
}

/// Names in the member that the destination declares too, and the member's name where the destination uses it otherwise.
fn captured_names(query: &Query, moving: &Move) -> Result<Vec<Site>> {
    let (member, mut captured) = (moving.member.symbol(), Vec::new());
    let home = Code::of(moving.member.document().clone())?;
    for (document, id) in &moving.destination.declarations {
        let (code, outline) = (Code::of(document.clone())?, &document.outline);
        let declared: Vec<&Symbol> =
            outline.children(Some(*id)).map(|id| code.symbol(id)).filter(|it| it.kind != Kind::Constructor).collect();
        for (site, meaning) in &moving.names {
            let Some(name) = home.token_at(site.offset).filter(|it| is_unqualified(*it)) else { continue };
            // A member of one of the project's types gets its type's name, and a local stays a local.
            let is_safe = match meaning {
                Some(Endpoint::At(at)) => !at.is_declaration || owner_at(query, at).is_some() || moving.holds(at),
                Some(Endpoint::External(_)) => false,
                None => true,
            };
            captured.extend((!is_safe && declared.iter().any(|it| &*it.name == home.text(name))).then(|| site.clone()));
        }
        let spans = outline.occurrences_in(document.grammar, code.source(), code.symbol(*id).extent, &member.name);
        let bare = spans
            .into_iter()
            .filter(|it| code.token_at(it.start).is_some_and(is_unqualified))
            .map(|it| Site::at(document, it.start));
        captured.extend(bare.filter(|site| {
            !site.is_declaration && !moving.holds(site) && moving.uses.iter().all(|it| it.key() != site.key())
        }));
    }
    Ok(captured)
}

/// Each `base` in the member, which means the base of whichever type holds it.
fn bases(moving: &Move) -> Result<Vec<Site>> {
    let (document, id) = &moving.member.declarations[0];
    let code = Code::of(document.clone())?;
    let keywords = descendants(code.declaration(*id)?).filter(|it| it.child_count() == 0 && it.kind() == "base");
    Ok(keywords.map(|it| Site::at(document, it.span().start)).collect())
}

/// The instance members of its own type that a member on its way to a base class uses.
fn left_behind(query: &Query, moving: &Move) -> Vec<Site> {
    let Ok(home) = Code::of(moving.member.document().clone()) else { return Vec::new() };
    let stays = |(site, meaning): &&(Site, Option<Endpoint>)| {
        let Some(Endpoint::At(at)) = meaning else { return false };
        let is_own = owner_at(query, at).is_some_and(|(owner, it)| {
            Some(&owner.name) == moving.member.owner().map(|it| &it.name)
                && !says(&it, "static")
                && !says(&it, "override")
                && matches!(it.kind, Kind::Method | Kind::Property | Kind::Field | Kind::Event)
        });
        let is_on_this = home.token_at(site.offset).is_some_and(is_unqualified)
            || Span { start: 0, end: site.offset }.of(home.source()).ends_with("this.");
        is_own && is_on_this && !moving.holds(at)
    };
    moving.names.iter().filter(|it| !moving.is_static && stays(it)).map(|(site, _)| site.clone()).collect()
}

/// The type that has the member declared at `site`, and that member.
fn owner_at(query: &Query, site: &Site) -> Option<(Symbol, Symbol)> {
    let (outline, id) = (query.workspace.outline(&site.file).ok()?, site.symbol().filter(|_| site.is_declaration)?);
    let owner = outline.symbols.get(outline.parent(id)?).filter(|it| it.kind.is_type())?;
    Some((owner.clone(), outline.symbols.get(id)?.clone()))
}

impl Move {
    /// Whether `site` moves with the member.
    pub(super) fn holds(&self, site: &Site) -> bool {
        site.file.path == self.member.document().path && self.member.symbol().extent.holds(site.offset)
    }

    pub(super) fn destination_holds(&self, site: &Site) -> bool {
        let mut parts = self.destination.declarations.iter();
        parts.any(|(it, id)| it.path == site.file.path && it.outline.symbols[*id].extent.holds(site.offset))
    }
}

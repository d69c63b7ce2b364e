//! The declarations that must keep one signature, and whether calls still reach them after a change.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_base::rows::{LISTED_IN_ERRORS, Row, list};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::find_whole;
use symbridge_edit::Draft;
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::name_path::print;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::definitions;
use symbridge_navigate::resolve::Target;
use symbridge_servers::{ExclusiveLease, Session, Target as Where};
use symbridge_workspace::{Query, RequestError};

use crate::refactor::names::says;

type Places = BTreeMap<(RelPath, u32), (Document, Site)>;

pub(super) struct Family {
    /// The one that was named comes first.
    pub(super) members: Target,
    /// Overrides in a branch that the server does not compile, which their syntax ties to a member.
    pub(super) inactive: Vec<Site>,
    /// Other declarations that look like members, in code that the server does not compile.
    pub(super) uncompiled: Vec<Site>,
    /// The members that have to be asked about to get all of `places`.
    telling: Vec<(Document, SymbolId)>,
    places: Places,
}

impl Family {
    /// A server follows overrides up and down, but not always sideways, so each member is asked about.
    pub(super) async fn of(query: &Query, session: &Arc<Session>, target: &Target) -> Result<Self, RequestError> {
        let (mut members, mut telling, mut places) = (target.declarations.clone(), Vec::new(), Places::new());
        let mut next = 0;
        while let Some((document, id)) = members.get(next).cloned() {
            let known = places.len();
            places.extend(tied_places(query, session, &document, id, &HashMap::new()).await?);
            telling.extend((places.len() > known).then_some((document, id)));
            for (document, site) in places.values().filter(|(_, site)| site.is_declaration) {
                let Some(id) = site.symbol().filter(|&id| is_alike(&document.outline.symbols[id], target.symbol()))
                else {
                    continue;
                };
                if !members.iter().any(|(known, known_id)| known.path == document.path && *known_id == id) {
                    members.push((document.clone(), id));
                }
            }
            next += 1;
        }
        let members = Target { declarations: members };
        let suspects = {
            let members = members.clone();
            query.blocking(move |query| suspects(query, &members)).await?
        };
        let (meanings, scope) = (definitions(query, session, &suspects).await?, query.workspace.dotnet_scope());
        let uncompiled =
            suspects.into_iter().zip(meanings).filter(|(site, it)| it.is_none() || !scope.loads(&site.file));
        let uncompiled: Vec<Site> = uncompiled.map(|(site, _)| site).collect();
        let sort = move |query: &Query| {
            let is_tied = |it: &Site| query.workspace.dotnet_scope().loads(&it.file) && overrides(query, it, &members);
            let (inactive, uncompiled) = uncompiled.into_iter().partition(is_tied);
            Ok(Self { members, inactive, uncompiled, telling, places })
        };
        Ok(query.blocking(sort).await?)
    }

    /// All that are to be rewritten. Blocks.
    pub(super) fn with_inactive(&self, query: &Query) -> Result<Target> {
        let mut all = self.members.clone();
        for site in &self.inactive {
            let document = query.workspace.document(&site.file)?;
            all.declarations.extend(site.symbol().map(|id| (document, id)));
        }
        Ok(all)
    }

    pub(super) fn uses(&self) -> impl Iterator<Item = Site> {
        self.places.values().map(|(_, site)| site.clone()).filter(|site| !site.is_declaration)
    }

    /// An objection, if `draft` makes calls go to another overload, or come from one. That compiles.
    pub(super) async fn rebound(
        &self,
        query: &Query,
        trial: ExclusiveLease,
        mut draft: Draft,
    ) -> Result<Option<String>, RequestError> {
        draft.open_in(&trial)?;
        let changed = draft.changed().into_iter().map(|path| Ok((path.clone(), draft.document(&path)?)));
        let (changed, mut after) = (changed.collect::<Result<HashMap<_, _>>>()?, Places::new());
        for (old, id) in &self.telling {
            let document = changed.get(&old.path).unwrap_or(old);
            let is_namesake = |it: &Symbol| it.name == old.outline.symbols[*id].name;
            let rank = old.outline.symbols[..*id].iter().filter(|it| is_namesake(it)).count();
            let ids = (0..document.outline.symbols.len()).filter(|&id| is_namesake(&document.outline.symbols[id]));
            if let Some(id) = { ids }.nth(rank) {
                after.extend(tied_places(query, &trial, document, id, &changed).await?);
            }
        }
        let mut callers: BTreeMap<(RelPath, String), (isize, u32)> = BTreeMap::new();
        for (places, weight) in [(&self.places, -1), (&after, 1)] {
            for (document, site) in places.values().filter(|(_, site)| !site.is_prose && !site.is_declaration) {
                let caller = site.symbol().map(|id| print(document.grammar, &document.outline, id)).unwrap_or_default();
                callers.entry((document.path.clone(), caller)).or_insert((0, site.line)).0 += weight;
            }
        }
        callers.retain(|_, (balance, _)| *balance != 0);
        let row = |((path, caller), (balance, line)): (&(RelPath, String), &(isize, u32))| {
            let what = if *balance < 0 { "would no longer reach it" } else { "of another overload would reach it" };
            Row::under(path, format!("  {} {caller}: a call {what}", line + 1))
        };
        let rows = callers.iter().take(LISTED_IN_ERRORS).map(row).collect();
        Ok((!callers.is_empty()).then(|| list("the compiler would resolve calls differently", rows, callers.len())))
    }
}

fn is_alike(symbol: &Symbol, other: &Symbol) -> bool {
    let count = |it: &Symbol| it.parameters.as_ref().map(Vec::len);
    symbol.kind == Kind::Method
        && other.kind == Kind::Method
        && symbol.name == other.name
        && count(symbol) == count(other)
}

/// Whether other types may override or implement it.
pub(super) fn is_inherited(member: &Symbol, owner: &Symbol) -> bool {
    owner.kind == Kind::Interface || says(member, "virtual") || says(member, "abstract")
}

/// Other declarations with a member's parameters, in a member's type or in one that may derive from it.
fn suspects(query: &Query, members: &Target) -> Result<Vec<Site>> {
    let described = members
        .declarations
        .iter()
        .filter_map(|(it, id)| Some((&it.outline.symbols[*id], &it.outline.symbols[it.outline.parent(*id)?])));
    let described: Vec<(&Symbol, &Symbol)> = described.collect();
    let is_open = described.iter().any(|(member, owner)| is_inherited(member, owner));
    let mut sites =
        declarations_named(query, &members.symbol().name, members.language(), |kind| kind == members.symbol().kind)?;
    sites.retain(|site| {
        let (Ok(outline), Some(id)) = (query.workspace.outline(&site.file), site.symbol()) else { return false };
        let Some((symbol, owner)) = outline.symbols.get(id).zip(outline.parent(id).map(|it| &outline.symbols[it]))
        else {
            return false;
        };
        let is_related = |(member, own): &(&Symbol, &Symbol)| {
            member.parameters == symbol.parameters && (own.name == owner.name || is_open && !owner.bases.is_empty())
        };
        !members.is_declared_at(site) && described.iter().any(is_related)
    });
    sites.sort_by_cached_key(Site::key);
    Ok(sites)
}

/// Whether `site` overrides a member with its very parameters in its direct base, whose name no other type has. Blocks.
fn overrides(query: &Query, site: &Site, members: &Target) -> bool {
    let (Ok(outline), Some(id)) = (query.workspace.outline(&site.file), site.symbol()) else { return false };
    let base = outline.parent(id).and_then(|it| outline.symbols[it].bases.first());
    let Some((symbol, base)) = outline.symbols.get(id).zip(base) else { return false };
    let is_overridden = |(document, id): &(Document, SymbolId)| {
        let (member, owner) = (&document.outline.symbols[*id], document.outline.parent(*id));
        member.parameters == symbol.parameters
            && member.type_parameters.len() == symbol.type_parameters.len()
            && owner.is_some_and(|it| document.outline.symbols[it].name == *base)
    };
    says(symbol, "override")
        && members.declarations.iter().any(is_overridden)
        && declarations_named(query, base, members.language(), Kind::is_type).is_ok_and(|it| it.len() == 1)
}

/// The declarations and uses that the server ties to `id`, with `changed` in place of the disk's files.
async fn tied_places(
    query: &Query,
    session: &Arc<Session>,
    document: &Document,
    id: SymbolId,
    changed: &HashMap<RelPath, Document>,
) -> Result<Places, RequestError> {
    let symbol = &document.outline.symbols[id];
    let mut locations = query.in_time(session.references_with_declarations(document, symbol.name_span.start)).await?;
    let (session, changed, name) = (session.clone(), changed.clone(), symbol.name.clone());
    let read = move |query: &Query| {
        let mut places = Places::new();
        locations.sort_by(|a, b| a.target.cmp(&b.target));
        for group in locations.chunk_by(|a, b| a.target == b.target) {
            let Where::File(path) = &group[0].target else { continue };
            let Some(document) = changed.get(path).cloned().or_else(|| query.workspace.index.read(path).ok()) else {
                continue;
            };
            for span in session.spans(&document.source, group).into_iter().flatten() {
                let named = find_whole(span.of(document.source.text()), &name, &[]).next().unwrap_or(0);
                let site = Site::at(&document, span.start + named as u32);
                places.insert(site.key(), (document.clone(), site));
            }
        }
        Ok(places)
    };
    Ok(query.blocking(read).await?)
}

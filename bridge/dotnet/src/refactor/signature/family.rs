//! Finds a method's family: the declarations that override or implement each other, and so must keep one signature.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Modifiers, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::find_whole;
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::definitions;
use symbridge_navigate::resolve::Target;
use symbridge_servers::{self as servers, Location, Session};
use symbridge_workspace::{Query, RequestError};

use crate::refactor::planning::{declared_symbols, message_with_sites};
use crate::refusal::refusal;

/// Declarations and uses with their documents, by file and offset.
pub(super) type Places = BTreeMap<(RelPath, u32), (Document, Site)>;

pub(super) struct Family {
    /// The declarations that the server ties together. The one that the client named comes first.
    pub(super) members: Target,
    /// Overrides in a branch that the server does not compile, which their syntax ties to a member.
    pub(super) inactive: Vec<Site>,
    /// Other declarations that look like members, in code that the server does not compile.
    pub(super) uncompiled: Vec<Site>,
    /// The members whose references added something to `places`. Asking the server about just these finds all places
    /// again.
    pub(super) representatives: Vec<(Document, SymbolId)>,
    /// Every declaration and use that the server ties to a member.
    pub(super) places: Places,
}

impl Family {
    /// Starts from `target`, and asks the server about each member that it finds until no more turn up.
    pub(super) async fn of(query: &Query, session: &Arc<Session>, target: &Target) -> Result<Self, RequestError> {
        let mut family = Self {
            members: target.clone(),
            inactive: Vec::new(),
            uncompiled: Vec::new(),
            representatives: Vec::new(),
            places: Places::new(),
        };

        // A server follows overrides to base and derived types, but does not always reach the siblings. So each member
        // is asked about.
        let mut next = 0;
        while let Some((document, id)) = family.members.declarations.get(next).cloned() {
            let known = family.places.len();
            family.places.extend(tied_places(query, session, &document, id, &HashMap::new()).await?);
            if family.places.len() > known {
                family.representatives.push((document, id));
            }
            family.add_members_from_places(target.symbol());
            next += 1;
        }

        let unseen = uncompiled_lookalikes(query, session, &family.members).await?;
        let classify = move |query: &Query| {
            for site in unseen {
                let is_loaded = query.workspace.dotnet_scope().loads(&site.file);
                if is_loaded && surely_overrides(query, &site, &family.members) {
                    family.inactive.push(site);
                } else {
                    family.uncompiled.push(site);
                }
            }
            Ok(family)
        };
        Ok(query.blocking(classify).await?)
    }

    /// The members and the inactive overrides, which are all that is rewritten. Blocks.
    pub(super) fn with_inactive(&self, query: &Query) -> Result<Target> {
        let mut all = self.members.clone();
        for site in &self.inactive {
            let document = query.workspace.document(&site.file)?;
            if let Some(id) = site.symbol() {
                all.declarations.push((document, id));
            }
        }
        Ok(all)
    }

    /// The places that the server has reported for the family, without its declarations.
    pub(super) fn uses(&self) -> impl Iterator<Item = Site> {
        self.places.values().map(|(_, site)| site.clone()).filter(|site| !site.is_declaration)
    }

    /// Makes a member of each declaration among the places that is like `method`.
    fn add_members_from_places(&mut self, method: &Symbol) {
        let members = &mut self.members.declarations;
        for (document, site) in self.places.values() {
            let Some(id) = site.symbol() else { continue };
            if !site.is_declaration || !can_share_signature(&document.outline.symbols[id], method) {
                continue;
            }
            if !members.iter().any(|(known, known_id)| known.path == document.path && *known_id == id) {
                members.push((document.clone(), id));
            }
        }
    }
}

/// Fails if `members` override or implement a member of a library, since the parameters of that member cannot be
/// changed. Blocks.
pub(super) fn expect_own_root(query: &Query, members: &Target) -> Result<()> {
    // Several declarations are tied by inheritance, unless they are the halves of a partial method.
    let has_several = members.declarations.len() > 1;
    let uses_inheritance =
        declared_symbols(members).any(|(_, symbol)| is_derived(symbol) || (has_several && !symbol.is_partial));
    // The root is the virtual, abstract or interface method that the others follow. If it is not among the members, it
    // is in a library.
    let has_root = with_owners(members).iter().any(|member| !is_derived(member.symbol) && member.is_overridable());
    if !uses_inheritance || has_root {
        return Ok(());
    }

    let sites =
        declared_symbols(members).map(|(document, symbol)| Site::at(document, symbol.name_span.start)).collect();
    let header =
        format!("{} overrides or implements a library's member, which fixes its parameters", members.name_path());
    Err(refusal(message_with_sites(query, &header, sites)))
}

/// Whether `method` says that it takes its signature from another.
fn is_derived(method: &Symbol) -> bool {
    method.modifiers.intersects(Modifiers::OVERRIDE | Modifiers::EXPLICIT_IMPLEMENTATION)
}

/// Whether both are methods with one name and equally many parameters.
fn can_share_signature(one: &Symbol, other: &Symbol) -> bool {
    one.kind == Kind::Method
        && other.kind == Kind::Method
        && one.name == other.name
        && one.parameters.as_ref().map(Vec::len) == other.parameters.as_ref().map(Vec::len)
}

/// A declaration with the symbol that holds it.
struct Member<'a> {
    symbol: &'a Symbol,
    owner: &'a Symbol,
}

impl<'a> Member<'a> {
    fn of(outline: &'a Outline, id: SymbolId) -> Option<Self> {
        Some(Self { symbol: outline.symbols.get(id)?, owner: outline.symbols.get(outline.parent(id)?)? })
    }

    /// Whether other types may override or implement it.
    fn is_overridable(&self) -> bool {
        self.owner.kind == Kind::Interface || self.symbol.modifiers.intersects(Modifiers::VIRTUAL | Modifiers::ABSTRACT)
    }
}

fn with_owners(members: &Target) -> Vec<Member<'_>> {
    members.declarations.iter().filter_map(|(document, id)| Member::of(&document.outline, *id)).collect()
}

/// The declarations that look like `members`, and that the server cannot rule out since it does not compile them.
async fn uncompiled_lookalikes(
    query: &Query,
    session: &Arc<Session>,
    members: &Target,
) -> Result<Vec<Site>, RequestError> {
    let members = members.clone();
    let candidates = query.blocking(move |query| lookalikes(query, &members)).await?;
    let meanings = definitions(query, session, &candidates).await?;

    let scope = query.workspace.dotnet_scope();
    let mut uncompiled = Vec::new();
    for (site, meaning) in candidates.into_iter().zip(meanings) {
        // A declaration that the server compiles would be a member by now if it belonged to the family. That leaves
        // those in an inactive `#if` branch, whose names it cannot resolve, and those outside the loaded projects.
        if meaning.is_none() || !scope.loads(&site.file) {
            uncompiled.push(site);
        }
    }
    Ok(uncompiled)
}

/// Other declarations with a member's parameters, in a member's type or in one that may derive from it. Blocks.
fn lookalikes(query: &Query, members: &Target) -> Result<Vec<Site>> {
    let method = members.symbol();
    let known = with_owners(members);
    let is_overridable = known.iter().any(Member::is_overridable);

    let mut found = Vec::new();
    for site in declarations_named(query, &method.name, members.language(), |kind| kind == method.kind)? {
        let Ok(outline) = query.workspace.outline(&site.file) else { continue };
        let Some(other) = site.symbol().and_then(|id| Member::of(&outline, id)) else { continue };
        let may_derive = is_overridable && !other.owner.bases.is_empty();
        let is_like = |member: &Member<'_>| {
            member.symbol.parameters == other.symbol.parameters && (member.owner.name == other.owner.name || may_derive)
        };
        if !members.is_declared_at(&site) && known.iter().any(is_like) {
            found.push(site);
        }
    }
    found.sort_by_cached_key(Site::key);
    Ok(found)
}

/// Whether syntax alone shows that the declaration at `site` overrides one of `members`. Blocks.
///
/// It does if its direct base has a member with the very same parameters, and no other type has that base's name.
fn surely_overrides(query: &Query, site: &Site, members: &Target) -> bool {
    let Ok(outline) = query.workspace.outline(&site.file) else { return false };
    let Some(Member { symbol, owner }) = site.symbol().and_then(|id| Member::of(&outline, id)) else { return false };
    let Some(base) = owner.bases.first() else { return false };

    let is_overridden = |member: &Member<'_>| {
        member.owner.name == *base
            && member.symbol.parameters == symbol.parameters
            && member.symbol.type_parameters.len() == symbol.type_parameters.len()
    };
    symbol.has(Modifiers::OVERRIDE)
        && with_owners(members).iter().any(is_overridden)
        && declarations_named(query, base, members.language(), Kind::is_type).is_ok_and(|types| types.len() == 1)
}

/// The declarations and uses that the server ties to the symbol `id`, with `changed` in place of the disk's files.
pub(super) async fn tied_places(
    query: &Query,
    session: &Arc<Session>,
    document: &Document,
    id: SymbolId,
    changed: &HashMap<RelPath, Document>,
) -> Result<Places, RequestError> {
    let symbol = &document.outline.symbols[id];
    let locations = query.in_time(session.references_with_declarations(document, symbol.name_span.start)).await?;

    let session = session.clone();
    let changed = changed.clone();
    let name = symbol.name.clone();
    Ok(query.blocking(move |query| Ok(read_places(query, &session, locations, &name, &changed))).await?)
}

/// Turns a server's `locations` into the places of `name`. Those outside readable files are left out. Blocks.
fn read_places(
    query: &Query,
    session: &Session,
    mut locations: Vec<Location>,
    name: &str,
    changed: &HashMap<RelPath, Document>,
) -> Places {
    let mut places = Places::new();
    locations.sort_by(|a, b| a.target.cmp(&b.target));
    for in_one_file in locations.chunk_by(|a, b| a.target == b.target) {
        let servers::Target::File(path) = &in_one_file[0].target else { continue };
        let Some(document) = changed.get(path).cloned().or_else(|| query.workspace.index.read(path).ok()) else {
            continue;
        };
        for span in session.spans(&document.source, in_one_file).into_iter().flatten() {
            // A location may cover more than the name, or lack it, as the `new` of `new(1)` does.
            let name_start = find_whole(span.of(document.source.text()), name, &[]).next().unwrap_or(0);
            let site = Site::at(&document, span.start + name_start as u32);
            places.insert(site.key(), (document.clone(), site));
        }
    }
    places
}

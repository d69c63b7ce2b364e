//! Symbols related to a symbol, level by level: the shape that call graphs and hierarchies share.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Relation, Relative, Session};
use symbridge_workspace::{Query, RequestError};
use tokio::time::Instant;

use crate::binding::{Definition, Reader, external_path};
use crate::cross_check::Doubt;
use crate::fallback::by_server_or_name;
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::{calls, hierarchy};

/// Each one costs a search of the project, and an answer this large is read by nobody.
const MAX_EXPANDED: usize = 300;

/// The far end of a relation.
#[derive(Clone, Debug)]
pub enum Endpoint {
    /// The symbol around this place; or, outside every symbol, the code there.
    At(Site),
    /// Something that the project does not declare.
    External(String),
}

#[derive(Clone, Debug)]
pub struct Link {
    pub end: Endpoint,
    /// The lines, counted from 0, on which the calls are made.
    pub call_lines: Vec<u32>,
    pub unverified: Option<Doubt>,
    /// It leads back to a symbol on the way here.
    pub is_cycle: bool,
    pub is_local_value: bool,
}

/// The links from one symbol.
pub struct Step {
    pub relation: Relation,
    pub from: String,
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    At(RelPath, Option<usize>),
    Foreign(String),
}

impl Link {
    pub(crate) fn to(end: Endpoint, doubt: Option<Doubt>) -> Self {
        Self { end, call_lines: Vec::new(), unverified: doubt, is_cycle: false, is_local_value: false }
    }

    pub fn key(&self) -> Key {
        match &self.end {
            Endpoint::At(site) => Key::At(site.file.path.clone(), site.symbol()),
            Endpoint::External(name) => Key::Foreign(name.clone()),
        }
    }
}

/// One link for each end, in file order. An end that is confirmed once is confirmed.
pub(crate) fn merged(mut links: Vec<Link>) -> Vec<Link> {
    links.sort_by_cached_key(|link| (link.key(), link.unverified));
    links.dedup_by(|later, earlier| {
        let is_same = later.key() == earlier.key();
        if is_same && later.unverified.is_some() == earlier.unverified.is_some() {
            earlier.call_lines.append(&mut later.call_lines);
        }
        is_same
    });
    for link in &mut links {
        link.call_lines.sort_unstable();
        link.call_lines.dedup();
    }
    links
}

/// Follows `relation` from `target`, breadth first and through each symbol once. Unverified links
/// are followed only in a hierarchy, where they are few, and what lies beyond them stays unverified.
pub async fn explore(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    relation: Relation,
    depth: usize,
    coverage: &mut Coverage,
) -> Result<Vec<Step>, RequestError> {
    let is_hierarchy = matches!(relation, Relation::Supertypes | Relation::Subtypes);
    let key_of = |target: &Target| Key::At(target.document().path.clone(), Some(target.declarations[0].1));
    // For each symbol reached, the one from which it was first reached.
    let mut reached: HashMap<Key, Option<Key>> = HashMap::from([(key_of(target), None)]);
    let mut pending = VecDeque::from([(key_of(target), Pending::Root, None, 1)]);
    let mut steps = Vec::new();
    while let Some((key, symbol, inherited, level)) = pending.pop_front() {
        if !steps.is_empty() && (steps.len() >= MAX_EXPANDED || Instant::now() >= query.cross_check_deadline()) {
            coverage.add(Gap::SymbolsNotFollowed { count: pending.len() + 1 });
            break;
        }
        let from = match symbol {
            Pending::Root => target.clone(),
            Pending::At(site) => query.blocking(move |query| Target::around(query, &site)).await?,
        };
        let links = match relation {
            Relation::Callers => calls::callers(query, session, &from, coverage).await?,
            Relation::Callees => calls::callees(query, session, &from).await?,
            Relation::Supertypes => hierarchy::bases(query, session, &from).await?,
            Relation::Subtypes => hierarchy::derived(query, session, &from, coverage).await?,
        };
        let mut links = merged(links);
        for link in &mut links {
            link.unverified = link.unverified.or(inherited);
            let mut way_here = std::iter::successors(Some(&key), |key| reached.get(key)?.as_ref());
            link.is_cycle = way_here.any(|key| *key == link.key());
            let Endpoint::At(site) = &link.end else { continue };
            let leads_on =
                site.symbol().is_some() && !site.is_in_nameless && (is_hierarchy || link.unverified.is_none());
            if leads_on && level < depth && !reached.contains_key(&link.key()) {
                reached.insert(link.key(), Some(key.clone()));
                pending.push_back((link.key(), Pending::At(site.clone()), link.unverified, level + 1));
            }
        }
        steps.push(Step { relation, from: from.name_path(), links });
    }
    Ok(steps)
}

enum Pending {
    Root,
    At(Site),
}

/// The steps along each of `relations` in turn, and how far they can be trusted.
pub async fn traverse(
    query: &Query,
    target: &Target,
    relations: &[Relation],
    depth: usize,
) -> symbridge_base::error::Result<(Vec<Step>, Coverage)> {
    let explore_all = |session: Option<Arc<Session>>| async move {
        let (mut steps, mut coverage) = (Vec::new(), Coverage::complete());
        for &relation in relations {
            steps.extend(explore(query, session.as_ref(), target, relation, depth, &mut coverage).await?);
        }
        Ok((steps, coverage))
    };
    let (steps, mut coverage) = by_server_or_name(query, target, explore_all).await?;
    super::cross_check::note_doubts(
        steps.iter().flat_map(|step| &step.links).filter_map(|link| link.unverified),
        &mut coverage,
    );
    Ok((steps, coverage))
}

/// What the server's own hierarchy request gives, if it has one.
pub(crate) async fn server_relatives(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    relation: Relation,
) -> Result<Vec<(Endpoint, Relative)>, RequestError> {
    let Some(session) = session.cloned() else { return Ok(Vec::new()) };
    let (document, offset) = target.loaded_name(&query.workspace);
    let relatives = query.in_time(session.relatives(relation, document, offset)).await?.unwrap_or_default();
    let read = move |query: &Query| {
        let mut reader = Reader { index: &query.workspace.index, session: &session, last: None };
        let with_end = |it: Relative| Some((end_of(reader.definition(&it.declaration)?, head_name(&it.label))?, it));
        Ok(relatives.into_iter().filter_map(with_end).collect())
    };
    Ok(query.blocking(read).await?)
}

impl Endpoint {
    /// One outside the project is named by its place.
    pub(crate) fn of(index: &Index, definition: Definition) -> Self {
        match definition {
            Definition::Project(site) => Self::At(site),
            Definition::External(it) => Self::External(format!("{}:{}", external_path(index, &it.target), it.line())),
            Definition::NotCode => Self::External("markup".into()),
        }
    }
}

/// `None` for a local.
pub(crate) fn end_of(definition: Definition, name: &str) -> Option<Endpoint> {
    match definition {
        Definition::Project(site) => site.is_declaration.then_some(Endpoint::At(site)),
        Definition::External(_) => Some(Endpoint::External(name.to_owned())),
        Definition::NotCode => None,
    }
}

/// `Repo` in `Shop.Repo<T>`, `Repo[T]` or `Repo(1)`.
pub fn head_name(written: &str) -> &str {
    let head = written.split(['<', '[', '(']).find(|part| !part.trim().is_empty()).unwrap_or(written);
    symbridge_cache::text::words::words(head).last().unwrap_or(written)
}

//! This module follows a relation from a symbol, level by level. Call graphs and type hierarchies are made this way.

use std::collections::{HashMap, VecDeque};

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, UnverifiedReason};
use symbridge_servers::Relation;
use symbridge_workspace::{Query, RequestError};
use tokio::time::Instant;

use crate::cross_check::note_unverified;
use crate::fallback::by_store_server_or_name;
use crate::links::{Endpoint, Link, LinkKey, merge_links};
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::semantics::Semantics;
use crate::{calls, hierarchy};

/// The most symbols whose links are followed. Each costs a search of the project, and nobody reads a longer answer.
const MAX_STEPS: usize = 300;

/// The links from one symbol.
pub struct Step {
    pub relation: Relation,
    /// The name path of the symbol.
    pub from: String,
    pub links: Vec<Link>,
}

/// Follows each of `relations` from `target` in turn, for `depth` levels. Without a server, it goes by names.
pub async fn traverse(
    query: &Query,
    target: &Target,
    relations: &[Relation],
    depth: usize,
) -> Result<(Vec<Step>, Coverage)> {
    let explore_all = |semantics: Option<Semantics>| async move {
        let mut steps = Vec::new();
        let mut coverage = Coverage::complete();
        for &relation in relations {
            steps.extend(explore(query, semantics.as_ref(), target, relation, depth, &mut coverage).await?);
        }
        Ok((steps, coverage))
    };
    let (steps, mut coverage) = by_store_server_or_name(query, target, explore_all).await?;
    let links = steps.iter().flat_map(|step| &step.links);
    note_unverified(links.filter_map(|link| link.unverified), &mut coverage);
    Ok((steps, coverage))
}

/// Follows `relation` from `target`, breadth first and through each symbol once.
///
/// Unverified links are followed only in a type hierarchy, where they are few. What lies beyond one stays unverified.
pub async fn explore(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    relation: Relation,
    depth: usize,
    coverage: &mut Coverage,
) -> Result<Vec<Step>, RequestError> {
    let root = LinkKey::At(target.document().path.clone(), Some(target.id()));
    let mut reached = Reached { from: HashMap::from([(root.clone(), None)]) };
    let mut pending = VecDeque::from([Pending { key: root, site: None, unverified: None, level: 1 }]);

    let mut steps = Vec::new();
    while let Some(current) = pending.pop_front() {
        // The first step is always taken, however late it is.
        if !steps.is_empty() && (steps.len() >= MAX_STEPS || Instant::now() >= query.cross_check_deadline()) {
            // The count includes `current`, which has left the queue.
            coverage.add(Gap::SymbolsNotFollowed { count: pending.len() + 1 });
            break;
        }
        let symbol = match current.site {
            Some(site) => query.blocking(move |query| Target::around(query, &site)).await?,
            None => target.clone(),
        };

        let mut links = direct_links(query, semantics, &symbol, relation, coverage).await?;
        for link in &mut links {
            let key = link.key();
            link.unverified = link.unverified.or(current.unverified);
            link.is_cycle = reached.is_on_way_to(&key, &current.key);
            if current.level < depth
                && !reached.from.contains_key(&key)
                && let Some(site) = site_to_follow(link, relation)
            {
                reached.from.insert(key.clone(), Some(current.key.clone()));
                let site = Some(site.clone());
                pending.push_back(Pending { key, site, unverified: link.unverified, level: current.level + 1 });
            }
        }
        steps.push(Step { relation, from: symbol.name_path(), links });
    }
    Ok(steps)
}

/// A symbol whose links are still to be found.
struct Pending {
    key: LinkKey,
    /// A place in the symbol. It is `None` for the symbol that the traversal starts from.
    site: Option<Site>,
    /// Why the link that led here is unverified.
    unverified: Option<UnverifiedReason>,
    /// The level of its links, counted from 1.
    level: usize,
}

/// The symbols that a traversal has reached.
struct Reached {
    /// For each symbol, the one from which it was first reached. The symbol at the start has none.
    from: HashMap<LinkKey, Option<LinkKey>>,
}

impl Reached {
    /// Whether `wanted` is `end`, or one of the symbols through which `end` was reached.
    fn is_on_way_to(&self, wanted: &LinkKey, end: &LinkKey) -> bool {
        let mut way_back = std::iter::successors(Some(end), |key| self.from.get(key)?.as_ref());
        way_back.any(|key| key == wanted)
    }
}

/// Returns the links one level from `symbol`, with one for each endpoint.
async fn direct_links(
    query: &Query,
    semantics: Option<&Semantics>,
    symbol: &Target,
    relation: Relation,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    let links = match relation {
        Relation::Callers => calls::callers(query, semantics, symbol, coverage).await?,
        Relation::Callees => calls::callees(query, semantics, symbol).await?,
        Relation::Supertypes => hierarchy::base_types(query, semantics, symbol).await?,
        Relation::Subtypes => hierarchy::derived_types(query, semantics, symbol, coverage).await?,
    };
    Ok(merge_links(links))
}

/// Returns the end of `link` if the traversal can go on from there, which takes a symbol with a name.
fn site_to_follow(link: &Link, relation: Relation) -> Option<&Site> {
    let is_hierarchy = matches!(relation, Relation::Supertypes | Relation::Subtypes);
    if link.unverified.is_some() && !is_hierarchy {
        return None;
    }
    match &link.end {
        Endpoint::At(site) if site.symbol().is_some() && !site.is_in_nameless => Some(site),
        _ => None,
    }
}

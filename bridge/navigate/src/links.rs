//! A link leads from a symbol to a related one, such as a caller, a base type or an implementation.

use symbridge_base::gap::UnverifiedReason;
use symbridge_cache::index::Index;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::RelPath;

use crate::binding::{Definition, external_path};
use crate::occurrences::Site;

/// One related symbol, and how sure the relation is.
#[derive(Clone, Debug)]
pub struct Link {
    pub end: Endpoint,
    /// The lines, counted from 0, on which the calls are made.
    pub call_lines: Vec<u32>,
    /// Why the link may be wrong. It is `None` if a server has confirmed it.
    pub unverified: Option<UnverifiedReason>,
    /// It leads back to a symbol that the traversal went through to get here, as a recursive call does.
    pub is_cycle: bool,
    /// What is called is a parameter or a local variable, so `end` has only its name.
    pub is_local_value: bool,
}

/// What a link leads to.
#[derive(Clone, Debug)]
pub enum Endpoint {
    /// The symbol around this place. Outside every symbol, it is the code there.
    At(Site),
    /// Something that the project does not declare, by its name or its location.
    External(String),
}

/// Links with equal keys lead to the same thing. Keys sort in file order, with what is external last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LinkKey {
    At(RelPath, Option<SymbolId>),
    External { name: String, is_local_value: bool },
}

impl Link {
    pub(crate) fn new(end: Endpoint, unverified: Option<UnverifiedReason>) -> Self {
        Self { end, call_lines: Vec::new(), unverified, is_cycle: false, is_local_value: false }
    }

    pub(crate) fn confirmed(end: Endpoint) -> Self {
        Self::new(end, None)
    }

    pub(crate) fn unverified(end: Endpoint, reason: UnverifiedReason) -> Self {
        Self::new(end, Some(reason))
    }

    pub fn key(&self) -> LinkKey {
        match &self.end {
            Endpoint::At(site) => LinkKey::of_site(site),
            Endpoint::External(name) => LinkKey::External { name: name.clone(), is_local_value: self.is_local_value },
        }
    }
}

impl LinkKey {
    pub(crate) fn of_site(site: &Site) -> Self {
        Self::At(site.file.path.clone(), site.symbol())
    }
}

impl Endpoint {
    /// Makes an endpoint of any definition. One outside the project is named by its file and line.
    pub(crate) fn by_location(index: &Index, definition: Definition) -> Self {
        match definition {
            Definition::Project(site) => Self::At(site),
            Definition::External(location) => {
                Self::External(format!("{}:{}", external_path(index, &location.target), location.line()))
            }
            Definition::NotCode => Self::External("markup".into()),
        }
    }

    /// Makes an endpoint of a symbol's definition, and `None` of a local's. One outside the project is called `name`.
    pub(crate) fn by_name(definition: Definition, name: &str) -> Option<Self> {
        match definition {
            Definition::Project(site) if site.is_declaration => Some(Self::At(site)),
            Definition::External(_) => Some(Self::External(name.to_owned())),
            Definition::Project(_) | Definition::NotCode => None,
        }
    }
}

/// Leaves one link for each endpoint, in file order. It is confirmed if any of the links to that endpoint is.
pub(crate) fn merge_links(mut links: Vec<Link>) -> Vec<Link> {
    // A confirmed link sorts before the unverified ones to its endpoint, and so is the one that stays.
    links.sort_by_cached_key(|link| (link.key(), link.unverified));
    links.dedup_by(|later, kept| {
        if later.key() != kept.key() {
            return false;
        }
        // The lines of unverified calls must not pass for confirmed ones.
        let is_equally_sure = matches!((later.unverified, kept.unverified), (None, None) | (Some(_), Some(_)));
        if is_equally_sure {
            kept.call_lines.append(&mut later.call_lines);
        }
        true
    });
    for link in &mut links {
        link.call_lines.sort_unstable();
        link.call_lines.dedup();
    }
    links
}

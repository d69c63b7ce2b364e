//! These types hold a project's wiring: entries for `find_wiring` to list, and links for other features to follow.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;

use super::connection::Connection;
use super::program::Type;
use super::route::Route;

/// All that frameworks connect in a project.
pub struct Wiring {
    /// They are in file order.
    pub(super) entries: Vec<Entry>,
    pub(super) links: Vec<Link>,
    pub calls: Vec<WiredCall>,
    pub(super) providers: Vec<Providers>,
    pub coverage: Coverage,
    /// Whether there was time to read every file.
    pub(super) is_whole: bool,
}

// A doc comment here would become part of the tool's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Service,
    Request,
    Route,
    Config,
    Entity,
}

/// One line of code that wires something, or uses what is wired.
pub struct Entry {
    pub(super) kind: Kind,
    pub role: Role,
    pub path: RelPath,
    /// The line, counted from 1.
    pub line: u32,
    pub connection: Arc<Connection>,
    /// The names by which a query finds it.
    pub(super) subjects: Vec<String>,
    /// For a consumer of a service, the position of that service's implementations in [`Wiring::providers`].
    pub(super) providers: Option<usize>,
    pub(super) route: Option<Route>,
    pub(super) is_in_test: bool,
}

/// What an entry does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Wires,
    /// It wires something, and the text does not say all of what.
    Undecided,
    /// It uses what is wired elsewhere. Such an entry is listed only for a query.
    Uses,
}

/// One thing that a framework does with a declaration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Link {
    /// The simple name of a type or a member, without type arguments.
    pub name: String,
    /// For a member, the simple name of the type that declares it.
    pub owner: Option<String>,
    /// Where the wiring or the consumer is written.
    pub path: RelPath,
    /// The line, counted from 1.
    pub line: u32,
    pub connection: Arc<Connection>,
    /// A framework creates or calls it, or reads its members, so it is not dead code.
    pub keeps_alive: bool,
}

/// A call that a framework makes for some code, as MediatR calls a handler for the code that sends its request.
/// Each end is a file and a line, counted from 1.
pub struct WiredCall {
    pub from: (RelPath, u32),
    pub to: (RelPath, u32),
}

/// The implementations of a service. They are kept apart from the entries of its consumers, since
/// there can be thousands of both.
#[derive(Default)]
pub(super) struct Providers {
    /// The simple name of each.
    pub(super) names: Vec<String>,
    /// The names by which a query for one of them finds the consumers too.
    pub(super) subjects: Vec<String>,
}

impl Wiring {
    /// Counts the entries of `kind` that wire something.
    pub fn count(&self, kind: Kind) -> usize {
        self.entries.iter().filter(|entry| entry.kind == kind && entry.role != Role::Uses).count()
    }

    /// The links to what a framework creates, calls or reads.
    pub fn links_keeping_alive(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.keeps_alive)
    }

    /// Lists the links to any of `targets`, which are as in [`Link::target`]. Each place and connection comes
    /// once, in file order.
    pub fn links_to(&self, targets: &FxHashSet<(&str, Option<&str>)>) -> Vec<Link> {
        let mut found: Vec<Link> = self.links.iter().filter(|link| targets.contains(&link.target())).cloned().collect();

        // A consumer of a service is linked to each implementation of it. Those links are made only here.
        let is_target = |name: &&String| targets.contains(&(name.as_str(), None));
        let target_among: Vec<Option<&String>> =
            self.providers.iter().map(|providers| providers.names.iter().find(is_target)).collect();
        for entry in &self.entries {
            if let Some(providers) = entry.providers
                && let Some(name) = target_among[providers]
            {
                found.push(entry.link_to(name));
            }
        }

        found.sort_by(|a, b| a.key().cmp(&b.key()));
        found.dedup_by(|a, b| a.key() == b.key());
        found
    }
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Service, Self::Request, Self::Route, Self::Config, Self::Entity];
}

impl Role {
    /// The role of an entry that wires something.
    pub(super) fn of_wiring(is_decided: bool) -> Self {
        if is_decided { Self::Wires } else { Self::Undecided }
    }
}

impl Link {
    /// The name and the owner of what it leads to.
    pub fn target(&self) -> (&str, Option<&str>) {
        (&self.name, self.owner.as_deref())
    }

    fn key(&self) -> (&RelPath, u32, &Connection) {
        (&self.path, self.line, &self.connection)
    }
}

impl Entry {
    pub(super) fn new(kind: Kind, role: Role, path: RelPath, line: u32, connection: Arc<Connection>) -> Self {
        Self {
            kind,
            role,
            path,
            line,
            connection,
            subjects: Vec::new(),
            providers: None,
            route: None,
            is_in_test: false,
        }
    }

    /// Entries are sorted by this, and those with equal keys are one.
    pub(super) fn key(&self) -> (&RelPath, u32, &Connection) {
        (&self.path, self.line, &self.connection)
    }

    /// Makes a link from here to the type `name`, which does not keep that type alive.
    pub(super) fn link_to(&self, name: &str) -> Link {
        let path = self.path.clone();
        Link {
            name: name.to_owned(),
            owner: None,
            path,
            line: self.line,
            connection: self.connection.clone(),
            keeps_alive: false,
        }
    }

    /// Lets a query find it by each of `types`, with or without the type's arguments.
    pub(super) fn found_by_types<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) -> &mut Self {
        self.found_by(types.into_iter().flat_map(Type::spellings))
    }

    /// Lets a query find it by a name path such as `Cart/Add[1]`, by `Cart/Add`, and by each name in that.
    pub(super) fn found_by_path(&mut self, name_path: &str) -> &mut Self {
        // This cuts off the `[1]` of an overload, or a remark after the name, as in `Chat (hub)`.
        let bare = name_path.split(['[', ' ']).next().unwrap_or_default();
        let names = [name_path, bare].into_iter().chain(bare.split('/'));
        self.found_by(names.map(str::to_owned))
    }

    /// Lets a query find it by each of `names`.
    pub(super) fn found_by(&mut self, names: impl IntoIterator<Item = String>) -> &mut Self {
        self.subjects.extend(names);
        self.subjects.dedup();
        self
    }
}

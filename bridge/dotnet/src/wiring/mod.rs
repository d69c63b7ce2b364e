//! What .NET frameworks connect at run time, worked out from C# syntax.
//!
//! It errs one way only: what the text does not decide is an entry that says so, never a guess.

mod callers;
mod containers;
mod controllers;
mod endpoints;
mod entities;
mod expression;
mod found;
mod groups;
mod injection;
mod members;
mod options;
mod program;
mod razor;
mod read;
mod registrations;
mod requests;
mod select;
mod services;
mod settings_files;
mod store;
mod type_name;
mod types;
mod url;
mod values;

pub use select::{Basis, select};
pub use store::wiring;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

use found::Found;
use program::Program;
use razor::RazorFile;
use settings_files::SettingsFile;
use types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Service,
    Request,
    Route,
    Config,
    Entity,
}

pub struct Wiring {
    /// In file order.
    entries: Vec<Entry>,
    links: Vec<Link>,
    providers: Vec<Providers>,
    pub coverage: Coverage,
    /// There was time to read every file.
    is_whole: bool,
}

/// The implementations of a service. They are kept apart from the entries of its consumers, since
/// there can be thousands of both.
#[derive(Default)]
struct Providers {
    /// The simple name of each.
    names: Vec<String>,
    /// What else finds such an entry.
    spellings: Vec<String>,
}

pub struct Entry {
    kind: Kind,
    pub role: Role,
    pub path: RelPath,
    pub line: u32,
    pub text: String,
    /// The names that find it.
    subjects: Vec<String>,
    /// For a consumer of a service, a place in [`Wiring::providers`].
    providers: Option<usize>,
    route: Option<url::Route>,
    is_in_test: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Wires,
    /// It wires something, and the text does not say all of what.
    Undecided,
    /// Listed only for a query.
    Uses,
}

/// One thing that a framework does with a declaration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// The simple name of a type or a member, without type arguments.
    pub name: String,
    /// For a member, the simple name of the type that declares it.
    pub owner: Option<String>,
    /// Where the wiring or the consumer is written.
    pub path: RelPath,
    /// From 1.
    pub line: u32,
    pub text: String,
    /// A framework creates or calls it, or reads its members.
    pub keeps_alive: bool,
}

/// It fails rather than leave out a file that there was no time to read. Blocks.
pub fn whole(query: &Query) -> Result<Arc<Wiring>> {
    let wiring = wiring(query, query.share_of_time(0.8))?;
    if !wiring.is_whole {
        return Err(Code::Loading.error("the C# files are still being read. Ask again"));
    }
    Ok(wiring)
}

impl Wiring {
    pub fn links_keeping_alive(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.keeps_alive)
    }

    /// Those with any of `targets`, each place and text once, in that order.
    pub fn links_to(&self, targets: &FxHashSet<(&str, Option<&str>)>) -> Vec<Link> {
        let mut found: Vec<Link> = self.links.iter().filter(|link| targets.contains(&link.target())).cloned().collect();
        let is_target = |name: &&String| targets.contains(&(name.as_str(), None));
        let providers: Vec<Option<&String>> = self.providers.iter().map(|it| it.names.iter().find(is_target)).collect();
        for entry in &self.entries {
            if let Some(name) = entry.providers.and_then(|at| providers[at]) {
                found.push(Link::at(entry, name, false));
            }
        }
        found.sort_by(|a, b| (&a.path, a.line, &a.text).cmp(&(&b.path, b.line, &b.text)));
        found.dedup_by(|a, b| (&a.path, a.line, &a.text) == (&b.path, b.line, &b.text));
        found
    }

    fn of(program: &Program, settings: &[SettingsFile], pages: &[RazorFile], coverage: Coverage) -> Self {
        let mut found = Found::new(program);
        services::find(&mut found);
        requests::find(&mut found);
        let mounts = endpoints::find(&mut found);
        controllers::find(&mut found, &mounts);
        entities::find(&mut found);
        injection::gather(&mut found);
        options::find(&mut found, settings);
        let registrations = std::mem::take(&mut found.registrations);
        injection::find(&mut found, &registrations);
        razor::add_pages(&mut found, pages, &registrations);
        let Found { mut entries, mut links, providers, .. } = found;
        entries.sort_by(|a, b| a.key().cmp(&b.key()));
        entries.dedup_by(|a, b| a.key() == b.key());
        links.sort();
        links.dedup();
        Self { entries, links, providers, coverage, is_whole: true }
    }
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Service, Self::Request, Self::Route, Self::Config, Self::Entity];

    /// What an entry that wires something is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Service => "registration",
            Self::Request => "handler",
            Self::Route => "route",
            Self::Config => "binding",
            Self::Entity => "mapping",
        }
    }
}

impl Role {
    fn wiring(is_decided: bool) -> Self {
        if is_decided { Self::Wires } else { Self::Undecided }
    }
}

impl Link {
    /// Its name and owner.
    pub fn target(&self) -> (&str, Option<&str>) {
        (&self.name, self.owner.as_deref())
    }

    fn at(entry: &Entry, name: &str, keeps_alive: bool) -> Self {
        let (name, path, text) = (name.to_owned(), entry.path.clone(), entry.text.clone());
        Self { name, owner: None, path, line: entry.line, text, keeps_alive }
    }
}

impl Entry {
    fn new(kind: Kind, role: Role, path: RelPath, line: u32, text: String) -> Self {
        let text = text.replace(char::is_control, " ");
        Self { kind, role, path, line, text, subjects: Vec::new(), providers: None, route: None, is_in_test: false }
    }

    fn key(&self) -> (&RelPath, u32, &str) {
        (&self.path, self.line, &self.text)
    }

    fn about<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) -> &mut Self {
        self.named(types.into_iter().flat_map(|it| [it.name.clone(), it.to_string()]))
    }

    /// A name path finds it, and so does each name in that.
    fn at(&mut self, name_path: &str) -> &mut Self {
        let bare = name_path.split(['[', ' ']).next().unwrap_or_default();
        self.named([name_path, bare].into_iter().chain(bare.split('/')).map(str::to_owned))
    }

    fn named(&mut self, names: impl IntoIterator<Item = String>) -> &mut Self {
        self.subjects.extend(names);
        self.subjects.dedup();
        self
    }
}

#[cfg(test)]
mod tests;

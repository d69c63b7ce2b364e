//! What .NET frameworks connect at run time, worked out from C# syntax.
//!
//! It errs one way only: what the text does not decide is an entry that says so, never a guess.

mod callers;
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

pub(crate) use select::{Basis, select};
pub(crate) use store::{Wirings, wiring};

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_cache::text::RelPath;

use crate::error::{Code, Result};
use crate::navigate::Query;
use crate::navigate::coverage::Coverage;
use found::Found;
use program::Program;
use razor::RazorFile;
use settings_files::SettingsFile;
use types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Service,
    Request,
    Route,
    Config,
    Entity,
}

pub(crate) struct Wiring {
    /// In file order.
    entries: Vec<Entry>,
    links: Arc<Vec<Link>>,
    pub(crate) coverage: Coverage,
    /// There was time to read every file.
    is_whole: bool,
}

pub(crate) struct Entry {
    kind: Kind,
    pub(crate) role: Role,
    pub(crate) path: RelPath,
    pub(crate) line: u32,
    pub(crate) text: String,
    /// The names that find it.
    subjects: Vec<String>,
    route: Option<url::Route>,
    is_in_test: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Wires,
    /// It wires something, and the text does not say all of what.
    Undecided,
    /// Listed only for a query.
    Uses,
}

/// One thing that a framework does with a declaration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    /// The simple name of a type or a member, without type arguments.
    pub(crate) name: String,
    /// For a member, the simple name of the type that declares it.
    pub(crate) owner: Option<String>,
    /// Where the wiring or the consumer is written.
    pub(crate) path: RelPath,
    /// From 1.
    pub(crate) line: u32,
    pub(crate) text: String,
    /// A framework creates or calls it, or reads its members.
    pub(crate) keeps_alive: bool,
}

/// Sorted by name. It fails rather than leave out a file that there was no time to read. Blocks.
pub(crate) fn links(query: &Query) -> Result<Arc<Vec<Link>>> {
    let wiring = wiring(query, query.share_of_time(0.8))?;
    let links = wiring.is_whole.then(|| wiring.links.clone());
    links.ok_or_else(|| Code::Loading.error("the C# files are still being read. Ask again"))
}

impl Wiring {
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
        pages.iter().for_each(|page| page.add_to(&mut found, &registrations));
        let Found { mut entries, mut links, .. } = found;
        entries.sort_by(|a, b| a.key().cmp(&b.key()));
        entries.dedup_by(|a, b| a.key() == b.key());
        links.sort();
        links.dedup();
        Self { entries, links: links.into(), coverage, is_whole: true }
    }
}

impl Kind {
    pub(crate) const ALL: [Self; 5] = [Self::Service, Self::Request, Self::Route, Self::Config, Self::Entity];

    /// What an entry that wires something is called.
    pub(crate) fn noun(self) -> &'static str {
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
    fn at(entry: &Entry, name: &str, keeps_alive: bool) -> Self {
        let (name, path, text) = (name.to_owned(), entry.path.clone(), entry.text.clone());
        Self { name, owner: None, path, line: entry.line, text, keeps_alive }
    }
}

impl Entry {
    fn new(kind: Kind, role: Role, path: RelPath, line: u32, text: String) -> Self {
        let text = text.replace(char::is_control, " ");
        Self { kind, role, path, line, text, subjects: Vec::new(), route: None, is_in_test: false }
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

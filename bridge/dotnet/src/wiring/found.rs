//! What the readers of each framework add to.

use rustc_hash::FxHashSet;

use super::callers::Callers;
use super::injection::Injection;
use super::program::{Declared, Program, Site};
use super::registrations::Registration;
use super::types::{Origin, Type};
use super::url::Route;
use super::{Entry, Kind, Link, Providers, Role};

pub(super) struct Found<'p> {
    pub(super) program: &'p Program,
    pub(super) callers: Callers<'p>,
    pub(super) entries: Vec<Entry>,
    pub(super) links: Vec<Link>,
    pub(super) providers: Vec<Providers>,
    pub(super) registrations: Vec<Registration>,
    /// The types whose constructors a container fills.
    pub(super) created: FxHashSet<Origin>,
    pub(super) injections: Vec<Injection>,
    /// The types that are linked as data already.
    data: FxHashSet<Origin>,
}

impl<'p> Found<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let (entries, links, providers, registrations, created, injections, data) = Default::default();
        Self {
            program,
            callers: Callers::new(program),
            entries,
            links,
            providers,
            registrations,
            created,
            injections,
            data,
        }
    }

    pub(super) fn add(&mut self, kind: Kind, role: Role, site: Site, text: String) -> &mut Entry {
        let entry = Entry::new(kind, role, self.program.path(site).clone(), site.line, text);
        self.entries.push_mut(Entry { is_in_test: self.program.is_test(site.file), ..entry })
    }

    /// Returns the entry's text.
    pub(super) fn add_route(&mut self, route: Route, target: &str, note: &str, site: Site) -> String {
        let (text, role) = (format!("{route} -> {target}{note}"), Role::wiring(route.is_decided() && target != "?"));
        let entry = self.add(Kind::Route, role, site, text.clone()).at(target).named([route.to_string()]);
        entry.route = Some(route);
        text
    }

    /// Returns their place in `providers`.
    pub(super) fn add_providers<'t>(&mut self, types: impl Iterator<Item = &'t Type>) -> usize {
        let mut providers = Providers::default();
        for provider in types {
            providers.spellings.extend([provider.name.clone(), provider.to_string()]);
            if can_be_linked(provider) {
                providers.names.push(provider.name.clone());
            }
        }
        self.providers.push(providers);
        self.providers.len() - 1
    }

    pub(super) fn link(&mut self, to: &Type, site: Site, text: &str, keeps_alive: bool) {
        if can_be_linked(to) {
            self.push_link(&to.name, None, site, text, keeps_alive);
        }
    }

    /// A framework calls it.
    pub(super) fn link_method(&mut self, member: Declared, site: Site, text: &str) {
        let owner = self.program.parent(member).and_then(|it| self.program.declared_by(it));
        self.push_link(&self.program.symbol(member).name, owner.map(|it| it.name), site, text, true);
    }

    /// A container calls its constructor.
    pub(super) fn create(&mut self, class: &Type, site: Site, text: &str) {
        self.created.insert(class.origin);
        self.link(class, site, text, true);
    }

    /// Links `root`, and the types of its properties at every depth, whose members are read with it.
    pub(super) fn link_data(&mut self, root: &Type, site: Site, text: &str) {
        self.link(root, site, text, true);
        if self.data.insert(root.origin) {
            for part in self.program.parts_of_data(root, &mut self.data) {
                self.link(&part, site, &format!("reached from {root}: {text}"), true);
            }
        }
    }

    fn push_link(&mut self, name: &str, owner: Option<String>, site: Site, text: &str, keeps_alive: bool) {
        let (name, path, text) =
            (name.to_owned(), self.program.path(site).clone(), text.replace(char::is_control, " "));
        self.links.push(Link { name, owner, path, line: site.line, text, keeps_alive });
    }
}

fn can_be_linked(to: &Type) -> bool {
    to.origin != Origin::Parameter && !to.name.is_empty()
}

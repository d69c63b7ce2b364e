//! The findings are what the reader of each framework adds to. In the end they become a [`Wiring`].
//!
//! An [`Entry`] is a line that a query can list. A [`Link`] ties a declaration to the wiring that uses it. The
//! `keep_…_alive` methods add links which also say that a framework needs the declaration, so that it is not reported
//! as dead code.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use symbridge_base::coverage::Coverage;

use super::connection::{Connection, Consumer, RouteNote, RouteTarget};
use super::model::{Entry, Kind, Link, Providers, Role, WiredCall, Wiring};
use super::program::{Callers, Declaration, Origin, Program, Site, Type};
use super::read::{Parameter, ParameterSource};
use super::route::Route;
use super::service_key::ServiceKey;

/// The entries and links that have been found so far, and what one framework's reader leaves for another's.
pub(super) struct Findings<'p> {
    pub(super) program: &'p Program,
    pub(super) callers: Callers<'p>,
    pub(super) entries: Vec<Entry>,
    pub(super) links: Vec<Link>,
    calls: Vec<WiredCall>,
    providers: Vec<Providers>,
    /// The types whose constructors a container fills.
    pub(super) created: FxHashSet<Origin>,
    /// The places that ask for a service. They become entries once all registrations are known.
    pub(super) injections: Vec<Injection>,
    /// The types that [`Self::keep_data_types_alive`] has reached already.
    data_types: FxHashSet<Origin>,
}

/// One place where code asks for a service.
pub(super) struct Injection {
    pub(super) wanted: Type,
    pub(super) site: Site,
    pub(super) consumer: Consumer,
    pub(super) key: Option<ServiceKey>,
    pub(super) kind: InjectionKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InjectionKind {
    /// A container fills the parameter or property.
    Injected,
    /// It is a handler's parameter, which a container fills if its type is registered.
    HandlerParameter,
    /// It is a parameter of a constructor that no known wiring calls.
    ConstructorParameter,
    /// The code calls `GetService` or the like.
    Resolved,
}

impl<'p> Findings<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self {
            program,
            callers: Callers::new(program),
            entries: Vec::new(),
            links: Vec::new(),
            calls: Vec::new(),
            providers: Vec::new(),
            created: FxHashSet::default(),
            injections: Vec::new(),
            data_types: FxHashSet::default(),
        }
    }

    /// Sorts what was found, and drops the repeats. `is_whole` says whether there was time to read every file.
    pub(super) fn into_wiring(self, coverage: Coverage, is_whole: bool) -> Wiring {
        let Self { mut entries, mut links, calls, providers, .. } = self;
        entries.sort_by(|a, b| a.key().cmp(&b.key()));
        entries.dedup_by(|a, b| a.key() == b.key());
        links.sort();
        links.dedup();
        Wiring { entries, links, calls, providers, coverage, is_whole }
    }

    /// Adds an entry, and returns it so that the caller can say which names find it.
    pub(super) fn add(&mut self, kind: Kind, role: Role, site: Site, connection: &Arc<Connection>) -> &mut Entry {
        let mut entry = Entry::new(kind, role, self.program.path(site).clone(), site.line, connection.clone());
        entry.is_in_test = self.program.is_test(site.file);
        self.entries.push_mut(entry)
    }

    /// Adds the entry for a route that leads to `target`, and returns the entry's connection.
    pub(super) fn add_route(
        &mut self,
        route: Route,
        target: RouteTarget,
        notes: Vec<RouteNote>,
        site: Site,
    ) -> Arc<Connection> {
        let role = Role::of_wiring(route.is_decided() && target != RouteTarget::Unknown);
        let address = route.address();
        let target_name = target.query_name();
        let address_name = address.query_name();

        let connection = Arc::new(Connection::Route { route: address, target, notes });
        let entry = self.add(Kind::Route, role, site, &connection);
        entry.found_by_path(&target_name).found_by([address_name]);
        entry.route = Some(route);
        connection
    }

    /// Adds the implementations ("providers") of one service, and returns their position for [`Entry::providers`].
    pub(super) fn add_providers<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) -> usize {
        let mut providers = Providers::default();
        for provider in types {
            providers.subjects.extend(provider.spellings());
            if can_be_linked(provider) {
                providers.names.push(provider.name.clone());
            }
        }
        self.providers.push(providers);
        self.providers.len() - 1
    }

    /// Links a type that is only used at `site`, which does not keep it alive.
    pub(super) fn link_use(&mut self, used: &Type, site: Site, connection: &Arc<Connection>) {
        if can_be_linked(used) {
            self.links.push(Link { keeps_alive: false, ..self.keeping_link(&used.name, site, connection) });
        }
    }

    /// Notes that the code at `site` has a framework call `method`.
    pub(super) fn add_wired_call(&mut self, site: Site, method: Declaration, connection: &Arc<Connection>) {
        let program = self.program;
        let place = |site: Site| (program.path(site).clone(), site.line);
        self.calls.push(WiredCall { from: place(site), to: place(program.site(method)) });
        self.links.push(Link { keeps_alive: false, ..self.keeping_member_link(method, site, connection) });
    }

    /// Links a type that a framework needs.
    pub(super) fn keep_type_alive(&mut self, needed: &Type, site: Site, connection: &Arc<Connection>) {
        if can_be_linked(needed) {
            self.links.push(self.keeping_link(&needed.name, site, connection));
        }
    }

    /// Links a class whose constructor a container calls.
    pub(super) fn keep_created_class_alive(&mut self, class: &Type, site: Site, connection: &Arc<Connection>) {
        self.created.insert(class.origin);
        self.keep_type_alive(class, site, connection);
    }

    /// Links a member that a framework calls, such as an action.
    pub(super) fn keep_member_alive(&mut self, member: Declaration, site: Site, connection: &Arc<Connection>) {
        self.links.push(self.keeping_member_link(member, site, connection));
    }

    /// Links a method that a framework calls with services for arguments.
    pub(super) fn keep_handler_alive(&mut self, method: Declaration, site: Site, connection: &Arc<Connection>) {
        let program = self.program;
        self.keep_member_alive(method, site, connection);
        let consumer = Consumer::Symbol { name_path: program.name_path(method) };
        self.note_handler_parameters(program.parameters(method), program.site(method), &consumer);
    }

    /// Links `root`, and the types of its properties at every depth. A framework that stores or binds an `Order` also
    /// fills the `Address` in it by reflection, so that type is needed even if no code names its members.
    pub(super) fn keep_data_types_alive(&mut self, root: &Type, site: Site, connection: &Arc<Connection>) {
        self.keep_type_alive(root, site, connection);
        // Each type is followed once, however many roots lead to it.
        if self.data_types.insert(root.origin) {
            let through_root = Arc::new(Connection::Reached { root: root.to_string(), wiring: connection.clone() });
            for reached in self.program.reachable_data_types(root, &mut self.data_types) {
                self.keep_type_alive(&reached, site, &through_root);
            }
        }
    }

    /// Notes that a handler asks for its `parameters`.
    pub(super) fn note_handler_parameters<'a>(
        &mut self,
        parameters: impl IntoIterator<Item = &'a Parameter>,
        site: Site,
        consumer: &Consumer,
    ) {
        self.note_parameters(parameters, site, consumer, InjectionKind::HandlerParameter);
    }

    /// Notes that `consumer` asks for its `parameters`. Those without an attribute are of the `default_kind`.
    pub(super) fn note_parameters<'a>(
        &mut self,
        parameters: impl IntoIterator<Item = &'a Parameter>,
        site: Site,
        consumer: &Consumer,
        default_kind: InjectionKind,
    ) {
        for parameter in parameters {
            let (kind, key) = match &parameter.source {
                ParameterSource::Request => continue,
                ParameterSource::Unspecified => (default_kind, None),
                ParameterSource::Services => (InjectionKind::Injected, None),
                ParameterSource::KeyedServices(code) => {
                    (InjectionKind::Injected, Some(ServiceKey::from_code(self.program, code, site)))
                }
            };
            self.injections.push(Injection {
                wanted: self.program.resolve(&parameter.written, site),
                site: Site { line: parameter.line, ..site },
                consumer: consumer.clone(),
                key,
                kind,
            });
        }
    }

    fn keeping_member_link(&self, member: Declaration, site: Site, connection: &Arc<Connection>) -> Link {
        let owner = self.program.declaring_type(member).map(|owner| owner.name);
        Link { owner, ..self.keeping_link(&self.program.symbol(member).name, site, connection) }
    }

    fn keeping_link(&self, name: &str, site: Site, connection: &Arc<Connection>) -> Link {
        Link {
            name: name.to_owned(),
            owner: None,
            path: self.program.path(site).clone(),
            line: site.line,
            connection: connection.clone(),
            keeps_alive: true,
        }
    }
}

/// A type parameter names no declaration, and neither does the empty argument of `Repo<>`.
fn can_be_linked(to: &Type) -> bool {
    to.origin != Origin::Parameter && !to.name.is_empty()
}

//! This file finds who asks for a service, and which registrations answer.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::Kind as SymbolKind;

use super::registrations::Registration;
use crate::wiring::connection::{Connection, Consumer, Delivery};
use crate::wiring::findings::{Findings, Injection, InjectionKind};
use crate::wiring::model::{Kind, Role};
use crate::wiring::program::{LocatedCall, Program, Site, Type, resolves_services};
use crate::wiring::read::Call;
use crate::wiring::service_key::ServiceKey;

/// A consumer of `IEnumerable<IMail>`, `Lazy<IMail>` or `Func<IMail>` is a consumer of `IMail` too.
const WRAPPERS: [&str; 3] = ["IEnumerable", "Lazy", "Func"];

/// The implementations of one service, by their keys.
type Implementations<'r> = FxHashMap<&'r Option<ServiceKey>, Vec<&'r Type>>;

/// Notes what constructors, `[Inject]` properties and calls of `GetService` ask for.
pub(super) fn find(findings: &mut Findings<'_>) {
    let program = findings.program;
    for (class, _) in program.types() {
        let is_created = findings.created.contains(&class.origin);
        let kind = if is_created { InjectionKind::Injected } else { InjectionKind::ConstructorParameter };
        // The declaration of the class itself has the parameters of its primary constructor.
        let primary = program.parts(&class).iter().copied();
        let others =
            program.own_members(&class).filter(|&member| program.symbol(member).kind == SymbolKind::Constructor);
        let consumer = Consumer::Symbol { name_path: class.name.clone() };
        for constructor in primary.chain(others) {
            findings.note_parameters(program.parameters(constructor), program.site(constructor), &consumer, kind);
        }
    }

    for property in program.symbols() {
        if program.attributes(property).any(|attribute| attribute.is("Inject"))
            && let Some(wanted) = program.type_of_member(property)
        {
            let site = program.site(property);
            let consumer = Consumer::Symbol { name_path: program.name_path(property) };
            findings.injections.push(Injection { wanted, site, consumer, key: None, kind: InjectionKind::Injected });
        }
    }

    for LocatedCall { call, site, .. } in program.calls() {
        if resolves_services(call)
            && let Some(injection) = resolved_by(program, call, site)
        {
            findings.injections.push(injection);
        }
    }
}

/// Reads `GetService<T>()`, `GetKeyedService(typeof(T), key)` or the like.
fn resolved_by(program: &Program, call: &Call, site: Site) -> Option<Injection> {
    let mut values = call.arguments.values();
    let wanted = match program.type_arguments(call, site).pop() {
        Some(wanted) => wanted,
        None => program.typeof_operand(values.next()?, site)?,
    };
    let key = match values.next() {
        Some(value) if call.name.contains("Keyed") => Some(ServiceKey::of(program, value, site)),
        _ => None,
    };
    let consumer = Consumer::Symbol { name_path: program.name_around(site) };
    Some(Injection { wanted, site, consumer, key, kind: InjectionKind::Resolved })
}

/// Turns each injection into an entry that knows the implementations which it may be given.
pub(super) fn match_with_registrations(findings: &mut Findings<'_>, registrations: &[Registration]) {
    let by_service = implementations_by_service(registrations);
    let injections = std::mem::take(&mut findings.injections);
    // All who ask for the same share one list of providers.
    let mut known_providers = FxHashMap::default();

    for injection in findings.program.until_cancelled(injections.iter()) {
        let Injection { wanted, site, key, kind, .. } = injection;
        let services = services_asked_for(wanted);
        let mut registered = Vec::new();
        for &service in &services {
            // A registration of `IRepo<>` serves `IRepo<Order>`.
            registered.extend(by_service.get(service).or_else(|| by_service.get(&service.unbound())));
        }
        // Such a parameter may be plain data, as the `int id` of a handler is. Only a registration of its type shows
        // that it is a service.
        if registered.is_empty()
            && matches!(kind, InjectionKind::HandlerParameter | InjectionKind::ConstructorParameter)
        {
            continue;
        }

        let implementations = registered.iter().filter_map(|by_key| by_key.get(key)).flatten().copied();
        let providers =
            *known_providers.entry((wanted, key)).or_insert_with(|| findings.add_providers(implementations));
        let connection = Arc::new(connection_of(injection));
        let entry = findings.add(Kind::Service, Role::Uses, *site, &connection);
        entry.found_by_types(services.iter().copied());
        entry.providers = Some(providers);
        for service in services {
            findings.link_use(service, *site, &connection);
        }
    }
}

fn implementations_by_service(registrations: &[Registration]) -> FxHashMap<&Type, Implementations<'_>> {
    let mut by_service: FxHashMap<&Type, Implementations<'_>> = FxHashMap::default();
    for registration in registrations {
        let Some(service) = &registration.service else { continue };
        let implementations = by_service.entry(service).or_default().entry(&registration.key).or_default();
        if let Some(implementation) = &registration.implementation {
            implementations.push(implementation);
        }
    }
    by_service
}

/// Returns `wanted`, and for a wrapper such as `Lazy<IMail>` also the service in it.
fn services_asked_for(wanted: &Type) -> Vec<&Type> {
    match wanted.arguments.last() {
        Some(inner) if wanted.is_one_of(&WRAPPERS) => vec![wanted, inner],
        _ => vec![wanted],
    }
}

fn connection_of(Injection { wanted, consumer, key, kind, .. }: &Injection) -> Connection {
    let delivery = match kind {
        InjectionKind::Injected | InjectionKind::HandlerParameter => Delivery::Injected,
        InjectionKind::ConstructorParameter => Delivery::ConstructorParameter,
        InjectionKind::Resolved => Delivery::Resolved,
    };
    let key = key.as_ref().map(ServiceKey::to_key);
    Connection::Injection { service: wanted.to_string(), delivery, consumer: consumer.clone(), key }
}

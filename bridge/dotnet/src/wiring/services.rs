//! What is put into a service collection, and what else a host is told to create.

use super::expression::Call;
use super::program::Site;
use super::registrations::{Key, Maker, Registration};
use super::types::Type;
use super::{Found, Kind, Role};

/// How many generic helper methods a registration is followed through.
const MAX_HELPERS: usize = 3;
/// Calls that register the types that reflection finds.
const SCANNERS: [&str; 3] = ["Scan", "AddValidatorsFromAssembl", "RegisterServicesFromAssembl"];
const STARTUP_METHODS: [&str; 3] = ["Configure", "ConfigureServices", "ConfigureContainer"];

pub(super) fn find(found: &mut Found<'_>) {
    let program = found.program;
    for (call, site, place) in program.calls() {
        match Registration::read(program, call, site) {
            // A method of the project's own with such a name is followed from inside.
            Some(_) if !found.callers.targets(call, site).is_empty() => {}
            Some(it) if place.is_conditional => register(found, it.noting("conditional"), site, 0),
            Some(it) => register(found, it, site, 0),
            None => other_call(found, call, site),
        }
    }
}

fn register(found: &mut Found<'_>, registration: Registration, site: Site, depth: usize) {
    let program = found.program;
    let helper = program.around(site).find(|it| program.symbol(*it).kind.is_callable());
    let helper = helper.filter(|_| depth < MAX_HELPERS && registration.types().any(Type::has_parameters));
    if let Some(helper) = helper {
        let (symbol, mut calls) = (program.symbol(helper), found.callers.of(helper));
        calls.retain(|(call, _)| !call.types.is_empty());
        for &(call, site) in &calls {
            let arguments = program.type_arguments(call, site);
            let given = |it: &Type| it.given(&symbol.type_parameters, &arguments);
            let mut own = registration.clone();
            own.notes.retain(|it| !it.starts_with("by "));
            own.notes.push(format!("by {}", symbol.name));
            (own.service, own.implementation) =
                (own.service.as_ref().map(given), own.implementation.as_ref().map(given));
            if let Some(Key::Type(key)) = &mut own.key {
                *key = given(key);
            }
            register(found, own, site, depth + 1);
        }
        if !calls.is_empty() {
            return;
        }
    }
    let (text, role) = (registration.to_string(), Role::wiring(registration.is_decided()));
    let key = if let Some(Key::Type(key)) = &registration.key { Some(key) } else { None };
    let named = || registration.types().flat_map(Type::flattened).chain(key);
    found.add(Kind::Service, role, site, text.clone()).about(named());
    named().for_each(|it| found.link(it, site, &text, true));
    let created = registration.implementation.iter().filter(|_| registration.maker == Maker::Container);
    found.created.extend(created.map(|it| it.origin));
    found.registrations.push(registration);
}

fn other_call(found: &mut Found<'_>, call: &Call, site: Site) {
    let (program, name) = (found.program, call.name.as_str());
    let mut types = program.type_arguments(call, site);
    types.extend(call.arguments.all().filter_map(|it| program.type_named(it, site)));
    match (name, &types[..]) {
        ("RemoveAll", [service]) => {
            found.add(Kind::Service, Role::Wires, site, format!("removes every {service}")).about([service]);
        }
        ("UseMiddleware", [class]) => {
            found.add(Kind::Service, Role::Wires, site, format!("middleware {class}")).about([class]);
            created_with(found, class, &["Invoke", "InvokeAsync"], site, &format!("middleware {class}"));
        }
        ("UseStartup", [class]) => {
            created_with(found, class, &STARTUP_METHODS, site, &format!("startup class {class}"))
        }
        _ if SCANNERS.iter().any(|it| name == *it || *it != "Scan" && name.starts_with(it)) => {
            let is_collection = |it: &str| it.to_lowercase().contains("service");
            if name != "Scan" || call.receiver.as_ref().is_some_and(|it| is_collection(&it.code)) {
                found.add(
                    Kind::Service,
                    Role::Undecided,
                    site,
                    format!("{name} registers what it finds in assemblies"),
                );
            }
        }
        // A library that is handed a class may create it: a filter, a health check, an authentication handler.
        _ if ["Add", "TryAdd", "Use", "Configure", "Register"].iter().any(|it| name.starts_with(it)) => {
            for class in types.iter().filter(|it| program.is_class_with_instances(it)) {
                found.link(class, site, &format!("{class} is given to {name}"), true);
            }
        }
        _ => {}
    }
}

/// A host creates `class`, and calls `methods` by their names with services for arguments.
fn created_with(found: &mut Found<'_>, class: &Type, methods: &[&str], site: Site, text: &str) {
    let program = found.program;
    found.create(class, site, text);
    for method in methods.iter().flat_map(|name| program.members_named(class, name)) {
        found.link_method(method, site, text);
        found.fill(program.parameters(method), program.site(method), &program.name_path(method));
    }
}

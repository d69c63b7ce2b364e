//! This file finds what is put into a service collection, and what else a host is told to create.

use std::sync::Arc;

use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::pieces;

use super::registrations::Registration;
use crate::wiring::connection::{Connection, Creation, RegistrationNote};
use crate::wiring::findings::Findings;
use crate::wiring::model::{Kind, Role};
use crate::wiring::program::{LocatedCall, Site, Type};
use crate::wiring::read::Call;
use crate::wiring::service_key::ServiceKey;

/// How many generic helper methods a registration is followed through.
const MAX_HELPERS: usize = 3;
/// How the names of calls begin that register what reflection finds. The first is FluentValidation's, and the second
/// MediatR's. `…Assembl` fits `…Assembly`, `…Assemblies` and `…AssemblyContaining`.
const ASSEMBLY_SCANNERS: [&str; 2] = ["AddValidatorsFromAssembl", "RegisterServicesFromAssembl"];
/// How the names of calls begin that may create a class which they are handed.
const CREATING_VERBS: [&str; 5] = ["Add", "TryAdd", "Use", "Configure", "Register"];
const MIDDLEWARE_METHODS: [&str; 2] = ["Invoke", "InvokeAsync"];
const STARTUP_METHODS: [&str; 3] = ["Configure", "ConfigureServices", "ConfigureContainer"];

/// Adds an entry for each registration, and returns them all.
pub(super) fn find(findings: &mut Findings<'_>) -> Vec<Registration> {
    let program = findings.program;
    let mut registrations = Vec::new();
    for LocatedCall { call, site, is_conditional } in program.calls() {
        let Some(mut registration) = Registration::read(program, call, site) else {
            read_other_call(findings, call, site);
            continue;
        };
        // The project's own `AddScoped` or the like is skipped here, since the calls in its body are read themselves.
        if !findings.callers.targets(call, site).is_empty() {
            continue;
        }
        if is_conditional {
            registration.notes.push(RegistrationNote::Conditional);
        }
        for (registration, site) in expand_helpers(findings, registration, site, 0) {
            add_registration(findings, &registration, site);
            registrations.push(registration);
        }
    }
    registrations
}

/// Moves a registration that is in a generic helper method to the calls of that helper. If `AddJob<T>()` calls
/// `AddScoped<IJob, T>()`, then `AddJob<Backup>()` registers `Backup`.
///
/// Any other registration is returned as it is. `depth` counts the helpers that have been followed so far.
fn expand_helpers(
    findings: &Findings<'_>,
    registration: Registration,
    site: Site,
    depth: usize,
) -> Vec<(Registration, Site)> {
    let program = findings.program;
    let mut expanded = Vec::new();
    if depth < MAX_HELPERS
        && registration.types().any(Type::is_open)
        && let Some(helper) = program.around(site).find(|&outer| program.symbol(outer).kind.is_callable())
    {
        for caller in findings.callers.calls_of(helper) {
            let arguments = program.type_arguments(caller.call, caller.site);
            // Type arguments that the compiler infers are not known here.
            if !arguments.is_empty() {
                let at_caller = with_type_arguments(&registration, program.symbol(helper), &arguments);
                expanded.extend(expand_helpers(findings, at_caller, caller.site, depth + 1));
            }
        }
    }
    if expanded.is_empty() {
        expanded.push((registration, site));
    }
    expanded
}

/// Returns what `registration` comes to when the `helper` around it is called with these type `arguments`.
fn with_type_arguments(registration: &Registration, helper: &Symbol, arguments: &[Type]) -> Registration {
    let substitute = |open: &Type| open.substitute(&helper.type_parameters, arguments);
    let mut closed = registration.clone();
    closed.service = registration.service.as_ref().map(substitute);
    closed.implementation = registration.implementation.as_ref().map(substitute);
    if let Some(ServiceKey::Type(key)) = &mut closed.key {
        *key = substitute(key);
    }
    // Only the helper that is called on the entry's own line is named.
    closed.notes.retain(|note| !matches!(note, RegistrationNote::ByHelper { .. }));
    closed.with_note(RegistrationNote::ByHelper { method: helper.name.clone() })
}

fn add_registration(findings: &mut Findings<'_>, registration: &Registration, site: Site) {
    let mut named: Vec<&Type> = registration.types().flat_map(Type::flattened).collect();
    if let Some(ServiceKey::Type(key)) = &registration.key {
        named.push(key);
    }

    let connection = Arc::new(registration.to_connection());
    let role = Role::of_wiring(registration.is_decided());
    findings.add(Kind::Service, role, site, &connection).found_by_types(named.iter().copied());
    for needed in named {
        findings.keep_type_alive(needed, site, &connection);
    }
    // Only then does the container fill the constructor's parameters. With a factory or an instance, the project's own code does.
    if registration.creation == Creation::Constructor
        && let Some(class) = &registration.implementation
    {
        findings.created.insert(class.origin);
    }
}

/// Reads a call that registers no single service.
fn read_other_call(findings: &mut Findings<'_>, call: &Call, site: Site) {
    let program = findings.program;
    let name = call.name.as_str();
    let types = program.types_passed(call, site);
    match (name, &types[..]) {
        ("RemoveAll", [service]) => {
            let connection = Arc::new(Connection::Removal { service: service.to_string() });
            findings.add(Kind::Service, Role::Wires, site, &connection).found_by_types([service]);
        }
        ("UseMiddleware", [class]) => {
            let connection = Arc::new(Connection::Middleware { class: class.to_string() });
            findings.add(Kind::Service, Role::Wires, site, &connection).found_by_types([class]);
            keep_hosted_class_alive(findings, class, &MIDDLEWARE_METHODS, site, &connection);
        }
        ("UseStartup", [class]) => {
            let connection = Arc::new(Connection::StartupClass { class: class.to_string() });
            keep_hosted_class_alive(findings, class, &STARTUP_METHODS, site, &connection);
        }
        _ if scans_assemblies(call) => {
            let connection = Arc::new(Connection::AssemblyScan { method: name.to_owned() });
            findings.add(Kind::Service, Role::Undecided, site, &connection);
        }
        // A library that is handed a class may create it: a filter, a health check, an authentication handler.
        _ if CREATING_VERBS.iter().any(|verb| name.starts_with(verb)) => {
            for class in types.iter().filter(|passed| program.is_concrete_class(passed)) {
                let connection =
                    Arc::new(Connection::GivenToLibrary { class: class.to_string(), method: name.to_owned() });
                findings.keep_type_alive(class, site, &connection);
            }
        }
        _ => {}
    }
}

fn scans_assemblies(call: &Call) -> bool {
    // Scrutor has `services.Scan(…)`. Much else is called `Scan`, so it counts only on something that is named like a
    // service collection.
    if call.name == "Scan" {
        let is_service = |word: &str| word.eq_ignore_ascii_case("service") || word.eq_ignore_ascii_case("services");
        return call.receiver.as_ref().is_some_and(|receiver| pieces(&receiver.code).any(is_service));
    }
    ASSEMBLY_SCANNERS.iter().any(|beginning| call.name.starts_with(beginning))
}

/// A host creates `class`, and calls its `methods` by their names with services for arguments.
fn keep_hosted_class_alive(
    findings: &mut Findings<'_>,
    class: &Type,
    methods: &[&str],
    site: Site,
    connection: &Arc<Connection>,
) {
    findings.keep_created_class_alive(class, site, connection);
    for name in methods {
        for method in findings.program.members_named(class, name) {
            findings.keep_handler_alive(method, site, connection);
        }
    }
}

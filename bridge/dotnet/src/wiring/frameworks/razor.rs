//! This file adds the routes of Razor components, and the services that Razor files are given.
//!
//! Which type a name means in a Razor file is not worked out, so services are matched as they are written.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_workspace::caches::FileSet;

use super::registrations::Registration;
use crate::wiring::connection::{Connection, Consumer, Delivery, RouteTarget};
use crate::wiring::findings::Findings;
use crate::wiring::model::{Entry, Kind, Link, Role};
use crate::wiring::program::Type;
use crate::wiring::read::RazorFile;
use crate::wiring::route::Route;

pub(super) fn find(findings: &mut Findings<'_>, pages: &FileSet<RazorFile>, registrations: &[Registration]) {
    let providers = add_providers(findings, registrations);
    for page in findings.program.until_cancelled(pages.facts()) {
        add_routes(findings, page);
        add_injections(findings, page, &providers);
    }
}

/// Records the implementations of each service that is registered without a key. Returns the value for `Entry::providers`
/// by the service's name as it is printed, such as `IRepo<Order>`.
fn add_providers(findings: &mut Findings<'_>, registrations: &[Registration]) -> FxHashMap<String, usize> {
    let mut by_service = FxHashMap::<String, Vec<Type>>::default();
    for registration in registrations {
        if let Registration { service: Some(service), implementation: Some(class), key: None, .. } = registration {
            by_service.entry(service.to_string()).or_default().push(Type::library(&class.name, Vec::new()));
        }
    }
    let mut positions = FxHashMap::default();
    for (service, classes) in by_service {
        positions.insert(service, findings.add_providers(&classes));
    }
    positions
}

fn add_routes(findings: &mut Findings<'_>, page: &RazorFile) {
    let component = page.path.stem();
    for (template, line) in &page.templates {
        // The framework lets a component take `POST` too, for its forms.
        let route = Route::new(vec!["GET".into(), "POST".into()], template);
        let target = RouteTarget::Component { name: component.to_owned() };
        let connection = Arc::new(Connection::Route { route: route.address(), target, notes: Vec::new() });
        let mut entry = Entry::new(Kind::Route, Role::Wires, page.path.clone(), *line, connection);
        entry.found_by_path(component).found_by([route.address().query_name()]);
        entry.route = Some(route);
        findings.links.push(Link { keeps_alive: true, ..entry.link_to(component) });
        findings.entries.push(entry);
    }
}

fn add_injections(findings: &mut Findings<'_>, page: &RazorFile, providers: &FxHashMap<String, usize>) {
    for (written, line) in &page.injected {
        let service = written.to_string();
        let connection = Arc::new(Connection::Injection {
            service: service.clone(),
            delivery: Delivery::Injected,
            consumer: Consumer::Symbol { name_path: page.path.stem().to_owned() },
            key: None,
        });
        let mut entry = Entry::new(Kind::Service, Role::Uses, page.path.clone(), *line, connection);
        entry.providers = providers.get(&service).copied();
        entry.found_by([written.name.clone(), service]);
        findings.links.push(entry.link_to(&written.name));
        findings.entries.push(entry);
    }
}

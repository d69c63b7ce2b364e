//! Who is given a service.

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::Kind as SymbolKind;

use super::expression::{Parameter, Source};
use super::program::Site;
use super::registrations::{Key, Registration};
use super::types::Type;
use super::values::RESOLVERS;
use super::{Found, Kind, Role};

/// What stands around a service that is asked for in bulk, or later.
const WRAPPERS: [&str; 3] = ["IEnumerable", "Lazy", "Func"];

pub(super) struct Injection {
    pub(super) wanted: Type,
    pub(super) site: Site,
    /// The name path of who gets it.
    pub(super) consumer: String,
    key: Option<Key>,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// A container fills the parameter.
    Injected,
    /// A handler's parameter, which a container fills if its type is registered.
    Inferred,
    /// A parameter of a constructor that no known wiring calls.
    Taken,
    Resolved,
}

impl Found<'_> {
    /// Notes the parameters of a handler.
    pub(super) fn fill(&mut self, parameters: &[Parameter], site: Site, consumer: &str) {
        self.note_parameters(parameters, site, consumer, Manner::Inferred);
    }

    fn note_parameters(&mut self, parameters: &[Parameter], site: Site, consumer: &str, unsaid: Manner) {
        for parameter in parameters {
            let (manner, key) = match &parameter.source {
                Source::Request => continue,
                Source::Unsaid => (unsaid, None),
                Source::Services => (Manner::Injected, None),
                Source::Keyed(code) => (Manner::Injected, Some(Key::written(self.program, code, site))),
            };
            let (wanted, consumer) = (self.program.resolve(&parameter.written, site), consumer.to_owned());
            self.injections.push(Injection {
                wanted,
                site: Site { line: parameter.line, ..site },
                consumer,
                key,
                manner,
            });
        }
    }
}

/// Adds constructors, `[Inject]` properties and calls of `GetService` to the handlers' parameters.
pub(super) fn gather(found: &mut Found<'_>) {
    let program = found.program;
    for id in program.until_cancelled(0..program.definitions.len()) {
        let class = program.defined(id);
        let manner = if found.created.contains(&class.origin) { Manner::Injected } else { Manner::Taken };
        let constructors =
            program.members(&class).into_iter().filter(|it| program.symbol(*it).kind == SymbolKind::Constructor);
        for constructor in program.parts(&class).iter().copied().chain(constructors) {
            found.note_parameters(program.parameters(constructor), program.site(constructor), &class.name, manner);
        }
    }
    for property in program.symbols().filter(|it| program.attributes(*it).any(|it| it.0.name == "Inject")) {
        let (site, consumer) = (program.site(property), program.name_path(property));
        let injection = |wanted| Injection { wanted, site, consumer, key: None, manner: Manner::Injected };
        found.injections.extend(program.type_of_member(property).map(injection));
    }
    for (call, site, _) in program.calls().filter(|(call, ..)| RESOLVERS.contains(&call.name.as_str())) {
        let mut values = call.arguments.all();
        let wanted = program.type_arguments(call, site).pop().or_else(|| program.type_named(values.next()?, site));
        let key = values.next().filter(|_| call.name.contains("Keyed")).map(|it| Key::of(program, it, site));
        let consumer = program.name_around(site);
        found.injections.extend(wanted.map(|wanted| Injection {
            wanted,
            site,
            consumer,
            key,
            manner: Manner::Resolved,
        }));
    }
}

/// The implementations of one service.
type ByKey<'r> = FxHashMap<&'r Option<Key>, Vec<&'r Type>>;

pub(super) fn find(found: &mut Found<'_>, registrations: &[Registration]) {
    let injections = std::mem::take(&mut found.injections);
    let mut by_service: FxHashMap<&Type, ByKey<'_>> = FxHashMap::default();
    for registration in registrations {
        if let Some(service) = &registration.service {
            let providers = by_service.entry(service).or_default().entry(&registration.key).or_default();
            providers.extend(&registration.implementation);
        }
    }
    let mut known_providers = FxHashMap::default();
    for Injection { wanted, site, consumer, key, manner } in found.program.until_cancelled(injections.iter()) {
        let inner = wanted.arguments.last().filter(|_| wanted.is(&WRAPPERS));
        let services = || std::iter::once(wanted).chain(inner);
        let registered = services().flat_map(|it| by_service.get(it).or_else(|| by_service.get(&it.unbound())));
        let registered: Vec<&ByKey<'_>> = registered.collect();
        let how = match manner {
            Manner::Inferred | Manner::Taken if registered.is_empty() => continue,
            Manner::Injected | Manner::Inferred => "injected into",
            Manner::Taken => "taken by the constructor of",
            Manner::Resolved => "resolved in",
        };
        let keyed = key.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        let text = format!("{wanted} {how} {consumer}{keyed}");
        let providers = registered.iter().filter_map(|it| it.get(key)).flatten().copied();
        let providers = *known_providers.entry((wanted, key)).or_insert_with(|| found.add_providers(providers));
        found.add(Kind::Service, Role::Uses, *site, text.clone()).about(services()).providers = Some(providers);
        services().for_each(|it| found.link(it, *site, &text, false));
    }
}

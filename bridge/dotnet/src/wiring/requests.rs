//! MediatR: who handles a request or a notification, what stands around it, and who sends it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Declared, Site};
use super::types::{Origin, Type};
use super::{Found, Kind, Role};

/// An interface, what its first type argument is, and the method that is called.
const HANDLERS: [(&str, &str, &str); 3] = [
    ("IRequestHandler", "request", "Handle"),
    ("IStreamRequestHandler", "stream", "Handle"),
    ("INotificationHandler", "notification", "Handle"),
];
/// An interface, what implements it, and the method that is called.
const STAGES: [(&str, &str, &str); 6] = [
    ("IPipelineBehavior", "behavior", "Handle"),
    ("IStreamPipelineBehavior", "stream behavior", "Handle"),
    ("IRequestPreProcessor", "pre-processor", "Process"),
    ("IRequestPostProcessor", "post-processor", "Process"),
    ("IRequestExceptionHandler", "exception handler", "Handle"),
    ("IRequestExceptionAction", "exception action", "Execute"),
];
const MESSAGES: [&str; 3] = ["IRequest", "IStreamRequest", "INotification"];
const SENDERS: [&str; 5] = ["Send", "SendAsync", "CreateStream", "Publish", "PublishAsync"];

pub(super) fn find(found: &mut Found<'_>) {
    let program = found.program;
    let classes: Vec<_> = program.classes().map(|(class, part)| (program.lineage(&class), part)).collect();
    let mut handled: Vec<(&Type, &str, Declared)> = Vec::new();
    for (lineage, part) in &classes {
        for (message, (_, what, method)) in implemented(lineage, &HANDLERS) {
            let text = format!("{what} {message} -> {}", lineage[0]);
            wire(found, &lineage[0], message, method, program.site(*part), &text);
            handled.push((message, what, *part));
        }
    }
    let mut handlers = FxHashMap::<&Type, Vec<Declared>>::default();
    for (message, _, part) in &handled {
        handlers.entry(message).or_default().push(*part);
    }
    // Whatever their type arguments.
    let messages: FxHashSet<(Origin, &str)> = handlers.keys().map(|it| (it.origin, it.name.as_str())).collect();
    for (lineage, part) in program.until_cancelled(classes.iter()) {
        let (class, site) = (&lineage[0], program.site(*part));
        for (message, (_, what, method)) in implemented(lineage, &STAGES) {
            let is_open = message.origin == Origin::Parameter;
            let around = if is_open { "any request that its constraints allow".into() } else { message.to_string() };
            wire(found, class, message, method, site, &format!("{what} {} for {around}", class.unbound()));
            let meets = |other: &Declared| program.sees(other.file, part.file) || program.sees(part.file, other.file);
            let requests = handled.iter().filter(|it| is_open && it.1 != "notification" && meets(&it.2));
            found.entries.last_mut().map(|entry| entry.about(requests.map(|it| it.0)));
        }
        let is_handled = || lineage.iter().any(|it| messages.contains(&(it.origin, it.name.as_str())));
        if lineage[1..].iter().any(|it| it.is(&MESSAGES[..2])) && !is_handled() {
            found
                .add(Kind::Request, Role::Undecided, site, format!("request {class} -> ? (no handler was found)"))
                .about([class]);
        }
    }
    for (call, site, _) in program.calls() {
        if call.name.starts_with("Add") && ["Behavior", "Processor"].iter().any(|it| call.name.ends_with(it)) {
            let named = call.arguments.all().filter_map(|it| program.type_named(it, site));
            let stage = program.type_arguments(call, site).into_iter().chain(named).last();
            if let Some(stage) = stage.filter(|it| implemented(&program.lineage(it), &STAGES).next().is_some()) {
                found
                    .add(Kind::Request, Role::Wires, site, format!("{stage} is added to the pipeline"))
                    .about([&stage]);
            }
        }
        let sent = call.arguments.all().next().filter(|_| SENDERS.contains(&call.name.as_str()));
        let Some(message) = sent.and_then(|it| program.type_of(it, site)) else { continue };
        if handlers.contains_key(&message) || program.lineage(&message).iter().any(|it| it.is(&MESSAGES)) {
            let verb = if call.name.starts_with("Publish") { "published" } else { "sent" };
            let text = format!("{message} {verb} in {}", program.name_around(site));
            let own = handlers.get(&message).into_iter().flatten().filter_map(|it| program.declared_by(*it));
            let named: Vec<Type> = message.flattened().into_iter().cloned().chain(own).collect();
            found.add(Kind::Request, Role::Uses, site, text.clone()).about(&named);
            named.iter().for_each(|it| found.link(it, site, &text, false));
        }
    }
}

type Interface = (&'static str, &'static str, &'static str);

/// Those of `interfaces` that a class implements, each with its first type argument.
fn implemented<'t>(
    lineage: &'t [Type],
    interfaces: &'static [Interface],
) -> impl Iterator<Item = (&'t Type, Interface)> {
    let known = |base: &'t Type| Some((base.arguments.first()?, *interfaces.iter().find(|it| it.0 == base.name)?));
    lineage[1..].iter().filter_map(known)
}

fn wire(found: &mut Found<'_>, class: &Type, message: &Type, method: &str, site: Site, text: &str) {
    found.add(Kind::Request, Role::Wires, site, text.to_owned()).about([class]).about(message.flattened());
    found.create(class, site, text);
    found.link(message, site, text, false);
    for method in found.program.members_named(class, method) {
        found.link_method(method, site, text);
    }
}

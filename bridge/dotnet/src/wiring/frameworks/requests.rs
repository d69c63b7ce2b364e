//! This file reads MediatR: who handles a request or a notification, which stages it passes, and who sends it.
//!
//! A stage is a class that runs before or after a handler, such as an `IPipelineBehavior`. A message is a request or a
//! notification.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::text::words::words;

use crate::wiring::connection::{Connection, MessageKind, StageKind};
use crate::wiring::findings::Findings;
use crate::wiring::model::{Kind, Role};
use crate::wiring::program::{Declaration, LocatedCall, Origin, Site, Type};
use crate::wiring::read::{Call, TypeName};

/// An interface of MediatR whose first type argument is a message.
struct Interface<K> {
    name: &'static str,
    /// The [`MessageKind`] of a handler, or the [`StageKind`] of a stage.
    kind: K,
    /// The method that MediatR calls.
    method: &'static str,
}

const HANDLE: &str = "Handle";
const HANDLERS: &[Interface<MessageKind>] = &[
    Interface { name: "IRequestHandler", kind: MessageKind::Request, method: HANDLE },
    Interface { name: "IStreamRequestHandler", kind: MessageKind::Stream, method: HANDLE },
    Interface { name: "INotificationHandler", kind: MessageKind::Notification, method: HANDLE },
];
/// The stages of the pipeline that a request passes through.
const STAGES: &[Interface<StageKind>] = &[
    Interface { name: "IPipelineBehavior", kind: StageKind::Behavior, method: "Handle" },
    Interface { name: "IStreamPipelineBehavior", kind: StageKind::StreamBehavior, method: "Handle" },
    Interface { name: "IRequestPreProcessor", kind: StageKind::PreProcessor, method: "Process" },
    Interface { name: "IRequestPostProcessor", kind: StageKind::PostProcessor, method: "Process" },
    Interface { name: "IRequestExceptionHandler", kind: StageKind::ExceptionHandler, method: "Handle" },
    Interface { name: "IRequestExceptionAction", kind: StageKind::ExceptionAction, method: "Execute" },
];
/// The messages that need a handler. A notification may have none.
const REQUESTS: [&str; 2] = ["IRequest", "IStreamRequest"];
const NOTIFICATION: &str = "INotification";
/// The methods that send a message. Early versions of MediatR had those that end in `Async`.
const SENDERS: [&str; 5] = ["Send", "SendAsync", "CreateStream", "Publish", "PublishAsync"];

/// A class that can have instances.
struct Class {
    /// The class itself, and then all that it derives from.
    lineage: Vec<Type>,
    declaration: Declaration,
    site: Site,
}

/// A class's implementation of one [`Interface`] for one message.
struct Implementation<'c, K: 'static> {
    class: &'c Class,
    interface: &'static Interface<K>,
    message: &'c Type,
}

/// Whether `code` could send or handle a message. That is far quicker to tell than to read a project's wiring.
pub fn may_pass_messages(code: &str) -> bool {
    words(code).any(|word| word == HANDLE || SENDERS.contains(&word))
}

/// Adds the entries for handlers, stages, requests without a handler, and the calls that send a message.
pub(super) fn find(findings: &mut Findings<'_>) {
    let program = findings.program;
    let mut classes = Vec::new();
    for (class, declaration) in program.concrete_classes() {
        classes.push(Class { lineage: program.lineage(&class), declaration, site: program.site(declaration) });
    }

    let handlers: Vec<_> = classes.iter().flat_map(|class| class.implementations(HANDLERS)).collect();
    let mut handlers_by_message = FxHashMap::<&Type, Vec<Declaration>>::default();
    for handler in &handlers {
        let connection = Arc::new(Connection::Handler {
            message_kind: handler.interface.kind,
            message: handler.message.to_string(),
            handler: handler.class.own_type().to_string(),
        });
        add_implementation(findings, handler, &connection, &[]);
        handlers_by_message.entry(handler.message).or_default().push(handler.class.declaration);
    }

    let handled: FxHashSet<(Origin, &str)> =
        handlers.iter().map(|handler| without_arguments(handler.message)).collect();
    for class in program.until_cancelled(classes.iter()) {
        for stage in class.implementations(STAGES) {
            add_stage(findings, &stage, &handlers);
        }
        let is_request = class.lineage[1..].iter().any(|base| base.is_one_of(&REQUESTS));
        let is_handled = |message: &Type| handled.contains(&without_arguments(message));
        // A handler of one of its base types counts as a handler of the request too.
        if is_request && !class.lineage.iter().any(is_handled) {
            let connection = Arc::new(Connection::UnhandledRequest { request: class.own_type().to_string() });
            findings.add(Kind::Request, Role::Undecided, class.site, &connection).found_by_types([class.own_type()]);
        }
    }

    for LocatedCall { call, site, .. } in program.calls() {
        if call.name.starts_with("Add") && (call.name.ends_with("Behavior") || call.name.ends_with("Processor")) {
            add_stage_registration(findings, call, site);
        } else if SENDERS.contains(&call.name.as_str()) {
            add_sender(findings, call, site, &handlers_by_message);
        }
    }
}

impl Class {
    fn own_type(&self) -> &Type {
        &self.lineage[0]
    }

    fn implementations<K>(&self, interfaces: &'static [Interface<K>]) -> impl Iterator<Item = Implementation<'_, K>> {
        let implemented = implemented(&self.lineage, interfaces);
        implemented.map(|(interface, message)| Implementation { class: self, interface, message })
    }
}

/// Lists those of `interfaces` that are among the bases in `lineage`, each with its message.
fn implemented<'t, K>(
    lineage: &'t [Type],
    interfaces: &'static [Interface<K>],
) -> impl Iterator<Item = (&'static Interface<K>, &'t Type)> {
    lineage[1..].iter().filter_map(move |base| {
        let interface = interfaces.iter().find(|interface| interface.name == base.name)?;
        Some((interface, base.arguments.first()?))
    })
}

/// Identifies a type whatever its type arguments are.
fn without_arguments(of: &Type) -> (Origin, &str) {
    (of.origin, &of.name)
}

/// Adds the entry and the links of a handler or a stage. A query for any of `more_subjects` finds it too.
fn add_implementation<K>(
    findings: &mut Findings<'_>,
    implementation: &Implementation<'_, K>,
    connection: &Arc<Connection>,
    more_subjects: &[&Type],
) {
    let Implementation { class, interface, message } = *implementation;
    let entry = findings.add(Kind::Request, Role::Wires, class.site, connection);
    entry.found_by_types([class.own_type()]).found_by_types(message.flattened());
    entry.found_by_types(more_subjects.iter().copied());

    findings.keep_created_class_alive(class.own_type(), class.site, connection);
    findings.link_use(message, class.site, connection);
    for method in findings.program.members_named(class.own_type(), interface.method) {
        findings.keep_member_alive(method, class.site, connection);
    }
}

fn add_stage(
    findings: &mut Findings<'_>,
    stage: &Implementation<'_, StageKind>,
    handlers: &[Implementation<'_, MessageKind>],
) {
    let stage_kind = stage.interface.kind;
    let class = stage.class.own_type().unbound().to_string();
    // A stage that names its request, as `IPipelineBehavior<PlaceOrder, Receipt>` does, runs for that one alone.
    if stage.message.origin != Origin::Parameter {
        let connection = Arc::new(Connection::Stage { stage_kind, class, request: Some(stage.message.to_string()) });
        add_implementation(findings, stage, &connection, &[]);
        return;
    }

    // A generic stage may run for any request that is handled in the same program.
    let program = findings.program;
    let stage_file = stage.class.site.file;
    let mut requests = Vec::new();
    for handler in handlers.iter().filter(|handler| handler.interface.kind != MessageKind::Notification) {
        let handler_file = handler.class.site.file;
        if program.sees(handler_file, stage_file) || program.sees(stage_file, handler_file) {
            requests.push(handler.message);
        }
    }
    let connection = Arc::new(Connection::Stage { stage_kind, class, request: None });
    add_implementation(findings, stage, &connection, &requests);
}

/// Reads a call such as `AddOpenBehavior(typeof(Logging<,>))`, whose last type is the stage.
fn add_stage_registration(findings: &mut Findings<'_>, call: &Call, site: Site) {
    let program = findings.program;
    let Some(stage) = program.types_passed(call, site).pop() else { return };
    if implemented(&program.lineage(&stage), STAGES).next().is_some() {
        let connection = Arc::new(Connection::StageRegistration { class: stage.to_string() });
        findings.add(Kind::Request, Role::Wires, site, &connection).found_by_types([&stage]);
    }
}

/// Reads a call such as `mediator.Send(new PlaceOrder())`. Much else is called `Send`, so the argument decides.
fn add_sender(findings: &mut Findings<'_>, call: &Call, site: Site, handlers: &FxHashMap<&Type, Vec<Declaration>>) {
    let program = findings.program;
    let Some(message) = call.arguments.first().and_then(|sent| program.type_of(sent, site)) else { return };
    let own_handlers = handlers.get(&message).map(Vec::as_slice).unwrap_or_default();
    let is_message_interface = |base: &Type| base.is_one_of(&REQUESTS) || base.name == NOTIFICATION;
    if own_handlers.is_empty() && !program.lineage(&message).iter().any(is_message_interface) {
        return;
    }

    let classes: Vec<Type> = own_handlers.iter().filter_map(|&handler| program.declared_by(handler)).collect();
    let named: Vec<Type> = message.flattened().into_iter().chain(&classes).cloned().collect();
    let sent = message.to_string();
    let sender = program.name_around(site);
    let connection = Arc::new(if call.name.starts_with("Publish") {
        Connection::Publish { message: sent, sender }
    } else {
        Connection::Send { message: sent, sender }
    });
    findings.add(Kind::Request, Role::Uses, site, &connection).found_by_types(&named);
    for used in &named {
        findings.link_use(used, site, &connection);
    }
    for class in &classes {
        for method in program.members_named(class, HANDLE) {
            // One class can handle several messages, each with an overload. A base class takes its own type parameter.
            let takes_another = program.symbol(method).parameters.iter().flatten().next().is_some_and(|written| {
                let taken = program.resolve(&TypeName::parse(written), program.site(method));
                taken != message && handlers.contains_key(&taken)
            });
            if !takes_another {
                findings.add_wired_call(site, method, &connection);
            }
        }
    }
}

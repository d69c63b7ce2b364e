//! This file reads MediatR: who handles a request or a notification, what stands around it, and who sends it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::wiring::findings::{Findings, UNDECIDED};
use crate::wiring::model::{Kind, Role};
use crate::wiring::program::{Declaration, LocatedCall, Origin, Site, Type};
use crate::wiring::read::Call;

/// An interface of MediatR whose first type argument is a message.
struct Interface {
    name: &'static str,
    /// What an entry calls the message of a handler, or the class of a stage.
    noun: &'static str,
    /// The method that MediatR calls.
    method: &'static str,
}

const NOTIFICATION_HANDLER: &str = "INotificationHandler";
const HANDLERS: &[Interface] = &[
    Interface { name: "IRequestHandler", noun: "request", method: "Handle" },
    Interface { name: "IStreamRequestHandler", noun: "stream", method: "Handle" },
    Interface { name: NOTIFICATION_HANDLER, noun: "notification", method: "Handle" },
];
/// The stages of the pipeline that a request passes through.
const STAGES: &[Interface] = &[
    Interface { name: "IPipelineBehavior", noun: "behavior", method: "Handle" },
    Interface { name: "IStreamPipelineBehavior", noun: "stream behavior", method: "Handle" },
    Interface { name: "IRequestPreProcessor", noun: "pre-processor", method: "Process" },
    Interface { name: "IRequestPostProcessor", noun: "post-processor", method: "Process" },
    Interface { name: "IRequestExceptionHandler", noun: "exception handler", method: "Handle" },
    Interface { name: "IRequestExceptionAction", noun: "exception action", method: "Execute" },
];
/// The messages that need a handler. A notification may have none.
const REQUESTS: [&str; 2] = ["IRequest", "IStreamRequest"];
const NOTIFICATION: &str = "INotification";
const SENDERS: [&str; 5] = ["Send", "SendAsync", "CreateStream", "Publish", "PublishAsync"];

/// A class that can have instances.
struct Class {
    /// The class itself, and then all that it derives from.
    lineage: Vec<Type>,
    declaration: Declaration,
    site: Site,
}

/// A class's implementation of one [`Interface`] for one message.
struct Implementation<'c> {
    class: &'c Class,
    interface: &'static Interface,
    message: &'c Type,
}

pub(super) fn find(findings: &mut Findings<'_>) {
    let program = findings.program;
    let mut classes = Vec::new();
    for (class, declaration) in program.concrete_classes() {
        classes.push(Class { lineage: program.lineage(&class), declaration, site: program.site(declaration) });
    }

    let handlers: Vec<Implementation<'_>> = classes.iter().flat_map(|class| class.implementations(HANDLERS)).collect();
    let mut handlers_by_message = FxHashMap::<&Type, Vec<Declaration>>::default();
    for handler in &handlers {
        let text = format!("{} {} -> {}", handler.interface.noun, handler.message, handler.class.own_type());
        add_implementation(findings, handler, &text, &[]);
        handlers_by_message.entry(handler.message).or_default().push(handler.class.declaration);
    }

    let handled: FxHashSet<(Origin, &str)> =
        handlers.iter().map(|handler| without_arguments(handler.message)).collect();
    for class in program.until_cancelled(classes.iter()) {
        for stage in class.implementations(STAGES) {
            add_stage(findings, &stage, &handlers);
        }
        let is_request = class.lineage[1..].iter().any(|base| base.is_one_of(&REQUESTS));
        if is_request && !class.lineage.iter().any(|own| handled.contains(&without_arguments(own))) {
            let text = format!("request {} -> {UNDECIDED} (no handler was found)", class.own_type());
            findings.add(Kind::Request, Role::Undecided, class.site, &text).found_by_types([class.own_type()]);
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

    fn implementations(&self, interfaces: &'static [Interface]) -> impl Iterator<Item = Implementation<'_>> {
        let implemented = implemented(&self.lineage, interfaces);
        implemented.map(|(interface, message)| Implementation { class: self, interface, message })
    }
}

/// Lists those of `interfaces` that are among the bases in `lineage`, each with its message.
fn implemented<'t>(
    lineage: &'t [Type],
    interfaces: &'static [Interface],
) -> impl Iterator<Item = (&'static Interface, &'t Type)> {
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
fn add_implementation(
    findings: &mut Findings<'_>,
    implementation: &Implementation<'_>,
    text: &str,
    more_subjects: &[&Type],
) {
    let Implementation { class, interface, message } = *implementation;
    let entry = findings.add(Kind::Request, Role::Wires, class.site, text);
    entry.found_by_types([class.own_type()]).found_by_types(message.flattened());
    entry.found_by_types(more_subjects.iter().copied());

    findings.keep_created(class.own_type(), class.site, text);
    findings.link_use(message, class.site, text);
    for method in findings.program.members_named(class.own_type(), interface.method) {
        findings.keep_member(method, class.site, text);
    }
}

fn add_stage(findings: &mut Findings<'_>, stage: &Implementation<'_>, handlers: &[Implementation<'_>]) {
    let title = format!("{} {}", stage.interface.noun, stage.class.own_type().unbound());
    if stage.message.origin != Origin::Parameter {
        add_implementation(findings, stage, &format!("{title} for {}", stage.message), &[]);
        return;
    }

    // A generic stage may stand around any request that is handled in the same program.
    let program = findings.program;
    let stage_file = stage.class.site.file;
    let mut requests = Vec::new();
    for handler in handlers.iter().filter(|handler| handler.interface.name != NOTIFICATION_HANDLER) {
        let handler_file = handler.class.site.file;
        if program.sees(handler_file, stage_file) || program.sees(stage_file, handler_file) {
            requests.push(handler.message);
        }
    }
    add_implementation(findings, stage, &format!("{title} for any request that its constraints allow"), &requests);
}

/// Reads a call such as `AddOpenBehavior(typeof(Logging<,>))`, whose last type is the stage.
fn add_stage_registration(findings: &mut Findings<'_>, call: &Call, site: Site) {
    let program = findings.program;
    let Some(stage) = program.types_passed(call, site).pop() else { return };
    if implemented(&program.lineage(&stage), STAGES).next().is_some() {
        let text = format!("{stage} is added to the pipeline");
        findings.add(Kind::Request, Role::Wires, site, &text).found_by_types([&stage]);
    }
}

/// Reads a call such as `mediator.Send(new PlaceOrder())`. Much else is called `Send`, so the argument decides.
fn add_sender(findings: &mut Findings<'_>, call: &Call, site: Site, handlers: &FxHashMap<&Type, Vec<Declaration>>) {
    let program = findings.program;
    let Some(message) = call.arguments.first().and_then(|sent| program.type_of(sent, site)) else { return };
    let own_handlers = handlers.get(&message).map(Vec::as_slice).unwrap_or_default();
    let is_marker = |base: &Type| base.is_one_of(&REQUESTS) || base.name == NOTIFICATION;
    if own_handlers.is_empty() && !program.lineage(&message).iter().any(is_marker) {
        return;
    }

    let mut named: Vec<Type> = message.flattened().into_iter().cloned().collect();
    named.extend(own_handlers.iter().filter_map(|&handler| program.declared_by(handler)));
    let verb = if call.name.starts_with("Publish") { "published" } else { "sent" };
    let text = format!("{message} {verb} in {}", program.name_around(site));
    findings.add(Kind::Request, Role::Uses, site, &text).found_by_types(&named);
    for used in &named {
        findings.link_use(used, site, &text);
    }
}

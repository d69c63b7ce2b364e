//! Prints what .NET connects at run time.
//!
//! An entry "wires" something, such as a registration or a route, or "uses" what is wired. It is "undecided" if the
//! source does not say all of what it wires.

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_dotnet::wiring::{
    Address, Basis, Connection, Consumer, Creation, Delivery, EntityMapping, Key, Kind, Lifetime, MessageKind,
    OptionsSource, RegistrationNote, RouteNote, RouteTarget, ServiceRegistration, StageKind,
};

use super::listing::{Header, ToRow};
use crate::results::wiring::{WiringLine, WiringRow, WiringSummary};

/// Stands for a type, a lifetime or a target that the code does not give.
const UNDECIDED: &str = "?";

impl Header for WiringSummary {
    fn header(&self) -> String {
        let noun = entry_noun(self.kind);
        let mut header = plural(self.wires + self.undecided, noun);
        if self.uses > 0 {
            header += &format!(" and {}", plural(self.uses, "use"));
        }
        header += &format!("{} {}", query_phrase(self), self.coverage);

        if self.undecided > 0 {
            header += &format!(
                "\nthe text leaves {} of them open; ? and … stand for what is known only at run time",
                self.undecided
            );
        }
        // An undecided entry may lack the very name that the query asks for, and is then not matched. That is worth
        // saying only if the query has found no entry that certainly wires it.
        if self.unlisted_undecided > 0 && self.wires == 0 {
            let others = plural(self.unlisted_undecided, &format!("other {noun}"));
            header += &format!("\n{others} cannot be told from the text, and may be it: leave out query to list them");
        }
        header
    }
}

/// Gives a phrase such as ` for IMail`. It is empty if there was no query.
fn query_phrase(summary: &WiringSummary) -> String {
    let query = &summary.query;
    let rows = summary.wires + summary.undecided + summary.uses;
    match summary.basis {
        Basis::All => String::new(),
        Basis::Url if rows > 1 => format!(" for {query}, best first"),
        Basis::PartOfName if rows > 0 => format!(" with {query} as part of a name"),
        Basis::Name | Basis::Url | Basis::PartOfName => format!(" for {query}"),
    }
}

impl ToRow for WiringRow {
    fn to_row(&self) -> Row {
        self.line.to_row()
    }
}

impl ToRow for WiringLine {
    fn to_row(&self) -> Row {
        Row::under(&self.path, format!("  {} {}", self.line, connection_text(&self.wiring)))
    }
}

/// What an entry that wires something is called.
pub(super) fn entry_noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Service => "registration",
        Kind::Request => "handler",
        Kind::Route => "route",
        Kind::Config => "binding",
        Kind::Entity => "mapping",
    }
}

/// Says what is connected, such as `scoped IMail -> SmtpMail`.
pub(crate) fn connection_text(connection: &Connection) -> String {
    // A string constant in the code can hold line ends, and they must not break up a row.
    describe(connection).replace(char::is_control, " ")
}

fn describe(connection: &Connection) -> String {
    match connection {
        Connection::Registration(registration) => registration_text(registration),
        Connection::Removal { service } => format!("removes every {service}"),
        Connection::Middleware { class } => format!("middleware {class}"),
        Connection::StartupClass { class } => format!("startup class {class}"),
        Connection::AssemblyScan { method } => format!("{method} registers what it finds in assemblies"),
        Connection::GivenToLibrary { class, method } => format!("{class} is given to {method}"),
        Connection::Injection { service, delivery, consumer, key } => {
            injection_text(service, *delivery, consumer, key.as_ref())
        }

        Connection::Handler { message_kind, message, handler } => {
            format!("{} {message} -> {handler}", message_noun(*message_kind))
        }
        Connection::UnhandledRequest { request } => format!("request {request} -> {UNDECIDED} (no handler was found)"),
        // A stage is a class that MediatR runs around a request's handler. Together they are its pipeline.
        Connection::Stage { stage_kind, class, request } => {
            let request = request.as_deref().unwrap_or("any request that its constraints allow");
            format!("{} {class} for {request}", stage_noun(*stage_kind))
        }
        Connection::StageRegistration { class } => format!("{class} is added to the pipeline"),
        Connection::Send { message, sender } => format!("{message} sent in {sender}"),
        Connection::Publish { message, sender } => format!("{message} published in {sender}"),

        Connection::Route { route, target, notes } => route_text(route, target, notes),
        // A branch is what `app.Map(prefix, branch => ...)` sets up. `code` is a prefix that is known only at run time.
        Connection::UnknownBasePath { code } => {
            format!("the routes of this branch lie below {code}, which they are shown without")
        }
        Connection::LibraryRoutes { method } => format!("{method} may add routes, which a library decides"),

        Connection::Options { class, source, name } => options_text(class, source, name.as_deref()),
        Connection::OptionsConfigurer { class, interface } => format!("{class} implements {interface}"),
        Connection::OptionsRead { class, consumer, interface } => {
            format!("{class} read by {} ({interface})", consumer_text(consumer))
        }
        // A key of the settings is called a section if options classes are bound to it.
        Connection::Setting { key, classes } if classes.is_empty() => format!("key {key}"),
        Connection::Setting { key, classes } => format!("section {key} -> {}", classes.join(", ")),
        Connection::SettingRead { key, reader } => format!("key {key} read in {reader}"),

        Connection::Entity { entity, mapping, name_path } => {
            format!("entity {entity} {} {name_path}", mapping_phrase(*mapping))
        }
        Connection::Reached { root, wiring } => format!("reached from {root}: {}", describe(wiring)),
    }
}

/// Gives a text such as `scoped IMail -> SmtpMail (key "fast", factory, conditional)`.
fn registration_text(registration: &ServiceRegistration) -> String {
    let ServiceRegistration { lifetime, service, implementation, is_self, key, creation, notes } = registration;
    let mut text = format!("{} {}", lifetime_word(*lifetime), service.as_deref().unwrap_or(UNDECIDED));
    // The arrow is left out where it would add nothing, as in `Mail -> Mail` or `? -> ?`.
    if !is_self && (service.is_some() || implementation.is_some()) {
        text += &format!(" -> {}", implementation.as_deref().unwrap_or(UNDECIDED));
    }

    let mut remarks = Vec::new();
    if let Some(key) = key {
        remarks.push(key_text(key));
    }
    match creation {
        Creation::Constructor => {}
        Creation::Factory => remarks.push("factory".into()),
        Creation::Forwarded => remarks.push("forwarded".into()),
        Creation::Instance => remarks.push("instance".into()),
    }
    remarks.extend(notes.iter().map(registration_note_text));
    if !remarks.is_empty() {
        text += &format!(" ({})", remarks.join(", "));
    }
    text
}

fn lifetime_word(lifetime: Lifetime) -> &'static str {
    match lifetime {
        Lifetime::Singleton => "singleton",
        Lifetime::Scoped => "scoped",
        Lifetime::Transient => "transient",
        Lifetime::Decorator => "decorator",
        Lifetime::Unknown => UNDECIDED,
    }
}

fn key_text(key: &Key) -> String {
    match key {
        Key::Type { name } => format!("key typeof({name})"),
        Key::Value { code } => format!("key {code}"),
    }
}

fn registration_note_text(note: &RegistrationNote) -> String {
    match note {
        RegistrationNote::Hosted => "hosted".into(),
        RegistrationNote::TypedClient => "typed client".into(),
        RegistrationNote::ReplacesFirst => "replaces the first".into(),
        RegistrationNote::UnlessRegistered => "unless registered".into(),
        RegistrationNote::Once => "once".into(),
        RegistrationNote::Conditional => "conditional".into(),
        RegistrationNote::Arguments { code } => format!("given {code}"),
        RegistrationNote::ByHelper { method } => format!("by {method}"),
    }
}

fn injection_text(service: &str, delivery: Delivery, consumer: &Consumer, key: Option<&Key>) -> String {
    let how = match delivery {
        Delivery::Injected => "injected into",
        Delivery::ConstructorParameter => "taken by the constructor of",
        Delivery::Resolved => "resolved in",
    };
    let consumer = consumer_text(consumer);
    match key {
        Some(key) => format!("{service} {how} {consumer} ({})", key_text(key)),
        None => format!("{service} {how} {consumer}"),
    }
}

fn consumer_text(consumer: &Consumer) -> String {
    match consumer {
        Consumer::Symbol { name_path } => name_path.clone(),
        Consumer::Lambda { route } => address_text(route),
    }
}

fn message_noun(kind: MessageKind) -> &'static str {
    match kind {
        MessageKind::Request => "request",
        MessageKind::Stream => "stream",
        MessageKind::Notification => "notification",
    }
}

fn stage_noun(kind: StageKind) -> &'static str {
    match kind {
        StageKind::Behavior => "behavior",
        StageKind::StreamBehavior => "stream behavior",
        StageKind::PreProcessor => "pre-processor",
        StageKind::PostProcessor => "post-processor",
        StageKind::ExceptionHandler => "exception handler",
        StageKind::ExceptionAction => "exception action",
    }
}

/// Gives a text such as `GET /orders -> Orders/List (conditional)`.
fn route_text(route: &Address, target: &RouteTarget, notes: &[RouteNote]) -> String {
    let mut text = format!("{} -> {}", address_text(route), target_text(target));
    for note in notes {
        match note {
            RouteNote::Conditional => text += " (conditional)",
            RouteNote::ByConvention => text += " (by convention)",
            RouteNote::Inherited { controller } => text += &format!(" (inherited by {controller})"),
        }
    }
    text
}

fn address_text(Address { verbs, template }: &Address) -> String {
    if verbs.is_empty() { format!("ANY {template}") } else { format!("{} {template}", verbs.join(",")) }
}

fn target_text(target: &RouteTarget) -> String {
    match target {
        RouteTarget::Method { name_path } => name_path.clone(),
        RouteTarget::Lambda => "lambda".into(),
        RouteTarget::Delegate { code } => code.clone(),
        // With `app.Map("/admin", branch => branch.UseRouting())`, middleware gets the requests, and no one handler.
        RouteTarget::PipelineBranch => "a branch of the pipeline".into(),
        RouteTarget::Hub { class } => format!("{class} (hub)"),
        RouteTarget::Grpc { class } => format!("{class} (gRPC)"),
        RouteTarget::Component { name } => format!("{name} (component)"),
        RouteTarget::Library { method } => method.clone(),
        RouteTarget::Unknown => UNDECIDED.into(),
    }
}

fn options_text(class: &str, source: &OptionsSource, name: Option<&str>) -> String {
    let source = match source {
        OptionsSource::Code => "code".to_owned(),
        OptionsSource::WholeConfiguration => "the whole configuration".to_owned(),
        OptionsSource::Section { key } => format!("section {key}"),
    };
    match name {
        Some(name) => format!("options {class} <- {source} (named {name:?})"),
        None => format!("options {class} <- {source}"),
    }
}

/// Gives the words between an entity and the declaration that maps it, as in `entity Order in ShopContext/Orders`.
fn mapping_phrase(mapping: EntityMapping) -> &'static str {
    match mapping {
        EntityMapping::Set => "in",
        EntityMapping::ConfigurationClass => "configured by",
        EntityMapping::BuilderCall => "configured in",
    }
}

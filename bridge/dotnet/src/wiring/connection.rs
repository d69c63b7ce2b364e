//! A connection holds the facts of one entry or link: what is connected with what, and how.
//!
//! Types are spelled as in C#, without namespaces. In a verb, a template or a section, `…` stands for a part that is
//! known only at run time. Connections that are equal and on one line count as one.

use std::sync::Arc;

use serde::Serialize;

/// What one line of code wires, or how it uses what is wired.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Connection {
    Registration(ServiceRegistration),
    /// `RemoveAll` takes every registration of the service out.
    Removal {
        service: String,
    },
    Middleware {
        class: String,
    },
    StartupClass {
        class: String,
    },
    /// The method registers what reflection finds in assemblies.
    AssemblyScan {
        method: String,
    },
    /// A library's method is handed the class, and may create it.
    GivenToLibrary {
        class: String,
        method: String,
    },
    /// The consumer asks for a service.
    Injection {
        service: String,
        delivery: Delivery,
        consumer: Consumer,
        key: Option<Key>,
    },

    /// The class `handler` handles a message of MediatR.
    Handler {
        message_kind: MessageKind,
        message: String,
        handler: String,
    },
    /// No handler was found for the request.
    UnhandledRequest {
        request: String,
    },
    /// The class is a step of MediatR's pipeline, which runs before or after the handler of `request`. A generic class
    /// has no `request`, and runs for any that its constraints allow.
    Stage {
        stage_kind: StageKind,
        class: String,
        request: Option<String>,
    },
    /// A call adds the class to MediatR's pipeline. The class's own declaration is a [`Self::Stage`].
    StageRegistration {
        class: String,
    },
    Send {
        message: String,
        sender: String,
    },
    Publish {
        message: String,
        sender: String,
    },

    Route {
        route: Address,
        target: RouteTarget,
        notes: Vec<RouteNote>,
    },
    /// ASP.NET's `app.Map(prefix, branch => ...)`, with a `prefix` that is known only at run time. `code` is that
    /// argument as it is written. The routes inside the branch are listed without the prefix.
    UnknownBasePath {
        code: String,
    },
    /// A library decides which routes the method adds, if any.
    LibraryRoutes {
        method: String,
    },

    /// An options class gets its values. Named options have the `name` of the instance.
    Options {
        class: String,
        source: OptionsSource,
        name: Option<String>,
    },
    /// The class sets or checks options through an interface such as `IValidateOptions<Pay>`.
    OptionsConfigurer {
        class: String,
        interface: String,
    },
    /// The consumer reads an options class through an interface such as `IOptions`.
    OptionsRead {
        class: String,
        consumer: Consumer,
        interface: String,
    },
    /// A settings file has this key, to which the options `classes` are bound. `classes` may be empty.
    Setting {
        key: String,
        classes: Vec<String>,
    },
    /// Code reads the single value of this key.
    SettingRead {
        key: String,
        reader: String,
    },

    /// Entity Framework stores the entity. `name_path` is the declaration that says so.
    Entity {
        entity: String,
        mapping: EntityMapping,
        name_path: String,
    },

    /// The type that this link is about is held, at some depth, by a property of `root`, as `Address` is by the entity
    /// `Order`. The framework that stores or binds `root` uses that type's members too, so they are not dead code.
    /// `wiring` is the connection of `root`.
    Reached {
        root: String,
        wiring: Arc<Connection>,
    },
}

impl Connection {
    /// Whether it is about an entity, or about a type that an entity holds.
    pub fn is_of_entity(&self) -> bool {
        match self {
            Self::Entity { .. } => true,
            Self::Reached { wiring, .. } => wiring.is_of_entity(),
            _ => false,
        }
    }
}

/// What one call puts into a service collection. A type is `None` if the text does not give it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ServiceRegistration {
    pub lifetime: Lifetime,
    pub service: Option<String>,
    pub implementation: Option<String>,
    /// Whether the service is its own implementation. Equal names do not show that, since namespaces are left out.
    pub is_self: bool,
    pub key: Option<Key>,
    pub creation: Creation,
    pub notes: Vec<RegistrationNote>,
}

/// How long a container keeps the object of a service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifetime {
    Singleton,
    Scoped,
    Transient,
    /// It wraps an earlier registration, and has the lifetime of that.
    Decorator,
    Unknown,
}

/// How the object comes to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Creation {
    /// The container calls a constructor.
    Constructor,
    Factory,
    /// A factory only asks for another service: `provider => provider.GetRequiredService<Clock>()`.
    Forwarded,
    /// The object is passed to the registration.
    Instance,
}

/// Something more that is known about a registration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RegistrationNote {
    /// It is made by `AddHostedService`.
    Hosted,
    /// It is made by `AddHttpClient` or `AddGrpcClient`.
    TypedClient,
    /// `Replace` takes out the first registration of the service.
    ReplacesFirst,
    /// `TryAdd…` does nothing if the service is registered already.
    UnlessRegistered,
    /// `TryAddEnumerable` adds each implementation once.
    Once,
    /// It is inside an `if`, a `switch` or an `#if`.
    Conditional,
    /// The types could not be told from the arguments, whose code this is.
    Arguments { code: String },
    /// This generic helper method makes the registration.
    ByHelper { method: Box<str> },
}

/// The key of a keyed service.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Key {
    /// `typeof(Order)`.
    Type { name: String },
    /// A constant string in quotes, or the code of any other value.
    Value { code: String },
}

/// How a consumer gets a service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// A container fills a parameter or a property.
    Injected,
    /// It is a parameter of a constructor that no known wiring calls.
    ConstructorParameter,
    /// The code calls `GetService` or the like.
    Resolved,
}

/// Who gets a service.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Consumer {
    Symbol {
        name_path: String,
    },
    /// A lambda has no name, so the route that it handles stands for it.
    Lambda {
        route: Address,
    },
}

/// The sort of message that a handler of MediatR takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    Request,
    Stream,
    Notification,
}

/// The part that a class has in the pipeline which a request passes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    Behavior,
    StreamBehavior,
    PreProcessor,
    PostProcessor,
    ExceptionHandler,
    ExceptionAction,
}

/// The requests that a route takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Address {
    /// They are in upper case. A route without any takes every verb.
    pub verbs: Vec<String>,
    /// A template such as `/orders/{id:int}`.
    pub template: String,
}

/// What answers at a route.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RouteTarget {
    Method {
        name_path: String,
    },
    Lambda,
    /// Some other delegate, which this code gives.
    Delegate {
        code: String,
    },
    PipelineBranch,
    Hub {
        class: String,
    },
    Grpc {
        class: String,
    },
    /// A Razor component.
    Component {
        name: String,
    },
    /// A library answers. `method` is the call that maps the route, such as `MapHealthChecks`.
    Library {
        method: String,
    },
    Unknown,
}

/// Something more that is known about a route.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RouteNote {
    /// It is inside an `if`, a `switch` or an `#if`.
    Conditional,
    /// The template comes from a convention, and not from attributes.
    ByConvention,
    /// A base class of this controller declares the action.
    Inherited { controller: String },
}

/// Where an options class gets its values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OptionsSource {
    Code,
    WholeConfiguration,
    /// A section such as `Shop:Payment`.
    Section {
        key: String,
    },
}

/// What a declaration does for an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntityMapping {
    /// It is a property of the type `DbSet<T>`.
    Set,
    /// It implements `IEntityTypeConfiguration<T>`.
    ConfigurationClass,
    /// It calls `Entity<T>()`.
    BuilderCall,
}

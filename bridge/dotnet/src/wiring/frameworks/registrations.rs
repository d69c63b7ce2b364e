//! This file reads one call, such as `services.AddScoped<IMail, SmtpMail>()`, as the registration of a service.

use crate::wiring::connection::{Connection, Creation, Lifetime, RegistrationNote, ServiceRegistration};
use crate::wiring::program::{Program, Site, Type, resolves_one_service};
use crate::wiring::read::{Arguments, Call, Expr, Form};
use crate::wiring::service_key::ServiceKey;

/// What one call puts into a service collection. A type is `None` if the text does not give it.
#[derive(Clone)]
pub(super) struct Registration {
    lifetime: Lifetime,
    pub(super) service: Option<Type>,
    pub(super) implementation: Option<Type>,
    pub(super) creation: Creation,
    pub(super) key: Option<ServiceKey>,
    pub(super) notes: Vec<RegistrationNote>,
}

impl Registration {
    /// Returns `None` if `call` is no registration.
    pub(super) fn read(program: &Program, call: &Call, site: Site) -> Option<Self> {
        let reader = Reader { program, site };
        let mut types = program.type_arguments(call, site);
        let values: Vec<&Expr> = call.arguments.values().collect();
        let lifetime_or = |default| Lifetime::among(&call.arguments).unwrap_or(default);
        let descriptor = || reader.descriptor(call.arguments.get(0, "descriptor")?);

        // Some arms pass `&[]` in place of `values`. The arguments of those calls only configure the service, as in
        // `AddDbContext<Shop>(options => …)`, and are no factory.
        Some(match call.name.as_str() {
            "AddHostedService" => reader
                .unkeyed(Lifetime::Singleton, &types, &values)?
                .serving("IHostedService")
                .with_note(RegistrationNote::Hosted),
            "AddExceptionHandler" => reader.unkeyed(Lifetime::Singleton, &types, &[])?.serving("IExceptionHandler"),
            "AddHttpClient" | "AddGrpcClient" => {
                reader.unkeyed(Lifetime::Transient, &types, &[])?.with_note(RegistrationNote::TypedClient)
            }
            "AddDbContext" | "AddDbContextPool" => reader.unkeyed(lifetime_or(Lifetime::Scoped), &types, &[])?,
            // `AddDbContextFactory<Shop>()` registers the service `IDbContextFactory<Shop>`.
            "AddDbContextFactory" | "AddPooledDbContextFactory" => {
                let context = types.first_mut()?;
                *context = Type::library("IDbContextFactory", vec![context.clone()]);
                reader.unkeyed(lifetime_or(Lifetime::Singleton), &types, &[])?
            }
            // These are from the library Scrutor, and wrap a service that is registered already.
            "Decorate" | "TryDecorate" => reader.unkeyed(Lifetime::Decorator, &types, &values)?,
            "Add" => descriptor()?,
            "Replace" => descriptor()?.with_note(RegistrationNote::ReplacesFirst),
            "TryAdd" => descriptor()?.with_note(RegistrationNote::UnlessRegistered),
            "TryAddEnumerable" => descriptor()?.with_note(RegistrationNote::Once),
            name => match name.strip_prefix("TryAdd") {
                Some(rest) => {
                    reader.read(Method::named(rest)?, &types, &values)?.with_note(RegistrationNote::UnlessRegistered)
                }
                None => reader.read(Method::named(name.strip_prefix("Add")?)?, &types, &values)?,
            },
        })
    }

    pub(super) fn with_note(mut self, note: RegistrationNote) -> Self {
        self.notes.push(note);
        self
    }

    /// Makes it a registration of the framework's interface `service`.
    fn serving(self, service: &str) -> Self {
        Self { service: Some(Type::library(service, Vec::new())), ..self }
    }

    /// Its service and its implementation, as far as they are known.
    pub(super) fn types(&self) -> impl Iterator<Item = &Type> {
        self.service.iter().chain(&self.implementation)
    }

    /// The registration as a result holds it.
    pub(super) fn to_connection(&self) -> Connection {
        Connection::Registration(ServiceRegistration {
            lifetime: self.lifetime,
            service: self.service.as_ref().map(Type::to_string),
            implementation: self.implementation.as_ref().map(Type::to_string),
            is_self: self.service.is_some() && self.service == self.implementation,
            key: self.key.as_ref().map(ServiceKey::to_key),
            creation: self.creation,
            notes: self.notes.clone(),
        })
    }

    /// Whether the text gives both of its types in full.
    pub(super) fn is_decided(&self) -> bool {
        self.service.is_some() && self.implementation.is_some() && !self.types().any(Type::is_open)
    }
}

/// What the name of a method such as `AddKeyedScoped` or `ServiceDescriptor.Singleton` says.
#[derive(Clone, Copy)]
struct Method {
    lifetime: Lifetime,
    is_keyed: bool,
}

impl Method {
    /// Reads `Scoped`, `KeyedSingleton` and the like.
    fn named(name: &str) -> Option<Self> {
        let after_keyed = name.strip_prefix("Keyed");
        Some(Self { lifetime: Lifetime::named(after_keyed.unwrap_or(name))?, is_keyed: after_keyed.is_some() })
    }
}

impl Lifetime {
    fn named(name: &str) -> Option<Self> {
        match name {
            "Singleton" => Some(Self::Singleton),
            "Scoped" => Some(Self::Scoped),
            "Transient" => Some(Self::Transient),
            _ => None,
        }
    }

    /// Finds an argument such as `ServiceLifetime.Scoped`.
    fn among(arguments: &Arguments) -> Option<Self> {
        arguments.values().find_map(|value| Self::named(value.dotted_name()?.rsplit_once("ServiceLifetime.")?.1))
    }
}

/// Reads the arguments of a registration at one place.
struct Reader<'p> {
    program: &'p Program,
    site: Site,
}

impl Reader<'_> {
    /// Reads `new ServiceDescriptor(…)`, or a call such as `ServiceDescriptor.Scoped<A, B>()`.
    fn descriptor(&self, descriptor: &Expr) -> Option<Registration> {
        match descriptor.value() {
            Form::New(written, arguments) if written.name == "ServiceDescriptor" => self.described(&[], arguments),
            Form::Call(call) if call.receiver.as_ref()?.dotted_name()?.ends_with("ServiceDescriptor") => {
                let types = self.program.type_arguments(call, self.site);
                match Method::named(&call.name) {
                    Some(method) => self.read(method, &types, &call.arguments.values().collect::<Vec<_>>()),
                    None => self.described(&types, &call.arguments),
                }
            }
            _ => None,
        }
    }

    /// Reads `new ServiceDescriptor(service, [key,] provider, lifetime)` or `ServiceDescriptor.Describe(…)`. The form
    /// `new ServiceDescriptor(service, instance)` has no lifetime, and is a singleton.
    fn described(&self, types: &[Type], arguments: &Arguments) -> Option<Registration> {
        let mut values: Vec<&Expr> = arguments.values().collect();
        let lifetime = Lifetime::among(arguments);
        if lifetime.is_none() && values.len() == 2 {
            return self.unkeyed(Lifetime::Singleton, types, &values);
        }
        // The last value is the lifetime.
        values.pop();
        // Three values are the service, a key and what provides the service.
        let method = Method { lifetime: lifetime.unwrap_or(Lifetime::Unknown), is_keyed: values.len() == 3 };
        self.read(method, types, &values)
    }

    fn unkeyed(&self, lifetime: Lifetime, types: &[Type], values: &[&Expr]) -> Option<Registration> {
        self.read(Method { lifetime, is_keyed: false }, types, values)
    }

    /// Reads the type arguments and the values of a call. The values come in this order:
    /// - the service as a `System.Type`, unless it is a type argument or is inferred;
    /// - the key, if the method is keyed;
    /// - the provider, if there is one: a factory, an instance, or the implementation as a `System.Type`.
    fn read(&self, method: Method, types: &[Type], values: &[&Expr]) -> Option<Registration> {
        let Self { program, site } = *self;
        let key_count = usize::from(method.is_keyed);
        // The first value is the service in `AddScoped(service, provider)` and in `AddScoped(typeof(Mail))`, but not in
        // `AddSingleton(new Mail())`. A call with neither types nor values registers nothing.
        let passes_service = types.is_empty() && (values.len() > 1 + key_count || self.is_type_object(values.first()?));

        let mut rest = values.iter().copied();
        let mut service =
            if passes_service { program.typeof_operand(rest.next()?, site) } else { types.first().cloned() };
        let key = if method.is_keyed { rest.next().map(|value| ServiceKey::of(program, value, site)) } else { None };
        let provider = rest.next();

        let (creation, provided) = match provider {
            // The class is the last type that is named: `AddScoped<IMail, Smtp>()` or `AddScoped(typeof(Smtp))`.
            None => (Creation::Constructor, types.last().or(service.as_ref()).cloned()),
            Some(value) if passes_service && self.is_type_object(value) => {
                (Creation::Constructor, program.typeof_operand(value, site))
            }
            // In `AddSingleton(typeof(IMail), found)`, a `found` of unknown type could be a `Type` as well as an
            // instance. So it is not called an instance, and the class stays unknown.
            Some(value) if passes_service && value.as_lambda().is_none() && program.type_of(value, site).is_none() => {
                (Creation::Constructor, None)
            }
            Some(value) => self.provided_by(value),
        };
        // `AddSingleton(new Mail())` names no service, so the compiler infers it from the value.
        if service.is_none()
            && !passes_service
            && let Some(value) = provider
        {
            service = self.inferred_service(value).or_else(|| provided.clone());
        }
        // `AddScoped<IMail, Smtp>(factory)` names the implementation itself.
        let implementation = types.get(1).cloned().or(provided);

        let mut notes = Vec::new();
        // It is usual for a factory not to show its class, so that alone needs no note.
        let lacks_implementation = implementation.is_none() && creation != Creation::Factory;
        if service.is_none() || lacks_implementation {
            let code: Vec<&str> = values.iter().map(|value| value.code.as_str()).collect();
            notes.push(RegistrationNote::Arguments { code: code.join(", ") });
        }
        Some(Registration { lifetime: method.lifetime, service, implementation, creation, key, notes })
    }

    /// Whether `value` is a `System.Type`.
    fn is_type_object(&self, value: &Expr) -> bool {
        matches!(value.value(), Form::TypeOf(_)) || self.program.has_type(value, "Type", self.site)
    }

    /// The service that the compiler infers for `AddSingleton(value)`: the type of the value or a factory's result.
    fn inferred_service(&self, value: &Expr) -> Option<Type> {
        let result = value.as_lambda().and_then(|lambda| lambda.result.as_ref());
        // A value of the type `Func` is a factory, and not itself the service.
        self.program.type_of(result.unwrap_or(value), self.site).filter(|declared| declared.name != "Func")
    }

    /// Reads a factory or an instance, and returns the class of the object if the text gives it.
    fn provided_by(&self, value: &Expr) -> (Creation, Option<Type>) {
        let Self { program, site } = *self;
        if program.names_method(value, site) || program.has_type(value, "Func", site) {
            return (Creation::Factory, None);
        }
        let Some(lambda) = value.as_lambda() else { return (Creation::Instance, self.class_of(value)) };
        let Some(result) = &lambda.result else { return (Creation::Factory, None) };
        match result.as_call() {
            Some(call) if resolves_one_service(call) => (Creation::Forwarded, program.type_arguments(call, site).pop()),
            _ => (Creation::Factory, self.class_of(result)),
        }
    }

    /// The class of the object that `value` gives. A declared type counts only if it can have instances, so an
    /// interface does not.
    fn class_of(&self, value: &Expr) -> Option<Type> {
        let Self { program, site } = *self;
        match value.value() {
            Form::New(written, _) => Some(program.resolve(written, site)),
            // `ActivatorUtilities.CreateInstance<Smtp>(provider)`
            Form::Call(call) if call.name == "CreateInstance" => program.first_type_argument(call, site),
            _ => program.type_of(value, site).filter(|declared| program.is_concrete_class(declared)),
        }
    }
}

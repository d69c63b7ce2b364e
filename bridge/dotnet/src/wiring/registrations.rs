//! Reads one call as a registration in a service collection.

use std::fmt;

use super::expression::{Arguments, Call, Expr, Expression, Form};
use super::program::{Program, Site};
use super::type_name::TypeName;
use super::types::Type;
use super::values::RESOLVERS;

const LIFETIMES: [(&str, &str); 3] = [("Singleton", "singleton"), ("Scoped", "scoped"), ("Transient", "transient")];

#[derive(Clone)]
pub(super) struct Registration {
    /// A lifetime, or `decorator`.
    pub(super) lifetime: &'static str,
    pub(super) service: Option<Type>,
    pub(super) implementation: Option<Type>,
    pub(super) maker: Maker,
    pub(super) key: Option<Key>,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Maker {
    /// The container calls a constructor.
    Container,
    Factory,
    /// A factory that asks for another service.
    Forward,
    Instance,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Type(Type),
    /// A string in quotes, or the code of any other value.
    Written(String),
}

impl Registration {
    pub(super) fn read(program: &Program, call: &Call, site: Site) -> Option<Self> {
        let (types, name) = (program.type_arguments(call, site), call.name.as_str());
        let plain = |lifetime, types: &[Type]| Self::of(program, site, lifetime, false, types, &Arguments::default());
        let with_arguments = |lifetime, types| Self::of(program, site, lifetime, false, types, &call.arguments);
        let serving = |service: &str, it: Self| Self { service: Some(Type::library(service, Vec::new())), ..it };
        let registration = match name {
            "AddHostedService" => serving("IHostedService", with_arguments("singleton", &types)?).noting("hosted"),
            "AddExceptionHandler" => serving("IExceptionHandler", plain("singleton", &types)?),
            "AddHttpClient" | "AddGrpcClient" => plain("transient", &types)?.noting("typed client"),
            "AddDbContext" | "AddDbContextPool" => plain(lifetime_in(&call.arguments).unwrap_or("scoped"), &types)?,
            "AddDbContextFactory" | "AddPooledDbContextFactory" => {
                let factory = Type::library("IDbContextFactory", vec![types.first()?.clone()]);
                let types = [&[factory], &types[1..]].concat();
                plain(lifetime_in(&call.arguments).unwrap_or("singleton"), &types)?
            }
            "Decorate" | "TryDecorate" => with_arguments("decorator", &types)?,
            "Add" | "TryAdd" | "TryAddEnumerable" | "Replace" => {
                let described = Self::described(program, call.arguments.get(0, "descriptor")?, site)?;
                match name {
                    "Add" => described,
                    "Replace" => described.noting("replaces the first"),
                    "TryAdd" => described.noting("unless registered"),
                    _ => described.noting("once"),
                }
            }
            _ => {
                let tried = name.strip_prefix("Try");
                let (lifetime, is_keyed) = lifetime_named(tried.unwrap_or(name).strip_prefix("Add")?)?;
                let registration = Self::of(program, site, lifetime, is_keyed, &types, &call.arguments)?;
                if tried.is_some() { registration.noting("unless registered") } else { registration }
            }
        };
        Some(registration)
    }

    fn described(program: &Program, descriptor: &Expr, site: Site) -> Option<Self> {
        let (name, types, arguments) = match descriptor.value() {
            Form::New(written, arguments) if written.name == "ServiceDescriptor" => ("", Vec::new(), arguments),
            Form::Call(call) if call.receiver.as_ref()?.dotted()?.ends_with("ServiceDescriptor") => {
                (call.name.as_str(), program.type_arguments(call, site), &call.arguments)
            }
            _ => return None,
        };
        if let Some((lifetime, is_keyed)) = lifetime_named(name) {
            return Self::of(program, site, lifetime, is_keyed, &types, arguments);
        }
        // Without a lifetime, the last argument is an instance.
        let (mut rest, count) = (arguments.clone(), arguments.0.len());
        let is_instance = lifetime_in(arguments).is_none() && count == 2;
        let lifetime = lifetime_in(arguments).unwrap_or(if is_instance { "singleton" } else { "?" });
        rest.0.truncate(count.saturating_sub(usize::from(!is_instance)));
        Self::of(program, site, lifetime, rest.0.len() == 3, &types, &rest)
    }

    /// The arguments are the service unless `types` has it, the key if there is one, and what provides it.
    fn of(
        program: &Program,
        site: Site,
        lifetime: &'static str,
        is_keyed: bool,
        types: &[Type],
        arguments: &Arguments,
    ) -> Option<Self> {
        let mut values: Vec<&Expr> = arguments.all().collect();
        let is_type = |it: &Expr| {
            program.type_named(it, site).is_some() || program.type_of(it, site).is_some_and(|it| it.name == "Type")
        };
        let names_service = types.is_empty() && (values.len() > 1 + usize::from(is_keyed) || is_type(values.first()?));
        let written = names_service.then(|| values.remove(0));
        let key = (is_keyed && !values.is_empty()).then(|| Key::of(program, values.remove(0), site));
        let service = types.first().cloned().or_else(|| program.type_named(written?, site));
        let (maker, implementation) = match values.first() {
            None => (Maker::Container, types.last().cloned().or_else(|| service.clone())),
            Some(value) if names_service && is_type(value) => (Maker::Container, program.type_named(value, site)),
            // A value that is no lambda could be a `Type` as well as an instance.
            Some(value) if names_service && value.lambda().is_none() && program.type_of(value, site).is_none() => {
                (Maker::Container, None)
            }
            Some(value) => provided_by(program, value, site),
        };
        let inferred = || {
            let value = values.first().filter(|_| !names_service)?;
            let declared = program.type_of(value.lambda().and_then(|it| it.result.as_ref()).unwrap_or(value), site);
            declared.filter(|it| it.name != "Func").or_else(|| implementation.clone())
        };
        let service = service.or_else(inferred);
        let implementation = types.get(1).cloned().or(implementation);
        let is_decided = service.is_some() && (implementation.is_some() || maker == Maker::Factory);
        let code = arguments.all().map(|it| it.code.as_str()).collect::<Vec<_>>().join(", ");
        let notes = Vec::from_iter((!is_decided).then(|| format!("given {code}")));
        Some(Self { lifetime, service, implementation, maker, key, notes })
    }

    pub(super) fn noting(mut self, note: &str) -> Self {
        self.notes.push(note.to_owned());
        self
    }

    pub(super) fn types(&self) -> impl Iterator<Item = &Type> {
        self.service.iter().chain(&self.implementation)
    }

    pub(super) fn is_decided(&self) -> bool {
        self.service.is_some() && self.implementation.is_some() && !self.types().any(Type::has_parameters)
    }
}

fn provided_by(program: &Program, value: &Expr, site: Site) -> (Maker, Option<Type>) {
    let class_of = |value: &Expr| match value.value() {
        Form::New(written, _) => Some(program.resolve(written, site)),
        Form::Call(call) if call.name == "CreateInstance" => Some(program.resolve(call.types.first()?, site)),
        _ => program.type_of(value, site).filter(|it| program.is_class_with_instances(it)),
    };
    let is_method = program.members_meant(&value.form, site).iter().any(|it| program.symbol(*it).kind.is_callable());
    if is_method || program.type_of(value, site).is_some_and(|it| it.name == "Func") {
        return (Maker::Factory, None);
    }
    let Some(lambda) = value.lambda() else { return (Maker::Instance, class_of(value)) };
    let Some(result) = &lambda.result else { return (Maker::Factory, None) };
    match result.call().filter(|it| RESOLVERS.contains(&it.name.as_str()) && !it.name.ends_with('s')) {
        Some(call) => (Maker::Forward, program.type_arguments(call, site).pop()),
        None => (Maker::Factory, class_of(result)),
    }
}

/// And whether it is keyed.
fn lifetime_named(name: &str) -> Option<(&'static str, bool)> {
    let keyed = name.strip_prefix("Keyed");
    Some((LIFETIMES.iter().find(|it| it.0 == keyed.unwrap_or(name))?.1, keyed.is_some()))
}

fn lifetime_in(arguments: &Arguments) -> Option<&'static str> {
    arguments.all().find_map(|it| Some(lifetime_named(it.dotted()?.rsplit_once("ServiceLifetime.")?.1)?.0))
}

impl Key {
    pub(super) fn of(program: &Program, value: &Expr, site: Site) -> Self {
        let written = || program.text(value, site).map_or_else(|| value.code.clone(), |it| format!("{it:?}"));
        program.type_named(value, site).map_or_else(|| Self::Written(written()), Self::Type)
    }

    /// From the text of an attribute's argument.
    pub(super) fn written(program: &Program, code: &str, site: Site) -> Self {
        if let Some(name) = code.strip_prefix("typeof(").and_then(|it| it.strip_suffix(')')) {
            return Self::Type(program.resolve(&TypeName::parse(name), site));
        }
        let make = |form| Expr::new(Expression { form, code: code.to_owned(), size: 1 });
        let form = match code.rsplit_once('.') {
            Some((owner, name)) => Form::Member(make(Form::Name(owner.to_owned())), name.to_owned()),
            None => Form::Name(code.to_owned()),
        };
        Self::of(program, &make(form), site)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(named) => write!(f, "key typeof({named})"),
            Self::Written(text) => write!(f, "key {text}"),
        }
    }
}

impl fmt::Display for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |it: &Option<Type>| it.as_ref().map_or_else(|| "?".into(), ToString::to_string);
        write!(f, "{} {}", self.lifetime, shown(&self.service))?;
        if self.implementation != self.service {
            write!(f, " -> {}", shown(&self.implementation))?;
        }
        let maker = match self.maker {
            Maker::Container => None,
            Maker::Factory => Some("factory".to_owned()),
            Maker::Forward => Some("forwarded".to_owned()),
            Maker::Instance => Some("instance".to_owned()),
        };
        let notes: Vec<String> =
            self.key.iter().map(ToString::to_string).chain(maker).chain(self.notes.clone()).collect();
        if notes.is_empty() { Ok(()) } else { write!(f, " ({})", notes.join(", ")) }
    }
}

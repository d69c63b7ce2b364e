//! C# expressions, with each local variable replaced by what it was given.

use std::sync::Arc;

use super::type_name::TypeName;

pub(super) type Expr = Arc<Expression>;

pub(super) struct Expression {
    pub(super) form: Form,
    /// How it is written, cut short.
    pub(super) code: String,
    /// At least the number of expressions below it. It is bounded, so walking them is too.
    pub(super) size: usize,
}

pub(super) enum Form {
    Text(String),
    /// Strings that are concatenated.
    Joined(Vec<Expr>),
    List(Vec<Expr>),
    /// What is no local variable: a member, a type or a namespace.
    Name(String),
    Member(Expr, String),
    This,
    TypeOf(TypeName),
    New(TypeName, Arguments),
    Call(Call),
    /// A cast, or a variable whose type is written.
    Typed(TypeName, Option<Expr>),
    /// Of the method or constructor whose name begins at `owner`.
    Parameter {
        owner: u32,
        position: usize,
        written: TypeName,
    },
    /// The first parameter of a lambda that is the last argument of this call.
    Given {
        to: Call,
        written: Option<TypeName>,
    },
    Lambda(Lambda),
    Other,
}

#[derive(Clone)]
pub(super) struct Call {
    pub(super) receiver: Option<Expr>,
    pub(super) name: String,
    pub(super) types: Vec<TypeName>,
    pub(super) arguments: Arguments,
}

/// Each with its name, if it has one.
#[derive(Clone, Default)]
pub(super) struct Arguments(pub(super) Vec<(Option<String>, Expr)>);

pub(super) struct Lambda {
    pub(super) parameters: Vec<Parameter>,
    /// If it returns in one place.
    pub(super) result: Option<Expr>,
    /// It sets up a pipeline on its parameter, and so handles no request itself.
    pub(super) builds_pipeline: bool,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub(super) written: TypeName,
    pub(super) line: u32,
    pub(super) source: Source,
}

/// Where a parameter's attributes say that its value comes from.
#[derive(Clone, PartialEq)]
pub(super) enum Source {
    Unsaid,
    Services,
    /// With the key as it is written.
    Keyed(String),
    Request,
}

impl Expression {
    /// Without casts and declared types.
    pub(super) fn value(&self) -> &Form {
        match &self.form {
            Form::Typed(_, Some(inner)) => inner.value(),
            form => form,
        }
    }

    pub(super) fn call(&self) -> Option<&Call> {
        if let Form::Call(call) = self.value() { Some(call) } else { None }
    }

    pub(super) fn lambda(&self) -> Option<&Lambda> {
        if let Form::Lambda(lambda) = self.value() { Some(lambda) } else { None }
    }

    /// `A.B.C`, if it is nothing but names.
    pub(super) fn dotted(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) => Some(name.clone()),
            Form::Member(owner, name) => Some(format!("{}.{name}", owner.dotted()?)),
            _ => None,
        }
    }
}

impl Form {
    pub(super) fn size(&self) -> usize {
        let sum = |all: &mut dyn Iterator<Item = &Expr>| all.map(|it| it.size).sum::<usize>();
        1 + match self {
            Self::Joined(items) | Self::List(items) => sum(&mut items.iter()),
            Self::Member(inner, _) | Self::Typed(_, Some(inner)) => inner.size,
            Self::Lambda(lambda) => sum(&mut lambda.result.iter()),
            // Nothing follows both a receiver and an argument, or more than one argument.
            Self::Call(call) | Self::Given { to: call, .. } => {
                call.arguments.all().chain(&call.receiver).map(|it| it.size).max().unwrap_or(0)
            }
            Self::New(_, arguments) => arguments.all().map(|it| it.size).max().unwrap_or(0),
            _ => 0,
        }
    }
}

impl Call {
    /// This call, and those before it in a chain.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Call> {
        std::iter::successors(Some(self), |call| call.receiver.as_ref()?.call())
    }
}

impl Arguments {
    pub(super) fn all(&self) -> impl DoubleEndedIterator<Item = &Expr> {
        self.0.iter().map(|(_, value)| value)
    }

    pub(super) fn named(&self, name: &str) -> Option<&Expr> {
        self.0.iter().find(|(own, _)| own.as_deref() == Some(name)).map(|(_, value)| value)
    }

    /// The argument for the parameter `name`, which stands at `position`.
    pub(super) fn get(&self, position: usize, name: &str) -> Option<&Expr> {
        self.named(name).or_else(|| self.0.get(position).filter(|(own, _)| own.is_none()).map(|(_, value)| value))
    }
}

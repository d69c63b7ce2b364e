//! These types hold C# expressions, in which each local variable is replaced by the value that it was given.

use std::sync::Arc;

use super::parameters::Parameter;
use super::type_name::TypeName;

/// Stands for text that is known only at run time.
pub(crate) const UNKNOWN: &str = "…";

/// Expressions are shared, since each use of a variable holds its value.
pub(crate) type Expr = Arc<Expression>;

pub(crate) struct Expression {
    pub(crate) form: Form,
    /// How it is written, on one line and cut short.
    pub(crate) code: String,
    /// How many expressions a walk down from it can visit. That is bounded, so recursion over expressions is too.
    pub(crate) size: usize,
}

/// The kinds of expression that wiring can make use of.
pub(crate) enum Form {
    /// A string literal, or the result of `nameof`.
    Text(String),
    /// Strings that are concatenated or interpolated.
    Joined(Vec<Expr>),
    /// An array or a collection expression.
    List(Vec<Expr>),
    /// A name that is no local variable, and so is a member, a type or a namespace.
    Name(String),
    /// `owner.name`.
    Member(Expr, String),
    This,
    TypeOf(TypeName),
    New(TypeName, Arguments),
    Call(Call),
    /// A cast, or a variable whose type is written, with its value if that is known.
    Typed(TypeName, Option<Expr>),
    /// A parameter of a method or constructor.
    Parameter {
        /// The offset of that method's name.
        owner: u32,
        position: usize,
        written: TypeName,
    },
    /// The first parameter of a lambda that is an argument, such as `routes` in `app.UseEndpoints(routes => …)`.
    LambdaParameter {
        /// The call, with only the arguments before the lambda.
        passed_to: Call,
        written: Option<TypeName>,
    },
    Lambda(Lambda),
    Other,
}

/// `receiver.name<types>(arguments)`.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) receiver: Option<Expr>,
    pub(crate) name: String,
    pub(crate) types: Vec<TypeName>,
    pub(crate) arguments: Arguments,
}

/// The arguments of a call, a constructor or an attribute.
#[derive(Clone, Default)]
pub(crate) struct Arguments(pub(super) Vec<Argument>);

#[derive(Clone)]
pub(crate) struct Argument {
    /// That is `name` in `name: value`, and in an attribute's `name = value`.
    pub(super) name: Option<String>,
    pub(super) value: Expr,
}

pub(crate) struct Lambda {
    /// The parameters whose types are written.
    pub(crate) parameters: Vec<Parameter>,
    /// What it returns, if it returns in one place.
    pub(crate) result: Option<Expr>,
    /// It sets up a pipeline on its parameter, and so handles no request itself.
    pub(crate) builds_pipeline: bool,
}

impl Expression {
    /// Its form, without casts and declared types.
    pub(crate) fn value(&self) -> &Form {
        match &self.form {
            Form::Typed(_, Some(inner)) => inner.value(),
            form => form,
        }
    }

    pub(crate) fn as_call(&self) -> Option<&Call> {
        if let Form::Call(call) = self.value() { Some(call) } else { None }
    }

    pub(crate) fn as_lambda(&self) -> Option<&Lambda> {
        if let Form::Lambda(lambda) = self.value() { Some(lambda) } else { None }
    }

    /// Returns `A.B.C`, if the expression is nothing but names.
    pub(crate) fn dotted_name(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) => Some(name.clone()),
            Form::Member(owner, name) => Some(format!("{}.{name}", owner.dotted_name()?)),
            _ => None,
        }
    }
}

impl Form {
    /// Works out [`Expression::size`].
    pub(super) fn size(&self) -> usize {
        let below = match self {
            Self::Joined(items) | Self::List(items) => items.iter().map(|item| item.size).sum(),
            Self::Member(inner, _) | Self::Typed(_, Some(inner)) => inner.size,
            Self::Lambda(Lambda { result: Some(result), .. }) => result.size,
            // A walk goes on into just one input of a call, so the largest counts, and not the sum.
            Self::Call(call) | Self::LambdaParameter { passed_to: call, .. } => largest_size(call.inputs()),
            Self::New(_, arguments) => largest_size(arguments.values()),
            _ => 0,
        };
        1 + below
    }
}

fn largest_size<'e>(expressions: impl Iterator<Item = &'e Expr>) -> usize {
    expressions.map(|expression| expression.size).max().unwrap_or(0)
}

impl Call {
    /// The calls before this one in a chain, nearest first: `B` and then `A` for `a.A().B().C()`.
    pub(crate) fn earlier_calls(&self) -> impl Iterator<Item = &Call> {
        std::iter::successors(Some(self), |call| call.receiver.as_ref()?.as_call()).skip(1)
    }

    /// Its arguments and its receiver.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.values().chain(&self.receiver)
    }
}

impl Arguments {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().map(|argument| &argument.value)
    }

    /// The values of the arguments without a name.
    pub(crate) fn positional(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().filter(|argument| argument.name.is_none()).map(|argument| &argument.value)
    }

    pub(crate) fn first(&self) -> Option<&Expr> {
        Some(&self.0.first()?.value)
    }

    pub(crate) fn last(&self) -> Option<&Expr> {
        Some(&self.0.last()?.value)
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Expr> {
        let argument = self.0.iter().find(|argument| argument.name.as_deref() == Some(name))?;
        Some(&argument.value)
    }

    /// The argument at `position`, unless it has a name and so may be for any parameter.
    pub(crate) fn at(&self, position: usize) -> Option<&Expr> {
        let argument = self.0.get(position)?;
        if argument.name.is_none() { Some(&argument.value) } else { None }
    }

    /// The argument for the parameter that stands at `position` and is called `name`.
    pub(crate) fn get(&self, position: usize, name: &str) -> Option<&Expr> {
        self.named(name).or_else(|| self.at(position))
    }
}

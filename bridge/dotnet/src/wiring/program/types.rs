//! This file defines a C# type whose name has been looked up.

use std::fmt;

use crate::wiring::read::write_type;

/// A type argument with this many names in it is not substituted, since `A<T> : B<A<A<T>>>` grows without end.
const MAX_SIZE: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    /// Its simple name, without a namespace.
    pub(crate) name: String,
    pub(crate) arguments: Vec<Type>,
    pub(crate) origin: Origin,
}

/// What declares a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The project's source does. This is a position among the program's type definitions.
    Source(usize),
    /// No single declaration of the project is in scope under that name. Mostly it is a library's.
    Elsewhere,
    /// It is a type parameter.
    Parameter,
}

impl Type {
    pub(crate) fn library(name: &str, arguments: Vec<Type>) -> Self {
        Self { name: name.to_owned(), arguments, origin: Origin::Elsewhere }
    }

    pub(super) fn parameter(name: &str) -> Self {
        Self { name: name.to_owned(), arguments: Vec::new(), origin: Origin::Parameter }
    }

    pub(crate) fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    pub(crate) fn is_in_source(&self) -> bool {
        matches!(self.origin, Origin::Source(_))
    }

    /// Whether it is or holds a type parameter, as `Repo<T>` does.
    pub(crate) fn is_open(&self) -> bool {
        self.origin == Origin::Parameter || self.arguments.iter().any(Self::is_open)
    }

    /// Makes `Repo<>` of `Repo<Order>`.
    pub(crate) fn unbound(&self) -> Self {
        let arguments = vec![Self::library("", Vec::new()); self.arguments.len()];
        Self { name: self.name.clone(), arguments, origin: self.origin }
    }

    /// Replaces each of the type `parameters` by the argument at its position.
    pub(crate) fn substitute(&self, parameters: &[Box<str>], arguments: &[Type]) -> Self {
        if self.origin == Origin::Parameter
            && let Some(position) = parameters.iter().position(|parameter| **parameter == self.name)
            && let Some(argument) = arguments.get(position)
            && argument.size() < MAX_SIZE
        {
            return argument.clone();
        }
        Self {
            name: self.name.clone(),
            arguments: self.arguments.iter().map(|own| own.substitute(parameters, arguments)).collect(),
            origin: self.origin,
        }
    }

    /// Lists itself, and its type arguments at every depth.
    pub(crate) fn flattened(&self) -> Vec<&Type> {
        let mut all = vec![self];
        all.extend(self.arguments.iter().flat_map(Self::flattened));
        all
    }

    /// The two ways in which a query can name it: `Repo` and `Repo<Order>`.
    pub(crate) fn spellings(&self) -> [String; 2] {
        [self.name.clone(), self.to_string()]
    }

    fn size(&self) -> usize {
        1 + self.arguments.iter().map(Self::size).sum::<usize>()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_type(f, &self.name, &self.arguments)
    }
}

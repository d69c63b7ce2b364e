//! A C# type whose name has been looked up.

use std::fmt;

use super::type_name::write_type;

/// Substitution stops here, since `A<T> : B<A<A<T>>>` grows without end.
const MAX_SIZE: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Type {
    pub(super) name: String,
    pub(super) arguments: Vec<Type>,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// A position in the program's definitions.
    Source(usize),
    /// No single declaration of the project is in scope under that name.
    Elsewhere,
    Parameter,
}

impl Type {
    pub(super) fn library(name: &str, arguments: Vec<Type>) -> Self {
        Self { name: name.to_owned(), arguments, origin: Origin::Elsewhere }
    }

    pub(super) fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    pub(super) fn is_in_source(&self) -> bool {
        matches!(self.origin, Origin::Source(_))
    }

    pub(super) fn has_parameters(&self) -> bool {
        self.origin == Origin::Parameter || self.arguments.iter().any(Self::has_parameters)
    }

    /// `Repo<>` for `Repo<Order>`.
    pub(super) fn unbound(&self) -> Self {
        Self { arguments: vec![Self::library("", Vec::new()); self.arguments.len()], ..self.clone() }
    }

    /// With each of `parameters` replaced by the argument at its position.
    pub(super) fn given(&self, parameters: &[Box<str>], arguments: &[Type]) -> Self {
        let position = parameters.iter().position(|it| **it == self.name).filter(|_| self.origin == Origin::Parameter);
        match position.and_then(|it| arguments.get(it)).filter(|it| it.size() < MAX_SIZE) {
            Some(argument) => argument.clone(),
            None => Self {
                name: self.name.clone(),
                arguments: self.arguments.iter().map(|it| it.given(parameters, arguments)).collect(),
                origin: self.origin,
            },
        }
    }

    /// Itself, and its type arguments at every depth.
    pub(super) fn flattened(&self) -> Vec<&Type> {
        std::iter::once(self).chain(self.arguments.iter().flat_map(Self::flattened)).collect()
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

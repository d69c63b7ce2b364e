//! A key tells several registrations of one service apart, as `"fast"` does in `AddKeyedScoped<IMail, Smtp>("fast")`.

use super::connection::Key;
use super::program::{Program, Site, Type};
use super::read::{Expr, Expression, Form, TypeName};

/// A consumer gets the registrations whose key is equal to the one that it asks with.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum ServiceKey {
    /// `typeof(Order)`.
    Type(Type),
    /// A constant string in quotes, or the code of any other value.
    Value(String),
}

impl ServiceKey {
    /// Reads the key that a call passes.
    pub(super) fn of(program: &Program, value: &Expr, site: Site) -> Self {
        if let Some(named) = program.typeof_operand(value, site) {
            return Self::Type(named);
        }
        match program.text(value, site) {
            Some(text) => Self::Value(format!("{text:?}")),
            None => Self::Value(value.code.clone()),
        }
    }

    /// Reads the key in `[FromKeyedServices(code)]`, of which only the text is at hand.
    pub(super) fn from_code(program: &Program, code: &str, site: Site) -> Self {
        if let Some(name) = code.strip_prefix("typeof(").and_then(|rest| rest.strip_suffix(')')) {
            return Self::Type(program.resolve(&TypeName::parse(name), site));
        }
        // The code may name a constant. If it does not, the key is the code as it stands.
        let expression = |form| Expr::new(Expression { form, code: code.to_owned(), size: 1 });
        let form = match code.rsplit_once('.') {
            Some((owner, name)) => Form::Member(expression(Form::Name(owner.to_owned())), name.to_owned()),
            None => Form::Name(code.to_owned()),
        };
        Self::of(program, &expression(form), site)
    }

    /// The key as a result holds it.
    pub(super) fn to_key(&self) -> Key {
        match self {
            Self::Type(named) => Key::Type { name: named.to_string() },
            Self::Value(code) => Key::Value { code: code.clone() },
        }
    }
}

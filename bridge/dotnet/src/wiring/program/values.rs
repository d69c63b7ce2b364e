//! This file says what the text alone tells of an expression: its declared type, and its value if that is a constant
//! string.

use symbridge_cache::syntax::Kind;

use super::declarations::{Declaration, Program, Site};
use super::types::Type;
use crate::wiring::read::{Call, Expr, Form, TypeName, UNKNOWN};

/// How many expressions are looked at for one string. Constants can refer to each other in a circle.
const MAX_STEPS: u32 = 300;

/// Whether `call` asks a container for one service, and so returns its own type argument.
pub(crate) fn resolves_one_service(call: &Call) -> bool {
    matches!(call.name.as_str(), "GetService" | "GetRequiredService" | "GetKeyedService" | "GetRequiredKeyedService")
}

/// Whether `call` asks a container for one implementation of a service, or for all.
pub(crate) fn resolves_services(call: &Call) -> bool {
    resolves_one_service(call) || matches!(call.name.as_str(), "GetServices" | "GetKeyedServices")
}

impl Program {
    /// Works out the value of a string that is made of literals and constants.
    pub(crate) fn text(&self, expression: &Expr, site: Site) -> Option<String> {
        let mut steps_left = MAX_STEPS;
        self.evaluate(expression, site, &mut steps_left)
    }

    /// Returns the same as [`Self::text`], or else [`UNKNOWN`].
    pub(crate) fn text_or_unknown(&self, expression: &Expr, site: Site) -> String {
        self.text(expression, site).unwrap_or_else(|| UNKNOWN.into())
    }

    fn evaluate(&self, expression: &Expr, site: Site, steps_left: &mut u32) -> Option<String> {
        *steps_left = steps_left.checked_sub(1)?;
        match expression.value() {
            Form::Text(text) => Some(text.clone()),
            Form::Joined(parts) => parts.iter().map(|part| self.evaluate(part, site, steps_left)).collect(),
            // The framework's `HttpMethods.Get` is "GET".
            Form::Member(owner, name) if owner.dotted_name().is_some_and(|owner| owner.ends_with("HttpMethods")) => {
                Some(name.to_uppercase())
            }
            Form::Member(owner, name) if name == "Empty" && owner.code.eq_ignore_ascii_case("string") => {
                Some(String::new())
            }
            form => {
                let [member] = self.members_meant(form, site)[..] else { return None };
                if self.symbol(member).kind.is_callable() {
                    return None;
                }
                self.evaluate(self.value_of(member)?, self.site(member), steps_left)
            }
        }
    }

    /// What a field that never changes holds, or what a method returns if it returns in one place.
    pub(crate) fn value_of(&self, member: Declaration) -> Option<&Expr> {
        self.facts(member.file).code.values.get(&self.symbol(member).name_span.start)
    }

    /// Lists the members that a name stands for, with or without its owner. If there are several, they are overloads.
    pub(crate) fn members_meant(&self, form: &Form, site: Site) -> Vec<Declaration> {
        match form {
            Form::Name(name) => self.members_in_scope(name, site),
            Form::Member(owner, name) => self.members_of(owner, name, site),
            _ => Vec::new(),
        }
    }

    /// Whether `expression` names a method, and so passes it as a delegate.
    pub(crate) fn names_method(&self, expression: &Expr, site: Site) -> bool {
        self.members_meant(&expression.form, site).iter().any(|&member| self.symbol(member).kind.is_callable())
    }

    /// Lists the members that the name of `call` stands for. Extension methods are not among them.
    pub(super) fn members_called(&self, call: &Call, site: Site) -> Vec<Declaration> {
        match &call.receiver {
            Some(owner) => self.members_of(owner, &call.name, site),
            None => self.members_in_scope(&call.name, site),
        }
    }

    /// Looks up `owner.name`, where the owner is a type or a value.
    fn members_of(&self, owner: &Expr, name: &str, site: Site) -> Vec<Declaration> {
        if let Some(written) = owner.dotted_name() {
            let named_type = self.resolve(&TypeName::parse(&written), site);
            if named_type.is_in_source() {
                return self.members_named(&named_type, name);
            }
        }
        match self.type_of(owner, site) {
            Some(owner) => self.members_named(&owner, name),
            None => Vec::new(),
        }
    }

    /// Looks up a bare `name`, from the innermost scope outwards and then in the types that `using static` imports.
    fn members_in_scope(&self, name: &str, site: Site) -> Vec<Declaration> {
        for scope in self.around(site) {
            let members = match self.declared_by(scope) {
                Some(owner) => self.members_named(&owner, name),
                // The scope is no type, but a function or the like. The name cannot mean one of its variables, since
                // each use of those was replaced by its value when the file was read. That leaves its local functions.
                None => self
                    .children_named(scope, name)
                    .filter(|&local| self.symbol(local).kind == Kind::Function)
                    .collect(),
            };
            if !members.is_empty() {
                return members;
            }
        }
        for using in self.usings(site).filter(|using| using.is_static) {
            let members = self.members_named(&self.resolve(&TypeName::parse(&using.target), site), name);
            if !members.is_empty() {
                return members;
            }
        }
        Vec::new()
    }

    /// The type that the compiler gives to `expression`. The object may be of a derived one.
    pub(crate) fn type_of(&self, expression: &Expr, site: Site) -> Option<Type> {
        let members = match &expression.form {
            Form::New(written, _)
            | Form::Typed(written, _)
            | Form::Parameter { written, .. }
            | Form::LambdaParameter { written: Some(written), .. } => return Some(self.resolve(written, site)),
            Form::This => return self.around(site).find_map(|outer| self.declared_by(outer)),
            Form::Call(call) if resolves_one_service(call) => return self.first_type_argument(call, site),
            Form::Call(call) => self.members_called(call, site),
            form => self.members_meant(form, site),
        };
        let [member] = members[..] else { return None };

        let kind = self.symbol(member).kind;
        let is_called = matches!(expression.form, Form::Call(_));
        // A method that is only named is a delegate, and does not have its return type.
        let is_uncalled_method = kind.is_callable() && !is_called;
        // What the delegate in a field or property returns is not known.
        let is_called_delegate = !kind.is_callable() && is_called;
        if kind.is_type() || is_uncalled_method || is_called_delegate {
            return None;
        }
        // Type arguments are not filled in, so a type such as the `T` of `T Load<T>()` counts as unknown.
        self.type_of_member(member).filter(|declared| !declared.is_open())
    }

    /// Whether the type of `expression` is known, and has the simple name `name`.
    pub(crate) fn has_type(&self, expression: &Expr, name: &str, site: Site) -> bool {
        self.type_of(expression, site).is_some_and(|declared| declared.name == name)
    }

    /// Returns the `T` of `typeof(T)`.
    pub(crate) fn typeof_operand(&self, expression: &Expr, site: Site) -> Option<Type> {
        if let Form::TypeOf(written) = expression.value() { Some(self.resolve(written, site)) } else { None }
    }

    pub(crate) fn type_arguments(&self, call: &Call, site: Site) -> Vec<Type> {
        call.types.iter().map(|written| self.resolve(written, site)).collect()
    }

    pub(crate) fn first_type_argument(&self, call: &Call, site: Site) -> Option<Type> {
        Some(self.resolve(call.types.first()?, site))
    }

    /// Lists the types that `call` is handed: its type arguments, and then the `T` of each argument `typeof(T)`.
    pub(crate) fn types_passed(&self, call: &Call, site: Site) -> Vec<Type> {
        let mut types = self.type_arguments(call, site);
        types.extend(call.arguments.values().filter_map(|value| self.typeof_operand(value, site)));
        types
    }
}

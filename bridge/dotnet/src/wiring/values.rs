//! What the text alone says of an expression: its value if it is a constant string, and its declared type.

use symbridge_cache::syntax::Kind;

use super::expression::{Call, Expr, Form};
use super::program::{Declared, Program, Site};
use super::type_name::TypeName;
use super::types::Type;

/// Stands for text that is known only at run time.
pub(super) const UNKNOWN: &str = "…";
pub(super) const RESOLVERS: [&str; 6] = [
    "GetService",
    "GetRequiredService",
    "GetServices",
    "GetKeyedService",
    "GetRequiredKeyedService",
    "GetKeyedServices",
];
/// Constants can refer to each other in a circle.
const MAX_STEPS: u32 = 300;

impl Program {
    pub(super) fn text(&self, expression: &Expr, site: Site) -> Option<String> {
        self.text_within(expression, site, &mut { MAX_STEPS })
    }

    pub(super) fn text_or_unknown(&self, expression: &Expr, site: Site) -> String {
        self.text(expression, site).unwrap_or_else(|| UNKNOWN.into())
    }

    fn text_within(&self, expression: &Expr, site: Site, steps: &mut u32) -> Option<String> {
        *steps = steps.checked_sub(1)?;
        match expression.value() {
            Form::Text(text) => Some(text.clone()),
            Form::Joined(parts) => parts.iter().map(|it| self.text_within(it, site, steps)).collect(),
            Form::Member(owner, name) if owner.dotted().is_some_and(|it| it.ends_with("HttpMethods")) => {
                Some(name.to_uppercase())
            }
            Form::Member(owner, name) if name == "Empty" && owner.code.eq_ignore_ascii_case("string") => {
                Some(String::new())
            }
            form => {
                let [member] = self.members_meant(form, site)[..] else { return None };
                let site = self.site(member);
                let value = self.files[member.file].code.values.get(&site.offset)?;
                self.text_within(value, site, steps).filter(|_| !self.symbol(member).kind.is_callable())
            }
        }
    }

    /// The members that a name, with or without its owner, stands for. Several are overloads.
    pub(super) fn members_meant(&self, form: &Form, site: Site) -> Vec<Declared> {
        match form {
            Form::Name(name) => self.members_in_scope(name, site),
            Form::Member(owner, name) => self.members_of(owner, name, site),
            _ => Vec::new(),
        }
    }

    pub(super) fn members_of(&self, owner: &Expr, name: &str, site: Site) -> Vec<Declared> {
        let named = owner.dotted().map(|it| self.resolve(&TypeName::parse(&it), site)).filter(Type::is_in_source);
        let owner = named.or_else(|| self.type_of(owner, site));
        owner.map(|it| self.members_named(&it, name)).unwrap_or_default()
    }

    pub(super) fn members_in_scope(&self, name: &str, site: Site) -> Vec<Declared> {
        let of_scope = |scope: Declared| match self.declared_by(scope) {
            Some(owner) => self.members_named(&owner, name),
            None => self.children_named(scope, name).filter(|it| self.symbol(*it).kind == Kind::Function).collect(),
        };
        // Only `using static` names a type.
        let imported = self.usings(site).filter(|it| it.alias.is_none());
        let imported = imported.map(|it| self.members_named(&self.resolve(&TypeName::parse(&it.target), site), name));
        self.around(site).map(of_scope).chain(imported).find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The type that the compiler gives it. The object may be of a derived one.
    pub(super) fn type_of(&self, expression: &Expr, site: Site) -> Option<Type> {
        let members = match &expression.form {
            Form::New(written, _)
            | Form::Typed(written, _)
            | Form::Parameter { written, .. }
            | Form::Given { written: Some(written), .. } => return Some(self.resolve(written, site)),
            Form::This => return self.types_around(site).next(),
            Form::Call(call) if RESOLVERS.contains(&call.name.as_str()) && !call.name.ends_with('s') => {
                return Some(self.resolve(call.types.first()?, site));
            }
            Form::Call(Call { receiver: Some(owner), name, .. }) => self.members_of(owner, name, site),
            Form::Call(Call { name, .. }) => self.members_in_scope(name, site),
            form => self.members_meant(form, site),
        };
        let [member] = members[..] else { return None };
        let kind = self.symbol(member).kind;
        let is_value = !kind.is_type() && kind.is_callable() == matches!(expression.form, Form::Call(_));
        self.type_of_member(member).filter(|it| is_value && !it.has_parameters())
    }

    /// The `T` of `typeof(T)`.
    pub(super) fn type_named(&self, expression: &Expr, site: Site) -> Option<Type> {
        if let Form::TypeOf(written) = expression.value() { Some(self.resolve(written, site)) } else { None }
    }

    pub(super) fn type_arguments(&self, call: &Call, site: Site) -> Vec<Type> {
        call.types.iter().map(|it| self.resolve(it, site)).collect()
    }
}

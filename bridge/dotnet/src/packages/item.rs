//! Holds a type or member in the terms by which two versions of it are compared.

use std::collections::{BTreeMap, BTreeSet};

use super::difference::{Aspect, Property, TypeParameterId};
use super::metadata::{Obsolete, TypeParameter};

/// A public or protected type or member.
#[derive(Default)]
pub(super) struct Item {
    /// The name that code which uses it is likely to hold.
    pub(super) name: String,
    /// Close to how C# writes it.
    pub(super) declaration: String,
    /// What code may rely on. Losing one of these is a breaking change.
    pub(super) guarantees: BTreeSet<Property>,
    /// What code has to comply with. Gaining one of these is a breaking change.
    pub(super) requirements: BTreeSet<Property>,
    /// Any change to one of these is a breaking change.
    pub(super) aspects: BTreeMap<Aspect, Value>,
    pub(super) is_obsolete: bool,
    pub(super) is_override: bool,
    /// The exact type of each parameter, with any `ref`, `in` or `out`.
    pub(super) parameter_types: Vec<String>,
    /// How many of the parameters a call has to pass.
    pub(super) required_parameters: usize,
}

/// The value of an [`Aspect`].
#[derive(PartialEq)]
pub(super) struct Value {
    /// The form that is compared.
    pub(super) exact: String,
    /// The form for a reader, which leaves out a type's namespace.
    pub(super) shown: String,
}

impl Item {
    pub(super) fn guarantee_if(&mut self, holds: bool, property: Property) {
        if holds {
            self.guarantees.insert(property);
        }
    }

    pub(super) fn require_if(&mut self, holds: bool, property: Property) {
        if holds {
            self.requirements.insert(property);
        }
    }

    /// Records an aspect that is shown just as it is compared.
    pub(super) fn set_aspect(&mut self, aspect: Aspect, value: &str) {
        self.aspects.insert(aspect, Value { exact: value.to_owned(), shown: value.to_owned() });
    }

    pub(super) fn set_obsolete(&mut self, obsolete: Option<Obsolete>) {
        self.is_obsolete = obsolete.is_some();
        self.require_if(obsolete == Some(Obsolete::Error), Property::ObsoleteAsError);
    }

    /// Records each constraint as a requirement, and each variance as a guarantee.
    pub(super) fn add_type_parameters(&mut self, parameters: &[TypeParameter]) {
        for (position, parameter) in parameters.iter().enumerate() {
            let id = TypeParameterId { position, name: parameter.name.clone() };
            for constraint in &parameter.constraints {
                self.requirements
                    .insert(Property::Constrained { parameter: id.clone(), constraint: constraint.clone() });
            }
            if let Some(variance) = parameter.variance {
                self.guarantees.insert(Property::Variant { parameter: id, variance });
            }
        }
    }
}

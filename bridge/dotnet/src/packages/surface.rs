//! Gathers what other code can use of a package's assemblies: its API surface.

use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{Gap, sentences};
use symbridge_navigate::supertypes::lineage;

use super::difference::{Aspect, Property};
use super::item::Item;
use super::members::{MemberKey, members_of};
use super::metadata::{self, Modifier};

/// Every type of its kind has these bases, so they are not worth a mention.
const IMPLIED_BASES: [&str; 4] = ["System.Object", "System.ValueType", "System.Enum", "System.MulticastDelegate"];

/// The public API of one build of a package.
#[derive(Default)]
pub(super) struct Surface {
    /// The types, by their exact names.
    pub(super) types: BTreeMap<String, Type>,
    /// The exact names of the types for which it points to another assembly.
    pub(super) forwarded: BTreeSet<String>,
    /// One gap for each assembly that could not be read.
    pub(super) unread: Vec<Gap>,
}

pub(super) struct Type {
    pub(super) item: Item,
    /// Its name with its namespace and type parameters.
    pub(super) title: String,
    /// The name of the outermost type that it is nested in, or its own.
    pub(super) outermost: String,
    /// The exact names of its base class and interfaces, without type arguments.
    pub(super) bases: Vec<String>,
    pub(super) can_be_derived_from: bool,
    pub(super) members: BTreeMap<MemberKey, Item>,
}

impl Surface {
    /// Fails if none of the `assemblies` could be read, which must not pass for an empty API.
    pub(super) fn of(assemblies: Vec<metadata::Assembly>) -> Result<Self> {
        let mut surface = Self::default();
        let count = assemblies.len();
        for assembly in assemblies {
            if let Some(message) = assembly.error {
                surface.unread.push(Gap::UnreadableAssembly { file: assembly.file, message });
                continue;
            }
            for definition in &assembly.types {
                surface.types.insert(definition.full_name.exact.clone(), Type::of(definition));
            }
            surface.forwarded.extend(assembly.forwarded);
        }

        if surface.unread.len() == count {
            let problems = sentences(&surface.unread);
            return Err(
                Code::Unavailable.error(format!("{problems}. Delete that version's folder and restore it again"))
            );
        }
        Ok(surface)
    }

    /// Lists the type with the exact name `start`, and then those of this package that it derives from, nearest first.
    pub(super) fn with_ancestors<'a>(&'a self, start: &'a str) -> Vec<&'a Type> {
        let bases_of = |name: &&'a str| match self.types.get(*name) {
            Some(derived) => derived.bases.iter().map(String::as_str).collect(),
            None => Vec::new(),
        };
        // A limit is needed only where type arguments can grow, as in `A<T> : B<A<A<T>>>`. These names have none.
        lineage(start, usize::MAX, bases_of).into_iter().filter_map(|name| self.types.get(name)).collect()
    }
}

impl Type {
    fn of(definition: &metadata::Type) -> Self {
        let members = members_of(definition);
        // A class that has no public or protected constructor cannot be derived from outside its package.
        let has_constructor = members.keys().any(MemberKey::is_constructor);
        let name = &definition.full_name.shown;
        let namespace = &definition.namespace;
        Self {
            item: type_item(definition),
            title: if namespace.is_empty() { name.clone() } else { format!("{namespace}.{name}") },
            outermost: definition.outermost.clone(),
            bases: definition.bases.iter().map(|base| base.definition.clone()).collect(),
            can_be_derived_from: definition.kind == "interface" || (has_constructor && !definition.is_sealed()),
            members,
        }
    }
}

/// Describes the type itself, without its members.
fn type_item(definition: &metadata::Type) -> Item {
    let kind = definition.kind.as_str();
    let declaration = format!("{kind} {}", definition.full_name.shown);
    let mut item = Item { name: definition.name.clone(), declaration, ..Item::default() };

    item.set_aspect(Aspect::Kind, kind);
    item.guarantee_if(definition.has(Modifier::Public), Property::Public);
    // Only a class has a choice in these. A struct, for one, is always sealed, and an interface always abstract.
    if kind == "class" {
        item.require_if(definition.has(Modifier::Sealed), Property::Sealed);
        item.require_if(definition.has(Modifier::Abstract), Property::Abstract);
        item.require_if(definition.has(Modifier::Static), Property::Static);
    }
    item.set_obsolete(definition.obsolete);
    item.add_type_parameters(&definition.type_parameters);

    for base in &definition.bases {
        if IMPLIED_BASES.contains(&base.definition.as_str()) {
            continue;
        }
        item.guarantees.insert(Property::DerivedFrom { base: base.name.clone() });
        // An interface's base is a gain for its callers, and more work for those who implement it.
        if kind == "interface" {
            item.requirements.insert(Property::ImpliesInterface { base: base.name.clone() });
        }
    }
    item
}

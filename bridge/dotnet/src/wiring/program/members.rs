//! This file says what a type inherits and declares.

use rustc_hash::FxHashSet;
use symbridge_cache::syntax::{Kind, Modifiers, Visibility};
use symbridge_navigate::supertypes;

use super::declarations::{Declaration, Program, Site};
use super::types::{Origin, Type};
use crate::wiring::read::{Attribute, TypeName};

/// The limit on the length of a lineage, since code that does not compile can inherit without end.
const MAX_ANCESTORS: usize = 64;

/// An attribute, and where it is written.
#[derive(Clone, Copy)]
pub(crate) struct LocatedAttribute<'p> {
    pub(crate) attribute: &'p Attribute,
    pub(crate) site: Site,
}

impl LocatedAttribute<'_> {
    /// Whether it is called `name`, which is given without the suffix `Attribute`.
    pub(crate) fn is(&self, name: &str) -> bool {
        self.attribute.name == name
    }
}

impl Program {
    /// Lists the classes that can have instances, each with its first declaration.
    pub(crate) fn concrete_classes(&self) -> impl Iterator<Item = (Type, Declaration)> {
        self.types().filter(|(class, _)| self.is_concrete_class(class))
    }

    /// Whether it is a class of the source that is neither abstract nor static.
    pub(crate) fn is_concrete_class(&self, of: &Type) -> bool {
        let is_concrete = |&part: &Declaration| {
            let symbol = self.symbol(part);
            symbol.kind == Kind::Class && !symbol.modifiers.intersects(Modifiers::ABSTRACT | Modifiers::STATIC)
        };
        of.is_in_source() && self.parts(of).iter().all(is_concrete)
    }

    /// Lists `of` and all that it derives from or implements, nearest first, with type arguments passed on.
    pub(crate) fn lineage(&self, of: &Type) -> Vec<Type> {
        supertypes::lineage(of.clone(), MAX_ANCESTORS, |derived| self.direct_bases(derived))
    }

    fn direct_bases(&self, of: &Type) -> Vec<Type> {
        let Origin::Source(id) = of.origin else { return Vec::new() };
        let definition = &self.definitions[id];
        let bases = definition.bases.get_or_init(|| self.written_bases(&definition.parts));
        let type_parameters = &self.symbol(definition.parts[0]).type_parameters;
        bases.iter().map(|base| base.substitute(type_parameters, &of.arguments)).collect()
    }

    fn written_bases(&self, parts: &[Declaration]) -> Vec<Type> {
        let mut bases = Vec::new();
        for &part in parts {
            for written in &self.symbol(part).bases {
                bases.push(self.resolve(&TypeName::parse(written), self.site(part)));
            }
        }
        bases
    }

    /// Lists the members of all parts of a type, without the inherited ones.
    pub(crate) fn own_members(&self, of: &Type) -> impl Iterator<Item = Declaration> {
        self.parts(of).iter().flat_map(|&part| self.children(part))
    }

    /// Lists the members called `name` of the nearest type in the lineage that has any.
    pub(crate) fn members_named(&self, of: &Type, name: &str) -> Vec<Declaration> {
        for owner in self.lineage(of) {
            let named: Vec<Declaration> =
                self.parts(&owner).iter().flat_map(|&part| self.children_named(part, name)).collect();
            if !named.is_empty() {
                return named;
            }
        }
        Vec::new()
    }

    /// Lists the public instance methods of a class and its base classes, nearest first.
    pub(crate) fn public_methods(&self, of: &Type) -> Vec<Declaration> {
        let mut methods = Vec::new();
        for owner in self.lineage(of) {
            // The lineage has interfaces too, whose methods are not inherited.
            if self.parts(&owner).iter().any(|&part| self.symbol(part).kind != Kind::Class) {
                continue;
            }
            for member in self.own_members(&owner) {
                let symbol = self.symbol(member);
                if symbol.kind == Kind::Method
                    && symbol.visibility == Visibility::Public
                    && !symbol.has(Modifiers::STATIC)
                {
                    methods.push(member);
                }
            }
        }
        methods
    }

    /// The type of a field or property, or what a method returns.
    pub(crate) fn type_of_member(&self, member: Declaration) -> Option<Type> {
        let written = self.symbol(member).written_type.as_deref()?;
        Some(self.resolve(&TypeName::parse(written), self.site(member)))
    }

    /// Lists the attributes that are written on `declaration`.
    pub(crate) fn attributes(&self, declaration: Declaration) -> impl Iterator<Item = LocatedAttribute<'_>> {
        let file = declaration.file;
        let in_file = &self.facts(file).code.attributes;
        // The file's attributes are in order, so those in one `[…]` are found by its span.
        let position_of = |offset: u32| in_file.partition_point(|attribute| attribute.offset < offset);
        let lists = self.symbol(declaration).attributes.iter();
        let own = lists.flat_map(move |list| &in_file[position_of(list.start)..position_of(list.end)]);
        own.map(move |attribute| {
            let site = Site { file, offset: attribute.offset, line: attribute.line };
            LocatedAttribute { attribute, site }
        })
    }

    /// Lists the source's types that are reached from `root` through properties and bases, at every depth.
    ///
    /// Those in `seen` are neither listed nor followed, and the others are added to it.
    pub(crate) fn reachable_data_types(&self, root: &Type, seen: &mut FxHashSet<Origin>) -> Vec<Type> {
        let mut reached = vec![root.unbound()];
        let mut next = 0;
        while let Some(current) = reached.get(next) {
            let properties = self.own_members(current).filter(|&member| self.symbol(member).kind == Kind::Property);
            let mut neighbours: Vec<Type> = properties.filter_map(|property| self.type_of_member(property)).collect();
            neighbours.extend(self.lineage(current));

            // A property of the type `List<Line>` reaches `Line`.
            for named in neighbours.iter().flat_map(Type::flattened) {
                if named.is_in_source() && seen.insert(named.origin) {
                    reached.push(named.unbound());
                }
            }
            next += 1;
        }
        // The first is `root` itself.
        reached.split_off(1)
    }
}

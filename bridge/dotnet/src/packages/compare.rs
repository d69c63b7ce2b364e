//! Finds the differences between two surfaces, and sorts them by whether they can break code that uses the older.
//!
//! A surface is the public API of one version. A type or member in it has guarantees, which code may rely on, and
//! requirements, which code has to meet: see [`Item`].

use std::collections::{BTreeMap, BTreeSet};

use super::difference::{Aspect, Change, Detail, Difference, Property};
use super::item::Item;
use super::surface::{Surface, Type};

#[derive(Default)]
pub(super) struct Comparison {
    pub(super) breaking: Vec<Difference>,
    pub(super) additive: Vec<Difference>,
    /// The types that could not be compared, since they have moved to an assembly outside the package.
    pub(super) forwarded: Vec<String>,
}

pub(super) fn compare(old: &Surface, new: &Surface) -> Comparison {
    let mut comparison = Comparison::default();
    for (name, before) in &old.types {
        if let Some(after) = new.types.get(name) {
            let new_ancestry = new.with_ancestors(name);
            comparison.compare_type_declarations(before, after, &old.with_ancestors(name), &new_ancestry);
            comparison.compare_members(before, after, &new_ancestry);
        } else if new.forwarded.contains(name) {
            comparison.forwarded.push(before.title.clone());
        } else {
            comparison.add_removed_type(before, new_namesake(before, old, new));
        }
    }

    for (name, after) in &new.types {
        // A type that the old version forwarded to another assembly could be used already, so it is not new.
        if !old.types.contains_key(name) && !old.forwarded.contains(name) {
            let change = Change::Added { declaration: after.item.declaration.clone() };
            comparison.additive.push(difference(after, &after.item, change));
        }
    }
    comparison.additive.sort_by(|a, b| a.owner.cmp(&b.owner));
    comparison
}

/// The title of a type that is new and is declared just as `removed` was, but for its namespace.
fn new_namesake(removed: &Type, old: &Surface, new: &Surface) -> Option<String> {
    for (name, candidate) in &new.types {
        if !old.types.contains_key(name) && candidate.item.declaration == removed.item.declaration {
            return Some(candidate.title.clone());
        }
    }
    None
}

impl Comparison {
    fn add_removed_type(&mut self, removed: &Type, namesake: Option<String>) {
        let change = Change::Removed { declaration: removed.item.declaration.clone(), namesake };
        self.breaking.push(difference(removed, &removed.item, change));

        // Code that calls an extension method never names its class, so each is listed by itself.
        for member in removed.members.values() {
            if member.guarantees.contains(&Property::ExtensionMethod) {
                self.breaking.push(difference(removed, member, removal_of(member)));
            }
        }
    }

    /// Compares the modifiers, bases and type parameters of two versions of a type. An ancestry is a type followed by
    /// its bases.
    fn compare_type_declarations(
        &mut self,
        before: &Type,
        after: &Type,
        old_ancestry: &[&Type],
        new_ancestry: &[&Type],
    ) {
        let is_harmless = |property: &Property| match property {
            // The base has only moved up or down the hierarchy. If `A : IList` becomes `A : B` with `B : IList`, an `A`
            // is still an `IList`.
            Property::DerivedFrom { base } | Property::ImpliesInterface { base } => {
                let derived = Property::DerivedFrom { base: base.clone() };
                any_guarantees(old_ancestry, &derived) && any_guarantees(new_ancestry, &derived)
            }
            // Sealing takes nothing from code that could not derive from it.
            Property::Sealed => !before.can_be_derived_from,
            _ => false,
        };
        self.compare_items(before, &before.item, &after.item, is_harmless);
    }

    /// Compares the members that a type has kept, and reports those that were removed, replaced or added.
    fn compare_members(&mut self, before: &Type, after: &Type, new_ancestry: &[&Type]) {
        let is_harmless = |property: &Property| {
            // These matter only to derived types.
            matches!(property, Property::Overridable | Property::Abstract) && !before.can_be_derived_from
        };
        let mut removed: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
        for (key, member) in &before.members {
            // A member that has moved to a base type is still there for callers. Constructors are not inherited.
            let kept = if key.is_constructor() {
                after.members.get(key)
            } else {
                new_ancestry.iter().find_map(|owner| owner.members.get(key))
            };
            if let Some(kept) = kept {
                self.compare_items(before, member, kept, is_harmless);
            } else if !member.is_override {
                removed.entry(&member.name).or_default().push(member);
            }
        }

        // Overrides are left out of `removed` and `added`. One that comes or goes changes nothing for callers, who have
        // the base's member.
        let mut added = Vec::new();
        for (key, member) in &after.members {
            if !before.members.contains_key(key) && !member.is_override {
                added.push(member);
            }
        }

        for overloads in removed.into_values() {
            for member in &overloads {
                let change = match take_replacement(member, overloads.len(), &mut added) {
                    Some(replacement) => replacement_of(member, replacement),
                    None => removal_of(member),
                };
                self.breaking.push(difference(before, member, change));
            }
        }
        for member in added {
            self.add_new_member(before, after, member);
        }
    }

    fn add_new_member(&mut self, before: &Type, after: &Type, member: &Item) {
        let declaration = member.declaration.clone();
        if member.requirements.contains(&Property::Abstract) && before.can_be_derived_from {
            // The derived types that break cannot name the new member, so the name to search for is that of the type.
            self.breaking.push(difference(before, &before.item, Change::AddedAbstract { declaration }));
        } else {
            self.additive.push(difference(after, member, Change::Added { declaration }));
        }
    }

    /// Adds at most one difference: the breaking details if there are any, or else the additive ones. A property that
    /// `is_harmless` is ignored.
    fn compare_items(&mut self, owner: &Type, old: &Item, new: &Item, is_harmless: impl Fn(&Property) -> bool) {
        let only_in = |one: &BTreeSet<Property>, other: &BTreeSet<Property>| -> Vec<Property> {
            one.difference(other).filter(|property| !is_harmless(property)).cloned().collect()
        };

        let mut details = changed_aspects(old, new);
        details.extend(only_in(&old.guarantees, &new.guarantees).into_iter().map(lost));
        details.extend(only_in(&new.requirements, &old.requirements).into_iter().map(gained));
        if !details.is_empty() {
            let change = Change::Modified { declaration: old.declaration.clone(), details };
            self.breaking.push(difference(owner, old, change));
            return;
        }

        details.extend(only_in(&new.guarantees, &old.guarantees).into_iter().map(gained));
        details.extend(only_in(&old.requirements, &new.requirements).into_iter().map(lost));
        if new.is_obsolete && !old.is_obsolete {
            details.push(gained(Property::Obsolete));
        }
        if !details.is_empty() {
            let change = Change::Modified { declaration: new.declaration.clone(), details };
            self.additive.push(difference(owner, new, change));
        }
    }
}

fn any_guarantees(types: &[&Type], property: &Property) -> bool {
    types.iter().any(|owner| owner.item.guarantees.contains(property))
}

/// Takes from `added` the member that seems to stand in for `removed`, one of `removed_count` lost overloads.
fn take_replacement<'a>(removed: &Item, removed_count: usize, added: &mut Vec<&'a Item>) -> Option<&'a Item> {
    if let Some(index) = added.iter().position(|candidate| accepts_calls_of(candidate, removed)) {
        return Some(added.remove(index));
    }

    // Otherwise the pair is clear only if one member of this name went and one came.
    let added_count = added.iter().filter(|candidate| candidate.name == removed.name).count();
    if removed_count != 1 || added_count != 1 {
        return None;
    }
    let index = added.iter().position(|candidate| candidate.name == removed.name)?;
    Some(added.remove(index))
}

/// Whether `new` can be called with any arguments that `old` could.
fn accepts_calls_of(new: &Item, old: &Item) -> bool {
    new.name == old.name
        && new.parameter_types.starts_with(&old.parameter_types)
        && new.required_parameters <= old.required_parameters
}

fn replacement_of(old: &Item, new: &Item) -> Change {
    // This is for `M(int a)` that becomes `M(int a, int b = 0)`. With no more parameters than before, the two differ in
    // something else, as `M(int a)` and `M<T>(int a)` do, and calls may well break.
    let calls_still_compile = accepts_calls_of(new, old)
        && new.parameter_types.len() > old.parameter_types.len()
        && new.aspects.get(&Aspect::Type) == old.aspects.get(&Aspect::Type);
    Change::Replaced { old: old.declaration.clone(), new: new.declaration.clone(), calls_still_compile }
}

fn removal_of(member: &Item) -> Change {
    Change::Removed { declaration: member.declaration.clone(), namesake: None }
}

fn changed_aspects(old: &Item, new: &Item) -> Vec<Detail> {
    let mut details = Vec::new();
    for (&aspect, before) in &old.aspects {
        let Some(after) = new.aspects.get(&aspect) else { continue };
        if before.exact == after.exact {
            continue;
        }
        // Two types that differ only in their namespaces would look the same in short.
        details.push(if before.shown == after.shown {
            Detail::Changed { aspect, old: before.exact.clone(), new: after.exact.clone() }
        } else {
            Detail::Changed { aspect, old: before.shown.clone(), new: after.shown.clone() }
        });
    }
    details
}

fn gained(property: Property) -> Detail {
    Detail::Gained { property }
}

fn lost(property: Property) -> Detail {
    Detail::Lost { property }
}

/// A `change` within `owner`, which affects the code that names `item`.
fn difference(owner: &Type, item: &Item, change: Change) -> Difference {
    Difference {
        owner: owner.title.clone(),
        change,
        name_in_code: item.name.clone(),
        outermost_type: owner.outermost.clone(),
    }
}

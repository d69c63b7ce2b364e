//! Describes the members of a type as [`Item`]s.

use std::collections::BTreeMap;

use super::difference::{Aspect, Property};
use super::item::{Item, Value};
use super::metadata::{self, Member, MemberKind, Modifier, Parameter};

/// What tells a member from its overloads, and finds it again in another version.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MemberKey(String);

impl MemberKey {
    fn of(member: &Member, parameter_types: &[String]) -> Self {
        let name = &member.name;
        let types = parameter_types.join(", ");
        Self(match member.kind {
            MemberKind::Field | MemberKind::Event | MemberKind::Property => name.clone(),
            MemberKind::Indexer => format!("this[{types}]"),
            MemberKind::Constructor => format!(".ctor({types})"),
            // Two conversion operators may differ only in their result types.
            MemberKind::Operator => format!("{name}({types}) {}", member.r#type.exact),
            MemberKind::Method => format!("{name}`{}({types})", member.type_parameters.len()),
        })
    }

    pub(super) fn is_constructor(&self) -> bool {
        self.0.starts_with(".ctor")
    }
}

/// The members of `owner` that code outside its package can use.
pub(super) fn members_of(owner: &metadata::Type) -> BTreeMap<MemberKey, Item> {
    let mut members = BTreeMap::new();
    for member in &owner.members {
        if is_usable(owner, member) {
            let item = member_item(owner, member);
            members.insert(MemberKey::of(member, &item.parameter_types), item);
        }
    }
    members
}

fn is_usable(owner: &metadata::Type, member: &Member) -> bool {
    // A delegate's other members only repeat the signature of this one.
    if owner.kind == "delegate" {
        return member.name == "Invoke";
    }
    if member.has(Modifier::Implicit) {
        return false;
    }
    // Only a derived type can use a protected member.
    member.has(Modifier::Public) || !owner.is_sealed()
}

fn member_item(owner: &metadata::Type, member: &Member) -> Item {
    let name = match member.kind {
        // Code that uses these does not name them, but is likely to name their type.
        MemberKind::Constructor | MemberKind::Operator | MemberKind::Indexer => &owner.name,
        _ => &member.name,
    };
    let mut item = Item {
        name: name.clone(),
        declaration: declaration_of(owner, member),
        is_override: member.has(Modifier::Override),
        ..Item::default()
    };

    let scope = if member.has(Modifier::Static) { "static " } else { "" };
    item.set_aspect(Aspect::Kind, &format!("{scope}{}", member.kind.name()));
    item.aspects.insert(Aspect::Type, Value { exact: member.r#type.exact.clone(), shown: member.r#type.shown.clone() });
    if let Some(value) = &member.value {
        item.set_aspect(Aspect::Value, value);
    }

    add_modifiers(&mut item, owner, member);
    add_accessors(&mut item, owner, member);
    add_parameters(&mut item, &member.parameters);
    item.set_obsolete(member.obsolete);
    item.add_type_parameters(&member.type_parameters);
    item
}

fn add_modifiers(item: &mut Item, owner: &metadata::Type, member: &Member) {
    let is_virtual = member.has(Modifier::Virtual) || member.has(Modifier::Abstract) || member.has(Modifier::Override);
    let is_sealed = member.has(Modifier::Sealed) || owner.is_sealed();
    let is_fixed = member.has(Modifier::Readonly) || member.has(Modifier::Const);

    item.guarantee_if(member.has(Modifier::Public), Property::Public);
    item.guarantee_if(is_virtual && !is_sealed, Property::Overridable);
    item.guarantee_if(member.has(Modifier::Extension), Property::ExtensionMethod);
    item.guarantee_if(member.has(Modifier::Const), Property::Constant);
    item.guarantee_if(member.kind == MemberKind::Field && !is_fixed, Property::Writable);
    item.require_if(member.has(Modifier::Abstract), Property::Abstract);
    item.require_if(member.has(Modifier::Required), Property::Required);
}

/// Records whether a property can be read and written. A protected accessor counts only if the type can be derived
/// from.
fn add_accessors(item: &mut Item, owner: &metadata::Type, member: &Member) {
    if let Some(getter) = &member.getter {
        item.guarantee_if(getter.is_public || !owner.is_sealed(), Property::Readable);
    }
    if let Some(setter) = &member.setter {
        // Any public `set` or `init` allows `new Cart { Total = 1 }`, but only `set` allows `cart.Total = 1`.
        item.guarantee_if(setter.is_public, Property::SettableInInitializer);
        item.guarantee_if(!setter.is_init && (setter.is_public || !owner.is_sealed()), Property::Writable);
    }
}

fn add_parameters(item: &mut Item, parameters: &[Parameter]) {
    for (number, parameter) in (1..).zip(parameters) {
        // A call may pass any argument by its name.
        item.set_aspect(Aspect::ParameterName { number }, &parameter.name);
        if let Some(default) = &parameter.default {
            item.set_aspect(Aspect::ParameterDefault { number }, default);
        }

        if parameter.default.is_some() || parameter.is_params {
            item.guarantees.insert(Property::OptionalParameter { number });
        } else {
            item.required_parameters += 1;
        }

        let exact = &parameter.r#type.exact;
        item.parameter_types.push(match &parameter.passing {
            Some(passing) => format!("{passing} {exact}"),
            None => exact.clone(),
        });
    }
}

/// Writes a member much as C# does, without the modifiers that a difference names by itself.
fn declaration_of(owner: &metadata::Type, member: &Member) -> String {
    let name = &member.name;
    let result = &member.r#type.shown;
    let parameters = Vec::from_iter(member.parameters.iter().map(parameter_declaration)).join(", ");
    let signature = match member.kind {
        MemberKind::Field | MemberKind::Property => format!("{result} {name}"),
        MemberKind::Event => format!("event {result} {name}"),
        MemberKind::Indexer => format!("{result} this[{parameters}]"),
        MemberKind::Constructor => format!("{}({parameters})", owner.name),
        MemberKind::Operator | MemberKind::Method if member.type_parameters.is_empty() => {
            format!("{result} {name}({parameters})")
        }
        MemberKind::Operator | MemberKind::Method => {
            let generics =
                Vec::from_iter(member.type_parameters.iter().map(|parameter| parameter.name.as_str())).join(", ");
            format!("{result} {name}<{generics}>({parameters})")
        }
    };
    let access = if member.has(Modifier::Public) { "" } else { "protected " };
    let scope = if member.has(Modifier::Static) { "static " } else { "" };
    format!("{access}{scope}{signature}")
}

fn parameter_declaration(parameter: &Parameter) -> String {
    let mut text = format!("{} {}", parameter.r#type.shown, parameter.name);
    if let Some(passing) = &parameter.passing {
        text = format!("{passing} {text}");
    }
    if parameter.is_params {
        text = format!("params {text}");
    }
    if let Some(default) = &parameter.default {
        text = format!("{text} = {default}");
    }
    text
}

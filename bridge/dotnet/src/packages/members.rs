//! What code may rely on in the members of a type.

use std::collections::BTreeMap;

use super::facts;
use super::facts::{Member, MemberKind, Modifier, Parameter};
use super::surface::Item;

/// By what tells each from its overloads.
pub(super) fn members_of(owner: &facts::Type) -> BTreeMap<String, Item> {
    let mut members = BTreeMap::new();
    for member in &owner.members {
        if is_usable(owner, member) {
            let item = describe(owner, member);
            members.insert(key_of(member, &item), item);
        }
    }
    members
}

pub(super) fn is_sealed(owner: &facts::Type) -> bool {
    owner.modifiers.contains(&Modifier::Sealed) || owner.modifiers.contains(&Modifier::Static)
}

fn is_usable(owner: &facts::Type, member: &Member) -> bool {
    // A delegate's other members only repeat the signature of this one.
    if owner.kind == "delegate" {
        return member.name == "Invoke";
    }
    if member.modifiers.contains(&Modifier::Implicit) {
        return false;
    }
    member.modifiers.contains(&Modifier::Public) || !is_sealed(owner)
}

fn key_of(member: &Member, item: &Item) -> String {
    let name = &member.name;
    let types = item.parameters.0.join(", ");
    match member.kind {
        MemberKind::Field | MemberKind::Event | MemberKind::Property => name.clone(),
        MemberKind::Indexer => format!("this[{types}]"),
        MemberKind::Constructor => format!(".ctor({types})"),
        // Conversions differ by their results alone.
        MemberKind::Operator => format!("{name}({types}) {}", member.r#type.exact),
        MemberKind::Method => format!("{name}`{}({types})", member.type_parameters.len()),
    }
}

fn describe(owner: &facts::Type, member: &Member) -> Item {
    let has = |modifier| member.modifiers.contains(&modifier);
    let name = match member.kind {
        // Code that uses these does not name them, but is likely to name their type.
        MemberKind::Constructor | MemberKind::Operator | MemberKind::Indexer => &owner.name,
        _ => &member.name,
    };
    let mut item = Item {
        name: name.clone(),
        declaration: declaration_of(owner, member),
        is_abstract: has(Modifier::Abstract),
        is_override: has(Modifier::Override),
        ..Item::default()
    };

    let kind = word_for(member.kind);
    item.fact("its kind", &if has(Modifier::Static) { format!("static {kind}") } else { kind.to_owned() });
    item.facts.insert("its type".into(), (member.r#type.exact.clone(), member.r#type.shown.clone()));
    if let Some(value) = &member.value {
        item.fact("its value", value);
    }

    let is_virtual = has(Modifier::Virtual) || has(Modifier::Abstract) || has(Modifier::Override);
    item.grant("public", has(Modifier::Public));
    item.grant("overridable", is_virtual && !has(Modifier::Sealed) && !is_sealed(owner));
    item.grant("an extension method", has(Modifier::Extension));
    item.grant("constant", has(Modifier::Const));
    item.grant("writable", member.kind == MemberKind::Field && !has(Modifier::Readonly) && !has(Modifier::Const));
    item.demand("abstract", has(Modifier::Abstract));
    item.demand("required", has(Modifier::Required));

    if let Some(getter) = &member.getter {
        item.grant("readable", getter.is_public || !is_sealed(owner));
    }
    if let Some(setter) = &member.setter {
        item.grant("settable in an initializer", setter.is_public);
        item.grant("writable", !setter.is_init && (setter.is_public || !is_sealed(owner)));
    }

    note_parameters(&mut item, &member.parameters);
    item.note_obsolete(member.obsolete);
    item.note_type_parameters(&member.type_parameters);
    item
}

fn note_parameters(item: &mut Item, parameters: &[Parameter]) {
    for (number, parameter) in (1..).zip(parameters) {
        item.fact(format!("the name of parameter {number}"), &parameter.name);
        if let Some(default) = &parameter.default {
            item.fact(format!("the default of parameter {number}"), default);
        }

        let is_optional = parameter.default.is_some() || parameter.is_params;
        item.grant(&format!("callable without parameter {number}"), is_optional);
        if !is_optional {
            item.parameters.1 += 1;
        }

        let exact = &parameter.r#type.exact;
        item.parameters.0.push(match &parameter.passing {
            Some(passing) => format!("{passing} {exact}"),
            None => exact.clone(),
        });
    }
}

fn word_for(kind: MemberKind) -> &'static str {
    match kind {
        MemberKind::Field => "field",
        MemberKind::Event => "event",
        MemberKind::Property => "property",
        MemberKind::Indexer => "indexer",
        MemberKind::Constructor => "constructor",
        MemberKind::Operator => "operator",
        MemberKind::Method => "method",
    }
}

/// Close to how C# writes it, without the modifiers that a difference names by itself.
fn declaration_of(owner: &facts::Type, member: &Member) -> String {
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
            let generics = Vec::from_iter(member.type_parameters.iter().map(|it| it.name.as_str())).join(", ");
            format!("{result} {name}<{generics}>({parameters})")
        }
    };
    let access = if member.modifiers.contains(&Modifier::Public) { "" } else { "protected " };
    let scope = if member.modifiers.contains(&Modifier::Static) { "static " } else { "" };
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

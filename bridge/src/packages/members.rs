//! The public and protected members of a type. The flags are those of ECMA-335, II.23.1.

use std::collections::BTreeMap;

use dotscope::metadata::signatures::{
    SignatureMethod, SignatureParameter, parse_field_signature, parse_method_signature,
};
use dotscope::metadata::tables::{FieldRaw, MethodDefRaw, TypeDefRaw};

use super::metadata::{Assembly, Manner, row, run, without_arity};
use super::surface::Item;

const PUBLIC: u32 = 6;
const STATIC: u32 = 0x10;
const FINAL_OR_READONLY: u32 = 0x20;
const VIRTUAL_OR_CONST: u32 = 0x40;
const NEW_SLOT: u32 = 0x100;
const ABSTRACT: u32 = 0x400;
const SPECIAL_NAME: u32 = 0x800;
const OUT: u32 = 2;
const OPTIONAL: u32 = 0x10;

struct Owner<'a> {
    assembly: &'a Assembly,
    name: &'a str,
    generics: &'a [String],
    is_sealed: bool,
}

/// By what tells each from its overloads. A property or event is one member, made of its accessors.
pub(super) fn members_of(
    assembly: &Assembly,
    definition: &TypeDefRaw,
    generics: &[String],
    kind: &str,
    is_sealed: bool,
) -> BTreeMap<String, Item> {
    let owner = Owner { assembly, name: without_arity(assembly.string(definition.type_name)), generics, is_sealed };
    let next = row(&assembly.types, definition.rid + 1);
    let is_visible = |flags: u32, name: u32| {
        let name = assembly.string(name);
        (flags & 7 == PUBLIC || matches!(flags & 7, 4 | 5) && !is_sealed)
            && !name.contains('<')
            && name != "value__"
            && (kind != "delegate" || name == "Invoke")
    };
    let fields = run(&assembly.fields, definition.field_list, next.map(|it| it.field_list)).iter();
    let mut members: BTreeMap<_, _> =
        fields.filter(|it| is_visible(it.flags, it.name)).filter_map(|it| owner.field(it)).collect();
    for method in run(&assembly.methods, definition.method_list, next.map(|it| it.method_list)) {
        let Some((key, item)) = is_visible(method.flags, method.name).then(|| owner.method(method)).flatten() else {
            continue;
        };
        match members.get_mut(&key) {
            Some(known) => known.grants.extend(item.grants),
            None => drop(members.insert(key, item)),
        }
    }
    members
}

impl Owner<'_> {
    fn field(&self, field: &FieldRaw) -> Option<(String, Item)> {
        let (assembly, manner) = (self.assembly, Manner::Short(self.generics, &[]));
        let (name, signature) =
            (assembly.string(field.name), parse_field_signature(assembly.blob(field.signature)).ok()?);
        let shown = assembly.written(&signature.base, manner);
        let mut item = Item {
            name: name.into(),
            declaration: format!("{}{shown} {name}", modifiers(field.flags)),
            ..Item::default()
        };
        note_common(&mut item, field.flags, "field", (assembly.written(&signature.base, Manner::Exact), shown));
        item.grant("writable", field.flags & (FINAL_OR_READONLY | VIRTUAL_OR_CONST) == 0);
        item.grant("constant", field.flags & VIRTUAL_OR_CONST != 0);
        assembly.constant(field.token).into_iter().for_each(|value| item.fact("its value", &value));
        item.note_marks(assembly, field.token, manner);
        Some((name.into(), item))
    }

    fn method(&self, method: &MethodDefRaw) -> Option<(String, Item)> {
        let (assembly, flags, own) = (self.assembly, method.flags, self.assembly.generic_names(method.token));
        let (manner, full_name) = (Manner::Short(self.generics, &own), assembly.string(method.name));
        let mut signature = parse_method_signature(assembly.blob(method.signature)).ok()?;
        let accessor = full_name
            .split_once('_')
            .filter(|(role, _)| flags & SPECIAL_NAME != 0 && ["get", "set", "add", "remove"].contains(role));
        let (role, name) = accessor.unwrap_or(("", full_name));
        let is_init = signature
            .return_type
            .modifiers
            .iter()
            .any(|it| assembly.name_of(it.modifier_type, manner) == "IsExternalInit");
        let value = if matches!(role, "" | "get") { signature.return_type.clone() } else { signature.params.pop()? };
        let written =
            |manner| format!("{}{}", if value.by_ref { "ref " } else { "" }, assembly.written(&value.base, manner));
        let mut item = Item { name: name.into(), ..Item::default() };
        let listed = self.note_parameters(&mut item, method, &signature, manner);
        let (types, returns) = (item.parameters.0.join(", "), written(manner));
        let arguments = if own.is_empty() { String::new() } else { format!("<{}>", own.join(", ")) };
        let (kind, key, declaration) = match role {
            "" if name == ".ctor" => ("constructor", format!(".ctor({types})"), format!("{}({listed})", self.name)),
            // Conversions differ by their results alone.
            "" if name.starts_with("op_") => (
                "operator",
                format!("{name}({types}) {}", written(Manner::Exact)),
                format!("{returns} {name}({listed})"),
            ),
            "" => {
                ("method", format!("{name}`{}({types})", own.len()), format!("{returns} {name}{arguments}({listed})"))
            }
            "add" | "remove" => ("event", name.into(), format!("event {returns} {name}")),
            _ if types.is_empty() => ("property", name.into(), format!("{returns} {name}")),
            _ => ("indexer", format!("this[{types}]"), format!("{returns} this[{listed}]")),
        };
        if matches!(kind, "constructor" | "operator" | "indexer") {
            item.name = self.name.into();
        }
        item.declaration = format!("{}{declaration}", modifiers(flags));
        note_common(&mut item, flags, kind, (written(Manner::Exact), returns));
        item.is_abstract = flags & ABSTRACT != 0;
        item.is_override = flags & VIRTUAL_OR_CONST != 0 && flags & (NEW_SLOT | STATIC) == 0;
        item.demand("abstract", item.is_abstract);
        item.grant("overridable", flags & VIRTUAL_OR_CONST != 0 && flags & FINAL_OR_READONLY == 0 && !self.is_sealed);
        item.grant("an extension method", assembly.attribute(method.token, "Extension").is_some());
        item.grant("readable", role == "get");
        item.grant("settable in an initializer", role == "set" && flags & 7 == PUBLIC);
        item.grant("writable", role == "set" && !is_init);
        item.note_marks(assembly, assembly.declared_by(method.token), manner);
        Some((key, item))
    }

    /// Returns them as C# writes them.
    fn note_parameters(
        &self,
        item: &mut Item,
        method: &MethodDefRaw,
        signature: &SignatureMethod,
        manner: Manner<'_>,
    ) -> String {
        let assembly = self.assembly;
        let rows = run(
            &assembly.parameters,
            method.param_list,
            row(&assembly.methods, method.rid + 1).map(|it| it.param_list),
        );
        let mut shown = Vec::new();
        for (number, SignatureParameter { by_ref, base, .. }) in (1..).zip(&signature.params) {
            let described = rows.iter().find(|it| it.sequence == number);
            let has = |attribute: &str| described.is_some_and(|it| assembly.attribute(it.token, attribute).is_some());
            let (name, flags) = described.map_or(("", 0), |it| (assembly.string(it.name), it.flags));
            let passing = match by_ref {
                true if flags & OUT != 0 => "out ",
                true if has("IsReadOnly") => "in ",
                true => "ref ",
                false if has("ParamArray") || has("ParamCollection") => "params ",
                false => "",
            };
            let default = (flags & OPTIONAL != 0)
                .then(|| described.and_then(|it| assembly.constant(it.token)).unwrap_or("default".into()));
            item.fact(format!("the name of parameter {number}"), name);
            default.iter().for_each(|it| item.fact(format!("the default of parameter {number}"), it));
            item.grant(&format!("callable without parameter {number}"), default.is_some() || passing == "params ");
            item.parameters.0.push(format!(
                "{}{}",
                if *by_ref { passing } else { "" },
                assembly.written(base, Manner::Exact)
            ));
            item.parameters.1 += usize::from(default.is_none() && passing != "params ");
            shown.push(format!(
                "{passing}{} {name}{}",
                assembly.written(base, manner),
                default.map(|it| format!(" = {it}")).unwrap_or_default()
            ));
        }
        shown.join(", ")
    }
}

fn note_common(item: &mut Item, flags: u32, kind: &str, written_type: (String, String)) {
    item.fact("its kind", &format!("{}{kind}", if flags & STATIC != 0 { "static " } else { "" }));
    item.facts.insert("its type".into(), written_type);
    item.grant("public", flags & 7 == PUBLIC);
}

fn modifiers(flags: u32) -> String {
    [(flags & 7 != PUBLIC, "protected "), (flags & STATIC != 0, "static ")]
        .into_iter()
        .filter(|it| it.0)
        .map(|it| it.1)
        .collect()
}

//! Compares small APIs that are written as the C# program would print them.

use serde_json::{Value, json};

use super::compare::compare;
use super::difference::{Aspect, Change, Detail, Difference, Property};
use super::surface::Surface;

#[track_caller]
fn check(old: &[Value], new: &[Value], breaking: &[Change], additive: &[Change]) {
    let comparison = compare(&surface(old), &surface(new));
    assert_eq!(changes(comparison.breaking), breaking);
    assert_eq!(changes(comparison.additive), additive);
}

fn changes(differences: Vec<Difference>) -> Vec<Change> {
    differences.into_iter().map(|difference| difference.change).collect()
}

fn surface(types: &[Value]) -> Surface {
    let assemblies = json!([{ "file": "Shop.dll", "types": types, "forwarded": [] }]);
    Surface::of(serde_json::from_value(assemblies).unwrap()).unwrap()
}

fn type_name(exact: &str) -> Value {
    json!({ "exact": exact, "shown": exact.rsplit('.').next() })
}

fn class(exact: &str, members: &[Value]) -> Value {
    let (namespace, name) = exact.rsplit_once('.').unwrap();
    json!({
        "name": name, "full_name": type_name(exact), "namespace": namespace, "outermost": name, "kind": "class",
        "modifiers": ["public"], "type_parameters": [], "bases": [], "members": members,
    })
}

fn method(name: &str, parameters: &[Value]) -> Value {
    json!({
        "name": name, "kind": "method", "type": type_name("void"), "modifiers": ["public"],
        "type_parameters": [], "parameters": parameters,
    })
}

fn constructor() -> Value {
    with(method(".ctor", &[]), "kind", json!("constructor"))
}

fn int(name: &str) -> Value {
    json!({ "name": name, "type": type_name("int"), "is_params": false })
}

fn with(mut symbol: Value, key: &str, value: Value) -> Value {
    symbol[key] = value;
    symbol
}

fn modified(declaration: &str, detail: Detail) -> Change {
    Change::Modified { declaration: declaration.into(), details: vec![detail] }
}

#[test]
fn a_type_in_another_namespace_is_named_beside_the_removed_one() {
    let removed = Change::Removed { declaration: "class Cart".into(), namesake: Some("New.Cart".into()) };
    let added = Change::Added { declaration: "class Cart".into() };
    check(&[class("Old.Cart", &[])], &[class("New.Cart", &[])], &[removed], &[added]);
}

#[test]
fn a_new_optional_parameter_needs_only_a_rebuild() {
    let old = [class("S.Cart", &[method("Add", &[int("a")])])];
    for (default, new_declaration, calls_still_compile) in
        [(json!("0"), "void Add(int a, int b = 0)", true), (Value::Null, "void Add(int a, int b)", false)]
    {
        let new = [class("S.Cart", &[method("Add", &[int("a"), with(int("b"), "default", default)])])];
        let change =
            Change::Replaced { old: "void Add(int a)".into(), new: new_declaration.into(), calls_still_compile };
        check(&old, &new, &[change], &[]);
    }
}

#[test]
fn a_renamed_parameter_breaks_calls_that_name_it() {
    let detail = Detail::Changed { aspect: Aspect::ParameterName { number: 1 }, old: "a".into(), new: "b".into() };
    let old = [class("S.Cart", &[method("Add", &[int("a")])])];
    let new = [class("S.Cart", &[method("Add", &[int("b")])])];
    check(&old, &new, &[modified("void Add(int a)", detail)], &[]);
}

#[test]
fn a_renamed_type_parameter_changes_nothing() {
    let generic = |name: &str| {
        let parameters = json!([{ "name": name, "variance": "out", "constraints": [type_name("class")] }]);
        [with(class("S.Cart", &[]), "type_parameters", parameters)]
    };
    check(&generic("T"), &generic("TItem"), &[], &[]);
}

#[test]
fn a_member_may_move_to_a_base_class() {
    let cart = |members: &[Value]| {
        with(class("S.Cart", members), "bases", json!([{ "name": type_name("S.Bag"), "definition": "S.Bag" }]))
    };
    let add = [method("Add", &[])];
    let added = Change::Added { declaration: "void Add()".into() };
    check(&[class("S.Bag", &[]), cart(&add)], &[class("S.Bag", &add), cart(&[])], &[], &[added]);
}

#[test]
fn sealing_breaks_only_a_class_that_could_be_derived_from() {
    let sealed = |members: &[Value]| [with(class("S.Cart", members), "modifiers", json!(["public", "sealed"]))];
    check(&[class("S.Cart", &[])], &sealed(&[]), &[], &[]);

    let change = modified("class Cart", Detail::Gained { property: Property::Sealed });
    check(&[class("S.Cart", &[constructor()])], &sealed(&[constructor()]), &[change], &[]);
}

#[test]
fn a_new_abstract_member_breaks_derived_types() {
    let total = with(method("Total", &[]), "modifiers", json!(["public", "abstract"]));
    let change = Change::AddedAbstract { declaration: "void Total()".into() };
    check(&[class("S.Cart", &[constructor()])], &[class("S.Cart", &[constructor(), total])], &[change], &[]);
}

#[test]
fn an_obsolete_type_breaks_code_only_if_its_use_is_an_error() {
    let old = [class("S.Cart", &[])];
    let obsolete = |level: &str| [with(class("S.Cart", &[]), "obsolete", json!(level))];
    let gained = |property| [modified("class Cart", Detail::Gained { property })];
    check(&old, &obsolete("warning"), &[], &gained(Property::Obsolete));
    check(&old, &obsolete("error"), &gained(Property::ObsoleteAsError), &[]);
}

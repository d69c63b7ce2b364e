//! Looks for dead code in small projects.

use serde_json::json;
use symbridge_cache::languages::rules::review::HiddenUse;
use symbridge_fixture::Fixture;
use symbridge_graph::all_graphs;

use super::*;

/// Checks a line for each unused declaration, with its reason to stay or the dead code that uses it.
#[track_caller]
fn check(fixture: &str, expected: &[&str]) {
    let fixture = Fixture::new(fixture);
    let query = fixture.query();
    let mut lines = Vec::new();
    for graph in all_graphs(&query).unwrap().0 {
        for found in unused(&query, &graph, &Default::default()).unwrap() {
            let status = match (found.keep_reason, found.dead_user) {
                (Some(KeepReason::Uncertain(reason)), _) => format!("{reason:?}"),
                (Some(reason), _) => format!("{reason:?}"),
                (None, Some(user)) => format!("dead with {}", graph.title(user)),
                (None, None) => "dead".to_owned(),
            };
            lines.push(format!("{}: {status}", graph.title(found.node)));
        }
    }
    assert_eq!(lines, expected);
}

#[test]
fn code_that_only_dead_code_uses_is_dead_too() {
    check(
        "
//- main.rs
fn main() { used() }
fn used() {}
fn unused() { helper() }
fn helper() {}
fn recursive() { recursive() }
",
        &["unused: dead", "helper: dead with unused", "recursive: dead"],
    );
}

#[test]
fn a_dead_type_stands_for_its_members() {
    check("//- A.cs\nclass P { static void Main() {} }\nclass A { void F() {} }\n", &["A: dead"]);
}

#[test]
fn a_doubt_keeps_all_that_the_declaration_uses() {
    check(
        r#"
//- P.cs
class P {
    static void Main() { Call("ByName"); }
    static void Call(string name) {}
    static void ByName() { Helper(); }
    static void Helper() {}
    static void InMarkup() {}
}
//- view.xaml
<Button Click="InMarkup"/>
"#,
        &["P/ByName: NameInString", "P/InMarkup: NameInMarkup"],
    );
}

#[test]
fn public_api_and_test_code_are_told_apart_by_whole_words() {
    check(
        "
//- latest/a.rs
pub fn open() {}
fn closed() {}
//- tests/b.rs
fn helper() {}
",
        &["open: Public", "closed: dead", "helper: Test"],
    );
}

#[test]
fn a_language_can_have_a_hidden_use_of_its_own() {
    check("//- a.c\nstatic void f(void) {}\n", &["f: Language(MacroOrLinker)"]);
    check("//- a.go\npackage a\nconst (\n\tfirst = iota\n)\nfunc f() {}\n", &["first: Initializer", "f: dead"]);
}

#[test]
fn a_class_that_is_wired_under_a_name_with_identity_is_no_entity() {
    check(
        "
//- P.cs
class P { static void Main() { services.AddScoped<IdentityService>(); new Db(); } }
class IdentityService { int unread; }
class Db : DbContext { public DbSet<Order> Orders { get; set; } }
class Order { int stored; }
",
        &["IdentityService/unread: dead", "Order/stored: EntityMapping"],
    );
}

#[test]
fn only_a_hook_for_a_member_may_be_called_by_a_serializer() {
    check(
        "//- P.cs\nclass P { static void Main() {} bool ShouldSerializeTotal() => true; bool Specified() => true; }\n",
        &["P/ShouldSerializeTotal: SerializerHook", "P/Specified: dead"],
    );
}

#[test]
fn internals_that_a_foreign_assembly_sees_are_kept() {
    let project = |friend: &str| {
        format!(
            r#"
//- Shop.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><InternalsVisibleTo Include="{friend}"/></ItemGroup></Project>
//- Cart.cs
class Cart {{ }}
"#
        )
    };
    check(&project("Elsewhere"), &["Cart: FriendAssembly"]);
    check(&project("DynamicProxyGenAssembly2"), &["Cart: dead"]);
}

#[test]
fn a_reason_serializes_as_its_kind_and_one_word() {
    let by_language = KeepReason::Uncertain(PossibleUse::Language(HiddenUse::MacroOrLinker));
    assert_eq!(json!(by_language), json!({"kind": "uncertain", "reason": "macro_or_linker"}));
    assert_eq!(json!(KeepReason::Public), json!({"kind": "public"}));
}

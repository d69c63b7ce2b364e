//! Tests which declarations a name is linked to.

use symbridge_fixture::Fixture;

use super::{graph_of, node, titles};
use crate::model::UseKind;
use crate::sets::sort_and_dedup;

/// Checks the targets of the uses of this `kind` that `user` makes.
#[track_caller]
fn check_kind(fixture: &str, user: &str, kind: UseKind, expected: &[&str]) {
    let graph = graph_of(&Fixture::new(fixture));
    let uses = graph.links.uses[node(&graph, user)].iter().filter(|link| link.kind == kind);
    let mut targets = uses.flat_map(|link| graph.links.targets(link).into_owned()).collect();
    sort_and_dedup(&mut targets);
    assert_eq!(titles(&graph, targets), expected);
}

/// Checks all that the names in the code of `user` can mean.
#[track_caller]
fn check(fixture: &str, user: &str, expected: &[&str]) {
    check_kind(fixture, user, UseKind::Named, expected);
}

#[test]
fn a_bare_name_means_a_member_of_a_related_type() {
    let fixture = "//- a.cs
class Base { public void Run() { } }
class Job : Base { void Go() => Run(); }
class Other { public void Run() { } }";
    check(fixture, "Job/Go", &["Base/Run"]);
}

#[test]
fn a_member_of_an_unknown_receiver_can_be_that_of_any_type_unless_it_is_private() {
    let fixture = "//- a.cs
class A { public void Run() { } }
class B { public void Run() { } }
class C { void Run() { } }
class User { void Go(dynamic task) => task.Run(); }";
    check(fixture, "User/Go", &["A/Run", "B/Run"]);
}

#[test]
fn the_number_of_arguments_rules_methods_out() {
    let fixture = "//- a.cs
class None { public void Run() { } }
class Optional { public void Run(int a, int b = 1) { } }
class Many { public void Run(params int[] all) { } }
class User { void Go(dynamic task) => task.Run(1); }";
    check(fixture, "User/Go", &["Optional/Run", "Many/Run"]);
}

#[test]
fn a_types_name_before_the_dot_picks_its_members() {
    let fixture = "//- a.cs
class A { public static void Parse() { } }
class B { public static void Parse() { } }
class User { void Own() => A.Parse(); void Library() => Guid.Parse(); }";
    check(fixture, "User/Own", &["A", "A/Parse"]);
    check(fixture, "User/Library", &[]);
}

#[test]
fn an_alias_means_its_type_and_that_types_arguments() {
    let fixture = "//- a.cs
using Orders = System.Collections.Generic.List<Order>;
class Order { }
class User { void Go(Orders all) { } }";
    check(fixture, "User/Go", &["Order"]);
}

#[test]
fn a_static_import_lets_members_go_without_a_receiver() {
    let types = "class Maths { public static void Round() { } }\nclass User { void Go() => Round(); }";
    check(&format!("//- a.cs\n{types}"), "User/Go", &[]);
    check(&format!("//- a.cs\nusing static Maths;\n{types}"), "User/Go", &["Maths/Round"]);
}

#[test]
fn a_project_names_only_what_it_references() {
    let fixture = r#"//- App/App.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><ProjectReference Include="../Core/Core.csproj" /></ItemGroup></Project>
//- App/User.cs
class User { void Go(dynamic task) => task.Run(); }
//- Core/Core.csproj
<Project Sdk="Microsoft.NET.Sdk" />
//- Core/Seen.cs
public class Seen { public void Run() { } }
//- Other/Other.csproj
<Project Sdk="Microsoft.NET.Sdk" />
//- Other/Unseen.cs
public class Unseen { public void Run() { } }"#;
    check(fixture, "User/Go", &["Seen/Run"]);
}

#[test]
fn a_python_function_of_another_file_has_to_be_imported() {
    let library = "//- tools.py\ndef load(): pass\ndef save(): pass\n";
    check(&format!("{library}//- app.py\nfrom tools import load\ndef go(): load(); save()"), "go", &["load"]);
    check(&format!("{library}//- app.py\nfrom tools import *\ndef go(): load(); save()"), "go", &["load", "save"]);
    check(&format!("{library}//- app.py\nfrom tools import save as keep\ndef go(): keep()"), "go", &["save"]);
}

#[test]
fn an_import_loads_a_script() {
    check_kind("//- tools.py\nsize = 1\n//- app.py\nimport tools", "app.py", UseKind::Imported, &["tools.py"]);
}

#[test]
fn a_default_export_goes_by_the_name_that_its_importer_gives() {
    let library = "//- cart.ts\nexport default function total() {}\n";
    for import in ["import sum from './cart';", "import { default as sum } from './cart';"] {
        check(&format!("{library}//- app.ts\n{import}\nfunction go() {{ sum(); }}"), "go", &["total"]);
    }
}

#[test]
fn importing_a_module_under_one_name_does_not_import_its_names() {
    let library = "//- cart.ts\nexport function total() {}\n";
    check(&format!("{library}//- app.ts\nimport * as cart from './cart';\nfunction go() {{ total(); }}"), "go", &[]);
}

#[test]
fn a_bare_name_in_go_stays_in_its_folder() {
    let fixture = "//- a/one.go
package a
import \"fmt\"
func start() { near(); far() }
//- a/two.go
package a
func near() {}
//- b/three.go
package b
func far() {}";
    check(fixture, "start", &["near"]);
}

#[test]
fn kotlin_and_java_use_each_others_declarations() {
    check("//- Cart.java\nclass Cart {}\n//- app.kt\nfun go() { Cart() }\n", "go", &["Cart"]);
}

#[test]
fn a_name_counts_in_a_short_string_but_not_in_a_sentence_or_a_comment() {
    let fixture = r#"//- a.cs
class A { void First() { } void Second() { } void Third() { } }
class User { void Go() { Call("First"); Call("the Second one"); /* Third */ } }"#;
    check_kind(fixture, "User/Go", UseKind::InString, &["A/First"]);
    check(fixture, "User/Go", &[]);
}

#[test]
fn a_serializer_may_use_any_public_data() {
    let fixture = "//- a.cs
class Order { public int Id { get; set; } int hidden; }
class User { void Go(object value) => JsonSerializer.Serialize(value); }";
    check_kind(fixture, "User/Go", UseKind::Reflected, &["Order/Id"]);
}

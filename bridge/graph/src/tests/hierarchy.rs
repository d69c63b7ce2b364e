//! Tests which types are related, by the names in their base lists.

use symbridge_fixture::Fixture;

use super::{graph_of, node, titles};
use crate::model::TypeRelation::{self, Ancestors, Descendants, Family, ProperAncestors};

/// Checks the types that have this `relation` to the one with this `title`.
#[track_caller]
fn check(fixture: &str, title: &str, relation: TypeRelation, expected: &[&str]) {
    let graph = graph_of(&Fixture::new(fixture));
    let related = graph.hierarchy.list(relation, node(&graph, title));
    assert_eq!(titles(&graph, related.into_owned()), expected);
}

#[test]
fn a_family_has_the_other_bases_of_derived_types_but_no_siblings() {
    let fixture =
        "//- a.cs\nclass Stream { } interface IClose { } class File : Stream, IClose { } class Pipe : Stream { }";
    check(fixture, "File", ProperAncestors, &["Stream", "IClose"]);
    check(fixture, "Stream", Descendants, &["Stream", "File", "Pipe"]);
    check(fixture, "IClose", Family, &["Stream", "IClose", "File"]);
    check(fixture, "Pipe", Family, &["Stream", "Pipe"]);
}

#[test]
fn all_parts_of_a_type_have_the_bases_of_each() {
    let fixture = "//- a.cs\npartial class Job { }\n//- b.cs\nclass Base { } partial class Job : Base { }";
    check(fixture, "Job", ProperAncestors, &["Base"]);
}

#[test]
fn a_rust_type_has_the_traits_of_its_blocks() {
    check("//- a.rs\nstruct Job;\ntrait Run {}\n//- b.rs\nimpl Run for Job {}", "Job", ProperAncestors, &["Run"]);
}

#[test]
fn the_number_of_type_arguments_picks_the_base() {
    let fixture = "//- a.cs
class One { } class Two { }
class Repo<T> : One { } class Repo<K, V> : Two { }
class Orders : Repo<int, string> { }";
    check(fixture, "One", Descendants, &["One", "Repo<T>"]);
}

#[test]
fn a_base_can_be_nested_in_a_generic_type() {
    let fixture = "//- a.cs\nclass Outer<T> { public class Inner { } } class Job : Outer<int>.Inner { }";
    check(fixture, "Job", ProperAncestors, &["Outer<T>/Inner"]);
}

#[test]
fn a_base_can_be_named_by_an_alias() {
    let fixture = "//- a.py\nclass Base: pass\n//- b.py\nfrom a import Base as Root\nclass Job(Root): pass";
    check(fixture, "Job", ProperAncestors, &["Base"]);
}

#[test]
fn types_that_inherit_in_a_circle_are_each_others_ancestors() {
    check("//- a.cs\nclass A : B { } class B : A { } class C : A { }", "C", Ancestors, &["A", "B", "C"]);
}

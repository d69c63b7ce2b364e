//! Tests which declarations are taken to run although no code names them.

use symbridge_fixture::Fixture;
use tokio_util::sync::CancellationToken;

use super::graph_of;
use crate::implicit::Implicit::{self, Attribute, Dynamic, Foreign, Initializer, Nameless, Protocol};
use crate::implicit::ImplicitUses;

/// Checks the name and the reason of every declaration that is used implicitly.
#[track_caller]
fn check(fixture: &str, expected: &[(&str, Implicit)]) {
    let graph = graph_of(&Fixture::new(fixture));
    let implicit_uses = ImplicitUses::new(&graph, &CancellationToken::new()).unwrap();
    let with_reason = |node| Some((graph.name(node), implicit_uses.reason(node)?));
    assert_eq!((0..graph.nodes.len()).filter_map(with_reason).collect::<Vec<_>>(), expected);
}

#[test]
fn constructors_and_initializers_run_with_their_type() {
    let fixture = "//- a.cs\nclass A { A() { } int size = Measure(); int unset; int Measure() => 1; }";
    check(fixture, &[("A", Nameless), ("size", Initializer)]);
}

#[test]
fn the_compiler_calls_members_for_loops_and_queries() {
    let fixture =
        "//- a.cs\nclass A { public bool MoveNext() => true; public A OrderBy(object key) => this; void Sort() { } }";
    check(fixture, &[("MoveNext", Protocol), ("OrderBy", Protocol)]);
}

#[test]
fn only_some_syntax_calls_an_extension_method() {
    let fixture = "//- a.cs
static class A {
    static void Deconstruct(this int n, out int a, out int b) { }
    static void Dispose(this int n) { }
    static void Select(this int n) { }
}";
    check(fixture, &[("Deconstruct", Protocol)]);
}

#[test]
fn an_attribute_counts_unless_it_is_known_to_be_inert() {
    check("//- a.cs\nclass A { [HttpGet] void Found() { } [Obsolete] void Old() { } }", &[("Found", Attribute)]);
}

#[test]
fn a_library_base_may_call_public_members_unless_it_is_known_to_be_inert() {
    let fixture = "//- a.cs
class Chat : Hub { public void Send() { } void Hidden() { } }
class Fault : Exception { public void Log() { } }";
    check(fixture, &[("Send", Foreign)]);
}

#[test]
fn an_override_is_for_a_library_only_if_the_project_does_not_declare_the_original() {
    let fixture = "//- a.cs
class Base : Exception { protected virtual void Own() { } }
class Fault : Base { protected override void Own() { } protected override void Library() { } }";
    check(fixture, &[("Library", Foreign)]);
}

#[test]
fn a_python_class_that_computes_names_may_call_any_of_its_methods() {
    let fixture = "//- a.py
class Visitor:
    def visit(self, kind): getattr(self, 'on_' + kind)()
class Plain:
    def __len__(self): getattr(self, 'size')()
    def other(self): pass";
    check(fixture, &[("visit", Dynamic), ("__len__", Protocol)]);
}

#[test]
fn a_rust_block_for_a_library_trait_is_called_by_the_library() {
    check("//- a.rs\nstruct A;\nimpl Display for A { fn fmt() {} }\nimpl A { fn own() {} }", &[("fmt", Foreign)]);
}

//! These tests ask each feature about a small project. There is no server, so they pin what the index alone answers.

use symbridge_cache::text::RelPath;
use symbridge_fixture::{Fixture, block_on};
use symbridge_servers::Relation;
use symbridge_workspace::Place;

use crate::find::{KindFilter, Match, find};
use crate::folders::{ListOptions, list_folder};
use crate::implementations::implementations;
use crate::info::name_on_line;
use crate::links::{Endpoint, Link};
use crate::name_path::{NamePath, print};
use crate::references::references;
use crate::resolve::{Resolution, Target, resolve};
use crate::search::Search;
use crate::suggestions::suggest;
use crate::traversal::traverse;

fn pattern(text: &str) -> NamePath {
    NamePath::parse(text).unwrap()
}

/// Shows each match as `file name/path`.
fn shown(fixture: &Fixture, matches: &[Match]) -> Vec<String> {
    let show = |found: &Match| {
        let path = found.view(&fixture.workspace, |outline, id| print(found.file.grammar, outline, id)).unwrap();
        format!("{} {path}", found.file.path)
    };
    matches.iter().map(show).collect()
}

fn target(fixture: &Fixture, name_path: &str) -> Target {
    match resolve(&fixture.query(), &pattern(name_path), &Place::everywhere()).unwrap() {
        Resolution::One(target) => target,
        _ => panic!("{name_path} is not one symbol"),
    }
}

/// Shows the name path of a symbol of the project, and the name of anything else.
fn shown_end(fixture: &Fixture, link: &Link) -> String {
    match &link.end {
        Endpoint::At(site) => Target::around(&fixture.query(), site).unwrap().name_path(),
        Endpoint::External(name) => name.clone(),
    }
}

#[track_caller]
fn check_find(files: &str, name_path: &str, expected: &[&str]) {
    let fixture = Fixture::new(files);
    let found = find(&fixture.query(), &pattern(name_path), &Place::everywhere(), &KindFilter::default()).unwrap();
    assert_eq!(shown(&fixture, &found.matches), expected);
}

#[test]
fn types_come_before_members_and_tests_come_last() {
    let files = "//- a/tests/a.py\nclass Cart: pass\n//- b.cs\nclass B { int Cart; }\n//- c/d/e.cs\nclass Cart {}";
    check_find(files, "Cart", &["c/d/e.cs Cart", "b.cs B/Cart", "a/tests/a.py Cart"]);
}

#[test]
fn a_path_may_begin_with_the_module_of_its_file() {
    let files = "//- src/text/lines.rs\nfn count() {}\n//- src/text/mod.rs\nfn count() {}";
    check_find(files, "crate::text::lines::count", &["src/text/lines.rs count"]);
    check_find(files, "text::count", &["src/text/mod.rs count"]);
    check_find("//- cart/add.go\npackage shop\nfunc Add() {}", "cart.Add", &["cart/add.go Add"]);
    check_find("//- Cart/A.cs\nclass A {}", "Cart.A", &[]);
}

#[test]
fn only_its_own_language_makes_a_file_stand_for_its_folder() {
    let files = "//- shop/lib.py\ndef count(): pass\n//- shop/__init__.py\ndef count(): pass";
    check_find(files, "shop.lib.count", &["shop/lib.py count"]);
    check_find(files, "shop.count", &["shop/__init__.py count"]);
}

#[test]
fn a_question_mark_is_part_of_a_name_before_it_is_a_wildcard() {
    check_find("//- a.rb\ndef valid?() end\ndef valid!() end", "valid?", &["a.rb valid?"]);
}

/// `expected` is how many declarations the one symbol has, or `None` if the path is ambiguous.
#[track_caller]
fn check_resolve(files: &str, name_path: &str, expected: Option<usize>) {
    let fixture = Fixture::new(files);
    let declarations = match resolve(&fixture.query(), &pattern(name_path), &Place::everywhere()).unwrap() {
        Resolution::One(target) => Some(target.declarations.len()),
        Resolution::None => Some(0),
        Resolution::Several(_) => None,
    };
    assert_eq!(declarations, expected);
}

#[test]
fn declarations_are_one_symbol_where_the_language_joins_them() {
    check_resolve("//- a.cs\npartial class A { A() {} }\n//- b.cs\npartial class A {}", "A", Some(2));
    check_resolve("//- a.h\nint f(int n);\n//- a.cpp\nint f(int n) { return n; }", "f", Some(2));
    check_resolve("//- a.ts\nclass A { get x() { return 1 } set x(n) {} }", "x", Some(2));
}

#[test]
fn overloads_and_functions_of_other_files_are_ambiguous() {
    check_resolve("//- a.cs\nclass A { void F() {} void F(int n) {} }", "F", None);
    check_resolve("//- a.py\ndef f(): pass\n//- b.py\ndef f(): pass", "f", None);
}

#[test]
fn a_slip_in_the_right_type_is_offered_before_the_name_in_another() {
    let fixture = Fixture::new("//- a.cs\nclass Cart { void AddItems() {} } class List { void AddItem() {} }");
    let suggested = |text| shown(&fixture, &suggest(&fixture.query(), &pattern(text), &Place::everywhere()).unwrap());
    assert_eq!(suggested("Cart/AddItem"), ["a.cs Cart/AddItems"]);
    assert_eq!(suggested("Basket/AddItem"), ["a.cs List/AddItem"]);
}

/// `expected` has the `file:line` of each place that may be a use.
#[track_caller]
fn check_references(files: &str, name_path: &str, expected: &[&str]) {
    let fixture = Fixture::new(files);
    let (found, coverage) = block_on(references(&fixture.query(), &target(&fixture, name_path))).unwrap();
    assert!(found.confirmed.is_empty() && coverage.is_partial());
    let places: Vec<String> =
        found.unverified.iter().map(|(site, _)| format!("{}:{}", site.file.path, site.line + 1)).collect();
    assert_eq!(places, expected);
}

#[test]
fn uses_are_followed_through_aliases() {
    let python = "//- a.py\nclass Cart: pass\n//- b.py\nfrom a import Cart as Basket\nBasket()\n# Basket";
    check_references(python, "Cart", &["b.py:1", "b.py:2"]);
    let csharp = "//- a.cs\nnamespace S; class Repo<T> {}\n//- b.cs\nusing R = S.Repo<int>;\nclass B : R {}";
    check_references(csharp, "Repo", &["b.cs:1", "b.cs:2"]);
    let script = "//- a.js\nfunction add() {}\n//- b.js\nconst { add: plus } = require('./a');\nplus();";
    check_references(script, "/add", &["b.js:1", "b.js:2"]);
}

#[test]
fn an_attribute_is_used_without_its_suffix() {
    check_references("//- a.cs\nclass AuditedAttribute {}\n[Audited] class B {}", "AuditedAttribute", &["a.cs:2"]);
}

#[test]
fn kotlin_may_use_java_but_python_may_not() {
    check_references("//- A.java\nclass Cart {}\n//- b.kt\nval c = Cart()\n//- c.py\nCart()", "Cart", &["b.kt:1"]);
}

/// `expected` has `from -> to` for each link, in the order of the traversal.
#[track_caller]
fn check_traversal(files: &str, name_path: &str, relation: Relation, expected: &[&str]) {
    let fixture = Fixture::new(files);
    let (steps, _) = block_on(traverse(&fixture.query(), &target(&fixture, name_path), &[relation], 5)).unwrap();
    let mut links = Vec::new();
    for step in &steps {
        for link in &step.links {
            let cycle = if link.is_cycle { " (cycle)" } else { "" };
            links.push(format!("{} -> {}{cycle}", step.from, shown_end(&fixture, link)));
        }
    }
    assert_eq!(links, expected);
}

#[test]
fn derived_types_are_told_apart_by_their_type_arguments() {
    let files = "//- a.cs\nclass Repo {} class Repo<T> {} class Repo<K, V> {}\n\
                 class A : Repo {} class B : Repo<int> {} class C : Repo<int, A> {} class D : B {}";
    check_traversal(files, "Repo", Relation::Subtypes, &["Repo -> A"]);
    check_traversal(files, "Repo<T>", Relation::Subtypes, &["Repo<T> -> B", "B -> D"]);
}

#[test]
fn bases_are_followed_until_they_leave_the_project_or_come_round() {
    let python = "//- a.py\nclass A(Generic[B], B): pass\nclass B(A): pass";
    check_traversal(python, "A", Relation::Supertypes, &["A -> B", "A -> Generic", "B -> A (cycle)"]);
    let rust = "//- a.rs\ntrait Show {}\nstruct Order;\nimpl Show for Order {}";
    check_traversal(rust, "Order", Relation::Supertypes, &["Order -> Show"]);
}

#[test]
fn callees_are_names_with_arguments_that_are_no_keywords() {
    let csharp = "//- a.cs\nclass A { void F() { if (x) G<int>(new B { }, new C[1]); /* H() */ } }";
    check_traversal(csharp, "F", Relation::Callees, &["A/F -> B", "A/F -> G"]);
    let ruby = "//- a.rb\ndef save() end\ndef run\n  total = 1\n  save\nend";
    check_traversal(ruby, "run", Relation::Callees, &["run -> save"]);
}

#[test]
fn unverified_callers_are_listed_but_not_followed() {
    check_traversal("//- a.py\ndef a(): pass\ndef b(): a()\ndef c(): b()", "a", Relation::Callers, &["a -> b"]);
}

#[track_caller]
fn check_implementations(files: &str, name_path: &str, expected: &[&str]) {
    let fixture = Fixture::new(files);
    let (links, _) = block_on(implementations(&fixture.query(), &target(&fixture, name_path))).unwrap();
    let ends: Vec<String> = links.iter().map(|link| shown_end(&fixture, link)).collect();
    assert_eq!(ends, expected);
}

#[test]
fn an_implementation_is_in_a_derived_type_and_has_as_many_parameters() {
    let files = "//- a.cs\ninterface I { void Run(int n); }\n\
                 class A : I { public void Run(int n) {} public void Run() {} } class B { public void Run(int n) {} }";
    check_implementations(files, "I/Run", &["A/Run[0]"]);
    check_implementations(files, "I", &["A"]);
}

#[test]
fn any_class_may_implement_a_protocol() {
    let files = "//- a.py\nclass P(Protocol):\n  def run(self): ...\nclass A:\n  def run(self): pass\ndef run(): pass";
    check_implementations(files, "P/run", &["A/run"]);
}

#[test]
fn a_name_on_a_line_is_chosen_by_column_or_by_what_the_line_declares() {
    let document = Fixture::new("//- a.py\ndef add(a):\n  return a + total\n# note").document("a.py");
    let name = |line, column| Some(name_on_line(&document, line, column, None).ok()?.of(document.source.text()));
    assert_eq!(name(1, None), Some("add"));
    assert_eq!(name(2, Some(19)), Some("total"));
    for line in [0, 2, 3, 9] {
        assert_eq!(name(line, None), None);
    }
}

#[test]
fn matches_that_share_a_line_make_one_hit() {
    let fixture = Fixture::new("//- a.txt\nab ab\nx\nab\n//- b.md\nab");
    let search = Search::new("ab", "*.txt", "", false).unwrap();
    let (files, _) = search.run(&fixture.query(), &Place::everywhere()).unwrap();
    let [file] = &files[..] else { panic!("one file should match") };
    let lines: Vec<(u32, u32)> = file.hits.iter().map(|hit| hit.lines).collect();
    assert_eq!((file.count, lines), (3, vec![(0, 0), (2, 2)]));
}

#[test]
fn a_folder_is_listed_in_order_and_a_missing_one_is_reported() {
    let fixture = Fixture::new("//- src/b/c.py\n//- src/a.py\n");
    let options = ListOptions { is_recursive: true, skips_ignored: true };
    let list = |folder| list_folder(&fixture.query(), &RelPath::parse(folder), options);
    assert_eq!(list("src").entries, ["src/a.py", "src/b/", "src/b/c.py"]);
    assert!(list("gone").unreadable.is_some());
}

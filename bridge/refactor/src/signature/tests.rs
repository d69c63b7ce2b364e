use symbridge_base::coverage::Coverage;
use symbridge_fixture::Fixture;
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_navigate::references::References;

use super::*;
use crate::test_support::{assert_changes, assert_objects, target};

/// Alters the function `f` of one file. Each place with that name stands for a reference that a server has confirmed.
fn altered(path: &str, text: &str, alteration: Alteration) -> Result<(Fixture, Draft)> {
    let fixture = Fixture::new(&format!("//- {path}\n{text}"));
    let query = fixture.query();
    let function = target(&fixture, path, "f");
    let change = checked_change(&function, alteration)?;
    let mut references = References::default();
    references.confirmed = occurrences(&query, "f", |_| true, &mut Coverage::syntax());
    let document = function.document();
    let namesakes = (0..document.outline.symbols.len()).filter(|&id| &*document.outline.symbols[id].name == "f");
    let uses = Uses {
        declarations: namesakes.map(|id| Site::of_symbol(document, id)).collect(),
        has_library_member: false,
        references,
        coverage: Coverage::complete(),
    };
    let mut draft = Draft::new(query.workspace.clone(), String::new());
    rewrite::write(&query, &mut draft, &function, &change, uses)?;
    Ok((fixture, draft))
}

#[track_caller]
fn check(path: &str, before: &str, alteration: Alteration, after: &str) {
    let (_fixture, draft) = altered(path, before, alteration).unwrap();
    assert_changes(draft, &format!("\n//- {path}\n{after}"));
}

#[track_caller]
fn check_objects(path: &str, text: &str, alteration: Alteration, obstacle: &str) {
    assert_objects(&altered(path, text, alteration).unwrap().1, obstacle);
}

fn add(position: Option<usize>) -> Alteration {
    let argument = Some("7".to_owned());
    Alteration::Add(NewParameter {
        name: "n".into(),
        written_type: "T".into(),
        argument,
        position,
        default_value: None,
    })
}

fn remove(name: &str) -> Alteration {
    Alteration::Remove(name.to_owned())
}

fn reorder(names: &str) -> Alteration {
    Alteration::Reorder(names.split(' ').map(str::to_owned).collect())
}

#[test]
fn a_required_parameter_goes_before_the_optional_ones_and_a_recursive_call_hands_it_on() {
    check(
        "a.ts",
        "function f(a: A, b = 1) { f(a); }\nf(f(1), 2);\n",
        add(None),
        "function f(a: A, n: T, b = 1) { f(a, n); }\nf(f(1, 7), 7, 2);\n",
    );
}

#[test]
fn a_list_of_one_item_a_line_keeps_that_form() {
    check("a.rs", "fn f(\n    a: A,\n) {}\n", add(None), "fn f(\n    a: A,\n    n: T,\n) {}\n");
    check("a.rs", "fn f(\n    a: A,\n    b: B,\n) {}\n", remove("a"), "fn f(\n    b: B,\n) {}\n");
}

#[test]
fn python_passes_by_keyword_what_it_no_longer_can_by_position() {
    check("a.py", "def f(a, b): pass\nf(1, b=2)\n", reorder("b a"), "def f(b, a): pass\nf(a=1, b=2)\n");
    check("a.py", "def f(a, *, b): pass\nf(1, b=2)\n", add(None), "def f(a, *, b, n: T): pass\nf(1, b=2, n=7)\n");
    check("a.py", "def f(a, *, b): pass\nf(1, b=2)\n", remove("b"), "def f(a): pass\nf(1)\n");
}

#[test]
fn no_call_is_concerned_by_the_order_of_keyword_only_parameters() {
    let fixture = Fixture::new("//- a.py\ndef f(a, b, *, c, d): pass\n");
    let function = target(&fixture, "a.py", "f");
    assert!(!checked_change(&function, reorder("a b d c")).unwrap().concerns_calls());
    assert!(checked_change(&function, reorder("b a c d")).unwrap().concerns_calls());
    assert!(checked_change(&function, remove("d")).unwrap().concerns_calls());
}

#[test]
fn go_splits_parameters_that_share_a_type() {
    check(
        "a.go",
        "package a\nfunc f(a, b int) {}\nvar _ = f(1, 2)\n",
        add(Some(2)),
        "package a\nfunc f(a int, n T, b int) {}\nvar _ = f(1, 7, 2)\n",
    );
}

#[test]
fn rust_wraps_a_function_that_is_passed_as_a_value_in_a_closure() {
    let passed = "fn f(a: A, b: B) {}\nfn g() { all.fold(f); }\n";
    check("a.rs", passed, add(None), "fn f(a: A, b: B, n: T) {}\nfn g() { all.fold(|a, b| f(a, b, 7)); }\n");
    check("a.rs", passed, remove("a"), "fn f(b: B) {}\nfn g() { all.fold(|_, b| f(b)); }\n");
    check("a.rs", passed, reorder("b a"), "fn f(b: B, a: A) {}\nfn g() { all.fold(|a, b| f(b, a)); }\n");
    check(
        "a.rs",
        "impl S { fn f(&self) {} }\nfn g() { all.any(S::f); }\n",
        add(None),
        "impl S { fn f(&self, n: T) {} }\nfn g() { all.any(|this| S::f(this, 7)); }\n",
    );
    check_objects("a.rs", "fn f((a, b): P) {}\nfn g() { all.map(f); }\n", add(None), "UsedAsValue");
    check_objects("a.rs", "fn f() {}\nfn g() { hooks.remove(f); }\n", add(None), "UsedAsValue");
    check_objects("a.rs", "fn f() {}\nconst G: fn() = f;\n", add(None), "UsedAsValue");
}

#[test]
fn a_removed_parameter_leaves_the_doc_comment() {
    check(
        "a.js",
        "/**\n * @param {A} a One,\n *   and more.\n * @param b Two.\n */\nfunction f(a, b) {}\n",
        remove("a"),
        "/**\n * @param b Two.\n */\nfunction f(b) {}\n",
    );
}

#[test]
fn what_could_change_the_programs_behaviour_is_in_the_way() {
    check_objects("a.js", "function f(a) {}\nf(next());\n", remove("a"), "DropsSideEffect");
    check_objects("a.js", "function f(a, b) {}\nf(x(), y());\n", reorder("b a"), "ReordersSideEffects");
    check_objects("a.js", "function f(a, b) {}\nf(...all);\n", reorder("b a"), "ArgumentsDoNotMatch");
    check_objects("a.js", "function f(a) {}\nall.map(f);\n", add(None), "UsedAsValue");
}

#[test]
fn a_request_that_does_not_fit_the_function_is_an_error() {
    let code = |alteration| altered("a.py", "def f(a, b=1): pass\n", alteration).err().unwrap().code;
    assert_eq!(code(remove("c")), Code::NotFound);
    assert_eq!(code(reorder("a")), Code::InvalidArgument);
    assert_eq!(code(reorder("b a")), Code::InvalidArgument);
    assert_eq!(code(add(Some(9))), Code::InvalidArgument);
}

#[test]
fn an_override_that_only_hands_its_arguments_on_needs_no_change() {
    let forwarder = "class B(A):\n  def f(self, *args, **kwargs): super().f(*args, **kwargs)\n";
    let before = format!("class A:\n  def f(self, a, b): pass\n{forwarder}");
    check("a.py", &before, reorder("b a"), &format!("class A:\n  def f(self, b, a): pass\n{forwarder}"));
    check_objects(
        "a.py",
        &before.replace("super().f(*args, **kwargs)", "print(args[0])"),
        reorder("b a"),
        "OtherParameters",
    );
    check_objects("a.py", &before.replace(".f(*args", ".f(*args[1:]"), reorder("b a"), "OtherParameters");
}

#[test]
fn an_override_without_annotations_gets_none() {
    check(
        "a.py",
        "class A:\n  def f(self) -> None: pass\nclass B(A):\n  def f(self): pass\n",
        add(None),
        "class A:\n  def f(self, n: T) -> None: pass\nclass B(A):\n  def f(self, n): pass\n",
    );
}

#[test]
fn a_partial_fixes_the_new_parameter_if_no_later_argument_can_reach_it() {
    check(
        "a.py",
        "def f(a, b=1): pass\ng = functools.partial(f, b=2)\n",
        add(None),
        "def f(a, n: T, b=1): pass\ng = functools.partial(f, b=2, n=7)\n",
    );
    check_objects("a.py", "def f(a, b=1): pass\ng = partial(f, 1)\n", add(None), "UsedAsValue");
    check_objects("a.py", "def f(a, b): pass\ng = partial(f, 1)\n", reorder("b a"), "UsedAsValue");
}

#[test]
fn typescript_passes_undefined_for_an_optional_parameter_that_is_no_longer_last() {
    check(
        "a.ts",
        "function f(a: A, b?: () => B, c = 1, d?: D) {}\nf(1);\n",
        reorder("b c a d"),
        "function f(b: (() => B) | undefined, c = 1, a: A, d?: D) {}\nf(undefined, undefined, 1);\n",
    );
}

#[test]
fn a_functions_written_type_changes_with_it() {
    check(
        "a.ts",
        "const f: (a: A) => B = (a) => g(a);\nf(1);\n",
        add(None),
        "const f: (a: A, n: T) => B = (a, n: T) => g(a);\nf(1, 7);\n",
    );
}

//! Compares small projects before and after a change.

use symbridge_fixture::Fixture;

use super::api::ApiChange::{self, Additive, Breaking};
use super::project_diff::{ProjectDiff, diff_project};
use crate::snapshots::{changes, current_state};

fn diff(before: &str, after: &str) -> ProjectDiff {
    let before = Fixture::new(before);
    let after = Fixture::new(after);
    let query = after.query();
    let files =
        changes(&query, &current_state(&before.query()).unwrap(), &current_state(&after.query()).unwrap()).unwrap();
    diff_project(&files, &after.workspace.dotnet_projects(), &query.cancelled).unwrap()
}

/// Checks a line for each changed declaration, and then one for each other change to a file.
#[track_caller]
fn check(before: &str, after: &str, expected: &[&str]) {
    let diff = diff(before, after);
    let mut lines = Vec::new();
    for change in &diff.symbols {
        let mut line = format!("{} {:?}", change.now.title(), change.kind);
        if change.is_moved {
            line += ", moved";
        }
        if let Some(successor) = &change.successor {
            line += &format!(", now {}", successor.title());
        }
        lines.push(line);
    }
    lines.extend(diff.files.iter().map(|(path, change)| format!("{path} {change:?}")));
    assert_eq!(lines, expected);
}

/// Checks what it does to the public API when the text of the file at `path` changes.
#[track_caller]
fn check_api(path: &str, before: &str, after: &str, expected: &[(&str, ApiChange)]) {
    let diff = diff(&format!("//- {path}\n{before}\n"), &format!("//- {path}\n{after}\n"));
    let mut found: Vec<_> = diff.symbols.iter().filter_map(|change| Some((change.now.title(), change.api?))).collect();
    found.extend(diff.exports.into_iter().map(|export| (export.name, export.api)));
    let found: Vec<_> = found.iter().map(|(name, api)| (name.as_str(), *api)).collect();
    assert_eq!(found, expected);
}

#[test]
fn layout_and_comments_are_no_change() {
    let before = "//- a.rs\nfn f(a: u8, b: u8) -> u8 { g(a, b) }\n";
    let after = "//- a.rs\n/// Adds.\nfn f(\n    a: u8,\n    b: u8,\n) -> u8 {\n    g(\n a, b, // Both.\n )\n}\n";
    check(before, after, &[]);
    assert_eq!(diff(before, after).cosmetic, 1);
}

#[test]
fn indentation_is_a_change_only_where_it_moves_a_line_to_another_block() {
    let before = "//- a.py\ndef f(x):\n  if x:\n    a()\n  b()\n";
    check(before, "//- a.py\ndef f(x):\n    if x:\n        a()\n    b()\n", &[]);
    check(before, "//- a.py\ndef f(x):\n  if x:\n    a()\n    b()\n", &["f Body"]);
}

#[test]
fn a_space_between_the_arguments_of_a_shell_command_is_a_change() {
    check("//- a.sh\nf() { rm -r ./a; }\n", "//- a.sh\nf() { rm -r . /a; }\n", &["f Body"]);
}

#[test]
fn a_directive_is_a_change() {
    let with = |symbol: &str| format!("//- A.cs\nclass A {{ void F() {{\n#if {symbol}\nG();\n#endif\n}} }}\n");
    check(&with("DEBUG"), &with("TRACE"), &["A/F Body"]);
}

#[test]
fn a_new_overload_leaves_the_others_unchanged() {
    check(
        "//- A.cs\nclass A { void F(int a) {} }\n",
        "//- A.cs\nclass A { void F(string a) {} void F(int a) {} }\n",
        &["A/F[0] Added"],
    );
}

#[test]
fn reordered_data_changes_its_type_and_reordered_methods_do_not() {
    check("//- A.cs\nenum A { X, Y }\n", "//- A.cs\nenum A { Y, X }\n", &["A Body"]);
    check("//- A.cs\nclass A { void F() {} void G() {} }\n", "//- A.cs\nclass A { void G() {} void F() {} }\n", &[]);
}

#[test]
fn a_moved_type_stands_for_its_unchanged_members() {
    check(
        "//- A.cs\nclass A { void F() {} int G() => 1; }\n",
        "//- B.cs\nclass A { void F() {} int G() => 2; }\n",
        &["A Place, moved", "A/G Body", "A.cs Deleted", "B.cs Added"],
    );
}

#[test]
fn a_renamed_function_names_its_successor() {
    check("//- a.py\ndef f(): return 1\n", "//- a.py\ndef g(): return 1\n", &["g Added", "f Removed, now g"]);
}

#[test]
fn changes_outside_declarations_are_told_of_the_file() {
    check("//- a.py\nimport os\n", "//- a.py\nimport re\n", &["a.py Imports"]);
    check("//- a.py\nprint(1)\n", "//- a.py\nprint(2)\n", &["a.py LooseCode"]);
}

#[test]
fn only_public_code_that_is_no_test_is_api() {
    let before = "public class A { public void F() {} void G() {} }";
    check_api("A.cs", before, "public class A { }", &[("A/F", Breaking)]);
    check_api("tests/A.cs", before, "public class A { }", &[]);
    check_api("latest/A.cs", before, "public class A { }", &[("A/F", Breaking)]);
}

#[test]
fn an_optional_parameter_breaks_only_compiled_callers() {
    check_api("a.py", "def f(a): pass", "def f(a, b=1): pass", &[("f", Additive)]);
    check_api("a.py", "def f(a): pass", "def f(a, b): pass", &[("f", Breaking)]);
    let class = |parameters: &str| format!("public class A {{ public void F({parameters}) {{}} }}");
    check_api("A.cs", &class("int a"), &class("int a, int b = 1"), &[("A/F", Breaking)]);
}

#[test]
fn a_new_member_of_an_interface_breaks_unless_it_has_a_body() {
    let interface = |member: &str| format!("public interface I {{ {member} }}");
    check_api("I.cs", &interface(""), &interface("int P { get; }"), &[("I/P", Breaking)]);
    check_api("I.cs", &interface(""), &interface("int F(int offset) { return offset; }"), &[("I/F", Additive)]);
    check_api("I.cs", &interface(""), &interface("Cart? Cart { get; }"), &[("I/Cart", Breaking)]);
    check_api("i.ts", "export interface I { }", "export interface I { a?: number }", &[("I/a", Additive)]);
}

#[test]
fn a_first_constructor_with_parameters_ends_the_default_one() {
    check_api("A.cs", "public class A { }", "public class A { A(int a) {} }", &[("A/A", Breaking)]);
}

#[test]
fn a_new_setter_is_additive_unless_it_is_private() {
    let class = |setter: &str| format!("public class A {{ public int P {{ get; {setter} }} }}");
    check_api("A.cs", &class(""), &class("set;"), &[("A/P", Additive)]);
    check_api("A.cs", &class(""), &class("private set;"), &[]);
}

#[test]
fn a_new_setter_breaks_the_types_that_implement_its_property() {
    let interface = |setter: &str| format!("public interface I {{ int P {{ get; {setter} }} }}");
    check_api("I.cs", &interface(""), &interface("set;"), &[("I/P", Breaking)]);
    let class = |setter: &str| format!("public abstract class A {{ public abstract int P {{ get; {setter} }} }}");
    check_api("A.cs", &class(""), &class("set;"), &[("A/P", Breaking)]);
}

#[test]
fn arrows_and_braces_in_the_type_of_an_interface_member_are_no_body() {
    for member in ["a: () => void;", "a(done: () => void): void;", "a: { b: number }"] {
        let diff =
            diff("//- i.ts\nexport interface I { }\n", &format!("//- i.ts\nexport interface I {{ {member} }}\n"));
        assert_eq!(diff.symbols[0].api, Some(Breaking), "{member}");
    }
}

#[test]
fn a_variable_called_set_is_no_accessor() {
    let interface = |member: &str| format!("public interface I {{ {member} }}");
    check_api("I.cs", &interface(""), &interface("int F(int set) { return set; }"), &[("I/F", Additive)]);
    check_api("I.cs", &interface(""), &interface("int P { get { var set = 1; return set; } }"), &[("I/P", Additive)]);
}

#[test]
fn becoming_non_exhaustive_breaks_unless_a_field_was_private() {
    check_api("a.rs", "pub enum E { A }", "#[non_exhaustive] pub enum E { A }", &[("E", Breaking)]);
    check_api("a.rs", "pub struct S { pub a: u8 }", "#[non_exhaustive] pub struct S { pub a: u8 }", &[("S", Breaking)]);
    check_api("a.rs", "pub struct S { a: u8 }", "#[non_exhaustive] pub struct S { a: u8 }", &[]);
}

#[test]
fn a_reexported_wildcard_is_named_whole_and_self_by_its_module() {
    check_api("a.rs", "mod b;\npub use b::*;", "mod b;", &[("pub use b::*", Breaking)]);
    check_api(
        "a.rs",
        "pub use b::{c::{self, X}, self, d::*};",
        "pub use b::c::X;",
        &[("b", Breaking), ("c", Breaking), ("d::*", Breaking)],
    );
    check_api("__init__.py", "from .b import *", "", &[("from .b import *", Breaking)]);
}

#[test]
fn a_new_variant_breaks_unless_the_enum_is_non_exhaustive() {
    check_api("a.rs", "pub enum E { A }", "pub enum E { A, B }", &[("E/B", Breaking)]);
    check_api(
        "a.rs",
        "#[non_exhaustive] pub enum E { A }",
        "#[non_exhaustive] pub enum E { A, B }",
        &[("E/B", Additive)],
    );
}

#[test]
fn a_lost_derive_or_reexport_breaks() {
    check_api("a.rs", "#[derive(Clone, Debug)] pub struct S;", "#[derive(Debug)] pub struct S;", &[("S", Breaking)]);
    check_api("a.rs", "pub use b::{X, Y};", "pub use b::{X, Z};", &[("Y", Breaking), ("Z", Additive)]);
}

#[test]
fn a_change_beyond_the_end_of_a_cut_signature_still_breaks() {
    let many: String = (0..40).map(|number| format!("int parameter{number}, ")).collect();
    let class = |last: &str| format!("public class A {{ public void F({many}{last} last) {{}} }}");
    check_api("A.cs", &class("int"), &class("string"), &[("A/F", Breaking)]);
}

#[test]
fn a_move_breaks_only_where_the_file_is_part_of_the_name() {
    let api_of_move = |from: &str, to: &str, text: &str| {
        diff(&format!("//- {from}\n{text}\n"), &format!("//- {to}\n{text}\n")).symbols[0].api
    };
    assert_eq!(api_of_move("A.cs", "lib/B.cs", "public class A { }"), None);
    assert_eq!(api_of_move("a.py", "b.py", "def f(): pass"), Some(Breaking));
}

#[test]
fn a_change_beyond_the_shown_part_of_a_long_header_counts() {
    let parameters: String = (0..60).map(|number| format!("int a{number}, ")).collect();
    let class = |end: &str| format!("public class A {{ public void F<T>({parameters}{end} {{ }} }}");
    check_api("A.cs", &class("int z)"), &class("int z) where T : class"), &[("A/F", Breaking)]);
    check_api("A.cs", &class("int z)"), &class("int renamed)"), &[("A/F", Breaking)]);
    check_api("A.cs", &class("int z)"), &class("\n    int z\n)"), &[]);

    let function = |end: &str| format!("export function f({}{end}) {{}}", parameters.replace("int ", "some_"));
    check_api("a.ts", &function("z"), &function("z, more = 0"), &[("f", Additive)]);
}

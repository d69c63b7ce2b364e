//! Measures small files.

use symbridge_fixture::Fixture;

use super::*;

fn measure_only_file(fixture: &str) -> FileMetrics {
    let fixture = Fixture::new(fixture);
    measure(&fixture.query(), &Place::everywhere(), false).unwrap().files.remove(0)
}

/// Checks the name path and the complexity of each function in the fixture's only file.
#[track_caller]
fn check(fixture: &str, expected: &[(&str, u32)]) {
    let file = measure_only_file(fixture);
    let found: Vec<(&str, u32)> =
        file.functions.iter().map(|function| (&*function.name_path, function.complexity)).collect();
    assert_eq!(found, expected);
}

#[test]
fn conditions_loops_and_short_circuits_each_add_one() {
    check(
        "
//- a.py
def plain(): return 1
def busy(a, b):
    for x in a:
        if x and b: return 1
",
        &[("plain", 1), ("busy", 4)],
    );
}

#[test]
fn the_default_arm_adds_nothing_but_an_arm_that_begins_like_it_does() {
    check(
        "
//- a.rs
fn size(n: u8) -> u8 { match n { 0 => 1, default_size if true => 2, _ => 3 } }
",
        &[("size", 3)],
    );
}

#[test]
fn an_arm_that_is_the_default_in_another_language_counts() {
    check("//- a.kt\nfun f(x: Boolean) = when (x) {\n  true -> 1\n  else -> 2\n}\n", &[("f", 2)]);
    check("//- a.sh\nrun() {\n  case $1 in\n    default) x;;\n  esac\n}\n", &[("run", 2)]);
}

#[test]
fn a_shell_case_counts_its_arms_and_not_itself() {
    check("//- a.sh\nrun() {\n  case $1 in\n    a) x;;\n    b) y;;\n    *) z;;\n  esac\n}\n", &[("run", 3)]);
}

#[test]
fn a_call_branches_only_where_the_language_says_so() {
    check("//- a.ex\ndefmodule A do\n  def f(x) do\n    if x, do: g(x)\n  end\nend\n", &[("A/f", 2)]);
}

#[test]
fn a_property_is_listed_only_if_it_branches() {
    check("//- A.cs\nclass A { int P => 1; int Q => P > 0 ? 1 : 2; }\n", &[("A/Q", 2)]);
}

#[test]
fn a_directive_is_code_and_a_comment_after_code_is_no_comment_line() {
    let file = measure_only_file("//- A.cs\n// About A.\n#if DEBUG\n\nclass A { } // Empty.\n#endif\n");
    assert_eq!((file.code_lines, file.comment_lines, file.blank_lines, file.types), (3, 1, 1, 1));
}

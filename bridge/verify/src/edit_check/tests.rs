//! These tests check edits with no server: by the grammar, and for the files that depend on them.

use symbridge_base::gap::Gap;
use symbridge_fixture::{Fixture, block_on};

use super::check_edit;
use super::dependents::find_dependents;
use crate::edited::Level;
use crate::test_support::{edited, replaced};
use crate::verdict::{Status, Verdict};

fn verdict_on(path: &str, before: &str, after: &str, level: Level) -> Verdict {
    let fixture = Fixture::new(&format!("//- {path}\n{before}"));
    block_on(check_edit(&fixture.query(), &[edited(path, before, after)], level, None)).unwrap()
}

/// Asserts the errors that an edit introduces, as `line: message`. With no compiler, an edit is never clean.
#[track_caller]
fn check_syntax(path: &str, before: &str, after: &str, expected: &[&str]) {
    let verdict = verdict_on(path, before, after, Level::Auto);
    let errors: Vec<String> =
        verdict.introduced.iter().map(|error| format!("{}: {}", error.line + 1, error.message)).collect();
    assert_eq!(errors, expected);
    assert_eq!(verdict.status(), if expected.is_empty() { Status::Unknown } else { Status::Broken });
}

/// Replaces `old` by `new` in the file at `path`, and asserts which files come first among the dependents,
/// because names lead to them.
#[track_caller]
fn check_dependents(fixture: &Fixture, path: &str, old: &str, new: &str, expected: &[&str]) {
    let dependents = find_dependents(&fixture.query(), &[replaced(fixture, path, old, new)]);
    let mut paths: Vec<&str> = dependents.paths.iter().take(expected.len()).map(|path| path.as_str()).collect();
    paths.sort_unstable();
    assert_eq!(paths, expected);
}

#[test]
fn a_syntax_error_breaks_an_edit_that_no_compiler_has_read() {
    let before = "class A\n{\n    int x;\n}\n";
    check_syntax("a.cs", before, &before.replace("x;", "x = ;"), &["3: the code cannot be parsed here"]);
    check_syntax("a.cs", before, &before.replace("x;", "y;"), &[]);
}

#[test]
fn wrong_indentation_is_a_syntax_error_where_it_has_meaning() {
    check_syntax("a.py", "if a:\n    b\n", "if a:\nb\n", &["2: an indented block is expected"]);
    check_syntax("a.py", "a = 1\n", "if f'{a}#b':\n    b\n", &[]);
    check_syntax("a.ts", "if (a)\n    b;\n", "if (a)\nb;\n", &[]);
}

#[test]
fn an_old_syntax_error_is_not_new_but_may_hide_one() {
    let before = "class A\n{\n    int x = ;\n}\n";
    let verdict = verdict_on("a.cs", before, &format!("using B;\n{before}"), Level::Auto);
    assert!(verdict.introduced.is_empty());
    assert!(matches!(verdict.gaps[..], [Gap::NoServerAnswer { .. }, Gap::EarlierSyntaxErrors { .. }]));
}

#[test]
fn what_is_not_checked_is_unknown() {
    let turned_off = verdict_on("a.py", "a\n", "(\n", Level::None);
    assert!(matches!(turned_off.gaps[..], [Gap::CheckTurnedOff]));
    assert_eq!(turned_off.status(), Status::Unknown);

    let prose = verdict_on("notes.txt", "a\n", "b\n", Level::Auto);
    assert!(matches!(prose.gaps[..], [Gap::NotSourceCode { .. }]));
    assert_eq!(Verdict::default().status(), Status::Unknown);
}

const CSHARP: &str = r#"
//- Shop.csproj
<Project Sdk="Microsoft.NET.Sdk"></Project>
//- Cart.cs
class Cart
{
    public int Total() { return 1; }
    public void Dispose() {}
}
class MarkAttribute {}
//- Caller.cs
class Caller { int Sum(dynamic cart) => cart.Total(); }
//- Heir.cs
class Heir : Cart {}
//- Maker.cs
class Maker { public static Cart Make() => new(); }
//- User.cs
class User { void Use() { using var made = Maker.Make(); } }
//- Marked.cs
[Mark] class Marked {}
"#;

#[test]
fn a_member_reaches_its_uses_and_the_types_that_derive_from_its_own() {
    check_dependents(&Fixture::new(CSHARP), "Cart.cs", "int Total", "long Total", &["Caller.cs", "Heir.cs"]);
}

#[test]
fn a_member_that_syntax_calls_reaches_all_code_that_gets_a_value_of_its_type() {
    check_dependents(
        &Fixture::new(CSHARP),
        "Cart.cs",
        "void Dispose",
        "int Dispose",
        &["Heir.cs", "Maker.cs", "User.cs"],
    );
}

#[test]
fn an_attribute_reaches_the_uses_of_its_short_name() {
    check_dependents(&Fixture::new(CSHARP), "Cart.cs", "class Mark", "abstract class Mark", &["Marked.cs"]);
}

#[test]
fn a_global_using_reaches_every_file() {
    let all = ["Caller.cs", "Heir.cs", "Maker.cs", "Marked.cs", "User.cs"];
    check_dependents(&Fixture::new(CSHARP), "Cart.cs", "class Cart", "global using A;\nclass Cart", &all);
}

#[test]
fn a_changed_surface_reaches_every_file_however_many_and_a_body_behind_a_stated_type_none() {
    let fillers: String = (0..400).map(|number| format!("//- Filler{number}.cs\n")).collect();
    let fixture = Fixture::new(&format!("{CSHARP}{fillers}"));
    let count = |old, new| find_dependents(&fixture.query(), &[replaced(&fixture, "Cart.cs", old, new)]).paths.len();
    assert_eq!(count("int Total", "long Total"), 405);
    assert_eq!(count("return 1", "return 2"), 0);
}

#[test]
fn an_inferred_type_and_an_alias_carry_a_change_further() {
    let fixture = Fixture::new(
        "
//- prices.py
def price(): return 1
//- inferred.py
from prices import price as cost
def total(): return cost()
//- stated.py
from prices import price
def count() -> int: return price()
//- uses_inferred.py
print(total())
//- uses_stated.py
print(count())
",
    );
    check_dependents(&fixture, "prices.py", "1", "'a'", &["inferred.py", "stated.py", "uses_inferred.py"]);
}

#[test]
fn a_default_export_reaches_its_importers_under_the_names_that_they_choose() {
    let fixture = Fixture::new(
        "
//- cart/index.ts
export default function make() { return 1; }
//- shop.ts
import build from './cart';
export const made = build();
//- page.ts
import { made } from './shop';
//- other.ts
export const cart = 1;
",
    );
    check_dependents(&fixture, "cart/index.ts", "1", "'a'", &["page.ts", "shop.ts"]);
}

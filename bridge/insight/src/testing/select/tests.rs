//! Chooses tests in small projects.

use symbridge_fixture::{Fixture, block_on};

use super::*;
use crate::diff::versions::Version;
use crate::testing::plan::{PlanNote, Runner};

const PYTHON: &str = "
//- shop.py
def vat(): return 1
def total(): return vat()
def name(): return 'shop'
def untested(): return 0
//- test_shop.py
from shop import name, total
def test_total(): total()
class TestShop:
    def test_name(self): name()
//- settings.ini
size = 1
//- docs/latest/guide.md
text
//- docs/tests/sample.md
text
";

const CSHARP: &str = r#"
//- Shop/Shop.csproj
<Project Sdk="Microsoft.NET.Sdk"></Project>
//- Shop/Cart.cs
namespace Shop;
public interface IPrice { int Get(); }
public class Price : IPrice { public int Get() => 1; }
public class Cart { public int Count() => 0; }
//- Tests/Tests.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
<PackageReference Include="Microsoft.NET.Test.Sdk"/><ProjectReference Include="../Shop/Shop.csproj"/>
</ItemGroup></Project>
//- Tests/Cases.cs
namespace Shop.Tests;
public abstract class Base { [Fact] public void Counts() { new Cart().Count(); } }
public class Outer { public class Derived : Base { } }
public class Prices { [Theory] public void Gets(int n) { IPrice price = new Price(); price.Get(); } }
"#;

/// A line for each suite's command, each chosen test and each note. The plan goes through JSON, as it does in use.
fn lines(fixture: &Fixture, basis: Basis) -> Vec<String> {
    let plan = block_on(select(&fixture.query(), Request::unlimited(basis, Overlay::default()))).unwrap();
    let plan: Plan = serde_json::from_str(&serde_json::to_string(&plan).unwrap()).unwrap();

    let mut lines = Vec::new();
    for suite in &plan.suites {
        if let Runner::Manual { command: Some(command) } = &suite.runner {
            lines.push(format!("$ {command}"));
        }
        for test in &suite.tests {
            lines.push([std::slice::from_ref(&test.id), &test.via].concat().join(" > "));
        }
    }
    for note in &plan.notes {
        lines.push(match note {
            PlanNote::NotNarrowed { reason, .. } => format!("not narrowed: {reason:?}"),
            PlanNote::Untested { name_paths } => format!("untested: {}", name_paths.join(", ")),
            PlanNote::Inert { files } => format!("inert: {}", files.join(", ")),
            other => format!("{other:?}"),
        });
    }
    lines
}

/// Checks the plan for replacing `old` with `new` in the file at `path`.
#[track_caller]
fn check(fixture: &str, path: &str, (old, new): (&str, &str), expected: &[&str]) {
    let fixture = Fixture::new(fixture);
    let index = &fixture.workspace.index;
    let file = RelPath::parse(path);
    let before = Version::on_disk(index, &file);
    assert!(fixture.text(path).contains(old));
    fixture.write(path, fixture.text(path).replace(old, new));
    let files = vec![FileVersions { before, after: Version::on_disk(index, &file), path: file }];
    assert_eq!(lines(&fixture, Basis::Changes { files, base: None }), expected);
}

/// Checks the plan for all tests.
#[track_caller]
fn check_all(fixture: &str, expected: &[&str]) {
    assert_eq!(lines(&Fixture::new(fixture), Basis::Everything), expected);
}

#[test]
fn a_change_chooses_the_tests_that_reach_it_and_says_how() {
    check(PYTHON, "shop.py", ("return 1", "return 20"), &["test_shop.py::test_total > total > vat"]);
}

#[test]
fn a_change_that_no_test_reaches_is_named() {
    check(PYTHON, "shop.py", ("return 0", "return 20"), &["untested: untested"]);
}

#[test]
fn a_test_that_starts_a_program_counts_for_the_code_of_any_language() {
    let fixture = r#"
//- src/main.rs
fn greet() -> u8 { 1 }
#[test] fn unrelated() {}
//- tests/running.py
import subprocess
def run(): subprocess.run("app")
//- tests/test_app.py
from running import run
def test_prints(): run()
//- tests/test_other.py
def test_nothing(): pass  # No subprocess here.
"#;
    let expected = ["tests/test_app.py::test_prints > run", "StartPrograms { count: 1 }"];
    check(fixture, "src/main.rs", ("{ 1 }", "{ 20 }"), &expected);
}

#[test]
fn a_go_test_that_starts_a_program_does_not_take_its_whole_package_along() {
    let fixture = r#"
//- go.mod
module shop
//- cmd/main.go
package main
func greet() int { return 1 }
//- run_test.go
package shop
import (
    "os/exec"
)
func TestPrints(t *testing.T) { exec.Command("shop").Run() }
//- other_test.go
package shop
func TestOther(t *testing.T) {}
"#;
    check(fixture, "cmd/main.go", ("return 1", "return 20"), &["TestPrints", "StartPrograms { count: 1 }"]);

    // What a file registers while it loads can be run by any test of its package.
    let registering =
        fixture.replace("func TestPrints", "var _ = Describe(func() { exec.Command(\"shop\") })\nfunc TestPrints");
    let expected = ["TestOther > run_test.go", "TestPrints", "StartPrograms { count: 2 }"];
    check(&registering, "cmd/main.go", ("return 1", "return 20"), &expected);
}

#[test]
fn a_base_with_a_dollar_in_its_name_is_reached_through_its_subclass() {
    let fixture = "
//- base.ts
export class $Base { run() { return 1; } }
//- cart.ts
import { $Base } from './base';
export class Cart extends $Base {}
//- cart.test.ts
import { Cart } from './cart';
test('runs', () => new Cart().run());
";
    check(fixture, "base.ts", ("return 1", "return 20"), &["cart.test.ts > $Base/run"]);
}

#[test]
fn code_among_the_docs_and_a_readme_among_test_data_are_not_inert() {
    let fixture = "
//- doc/pages.py
def page(): return 1
//- test_pages.py
from doc.pages import page
def test_page(): page()
//- fixtures/README.md
text
";
    check(fixture, "doc/pages.py", ("return 1", "return 20"), &["test_pages.py::test_page > page"]);
    check(fixture, "fixtures/README.md", ("text", "longer"), &["test_pages.py::test_page", "not narrowed: NoSource"]);
}

#[test]
fn a_comment_chooses_nothing() {
    check(PYTHON, "shop.py", ("return 1", "return 1 # One."), &[]);
}

#[test]
fn a_removed_function_chooses_the_tests_that_still_name_it() {
    check(PYTHON, "shop.py", ("def vat(): return 1\n", ""), &["test_shop.py::test_total > total"]);
}

#[test]
fn a_file_that_is_no_source_runs_everything() {
    let all = ["test_shop.py::test_total", "test_shop.py::TestShop::test_name", "not narrowed: NoSource"];
    check(PYTHON, "settings.ini", ("1", "20"), &all);
}

#[test]
fn a_document_matters_only_in_a_folder_that_is_named_for_tests() {
    check(PYTHON, "docs/latest/guide.md", ("text", "other"), &["inert: docs/latest/guide.md"]);
    let all = ["test_shop.py::test_total", "test_shop.py::TestShop::test_name", "not narrowed: NoSource"];
    check(PYTHON, "docs/tests/sample.md", ("text", "other"), &all);
}

#[test]
fn a_call_through_an_interface_reaches_the_implementation() {
    check(CSHARP, "Shop/Cart.cs", ("=> 1", "=> 20"), &["Shop.Tests.Prices.Gets > Price/Get"]);
}

#[test]
fn an_inherited_test_runs_in_the_concrete_class() {
    check(CSHARP, "Shop/Cart.cs", ("=> 0", "=> 20"), &["Shop.Tests.Outer+Derived.Counts > Cart/Count"]);
}

#[test]
fn a_project_file_runs_the_test_projects_that_depend_on_it() {
    let all = ["Shop.Tests.Outer+Derived.Counts", "Shop.Tests.Prices.Gets", "not narrowed: BuildSettings"];
    check(CSHARP, "Shop/Shop.csproj", ("</Project>", "<PropertyGroup/></Project>"), &all);
}

#[test]
fn pytest_settings_say_what_is_collected() {
    check_all(
        "
//- pytest.ini
[pytest]
python_files = check_*.py
python_functions = should
//- check_a.py
def should_run(): pass
def test_ignored(): pass
//- test_b.py
def should_not_run(): pass
",
        &["check_a.py::should_run"],
    );
}

#[test]
fn a_go_function_whose_first_word_only_begins_with_test_is_no_test() {
    check_all("//- a_test.go\npackage a\nfunc TestAdd() {}\nfunc Testify() {}\nfunc TestMain() {}\n", &["TestAdd"]);
}

#[test]
fn a_command_names_the_chosen_tests_and_runs_in_their_suite() {
    check(
        "
//- shop/pubspec.yaml
//- shop/vat.dart
int vat() => 1;
//- shop/vat_test.dart
void main() { vat(); }
//- shop/other_test.dart
void main() {}
",
        "shop/vat.dart",
        ("=> 1", "=> 20"),
        &["$ (cd ./shop && dart test ./vat_test.dart)", "vat_test.dart > vat"],
    );
}

#[test]
fn a_suite_without_a_runner_of_its_own_names_all_its_files() {
    check_all(
        "//- a_test.sh\ntrue\n//- contest.sh\ntrue\n",
        &[r#"$ sh -c 'for test; do bash "$test" || exit; done' sh ./a_test.sh"#, "a_test.sh"],
    );
}

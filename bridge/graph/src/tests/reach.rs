//! Tests which tests can run a declaration, and by what path.

use symbridge_fixture::Fixture;
use tokio_util::sync::CancellationToken;

use super::{graph_of, node, titles};
use crate::reach::tests_reaching;

/// Checks the path of each test that reaches `seed`.
#[track_caller]
fn check(fixture: &str, seed: &str, expected: &[&str]) {
    let graph = graph_of(&Fixture::new(fixture));
    let reach = tests_reaching(&graph, None, &[node(&graph, seed)], &CancellationToken::new()).unwrap();
    assert_eq!(reach.unreached.is_empty(), !expected.is_empty());
    let paths: Vec<String> = reach.tests.into_iter().map(|test| titles(&graph, test.path).join(" > ")).collect();
    assert_eq!(paths, expected);
}

#[test]
fn each_test_is_shown_with_its_shortest_path() {
    let fixture = "//- a.cs
class Cart { public static void Pay() => Sum(); public static void Sum() { } public static void Unused() { } }
class Tests {
    [Fact] void Far() => Cart.Pay();
    [Fact] void Near() { Cart.Pay(); Cart.Sum(); }
    [Fact] void Apart() { }
}";
    check(fixture, "Cart/Sum", &["Tests/Far > Cart/Pay > Cart/Sum", "Tests/Near > Cart/Sum"]);
    check(fixture, "Cart/Unused", &[]);
}

#[test]
fn a_member_runs_only_for_a_test_that_also_names_its_type() {
    let fixture = "//- a.cs
class Disk { public void Save() { } }
class Cloud { public void Save() { } }
class Tests { [Fact] void OnDisk() => new Disk().Save(); [Fact] void InCloud() => new Cloud().Save(); }";
    check(fixture, "Disk/Save", &["Tests/OnDisk > Disk/Save"]);
}

#[test]
fn a_query_runs_the_operators_that_it_does_not_name() {
    let fixture = "//- a.cs
class Rows { public Rows OrderBy(object key) => this; }
class Tests { [Fact] void Sorts() { var sorted = from row in new Rows() orderby row select row; } }";
    check(fixture, "Rows/OrderBy", &["Tests/Sorts > Rows > Rows/OrderBy"]);
}

#[test]
fn importing_a_script_runs_its_top_level_code() {
    let fixture = "//- settings.py
def read(): pass
VALUES = read()
//- test_app.py
import settings
def test_starts(): pass";
    check(fixture, "read", &["test_starts > test_app.py > settings.py > read"]);
}

#[test]
fn a_test_runs_no_code_of_a_cargo_package_that_its_own_does_not_use() {
    let fixture = r#"//- app/Cargo.toml
package.name = "app"
dependencies.used = "1"
//- app/lib.rs
#[test]
fn works() { near(); far(); }
//- other/Cargo.toml
package.name = "other"
//- other/lib.rs
fn far() {}
//- used/Cargo.toml
package.name = "used"
//- used/lib.rs
fn near() {}"#;
    check(fixture, "near", &["works > near"]);
    check(fixture, "far", &[]);
}

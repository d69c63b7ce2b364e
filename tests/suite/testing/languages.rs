//! The other languages' test conventions, and the command that is printed for each.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::{affected_by, chosen};
use crate::repository;

/// The first file has the number 41 in code that only the test `near` reaches.
fn check(files: &[(&str, &str)], command: &str) {
    let answer = affected_by(&repository(files), files[0].0, "41", "42");
    assert_holds(&answer, "1 of 2 tests affected by 1 changed declaration");
    assert_holds(&answer, &format!("\ncommand: {command}\n"));
    assert_lacks(&answer.to_lowercase(), "far");
}

#[test]
fn typescript_runs_the_files_that_import_a_change() {
    let files = [
        ("src/a.ts", "export function one() { return 41; }\nexport function two() { return 2; }"),
        ("src/near.test.ts", "import { one } from './a';\ntest('one', () => one());"),
        ("src/far.test.ts", "import { two } from './a';\ntest('two', () => two());"),
        ("package.json", r#"{ "devDependencies": { "vitest": "1" } }"#),
    ];
    check(&files, "npx --no-install vitest run ./src/near.test.ts");
}

#[test]
fn rust_go_and_java_name_their_tests() {
    let rust =
        "fn one() -> u8 { 41 }\n#[cfg(test)] mod tests { #[test] fn near() { super::one(); } #[test] fn far() {} }";
    check(&[("src/lib.rs", rust), ("Cargo.toml", "")], "cargo test --no-fail-fast -- '(line' near");
    let go = "package a\nfunc TestNear(t *testing.T) { one() }\nfunc TestFar(t *testing.T) {}\n";
    check(
        &[("a/a.go", "package a\nfunc one() int { return 41 }\n"), ("a/a_test.go", go), ("go.mod", "")],
        "go test '-run=^(TestNear)$' ./a",
    );
    let java = [
        ("A.java", "package p; class A { int one() { return 41; } }"),
        ("NearTest.java", "package p; class NearTest { @Test void near() { new A().one(); } }"),
        ("FarTest.java", "package p; class FarTest { @Test void far() { new A(); } }"),
        ("pom.xml", ""),
    ];
    check(&java, "mvn test -Dtest=p.NearTest");
}

#[test]
fn ruby_php_dart_and_elixir_name_their_files() {
    let ruby =
        [("a.rb", "def one\n  41\nend\n"), ("spec/near_spec.rb", "it { one }\n"), ("spec/far_spec.rb", "it { 2 }\n")];
    check(&ruby, "bundle exec rspec ./spec/near_spec.rb");
    let php = [
        ("a.php", "<?php function one() { return 41; }"),
        ("NearTest.php", "<?php class NearTest { function testIt() { one(); } }"),
        ("FarTest.php", "<?php class FarTest { function testIt() { } }"),
    ];
    check(&php, "vendor/bin/phpunit ./NearTest.php");
    let dart = [
        ("a.dart", "int one() => 41;"),
        ("near_test.dart", "void main() { one(); }"),
        ("far_test.dart", "void main() {}"),
    ];
    check(&dart, "dart test ./near_test.dart");
    let elixir = [
        ("a.ex", "defmodule A do\n  def one, do: 41\nend\n"),
        ("near_test.exs", "defmodule NearTest do\n  test \"it\", do: A.one()\nend\n"),
        ("far_test.exs", "defmodule FarTest do\n  test \"it\", do: 2\nend\n"),
    ];
    check(&elixir, "mix test ./near_test.exs");
}

#[test]
fn lua_names_its_spec_files() {
    let files = [
        ("shop/a.lua", "local M = {}\nfunction M.one() return 41 end\nfunction M.two() return 2 end\nreturn M\n"),
        ("spec/near_spec.lua", "local first = require('shop.a').one\nit('is one', function() first() end)\n"),
        ("spec/far_spec.lua", "local a = require('shop.a')\nit('is two', function() a.two() end)\n"),
    ];
    check(&files, "busted ./spec/near_spec.lua");
}

#[test]
fn a_lua_module_that_declares_nothing_still_reaches_its_spec() {
    for module in ["shop/a.lua", "shop/a/init.lua"] {
        let files = [
            (module, "return function() return 41 end\n"),
            ("spec/a_spec.lua", "local run = require('shop.a')\nit('runs', function() run() end)\n"),
        ];
        assert_holds(&affected_by(&repository(&files), module, "41", "42"), "\ncommand: busted");
    }
}

#[test]
fn what_is_only_printed_is_never_said_to_have_run() {
    let sandbox = repository(&[("spec/near_spec.rb", "it { 1 }")]);
    assert_holds(&sandbox.call("run_tests", json!({})), "not run, as symbridge does not know their runner: 1 test");
}

#[test]
fn pytest_fixtures_and_code_that_runs_on_import_are_followed() {
    let sandbox = repository(&[
        ("lib.py", "def made():\n    return 41\n\ndef loaded():\n    return 51\n\nVALUE = loaded()\n"),
        (
            "tests/conftest.py",
            "import pytest\n\n@pytest.fixture\ndef thing():\n    from lib import made\n    return made()\n",
        ),
        ("tests/test_a.py", "def test_uses(thing):\n    pass\n\ndef test_alone():\n    pass\n"),
        ("other/test_b.py", "import lib\n\nclass TestB:\n    def test_imports(self):\n        pass\n"),
        ("other/test_c.py", "def test_apart():\n    pass\n"),
    ]);
    assert_eq!(chosen(&affected_by(&sandbox, "lib.py", "41", "42")), "test_uses");
    let on_import = affected_by(&sandbox, "lib.py", "51", "52");
    assert_holds(&on_import, "./other/test_b.py::TestB::test_imports");
    assert_lacks(&on_import, "test_apart");
}

#[test]
fn rust_tests_that_a_macro_declares_run_whole() {
    let files = [
        ("src/lib.rs", "pub fn one() -> u8 { 41 }\n#[test] fn far() {}"),
        (
            "tests/all.rs",
            "macro_rules! case { ($n:ident, $e:expr) => { #[test] fn $n() { $e; } } }\ncase!(near, one());",
        ),
    ];
    check(&files, "cargo test --no-fail-fast");
}

#[test]
fn a_rust_test_runs_no_code_of_a_package_that_its_own_does_not_depend_on() {
    let test = |name: &str| format!("#[test] fn {name}() {{ one(); }}");
    let manifest = |name: &str, rest: &str| format!("[package]\nname = \"{name}\"\n{rest}");
    let sandbox = repository(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"*\"]"),
        ("base/Cargo.toml", &manifest("base", "")),
        ("base/src/lib.rs", "pub fn one() -> u8 { 41 }"),
        (
            "middle/Cargo.toml",
            &manifest("middle", "[dependencies]\nother = { package = \"base\", path = \"../base\" }"),
        ),
        ("middle/src/lib.rs", &test("direct")),
        ("top/Cargo.toml", &manifest("top", "[target.'cfg(unix)'.dev-dependencies]\nmiddle.workspace = true")),
        ("top/src/lib.rs", &test("indirect")),
        ("apart/Cargo.toml", &manifest("apart", "")),
        ("apart/src/lib.rs", &test("apart")),
        ("borrower/Cargo.toml", &manifest("borrower", "")),
        ("borrower/src/lib.rs", &format!("#[path = \"../../base/src/lib.rs\"] mod base;\n{}", test("by_path"))),
        ("includer/Cargo.toml", &manifest("includer", "")),
        ("includer/src/lib.rs", &format!("include!(\"../../base/src/lib.rs\");\n{}", test("included"))),
    ]);
    assert_eq!(chosen(&affected_by(&sandbox, "base/src/lib.rs", "41", "42")), "by_path included direct indirect");
}

#[test]
fn importing_a_module_does_not_load_its_tests() {
    let files = [
        ("src/a.ts", "export function one() { return 41; }"),
        ("src/near.ts", "export function two() { return 2; }"),
        ("src/near.test.ts", "import { one } from './a';\ntest('one', () => one());"),
        ("src/far.test.ts", "import { two } from './near';\ntest('two', () => two());"),
        ("package.json", r#"{ "devDependencies": { "vitest": "1" } }"#),
    ];
    check(&files, "npx --no-install vitest run ./src/near.test.ts");
    let sandbox = repository(&files);
    sandbox.write("src/far.test.ts", "import './near.test';");
    assert_holds(&affected_by(&sandbox, "src/a.ts", "41", "42"), "all 2 tests");
}

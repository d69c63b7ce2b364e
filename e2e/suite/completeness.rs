//! References that do not hold a symbol's name, and the renames and deletions that rest on them.

use serde_json::json;
use symbridge_tests::{Mcp, assert_holds, assert_lacks};

use crate::support::{TSCONFIG, cargo_manifest, project};

pub(crate) fn references(mcp: &mut Mcp, name_path: &str) -> String {
    mcp.call("find_referencing_symbols", json!({ "name_path": name_path }))
}

fn refused_deletion(mcp: &mut Mcp, name_path: &str) -> String {
    mcp.error("safe_delete_symbol", json!({ "name_path": name_path }))
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "pytest"), ignore = "needs pyright and pytest")]
fn a_fixture_is_used_by_the_parameters_that_have_its_name() {
    let sandbox = project(
        "
//- tests/conftest.py
import pytest

@pytest.fixture
def store():
    return [1]

@pytest.fixture
def first(store):
    return store[0]
//- tests/test_store.py
def test_first(store, first):
    assert store[0] == first

def helper(store):
    return store
",
    );
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "store"), "4 references to store in 2 files (complete)");
    mcp.call("rename_symbol", json!({ "name_path": "store", "new_name": "shelf" }));
    assert_holds(&sandbox.read("tests/test_store.py"), "def helper(store)");
    assert!(sandbox.other_command("pytest").output().unwrap().status.success());
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn python_lists_constructions_and_calls_through_a_base_and_admits_special_methods() {
    let sandbox = project(
        "
//- shapes.py
class Shape:
    def area(self) -> int: ...

class Square(Shape):
    def __init__(self, side: int) -> None: ...
    def __len__(self) -> int: ...
    def area(self) -> int: ...
//- main.py
from shapes import Shape, Square

def show(shape: Shape, square: Square):
    print(shape.area())
    print(square.area(), len(Square(2)))
",
    );
    let mut mcp = sandbox.serve();
    let area = references(&mut mcp, "Square/area");
    assert_holds(&area, "1 reference to Square/area in 1 file, 1 indirect (complete)");
    assert_holds(area.split_once("\nindirect").unwrap().1, "shape.area()");
    assert_holds(&references(&mut mcp, "Square/__init__"), "1 reference to Square/__init__ in 1 file (complete)");
    assert_holds(&references(&mut mcp, "Square/__len__"), "(partial: code can call it without naming it");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_name_in_a_notebook_a_string_or_a_manifest_stops_a_deletion() {
    let sandbox = project(
        r#"
//- jobs.py
def nightly(): ...
def weekly(): ...
def plot(): ...
def spare(): ...
SCHEDULE = ["jobs.weekly"]
NOTE = "keep a spare one"
//- setup.cfg
[options.entry_points]
console_scripts = run = jobs:nightly
//- look.ipynb
{ "cells": [
  { "cell_type": "markdown", "source": ["spare"] },
  { "cell_type": "code", "source": ["%time\n", "import jobs\n", "def draw():\n", "    jobs.plot(\"a\")"] }
] }
"#,
    );
    let mut mcp = sandbox.serve();
    assert_holds(&refused_deletion(&mut mcp, "nightly"), "setup.cfg");
    assert_holds(&refused_deletion(&mut mcp, "weekly"), "SCHEDULE");
    assert_holds(&refused_deletion(&mut mcp, "plot"), "look.ipynb");
    mcp.call("safe_delete_symbol", json!({ "name_path": "spare" }));

    assert_holds(&mcp.call("find_symbol", json!({ "name_path_pattern": "draw" })), "look.ipynb");
    let edit = json!({ "name_path": "draw", "body": "def draw():\n    pass" });
    assert_holds(&mcp.error("replace_symbol_body", edit), "JSON strings");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn a_default_export_is_followed_under_the_names_that_importers_give_it() {
    let sandbox = project(
        r#"
//- lib/round.js
function round(n) { return n; }
module.exports = round;
//- bin/run.js
const tidy = require("../lib/round");
tidy(1);
//- src/label.ts
export default function makeLabel(): string { return ""; }
//- src/Tag.svelte
<script lang="ts">import text from "./label";</script>
<b>{text()}</b>
//- src/page.ts
export default function showPage(): void {}
//- src/routes.ts
export const routes = [() => import("./page")];
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "round"), "tidy(1)");
    assert_holds(&refused_deletion(&mut mcp, "makeLabel"), "src/Tag.svelte");
    assert_holds(&refused_deletion(&mut mcp, "showPage"), "src/routes.ts");
}

#[test]
#[cfg_attr(any(lacks = "typescript-language-server", lacks = "tsc"), ignore = "needs a server and tsc")]
fn a_rename_goes_through_exports_and_keeps_the_keys_of_objects() {
    let sandbox = project(
        r#"
//- src/math.ts
export function twice(n: number): number { return 2 * n; }
//- src/index.ts
export { twice } from "./math";
//- src/main.ts
import { twice } from "./index";
export const tools = { twice };
tools.twice(twice(1));
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let rename = json!({ "name_path": "/twice", "relative_path": "src/math.ts", "new_name": "double" });
    assert_holds(&sandbox.serve().call("rename_symbol", rename), ": clean");
    assert_lacks(&sandbox.read("src/index.ts"), "twice");
    assert_holds(&sandbox.read("src/main.ts"), "{ twice: double };\ntools.twice(double(1));");
}

#[test]
#[cfg_attr(lacks = "gopls", ignore = "needs gopls")]
fn go_sees_other_modules_twins_and_the_interfaces_of_libraries() {
    let sandbox = project(
        r#"
//- api/go.mod
module example.test/api
go 1.21
//- api/api.go
package api
type Store interface{ Load() int }
func Open() int { return mode() }
//- api/fast.go
//go:build !safe

package api
func mode() int { return 1 }
//- api/safe.go
//go:build safe

package api
func mode() int { return 2 }
//- disk/go.mod
module example.test/disk
go 1.21
require example.test/api v0.0.0
replace example.test/api => ../api
//- disk/disk.go
package disk
import ("fmt"; "example.test/api")
type file struct{}
func (file) Load() int { return api.Open() }
func (file) String() string { return "" }
var shown = fmt.Sprint(file{})
"#,
    );
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("find_implementations", json!({ "name_path": "Store" })), "disk/disk.go");
    assert_holds(&references(&mut mcp, "file/String"), "(partial: code can call it without naming it");
    let rename = json!({ "name_path": "mode", "relative_path": "api/fast.go", "new_name": "level" });
    assert_holds(&mcp.call("rename_symbol", rename), ": clean");
    assert_holds(&sandbox.read("api/safe.go"), "func level()");
}

#[test]
#[cfg_attr(lacks = "rust-analyzer", ignore = "needs rust-analyzer")]
fn rust_is_found_at_any_depth_with_its_twins_and_the_names_in_attributes() {
    let sandbox = project(
        r#"
//- services/edge/src/lib.rs
#[cfg(not(feature = "wide"))]
fn width() -> u8 { 1 }
#[cfg(feature = "wide")]
fn width() -> u8 { 2 }
pub fn area() -> u8 { width() }

mod start;
pub use self::start::start;

/// ```
/// edge::shown();
/// ```
pub fn shown() {}
pub fn usual_port() -> u16 { 80 }
pub struct Settings {
    #[cfg_attr(any(), serde(default = "usual_port"))]
    pub port: u16,
}
impl Drop for Settings {
    fn drop(&mut self) {}
}
//- services/edge/src/start.rs
use crate::area;
pub fn start() { area(); }
"#,
    );
    sandbox.write("services/edge/Cargo.toml", cargo_manifest("edge") + "[features]\nwide = []\n");
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "area"), "2 references to area in 1 file (complete)");
    // The module of the same name begins with an import, and is ruled out all the same.
    let start = json!({ "name_path": "start", "relative_path": "services/edge/src/start.rs" });
    assert_holds(&mcp.call("find_referencing_symbols", start), "1 reference to start in 1 file (complete)");
    assert_holds(&references(&mut mcp, "usual_port"), "1 place where a string names it");
    assert_holds(&references(&mut mcp, "shown"), "1 place in examples that are compiled");
    assert_holds(&references(&mut mcp, "drop"), "(partial: code can call it without naming it");
    mcp.call("rename_symbol", json!({ "name_path": "width[0]", "new_name": "breadth" }));
    assert_lacks(&sandbox.read("services/edge/src/lib.rs"), "width");
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_csharp_call_through_an_interface_is_listed_apart() {
    let sandbox = project(
        r#"
//- App.csproj
<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>
//- nuget.config
<configuration><packageSources><clear/></packageSources></configuration>
//- Text.cs
interface IText { void Trim(); }
struct Slice : IText { public void Trim() { } }
class Reader
{
    void Direct(Slice slice) => slice.Trim();
    void Generic<T>(T text) where T : IText => text.Trim();
}
"#,
    );
    let found = references(&mut sandbox.serve(), "Slice/Trim");
    assert_holds(&found, "1 reference to Slice/Trim in 1 file, 1 indirect (complete)");
    assert_holds(found.split_once("\nindirect").unwrap().1, "Reader/Generic");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn a_commonjs_program_still_runs_after_its_exports_are_renamed() {
    let sandbox = project(
        r#"
//- package.json
{}
//- tax.js
function rate() { return 20; }
module.exports = { rate };
//- fees.js
exports.postage = function () { return 3; };
//- main.js
const { rate } = require("./tax");
const { postage } = require("./fees");
const tax = require("./tax");
console.log(rate() + postage() + tax.rate());
"#,
    );
    let mut mcp = sandbox.serve();
    for (path, name) in [("tax.js", "rate"), ("fees.js", "postage")] {
        mcp.call("rename_symbol", json!({ "name_path": name, "relative_path": path, "new_name": format!("{name}2") }));
        assert_eq!(sandbox.other_command("node").arg("main.js").output().unwrap().stdout, b"43\n");
    }
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "typescript-language-server"), ignore = "needs two servers")]
fn a_use_by_shape_through_a_stub_or_in_a_nameless_script_stops_a_deletion() {
    let sandbox = project(
        r#"
//- pipes.py
from typing import Protocol
class Drain(Protocol):
    def flush(self): ...
class Pipe:
    size = 1
    def flush(self): ...
def finish(drain: Drain): drain.flush()
def connect(): ...
//- bin/pump
#!/usr/bin/python3
from pipes import connect
//- src/plugin.ts
interface Hooks { stop?(): void }
export class Timer { stop(): void {} }
export function end(hooks: Hooks) { hooks.stop?.(); }
//- src/old.js
export function legacy() {}
//- src/old.d.ts
export function legacy(): void;
//- src/main.ts
import { legacy } from "./old";
legacy();
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    assert_holds(&refused_deletion(&mut mcp, "Pipe/flush"), "drain.flush()");
    assert_holds(&refused_deletion(&mut mcp, "connect"), "bin/pump");
    assert_holds(&refused_deletion(&mut mcp, "Timer/stop"), "hooks.stop");
    let legacy = json!({ "name_path": "legacy", "relative_path": "src/old.js" });
    assert_holds(&mcp.error("safe_delete_symbol", legacy), "src/main.ts");
}

fn refused_rename(mcp: &mut Mcp, name_path: &str) -> String {
    mcp.error("rename_symbol", json!({ "name_path": name_path, "new_name": "Other" }))
}

#[test]
#[cfg_attr(lacks = "gopls", ignore = "needs gopls")]
fn a_go_example_is_tied_to_the_name_that_it_shows() {
    let sandbox = project(
        "
//- go.mod
module example.test/shop
go 1.21
//- cart.go
package shop
type Cart struct{}
func (Cart) Total() {}
func (Cart) Tot() {}
//- cart_test.go
package shop
func ExampleCart_Total_empty() { Cart{}.Total() }
",
    );
    let mut mcp = sandbox.serve();
    assert_holds(&refused_rename(&mut mcp, "Cart/Total"), "ExampleCart_Total_empty");
    assert_holds(&references(&mut mcp, "Cart/Tot"), "(complete)");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn strings_hold_the_field_of_a_typed_dictionary_and_the_name_of_a_type_variable() {
    let sandbox = project(
        "
//- box.py
from typing import TypedDict, TypeVar

Item = TypeVar('Item')

class Box(TypedDict):
    size: int
//- main.py
def show(box):
    print(box['size'], 'size matters')
",
    );
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "Box/size"), "1 unverified");
    assert_holds(&refused_rename(&mut mcp, "Box/size"), "main.py");
    mcp.call("rename_symbol", json!({ "name_path": "Item", "new_name": "Content" }));
    assert_holds(&sandbox.read("box.py"), "Content = TypeVar('Content')");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn an_object_without_a_type_may_fill_an_interface_and_what_is_not_exported_has_no_uses_elsewhere() {
    let sandbox = project(
        r#"
//- src/fetch.ts
export interface Options { url: string; retries?: number; delay?: number }
const limit = 3;
export const get = (options: Options) => (options.retries ?? limit) * (options.delay ?? 1);
//- src/main.ts
import { get } from "./fetch";
const options = { url: "a", retries: 3 };
get(options);
get({ url: "b", delay: 1 });
//- src/Page.astro
<p>{limit}</p>
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    assert_holds(&refused_rename(&mut mcp, "Options/retries"), "src/main.ts");
    assert_holds(&references(&mut mcp, "Options/delay"), "2 references to Options/delay in 2 files (complete)");
    assert_holds(&references(&mut mcp, "limit"), "1 reference to limit in 1 file (complete)");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_python_name_that_is_patched_or_looked_up_by_a_string_is_not_complete() {
    let sandbox = project(
        r#"
//- shop.py
def fetch(): return 1
def store(): return 2
def close(): return 3
//- test_shop.py
from unittest import mock
import shop

@mock.patch(
    "shop.fetch",
)
def test_fetch(fake):
    with mock.patch.object(type(shop), "store"):
        print("close", shop.close())
"#,
    );
    let mut mcp = sandbox.serve();
    assert_holds(&refused_rename(&mut mcp, "fetch"), "where a string names it");
    assert_holds(&references(&mut mcp, "store"), "where a string names it");
    assert_holds(&references(&mut mcp, "close"), "1 reference to close in 1 file (complete)");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn a_default_export_without_a_name_is_looked_for_only_in_its_importers() {
    let sandbox = project(
        r#"
//- src/en.ts
export default function () { return "en"; }
//- src/main.ts
import * as english from "./en";
english.default();
//- src/other.ts
export const pick = (schema: any) => schema.default(1);
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    assert_holds(&references(&mut sandbox.serve(), "default"), "1 reference to default in 1 file (complete)");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn the_languages_own_words_are_no_uses_and_a_value_is_renamed_with_its_type() {
    let sandbox = project(
        "
//- src/kinds.ts
export function bigint(): bigint { return 1n; }
export function tr(): `tr` { return 'tr'; }
export class Samples { get undefined() { return undefined; } }
export const Size = { metres: 1 };
export type Size = typeof Size;
//- src/page.tsx
import { Samples, Size, bigint, tr } from './kinds';
export const size: Size = Size;
export const row = <tr>{tr()}{bigint()}{new Samples().undefined}</tr>;
",
    );
    sandbox.write("tsconfig.json", TSCONFIG.replace("\"strict\": true", "\"jsx\": \"preserve\""));
    let mut mcp = sandbox.serve();
    for name in ["bigint", "tr", "Samples/undefined"] {
        assert_holds(&references(&mut mcp, name), " in 1 file (complete)");
    }
    assert_holds(&mcp.call("rename_symbol", json!({ "name_path": "Size", "new_name": "Length" })), ": clean");
    assert_holds(&sandbox.read("src/kinds.ts"), "export type Length = typeof Length;");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn a_member_is_used_by_a_file_that_has_it_only_as_a_key_in_a_type() {
    let sandbox = project(
        r#"
//- src/cart.ts
export interface $Base { total?: number; tax?: number }
export interface Cart extends $Base { total: 1 }
export interface Bill { total: string }
//- src/types.ts
import type { $Base, Bill } from "./cart";
export type Total<T extends { base: $Base }> = T["base"]["total"];
export type Printed = Bill["total"];
export type Net = Omit<$Base, "tax">;
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "$Base/total"), "1 reference to $Base/total in 1 file (complete)");
    assert_holds(&references(&mut mcp, "Cart/total"), r#"T["base"]["total"]"#);
    assert_holds(&mcp.call("get_type_hierarchy", json!({ "name_path": "Cart" })), "1 base");
    mcp.call("rename_symbol", json!({ "name_path": "Cart/total", "new_name": "sum" }));
    assert_holds(&sandbox.read("src/types.ts"), "T[\"base\"][\"sum\"];\nexport type Printed = Bill[\"total\"];");

    // `Omit` takes any string, so no compiler would notice if this one were left behind.
    assert_holds(&references(&mut mcp, "$Base/tax"), "1 unverified");
    assert_holds(&refused_rename(&mut mcp, "$Base/tax"), "src/types.ts");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn a_type_is_renamed_soundly_beside_a_value_of_its_name() {
    let sandbox = project(
        "
//- src/cart.ts
export const Cart = { size: 1 };
export type Cart = typeof Cart;
export const full: Cart = { size: Cart.size };
[1].forEach(() => {
  const bill = { sum: 1 };
  type bill = typeof bill;
  const copy: bill = { sum: bill.sum };
});
[2].forEach(() => {
  const bill = 2;
  type bill = typeof bill;
  const copy: bill = bill;
});
",
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    for (old, new) in [("Cart", "Basket"), ("bill", "invoice")] {
        assert_holds(&mcp.call("rename_symbol", json!({ "name_path": old, "new_name": new })), ": clean");
    }
    assert_lacks(&sandbox.read("src/cart.ts"), "Cart");
    assert_lacks(&sandbox.read("src/cart.ts"), "bill");
}

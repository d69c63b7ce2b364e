//! Verdicts from the projects' own compilers, on the shapes that real projects have.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks};

use crate::support::{TSCONFIG, cargo_manifest, project};

/// Returns the answer to a preview of replacing `old` with `new` in the file at `path`, with default settings.
pub(crate) fn preview(mcp: &mut Mcp, path: &str, old: &str, new: &str) -> String {
    let edit = json!({ "op": "replace_text", "relative_path": path, "needle": old, "repl": new });
    mcp.call("apply_edits", json!({ "edits": [edit], "preview": true }))
}

#[track_caller]
pub(crate) fn assert_clean(answer: &str) {
    assert!(answer.lines().next().unwrap().contains(": clean"), "{answer}");
}

#[track_caller]
pub(crate) fn assert_breaks(answer: &str, path: &str) {
    assert!(answer.lines().next().unwrap().contains(": introduces"), "{answer}");
    assert!(answer.lines().any(|line| line == path), "{answer}");
}

#[track_caller]
pub(crate) fn assert_unverified(answer: &str, path: &str) {
    let verdict = answer.lines().next().unwrap();
    assert!(verdict.contains(": unverified") && verdict.contains(path), "{answer}");
}

#[test]
#[cfg_attr(lacks = "tsc", ignore = "needs tsc")]
fn typescript_is_checked_where_no_name_leads_and_components_are_named() {
    let sandbox = project(
        r#"
//- src/steps.ts
export function stop(): void {}
//- src/main.ts
import * as steps from "./steps";
export const runner: { stop(): void } = steps;
//- src/size.ts
export const size = 1;
//- src/Box.vue
<script setup lang="ts">import { size } from "./size";</script>
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "src/steps.ts", "stop()", "stop(why: string)"), "src/main.ts");
    assert_clean(&preview(&mut mcp, "src/steps.ts", "{}", "{ return; }"));
    assert_unverified(&preview(&mut mcp, "src/size.ts", "1", "'large'"), "src/Box.vue");
    assert!(mcp.call("check_compilation", json!({})).starts_with("unknown"));
}

#[test]
#[cfg(unix)]
#[cfg_attr(lacks = "tsc", ignore = "needs tsc")]
fn a_workspace_package_is_checked_through_its_sources_and_never_through_a_built_copy() {
    let sandbox = project(
        r#"
//- .gitignore
node_modules
dist
//- package.json
{ "private": true, "workspaces": ["units", "money", "app"] }
//- units/package.json
{ "name": "units", "exports": "./src/index.ts" }
//- units/src/index.ts
export function metres(n: number): number { return n; }
//- money/package.json
{ "name": "money", "types": "./dist/index.d.ts" }
//- money/src/index.ts
export function cents(n: number): number { return n; }
//- money/dist/index.d.ts
export declare function cents(n: number): number;
//- app/src/main.ts
import { metres } from "units";
import { cents } from "money";
export const price = cents(metres(1));
"#,
    );
    std::fs::create_dir(sandbox.root.join("node_modules")).unwrap();
    for name in ["units", "money", "app"] {
        sandbox.write(&format!("{name}/tsconfig.json"), TSCONFIG);
        std::os::unix::fs::symlink(format!("../{name}"), sandbox.root.join("node_modules").join(name)).unwrap();
    }
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "units/src/index.ts", "n: number", "n: number, k: 1"), "app/src/main.ts");
    assert_unverified(&preview(&mut mcp, "money/src/index.ts", "n: number", "n: number, k: 1"), "app/src/main.ts");
}

#[test]
#[cfg_attr(lacks = "tsc", ignore = "needs tsc")]
fn a_package_that_changes_between_two_checks_is_noticed() {
    let sandbox = project(
        r#"
//- node_modules/trim/index.d.ts
export function trim(s: string): string;
//- src/a.ts
import { trim } from "trim";
export const text = trim("a");
"#,
    );
    sandbox.write("tsconfig.json", TSCONFIG);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    sandbox.replace("node_modules/trim/index.d.ts", "s: string", "s: string, side: number");
    assert_holds(&mcp.call("check_compilation", json!({})), "broken: 1 error");
}

const PYTHON: &str = "
//- src/shop/__init__.py
//- src/shop/tax.py
def rate(year: int) -> int:
    return 20
//- src/shop/till.py
from shop.tax import rate

def total() -> int:
    return rate(2020)
//- pyproject.toml
[project]
name = 'shop'
version = '1'
";

#[test]
#[cfg_attr(lacks = "python-checkers", ignore = "needs ty, pyrefly and mypy")]
fn python_without_a_checker_is_refused_only_for_what_would_fail_when_run() {
    let sandbox = project(PYTHON);
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "src/shop/tax.py", "year: int", "year: int, month: int"), "src/shop/till.py");
    assert_breaks(&preview(&mut mcp, "src/shop/tax.py", "def rate", "def rates"), "src/shop/till.py");
    assert_breaks(&preview(&mut mcp, "src/shop/tax.py", "return 20", "return lost"), "src/shop/tax.py");
    assert_clean(&preview(&mut mcp, "src/shop/tax.py", "year: int", "year: str"));
}

#[test]
#[cfg_attr(any(lacks = "python-checkers", lacks = "pyright"), ignore = "needs ty, pyrefly, mypy and pyright")]
fn python_is_held_to_all_errors_of_the_checker_that_it_configures() {
    for checker in ["ty", "pyrefly", "mypy", "pyright"] {
        let sandbox = project(&format!("{PYTHON}[tool.{checker}]\n"));
        let mut mcp = sandbox.serve();
        assert_breaks(&preview(&mut mcp, "src/shop/tax.py", "year: int", "year: str"), "src/shop/till.py");
        let answer = preview(&mut mcp, "src/shop/tax.py", "20", "21");
        assert_clean(&answer);
        assert_holds(&answer, checker);
    }
}

/// Makes an environment in `folder`, and returns the path of its packages.
fn make_environment(sandbox: &Sandbox, folder: &str) -> String {
    let made = sandbox.other_command("python3").args(["-m", "venv", "--without-pip", folder]).status().unwrap();
    assert!(made.success());
    let version = sandbox.root.join(folder).join("lib").read_dir().unwrap().next().unwrap().unwrap().file_name();
    format!("{folder}/lib/{}/site-packages", version.display())
}

#[test]
#[cfg(unix)]
#[cfg_attr(lacks = "python-checkers", ignore = "needs ty, pyrefly and mypy")]
fn an_environment_that_is_not_activated_is_used_and_its_editable_packages_are_the_projects_own() {
    let sandbox = project(
        "
//- libs/rates/lib/rates/__init__.py
def vat(year: int) -> int:
    return 20
//- app/main.py
import outside
from rates import vat

print(vat(outside.year()))
",
    );
    let packages = make_environment(&sandbox, "env");
    sandbox.write(&format!("{packages}/outside.py"), "def year() -> int:\n    return 1\n");
    sandbox.write(&format!("{packages}/rates.pth"), format!("{}/libs/rates/lib\n", sandbox.root.display()));
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    assert_breaks(&preview(&mut mcp, "libs/rates/lib/rates/__init__.py", "year: int", ""), "app/main.py");
}

#[test]
#[cfg_attr(any(lacks = "python-checkers", lacks = "poetry"), ignore = "needs ty and Poetry")]
fn the_environment_that_poetry_keeps_outside_the_project_is_used() {
    let sandbox = project(&format!("{PYTHON}//- main.py\nimport outside\n\nprint(outside.year())"));
    let cache = sandbox.outside().join("cache");
    let sandbox = sandbox.with_env("POETRY_CACHE_DIR", cache);
    let install = "import sysconfig; open(sysconfig.get_path('purelib') + '/outside.py', 'w').write('def year(): ...')";
    let installed = sandbox.other_command("poetry").args(["run", "python", "-c", install]).output().unwrap();
    assert!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr));

    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    assert_breaks(&preview(&mut mcp, "main.py", "year()", "year(1)"), "main.py");
}

#[test]
#[cfg_attr(lacks = "python-checkers", ignore = "needs ty, pyrefly and mypy")]
fn a_new_file_is_checked_and_excuses_no_error() {
    let sandbox = project(PYTHON);
    let mut mcp = sandbox.serve();
    let mut edits = vec![
        json!({ "op": "create_file", "relative_path": "src/shop/rates.py", "content": "def rate(year): return 20\n" }),
        json!({ "op": "delete_symbol", "name_path": "rate", "relative_path": "src/shop/tax.py" }),
    ];
    assert_breaks(&mcp.error("apply_edits", json!({ "edits": edits })), "src/shop/till.py");
    edits.push(json!({ "op": "replace_text", "relative_path": "src/shop/till.py", "needle": "tax", "repl": "rates" }));
    assert_clean(&mcp.call("apply_edits", json!({ "edits": edits })));
}

#[test]
#[cfg_attr(lacks = "go", ignore = "needs go")]
fn go_is_checked_across_modules_in_its_tests_and_under_other_tags() {
    let sandbox = project(
        r#"
//- core/go.mod
module example.test/core
go 1.21
//- core/core.go
package core
func Size() int { return 1 }
func limit() int { return 2 }
func probe() int { return 3 }
//- core/debug.go
//go:build debug

package core
var most int = limit()
//- core/core_test.go
package core
var probed int = probe()
//- app/go.mod
module example.test/app
go 1.21
require example.test/core v0.0.0
replace example.test/core => ../core
//- app/main.go
package main
import "example.test/core"
func main() { _ = core.Size() }
"#,
    );
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "core/core.go", "Size()", "Size(unit int)"), "app/main.go");
    assert_breaks(&preview(&mut mcp, "core/core.go", "limit()", "limit(unit int)"), "core/debug.go");
    assert_breaks(&preview(&mut mcp, "core/core.go", "probe()", "probe(unit int)"), "core/core_test.go");
    assert_clean(&preview(&mut mcp, "core/core.go", "return 1", "return 10"));
}

#[test]
#[cfg_attr(lacks = "cargo", ignore = "needs cargo")]
fn rust_gets_the_verdict_of_cargo_for_each_feature_and_leaves_nothing_in_the_project() {
    let sandbox = project(
        r#"
//- tools/meter/src/lib.rs
pub fn read(text: String) -> usize { text.len() }
pub fn scale() -> u8 { 1 }
pub fn offset() -> u8 { 0 }
#[cfg(feature = "fine")]
pub fn fine() -> u8 { scale() }
#[cfg(target_os = "haiku")]
pub fn elsewhere() -> u8 { offset() }
"#,
    );
    sandbox.write("tools/meter/Cargo.toml", cargo_manifest("meter") + "[features]\nfine = []\n");
    let path = "tools/meter/src/lib.rs";
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, path, "text.len()", "drop(text); text.len()"), path);
    assert_clean(&preview(&mut mcp, path, "text.len()", "text.len() + 1"));
    assert_breaks(&preview(&mut mcp, path, "scale() -> u8", "scale() -> u16"), path);
    assert_unverified(&preview(&mut mcp, path, "offset() -> u8", "offset() -> u16"), path);

    let left = sandbox.root.join("tools/meter").read_dir().unwrap();
    let names: Vec<_> = left.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert_lacks(&names.join(" "), "target");
    assert_lacks(&names.join(" "), "Cargo.lock");
}

#[test]
#[cfg_attr(lacks = "python-checkers", ignore = "needs ty, pyrefly and mypy")]
fn a_tracked_file_counts_whatever_gitignore_says() {
    let sandbox = project(&format!("{PYTHON}//- .gitignore\nbuild/\n//- build/old.py\nfrom shop.till import total"));
    sandbox.write("build/steps/release.py", "from shop.till import total\n\ntotal()\n");
    sandbox.commit_all();
    let mut mcp = sandbox.serve();
    let uses = json!({ "name_path": "total", "mode": "syntax" });
    assert_lacks(&mcp.call("find_referencing_symbols", uses.clone()), "build/");

    sandbox.git(&["add", "--force", "build/steps/release.py"]);
    let found = mcp.call("find_referencing_symbols", uses.clone());
    assert_holds(&found, "build/steps/release.py");
    assert_lacks(&found, "build/old.py");
    assert_breaks(&preview(&mut mcp, "src/shop/till.py", "total()", "total(day)"), "build/steps/release.py");

    sandbox.git(&["rm", "--quiet", "--cached", "build/steps/release.py"]);
    assert_lacks(&mcp.call("find_referencing_symbols", uses), "build/");
}

#[test]
#[cfg_attr(lacks = "python-checkers", ignore = "needs ty, pyrefly and mypy")]
fn python_scripts_import_their_neighbours_and_stubs_and_nameless_scripts_are_named() {
    let sandbox = project(
        "
//- ops/steps.py
def pack(): ...
//- ops/release.py
import steps
steps.pack()
//- speed.py
def run(): ...
//- speed.pyi
def run() -> None: ...
//- server.py
def start(): ...
//- bin/serve
#!/usr/bin/env python3
import server
server.start()
",
    );
    let mut mcp = sandbox.serve();
    assert_clean(&preview(&mut mcp, "ops/release.py", "import steps", "import steps\nfrom steps import pack"));
    assert_breaks(&preview(&mut mcp, "ops/steps.py", "pack()", "pack(to)"), "ops/release.py");
    assert_unverified(&preview(&mut mcp, "speed.py", "run()", "walk()"), "speed.pyi");
    assert_unverified(&preview(&mut mcp, "server.py", "start()", "start(port)"), "bin/serve");
}

#[test]
#[cfg_attr(lacks = "tsc", ignore = "needs tsc")]
fn a_body_is_checked_with_the_options_of_each_project_that_imports_it() {
    let sandbox = project(
        r#"
//- web/src/name.ts
export function appName(): string { return "shop"; }
//- api/src/main.ts
import { appName } from "../../web/src/name";
appName();
"#,
    );
    sandbox.write("web/tsconfig.json", TSCONFIG);
    sandbox.write("api/tsconfig.json", TSCONFIG.replace(r#""strict""#, r#""lib": ["es2022"], "strict""#));
    assert_breaks(&preview(&mut sandbox.serve(), "web/src/name.ts", "\"shop\"", "document.title"), "web/src/name.ts");
}

#[test]
#[cfg_attr(lacks = "python-checkers", ignore = "needs ty, pyrefly and mypy")]
fn python_is_not_clean_with_an_edit_that_is_likely_to_fail_when_run() {
    let sandbox = project(
        "
//- cart.py
import dataclasses
import os

class Cart:
    def total(self) -> int: return 1

async def load() -> int: return 1

@dataclasses.dataclass(frozen=False)
class Row:
    size: int
//- main.py
import xml.dom
from typing import TYPE_CHECKING
from cart import Cart, Row, load

async def run():
    await load()
    Row(1).size = xml.dom.Node.TEXT_NODE
    return Cart().total()
",
    );
    let mut mcp = sandbox.serve();
    let edits = [
        ("async def", "def"),
        ("    def total", "    @property\n    def total"),
        ("import os", "from main import run"),
        ("frozen=False", "frozen=True"),
    ];
    for (old, new) in edits {
        let answer = preview(&mut mcp, "cart.py", old, new);
        assert_unverified(&answer, "below may be no fault");
        assert_holds(&answer, "\nmain.py\n");
    }
    assert_unverified(&preview(&mut mcp, "main.py", "import xml.dom", "import xml"), "below may be no fault");
    assert_breaks(&preview(&mut mcp, "main.py", "from cart", "if TYPE_CHECKING:\n    from cart"), "main.py");
    assert_clean(&preview(&mut mcp, "cart.py", "import os", "import sys"));
}

#[test]
#[cfg_attr(lacks = "cargo", ignore = "needs cargo")]
fn rust_that_comes_to_need_a_feature_is_checked_without_it_and_cargo_lists_the_warnings() {
    let sandbox = project(
        r#"
//- src/lib.rs
#[cfg(feature = "fine")]
pub fn fine() -> u8 { 1 }
pub fn rough() -> u8 { let spare = 0; 2 }
#[test]
fn it_works() { assert_eq!(3, 3); }
"#,
    );
    sandbox.write("Cargo.toml", cargo_manifest("meter") + "[features]\ndefault = ['fine']\nfine = []\n");
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "src/lib.rs", "; 2", "; fine()"), "src/lib.rs");
    assert_clean(&preview(&mut mcp, "src/lib.rs", "(3, 3)", "(1, fine())"));
    let listed = mcp.call("list_diagnostics", json!({}));
    assert_holds(&listed, "unused_variables");
    assert_lacks(&listed, "partial");
}

#[test]
#[cfg_attr(lacks = "cargo", ignore = "needs cargo")]
fn the_integration_tests_of_a_program_cannot_depend_on_its_code() {
    let sandbox = project(
        r#"
//- src/main.rs
fn width() -> u8 { 1 }
fn main() { width(); }
//- tests/run.rs
#[cfg(target_os = "redox")]
fn width() {}
"#,
    );
    sandbox.write("Cargo.toml", cargo_manifest("tool"));
    assert_clean(&preview(&mut sandbox.serve(), "src/main.rs", "u8", "u16"));
}

//! Verdicts in projects that have their own TypeScript, of which only the files that an edit can break are checked.
#![cfg(unix)]

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds};

use crate::support::{TSCONFIG, link_npm_package, project};
use crate::verdicts::{assert_breaks, assert_clean, assert_unverified, preview};

/// Returns a project that has installed TypeScript 6.
fn with_own_compiler(files: &str) -> Sandbox {
    let sandbox = project(files);
    sandbox.write(".gitignore", "node_modules\n");
    if !sandbox.root.join("tsconfig.json").exists() {
        sandbox.write("tsconfig.json", TSCONFIG);
    }
    link_npm_package(&sandbox, "typescript");
    sandbox
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn importers_are_checked_only_if_the_declarations_change() {
    let sandbox = with_own_compiler(
        r#"
//- src/rate.ts
const base = () => 20;
export const rate = () => base();
//- src/till.ts
import { rate } from "./rate";
export const tax = { rate: rate() };
//- src/main.ts
import { tax } from "./till";
tax.rate.toFixed();
//- src/other.ts
export const other = 1;
//- src/Box.svelte
<script lang="ts">import { rate } from "./rate";</script>
"#,
    );
    let mut mcp = sandbox.serve();
    let same_type = preview(&mut mcp, "src/rate.ts", "20", "21");
    assert_clean(&same_type);
    assert_holds(&same_type, "tsc 6.0 checked 1 file");
    assert_breaks(&preview(&mut mcp, "src/rate.ts", "20", "'high'"), "src/main.ts");

    let new_export = preview(&mut mcp, "src/rate.ts", "const base", "export const base");
    assert_unverified(&new_export, "src/Box.svelte");
    assert_holds(&new_export, "checked 1 file");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn what_declarations_do_not_show_is_checked_too() {
    let sandbox = with_own_compiler(
        r#"
//- src/cart.ts
export class Cart { private items = [1]; }
//- src/cart.test.ts
import { Cart } from "./cart";
new Cart()["items"].length;
//- src/setup.ts
import type { Extra } from "../extra/globals";
export {};
//- extra/globals.ts
export type Extra = 1;
declare global { const REGION: string; }
//- src/version.d.ts
declare const VERSION: string;
//- src/main.ts
export const shown = REGION + VERSION;
"#,
    );
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "src/cart.ts", "[1]", "1"), "src/cart.test.ts");
    assert_breaks(&preview(&mut mcp, "src/setup.ts", "import type", "// import type"), "src/main.ts");
    assert_breaks(&preview(&mut mcp, "extra/globals.ts", "declare global", "declare namespace own"), "src/main.ts");
    assert_breaks(&preview(&mut mcp, "src/version.d.ts", "VERSION", "RELEASE"), "src/main.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn importers_are_checked_if_they_can_notice_an_edit_that_leaves_the_declarations_alone() {
    let sandbox = with_own_compiler(
        r#"
//- src/lib.ts
declare function exit(): never;
export function fail(): never { return exit(); }
export const mode = Math.random() > 0.5 ? "a" : "b";
export function row() { return { size: 1 }; }
export class Cart { private items = [1]; }
export const enum Level { Low = 1 }
export default "on" as const;
//- src/main.ts
import state, { Cart, Level, fail, mode, row } from "./lib";
export function first(names: string[]): string {
    if (names[0]) { return names[0]; }
    fail();
}
let chosen = mode;
chosen = "c";
export const counts: Record<string, number> = row();
const key = "items";
new Cart()[key].length;
const settings = { state };
export const switched: "on" = settings.state;
export const level = Level.Low;
"#,
    );
    let options = json!({ "strict": true, "noEmit": true, "module": "esnext", "isolatedModules": true });
    sandbox.write("tsconfig.json", json!({ "compilerOptions": options }).to_string());
    let mut mcp = sandbox.serve();
    let edits = [
        ("fail(): never", "fail()"),
        (r#""a" : "b""#, r#""a" as const : "b" as const"#),
        ("return { size: 1 };", "class Row { size = 1; } return new Row();"),
        ("[1]", "1"),
        ("export const enum", "export declare const enum"),
        (r#""on" as const"#, r#""on""#),
    ];
    for (old, new) in edits {
        assert_breaks(&preview(&mut mcp, "src/lib.ts", old, new), "src/main.ts");
    }
    assert_holds(&preview(&mut mcp, "src/lib.ts", "size: 1", "size: 2"), "checked 1 file");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn new_files_are_checked_and_earlier_errors_do_not_count() {
    let sandbox = with_own_compiler(
        r#"
//- src/size/index.ts
export const size = 1;
//- src/main.ts
import { size } from "./size";
export const wrong: string = 1;
size.toFixed();
"#,
    );
    let mut mcp = sandbox.serve();
    assert_clean(&preview(&mut mcp, "src/size/index.ts", "1", "2"));

    // The new file takes the place of the folder in the import.
    let create = json!({ "op": "create_file", "relative_path": "src/size.ts", "content": "export const size = 'S';" });
    assert_breaks(&mcp.error("apply_edits", json!({ "edits": [create] })), "src/main.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn a_linked_package_of_the_workspace_is_compared_by_its_declarations() {
    let sandbox = with_own_compiler(
        r#"
//- units/package.json
{ "name": "units", "exports": "./src/index.ts" }
//- units/src/index.ts
export const metres = (n: number) => n * 1;
//- src/main.ts
import { metres } from "units";
metres(1).toFixed();
//- src/Box.svelte
<script lang="ts">import { metres } from "units";</script>
"#,
    );
    sandbox.write("units/tsconfig.json", TSCONFIG);
    std::os::unix::fs::symlink("../units", sandbox.root.join("node_modules/units")).unwrap();
    let mut mcp = sandbox.serve();
    assert_clean(&preview(&mut mcp, "units/src/index.ts", "* 1", "* 2"));
    assert_breaks(&preview(&mut mcp, "units/src/index.ts", "* 1", "+ 'm'"), "src/main.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn every_project_file_that_compiles_a_file_counts() {
    let sandbox = with_own_compiler(
        r#"
//- tsconfig.json
{ "extends": "./settings/tsconfig.base.json", "include": ["src"] }
//- settings/tsconfig.base.json
{ "compilerOptions": { "noEmit": true, "module": "esnext", "target": "es2022", "noUnusedLocals": false } }
//- settings/tsconfig.server.json
{ "compilerOptions": { "noEmit": true, "lib": ["es2022"] }, "include": ["../src"] }
//- src/main.ts
const unused = 1;
export const title = "shop";
"#,
    );
    let mut mcp = sandbox.serve();
    assert_breaks(&preview(&mut mcp, "settings/tsconfig.base.json", "false", "true"), "src/main.ts");
    // Nothing is known to run the server's project file, so its errors refuse no edit until a script names it.
    assert_unverified(&preview(&mut mcp, "src/main.ts", "\"shop\"", "document.title"), "error");
    sandbox.write("package.json", r#"{ "name": "shop", "scripts": { "b": "tsc -p settings/tsconfig.server.json" } }"#);
    assert_breaks(&preview(&mut mcp, "src/main.ts", "\"shop\"", "document.title"), "src/main.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn a_project_that_matches_no_file_is_not_clean() {
    let sandbox = with_own_compiler("\n//- lib/main.ts\nexport const a = 1;");
    let answer = sandbox.serve().call("check_compilation", json!({}));
    assert!(answer.starts_with("unknown") && answer.contains("TS18003"), "{answer}");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn a_comment_is_checked_in_every_project_only_if_the_compiler_may_read_it() {
    let sandbox = with_own_compiler(
        r#"
//- tsconfig.json
{ "include": ["src"], "compilerOptions": { "strict": false, "noEmit": true } }
//- app/tsconfig.json
{ "include": [".", "../src"], "compilerOptions": { "strict": true, "noEmit": true } }
//- src/rate.ts
// @ts-ignore
export function rate(year) {}
// The end.
export const banner = `
// one
` as const;
//- app/main.ts
import { banner } from "../src/rate";
export const same: "\n// one\n" = banner;
"#,
    );
    let mut mcp = sandbox.serve();
    let path = "src/rate.ts";
    assert_clean(&preview(&mut mcp, path, "// The end.", "// The very\n\n// end."));
    assert_clean(&preview(&mut mcp, path, "// @ts-ignore", "// @ts-ignore\n// Why."));
    assert_breaks(&preview(&mut mcp, path, "// @ts-ignore", "// ignore"), path);
    assert_breaks(&preview(&mut mcp, path, "// @ts-ignore", "// @ts-ignore\n/* Why. */"), path);
    assert_breaks(&preview(&mut mcp, path, "// one", "// two"), "app/main.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn the_same_edit_is_checked_afresh_once_a_library_or_an_option_has_changed() {
    let sandbox = with_own_compiler(
        r#"
//- node_modules/rates/package.json
{ "types": "old.d.ts" }
//- node_modules/rates/old.d.ts
export const vat: number;
//- node_modules/rates/new.d.ts
export const vat: string;
//- src/till.ts
import { vat } from "rates";
import "rates/old";
import "rates/new";
export const tax = [vat].length;
"#,
    );
    let mut mcp = sandbox.serve();
    let mut multiply = || preview(&mut mcp, "src/till.ts", ".length", ".map((rate) => 2 * rate)[0] + 1");
    assert_clean(&multiply());
    sandbox.replace("node_modules/rates/package.json", "old", "new");
    assert_breaks(&multiply(), "src/till.ts");
    sandbox.replace("node_modules/rates/new.d.ts", "string", "number");
    assert_clean(&multiply());
    sandbox.replace("tsconfig.json", r#""strict""#, r#""noUncheckedIndexedAccess": true, "strict""#);
    assert_breaks(&multiply(), "src/till.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn of_the_importers_of_an_index_only_those_that_use_a_changed_declaration_are_checked() {
    let sandbox = with_own_compiler(
        r#"
//- src/price.ts
export interface Price { cents: number }
export function round(cents: number): number { return cents; }
//- src/cart.ts
import type { Price } from "./price";
export function total(): Price { return { cents: 1 }; }
//- src/index.ts
export * from "./cart";
export * as prices from "./price";
//- src/till.ts
import * as shop from "./index";
export const due: number = shop.total().cents;
//- src/report.ts
import { prices } from "./index";
export function shown(): number { return prices.round(1); }
//- src/main.ts
import { shown } from "./report";
shown();
"#,
    );
    let mut mcp = sandbox.serve();
    let compatible = preview(&mut mcp, "src/price.ts", "(cents: number)", "(cents: number, step?: number)");
    assert_clean(&compatible);
    assert_holds(&compatible, "checked 3 files");
    assert_breaks(&preview(&mut mcp, "src/price.ts", "(cents: number)", "(cents: number, step: 1)"), "src/report.ts");
    assert_breaks(&preview(&mut mcp, "src/price.ts", "{ cents: number }", "{ cents: number | string }"), "src/till.ts");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn a_change_is_followed_where_it_reaches_a_file_without_its_name() {
    // Each case has a file that is edited, the file that then breaks, and at times one between them.
    let cases = [
        (
            "export type A = number;",
            "export type { A as B } from './a';",
            "import type { B } from './b'; const x: B = 1;",
        ),
        (
            "export declare const a: number;",
            "import * as all from './a'; export default { ...all };",
            "import b from './b'; b.a * 2;",
        ),
        (
            "export declare const a: number;",
            "import { a } from './a'; const own: number | string = a; export const b = own;",
            "import { b } from './b'; b * 2;",
        ),
        (
            "export declare const a: number;",
            "export const load = () => import('./a');",
            "import { load } from './b'; load().then((it) => it.a * 2);",
        ),
        (
            "export declare const a: number;",
            "import { a } from './a'; export function f() {}; f.size = a;",
            "import { f } from './b'; f.size * 2;",
        ),
        (
            "export declare const a: number;",
            "import { a } from './a'; export class B { size; constructor() { this.size = a; } }",
            "import { B } from './b'; new B().size * 2;",
        ),
        (
            "export declare const a: number;",
            "import { a } from './a'; const box = Promise.resolve(a); export default box.then;",
            "import then from './b'; then((it) => it * 2);",
        ),
        (
            "export interface A { size: number }",
            "export {};",
            "export {}; declare module './a' { interface A { size: number } }",
        ),
        (
            "export type A = number;",
            "import type { A } from './a'; declare global { const SIZE: A }",
            "export const x = SIZE * 2;",
        ),
    ];
    let sandbox = with_own_compiler("//- src/main.ts\n");
    let options = json!({ "strict": true, "noEmit": true, "module": "esnext", "moduleResolution": "bundler" });
    sandbox.write("tsconfig.json", json!({ "compilerOptions": options }).to_string());
    for (number, (edited, between, user)) in cases.iter().enumerate() {
        for (name, text) in [("a", edited), ("b", between), ("user", user)] {
            sandbox.write(&format!("src/{number}/{name}.ts"), text);
        }
    }
    let mut mcp = sandbox.serve();
    for number in 0..cases.len() {
        assert_breaks(
            &preview(&mut mcp, &format!("src/{number}/a.ts"), "number", "string"),
            &format!("src/{number}/user.ts"),
        );
    }
}

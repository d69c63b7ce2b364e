use serde_json::json;
use symbridge_tests::assert_holds;

use super::Workbench;
use crate::support::{link_npm_package, link_project_tools, project};

const SHOP: &str = r#"
//- package.json
{ "name": "shop", "private": true, "type": "module" }
//- .prettierrc
{ "singleQuote": true }
//- tsconfig.json
{ "include": ["src"], "compilerOptions": { "strict": true, "noUnusedLocals": true, "skipLibCheck": true,
  "target": "es2022", "module": "nodenext", "rootDir": "src", "outDir": "out", "types": [] } }
//- src/money.ts
export const CENTS = 100;
export function round(amount: number): number {
  return Math.round(amount * CENTS) / CENTS;
}
export function logged<T>(method: T, _context: unknown): T {
  return method;
}
//- src/cart.ts
import { logged, round } from "./money.js";

export interface Priced {
  price(count: number, note: string): number;
}

export class Item implements Priced {
  price(count: number, note: string): number {
    const base = count * 2.5;
    return base + 1;
  }
  @logged
  name(): string { return "item" }
}

/** Adds the tax. */
export function withTax(amount: number, rate: number): number {
  return round(amount * (1 + rate));
}
//- src/spare.ts
export const spare = 1;
//- src/main.ts
import { round } from "./money.js";
import { Item, type Priced, withTax } from "./cart.js";

const item: Priced = new Item();
console.log(withTax(item.price(2, "a"), 0.2), round(new Item().price(3, "b")));
"#;

fn shop() -> Workbench {
    let sandbox = project(SHOP);
    link_project_tools(&sandbox);
    Workbench::new(sandbox, "rm -rf out && tsc && node out/main.js")
}

#[test]
#[cfg_attr(any(lacks = "tsc", lacks = "project-tools"), ignore = "needs tsc and prettier")]
fn parameters_and_locals_change_with_implementers_and_callers() {
    let mut shop = shop();
    shop.refactor(
        "add_parameter",
        json!({ "name_path": "Item/price", "parameter_name": "size", "parameter_type": "number", "argument": "7" }),
    );
    shop.refactor("remove_parameter", json!({ "name_path": "Priced/price", "parameter_name": "note" }));
    shop.refactor("reorder_parameters", json!({ "name_path": "withTax", "new_order": ["rate", "amount"] }));
    shop.assert_holds("src/main.ts", "withTax(0.2, item.price(2, 7)), round(new Item().price(3, 7))");

    shop.change("rename_symbol", json!({ "name_path": "withTax/rate", "new_name": "share" }));
    let line = shop.line_of("src/cart.ts", "return base");
    shop.change(
        "rename_symbol",
        json!({ "relative_path": "src/cart.ts", "line": line, "name_path": "base", "new_name": "net" }),
    );
    shop.assert_holds("src/cart.ts", "(1 + share)");
    shop.assert_holds("src/cart.ts", "const net = ");
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "tsc", lacks = "project-tools"), ignore = "needs tsc and prettier")]
fn declarations_files_and_folders_move_with_their_imports() {
    let mut shop = shop();
    shop.refactor("move_symbol", json!({ "name_path": "withTax", "target_path": "src/tax/add.ts" }));
    shop.assert_holds(
        "src/tax/add.ts",
        "import { round } from \"../money.js\";\n\n/** Adds the tax. */\nexport function",
    );
    shop.assert_holds("src/cart.ts", "import { logged } from");
    shop.move_file("src/money.ts", "src/tax/");
    shop.move_file("src/tax", "src/finance/rules");
    shop.assert_holds("src/main.ts", "from \"./finance/rules/money.js\"");

    let emptied = shop.change("apply_edits", json!({ "edits": [{ "op": "delete_symbol", "name_path": "spare" }] }));
    assert_holds(&emptied, "delete_file");
    shop.delete_file("src/spare.ts");
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "tsc", lacks = "project-tools"), ignore = "needs tsc and prettier")]
fn actions_formatting_imports_and_decorators() {
    let mut shop = shop();
    let line = shop.line_of("src/cart.ts", "const base");
    let offered =
        shop.mcp.call("refactor", json!({ "operation": "action", "relative_path": "src/cart.ts", "line": line }));
    assert_holds(&offered, "Extract to function in module scope");
    shop.refactor(
        "action",
        json!({ "relative_path": "src/cart.ts", "line": line, "title": "function in module scope", "new_name": "baseOf" }),
    );
    shop.assert_holds("src/cart.ts", "function baseOf(count: number)");

    shop.refactor("add_attribute", json!({ "name_path": "Item/price", "attribute": "@logged" }));
    shop.refactor("remove_attribute", json!({ "name_path": "Item/name", "attribute": "logged" }));
    shop.refactor("format", json!({ "relative_path": "src/cart.ts" }));
    shop.assert_holds("src/cart.ts", "  }\n  name(): string {\n    return 'item';\n");
    shop.assert_holds("src/cart.ts", "  @logged\n  price(");
    shop.refactor("organize_usings", json!({ "relative_path": "src/main.ts" }));
    assert_eq!(shop.line_of("src/main.ts", "./cart.js"), 1);
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "tsc", lacks = "project-tools"), ignore = "needs tsc and prettier")]
fn a_refused_change_is_amended_and_loses_the_imports_that_it_leaves_unused() {
    let mut shop = shop();
    let edit = |path: &str, old: &str, new: &str| json!({ "op": "replace_text", "relative_path": path, "needle": old, "repl": new });
    let refused = shop.mcp.error("apply_edits", json!({ "edits": [edit("src/cart.ts", "withTax(", "taxed(")] }));
    let id = refused.split("apply_edits id=").nth(1).unwrap().split(|c: char| !c.is_alphanumeric()).next().unwrap();
    shop.change("apply_edits", json!({ "id": id, "edits": [edit("src/main.ts", "withTax }", "taxed as withTax }")] }));
    shop.assert_holds("src/cart.ts", "function taxed(");

    shop.change("apply_edits", json!({ "edits": [edit("src/main.ts", "round(new", "(new")] }));
    shop.assert_lacks("src/main.ts", "money.js");
    shop.undo_all();
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn javascript_changes_too_and_a_package_is_looked_into() {
    let sandbox = project(
        r#"
//- package.json
{ "name": "shop", "private": true, "dependencies": { "typescript": "*" } }
//- jsconfig.json
{ "compilerOptions": { "checkJs": true, "noImplicitAny": false, "module": "node16", "types": [] }, "exclude": ["node_modules"] }
//- lib/tax.js
function withTax(amount, rate) {
  return amount * (1 + rate);
}
module.exports = { withTax };
//- main.js
const { withTax } = require("./lib/tax");
console.log(withTax(10, 0.5));
"#,
    );
    link_npm_package(&sandbox, "typescript");
    let mut shop = Workbench::new(sandbox, "node main.js");
    shop.refactor(
        "reorder_parameters",
        json!({ "name_path": "withTax", "relative_path": "lib/tax.js", "new_order": ["rate", "amount"] }),
    );
    shop.move_file("lib/tax.js", "rules/vat.js");
    shop.assert_holds("main.js", "require(\"./rules/vat\");\nconsole.log(withTax(0.5, 10));");
    assert_holds(&shop.mcp.call("get_symbol_info", json!({ "name_path": "typescript.createScanner" })), "skipTrivia");
    shop.undo_all();
}

use serde_json::json;
use symbridge_tests::assert_holds;

use super::Workbench;
use crate::support::{cargo_manifest, project};

const SHOP: &str = r#"
//- rustfmt.toml
tab_spaces = 2
//- src/money.rs
pub fn round(amount: f64) -> f64 {
    (amount * 100.0).round() / 100.0
}
//- src/cart.rs
use crate::money::round;

pub trait Priced {
    fn price(&self, count: u32, _note: &str) -> f64;
}

#[derive(Debug)]
pub struct Item;

impl Priced for Item {
    #[inline]
    fn price(&self, count: u32, _note: &str) -> f64 {
        let base = f64::from(count) * 2.5;
        base + 1.0
    }
}

/// Adds the tax.
pub fn with_tax(amount: f64, rate: f64) -> f64 {
    let rate = 1.0 + rate;
    round(amount * rate)
}
//- src/spare.rs
#[allow(unused)]
use std::fmt;
//- src/main.rs
mod cart;
mod money;
mod spare;

use std::collections::HashMap;
use cart::{Item, Priced, with_tax};

fn main() {
    let item: &dyn Priced = &Item;
    let prices = (with_tax(item.price(2, "a"), 0.2), money::round(Item::price(&Item, 3, "b")));
    println!("{prices:?}");
}
"#;

fn shop() -> Workbench {
    let sandbox = project(SHOP);
    sandbox.write("Cargo.toml", cargo_manifest("shop"));
    Workbench::new(sandbox, "cargo run --quiet")
}

#[test]
#[cfg_attr(lacks = "rust-analyzer", ignore = "needs rust-analyzer")]
fn parameters_locals_actions_and_imports() {
    let mut shop = shop();
    shop.refactor(
        "add_parameter",
        json!({ "name_path": "Priced/price", "parameter_name": "_size", "parameter_type": "u8", "argument": "7" }),
    );
    shop.refactor("remove_parameter", json!({ "name_path": "Priced/price", "parameter_name": "_note" }));
    shop.refactor("reorder_parameters", json!({ "name_path": "with_tax", "new_order": ["rate", "amount"] }));
    shop.assert_holds("src/main.rs", "with_tax(0.2, item.price(2, 7)), money::round(Item::price(&Item, 3, 7))");
    shop.change("rename_symbol", json!({ "name_path": "with_tax/rate", "new_name": "share" }));
    shop.assert_holds("src/cart.rs", "let rate = 1.0 + share;");

    let line = shop.line_of("src/cart.rs", "let base");
    shop.refactor(
        "action",
        json!({ "relative_path": "src/cart.rs", "line": line, "title": "Extract into function", "new_name": "base_of" }),
    );
    shop.assert_holds("src/cart.rs", "let base = base_of(count);");
    shop.refactor("organize_usings", json!({ "relative_path": "src/main.rs" }));
    shop.assert_lacks("src/main.rs", "HashMap");
    assert_holds(&shop.mcp.call("get_symbol_info", json!({ "name_path": "std::mem::swap" })), "y: &mut T");
    shop.undo_all();
}

#[test]
#[cfg_attr(lacks = "rust-analyzer", ignore = "needs rust-analyzer")]
fn unused_imports_go_unless_another_platform_may_need_one() {
    let sandbox = project(
        "\n//- src/main.rs\nuse std::fmt::Result;\nuse std::io;\n\n#[cfg(test)]\nmod tests {}\nmod drive;\n\n\
         fn main() -> io::Result<()> { Ok(()) }\n\
         //- src/drive.rs\nuse std::fs::File;\nuse std::io::Write;\n\n\
         #[cfg(windows)]\nfn mark() { File::create(\"C:/a\").unwrap().flush().unwrap() }",
    );
    sandbox.write("Cargo.toml", cargo_manifest("shop"));
    let drive = sandbox.read("src/drive.rs");
    let answer = sandbox.serve().call("refactor", json!({ "operation": "organize_usings", "relative_path": "src" }));
    assert!(sandbox.read("src/main.rs").starts_with("use std::io;\n"), "{answer}");
    assert_eq!(sandbox.read("src/drive.rs"), drive);
    assert_holds(&answer, "another configuration may need it: src/drive.rs");
}

#[test]
#[cfg_attr(lacks = "cargo", ignore = "needs cargo")]
fn moves_attributes_and_formatting() {
    let mut shop = shop();
    shop.refactor("move_symbol", json!({ "name_path": "with_tax", "target_path": "src/tax/add.rs" }));
    shop.assert_holds("src/tax/add.rs", "use crate::money::round;\n\n/// Adds the tax.\npub fn with_tax(");
    shop.assert_lacks("src/cart.rs", "round");
    shop.move_file("src/money.rs", "src/tax/");
    shop.move_file("src/tax", "src/finance");
    shop.assert_holds("src/main.rs", "finance::money::round(");
    shop.delete_file("src/spare.rs");
    shop.assert_holds("src/main.rs", "mod cart;\nmod finance;\n\n");

    shop.refactor("add_attribute", json!({ "name_path": "Item", "attribute": "#[derive(Clone)]" }));
    shop.refactor("remove_attribute", json!({ "name_path": "Item/price", "attribute": "inline" }));
    shop.refactor("format", json!({ "relative_path": "src/cart.rs" }));
    shop.assert_holds(
        "src/cart.rs",
        "#[derive(Debug, Clone)]\npub struct Item;\n\nimpl Priced for Item {\n  fn price(",
    );
    shop.undo_all();
}

#[test]
#[cfg_attr(lacks = "rust-analyzer", ignore = "needs rust-analyzer")]
fn a_parameter_in_inactive_code_is_renamed_only_if_each_use_is_plainly_a_variable() {
    let sandbox = project(
        "
//- src/lib.rs
#[cfg(any())]
fn halve(size: f64, other: Cart) -> f64 { size.abs() / other.size }
#[cfg(any())]
fn pack(size: f64) -> Cart { Cart { size } }
#[cfg(any())]
fn label(size: &str) -> String { LABEL.replace(\"{size}\", size) }
",
    );
    sandbox.write("Cargo.toml", cargo_manifest("shop"));
    let mut mcp = sandbox.serve();
    let written = mcp.call("rename_symbol", json!({ "name_path": "halve/size", "new_name": "sum" }));
    assert_holds(&written, "unverified");
    assert_holds(&sandbox.read("src/lib.rs"), "fn halve(sum: f64, other: Cart) -> f64 { sum.abs() / other.size }");
    for doubtful in ["pack/size", "label/size"] {
        assert_holds(&mcp.error("rename_symbol", json!({ "name_path": doubtful, "new_name": "sum" })), "inactive code");
    }
}

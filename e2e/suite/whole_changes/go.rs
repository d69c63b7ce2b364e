use serde_json::json;
use symbridge_tests::assert_holds;

use super::Workbench;
use crate::support::project;

const SHOP: &str = r#"
//- go.mod
module example.com/shop

go 1.21
//- money/money.go
package money

import "math"

func Round(amount float64) float64 { return math.Round(amount*100) / 100 }
//- cart/cart.go
package cart

import "example.com/shop/money"

type Priced interface {
	Price(count int, note string) float64
}

type Item struct {
	Name string `json:"name"`
	Size int
}

func (Item) Price(count int, note string) float64 {
	base := float64(count) * 2.5
	return base + 1
}

// WithTax adds the tax.
func WithTax(amount, rate float64) float64 {
	return money.Round(amount * (1 + rate))
}
//- cart/spare.go
package cart

const Spare   =   1
//- main.go
package main

import (
	"os"
	"fmt"

	"example.com/shop/cart"
)

func main() {
	var item cart.Priced = cart.Item{}
	fmt.Fprintln(os.Stdout, cart.WithTax(item.Price(2, "a"), 0.2), cart.Item{}.Price(3, "b"))
}
"#;

fn shop() -> Workbench {
    Workbench::new(project(SHOP), "go build ./... && go run .")
}

#[test]
#[cfg_attr(lacks = "gopls", ignore = "needs gopls")]
fn parameters_locals_and_actions() {
    let mut shop = shop();
    shop.refactor(
        "add_parameter",
        json!({ "name_path": "Item/Price", "parameter_name": "size", "parameter_type": "int", "argument": "7" }),
    );
    shop.refactor("remove_parameter", json!({ "name_path": "Priced/Price", "parameter_name": "note" }));
    shop.refactor("reorder_parameters", json!({ "name_path": "WithTax", "new_order": ["rate", "amount"] }));
    shop.assert_holds("main.go", "cart.WithTax(0.2, item.Price(2, 7)), cart.Item{}.Price(3, 7)");
    shop.change("rename_symbol", json!({ "name_path": "WithTax/rate", "new_name": "share" }));
    shop.assert_holds("cart/cart.go", "(1 + share)");

    let line = shop.line_of("cart/cart.go", "base :=");
    shop.refactor(
        "action",
        json!({ "relative_path": "cart/cart.go", "line": line, "title": "Extract function", "new_name": "baseOf" }),
    );
    shop.assert_holds("cart/cart.go", "base := baseOf(count)");
    assert_holds(&shop.mcp.call("get_symbol_info", json!({ "name_path": "strings.Cut" })), "sep string");
    shop.undo_all();
}

#[test]
#[cfg_attr(lacks = "gopls", ignore = "needs gopls")]
fn moves_tags_formatting_and_imports() {
    let mut shop = shop();
    shop.refactor("format", json!({ "relative_path": "cart/spare.go" }));
    shop.assert_holds("cart/spare.go", "const Spare = 1");
    shop.refactor("organize_usings", json!({ "relative_path": "main.go" }));
    shop.assert_holds("main.go", "\t\"fmt\"\n\t\"os\"\n");
    shop.refactor("add_attribute", json!({ "name_path": "Item/Size", "attribute": "json:\"size\"" }));
    shop.refactor("remove_attribute", json!({ "name_path": "Item/Name", "attribute": "json" }));
    shop.assert_holds("cart/cart.go", "Name string\n\tSize int `json:\"size\"`\n");

    shop.refactor("move_symbol", json!({ "name_path": "WithTax", "target_path": "tax/add.go" }));
    shop.assert_holds("main.go", "tax.WithTax(");
    shop.move_file("money/money.go", "tax/");
    shop.assert_holds("tax/add.go", "package tax\n\n// WithTax");
    shop.move_file("tax", "internal/finance");
    shop.assert_holds("main.go", "finance.WithTax(");
    shop.delete_file("cart/spare.go");

    let edit = json!({ "op": "replace_text", "relative_path": "main.go", "needle": "Fprintln(os.Stdout, ", "repl": "Println(" });
    shop.change("apply_edits", json!({ "edits": [edit] }));
    shop.assert_lacks("main.go", "\"os\"");
    shop.undo_all();
}

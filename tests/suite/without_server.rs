//! What the semantic tools give when no language server is installed.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, places};

use crate::sandbox;

const WHY: &str = "(partial: no Python language server is installed. Install it: npm install --global pyright";

fn shapes() -> Sandbox {
    sandbox(&[
        (
            "shapes.py",
            "class Shape:\n    def area(self): return scale()\n\nclass Square(Shape):\n    def area(self): pass\n\ndef scale(): pass\n",
        ),
        (
            "tiles.py",
            "from shapes import Square as Base\n\nclass Tile(Base):\n    def area(self): pass\n\nclass Bag(list[Base]):\n    def area(self): pass\n",
        ),
        ("other.ts", "scale();"),
    ])
}

#[test]
fn every_answer_is_by_name_and_says_what_to_install() {
    let sandbox = shapes();
    let mut mcp = sandbox.serve();
    let cases = [
        ("find_referencing_symbols", json!({ "name_path": "Square" }), vec!["tiles.py:1", "tiles.py:3", "tiles.py:6"]),
        ("find_implementations", json!({ "name_path": "Shape/area" }), vec!["shapes.py:5", "tiles.py:4"]),
        ("get_type_hierarchy", json!({ "name_path": "Square" }), vec!["shapes.py:1-2", "tiles.py:3-4"]),
        ("get_call_graph", json!({ "name_path": "scale" }), vec!["shapes.py:2"]),
        ("get_symbol_info", json!({ "relative_path": "shapes.py", "line": 2, "column": 29 }), vec!["shapes.py:7"]),
    ];
    for (tool, arguments, expected) in cases {
        let answer = mcp.call(tool, arguments);
        assert_holds(&answer, WHY);
        assert_eq!(places(&answer), (vec![], expected.iter().map(|it| it.to_string()).collect()), "{answer}");
    }
    assert_holds(&mcp.error("warm_language_server", json!({})), "unavailable: no Python language server is installed");
    assert_holds(
        &mcp.status(),
        "python (2 files): NotStarted, and cannot start: no Python language server is installed",
    );
}

#[test]
fn uses_from_the_other_jvm_language_are_listed() {
    let sandbox = sandbox(&[("Cart.java", "class Cart { }"), ("Shop.kt", "val cart = Cart()"), ("cart.py", "Cart()")]);
    assert_eq!(places(&sandbox.call("find_referencing_symbols", json!({ "name_path": "Cart" }))).1, ["Shop.kt:1"]);
}

#[test]
fn a_declaration_is_described_from_the_index() {
    let sandbox = shapes();
    let expected = "method Square/area (syntax)\nshapes.py\n  5 def area(self)";
    assert_eq!(sandbox.call("get_symbol_info", json!({ "relative_path": "shapes.py", "line": 5 })), expected);
    assert_holds(
        &sandbox.call("get_symbol_info", json!({ "relative_path": "tiles.py", "line": 1 })),
        "columns: from 1, shapes 6, import 13, Square 20",
    );
    assert_holds(
        &sandbox.call("get_symbol_info", json!({ "relative_path": "tiles.py", "line": 99 })),
        "Give one from 1 to 7",
    );
    assert_holds(&sandbox.call("get_symbol_info", json!({})), "invalid_argument: no symbol is named");
}

#[test]
fn the_wrong_kind_of_symbol_points_to_the_right_tool() {
    assert_holds(&shapes().call("get_call_graph", json!({ "name_path": "Shape" })), "use find_referencing_symbols");
    assert_holds(&shapes().call("get_type_hierarchy", json!({ "name_path": "scale" })), "use find_implementations");
}

#[test]
fn an_install_that_cannot_run_gives_the_manual_command() {
    let answer = shapes()
        .with_env("SYMBRIDGE_AUTO_INSTALL", "1")
        .call("find_referencing_symbols", json!({ "name_path": "scale" }));
    assert_holds(
        &answer,
        "pyright could not be installed: npm is not on PATH. Install it yourself: npm install --global pyright",
    );
}

#[test]
fn a_language_that_the_settings_leave_out_says_so() {
    let sandbox = shapes().with_files(&[(".symbridge/project.yml", "languages: [csharp]")]);
    assert_holds(
        &sandbox.call("find_referencing_symbols", json!({ "name_path": "scale" })),
        "python is not among the `languages`",
    );
}

#[test]
fn a_generic_type_does_not_derive_from_itself_through_its_namesake() {
    let sandbox =
        crate::sandbox(&[("a.cs", "class Repo { }\nclass Repo<T> : Repo { }\nclass Orders : Repo<int> { }\n")]);
    let answer = sandbox.call("get_type_hierarchy", json!({ "name_path": "Repo<T>", "direction": "derived" }));
    assert_holds(&answer, "Orders");
    assert!(!answer.contains("cycle") && !answer.contains("\n  2 "), "{answer}");
}

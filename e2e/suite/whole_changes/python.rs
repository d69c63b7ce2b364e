use serde_json::json;
use symbridge_tests::assert_holds;

use super::Workbench;
use crate::support::project;

const SHOP: &str = r#"
//- shop/__init__.py
//- shop/money.py
def rounded(amount: float) -> float:
    return round(amount, 2)
//- shop/cart.py
from functools import cache

from .money import rounded


class Item:
    def price(self, count: int, note: str = "") -> float:
        base = count * 2.5
        return base + 1

    @cache
    def name(self) -> str: return 'item'


class Gift(Item):
    def price(self, count: int, note: str = "") -> float:
        return super().price(count) / 2

    def __contains__(self, thing: str) -> bool:
        return thing == "card"


def with_tax(amount: float, rate: float) -> float:
    """Adds the tax."""
    return rounded(amount * (1 + rate))
//- shop/spare.py
SPARE = 1
//- main.py
import sys
import os
from shop.cart import Gift, Item, with_tax
from shop import money

print(with_tax(Item().price(2, "a"), rate=0.2), money.rounded(Gift().price(count=3, note="b")), file=sys.stdout)
"#;

fn shop(settings: &str) -> Workbench {
    let sandbox = project(SHOP);
    sandbox.write("pyproject.toml", format!("[project]\nname = \"shop\"\nversion = \"1\"\n{settings}"));
    Workbench::new(sandbox, "python3 -B main.py")
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "python-checkers"), ignore = "needs pyright and ty")]
fn parameters_and_locals_change_with_overrides_and_keywords() {
    let mut shop = shop("");
    shop.refactor(
        "add_parameter",
        json!({ "name_path": "Item/price", "parameter_name": "size", "parameter_type": "int", "argument": "7" }),
    );
    shop.refactor("remove_parameter", json!({ "name_path": "Gift/price", "parameter_name": "note" }));
    shop.refactor("reorder_parameters", json!({ "name_path": "with_tax", "new_order": ["rate", "amount"] }));
    shop.assert_holds("shop/cart.py", "super().price(count, size)");

    shop.change("rename_symbol", json!({ "name_path": "with_tax/rate", "new_name": "share" }));
    shop.change("rename_symbol", json!({ "name_path": "Item/price/base", "new_name": "net" }));
    shop.change("rename_symbol", json!({ "name_path": "Gift/__contains__/thing", "new_name": "part" }));
    shop.assert_holds("main.py", "with_tax(amount=Item().price(2, 7), share=0.2)");
    shop.assert_holds("shop/cart.py", "return net + 1");
    assert_holds(&shop.mcp.call("get_symbol_info", json!({ "name_path": "json.dumps" })), "sort_keys");
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "python-checkers"), ignore = "needs pyright and ty")]
fn declarations_files_and_folders_move_with_their_imports() {
    let mut shop = shop("");
    shop.refactor("move_symbol", json!({ "name_path": "with_tax", "target_path": "shop/tax/add.py" }));
    shop.assert_holds("shop/tax/add.py", "from ..money import rounded\n\n\ndef with_tax(");
    shop.assert_lacks("shop/cart.py", "rounded");
    shop.move_file("shop/money.py", "shop/tax/");
    shop.move_file("shop/tax", "shop/finance");
    shop.assert_holds("main.py", "from shop.finance import money");
    shop.delete_file("shop/spare.py");
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "python-checkers", lacks = "project-tools"), ignore = "needs ty, ruff and black")]
fn formatting_imports_and_decorators_follow_the_projects_tools() {
    let mut with_ruff = shop("[tool.ruff.format]\nquote-style = \"single\"\n");
    with_ruff.refactor("add_attribute", json!({ "name_path": "with_tax", "attribute": "@cache" }));
    with_ruff.refactor("remove_attribute", json!({ "name_path": "Item/name", "attribute": "cache" }));
    with_ruff.refactor("format", json!({ "relative_path": "shop/cart.py" }));
    with_ruff.assert_holds("shop/cart.py", "\n\n    def name(self) -> str:\n        return 'item'\n");
    with_ruff.assert_holds("shop/cart.py", "@cache\ndef with_tax(");
    with_ruff.refactor("organize_usings", json!({ "relative_path": "main.py" }));
    with_ruff.assert_holds("main.py", "import sys\n\nfrom shop import money\nfrom shop.cart");
    with_ruff.undo_all();

    let mut with_black = shop("[tool.black]\nline-length = 100\n");
    with_black.refactor("format", json!({ "relative_path": "shop" }));
    with_black.assert_holds("shop/cart.py", "        return \"item\"\n");
    with_black.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "python-checkers"), ignore = "needs pyright and ty")]
fn actions_extract_and_inline_with_the_types_that_the_server_infers() {
    let mut shop = shop("");
    let line = shop.line_of("shop/cart.py", "base = count * 2.5");
    let at = |line, title: &str| json!({ "relative_path": "shop/cart.py", "line": line, "title": title });
    let mut extraction = at(line, "extract function");
    extraction["new_name"] = "base_of".into();
    shop.refactor("action", extraction);
    shop.assert_holds("shop/cart.py", "        base = self.base_of(count)\n");
    shop.assert_holds("shop/cart.py", "    def base_of(self, count: int) -> float:\n        base = count * 2.5\n");

    shop.refactor("action", at(line, "inline"));
    shop.assert_holds("shop/cart.py", "        return self.base_of(count) + 1\n");
    shop.refactor("action", at(line, "extract variable"));
    shop.assert_holds("shop/cart.py", "extracted = self.base_of(count) + 1\n        return extracted\n");
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "python-checkers"), ignore = "needs pyright and ty")]
fn an_action_imports_a_name_that_the_server_does_not_know() {
    let sandbox = project(SHOP);
    sandbox.write("shop/spare.py", "def spare() -> float:\n    return rounded(1.5)\n");
    let mut shop = Workbench::new(sandbox, "python3 -B main.py");
    shop.refactor("action", json!({ "relative_path": "shop/spare.py", "line": 2, "title": "add import" }));
    shop.assert_holds("shop/spare.py", "from shop.money import rounded\n");
    shop.undo_all();
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "python-checkers"), ignore = "needs pyright and pyrefly")]
fn the_actions_of_pyrefly_are_offered_but_for_those_that_can_lose_a_result() {
    let sandbox = project(SHOP);
    sandbox.write(".symbridge/project.yml", "ls_specific_settings:\n  python:\n    server: pyrefly\n");
    let mut shop = Workbench::new(sandbox, "python3 -B main.py");
    let line = shop.line_of("shop/cart.py", "base = count * 2.5");
    let offer =
        shop.mcp.call("refactor", json!({ "operation": "action", "relative_path": "shop/cart.py", "line": line }));
    assert_holds(&offer, "  Extract function\n");
    assert_holds(&offer, "  Insert inferred type");
    assert!(!offer.contains("Extract into"), "{offer}");
}

#[test]
#[cfg_attr(any(lacks = "pyright", lacks = "python-checkers"), ignore = "needs pyright and ty")]
fn a_method_that_a_library_calls_keeps_its_name_and_its_parameters() {
    let sandbox = project(
        r#"
//- jobs.py
from threading import Thread

class Job(Thread):
    def report(self): print("done")

class Backup(Job):
    def run(self): self.report()

Backup().run()
Backup().start()
"#,
    );
    let mut jobs = Workbench::new(sandbox, "python3 -B jobs.py");
    let reason = "a member that a library calls";
    assert_holds(&jobs.mcp.error("rename_symbol", json!({ "name_path": "Backup/run", "new_name": "work" })), reason);
    let request =
        json!({ "operation": "add_parameter", "name_path": "Backup/run", "parameter_name": "n", "argument": "1" });
    assert_holds(&jobs.mcp.error("refactor", request), reason);
    jobs.change("rename_symbol", json!({ "name_path": "Job/report", "new_name": "announce" }));
}

#[test]
#[cfg_attr(any(lacks = "python-checkers", lacks = "project-tools"), ignore = "needs ty and ruff")]
fn files_that_were_formatted_and_sorted_stay_so() {
    let mut shop = shop("[tool.ruff]\nline-length = 60\n");
    shop.refactor("organize_usings", json!({ "relative_path": "." }));
    shop.refactor("format", json!({ "relative_path": "." }));
    shop.refactor("move_symbol", json!({ "name_path": "with_tax", "target_path": "shop/add_tax.py" }));
    shop.move_file("shop/cart.py", "shop/a_cart_with_a_name_that_is_very_long.py");
    super::shell(&shop.sandbox, "ruff check --select I && ruff format --check");
}

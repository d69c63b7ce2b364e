use symbridge_fixture::Fixture;

use super::*;
use crate::test_support::{assert_changes, assert_objects, target};

/// Moves the declaration `total` from the file `from` to the file `to`.
#[track_caller]
fn check(files: &str, from: &str, to: &str, expected: &str) {
    let fixture = Fixture::new(files);
    assert_changes(plan(&fixture.query(), &target(&fixture, from, "total"), to).unwrap(), expected);
}

#[track_caller]
fn check_objects(files: &str, from: &str, to: &str, obstacle: &str) {
    let fixture = Fixture::new(files);
    assert_objects(&plan(&fixture.query(), &target(&fixture, from, "total"), to).unwrap(), obstacle);
}

#[test]
fn typescript_exports_what_the_moved_code_needs_and_keeps_a_barrel_whole() {
    check(
        r#"
//- cart.ts
const RATE = 2;

export function total() { return RATE; }
//- all.ts
export * from "./cart";
//- main.ts
import * as cart from "./cart";
cart.total();
"#,
        "cart.ts",
        "sum.ts",
        r#"
//- all.ts
export * from "./cart";
export { total } from "./sum";
//- cart.ts
export const RATE = 2;
//- main.ts
import { total } from "./sum";
total();
//- sum.ts
import { RATE } from "./cart";

export function total() { return RATE; }
"#,
    );
}

#[test]
fn typescript_objects_to_a_cycle_that_would_read_a_name_before_it_is_set() {
    let files = "//- a.ts\nconst RATE = 2;\nconst total = RATE * 2;\nexport const half = total / RATE;\n";
    check_objects(files, "a.ts", "b.ts", "ImportCycle");
}

#[test]
fn the_helpers_that_only_the_moved_code_uses_go_with_it_where_they_would_make_a_cycle() {
    check(
        "//- a.py\nclass Unset: pass\n\nUNSET = Unset()\n\ndef total(size=UNSET): pass\n\nDEFAULT = total()\n",
        "a.py",
        "b.py",
        "\n//- a.py\nfrom b import total\n\nDEFAULT = total()\n\
         //- b.py\nclass Unset: pass\n\n\nUNSET = Unset()\n\n\ndef total(size=UNSET): pass\n",
    );
    check(
        "//- a.ts\nconst RATE = 2;\nconst total = RATE * 2;\nexport const half = total / 2;\n",
        "a.ts",
        "b.ts",
        "\n//- a.ts\nimport { total } from \"./b.js\";\n\nexport const half = total / 2;\n\
         //- b.ts\nexport const RATE = 2;\n\nexport const total = RATE * 2;\n",
    );
}

#[test]
fn a_default_export_stays_one_in_its_new_file() {
    check(
        "//- a.ts\nexport default function total() {}\nexport const twice = () => total();\n\
         //- all.ts\nexport * from \"./a\";\nexport { default as sum } from \"./a\";\n\
         //- main.ts\nimport sum, { twice } from \"./a\";\n",
        "a.ts",
        "b.ts",
        "\n//- a.ts\nimport total from \"./b\";\n\nexport const twice = () => total();\n\
         //- all.ts\nexport * from \"./a\";\nexport { default as sum } from \"./b\";\n\
         //- b.ts\nexport default function total() {}\n\
         //- main.ts\nimport { twice } from \"./a\";\nimport sum from \"./b\";\n",
    );
}

#[test]
fn a_file_that_nothing_imports_goes_on_offering_its_default_export() {
    check(
        "//- page.ts\nexport default function total() {}\n",
        "page.ts",
        "b.ts",
        "\n//- b.ts\nexport default function total() {}\n//- page.ts\nexport { default } from \"./b.js\";\n",
    );
}

#[test]
fn python_keeps_an_import_for_the_type_checker_under_its_condition() {
    check(
        r#"
//- cart.py
from __future__ import annotations
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lines import Line

def total(line: Line): pass

def other(line: Line): pass
//- main.py
import cart
cart.total(1)
"#,
        "cart.py",
        "sums.py",
        r#"
//- cart.py
from __future__ import annotations
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lines import Line

def other(line: Line): pass
//- main.py
from sums import total
total(1)
//- sums.py
from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lines import Line


def total(line: Line): pass
"#,
    );
}

#[test]
fn python_imports_inside_a_function_what_would_make_a_cycle() {
    check(
        "//- a.py\nR = 1\n\nclass total:\n  def a(self):\n    'Doc.'\n    return R\n  def b(self):\n    return R\n\ntotal()\n",
        "a.py",
        "b.py",
        "\n//- a.py\nfrom b import total\n\nR = 1\n\ntotal()\n//- b.py\nclass total:\n  def a(self):\n    'Doc.'\n    \
         from a import R\n    return R\n  def b(self):\n    from a import R\n\n    return R\n",
    );
}

#[test]
fn python_imports_for_the_checker_alone_a_type_that_would_make_a_cycle() {
    check(
        "//- a.py\ndef total(cart: 'Cart'): pass\n\nclass Cart:\n  size = total\n",
        "a.py",
        "b.py",
        "\n//- a.py\nfrom b import total\n\n\nclass Cart:\n  size = total\n//- b.py\nfrom typing import TYPE_CHECKING\n\n\
         if TYPE_CHECKING:\n    from a import Cart\n\n\ndef total(cart: 'Cart'): pass\n",
    );
}

#[test]
fn python_objects_to_cycles_patches_globals_and_taken_names() {
    check_objects("//- a.py\nR = 1\ndef total(r=R):\n  return r\ntotal(R)\n", "a.py", "b.py", "ImportCycle");
    let script = "//- a.py\nR = []\ndef total():\n  return R\nif __name__ == '__main__':\n  print(total(), R)\n";
    check_objects(script, "a.py", "b.py", "ImportCycle");
    check_objects("//- a.py\ndef total(): pass\n//- t.py\npatch('a.total')\n", "a.py", "b.py", "NamedInString");
    check_objects("//- a.py\ndef total():\n  global n\n  n = 1\n", "a.py", "b.py", "SetsGlobal");
    check_objects("//- a.py\ndef total(): pass\n//- b.py\ntotal = 1\n", "a.py", "b.py", "NameTaken");
}

#[test]
fn a_go_type_takes_its_methods_its_licence_and_its_build_constraint() {
    check(
        r#"
//- go.mod
module m
//- a.go
// Copyright.
// All rights reserved.

//go:build linux

package a

import "fmt"

type total int

func other() {}

func (t total) String() string { return fmt.Sprint(1) }
"#,
        "a.go",
        "b.go",
        r#"
//- a.go
// Copyright.
// All rights reserved.

//go:build linux

package a

func other() {}
//- b.go
// Copyright.
// All rights reserved.

//go:build linux

package a

import "fmt"

type total int

func (t total) String() string { return fmt.Sprint(1) }
"#,
    );
}

#[test]
fn a_go_method_moves_by_itself_but_only_within_its_package() {
    let fixture = Fixture::new(
        "//- go.mod\nmodule m\n//- a.go\npackage a\n\nimport \"m/total\"\n\ntype Cart int\n\nfunc (c Cart) size() {}\n\n\
         func (c *Cart) total() { total.Add() }\n//- b.go\npackage a\n\nfunc other() {}\n",
    );
    let method = target(&fixture, "a.go", "total");
    assert_changes(
        plan(&fixture.query(), &method, "b.go").unwrap(),
        "\n//- a.go\npackage a\n\ntype Cart int\n\nfunc (c Cart) size() {}\n\
         //- b.go\npackage a\n\nimport \"m/total\"\n\nfunc other() {}\n\nfunc (c *Cart) total() { total.Add() }\n",
    );
    let error = plan(&fixture.query(), &method, "other/c.go").err().unwrap();
    assert!(error.message.contains("Move Cart"), "{error:?}");
}

#[test]
fn a_go_constant_leaves_its_group_unless_the_group_counts() {
    check(
        "//- go.mod\nmodule m\n//- a.go\npackage a\n\nconst (\n\t// The sum.\n\ttotal   = 1  // Cents.\n\tanother = 20\n)\n",
        "a.go",
        "b.go",
        "\n//- a.go\npackage a\n\nconst (\n\tanother = 20\n)\n//- b.go\npackage a\n\n// The sum.\nconst total = 1 // Cents.\n",
    );
    let fixture = Fixture::new("//- go.mod\nmodule m\n//- a.go\npackage a\nconst (\n\ttotal = iota\n\tother\n)\n");
    assert_eq!(plan(&fixture.query(), &target(&fixture, "a.go", "total"), "b.go").err().unwrap().code, Code::Refused);
}

#[test]
fn rust_widens_what_is_now_used_from_another_module() {
    check(
        r#"
//- Cargo.toml
[package]
//- src/main.rs
mod cart;
//- src/cart.rs
const RATE: u8 = 2;

fn total() -> u8 { RATE }

pub fn show() { println!("{}", total()); }
"#,
        "src/cart.rs",
        "src/sum.rs",
        r#"
//- src/cart.rs
use crate::sum::total;

pub(crate) const RATE: u8 = 2;

pub fn show() { println!("{}", total()); }
//- src/main.rs
mod cart;
mod sum;
//- src/sum.rs
use crate::cart::RATE;

pub(crate) fn total() -> u8 { RATE }
"#,
    );
}

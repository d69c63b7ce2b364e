//! A project in each language whose answers are kept. Most of its edits change what a name means in another file.

pub(super) struct Project {
    /// The program that serves it.
    pub(super) server: &'static str,
    pub(super) files: &'static str,
    pub(super) main_file: &'static str,
    pub(super) unrelated_body: Edit,
    pub(super) edits: &'static [Edit],
}

/// The file at `path` holds either `old` or `new`.
pub(super) struct Edit {
    pub(super) name: &'static str,
    pub(super) path: &'static str,
    pub(super) old: &'static str,
    pub(super) new: &'static str,
}

const fn edit(name: &'static str, path: &'static str, old: &'static str, new: &'static str) -> Edit {
    Edit { name, path, old, new }
}

pub(super) const GO: Project = Project {
    server: "gopls",
    files: r#"
//- go.mod
module example.com/shop

go 1.21

require example.com/pick v0.0.0

replace example.com/pick => ../one
//- ../one/go.mod
module example.com/pick
//- ../one/pick.go
package pick

func Either[A, B any](first A, second B) A { return first }
//- ../two/go.mod
module example.com/pick
//- ../two/pick.go
package pick

func Either[A, B any](first A, second B) B { return second }
//- lines/lines.go
package lines

type Priced interface{ Price() int }

type Line struct{}

func (Line) Price() int { return 1 }

type Gift struct{}

func (Gift) Price() int { return 0 }
//- lines/first.go
package lines

func First() (line Line) { return }
//- lines/generated.go
package lines

var Default = Line{}
//- till.go
package shop

import (
	"example.com/pick"
	"example.com/shop/lines"
)

func Ring() int {
	either := pick.Either(lines.Line{}, lines.Gift{}).Price()
	return either +
		lines.First().Price() +
		lines.Default.Price()
}
//- desk.go
package shop

import "example.com/shop/lines"

var _ = lines.Default

func Tidy() int {
	return 7
}
"#,
    main_file: "till.go",
    unrelated_body: edit("a number", "desk.go", "return 7", "return 8"),
    edits: &[
        edit("a body that gains a use", "desk.go", "\treturn", "\tlines.First().Price()\n\treturn"),
        edit("a local implementer", "desk.go", "int {\n", "int {\n\ttype local struct{ lines.Gift }\n"),
        edit("a body above a declaration", "lines/lines.go", "{ return 1 }", "{\n\treturn 1\n}"),
        edit("a signature", "lines/first.go", "line Line", "line Gift"),
        edit("an ignored source", "lines/generated.go", "Line{}", "Gift{}"),
        edit("another package", "go.mod", "../one", "../two"),
        edit("a package's source", "../one/pick.go", "A { return first }", "B { return second }"),
    ],
};

pub(super) const PYTHON: Project = Project {
    server: "pyright-langserver",
    files: r#"
//- pyrightconfig.json
{ "pythonPlatform": "Linux", "extraPaths": ["../packages"] }
//- ../packages/pick.py
from typing import TypeVar
A = TypeVar("A")
B = TypeVar("B")
def either(first: A, second: B) -> A: ...
//- lines.py
class Line:
    def price(self) -> int:
        return 1

class Gift:
    def price(self) -> int:
        return 0
//- picks.py
import sys
import lines
from lines import Line as Usual

def first() -> lines.Line:
    raise NotImplementedError

def inferred():
    return Usual()

if sys.platform == "linux":
    native = lines.Line()
else:
    native = lines.Gift()
//- generated.py
import lines
default = lines.Line()
//- till.py
import generated
import pick
import picks
from lines import Gift, Line

def ring() -> None:
    picks.first().price()
    picks.inferred().price()
    picks.native.price()
    generated.default.price()
    pick.either(Line(), Gift()).price()
//- desk.py
import picks

LINK = "../../no-such-page"

def tidy() -> int:
    return 7
"#,
    main_file: "till.py",
    unrelated_body: edit("a number", "desk.py", "return 7", "return 8"),
    edits: &[
        edit("a body that gains a use", "desk.py", "    return", "    picks.first().price()\n    return"),
        edit("a body above a declaration", "lines.py", "return 1", "one = 1\n        return one"),
        edit("a body that gives a type", "picks.py", "return Usual()", "return lines.Gift()"),
        edit("a signature", "picks.py", "-> lines.Line", "-> lines.Gift"),
        edit("an import", "picks.py", "Line as Usual", "Gift as Usual"),
        edit("an option", "pyrightconfig.json", "Linux", "Windows"),
        edit("an ignored source", "generated.py", "Line()", "Gift()"),
        edit("a package's source", "../packages/pick.py", "-> A", "-> B"),
    ],
};

pub(super) const RUST: Project = Project {
    server: "rust-analyzer",
    files: r#"
//- Cargo.toml
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
[dependencies]
pick = { path = "../pick" }
//- Cargo.lock
version = 4

[[package]]
name = "pick"
version = "0.1.0"

[[package]]
name = "shop"
version = "0.1.0"
dependencies = [
 "pick",
]
//- ../pick/Cargo.toml
[package]
name = "pick"
version = "0.1.0"
edition = "2021"
//- ../pick/src/lib.rs
pub fn either<A, B>(_first: A, _second: B) -> A { unimplemented!() }
//- src/lib.rs
pub mod desk;
pub mod lines;
pub mod picks;
pub mod till;
//- src/lines.rs
pub trait Priced {}
pub struct Line;
impl Line { pub fn price(&self) -> u8 { 1 } }
impl Priced for Line {}
pub struct Gift;
impl Gift { pub fn price(&self) -> u8 { 0 } }
//- src/picks.rs
use crate::lines::Line as Usual;
pub fn first() -> crate::lines::Line { unimplemented!() }
pub fn usual() -> Usual { unimplemented!() }
//- src/till.rs
use crate::lines::{Gift, Line};
pub fn ring() {
    crate::picks::first().price();
    crate::picks::usual().price();
    pick::either(Line, Gift).price();
}
//- src/desk.rs
pub use crate::lines::*;
pub fn tidy() -> u8 {
    7
}
"#,
    main_file: "src/till.rs",
    unrelated_body: edit("a number", "src/desk.rs", "7", "9"),
    edits: &[
        edit("a body that gains a use", "src/desk.rs", "    7", "    crate::picks::first().price() + 7"),
        edit("an impl in a body", "src/desk.rs", "u8 {\n", "u8 {\n    impl Priced for Gift {}\n"),
        edit("a body above a declaration", "src/lines.rs", "{ 1 }", "{\n    1\n}"),
        edit("a signature", "src/picks.rs", "-> crate::lines::Line", "-> crate::lines::Gift"),
        edit("an import", "src/picks.rs", "Line as Usual", "Gift as Usual"),
        edit("a package's source", "../pick/src/lib.rs", "-> A", "-> B"),
    ],
};

pub(super) const TYPESCRIPT: Project = Project {
    server: "typescript-language-server",
    files: r#"
//- tsconfig.json
{ "include": ["src"], "compilerOptions": { "strict": true, "noEmit": true, "target": "es2022", "module": "esnext",
  "moduleResolution": "bundler", "paths": { "usual": ["./src/plain.ts"] } } }
//- node_modules/pick/package.json
{ "name": "pick", "version": "1.0.0", "types": "index.d.ts" }
//- node_modules/pick/index.d.ts
export declare function either<A, B>(first: A, second: B): A;
//- src/lines.ts
export class Line { private kind = 1; price(): number { return 1; } }
export class Gift { private kind = 2; price(): number { return 0; } }
//- src/plain.ts
import * as lines from "./lines";
export const usual = new lines.Line();
//- src/fancy.ts
import * as lines from "./lines";
export const usual = new lines.Gift();
//- src/picks.ts
import * as lines from "./lines";
export function first(): lines.Line { throw new Error(); }
export function inferred() { return new lines.Line(); }
//- src/generated.ts
import * as lines from "./lines";
export const made = new lines.Line();
//- src/till.ts
import { either } from "pick";
import { usual } from "usual";
import { made } from "./generated";
import { Gift, Line } from "./lines";
import { first, inferred } from "./picks";
export function ring(): void {
  first().price();
  inferred().price();
  usual.price();
  made.price();
  either(new Line(), new Gift()).price();
}
//- src/desk.ts
import * as picks from "./picks";
export function tidy(): number {
  return 7;
}
"#,
    main_file: "src/till.ts",
    unrelated_body: edit("a number", "src/desk.ts", "return 7", "return 8"),
    edits: &[
        edit("a body that gains a use", "src/desk.ts", "  return", "  picks.first().price();\n  return"),
        edit("a body above a declaration", "src/lines.ts", "{ return 1; }", "{\n  return 1;\n}"),
        edit("a body that gives a type", "src/picks.ts", "new lines.Line()", "new lines.Gift()"),
        edit("a signature", "src/picks.ts", "(): lines.Line", "(): lines.Gift"),
        edit("an option", "tsconfig.json", "plain.ts", "fancy.ts"),
        edit("an ignored source", "src/generated.ts", "Line()", "Gift()"),
        edit("a package's source", "node_modules/pick/index.d.ts", "): A", "): B"),
    ],
};

//! Symbol info, hierarchies, call graphs and the audit, against real servers.

use serde_json::json;
use symbridge_tests::{Mcp, assert_holds, assert_lacks, places, processes};

use crate::servers::{on_csharp_servers, with_csharp_server};
use crate::support::fixture;

const CSHARP_SHAPES: &str = "using Base = Shop.Core.Shape;
public interface IShape { double Area(); }
public class Square() : Base(4)
{
    public override double Area() => Ping(2);
    public double Area(int scale) => scale;
    int Ping(int n) => n > 0 ? Pong(n - 1) : 0;
    int Pong(int n) { Console.WriteLine(n); return Ping(n); }
}
public sealed class Tile : Square { public override double Area() => 1; }
public class Field : List<IShape> { public double Area() => 0; }
namespace Shop.Core { public abstract class Shape(int sides) : IShape { public abstract double Area(); } }
";

const PYTHON_SHAPES: &str = "import json
class Shape:
    def area(self) -> str: return json.dumps(ping(2))
class Square(Shape):
    def area(self) -> str: return ''
class Tile(Square):
    def area(self) -> str: return ''
class Field(list[Shape]):
    def area(self) -> str: return ''
def ping(n: int) -> int: return pong(n)
def pong(n: int) -> int: return ping(n)
";

const TYPESCRIPT_SHAPES: &str = "export interface Shape { area(): string }
export class Square implements Shape {
  area() { return JSON.stringify(ping(2)); }
}
export class Tile extends Square { area() { return ''; } }
export class Field extends Array<Shape> { size() { return 0; } }
function ping(n: number): number { return pong(n); }
function pong(n: number): number { return ping(n); }
";

/// The lines of the rows of a complete answer that is all about one file.
#[track_caller]
fn lines(mcp: &mut Mcp, tool: &str, arguments: serde_json::Value) -> Vec<String> {
    let answer = mcp.call(tool, arguments);
    assert!(answer.lines().next().unwrap().ends_with("(complete)"), "{answer}");
    places(&answer).0.iter().map(|place| place.rsplit_once(':').unwrap().1.to_owned()).collect()
}

on_csharp_servers!(csharp_hierarchies_calls_and_library_symbols);

fn csharp_hierarchies_calls_and_library_symbols(server: &str) {
    let sandbox = with_csharp_server(fixture("csharp"), server).with_files(&[("src/Core/Shapes.cs", CSHARP_SHAPES)]);
    let mcp = &mut sandbox.serve();
    assert_eq!(lines(mcp, "get_type_hierarchy", json!({ "name_path": "IShape" })), ["12", "3-9", "10"]);
    assert_eq!(
        lines(mcp, "get_type_hierarchy", json!({ "name_path": "Tile", "direction": "base" })),
        ["3-9", "12", "2"]
    );
    assert_eq!(lines(mcp, "find_implementations", json!({ "name_path": "IShape/Area" })), ["5", "10", "12"]);
    assert_eq!(lines(mcp, "get_call_graph", json!({ "name_path": "Pong", "depth": 2 })), ["7", "5", "8"]);
    let callees = mcp.call("get_call_graph", json!({ "name_path": "Ping", "direction": "callees", "depth": 3 }));
    assert_holds(&callees, "7 method Square/Ping, call at 8 (cycle)\noutside the project\n  WriteLine, call at 8");

    let used = mcp.call("get_symbol_info", json!({ "relative_path": "src/Api/Program.cs", "line": 4, "column": 38 }));
    assert_holds(&used, "is method OrderService/Find[1] (complete)");
    assert_holds(&used, "doc: Looks an order up by its name.");
    let library = mcp.call("get_symbol_info", json!({ "name_path": "Console/WriteLine", "include_body": true }));
    assert!(library.contains("outside the project") && library.contains("static void WriteLine("), "{library}");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn python_hierarchies_calls_and_library_symbols() {
    let sandbox = fixture("python").with_files(&[("shapes.py", PYTHON_SHAPES)]);
    let mcp = &mut sandbox.serve();
    assert_eq!(lines(mcp, "get_type_hierarchy", json!({ "name_path": "Square" })), ["2-3", "6-7"]);
    assert_eq!(lines(mcp, "find_implementations", json!({ "name_path": "Shape/area" })), ["5", "7"]);
    assert_eq!(lines(mcp, "get_call_graph", json!({ "name_path": "pong", "depth": 2 })), ["10", "3", "11"]);
    assert_eq!(
        lines(mcp, "get_call_graph", json!({ "name_path": "Shape/area", "direction": "callees" })),
        ["10", "dumps,"]
    );
    assert_holds(&mcp.call("get_symbol_info", json!({ "name_path": "json.dumps" })), "def dumps(obj: Any");
    assert_holds(
        &mcp.call("get_symbol_info", json!({ "relative_path": "shop/checkout.py", "line": 8, "name_path": "order" })),
        "order: int",
    );
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn typescript_hierarchies_calls_and_library_symbols() {
    let sandbox = fixture("typescript").with_files(&[("src/shapes.ts", TYPESCRIPT_SHAPES)]);
    let mcp = &mut sandbox.serve();
    assert_eq!(lines(mcp, "get_type_hierarchy", json!({ "name_path": "Square" })), ["1", "5"]);
    assert_eq!(lines(mcp, "find_implementations", json!({ "name_path": "Shape/area" })), ["3", "5"]);
    assert_eq!(lines(mcp, "get_call_graph", json!({ "name_path": "pong", "depth": 2 })), ["7", "3", "8"]);
    assert_eq!(
        lines(mcp, "get_call_graph", json!({ "name_path": "Square/area", "direction": "callees" })),
        ["7", "stringify,"]
    );
    assert_holds(&mcp.call("get_symbol_info", json!({ "name_path": "JSON.stringify" })), "lib.es5.d.ts");
    assert_holds(
        &mcp.call("get_symbol_info", json!({ "name_path": "Square/area" })),
        "type: (method) Square.area(): string",
    );
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn python_aliases_are_followed_and_a_broken_import_is_unverified() {
    let sandbox = fixture("python");
    let mut mcp = sandbox.serve();
    assert_eq!(lines(&mut mcp, "find_referencing_symbols", json!({ "name_path": "total" })), ["2", "8"]);
    sandbox.write(
        "tools/report.py",
        "from warehouse.orders import total\n\ntotal([])\n\ndef local(total: int): return total\n",
    );
    let answer = mcp.call("find_referencing_symbols", json!({ "name_path": "total" }));
    assert_holds(&answer, "(partial: 2 places where the server cannot resolve the name");
    assert_eq!(places(&answer).1, ["tools/report.py:1", "tools/report.py:3"]);
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_python_project_rooted_inside_its_own_package_is_never_wrongly_complete() {
    let mut sandbox = fixture("python");
    sandbox.root.push("shop");
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "OrderService" }));
    let (confirmed, unverified) = places(&answer);
    assert_eq!([confirmed, unverified.clone()].concat(), ["checkout.py:1", "checkout.py:5"]);
    assert_eq!(answer.contains("(partial"), !unverified.is_empty(), "{answer}");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn a_typescript_monorepo_without_references_is_searched_package_by_package() {
    let sandbox = fixture("typescript").with_files(&[
        ("near/tsconfig.json", "{}"),
        ("near/use.ts", "import { total } from '../src/orders';\ntotal([]);"),
        (".gitignore", "dist"),
        ("dist/orders.d.ts", "export declare function total(orders: unknown[]): number;"),
        ("built/tsconfig.json", "{}"),
        ("built/use.ts", "import * as orders from '../dist/orders';\norders.total([]);"),
        ("far/tsconfig.json", "{}"),
        ("far/use.ts", "import { total } from '@shop/orders';\ntotal([]);"),
    ]);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "total" }));
    let (confirmed, unverified) = places(&answer);
    assert_eq!(confirmed, ["near/use.ts:1", "near/use.ts:2", "src/checkout.ts:1", "src/checkout.ts:6"], "{answer}");
    assert_eq!(unverified, ["built/use.ts:2", "far/use.ts:1", "far/use.ts:2"]);
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_server_can_be_warmed_restarted_and_killed() {
    // A kept answer would not wait for the restarted server.
    let sandbox = fixture("python").with_env("SYMBRIDGE_STORE_BINDINGS", "0");
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("restart_language_server", json!({})), "No server was running");
    assert_holds(&mcp.call("warm_language_server", json!({})), "python: Loading, pyright");
    assert_eq!(lines(&mut mcp, "find_referencing_symbols", json!({ "name_path": "UserService/find" })), ["7"]);
    let first = mcp.server_process().unwrap();
    assert_holds(&mcp.call("restart_language_server", json!({ "language": "Py" })), "python: Loading");
    assert_eq!(lines(&mut mcp, "find_referencing_symbols", json!({ "name_path": "UserService/find" })), ["7"]);
    assert!(!processes::any_alive(&[first]));
    assert_eq!(mcp.call("kill_language_server", json!({})), "Stopped the server for python");
    assert_eq!(processes::descendants(mcp.id()), [0; 0]);
    assert_lacks(&mcp.status(), "pid");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn an_alias_in_an_ignored_file_makes_the_answer_partial() {
    let sandbox = fixture("python").with_files(&[(".symbridge/project.yml", "ignored_paths: shop/checkout.py")]);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "total" }));
    assert_holds(&answer, "(partial: shop/checkout.py calls it ");
}

#[test]
#[cfg_attr(lacks = "lua-language-server", ignore = "needs lua-language-server")]
fn lua_uses_are_found_through_aliases_and_in_files_that_the_server_skips() {
    let call = "local orders = require('shop.orders')\norders.total({})\n";
    let large = call.to_owned() + &"-- A line that only makes the file long.\n".repeat(15_000);
    let sandbox = fixture("lua").with_files(&[
        (".luarc.json", r#"{ "workspace.ignoreDir": ["skipped"] }"#),
        ("alias.lua", "local sum = require('shop.orders').total\nsum({})\n"),
        ("large.lua", &large),
        ("skipped/use.lua", call),
    ]);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "M/total" }));
    assert_holds(&answer, "(complete)");
    assert_eq!(places(&answer).0, ["alias.lua:1", "alias.lua:2", "large.lua:2", "skipped/use.lua:2"], "{answer}");
}

#[test]
#[cfg_attr(lacks = "lua-language-server", ignore = "needs lua-language-server")]
fn a_lua_call_on_an_untyped_receiver_is_unverified() {
    let untyped = "return function(service, text)\n  return service:find(string.find(text, 'a'))\nend\n";
    let sandbox = fixture("lua").with_files(&[("untyped.lua", untyped)]);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "OrderService/find" }));
    assert_holds(&answer, "(partial: 1 place where the server cannot resolve the name");
    assert_eq!(places(&answer).1, ["untyped.lua:2"], "{answer}");
}

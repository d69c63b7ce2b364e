//! Which files a server is asked about after a change.

use super::csharp::{ROSLYN, shop};
use super::*;

const FILLERS: usize = 60;

/// `files` are the changed one, any others, and last the one that must be reached or left alone.
fn is_reached(files: &[(&str, &str)], old: &str, new: &str) -> bool {
    let extension = files[0].0.rsplit('.').next().unwrap();
    let (sandbox, script) = if extension == "cs" {
        shop(ROSLYN)
    } else {
        let sandbox = crate::sandbox(&[]);
        let script = install(&sandbox, "checker");
        let server = |language: &str, name: &str| format!("  {language}: {{ server_path: checker, server: {name} }}\n");
        let servers = [server("python", "pyright"), server("typescript", "tsc"), server("go", "gopls")];
        sandbox.write(".symbridge/project.yml", format!("ls_specific_settings:\n{}", servers.concat()));
        (sandbox, script)
    };
    let place = |file: &str| format!("Core/{file}");
    (0..FILLERS).for_each(|n| sandbox.write(&place(&format!("filler{n}.{extension}")), ""));
    files.iter().for_each(|(file, text)| sandbox.write(&place(file), text));
    let mut mcp = sandbox.serve();
    mcp.call("check_compilation", json!({ "relative_path": place(files[0].0) }));
    let edit = json!({ "op": "replace_text", "relative_path": place(files[0].0), "needle": old, "repl": new });
    mcp.call("apply_edits", json!({ "edits": [edit], "preview": true }));
    let asked = script.received("textDocument/diagnostic");
    let last = files.last().unwrap().0;
    asked.iter().any(|it| it["params"]["textDocument"]["uri"].as_str().unwrap().ends_with(last))
}

#[test]
fn a_body_under_a_stated_type_reaches_no_other_file() {
    assert!(!is_reached(
        &[("a.cs", "class A { int F() => 1; }"), ("z.cs", "class Z { int G(A a) => a.F(); }")],
        "1",
        "2"
    ));
    assert!(!is_reached(&[("a.py", "def f() -> int:\n    return 1\n"), ("z.py", "f()\n")], "1", "2"));
}

#[test]
fn csharp_reaches_what_does_not_name_the_change() {
    let (maker, user) =
        (("m.cs", "class M { public A Make() => null; }"), ("z.cs", "class Z { void G(M m) { Use(m.Make()); } }"));
    assert!(is_reached(&[("a.cs", "class A : B { }"), maker, user], " : B", ""));
    assert!(is_reached(&[("a.cs", "struct A { int x; }"), maker, user], "int x;", "string y;"));
    assert!(is_reached(&[("a.cs", "class A { void Dispose() { } }"), maker, user], "Dispose", "Close"));
    let heirs = [
        ("a.cs", "interface A { int F() { return 1; } }"),
        ("m.cs", "interface M : A { }"),
        ("z.cs", "class Z : M { }"),
    ];
    assert!(is_reached(&heirs, " { return 1; }", ";"));
    assert!(is_reached(
        &[("a.cs", "namespace App.Old;"), ("z.cs", "namespace App; class Z { Task t; }")],
        "Old",
        "Task"
    ));
}

#[test]
fn order_and_inferred_types_are_part_of_the_surface() {
    assert!(is_reached(
        &[("a.py", "class P:\n    a: int\n    b: str\n"), ("z.py", "P(1, '')\n")],
        "a: int\n    b: str",
        "b: str\n    a: int"
    ));
    assert!(is_reached(
        &[("a.go", "package a\ntype P struct {\na int\nb string\n}\n"), ("z.go", "package a\nvar z = P{1, \"\"}\n")],
        "a int\nb string",
        "b string\na int"
    ));
    assert!(is_reached(
        &[("a.py", "def f():\n    return 1\n"), ("m.py", "def g():\n    return f()\n"), ("z.py", "g()\n")],
        "1",
        "''"
    ));
    assert!(is_reached(
        &[("a.py", "class A:\n    def load(self) -> None:\n        self.rows = []\n"), ("z.py", "A().rows\n")],
        "rows",
        "cells"
    ));
}

#[test]
fn a_default_export_is_followed_under_any_name() {
    let button = ("btn.ts", "export default function button(a: number): void {}\n");
    let again = ("index.ts", "export { default as Btn } from \"./btn\";\n");
    assert!(is_reached(&[button, again, ("z.ts", "import { Btn } from \".\";\nBtn(1);\n")], "number", "string"));
    let lazy = ("m.ts", "export const load = async () => (await import(\"./btn\")).default;\n");
    assert!(is_reached(&[button, lazy, ("z.ts", "(await load())(1);\n")], "number", "string"));
}

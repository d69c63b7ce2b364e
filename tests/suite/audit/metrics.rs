use serde_json::json;
use symbridge_tests::assert_holds;

use crate::sandbox;

/// Each has a loop, an `if` with an `else`, a short circuit, and two arms beside a default: five forks.
const FORKS: [(&str, &str); 15] = [
    (
        "a.cs",
        "class A { void f() { foreach (var x in y) if (a && b) {} else {} switch (x) { case 1: break; case 2: break; default: break; } } }",
    ),
    (
        "a.ts",
        "function f() { for (const x of y) if (a && b) {} else {} switch (x) { case 1: break; case 2: break; default: } }",
    ),
    (
        "a.js",
        "const f = () => { while (x) if (a || b) {} else {} switch (x) { case 1: break; case 2: break; default: } }",
    ),
    (
        "a.py",
        "def f():\n  for x in y:\n    if a and b: pass\n    else: pass\n  match x:\n    case 1: pass\n    case 2: pass\n    case _: pass\n",
    ),
    ("a.rs", "fn f() { for x in &&y { if a && b {} else { g(|| 1) } } match x { 1 => {} 2 => {} _ => {} } }"),
    (
        "a.go",
        "package a\nfunc f() { for { if a && b {} else {} }\n switch x { case 1: g(); case 2: g(); default: g() } }",
    ),
    (
        "A.java",
        "class A { void f() { for (int x : y) if (a && b) {} else {} switch (x) { case 1: break; case 2: break; default: } } }",
    ),
    (
        "a.kt",
        "fun f() {\n  for (x in y) { if (a && b) g() else g() }\n  when (x) {\n 1 -> g()\n 2 -> g()\n else -> g()\n }\n}\n",
    ),
    (
        "a.cpp",
        "void f(int&& y) { for (int x : y) if (a && b) {} else {} switch (x) { case 1: break; case 2: break; default: break; } }",
    ),
    (
        "a.rb",
        "def f\n  while x\n    if a && b then g else g end\n  end\n  case x\n  when 1 then g\n  when 2 then g\n  else g\n  end\nend\n",
    ),
    (
        "a.php",
        "<?php function f() { foreach ($y as $x) if ($a && $b) {} else {} switch ($x) { case 1: break; case 2: break; default: } }",
    ),
    (
        "a.sh",
        "f() {\n  for x in y; do if a && b; then g; else g; fi; done\n  case $x in 1) g ;; 2) g ;; *) g ;; esac\n}\n",
    ),
    (
        "a.dart",
        "void f() { for (var x in y) if (a && b) {} else {} switch (x) { case 1: break; case 2: break; default: break; } }",
    ),
    (
        "a.ex",
        "defmodule A do\n  def f do\n    for x <- y do\n      if a && b, do: g(fn z -> z end), else: 2\n    end\n    case x do\n      1 -> 1\n      2 -> 2\n      _ -> 3\n    end\n  end\nend\n",
    ),
    ("a.lua", "function f() for x in y do if a and b then elseif c then else end end do repeat until d end end"),
];

#[test]
fn the_same_forks_count_alike_in_every_language() {
    let answer = sandbox(&FORKS).call("get_metrics", json!({}));
    assert_holds(&answer, "15 functions (syntax)");
    assert_eq!(answer.matches(": complexity 6, ").count(), FORKS.len(), "{answer}");
}

#[test]
fn lines_are_counted_and_functions_ranked() {
    let code = "# A comment.\n\ndef long(a, b):\n    \"\"\"Doc.\"\"\"\n    a = '# no comment'\n    return a  # a remark\n\ndef forks(a):\n    return 1 if a else 2\n";
    let sandbox = sandbox(&[("a.py", code), ("b.g.cs", "class B { void F() {} }"), ("notes.md", "if")]);
    let expected = "1 file, 5 lines of code, 2 functions (syntax)
left out: 1 generated file
python: 1 file, 5 lines of code, 2 functions, 0 types; 2 comment and 2 blank lines; complexity 1.5 on average, 2 at most
a.py
  8-9 forks: complexity 2, 2 lines, 1 parameter
  3-6 long: complexity 1, 4 lines, 2 parameters";
    assert_eq!(sandbox.call("get_metrics", json!({})), expected);
    let by_lines = sandbox.call("get_metrics", json!({ "sort_by": "lines", "limit": 1, "include_generated": true }));
    assert_holds(&by_lines, "a.py\n  3-6 long: complexity 1, 4 lines, 2 parameters\n2 more of 3 rows");
    let by_parameters = sandbox.call("get_metrics", json!({ "sort_by": "parameters", "limit": 1 }));
    assert_holds(&by_parameters, "a.py\n  3-6 long: ");
}

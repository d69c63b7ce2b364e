//! These tests edit declarations in short texts, and every declaration of the languages' samples.

use std::path::Path;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Grammar, SymbolId};
use symbridge_cache::text::{Encoding, RelPath, Replacement, Saved, Source};
use symbridge_navigate::name_path::NamePath;

use super::layout::Layout;
use super::{add_member, delete, insert_after, insert_before, replace};
use crate::line_ends::apply_fitted;

type Edit = fn(&Document, SymbolId, &str) -> Result<Vec<Replacement>>;
const DELETE: Edit = |document, id, _| delete(document, id);

fn document(file: &str, text: &str) -> Document {
    let path = RelPath::parse(file);
    Document::unsaved(path.clone(), Grammar::for_path(&path).unwrap(), Source::new(text.into()).into())
}

fn edited(document: &Document, id: SymbolId, edit: Edit, body: &str) -> Result<String> {
    let saved = Saved::decode("a.txt", document.source.text().as_bytes().into(), Encoding::default()).unwrap();
    Ok(apply_fitted(&saved, &edit(document, id, body)?).unwrap().source.text().to_owned())
}

/// The text after the edit, or its error.
fn run(edit: Edit, file: &str, text: &str, name: &str, body: &str) -> String {
    let document = document(file, text);
    let pattern = NamePath::parse(name).unwrap();
    let id =
        (0..document.outline.symbols.len()).find(|&id| pattern.fit(document.grammar, &document.outline, id).is_some());
    edited(&document, id.expect("the symbol"), edit, body).unwrap_or_else(|error| error.to_string())
}

/// Each case is a file's name and text, a symbol, a body, and the text afterwards.
#[track_caller]
fn check(edit: Edit, cases: &[[&str; 5]]) {
    let mut wrong = String::new();
    for [file, text, name, body, expected] in cases {
        let got = run(edit, file, text, name, body);
        // An error is expected by its code alone.
        let is_right = got == *expected || expected.ends_with(':') && got.starts_with(expected);
        if !is_right {
            wrong += &format!("{name} in {text:?} with {body:?}\n     got {got:?}\nexpected {expected:?}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_whole_declaration_is_replaced_with_its_keywords() {
    check(
        replace,
        &[
            ["a.py", "LIMIT = 10\n", "LIMIT", "LIMIT = 20", "LIMIT = 20\n"],
            ["a.ts", "export const f = () => 1;\n", "f", "export const f = () => 2;\n", "export const f = () => 2;\n"],
            ["a.go", "package a\n\ntype T int\n", "T", "type T string", "package a\n\ntype T string\n"],
            ["a.rs", "struct S {\n    a: u8,\n}\n", "a", "a: u16, // wider", "struct S {\n    a: u16, // wider\n}\n"],
            ["a.cs", "enum E { A, B }", "A", "A = 1 // one", "enum E { A = 1, // one\n B }"],
            ["a.py", "X = 1  # why\n", "X", "X = 2  # why", "X = 2  # why\n"],
        ],
    );
}

#[test]
fn a_body_that_is_no_declaration_is_refused() {
    check(
        replace,
        &[
            ["a.py", "def f():\n    return 1\n", "f", "print(2)", "invalid_argument:"],
            ["a.py", "def f(): ...\n", "f", "    total = 5\n    print(total)", "invalid_argument:"],
            ["a.py", "def f(): ...\n", "f", "def inner(): ...\nreturn inner", "invalid_argument:"],
            ["a.ts", "export function g(a) {}\n", "g", "const b = a + 1;\nreturn b;", "invalid_argument:"],
            ["a.py", "def f():\n    return 1\n", "f", " \n", "invalid_argument:"],
        ],
    );
}

#[test]
fn one_of_several_declarators_is_replaced_alone() {
    check(
        replace,
        &[
            ["a.cs", "class C { int a, b; }", "b", "b = 2", "class C { int a, b = 2; }"],
            ["a.cs", "class C { int a, b; }", "b", "int b = 2;", "class C { int a, b = 2; }"],
            ["a.cs", "class C { int a, b; }", "a", "int a = 2;", "class C { int a = 2, b; }"],
            ["a.cs", "class C { int a, b; }", "b", "long a, b = 2;", "class C { long a, b = 2; }"],
            ["a.cs", "class C { int a, b; }", "b", "long b;", "refused:"],
            ["a.ts", "const a = 1, b = 2;\n", "b", "const b = 3;", "const a = 1, b = 3;\n"],
            ["a.py", "a, b = 1, 2\n", "a", "a = 5", "refused:"],
            ["a.py", "a, b = 1, 2\n", "a", "a, b = 5, 2", "a, b = 5, 2\n"],
            ["a.py", "a = b = 1\n", "a", "a = 5", "refused:"],
            ["a.ts", "const { a, b } = c;\n", "a", "const a = 1;", "refused:"],
            ["a.go", "package a\nvar a, b = 1, 2\n", "b", "var b = 3", "refused:"],
        ],
    );
}

#[test]
fn attributes_and_docs_stay_unless_new_ones_come() {
    let old = "class C\n{\n    /// Old.\n    [A]\n    void F() { }\n}\n";
    check(
        replace,
        &[
            ["a.cs", old, "F", "void G() { }", "class C\n{\n    /// Old.\n    [A]\n    void G() { }\n}\n"],
            ["a.cs", old, "F", "[B]\nvoid G() { }", "class C\n{\n    /// Old.\n    [B]\n    void G() { }\n}\n"],
            ["a.cs", old, "F", "/// New.\nvoid G() { }", "class C\n{\n    /// New.\n    [A]\n    void G() { }\n}\n"],
            ["a.py", "@cache\ndef f(): ...\n", "f", "def f():\n    return 1", "@cache\ndef f():\n    return 1\n"],
            ["a.py", "def f():\n    'Doc.'\n", "f", "def f(a: int):\n    b()", "def f(a: int):\n    'Doc.'\n    b()\n"],
            ["a.py", "def f():\n    'Doc.'\n", "f", "def f(): ...", "def f():\n    'Doc.'\n    ...\n"],
            ["a.py", "def f():\n    'Doc.'\n", "f", "def f():\n    'New.'", "def f():\n    'New.'\n"],
            ["a.py", "# Why.\ndef f(): ...\n", "f", "# Why.\ndef g(): ...", "# Why.\ndef g(): ...\n"],
            [
                "a.rs",
                "/// Old.\n#[inline]\nfn f() {}\n",
                "f",
                "/// New.\nfn g() {}",
                "/// New.\n#[inline]\nfn g() {}\n",
            ],
            [
                "a.java",
                "class C {\n  @Override\n  void f() {}\n}",
                "f",
                "void g() {}",
                "class C {\n  @Override\n  void g() {}\n}",
            ],
            ["a.ts", "@Dec\nexport class A {}\n", "A", "export class B {}", "@Dec\nexport class B {}\n"],
            [
                "a.go",
                "package a\n\n// Old.\nfunc f() {}\n",
                "f",
                "// New.\nfunc f() {}",
                "package a\n\n// New.\nfunc f() {}\n",
            ],
        ],
    );
}

#[test]
fn a_body_fits_however_it_was_indented() {
    let (old, new) = ("class C:\n    def f(self):\n        pass\n", "class C:\n    def f(self):\n        return 1\n");
    for body in [
        "def f(self):\n    return 1",
        "def f(self):\n        return 1",
        "    def f(self):\n        return 1\n\n",
        "def f(self):\n\treturn 1",
    ] {
        check(replace, &[["a.py", old, "f", body, new]]);
    }
    let (old, new) = ("class C {\n\tvoid F() { }\n}", "class C {\n\tvoid F()\n\t{\n\t\tG();\n\t}\n}");
    for body in [
        "void F()\n{\n    G();\n}",
        "void F()\n\t{\n\t\tG();\n\t}",
        "        void F()\n        {\n            G();\n        }",
    ] {
        check(replace, &[["a.cs", old, "F", body, new]]);
    }
}

#[test]
fn a_closing_bracket_inside_a_body_does_not_set_its_level() {
    let old = "class C:\n    def f(self): ...\n";
    let two = "def f(self):\n        g()\n\n    def h(self):\n        g()";
    check(replace, &[["a.py", old, "f", two, &format!("class C:\n    {two}\n")]]);
    check(
        replace,
        &[
            [
                "a.py",
                old,
                "f",
                "def f(self):\n    g(\n        1\n    )",
                "class C:\n    def f(self):\n        g(\n            1\n        )\n",
            ],
            [
                "a.py",
                old,
                "f",
                "def f(\n        self,\n    ):\n        g()",
                "class C:\n    def f(\n        self,\n    ):\n        g()\n",
            ],
            [
                "a.cs",
                "class C {\n    int a;\n}",
                "a",
                "D a =\n    new()\n    {\n    };",
                "class C {\n    D a =\n        new()\n        {\n        };\n}",
            ],
        ],
    );
}

#[test]
fn string_literals_are_written_as_sent() {
    check(
        replace,
        &[
            [
                "a.py",
                "class C:\n    x = 1\n",
                "x",
                "x = '''a\n b\\n $1\n'''",
                "class C:\n    x = '''a\n b\\n $1\n'''\n",
            ],
            [
                "a.py",
                "class C:\n    x = 1\n",
                "x",
                "def f():\n    '''a\n    b'''",
                "class C:\n    def f():\n        '''a\n        b'''\n",
            ],
            [
                "a.cs",
                "class C {\n    int x;\n}",
                "x",
                "string F() {\n    return @\"a\nb\";\n}",
                "class C {\n    string F() {\n        return @\"a\nb\";\n    }\n}",
            ],
            [
                "a.ts",
                "class C {\n  x = 1;\n}",
                "x",
                "f() {\n  return `a${1}\n// b`;\n}",
                "class C {\n  f() {\n    return `a${1}\n// b`;\n  }\n}",
            ],
            [
                "a.sh",
                "if a; then\n  f() { :; }\nfi\n",
                "f",
                "f() {\n  cat <<E\na\nE\n}",
                "if a; then\n  f() {\n    cat <<E\na\nE\n  }\nfi\n",
            ],
            [
                "a.rb",
                "class C\n  def f; end\nend\n",
                "f",
                "def f\n  <<E\na\nE\nend",
                "class C\n  def f\n    <<E\na\nE\n  end\nend\n",
            ],
            [
                "a.php",
                "<?php class C {\n  function f() {}\n}",
                "f",
                "function f() {\n  return <<<E\na\nE;\n}",
                "<?php class C {\n  function f() {\n    return <<<E\na\nE;\n  }\n}",
            ],
        ],
    );
}

#[test]
fn lines_keep_their_own_ends() {
    check(
        replace,
        &[
            [
                "a.py",
                "def f():\r\n    a()\n    b()\r\n",
                "f",
                "def f():\n    a()\n    c()\n    b()",
                "def f():\r\n    a()\n    c()\r\n    b()\r\n",
            ],
            ["a.py", "x = 1\rdef f(): ...", "f", "def f():\r\n    a()", "x = 1\rdef f():\r    a()"],
        ],
    );
}

#[test]
fn half_a_conditional_is_not_replaced_or_deleted() {
    let text = "class C {\n#if A\nvoid F(int a)\n#else\nvoid F()\n#endif\n{ }\n}";
    check(replace, &[["a.cs", text, "F[0]", "void F() { }", "refused:"]]);
    check(DELETE, &[["a.cs", text, "F[1]", "", "refused:"]]);
}

#[test]
fn insertions_land_on_a_line_boundary_spaced_like_their_neighbours() {
    check(
        insert_after,
        &[
            ["a.py", "A = [\n    1,\n]  # end\nB = 2\n", "A", "C = 3", "A = [\n    1,\n]  # end\nC = 3\nB = 2\n"],
            ["a.py", "def f(): ...", "f", "def g(): ...\n", "def f(): ...\n\n\ndef g(): ..."],
            [
                "a.cs",
                "class C\n{\n    void F() { }\n}\n",
                "F",
                "void G()\n{\n}",
                "class C\n{\n    void F() { }\n\n    void G()\n    {\n    }\n}\n",
            ],
            ["a.cs", "class C {\n  int a, b;\n}", "a", "int c;", "class C {\n  int a, b;\n  int c;\n}"],
            ["a.cs", "class C { int a; }", "a", "int c;", "class C { int a; int c; }"],
            ["a.cs", "enum E {\n  A // first\n}", "A", "B", "enum E {\n  A, // first\n  B\n}"],
            ["a.cs", "record R(int A);", "A", "int B", "record R(int A, int B);"],
            ["a.rs", "struct S {\n    a: u8,\n}", "a", "b: u8", "struct S {\n    a: u8,\n    b: u8,\n}"],
            ["a.java", "enum E {\n  A;\n  int x;\n}", "A", "B", "enum E {\n  A,\n  B;\n  int x;\n}"],
            ["a.rb", "A = <<~E\n  a\nE\nB = 1\n", "A", "C = 2", "A = <<~E\n  a\nE\nC = 2\nB = 1\n"],
        ],
    );
    check(
        insert_before,
        &[
            [
                "a.py",
                "import a\n\n\n# Why.\n@b\ndef f(): ...\n",
                "f",
                "def g(): ...",
                "import a\n\n\ndef g(): ...\n\n\n# Why.\n@b\ndef f(): ...\n",
            ],
            ["a.sh", "#!/bin/sh\nA=1\n", "A", "B=2", "#!/bin/sh\nB=2\nA=1\n"],
            [
                "a.cs",
                "class C {\n  #region R\n  /// Doc.\n  int a;\n  #endregion\n}",
                "a",
                "int b;",
                "class C {\n  #region R\n  int b;\n  /// Doc.\n  int a;\n  #endregion\n}",
            ],
            ["a.cs", "enum E { A }", "A", "B", "enum E { B, A }"],
        ],
    );
}

#[test]
fn an_enum_keeps_its_constants_before_its_other_members() {
    let with_method = "enum E {\n  A;\n\n  int f() {}\n}";
    check(
        add_member,
        &[
            ["a.java", with_method, "E", "B(1)", "enum E {\n  A,\n  B(1);\n\n  int f() {}\n}"],
            ["a.java", "enum E {\n  A\n}", "E", "@Deprecated B", "enum E {\n  A,\n  @Deprecated B\n}"],
            ["a.java", "enum E {\n  A\n}", "E", "E(int x) {}", "enum E {\n  A;\n\n  E(int x) {}\n}"],
            ["a.java", "enum E {\n  A\n}", "E", "static {}", "enum E {\n  A;\n\n  static {}\n}"],
            ["a.java", "enum E {\n  A\n}", "E", "@Override int f() {}", "enum E {\n  A;\n\n  @Override int f() {}\n}"],
            ["a.java", "enum E {}", "E", "int f() {}", "enum E {;\n    int f() {}\n}"],
            ["a.dart", "enum E {\n  a,\n}", "E", "b", "enum E {\n  a,\n  b,\n}"],
            [
                "a.kt",
                "enum class E(val n: Int) {\n  A(1)\n}",
                "E",
                "B(2)",
                "enum class E(val n: Int) {\n  A(1),\n  B(2)\n}",
            ],
        ],
    );
}

#[test]
fn what_follows_the_constants_of_an_enum_is_kept() {
    check(
        add_member,
        &[
            [
                "a.java",
                "enum E {\n  A;\n  static { g(); }\n}",
                "E",
                "int n;",
                "enum E {\n  A;\n  static { g(); }\n\n  int n;\n}",
            ],
            ["a.java", "enum E {\n  A /* one */,\n}", "E", "int n;", "enum E {\n  A /* one */;\n\n  int n;\n}"],
        ],
    );
}

#[test]
fn a_declaration_whose_members_are_elsewhere_takes_none() {
    check(
        add_member,
        &[
            ["a.rs", "mod cart;\n", "cart", "fn f() {}", "invalid_argument:"],
            ["a.ts", "type Id = string;\n", "Id", "a: number", "invalid_argument:"],
        ],
    );
}

#[test]
fn a_member_of_a_namespace_without_braces_goes_after_the_last_endif() {
    let text = "namespace Shop;\n#if X\nclass A {}\n#endif\n";
    check(add_member, &[["a.cs", text, "Shop", "class B {}", &format!("{text}\nclass B {{}}\n")]]);
}

#[test]
fn a_member_goes_last_in_its_type() {
    check(
        add_member,
        &[
            ["a.cs", "class C\n{\n}\n", "C", "int a;", "class C\n{\n    int a;\n}\n"],
            ["a.cs", "class C { }\n", "C", "int a;", "class C {\n    int a;\n}\n"],
            ["a.cs", "record R(int A);\n", "R", "int b;", "record R(int A)\n{\n    int b;\n}\n"],
            [
                "a.cs",
                "class C {\n#if A\n  int a;\n#endif\n}",
                "C",
                "int b;",
                "class C {\n#if A\n  int a;\n#endif\n\n  int b;\n}",
            ],
            [
                "a.py",
                "class C:\n    def __init__(self):\n        self.a = 1\n",
                "C",
                "def f(self): ...",
                "class C:\n    def __init__(self):\n        self.a = 1\n\n    def f(self): ...\n",
            ],
            ["a.py", "class C:\n    '''Doc.'''\n", "C", "a = 1", "class C:\n    '''Doc.'''\n\n    a = 1\n"],
            ["a.kt", "class C(val a: Int)\n", "C", "fun f() {}", "class C(val a: Int) {\n    fun f() {}\n}\n"],
            ["a.rb", "class C\nend\n", "C", "def f\nend", "class C\n  def f\n  end\nend\n"],
            ["a.ex", "defmodule C do\nend\n", "C", "def f, do: 1", "defmodule C do\n  def f, do: 1\nend\n"],
            ["a.cpp", "struct C {\n};\n", "C", "int a;", "struct C {\n    int a;\n};\n"],
            ["a.rs", "struct S;\nimpl S {}\n", "S", "pub fn f() {}", "struct S;\nimpl S {\n    pub fn f() {}\n}\n"],
            [
                "a.go",
                "package a\n\ntype T struct{}\n",
                "T",
                "func (T) F() {}",
                "package a\n\ntype T struct{}\n\nfunc (T) F() {}\n",
            ],
            ["a.py", "def f(): ...\n", "f", "a = 1", "invalid_argument:"],
            ["a.java", "enum E {\n  A,\n}", "E", "int f() {}", "enum E {\n  A;\n\n  int f() {}\n}"],
            ["a.kt", "enum class E { A, B }", "E", "fun f() = 1", "enum class E { A, B;\n    fun f() = 1\n}"],
            [
                "a.go",
                "package a\ntype (\n\tT int\n)\n",
                "T",
                "func (T) F() {}",
                "package a\ntype (\n\tT int\n)\n\nfunc (T) F() {}\n",
            ],
        ],
    );
}

#[test]
fn a_deletion_closes_its_gap() {
    let three = "class C\n{\n    int a;\n\n    /// Doc.\n    [A]\n    int b; // why\n\n    int c;\n}\n";
    check(
        DELETE,
        &[
            ["a.cs", three, "a", "", "class C\n{\n    /// Doc.\n    [A]\n    int b; // why\n\n    int c;\n}\n"],
            ["a.cs", three, "b", "", "class C\n{\n    int a;\n\n    int c;\n}\n"],
            ["a.cs", three, "c", "", "class C\n{\n    int a;\n\n    /// Doc.\n    [A]\n    int b; // why\n}\n"],
            ["a.cs", "class C { int a, b = 1; }", "a", "", "class C { int b = 1; }"],
            ["a.cs", "class C { int a, b = 1; }", "b", "", "class C { int a; }"],
            ["a.cs", "enum E { A, B }", "B", "", "enum E { A }"],
            ["a.cs", "record R(int A, int B);", "A", "", "record R(int B);"],
            ["a.py", "class C:\n    def f(self): ...\nx = 1\n", "f", "", "class C:\n    pass\nx = 1\n"],
            ["a.py", "a = 1\nb = 2", "b", "", "a = 1"],
            ["a.py", "a, b = 1, 2\n", "a", "", "refused:"],
            ["a.dart", "extension type Id(int value) {}", "value", "", "refused:"],
            ["a.ts", "export const f = () => 1;\nlet g;\n", "f", "", "let g;\n"],
            [
                "a.go",
                "package a\n\ntype T struct {\n\ta, b int\n}\n",
                "a",
                "",
                "package a\n\ntype T struct {\n\tb int\n}\n",
            ],
        ],
    );
}

/// The outliner's samples hold every form of declaration that it knows, in every language.
fn samples() -> impl Iterator<Item = Document> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cache/src/languages/samples");
    let read = |entry: std::fs::DirEntry| {
        document(entry.file_name().to_str().unwrap(), &std::fs::read_to_string(entry.path()).unwrap())
    };
    folder.read_dir().unwrap().map(Result::unwrap).map(read)
}

#[test]
fn no_edit_to_any_form_of_declaration_harms_its_neighbours() {
    let mut faults = Vec::new();
    for sample in samples() {
        for (id, symbol) in sample.outline.symbols.iter().enumerate() {
            for fault in faults_of_replacing(&sample, id).into_iter().chain(harm_to_neighbours(&sample, id)) {
                faults.push(format!("{} line {}, {}: {fault}", sample.path, symbol.lines.0, symbol.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Replaces a declaration with its own text, which must change nothing.
fn faults_of_replacing(before: &Document, id: SymbolId) -> Vec<String> {
    let text = before.source.text();
    let printed = before.source.with_indentation(before.outline.symbols[id].extent).of(text);
    let mut faults = Vec::new();
    for body in [printed, printed.trim_start()] {
        match edited(before, id, replace, body) {
            Ok(after) if after == text => {}
            other => faults.push(format!("replacing it with itself: {:?}", other.err())),
        }
    }
    faults
}

/// Deletes a declaration, and inserts a copy on each side of it. No other declaration may be lost.
fn harm_to_neighbours(before: &Document, id: SymbolId) -> Vec<String> {
    let layout = Layout::of(before);
    let symbol = layout.symbol(id);
    let own_text = layout.shared_statement(id).unwrap_or(symbol.extent).of(layout.text);
    // A file has one package, a Dart extension type one field, and a body one header in each branch.
    let is_unique = symbol.kind.is_namespace()
        || layout.check_conditionals(symbol.extent, "").is_err()
        || layout.line(symbol.extent.start).of(layout.text).starts_with("extension type");

    let mut faults = Vec::new();
    for (name, edit) in [("deleting", DELETE), ("inserting before", insert_before), ("inserting after", insert_after)] {
        let is_deleting = name == "deleting";
        if is_unique && !is_deleting {
            continue;
        }
        let Ok(text) = edited(before, id, edit, own_text) else { continue };
        let after = document(before.path.as_str(), &text);
        let mut neighbours =
            before.outline.symbols.iter().filter(|old| !is_deleting || !symbol.extent.covers(old.extent));
        let lost = neighbours.find(|old| after.outline.symbols.iter().all(|new| new.name != old.name));

        // Broken syntax would be refused, but it should not come to that.
        if layout.is_damaged_by(&after) && before.outline.damage.is_empty() {
            faults.push(format!("{name} breaks the syntax"));
        } else if let Some(lost) = lost
            && !lost.name_span.is_empty()
        {
            faults.push(format!("{name} loses {}", lost.name));
        }
    }
    faults
}

#[test]
fn lua_is_edited_around_its_comments_and_commas() {
    let module = "local M = {}\n\n---Adds.\nfunction M.f()\n  return 1\nend -- f\n\nreturn M\n";
    let with_g = module.replace("-- f\n", "-- f\n\nfunction M.g()\n  return 2\nend\n");
    let nested = "t = {\n  u = {\n    f = function() end\n  },\n}\n";
    check(
        insert_after,
        &[
            ["a.lua", module, "M/f", "function M.g()\n  return 2\nend", &with_g],
            ["a.lua", "t = {\n  a = 1 -- one\n}\n", "a", "b = 2", "t = {\n  a = 1, -- one\n  b = 2\n}\n"],
            ["a.lua", nested, "t/u/f", "b = 2", &nested.replace("end\n", "end,\n\n    b = 2\n")],
        ],
    );
    let with_text = module.replace("return 1", "return [[\na\n]]");
    check(replace, &[["a.lua", module, "M/f", "function M.f()\n  return [[\na\n]]\nend", &with_text]]);
    check(
        DELETE,
        &[
            ["a.lua", module, "M/f", "", "local M = {}\n\nreturn M\n"],
            ["a.lua", "t = {\n  a = 1, -- one\n  b = 2,\n}\n", "a", "", "t = {\n  b = 2,\n}\n"],
            ["a.lua", "local a, b = 1, 2\n", "a", "", "refused:"],
        ],
    );
}

#[test]
fn only_a_real_comment_at_the_end_of_new_code_goes_after_the_separator() {
    check(
        replace,
        &[
            ["a.lua", "t = {\n  a = 1,\n  b = 2,\n}\n", "a", "a = 3 -- why", "t = {\n  a = 3, -- why\n  b = 2,\n}\n"],
            ["a.ts", "enum E {\n  A = 1,\n  B,\n}\n", "A", "A = `${x}//y`", "enum E {\n  A = `${x}//y`,\n  B,\n}\n"],
            [
                "a.kt",
                "enum class E {\n  A(1),\n  B\n}\n",
                "A",
                "A(\"$x#y\")",
                "enum class E {\n  A(\"$x#y\"),\n  B\n}\n",
            ],
        ],
    );
}

#[test]
fn one_part_of_a_statement_takes_nothing_else_with_it() {
    check(
        replace,
        &[
            ["a.js", "let a = 1, b = 2; f();\n", "b", "b = 3 // why", "refused:"],
            ["a.js", "const { a } = c;\n", "a", "x", "const { x } = c;\n"],
        ],
    );
}

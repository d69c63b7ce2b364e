//! Checks the facts that features read from an outline: modifiers, arity, types, imports and conditionals.

use super::{describe_facts, grammar};
use crate::syntax::{Import, Outline, Visibility, outline};
use crate::text::Source;

fn outline_of(file: &str, text: &str) -> Outline {
    let outline = outline(grammar(file), &Source::new(text.to_owned()));
    assert_eq!(outline.misread(), [], "{text}");
    outline
}

/// Compares the facts of each symbol that has any, joined by `; `, with `expected`.
#[track_caller]
fn check_symbols(file: &str, text: &str, expected: &str) {
    let mut rows = Vec::new();
    for symbol in outline_of(file, text).symbols {
        let mut facts = String::new();
        describe_facts(&symbol, &mut facts).unwrap();
        if !facts.is_empty() {
            rows.push(format!("{}{facts}", symbol.name));
        }
    }
    assert_eq!(rows.join("; "), expected);
}

/// Compares each import, joined by `; `, with `expected`.
#[track_caller]
fn check_imports(file: &str, text: &str, expected: &str) {
    let rows: Vec<String> = outline_of(file, text).imports.iter().map(|import| describe_import(import, text)).collect();
    assert_eq!(rows.join("; "), expected);
}

fn describe_import(import: &Import, text: &str) -> String {
    let mut row = format!("<{}>", import.target);
    let flags = [
        (import.is_global, " global"),
        (import.is_static, " static"),
        (import.is_wildcard, " wildcard"),
        (import.is_export, " export"),
    ];
    for (is_set, word) in flags {
        if is_set {
            row += word;
        }
    }
    for alias in &import.aliases {
        assert_eq!(alias.name_span.of(text), &*alias.name);
        assert!(alias.original_span.is_none_or(|span| span.of(text) == &*alias.original));
        row += &format!(" {}={}", alias.name, alias.original);
    }
    row
}

#[test]
fn csharp_members() {
    check_symbols(
        "a.cs",
        r#"abstract class A {
            public static async Task<int> Run(this Job job, int n = 1 == 2 ? 3 : 4, params string[] rest) { }
            protected virtual void Open(string mode = "override, static") { }
            public sealed override string ToString() => "";
            void IDisposable.Dispose() { }
            public required int Size { get; init; }
            static readonly int a = 1, b = 2;
            const int Max = 1;
            extern unsafe int* Raw(out int n);
            int this[int i] => i;
        }
        record struct P(int X);
        enum E { One, Two = 2 }"#,
        "A is=[abstract]; Run is=[static async extension] takes=0.. type=Task<int>; \
         Open is=[virtual] takes=0..1 type=void; ToString is=[override sealed] takes=0 type=string; \
         Dispose is=[explicit_implementation] takes=0 type=void; Size is=[required] type=int; \
         a is=[static readonly] type=int; b is=[static readonly] type=int; Max is=[const] type=int; \
         Raw is=[extern unsafe] takes=1 type=int*; this takes=1 type=int; \
         P is=[record] takes=1; X type=int; One is=[auto_numbered]",
    );
    check_symbols("a.cs", "var a = 1; int b = 2;", "b type=int");
}

#[test]
fn a_header_that_is_cut_short_keeps_its_facts() {
    let list = |parameter: &str| (0..40).map(|n| parameter.replace('#', &n.to_string())).collect::<String>();
    let cases = [
        (
            "a.cs",
            format!("class A {{ int F({}int last = 1) {{ }} }}", list("int number#, ")),
            "F takes=40..41 type=int",
        ),
        ("a.py", format!("def f({}*rest) -> int: pass", list("number#: int, ")), "f takes=40.. type=int"),
        ("a.ts", format!("function f({}last?: 1): T {{}}", list("number#: T, ")), "f takes=40..41 type=T"),
    ];
    for (file, text, expected) in cases {
        assert!(outline_of(file, &text).symbols.iter().any(|symbol| symbol.signature.ends_with('…')));
        check_symbols(file, &text, expected);
    }
}

#[test]
fn the_header_is_whole_where_the_signature_is_cut_short() {
    let name = "Long".repeat(100);
    let outline = outline_of("a.cs", &format!("class A {{ [B] {name} /* c */\n P {{ get {{ }} }} }}"));
    assert_eq!(outline.symbols[0].header(), "class A");
    assert_eq!(outline.symbols[1].header(), format!("{name} P {{ get; }}"));
    assert_eq!(*outline.symbols[1].signature, format!("{}… {{ get; }}", &name[..300]));
}

#[test]
fn typescript_members() {
    check_symbols(
        "a.ts",
        "export default abstract class A {
            static async run(this: A, a: number, b = 1, ...rest: string[]): Promise<void> {}
            override readonly size?: number;
            abstract open(mode?: string): void;
            static() {}
        }
        export const f: Fn = async x => x;
        enum E { One, Two = 2 }",
        "A is=[abstract export default_export]; run is=[static async] takes=1.. type=Promise<void>; \
         size is=[override readonly optional] type=number; open is=[abstract] takes=0..1 type=void; \
         static takes=0; f is=[async const export] takes=1; One is=[auto_numbered]",
    );
    check_symbols(
        "a.js",
        "export default function (a, b = 1, ...c) {}",
        "default is=[export default_export] takes=1..",
    );
}

#[test]
fn an_export_list_does_not_publish_a_member_of_the_same_name() {
    let outline = outline_of("a.ts", "class A { private load() {} }\nfunction load() {}\nexport { load };");
    let visibilities: Vec<_> = outline.symbols.iter().map(|symbol| symbol.visibility).collect();
    assert_eq!(visibilities, [Visibility::Internal, Visibility::Private, Visibility::Public]);
}

#[test]
fn a_word_in_a_parameters_attribute_is_not_how_it_is_passed() {
    let outline = outline_of("a.cs", "class A { void F([Help(\"size in bytes\")] int n, [In]ref int m) { } }");
    assert_eq!(outline.symbols[1].parameters, Some(vec!["int".into(), "ref int".into()]));
}

#[test]
fn python_members() {
    check_symbols(
        "a.py",
        "class A:\n  size: int = 1\n  async def run(self: 'A', a, /, b=1, *, c: int = 2) -> int: pass\n\
         def f(a, *args: int, **kwargs): pass",
        "size type=int; run is=[async] takes=1..3 type=int; f takes=1..",
    );
}

#[test]
fn rust_members() {
    check_symbols(
        "a.rs",
        "impl A { pub async unsafe fn run(&self, a: u8) -> impl Debug {} }
         const extern \"C\" fn f() {} static S: u8 = 1; macro_rules! m { () => {} }",
        "run is=[async unsafe] takes=1 type=impl Debug; f is=[extern const] takes=0; S is=[static] type=u8; m is=[macro]",
    );
}

#[test]
fn go_members() {
    check_symbols(
        "a.go",
        "package a\nconst (\nA = iota\nB\nC = idiota\n)\nconst D = iota\nfunc (c Cart) F(a, b int, rest ...int) error {}\n",
        "A is=[const auto_numbered]; B is=[const auto_numbered]; C is=[const]; D is=[const]; F takes=2.. type=error",
    );
}

#[test]
fn java_and_kotlin_members() {
    check_symbols(
        "A.java",
        "final class A { static final int MAX = 1; native void f(int a, int... rest); } record P(int x) {}",
        "A is=[sealed]; MAX is=[static readonly] type=int; f is=[extern] takes=1.. type=void; P is=[record] takes=1; x type=int",
    );
    check_symbols(
        "a.kt",
        "data class P(val x: Int, val y: Int = 0)\nopen class A {\n  override suspend fun f(a: Int, b: Int = 1): Int = a\n}\n\
         fun String.g(vararg rest: Int) = 1\n",
        "P is=[record] takes=1..2; x type=Int; y type=Int; A is=[virtual]; f is=[override async] takes=1..2 type=Int; \
         g is=[extension] takes=0..",
    );
}

#[test]
fn c_and_cpp_members() {
    check_symbols(
        "a.cpp",
        "class A final {\n virtual void f(int a, int b = 1) = 0;\n int g(void) const override;\n static const int Max = 1;\n};\n\
         enum E { One, Two = 2 };\n#define LOG(format, ...) 1\n",
        "A is=[sealed]; f is=[abstract virtual] takes=1..2; g is=[override] takes=0; Max is=[static const]; \
         One is=[auto_numbered]; LOG is=[macro] takes=1..",
    );
    check_symbols("a.c", "extern int print(const char *format, ...);", "print is=[extern] takes=1..");
}

#[test]
fn members_of_the_other_languages() {
    check_symbols(
        "a.php",
        "<?php abstract class A { public readonly int $n; final function f($a, $b = 1): static {} static function g(...$c) {} }",
        "A is=[abstract]; n is=[readonly] type=int; f is=[sealed] takes=1..2 type=static; g is=[static] takes=0..",
    );
    check_symbols(
        "a.dart",
        "abstract class A { static final int n = 1; Future<int> f(int a, {required int b, int c = 1}) async {} }",
        "A is=[abstract]; n is=[static readonly] type=int; f is=[async] takes=2..3 type=Future<int>",
    );
    check_symbols("a.rb", "def f(a, b = 1, c:, &d) end\ndef g(*rest) end", "f takes=2..3; g takes=0..");
    check_symbols("a.ex", "defmacro f(a, b \\\\ 1), do: a", "f is=[macro] takes=1..2");
    check_symbols("a.sh", "readonly A=1", "A is=[readonly]");
}

#[test]
fn csharp_imports() {
    check_imports(
        "a.cs",
        "global using global::System.IO;\nusing static System.Math;\nusing L = System.List<A.B>;\n\
         #if A\nusing globals;\n#else\nglobal using unsafe P = int*;\n#endif\n",
        "<System.IO> global; <System.Math> static; <System.List<A.B>> L=List; <globals>; <int*> global P=int*",
    );
    check_imports("A.razor", "<p></p>\n@using static A.B\n@using C = D.E;\n", "<A.B> static; <D.E> C=E");
}

#[test]
fn an_import_knows_its_namespace() {
    let outline = outline_of("a.cs", "using A;\nnamespace N { using B; class C { } }");
    let scopes: Vec<_> = outline.imports.iter().map(|import| outline.enclosing(import.span.start)).collect();
    assert_eq!(scopes, [None, Some(0)]);
}

#[test]
fn imports_of_the_other_languages() {
    check_imports(
        "a.ts",
        "import a, { b, c as d } from './x';\nimport * as e from \"y\";\nexport { f as g } from './z';\n\
         const { h: i, j } = require('w').k;",
        "<./x> a=default d=c; <y> e=*; <./z> export g=f; <w> i=h",
    );
    check_imports(
        "a.py",
        "import a.b as c\nimport d, e\nfrom .f import g as h, i\nfrom j import *",
        "<a.b> c=b; <>; <.f> h=g; <j> wildcard",
    );
    check_imports(
        "a.rs",
        "pub use a::{b::c as d, e::*};\nuse f::g;\nextern crate h as i;",
        "<a> wildcard export d=c; <f::g>; <h> i=h",
    );
    check_imports("a.go", "package a\nimport f \"fmt\"\nimport (\n. \"b\"\n_ \"c\"\n)\n", "<fmt> f=*; <> wildcard");
    check_imports("A.java", "import static a.B.*;\nimport c.D;", "<a.B> static wildcard; <c.D>");
    check_imports("a.kt", "import a.B as C\nimport d.*\n", "<a.B> C=B; <d> wildcard");
    check_imports("a.cpp", "#include <a>\n#include \"b.h\"\nusing namespace c;", "<a>; <b.h>; <c> wildcard");
    check_imports("a.php", "<?php use A\\B as C; use D\\{E as F, G}; require 'h.php';", "<A\\B> C=B; <D> F=E; <h.php>");
    check_imports("a.dart", "import 'a.dart' as b;\nexport 'c.dart';", "<a.dart> b=*; <c.dart> export");
    check_imports("a.rb", "require 'a'", "<a>");
    check_imports("a.sh", ". ./a.sh", "<./a.sh>");
    check_imports("a.ex", "alias A.B, as: C", "<A.B> C=B");
}

#[test]
fn conditionals_leave_out_strings_and_comments() {
    let text = "class A {\nstring s = @\"\n#if W\n#endif\n\";\n  #if X // why\nint a;\n#elif Y\nint b;\n#else\nint c;\n#endif\n\
                /*\n#if Z\n#endif\n*/ }";
    let outline = outline_of("a.cs", text);
    let [conditional] = &outline.conditionals[..] else { panic!("{:?}", outline.conditionals) };
    let conditions: Vec<_> = conditional.branches.iter().map(|branch| branch.directive.argument.of(text)).collect();
    assert_eq!(conditions, ["X", "Y", ""]);
    assert!(outline.is_conditional(text.find("int c").unwrap() as u32));
    assert!(!outline.is_conditional(text.find("/*").unwrap() as u32));
}

#[test]
fn only_languages_with_a_preprocessor_have_conditionals() {
    let bodies = |file: &str, text: &'static str| -> Vec<&str> {
        let branches = outline_of(file, text).conditionals.into_iter().flat_map(|conditional| conditional.branches);
        branches.map(|branch| branch.body.of(text).trim()).collect()
    };
    assert_eq!(bodies("a.c", "#ifdef A\nint a;\n#else\nint b;\n#endif\n"), ["int a;", "int b;"]);
    assert_eq!(bodies("A.razor", "<p></p>\n@code {\n#if A\nint a;\n#endif\n}"), ["int a;"]);
    assert!(bodies("a.py", "#if a\n#endif\n").is_empty());
}

#[test]
fn a_field_that_a_lua_file_returns_is_public_although_a_local_has_its_name() {
    let outline = outline_of("a.lua", "local function add() end\nreturn { add = add }\n");
    let visibilities: Vec<Visibility> = outline.symbols.iter().map(|symbol| symbol.visibility).collect();
    assert_eq!(visibilities, [Visibility::Private, Visibility::Public]);
}

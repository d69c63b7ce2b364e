//! Generated projects in which thousands of declarations share a name, a base or a file.

use std::collections::BTreeMap;

/// A project is `code` over and over, with `$n` for the number of the copy, `$p` for that of another
/// copy, and `$v` for a value that the change alters.
pub(super) struct Shape {
    pub(super) name: &'static str,
    language: Language,
    /// All copies are in one file.
    pub(super) is_one_file: bool,
    /// What is declared once.
    shared: &'static str,
    code: &'static str,
    /// For one copy in ten.
    test: &'static str,
    /// A name path in the first copy.
    pub(super) symbol: &'static str,
}

struct Language {
    manifests: &'static [(&'static str, &'static str)],
    /// At the top of each source.
    header: &'static str,
    /// With `$n` for a number, and so is the next.
    code_path: &'static str,
    test_path: &'static str,
}

const CSHARP: Language = Language {
    manifests: &[
        ("App/App.csproj", r#"<Project Sdk="Microsoft.NET.Sdk"/>"#),
        (
            "Tests/Tests.csproj",
            r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="xunit" Version="2.9.0"/>
            <PackageReference Include="Microsoft.NET.Test.Sdk" Version="17.0.0"/>
            <ProjectReference Include="../App/App.csproj"/></ItemGroup></Project>"#,
        ),
    ],
    header: "",
    code_path: "App/C$n.cs",
    test_path: "Tests/T$n.cs",
};
const PYTHON: Language =
    Language { manifests: &[], header: "", code_path: "app/c$n.py", test_path: "tests/test_$n.py" };
const GO: Language = Language {
    manifests: &[("go.mod", "module app\n")],
    header: "package app\n",
    code_path: "c$n.go",
    test_path: "c$n_test.go",
};
const RUST: Language = Language {
    manifests: &[("Cargo.toml", "[package]\nname = \"app\"\n")],
    header: "",
    code_path: "src/c$n.rs",
    test_path: "tests/t$n.rs",
};

/// The change to a project of many files is to this many. That to one file is to all of it.
const CHANGED_FILES: usize = 20;

pub(super) const SHAPES: [Shape; 9] = [
    Shape {
        name: "members",
        language: CSHARP,
        is_one_file: false,
        shared: "",
        code: "class C$n { public int Id { get; set; } public int Get$n(C$p other) => Id + other.Id + $v; }",
        test: "public class T$n { [Fact] public void Works() => new C$n().Get$n(null); }",
        symbol: "C0/Id",
    },
    Shape {
        name: "implementers",
        language: CSHARP,
        is_one_file: false,
        shared: "interface IJob { int Run(); }",
        code: "class C$n(IJob next) : IJob { public int Run() => next.Run() + $v; public int Twice() => Run() * 2; }",
        test: "public class T$n { [Fact] public void Works() => new C$n(null).Twice(); }",
        symbol: "C0/Run",
    },
    Shape {
        name: "namespaces",
        language: CSHARP,
        is_one_file: false,
        shared: "",
        code: "namespace N$n; class Base { public virtual int Run() => $v; } \
            partial class Handler : Base { public static Handler Make() => new(); public override int Run() => base.Run(); } \
            class C$n : Base { public override int Run() => Handler.Make().Run() + base.Run(); }",
        test: "public class T$n { [Fact] public void Works() => new N$n.C$n(); }",
        symbol: "N0/Base/Run",
    },
    Shape {
        name: "overloads",
        language: CSHARP,
        is_one_file: false,
        shared: "",
        code: "class C$n; partial class Writer { public int Write(C$n value) => Write(new C$p()) + $v; }",
        test: "public class T$n { [Fact] public void Works() => new Writer().Write(new C$n()); }",
        symbol: "Writer",
    },
    Shape {
        name: "python",
        language: PYTHON,
        is_one_file: false,
        shared: "class Base:\n    def run(self): pass",
        code: "from app.cshared import Base\ndef helper(): return $v\n\
            class C$n(Base):\n    def run(self): return self.size() + helper()\n    def size(self): return self.next.run()",
        test: "from app.c$n import C$n\ndef test_works(): C$n().run()",
        symbol: "C0/run",
    },
    Shape {
        name: "go",
        language: GO,
        is_one_file: false,
        shared: "type job interface { run() int }",
        code: "type c$n struct { next job }\nfunc (c c$n) run() int { return c.next.run() + $v }",
        test: "func TestC$n(t *testing.T) { c$n{}.run() }",
        symbol: "c0/run",
    },
    Shape {
        name: "rust",
        language: RUST,
        is_one_file: false,
        shared: "trait Job { fn run(&self) -> u32; }",
        code: "struct Config;\nimpl Config { fn new() -> Self { Self } }\n\
            struct C$n;\nimpl Job for C$n { fn run(&self) -> u32 { Config::new(); self.run() + $v } }",
        test: "#[test]\nfn works() { C$n.run(); }",
        symbol: "C0/run",
    },
    Shape {
        name: "one-file",
        language: PYTHON,
        is_one_file: true,
        shared: "",
        code: "def f$n(): return f$p() + f0() + $v",
        test: "from app.c0 import f$n\ndef test_$n(): f$n()",
        symbol: "f0",
    },
    Shape {
        name: "one-file-csharp",
        language: CSHARP,
        is_one_file: true,
        shared: "",
        code: "class C$n { public int Run() => $v; public int Go(C$p other) => other.Run() + Run(); }",
        test: "public class T$n { [Fact] public void Works() => new C$n().Go(null); }",
        symbol: "C0/Run",
    },
];

impl Shape {
    /// Texts by path, before the change or after it.
    pub(super) fn files(&self, copies: usize, is_changed: bool) -> BTreeMap<String, String> {
        let language = &self.language;
        let mut files = BTreeMap::new();
        for (path, text) in language.manifests {
            files.insert((*path).to_owned(), (*text).to_owned());
        }
        let mut append = |path: &str, file: &str, text: &str| {
            let whole = files.entry(path.replace("$n", file)).or_insert_with(|| language.header.to_owned());
            *whole += text;
            whole.push('\n');
        };
        append(language.code_path, "shared", self.shared);
        for copy in 0..copies {
            let is_altered = is_changed && (self.is_one_file || copy < CHANGED_FILES);
            let fill = |text: &str| {
                let value = if is_altered { "2" } else { "1" };
                text.replace("$n", &copy.to_string()).replace("$p", &(copy / 2).to_string()).replace("$v", value)
            };
            let file = if self.is_one_file { 0 } else { copy }.to_string();
            append(language.code_path, &file, &fill(self.code));
            if copy % 10 == 0 {
                append(language.test_path, &file, &fill(self.test));
            }
        }
        files
    }
}

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

const DEAD: &str = "find_dead_code";

/// The last names in the rows of one status.
fn named(answer: &str, status: &str) -> String {
    let section =
        answer.lines().skip_while(|it| *it != format!("{status}:")).skip(1).take_while(|it| !it.ends_with(':'));
    let names = section.filter_map(|row| row.strip_prefix("  ")?.split([' ', ':']).nth(2)?.rsplit('/').next());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn what_nothing_alive_uses_is_dead() {
    let code = "public class Api {
        public void Entry() { Used(1); new Helper().Dispose(); }
        void Used(int a) { }
        void Used(int a, int b) { }
        void Ping() => Pong();
        void Pong() => Ping();
        const int Limit = 1;
    }
    class Helper : IDisposable { public void Dispose() { } void Idle() { } }
    class Orphan : IDisposable { public Orphan() { } public void Dispose() { } }";
    let answer = crate::sandbox(&[("a.cs", code)]).call(DEAD, json!({}));
    assert_eq!(named(&answer, "dead"), "Used[1] Ping Pong Limit Idle Orphan", "{answer}");
    assert_holds(
        &answer,
        "6 dead, 0 unresolved, 0 uncertain (syntax)\nand 1 public declaration that nothing here uses",
    );
    assert_holds(&answer, "Api/Pong: only dead code uses it, as Api/Ping does");
}

#[test]
fn what_may_run_unnamed_is_never_dead_and_neither_is_what_it_uses() {
    let code = r#"
    class Program { static void Main() { new Model(); new Shape(); Console.Write("Spelt"); Kind.Used.ToString(); new Found(); new Window();
    #if NEVER
        InBranch();
    #endif
        }
        static void InBranch() { }
        static void Spelt() => BehindDoubt();
        static void BehindDoubt() { }
        [OnDeserialized] void Hook() { }
        static readonly int Started = Start();
        static int Start() => 1;
    }
    [DebuggerDisplay("it is {Shown}")] class Model { public int Column { get; set; } bool ShouldSerializeColumn() => true; string Shown() => ""; }
    interface IShape { void Draw(); }
    class Shape : IShape { public void Draw() { } public override string ToString() => ""; }
    enum Kind { Skipped, Used }
    class Step : Migration { }
    partial class Window { void OnClick() { } void ForGenerator() { } }
    static class Startup { [ModuleInitializer] internal static void Init() { } }
    class Worker : BackgroundService { }
    namespace System.Runtime.CompilerServices { class IsExternalInit { } }"#;
    let sandbox = crate::sandbox(&[
        ("a.cs", code),
        ("Found.cs", "class Found { object All = typeof(Found).GetMethods(); void Listed() { } }"),
        ("Host.cs", "services.AddHostedService<Worker>();"),
        ("Window.xaml", "<Button Click=\"OnClick\"/>"),
        ("Page.razor", "@Formats.ForPage()"),
        ("Formats.cs", "static class Formats { internal static void ForPage() { } }"),
        ("Torn.cs", "class Torn { void Half( { }"),
    ]);
    let answer = sandbox.call(DEAD, json!({}));
    assert_eq!(named(&answer, "dead"), "", "{answer}");
    for row in [
        "Spelt: a string holds its name",
        "Shown: a string holds its name",
        "Hook: a framework may find it by its attribute",
        "Started: it is set, and that may have effects",
        "Column: a serializer or binding may use it",
        "IShape/Draw: a related type declares it too",
        "Skipped: its value may be cast or stored",
        "Step: a framework may find it by its base type",
        "OnClick: markup or settings hold its name",
        "ForGenerator: a generated part may use it",
        "Listed: reflection may go through its type's members",
        "IsExternalInit: the compiler may need it",
        "unresolved:\nTorn.cs\n",
    ] {
        assert_holds(&answer, row);
    }
    ["BehindDoubt", "InBranch", "Worker", "Main", "ToString"].iter().for_each(|name| assert_lacks(&answer, name));
}

#[test]
fn public_test_and_generated_code_is_listed_only_when_asked_for() {
    let sandbox = crate::sandbox(&[
        ("a.cs", "public class Open { }"),
        ("a.g.cs", "class Made { }"),
        ("tests/b.cs", "public class Tests { [Fact] public void Runs() { } void Spare() { } }"),
    ]);
    assert_holds(&sandbox.call(DEAD, json!({})), "0 dead, 0 unresolved, 0 uncertain");
    let all = sandbox.call(DEAD, json!({ "include_public": true, "include_tests": true, "include_generated": true }));
    assert_eq!(named(&all, "uncertain"), "Open Made Spare", "{all}");
}

#[test]
fn internals_that_another_assembly_sees_are_uncertain() {
    let project = |friend: &str| {
        format!(
            "<Project Sdk=\"Microsoft.NET.Sdk\"><ItemGroup><InternalsVisibleTo Include=\"{friend}\"/></ItemGroup></Project>"
        )
    };
    let sandbox =
        crate::sandbox(&[("A/A.csproj", &project("B")), ("A/a.cs", "class Inner { }"), ("B/B.csproj", &project("A"))]);
    assert_eq!(named(&sandbox.call(DEAD, json!({})), "dead"), "Inner");
    sandbox.write("A/A.csproj", project("Elsewhere"));
    assert_holds(&sandbox.call(DEAD, json!({})), "Inner: InternalsVisibleTo shows it to another assembly");
}

#[test]
fn other_languages_have_their_own_rules() {
    let sandbox = crate::sandbox(&[
        ("a.go", "package a\nfunc init() { goUsed() }\nfunc goUsed() {}\nfunc goDead() {}\n"),
        (
            "a.java",
            "public class A { public void run() { used(); } private void used() {} private void javaDead() {} }",
        ),
        ("a.py", "def _py_dead(): pass\ndef _imported(): pass\n@route\ndef _routed(): pass\n"),
        ("b.py", "from a import _imported\n"),
        (
            "a.rs",
            "const WIDTH: u8 = 1;\nstruct S;\nimpl Drop for S { fn drop(&mut self) {} }\nfn rust_dead() {}\nfn main() { S; println!(\"is {WIDTH}\"); }",
        ),
        ("a.ts", "function tsDead() {}\nfunction listed() {}\nexport { listed };"),
    ]);
    let mut dead: Vec<String> = named(&sandbox.call(DEAD, json!({})), "dead").split(' ').map(str::to_owned).collect();
    dead.sort();
    assert_eq!(dead, ["_py_dead", "goDead", "javaDead", "rust_dead", "tsDead"]);
}

#[test]
fn what_each_language_uses_unnamed_is_not_dead() {
    let sandbox = crate::sandbox(&[
        ("a.ts", "export class K { #m() {} go() { this.#m(); } }\ndeclare global { interface Window { foo: number } }"),
        ("a.rs", "struct S;\nimpl Iterator for S { type Item = u8; }\nfn main() { S; }"),
        (
            "a.go",
            "package a\nconst (\n\tRed = iota\n\tgreen\n\tBlue\n)\ntype mu struct{}\ntype Srv struct{ mu }\n//export forC\nfunc forC() {}\n",
        ),
        ("A.java", "public class A { interface Job { void work(); } public Job job = () -> {}; }"),
        ("a.c", "__attribute__((constructor)) static void start(void) {}"),
        ("a.py", "class Base:\n  def _repr_html_(self): pass\nclass _Impl(Base): pass\n_x, Y = 1, 2\n"),
        ("a.php", "<?php class P { private function mixedCase() {} function go() { $this->mixedcase(); } }"),
    ]);
    let answer = sandbox.call(DEAD, json!({}));
    assert!(answer.starts_with("0 dead, 0 unresolved"), "{answer}");
}

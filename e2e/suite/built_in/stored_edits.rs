//! Edits a solution at random. After each edit, whatever is answered with the store must be what a new server answers.
//!
//! Most edits change what a name means in a file that they do not touch, so that an outdated entry would show.

use fastrand::Rng;
use symbridge_tests::Sandbox;

use super::stored::{LIBRARY, index};
use super::{project, repository};
use crate::answers::{all_answers, assert_no_server, assert_same, without_store};
use crate::servers::stop;

const CART: &str = "namespace Shop;\npublic class Cart\n{\n    public const int None = 0;\n    \
    public Line First() { return new Line(); }\n    public void Add(long count) { }\n    public void Add(Size size) { }\n    \
    /* overload */\n}\npublic enum Size { Small }\n";
const LINES: &str = "namespace Shop\n{\n    public class Line { public virtual int Price() { return 1; } }\n    \
    public class Gift : Line { public override int Price() { return 0; } }\n    \
    public static class Loose { public static void Print(this object it) { } }\n}\n\
    namespace Shop.Eu { public static class Tax { public static void Print(this Line it) { } } }\n";
const TILL: &str = "using Shop;\nnamespace Front;\npublic class Till\n{\n    public void Ring(Cart cart)\n    {\n        \
    cart.Add(2);\n        cart.First().Price();\n        cart.First().Print();\n        /* statement */\n#if FAST\n        \
    cart.Add(Size.Small);\n#endif\n    }\n}\n";
const DESK: &str =
    "using Shop;\nnamespace Front;\npublic class Desk { public void Ring(Cart cart) { new Till().Ring(cart); } }\n";

/// Each is a name, a file, and two texts of which the file has one. The edit puts in the other.
const SWAPS: [(&str, &str, &str, &str); 8] = [
    ("a body that gains a use", "App/Till.cs", "/* statement */", "new Gift().Price(); Line line = new();"),
    ("a body above a declaration", "Lib/Lines.cs", "{ return 1; }", "{\n var one = 1;\n return one; }"),
    ("a signature", "Lib/Cart.cs", "Line First() { return new Line(); }", "Gift First() { return new Gift(); }"),
    ("an overload", "Lib/Cart.cs", "/* overload */", "public void Add(int count) { }"),
    ("a global using", "App/Usings.cs", "// using", "global using Shop.Eu;"),
    ("an override that hides", "Lib/Lines.cs", "override int Price", "new int Price"),
    ("a project's option", "App/App.csproj", "<!-- option -->", "<DefineConstants>FAST</DefineConstants>"),
    ("an inherited option", "Directory.Build.props", "<!-- option -->", "<DefineConstants>FAST</DefineConstants>"),
];
/// Each is a file that the edit adds or deletes.
const FILES: [(&str, &str); 2] = [
    ("App/Near.cs", "namespace Front;\nstatic class Near { public static void Print(this Shop.Line it) { } }\n"),
    ("App/Own.cs", "namespace Front;\npublic class Cart : Shop.Cart { public new void Add(long count) { } }\n"),
];

fn solution() -> Sandbox {
    let sandbox = repository(&[
        ("Directory.Build.props", "<Project><PropertyGroup><!-- option --></PropertyGroup></Project>"),
        ("Lib/Lib.csproj", &project("", "")),
        ("Lib/Cart.cs", CART),
        ("Lib/Lines.cs", LINES),
        ("App/App.csproj", &project("<!-- option -->", LIBRARY)),
        ("App/Till.cs", TILL),
        ("App/Usings.cs", "// using\n"),
        ("Top/Top.csproj", &project("", r#"<ProjectReference Include="../App/App.csproj" />"#)),
        ("Top/Desk.cs", DESK),
    ]);
    sandbox.commit_all();
    sandbox
}

/// Makes the edit of this `kind`, and returns its name.
fn edit(sandbox: &Sandbox, kind: usize) -> &'static str {
    if let Some(&(name, path, one, other)) = SWAPS.get(kind) {
        if sandbox.read(path).contains(one) {
            sandbox.replace(path, one, other);
        } else {
            sandbox.replace(path, other, one);
        }
        return name;
    }
    let (path, text) = FILES[kind - SWAPS.len()];
    if std::fs::remove_file(sandbox.root.join(path)).is_err() {
        sandbox.write(path, text);
    }
    path
}

fn check_random_edits(seed: u64, steps: usize) {
    let mut random = Rng::with_seed(seed);
    let sandbox = solution();
    index(&sandbox, &[]);
    let mut long_lived = sandbox.serve();
    let mut kinds = Vec::new();
    let mut history = Vec::new();
    for step in 0..steps {
        if kinds.is_empty() {
            kinds.extend(0..SWAPS.len() + FILES.len());
            random.shuffle(&mut kinds);
        }
        if step % 6 == 5 {
            sandbox.git(&["switch", "--create", &format!("step{step}"), &format!("HEAD~{}", random.usize(1..4))]);
            history.push("a switch of branches");
        } else {
            history.push(edit(&sandbox, kinds.pop().unwrap()));
            sandbox.commit_all();
        }

        let after = history.join(", then ");
        let mut server = without_store(&sandbox);
        let expected = all_answers(&sandbox, &mut server);
        stop(server);
        assert_same(&all_answers(&sandbox, &mut long_lived), &expected, &after);

        index(&sandbox, &[]);
        let mut filled = sandbox.serve();
        assert_same(&all_answers(&sandbox, &mut filled), &expected, &format!("{after}, and filling"));
        assert_no_server(&mut filled);
        stop(filled);
    }
    stop(long_lived);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn no_outdated_binding_is_used() {
    check_random_edits(1, 6);
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "dotnet"), ignore = "needs --slow and dotnet")]
fn no_outdated_binding_is_used_after_any_kind_of_edit() {
    check_random_edits(2, 18);
}

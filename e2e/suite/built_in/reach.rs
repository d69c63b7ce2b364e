//! A check is narrowed to the files that a change can reach. Each case here reaches a file in another way, and
//! most of those files never name what changed.

use serde_json::json;
use symbridge_tests::assert_holds;

use super::{assert_breaks, assert_clean, project, repository, try_edit};
use crate::servers::stop;

struct Case {
    name: &'static str,
    /// The file of the library that changes, and what in it is replaced by what.
    changed: &'static str,
    edit: (&'static str, &'static str),
    /// A second file of the library, which passes the change on.
    between: &'static str,
    /// The body of a class in another project.
    user: &'static str,
    code: &'static str,
}

const CASES: &[Case] = &[
    Case {
        name: "Alias",
        changed: "using AliasCase.Old;\npublic class Cart { public Money Total() => new(); }",
        edit: ("using AliasCase.Old;", "using Money = AliasCase.New.Money;"),
        between: "namespace Old { public class Money { public int Cents; } } namespace New { public class Money { } }",
        user: "int F(Cart cart) => cart.Total().Cents;",
        code: "CS1061",
    },
    Case {
        name: "Shadow",
        changed: "public class Spare { }",
        edit: ("Spare", "Timer"),
        between: "public static class Clock { public static Timer? Make() => null; }",
        user: "void F() => Clock.Make()?.Dispose();",
        code: "CS1061",
    },
    Case {
        name: "Conversion",
        changed: "public class Metres { public static implicit operator double(Metres it) => 0; }",
        edit: ("implicit", "explicit"),
        between: "public static class Road { public static List<Metres> Legs => []; }",
        user: "double F() => Road.Legs[0];",
        code: "CS0266",
    },
    Case {
        name: "Enumerator",
        changed: "public class Cursor { public bool MoveNext() => false; public int Current => 0; }",
        edit: ("int Current => 0", "string Current => \"\""),
        between: "public class Rows { public Cursor GetEnumerator() => new(); } public static class Db { public static Rows All => new(); }",
        user: "int F() { foreach (var row in Db.All) return row; return 0; }",
        code: "CS0029",
    },
    Case {
        name: "Extension",
        changed: "public static class Pairs { public static void Deconstruct(this Uri it, out int a, out int b) => a = b = 0; }",
        edit: ("Deconstruct", "Split"),
        between: "",
        user: "int F(Uri uri) { var (a, b) = uri; return a + b; }",
        code: "CS8129",
    },
    Case {
        name: "TargetTyped",
        changed: "public class Options(int tries) { public int Tries => tries; }",
        edit: ("int tries)", "int tries, int more)"),
        between: "public class Client { public Client(Options options) { } } public static class Pool { public static void Keep(Client it) { } }",
        user: "void F() => Pool.Keep(new(new(1)));",
        code: "CS7036",
    },
    Case {
        name: "Constant",
        changed: "public static class Floor { public const int Low = 1; }",
        edit: ("= 1", "= 2"),
        between: "public static class Levels { public const int Next = Floor.Low + 1; }",
        user: "int F(int n) { switch (n) { case Levels.Next: return 1; case 3: return 2; } return 0; }",
        code: "CS0152",
    },
    Case {
        name: "Abstract",
        changed: "public abstract class Shape { }",
        edit: ("{ }", "{ public abstract int Sides(); }"),
        between: "public abstract class Polygon : Shape { }",
        user: "class Square : Polygon { }",
        code: "CS0534",
    },
    Case {
        name: "Inherited",
        changed: "public class Engine { public void Halt() { } }",
        edit: ("public void", "public static void"),
        between: "public interface IStoppable { void Halt(); } public class Motor : Engine { }",
        user: "class Car : Motor, IStoppable { }",
        code: "CS0736",
    },
    Case {
        name: "Layout",
        changed: "public struct Cell { public int Value; }",
        edit: ("int Value", "string Value"),
        between: "public struct Grid { public Cell First; } public static class Raw { public static Grid Make() => new(); public static void Copy<T>(T it) where T : unmanaged { } }",
        user: "void F() => Raw.Copy(Raw.Make());",
        code: "CS8377",
    },
    Case {
        name: "Required",
        changed: "public class Person { public int Age { get; set; } }",
        edit: ("public int", "public required int"),
        between: "public static class People { public static void Enrol(Person it) { } }",
        user: "void F() => People.Enrol(new());",
        code: "CS9035",
    },
    Case {
        name: "Enum",
        changed: "public enum Light { Red, Green }",
        edit: ("Green", "Green, Amber"),
        between: "public static class Signal { public static Light Now => 0; public const Light Stop = Light.Red; public const Light Go = Light.Green; }",
        user: "int F() => Signal.Now switch { Signal.Stop => 0, Signal.Go => 1 };",
        code: "CS8509",
    },
    Case {
        name: "Obsolete",
        changed: "public class Map { public int this[int key] => key; }",
        edit: ("public int this", "[Obsolete(\"\", true)] public int this"),
        between: "public static class Atlas { public static Map World => new(); }",
        user: "int F() => Atlas.World[1];",
        code: "CS0619",
    },
    Case {
        name: "Nullability",
        changed: "public static class Names { public static string First() => \"\"; }",
        edit: ("string First", "string? First"),
        between: "",
        user: "int F() => Names.First().Length;",
        code: "CS8602",
    },
    Case {
        name: "Delegate",
        changed: "public delegate void Listener(int code);",
        edit: ("int code", "int code, int more"),
        between: "public static class Bus { public static void Listen(Listener it) { } }",
        user: "void F() => Bus.Listen(code => { });",
        code: "CS1593",
    },
    Case {
        name: "Base",
        changed: "public class Dog : Animal { }",
        edit: (" : Animal", ""),
        between: "public class Animal { } public class Puppy : Dog { } public static class Farm { public static Puppy Born() => new(); public static void Feed(Animal it) { } }",
        user: "void F() => Farm.Feed(Farm.Born());",
        code: "CS1503",
    },
    Case {
        name: "Attribute",
        changed: "public class TagAttribute : System.Attribute { public TagAttribute() { } }",
        edit: ("TagAttribute()", "TagAttribute(int number)"),
        between: "",
        user: "[Tag] void F() { }",
        code: "CS7036",
    },
    Case {
        name: "Ambiguity",
        changed: "public static class Log { public static void Note(string? text) { } }",
        edit: ("{ } }", "{ } public static void Note(Uri? uri) { } }"),
        between: "",
        user: "void F() => Log.Note(null);",
        code: "CS0121",
    },
    Case {
        name: "Record",
        changed: "public record Point(int X, int Y);",
        edit: ("int Y", "int Y, int Z = 0"),
        between: "public static class Plane { public static Point Origin => new(0, 0); }",
        user: "int F() { var (x, y) = Plane.Origin; return x + y; }",
        code: "CS7036",
    },
    Case {
        name: "Accessor",
        changed: "public class Lamp { public bool IsOn { get; set; } }",
        edit: ("set;", "private set;"),
        between: "",
        user: "void F(Lamp lamp) => lamp.IsOn = true;",
        code: "CS0272",
    },
    Case {
        name: "Named",
        changed: "public static class Oven { public static void Heat(int degrees) { } }",
        edit: ("degrees", "celsius"),
        between: "",
        user: "void F() => Oven.Heat(degrees: 1);",
        code: "CS1739",
    },
    Case {
        name: "Await",
        changed: "public class Later { public System.Runtime.CompilerServices.TaskAwaiter GetAwaiter() => default; }",
        edit: ("public System", "internal System"),
        between: "public static class Timing { public static Later Soon() => new(); }",
        user: "async Task F() => await Timing.Soon();",
        code: "CS0122",
    },
    Case {
        name: "ExtensionClass",
        changed: "public static class Maths { public static int Twice(this int it) => 2 * it; }",
        edit: ("public static class", "internal static class"),
        between: "",
        user: "int F() => 3.Twice();",
        code: "CS1061",
    },
    Case {
        name: "Span",
        changed: "public static class Words { public static string Head(string it) => it; }",
        edit: ("string Head", "ReadOnlySpan<char> Head"),
        between: "",
        user: "async Task<int> F() { var head = Words.Head(\"a\"); await Task.Yield(); return head.Length; }",
        code: "CS4007",
    },
    Case {
        name: "Event",
        changed: "public struct Bell { public int Rings; }",
        edit: ("Rings;", "Rings; public event Action? Rung;"),
        between: "public static class Tower { public static Bell Make() => new(); public static void Copy<T>(T it) where T : unmanaged { } }",
        user: "void F() => Tower.Copy(Tower.Make());",
        code: "CS8377",
    },
    Case {
        name: "Builder",
        changed: "public static class Packer { public static Bag Create(ReadOnlySpan<int> items) => new(); }",
        edit: ("<int> items", "<string> items"),
        between: "[System.Runtime.CompilerServices.CollectionBuilder(typeof(Packer), \"Create\")] public class Bag { public IEnumerator<int> GetEnumerator() => null!; }",
        user: "Bag F() => [1, 2];",
        code: "CS9187",
    },
    Case {
        name: "Block",
        changed: "public static class Nil { extension<T>(T it) where T : class { public bool IsNil => it is null; } }",
        edit: ("T : class", "T : class, IDisposable"),
        between: "",
        user: "bool F() => \"a\".IsNil;",
        code: "CS9286",
    },
];

const STRICT: &str = "<Nullable>enable</Nullable><WarningsAsErrors>nullable;CS8509</WarningsAsErrors>";

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_change_reaches_files_that_do_not_name_it() {
    let sandbox = repository(&[
        ("Lib/Lib.csproj", &project(STRICT, "")),
        ("App/App.csproj", &project(STRICT, r#"<ProjectReference Include="../Lib/Lib.csproj" />"#)),
    ]);
    for Case { name, changed, between, user, .. } in CASES {
        sandbox.write(&format!("Lib/{name}.cs"), format!("namespace {name}Case;\n{changed}\n"));
        sandbox.write(&format!("Lib/{name}Between.cs"), format!("namespace {name}Case {{ {between} }}\n"));
        sandbox.write(&format!("App/{name}User.cs"), format!("using {name}Case;\nclass {name}User {{ {user} }}\n"));
    }
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");

    for Case { name, edit: (old, new), code, .. } in CASES {
        let [old, new] = [old, new].map(|text| text);
        assert_breaks(&try_edit(&mut mcp, &format!("Lib/{name}.cs"), old, new), &format!("App/{name}User.cs"), code);
    }

    // A body reaches nothing, and a new member only the types that derive from its own.
    assert_holds(&try_edit(&mut mcp, "Lib/Nullability.cs", "\"\"", "\"Ada\""), "clean (built-in checked 1 file)");
    let added = try_edit(&mut mcp, "Lib/Abstract.cs", "{ }", "{ public int Corners() => 0; }");
    assert_holds(&added, "clean (built-in checked 3 files)");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn what_every_file_sees_reaches_every_file() {
    let sandbox = repository(&[
        ("Lib/Lib.csproj", &project(STRICT, "")),
        ("Lib/Usings.cs", "global using System.Text;\nglobal using Id = Keys.Key;\n"),
        ("Lib/Friends.cs", "[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(Names.Friend)]\n"),
        ("Lib/Names.cs", "static class Names { public const string Friend = \"App\"; }\n"),
        ("Lib/Key.cs", "namespace Keys;\npublic class Key { public Key() { } }\n"),
        (
            "Lib/Text.cs",
            "static class Text { internal static StringBuilder Start() => new(); static Id Next() => new(); }\n",
        ),
        ("Lib/Only.cs", "namespace Lonely;\npublic class Only { }\n"),
        ("Lib/Half.cs", "public partial class Whole { }\n"),
        ("Lib/OtherHalf.cs", "public partial class Whole { public Whole() { } }\n"),
        (
            "App/App.csproj",
            &project("<OutputType>Exe</OutputType>", r#"<ProjectReference Include="../Lib/Lib.csproj" />"#),
        ),
        ("App/Program.cs", "using Lonely;\nclass Program { static void Main() => Text.Start(); }\n"),
        ("App/Tool.cs", "class Tool { static void Run() { } }\n"),
    ]);
    let mut mcp = sandbox.serve();
    let mcp = &mut mcp;
    assert_breaks(&try_edit(mcp, "Lib/Usings.cs", "global using System.Text;", ""), "Lib/Text.cs", "CS0246");
    assert_breaks(&try_edit(mcp, "Lib/Key.cs", "Key()", "Key(int number)"), "Lib/Text.cs", "CS7036");
    assert_breaks(&try_edit(mcp, "Lib/Friends.cs", "Names.Friend", "\"Other\""), "App/Program.cs", "CS0122");
    assert_breaks(&try_edit(mcp, "Lib/Names.cs", "App", "Other"), "App/Program.cs", "CS0122");
    assert_breaks(&try_edit(mcp, "Lib/Only.cs", "public class Only { }", ""), "App/Program.cs", "CS0246");
    assert_breaks(&try_edit(mcp, "Lib/Half.cs", "{ }", "{ public string Name; }"), "Lib/OtherHalf.cs", "CS8618");
    assert_breaks(&try_edit(mcp, "App/Program.cs", "Main", "Begin"), "App/App.csproj", "CS5001");
    assert_holds(&try_edit(mcp, "App/Tool.cs", "Run", "Main"), "CS0017");
    assert_clean(&try_edit(mcp, "Lib/Usings.cs", "System.Text;", "System.Text;\nglobal using System.Buffers;"));
}

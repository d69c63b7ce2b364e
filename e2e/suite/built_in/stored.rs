//! Answers from the stored bindings, which must be those that a server gives.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks, eventually};

use super::{WEB_SDK, assert_uses, project, project_on, references, repository};
use crate::answers::{all_answers, assert_no_server, assert_same, without_store};
use crate::servers::stop;
use crate::support::PROGRAM;

pub(super) const LIBRARY: &str = r#"<ProjectReference Include="../Lib/Lib.csproj" />"#;

/// Each member is used in some way that does not hold its name.
const UNNAMED: &str = r#"namespace Shop;
/// <summary>Has a <see cref="Bag.Add"/> and a <see cref="Bag.this[int]"/>. Café 😀 <see cref="Money"/></summary>
public class Bag : System.Collections.IEnumerable, IDisposable
{
    public Bag() : this(1) { }
    public Bag(int size) { }
    public int this[int at] { get => at; set { } }
    public void Add(int item) { }
    public Cursor GetEnumerator() => new();
    System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => null!;
    public void Deconstruct(out int first, out int last) => (first, last) = (1, 2);
    public System.Runtime.CompilerServices.TaskAwaiter GetAwaiter() => default;
    public void Dispose() { }
}
public struct Cursor : IDisposable { public int Current => 0; public bool MoveNext() => false; public void Dispose() { } }
public class Tap : IAsyncDisposable { public ValueTask DisposeAsync() => default; public Tap Where(Func<int, bool> test) => this; }
public class Sack(int size) : Bag(size) { }
public class Pouch : Bag { public Pouch() : base(2) { } }
public readonly record struct Money(int Cents)
{
    public static Money operator +(Money left, Money right) => new(left.Cents + right.Cents);
    public static Money operator -(Money money) => new(Cents: -money.Cents);
    public static explicit operator int(Money money) => money.Cents;
    public static implicit operator Money(long cents) => default;
}
public class AuditAttribute : Attribute { public AuditAttribute(string why) { } }
"#;

const KINDRED: &str = r#"namespace Shop;
public interface IJob { void Run(); void Run(int times); int Size { get; } event Action Done; }
public interface INightJob : IJob { }
public class Runner { public virtual void Run() { } public override string ToString() => ""; }
public abstract class Repo<T> { public abstract void Save(T item); public void Save(string text, int @class) { } }
public partial class Halves { partial void Hook(); public void Left() => Hook(); }
public static class Extras { public static int Twice(this int it) => it * 2; }
"#;

const USER: &str = r#"using Purse = Shop.Money;
namespace Shop;
public class Job : Runner, INightJob { public void Run(int times) { } public int Size => 1; public event Action? Done; }
public class Sweep : IJob { void IJob.Run() { } public void Run(int times) { } public int Size => 2; public event Action? Done; }
public class Late : Job { public override void Run() => base.Run(); }
public class Sums : Repo<Money> { public override void Save(Money item) => Save("", @class: 1); }
[Audit("all")]
public class User
{
    async Task Use(IJob job, Sweep sweep, Late late, Repo<Money> repo)
    {
        job.Run(); job.Run(1); sweep.Run(2); late.Run(); late.Run(job.Size + late.Size.Twice());
        job.Done += late.Run;
        using Bag bag = new() { 1, 2 };
        using (var other = new Bag(3) { [0] = 1 }) { other.Dispose(); }
        foreach (int item in bag) { bag[item] = bag?[0] ?? 0; }
        var (first, last) = bag;
        await bag;
        Purse sum = -new Purse(1) + 5L;
        sum += sum;
        repo.Save(sum with { Cents = (int)sum });
        Console.WriteLine(new string(' ', Local()) + late.ToString() + first.ToString() + nameof(Job.Run));
        int Local() => bag is (1, 2) && sum == new Money(2) ? 4 : 5;
        await using var tap = from drop in new Tap() where drop > 1 select drop;
#if NEVER
        job.Run();
#endif
    }
}
"#;

const PAGE: &str = "@inherits Frame\n<h1>Size of @Title</h1>\n<Row Price=\"total\" />\n\
    @code {\n    Shop.Money total = new(1);\n    string Title => (total + total).ToString();\n}\n";

fn shop() -> Sandbox {
    repository(&[
        ("Lib/Lib.csproj", &project("<Nullable>enable</Nullable>", "")),
        ("Lib/Bag.cs", UNNAMED),
        ("Lib/Jobs.cs", KINDRED),
        ("Lib/Halves.cs", "namespace Shop;\npublic partial class Halves { partial void Hook() => Left(); }\n"),
        ("App/App.csproj", &project("<Nullable>enable</Nullable>", LIBRARY)),
        ("App/User.cs", USER),
    ])
}

/// Runs `symbridge index`, and returns what it prints.
#[track_caller]
pub(super) fn index(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run(&[&["index"], arguments].concat());
    assert!(output.code == Some(0) && !output.stderr.contains("not all bindings"), "{output:?}");
    output.stdout
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn every_answer_is_a_servers_and_none_starts_one() {
    let sandbox = shop().with_files(&[
        ("Web/Web.csproj", &project_on(WEB_SDK, "<OutputType>Library</OutputType>", LIBRARY)),
        ("Web/Frame.cs", "namespace Web;\npublic class Frame : Microsoft.AspNetCore.Components.ComponentBase { }\n"),
        ("Web/Page.razor", PAGE),
        (
            "Web/Row.razor",
            "@code {\n    [Microsoft.AspNetCore.Components.Parameter] public Shop.Money Price { get; set; }\n}\n",
        ),
    ]);
    assert_holds(&index(&sandbox, &[]), "stored the bindings of 7 files");
    assert_holds(&index(&sandbox, &[]), "stored the bindings of 0 files");

    let mut stored = sandbox.serve();
    let mut server = without_store(&sandbox);
    assert_same(&all_answers(&sandbox, &mut stored), &all_answers(&sandbox, &mut server), "filling");
    assert_uses(&mut stored, "Bag/Add", &["App/User.cs:14", "Lib/Bag.cs:2"]);
    assert_uses(&mut stored, "Money/operator Money", &["App/User.cs:19"]);
    assert_uses(&mut stored, "Cursor/Dispose", &["App/User.cs:16"]);
    assert_uses(&mut stored, "Tap/Where", &["App/User.cs:24"]);
    // `Sweep` shares only an interface with `Job`, so a call on it cannot run this.
    assert_holds(&references(&mut stored, "Job/Run"), "2 references to Job/Run in 1 file, 1 indirect,");
    assert_no_server(&mut stored);
    stop(stored);
    stop(server);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn after_an_edit_of_a_body_only_a_file_that_could_use_the_symbol_needs_a_server() {
    let sandbox = shop();
    index(&sandbox, &[]);
    // This moves the declaration, and is in the very file that has it.
    sandbox.replace(
        "Lib/Jobs.cs",
        "void Run() { } public override",
        "void Run()\n{\n  int moved = 1;\n} public override",
    );
    let mut mcp = sandbox.serve();
    assert_uses(&mut mcp, "Extras/Twice", &["App/User.cs:12"]);
    assert_no_server(&mut mcp);

    sandbox.replace("Lib/Halves.cs", "=> Left();", "=> 2.Twice();");
    assert_uses(&mut mcp, "Extras/Twice", &["App/User.cs:12", "Lib/Halves.cs:2"]);
    stop(mcp);
    // That call has stored the one file that it needed.
    let mut next = sandbox.serve();
    assert_uses(&mut next, "Extras/Twice", &["App/User.cs:12", "Lib/Halves.cs:2"]);
    assert_no_server(&mut next);
    stop(next);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn neither_an_analyzer_that_never_compiled_nor_an_edit_to_a_base_class_needs_a_server() {
    let analyzer = r#"<ProjectReference Include="../Rules/Rules.csproj" OutputItemType="Analyzer" />"#;
    let sandbox = repository(&[
        ("Rules/Rules.csproj", &project("", "")),
        ("Rules/Rule.cs", "class Rule : Missing { }\n"),
        ("App/App.csproj", &project("", analyzer)),
        ("App/Shape.cs", "interface IShape { }\nclass Shape : IShape { int Sides() => 1; }\n"),
        ("App/Square.cs", "class Square : Shape { public int Size; int Area() => Size; }\n"),
        ("App/Bag.cs", "class Bag { int Size; int Count() => Size; }\n"),
    ]);
    assert_holds(&index(&sandbox, &[]), "stored the bindings of 4 files");
    sandbox.replace("App/Shape.cs", "=> 1", "=> 4");
    let mut mcp = sandbox.serve();
    assert_uses(&mut mcp, "Square/Size", &["App/Square.cs:1"]);
    assert_no_server(&mut mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_new_source_counts_although_the_index_does_not_see_it() {
    let sandbox = repository(&[
        (".gitignore", "bin/\nobj/\nLocal.cs\n"),
        ("App/App.csproj", &project("<EnableDefaultContentItems>false</EnableDefaultContentItems>", "")),
        ("App/Cart.cs", "class Cart { public static int Size() => 1; }\n"),
    ]);
    index(&sandbox, &[]);
    sandbox.write("App/Local.cs", "class Local { int size = Cart.Size(); }\n");
    assert_holds(&references(&mut sandbox.serve(), "Cart/Size"), "App/Local.cs");
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_running_server_fills_the_store_between_calls() {
    let sandbox = shop();
    let log = sandbox.outside().join("log");
    // Any call would put the filling off, so the log has to tell of its end.
    let mut command = sandbox.other_command("sh");
    command.args(["-c", r#"exec "$0" serve --project . 2>"$1""#, PROGRAM]).arg(&log).env("SYMBRIDGE_LOG", "info");
    let mut mcp = Mcp::connect(command);
    assert_uses(&mut mcp, "Extras/Twice", &["App/User.cs:12"]);
    eventually("the store is filled", || std::fs::read_to_string(&log).unwrap().contains("bindings of all sources"));
    stop(mcp);

    let mut next = sandbox.serve();
    assert_uses(&mut next, "Bag/Deconstruct", &["App/User.cs:17", "App/User.cs:23"]);
    assert_no_server(&mut next);
    stop(next);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn an_export_serves_a_checkout_that_lies_elsewhere_and_was_never_restored() {
    let builder = shop();
    let export = builder.outside().join("team.index");
    index(&builder, &["--export", export.to_str().unwrap()]);
    assert_lacks(&String::from_utf8_lossy(&std::fs::read(&export).unwrap()), "symbridge-test");

    let mut user = shop();
    let deeper = user.outside().join("some/where/else");
    std::fs::create_dir_all(deeper.parent().unwrap()).unwrap();
    std::fs::rename(&user.root, &deeper).unwrap();
    user.root = deeper;
    index(&user, &["--syntax-only", "--import", export.to_str().unwrap()]);
    let mut mcp = user.serve();
    assert_uses(&mut mcp, "Extras/Twice", &["App/User.cs:12"]);
    assert_no_server(&mut mcp);

    // MSBuild reads this although it lies above the root.
    user.write(
        "../Directory.Build.props",
        "<Project><PropertyGroup><DefineConstants>NEVER</DefineConstants></PropertyGroup></Project>",
    );
    assert_holds(&mcp.call("find_referencing_symbols", json!({ "name_path": "IJob/Run[0]" })), "(complete)");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn the_graph_takes_the_compilers_word_where_it_is_stored() {
    let program = "class Log { public void Write(int number) { } public void Write(string text) { } }\n\
        interface IStore { void Put(int number); void Put(string text); }\n\
        class Store : IStore { public void Put(int number) { } public void Put(string text) { } }\n\
        class Program\n{\n  static void Main() { new Log().Write(1); Numbers(new Store()); }\n  \
        static void Numbers(IStore store) => store.Put(1);\n}\n";
    let sandbox = repository(&[("App.csproj", &project("<OutputType>Exe</OutputType>", "")), ("Program.cs", program)]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("find_dead_code", json!({})), "0 dead");

    index(&sandbox, &[]);
    let dead = mcp.call("find_dead_code", json!({}));
    assert_holds(&dead, "the compiler has bound");
    assert_holds(&dead, "dead:\nProgram.cs\n  1 method Log/Write[1]");
    assert_holds(&mcp.call("get_impact", json!({ "name_path": "Store/Put[0]" })), "Program/Numbers");
    assert_lacks(&mcp.call("get_impact", json!({ "name_path": "Store/Put[1]" })), "Program/Numbers");
    assert_no_server(&mut mcp);
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_binding_rules_out_nothing_that_another_build_or_the_framework_may_run() {
    let program = "using Chosen = Maker<Policy>;\n\
        class Policy { public Policy() { } }\nclass Maker<T> where T : new() { public T Make() => new T(); }\n\
        class Program { static void Main() { new Chosen().Make(); Start.Go(); } }\n";
    let start = "class Win { public void Run() { } }\nclass Unix { public void Run() { } }\n\
        static class Start\n{\n  public static void Go()\n  {\n#if WINDOWS\n    var system = new Win();\n#else\n    \
        var system = new Unix();\n#endif\n    system.Run();\n  }\n}\n";
    let sandbox = repository(&[
        ("App.csproj", &project("<OutputType>Exe</OutputType>", "")),
        ("Program.cs", program),
        ("Start.cs", start),
    ]);
    index(&sandbox, &[]);
    let answer = sandbox.call("find_dead_code", json!({}));
    assert_holds(&answer, "the compiler has bound");
    assert_holds(&answer, "0 dead");
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "Policy" })), "Program/Main");
}

//! All that fails a build counts, and what cannot be known is said.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::{WEB_SDK, assert_breaks, assert_clean, depot, project, project_on, repository, try_edit, try_file};
use crate::servers::stop;

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn every_target_language_generator_and_analyzer_counts() {
    let sandbox = depot();
    let mut mcp = sandbox.serve();
    let server = &mut mcp;
    assert_holds(&server.call("check_compilation", json!({})), "clean: 0 errors in the project (complete)");

    let one_target = try_edit(server, "Core/Labels.cs", "ForSpooler", "ForQueue");
    assert_breaks(&one_target, "Devices/LabelPrinter.cs", "CS0117");
    assert_holds(&one_target, "only for net10.0-windows");
    assert_breaks(&try_edit(server, "Core/Labels.cs", "ForCups", "ForQueue"), "Devices/LabelPrinter.cs", "CS0117");
    assert_clean(&try_edit(server, "Devices/Scanner.cs", "COM3", "COM4"));
    let nowhere = try_edit(server, "Devices/Scanner.cs", "#endif", "#endif\n#if MACOS\n    int Wrong => \"\";\n#endif");
    assert_holds(&nowhere, "unverified: no new error was found, but Devices/Scanner.cs is changed in an #if branch");
    let unparsed = try_edit(server, "Devices/Scanner.cs", "#endif", "#endif\n#if MACOS\n    int Wrong => ( ;\n#endif");
    assert_holds(&unparsed, ": unverified");
    assert_holds(&unparsed, "syntax: the code cannot be parsed here");

    assert_breaks(&try_edit(server, "Core/Labels.cs", "ForBadge", "ForPin"), "Web/Components/ItemRow.razor", "CS0117");
    assert_breaks(&try_edit(server, "Core/Labels.cs", "ForPage", "ForLeaf"), "Web/Pages/Deliveries.cshtml", "CS0117");
    assert_breaks(&try_edit(server, "Web/Components/Cart.razor", "</ul>", ""), "Web/Components/Cart.razor", "RZ9980");
    let misspelt = try_edit(server, "Web/Components/Cart.razor", "@heading", "@headng");
    assert_holds(&misspelt, "  5:6 CS0103: ");
    assert_holds(&misspelt, "nearest: heading");
    assert_clean(&try_edit(server, "Web/Components/Cart.razor", "More than", "Over"));
    assert_clean(&try_edit(server, "Web/Components/Cart.razor.cs", "== 0", "<= 0"));
    let imports = try_edit(server, "Web/Components/_Imports.razor", "@using Depot.Core", "");
    assert_breaks(&imports, "Web/Components/Cart.razor", "CS0246");

    assert_breaks(&try_edit(server, "Core/Stock.cs", "Value()", "Value(int rate)"), "Reports/Valuation.vb", "BC30455");
    assert_breaks(&try_edit(server, "Reports/Valuation.vb", ".Value()", ".Worth()"), "Reports/Valuation.vb", "BC30456");

    assert_breaks(&try_edit(server, "Core/Item.cs", "\"Name\"", "\"Title\""), "Core/Item.cs", "DEPOT002");
    let generator = try_edit(server, "Generators/DescribeGenerator.cs", "string Describe()", "string Tell()");
    assert_breaks(&generator, "Operations/Stocktake.cs", "CS1061");
    let unaudited = try_edit(server, "Core/Stock.cs", "public int Count(", "[Audited] public int Count(");
    assert_breaks(&unaudited, "Operations/Stocktake.cs", "DEPOT100");
    let analyzer = try_edit(server, "Analyzers/AuditedAnalyzer.cs", "&& !IsAudited", "&& IsAudited");
    assert_breaks(&analyzer, "Operations/Stocktake.cs", "DEPOT100");

    // These the compiler reports only for a whole project, and only when it writes the assembly.
    assert_breaks(&try_edit(server, "Billing/Invoice.cs", "!isPaid && ", ""), "Billing/Invoice.cs", "CS0414");
    assert_breaks(&try_edit(server, "Billing/Invoice.cs", "reminders = 3;", ""), "Billing/Invoice.cs", "CS0649");
    let held = "class Held { async Task F() { Span<int> all = new int[1]; await Task.Yield(); all[0] = 1; } }";
    assert_breaks(&try_file(server, "Core/Held.cs", held), "Core/Held.cs", "CS4007");

    let rethrow = "try { total.Format(); } catch (Exception e) { throw e; } int spare; return total;";
    let warned = try_edit(server, "Core/Stock.cs", "return total;", rethrow);
    assert_clean(&warned);
    ["2 new warnings:", "warning CA2200", "warning CS0168"].iter().for_each(|part| assert_holds(&warned, part));
    let strict = try_edit(
        server,
        "Billing/Invoice.cs",
        "isPaid = true;",
        "try { isPaid = true; } catch (Exception e) { throw e; }",
    );
    assert_breaks(&strict, "Billing/Invoice.cs", "CA2200");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn new_files_are_checked_like_any_others() {
    let sandbox = repository(&[
        ("App.csproj", &project_on(WEB_SDK, "", r#"<Compile Remove="Attic/**" />"#)),
        ("Program.cs", "WebApplication.Create().Run();\n"),
        (
            "Log.cs",
            "public static partial class Log\n{\n    [LoggerMessage(Level = LogLevel.Debug, Message = \"Sent {To}\")]\n    public static partial void Sent(ILogger logger, string to);\n}\n",
        ),
    ]);
    let mut mcp = sandbox.serve();
    assert_breaks(&try_edit(&mut mcp, "Log.cs", "{To}", "{Recipient}"), "Log.cs", "SYSLIB1014");
    assert_breaks(&try_file(&mut mcp, "Deep/er/New.cs", "class New { int A => \"\"; }"), "Deep/er/New.cs", "CS0029");
    assert_holds(&try_file(&mut mcp, "Twice.cs", "public class Log { }"), "CS0260");
    assert_holds(
        &try_file(&mut mcp, "Attic/Old.cs", "class Old { int A => \"\"; }"),
        "Attic/Old.cs is in no loaded project",
    );

    // The project's first Razor file, its code-behind, and a use of both.
    let edits = json!([
        { "op": "create_file", "relative_path": "Parts/[My] Parts/Badge.razor", "content": "<b>@Text</b>" },
        { "op": "create_file", "relative_path": "Parts/Pin.razor", "content": "<b>@Text</b>" },
        { "op": "create_file", "relative_path": "Parts/Pin.razor.cs",
          "content": "namespace App.Parts; public partial class Pin { string Text => \"\"; protected override void OnInitialized() { } }" },
    ]);
    let answer = mcp.call("apply_edits", json!({ "edits": edits, "verify": "compile", "preview": true }));
    assert_holds(&answer, ": introduces 1 error ");
    assert_breaks(&answer, "Parts/[My] Parts/Badge.razor", "CS0103");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn code_that_leans_on_a_missing_package_is_unverified() {
    let sandbox = repository(&[
        ("Lib/Lib.csproj", &project("", r#"<PackageReference Include="Acme.Sheets" Version="1.0.0" />"#)),
        (
            "Lib/Book.cs",
            "using Acme.Sheets;\npublic class Book(Sheet sheet) { public Sheet First => sheet; public int Size() => sheet.Rows; }\n",
        ),
        ("Lib/Sums.cs", "public static class Sums { public static int Twice(int n) => n * 2; }\n"),
        ("Mid/Mid.csproj", &project("", r#"<ProjectReference Include="../Lib/Lib.csproj" />"#)),
        ("App/App.csproj", &project("", r#"<ProjectReference Include="../Mid/Mid.csproj" />"#)),
        ("App/Use.cs", "class Use { object F(Book book) => book.First.Title; int G() => Sums.Twice(1); }\n"),
    ]);
    let mut mcp = sandbox.serve();
    for (file, old) in [("Lib/Book.cs", "Rows"), ("App/Use.cs", "Title")] {
        let answer = try_edit(&mut mcp, file, old, "Misspelt");
        assert_holds(
            &answer,
            &format!("unverified: no new error was found, but it touches code with unknown types (Sheet) in {file}"),
        );
        assert_holds(&answer, "lacks packages that `dotnet restore` has to get: Acme.Sheets");
    }

    // A name that the package may well have refuses nothing, and is shown.
    let more = try_edit(&mut mcp, "Lib/Book.cs", "public int Size", "public Cell? Corner => null; public int Size");
    assert_holds(&more, "unverified: 1 error below may be no fault of the change");
    assert_holds(&more, "CS0246");

    let derived = "class Wide : Acme.Sheets.Sheet { Book Open() => new Book(new Wide()); }";
    assert_holds(&try_file(&mut mcp, "Lib/Wide.cs", derived), ": unverified: ");

    // What does not depend on the package is known.
    assert_clean(&try_edit(&mut mcp, "Lib/Sums.cs", "n * 2", "n + n"));
    assert_breaks(&try_edit(&mut mcp, "Lib/Sums.cs", "Twice", "Double"), "App/Use.cs", "CS0117");

    let whole = mcp.call("check_compilation", json!({}));
    assert!(whole.starts_with("unknown: 0 errors"), "{whole}");
    assert_holds(&whole, "Acme.Sheets");
    assert_lacks(&whole, "CS0246");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn an_error_names_the_overloads_or_the_using() {
    let sandbox = repository(&[
        ("App.csproj", &project("", "")),
        (
            "Mail.cs",
            "class Mail\n{\n    void Send(string to) { }\n    void Send(string to, int tries, bool isUrgent) { }\n    void Run() { }\n}\n",
        ),
    ]);
    let mut mcp = sandbox.serve();
    let mut run = |body: &str| try_edit(&mut mcp, "Mail.cs", "Run() { }", &format!("Run() {{ {body} }}"));
    assert_holds(
        &run("Send();"),
        "overloads:\n      private void Send(string to)\n      private void Send(string to, int tries, bool isUrgent)",
    );
    assert_holds(&run("new Version(1.5);"), "\n      Version(int major, int minor)");
    assert_holds(&run("new StringBuilder();"), "add `using System.Text;`");
    assert_holds(&run("new[] { 1 }.ToFrozenSet();"), "add `using System.Collections.Frozen;`");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn code_that_is_not_loaded_and_may_depend_on_a_change_is_named() {
    let sandbox = repository(&[
        ("All.slnx", r#"<Solution><Project Path="Lib/Lib.csproj" /></Solution>"#),
        ("Lib/Lib.csproj", &project("", "")),
        ("Lib/Tax.cs", "public static class Tax { public static int Rate() => 1; }\n"),
        ("Script/Use.fs", "let rate = Tax.Rate()\n"),
    ]);
    let mut mcp = sandbox.serve();
    let answer = try_edit(&mut mcp, "Lib/Tax.cs", "Rate", "Share");
    assert_holds(&answer, "Script/Use.fs is not compiled with the loaded projects and may depend on it");
    assert_clean(&try_edit(&mut mcp, "Lib/Tax.cs", "1", "2"));
    stop(mcp);
}

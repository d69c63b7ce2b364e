//! The SDK's analyzers and fixes, a project's own, and those that the settings add.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::{assert_breaks, assert_clean, project, repository, try_edit};
use crate::servers::{SETTINGS, stop};
use crate::support::dotnet;

const ROSLYN: &str = r#"<Reference Include="$(MSBuildToolsPath)/DotnetTools/dotnet-format/Microsoft.CodeAnalysis.dll" Private="false" />
    <Reference Include="$(MSBuildToolsPath)/DotnetTools/dotnet-format/Microsoft.CodeAnalysis.Workspaces.dll" Private="false" />
    <Reference Include="$(MSBuildToolsPath)/DotnetTools/dotnet-format/System.Composition.AttributedModel.dll" Private="false" />"#;

/// A rule with a fix, a rule about a whole project, and a suppressor.
const RULES: &str = r#"using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.Diagnostics;

[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class NoManagers : DiagnosticAnalyzer
{
    static readonly DiagnosticDescriptor Rule = new("OWN1", "", "Name it for what it does", "Naming", DiagnosticSeverity.Warning, true);
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Rule];
    public override void Initialize(AnalysisContext context) => context.RegisterSymbolAction(it =>
    {
        if (it.Symbol.Name.EndsWith("Manager")) it.ReportDiagnostic(Diagnostic.Create(Rule, it.Symbol.Locations[0]));
    }, SymbolKind.NamedType);
}

[ExportCodeFixProvider(LanguageNames.CSharp)]
public class DropManager : CodeFixProvider
{
    public override ImmutableArray<string> FixableDiagnosticIds => ["OWN1"];
    public override async Task RegisterCodeFixesAsync(CodeFixContext context)
    {
        var text = await context.Document.GetTextAsync();
        var shorter = text.Replace(context.Span.End - "Manager".Length, "Manager".Length, "");
        context.RegisterCodeFix(CodeAction.Create("Drop the suffix", _ => Task.FromResult(context.Document.WithText(shorter))), context.Diagnostics);
    }
}

[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class NeedsModule : DiagnosticAnalyzer
{
    static readonly DiagnosticDescriptor Rule = new("OWN2", "", "There is no class Module", "Design", DiagnosticSeverity.Error, true);
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Rule];
    public override void Initialize(AnalysisContext context) => context.RegisterCompilationAction(it =>
    {
        if (it.Compilation.GetTypeByMetadataName("Module") is null) it.ReportDiagnostic(Diagnostic.Create(Rule, Location.None));
    });
}

[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class SetByFramework : DiagnosticSuppressor
{
    static readonly SuppressionDescriptor Rule = new("OWN3", "CS8618", "A framework sets it");
    public override ImmutableArray<SuppressionDescriptor> SupportedSuppressions => [Rule];
    public override void ReportSuppressions(SuppressionAnalysisContext context)
    {
        foreach (var it in context.ReportedDiagnostics.Where(it => it.GetMessage().Contains("Injected")))
            context.ReportSuppression(Suppression.Create(Rule, it));
    }
}
"#;

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn the_sdks_rules_are_listed_and_fixed() {
    let sandbox = repository(&[
        ("App.csproj", &project("<EnforceCodeStyleInBuild>true</EnforceCodeStyleInBuild>", "")),
        (
            ".editorconfig",
            "root = true\n[*.cs]\ndotnet_diagnostic.IDE0011.severity = error\n[Loose.cs]\ndotnet_diagnostic.IDE0011.severity = none\n",
        ),
        (
            "Gate.cs",
            "class Gate\n{\n    private int width = 1;\n\n    public int Open(bool isWide)\n    {\n        return width;\n    }\n}\n",
        ),
        (
            "Loose.cs",
            "class Loose\n{\n    public static object Make(bool isLong)\n    {\n        if (isLong) return new StringBuilder();\n        return 1;\n    }\n}\n",
        ),
    ]);
    let mut mcp = sandbox.serve();
    let listed = mcp.call("list_diagnostics", json!({ "severity": "info" }));
    ["CS0246 error ×1 (fixable)", "IDE0044 info ×1 (fixable)"].iter().for_each(|part| assert_holds(&listed, part));
    assert_lacks(&listed, "IDE0011");

    assert_holds(&mcp.call("apply_fixes", json!({ "ids": ["CS0246", "IDE0044"] })), ": clean");
    assert!(sandbox.read("Loose.cs").starts_with("using System.Text;\n"), "{}", sandbox.read("Loose.cs"));
    assert_holds(&sandbox.read("Gate.cs"), "private readonly int width");

    let braceless = try_edit(&mut mcp, "Gate.cs", "return width;", "if (isWide) return 2;\n        return width;");
    assert_breaks(&braceless, "Gate.cs", "IDE0011");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_projects_own_rules_and_suppressors_decide_as_in_the_build() {
    let rules = r#"<ProjectReference Include="../Rules/Rules.csproj" OutputItemType="Analyzer" ReferenceOutputAssembly="false" />"#;
    let sandbox = repository(&[
        ("Rules/Rules.csproj", &project("", ROSLYN)),
        ("Rules/Rules.cs", RULES),
        (
            "App/App.csproj",
            &project("<Nullable>enable</Nullable><TreatWarningsAsErrors>true</TreatWarningsAsErrors>", rules),
        ),
        ("App/Module.cs", "public class Module { }\n"),
        ("App/Page.cs", "public class Page { }\n"),
    ]);
    let mut mcp = sandbox.serve();
    assert_breaks(&try_edit(&mut mcp, "App/Page.cs", "Page", "PageManager"), "App/Page.cs", "OWN1");
    assert_breaks(&try_edit(&mut mcp, "App/Module.cs", "Module", "Part"), "App/App.csproj", "OWN2");
    assert_clean(&try_edit(&mut mcp, "App/Page.cs", "{ }", "{ public string Injected { get; set; } }"));
    assert_breaks(
        &try_edit(&mut mcp, "App/Page.cs", "{ }", "{ public string Title { get; set; } }"),
        "App/Page.cs",
        "CS8618",
    );

    sandbox.replace("Rules/Rules.cs", "public class NoManagers", "public klass NoManagers");
    let unknown = try_edit(&mut mcp, "App/Page.cs", "Page", "Leaf");
    assert_holds(&unknown, "App.csproj runs analyzers or generators that do not compile: Rules.csproj");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn the_settings_add_analyzers_without_touching_the_project() {
    let sandbox = repository(&[("Rules/Rules.csproj", &project("", ROSLYN)), ("Rules/Rules.cs", RULES)]);
    let cache = sandbox.outside().join("packages");
    let sandbox = sandbox.with_env("NUGET_PACKAGES", &cache);
    dotnet(&sandbox, &["build", "Rules", "-o", "../packages/own.rules/1.10.0/analyzers/dotnet/roslyn4.0/cs"]);
    std::fs::remove_dir_all(sandbox.root.join("Rules")).unwrap();
    for unwanted in ["1.9.0/analyzers/dotnet/cs", "1.10.0/analyzers/dotnet/roslyn99.0/cs"] {
        sandbox.write(&format!("../packages/own.rules/{unwanted}/Rules.dll"), "not an assembly");
    }
    sandbox.write("App.csproj", project("<TreatWarningsAsErrors>true</TreatWarningsAsErrors>", ""));
    sandbox.write("Module.cs", "public class Module { }\npublic class FileManager { }\n");
    sandbox.write(SETTINGS, "csharp:\n  analyzers: [Own.Rules]\n");

    let mut mcp = sandbox.serve();
    // The build does not run them, so they do not count against it.
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    let listed = mcp.call("list_diagnostics", json!({}));
    ["1 diagnostic (complete)", "OWN1 error ×1 (fixable)"].iter().for_each(|part| assert_holds(&listed, part));
    assert_holds(&mcp.call("apply_fixes", json!({ "ids": ["OWN1"] })), "by \"Drop the suffix\"");
    assert_holds(&sandbox.read("Module.cs"), "class File ");

    sandbox.write(SETTINGS, "csharp:\n  analyzers: [Absent.Rules, tools/Gone.dll]\n");
    let listed = mcp.call("list_diagnostics", json!({}));
    ["Absent.Rules is not in the NuGet cache", "tools/Gone.dll, which is not there"]
        .iter()
        .for_each(|part| assert_holds(&listed, part));
    stop(mcp);
}

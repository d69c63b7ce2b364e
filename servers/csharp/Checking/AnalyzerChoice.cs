using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Symbridge.CSharp.Loading;

namespace Symbridge.CSharp.Checking;

/// <summary>Which analyzers to run.</summary>
/// <param name="Severity">Only those with a rule that is at least this severe.</param>
/// <param name="Ids">Only those with one of these rules, joined by commas. Empty for any.</param>
/// <param name="IsBeyondBuild">Also those that the build does not run: the IDE's style rules, and the user's extra ones.</param>
internal sealed record AnalyzerChoice(DiagnosticSeverity Severity, string Ids = "", bool IsBeyondBuild = false)
{
    public static readonly AnalyzerChoice Errors = new(DiagnosticSeverity.Error);
    public static readonly AnalyzerChoice Warnings = new(DiagnosticSeverity.Warning);
    public static readonly AnalyzerChoice All = new(DiagnosticSeverity.Hidden, IsBeyondBuild: true);

    private static readonly string[] StyleAssemblies = ["Microsoft.CodeAnalysis.CodeStyle.dll", "Microsoft.CodeAnalysis.CSharp.CodeStyle.dll"];
    private static readonly ConditionalWeakTable<DiagnosticAnalyzer, DiagnosticDescriptor[]> Rules = [];
    private static readonly ConditionalWeakTable<DiagnosticAnalyzer, StrongBox<bool>> SeesWholeProject = [];

    public static DiagnosticDescriptor[] RulesOf(DiagnosticAnalyzer analyzer) => Rules.GetValue(analyzer, it => [.. it.SupportedDiagnostics]);

    /// <summary>Whether the code says that an analyzer or a generator crashed.</summary>
    public static bool IsFailure(string code) => code is "AD0001" or "CS8784" or "CS8785";

    public bool Wants(Diagnostic diagnostic) =>
        IsFailure(diagnostic.Id) || (Ids == "" ? diagnostic.Severity >= Severity : Ids.Split(',').Contains(diagnostic.Id, StringComparer.OrdinalIgnoreCase));

    /// <summary>The project's assemblies of analyzers, with those beyond its build.</summary>
    public static IEnumerable<AnalyzerReference> AllReferences(Project project, Toolbox toolbox)
    {
        string styleFolder = Path.Combine(toolbox.SdkFolder, "Sdks", "Microsoft.NET.Sdk", "codestyle", "cs");
        IEnumerable<string> extra = StyleAssemblies.Select(name => Path.Combine(styleFolder, name)).Concat(toolbox.ExtraAnalyzers);
        // A project that has one of them already would get each finding twice.
        HashSet<string?> own = [.. project.AnalyzerReferences.Select(it => Path.GetFileName(it.FullPath))];
        return project.AnalyzerReferences.Concat(extra.Where(path => !own.Contains(Path.GetFileName(path))).Select(toolbox.Analyzers.Reference));
    }

    /// <summary>Those that can have a finding of interest in one of <paramref name="trees"/>.</summary>
    public ImmutableArray<DiagnosticAnalyzer> For(Snapshot snapshot, Project project, Compilation compilation, IEnumerable<SyntaxTree> trees)
    {
        if (snapshot.Targets[project.Id].Arguments.SkipAnalyzers && !IsBeyondBuild)
        {
            return [];
        }
        // Roslyn gives files with the same settings the same object, so one file of each kind will do.
        AnalyzerConfigOptionsProvider provider = project.AnalyzerOptions.AnalyzerConfigOptionsProvider;
        List<SyntaxTree> samples = [.. trees.DistinctBy(tree => (Path.GetDirectoryName(tree.FilePath), provider.GetOptions(tree)))];
        string[] ids = Ids.Split(',', StringSplitOptions.RemoveEmptyEntries);

        bool IsWanted(DiagnosticDescriptor rule)
        {
            if (ids.Length > 0)
            {
                return ids.Contains(rule.Id, StringComparer.OrdinalIgnoreCase);
            }
            // A style option can carry its own severity, as in `csharp_prefer_braces = true:error`.
            // Many are suggestions by default, although their rule says that they are hidden.
            bool isOfStyleOption = rule.CustomTags.Contains("CustomSeverityConfigurable");
            return samples.Any(tree => Severities.Of(project, compilation, tree, rule) is { } severity
                && (severity >= Severity || (isOfStyleOption && (Severity <= DiagnosticSeverity.Info || HasSevereStyleOption(provider.GetOptions(tree))))));
        }

        IEnumerable<AnalyzerReference> references = IsBeyondBuild ? AllReferences(project, snapshot.Toolbox) : project.AnalyzerReferences;
        return [.. references.SelectMany(it => it.GetAnalyzers(project.Language)).Where(analyzer => RulesOf(analyzer).Any(IsWanted))];
    }

    /// <summary>Whether the analyzer judges a project as a whole, so that checking some files shows nothing of its findings.</summary>
    public static async Task<bool> NeedsWholeProject(DiagnosticAnalyzer analyzer, Snapshot snapshot, Project project, Compilation compilation, CancellationToken cancel)
    {
        if (RulesOf(analyzer).Any(rule => rule.CustomTags.Contains(WellKnownDiagnosticTags.CompilationEnd)))
        {
            return true;
        }
        // The SDK's own mark such rules. Of other analyzers, only what they register tells.
        if (analyzer.GetType().Assembly.Location.StartsWith(snapshot.Toolbox.SdkFolder, StringComparison.Ordinal))
        {
            return false;
        }
        if (!SeesWholeProject.TryGetValue(analyzer, out StrongBox<bool>? known))
        {
            var counts = await compilation.WithAnalyzers([analyzer], project.AnalyzerOptions).GetAnalyzerTelemetryInfoAsync(analyzer, cancel);
            known = new StrongBox<bool>(counts.CompilationEndActionsCount + counts.CompilationActionsCount + counts.AdditionalFileActionsCount > 0);
            SeesWholeProject.AddOrUpdate(analyzer, known);
        }
        return known.Value;
    }

    private static bool HasSevereStyleOption(AnalyzerConfigOptions options) =>
        options.Keys.Any(key => options.TryGetValue(key, out string? value)
            && (value.EndsWith(":error", StringComparison.OrdinalIgnoreCase) || value.EndsWith(":warning", StringComparison.OrdinalIgnoreCase)));
}

using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Symbridge.CSharp.Checking;

/// <summary>
/// The severity that a rule has in a file, known before it is run, so that rules which cannot matter are left
/// out. It errs on the severe side: the findings themselves get their true severity from Roslyn.
/// </summary>
internal static class Severities
{
    /// <summary>Null if the rule is switched off.</summary>
    public static DiagnosticSeverity? Of(Project project, Compilation compilation, SyntaxTree tree, DiagnosticDescriptor rule) =>
        Of(project, compilation, tree, rule.Id, rule.Category, rule.DefaultSeverity, rule.IsEnabledByDefault);

    public static DiagnosticSeverity? Of(
        Project project, Compilation compilation, SyntaxTree tree, string id, string category, DiagnosticSeverity usual, bool isEnabled)
    {
        CompilationOptions options = compilation.Options;
        bool isOnCommandLine = options.SpecificDiagnosticOptions.TryGetValue(id, out ReportDiagnostic fromCommandLine);
        ReportDiagnostic report = fromCommandLine != ReportDiagnostic.Default ? fromCommandLine : Configured(project, options, tree, id, category, isEnabled);
        DiagnosticSeverity? severity = report switch
        {
            ReportDiagnostic.Error => DiagnosticSeverity.Error,
            ReportDiagnostic.Warn => DiagnosticSeverity.Warning,
            ReportDiagnostic.Info => DiagnosticSeverity.Info,
            ReportDiagnostic.Hidden => DiagnosticSeverity.Hidden,
            ReportDiagnostic.Default when isEnabled => usual,
            _ => null,
        };
        // `WarningsNotAsErrors` puts a rule on the command line to exempt it.
        bool isPromoted = severity == DiagnosticSeverity.Warning && options.GeneralDiagnosticOption == ReportDiagnostic.Error && !isOnCommandLine;
        return isPromoted ? DiagnosticSeverity.Error : severity;
    }

    private static ReportDiagnostic Configured(Project project, CompilationOptions options, SyntaxTree tree, string id, string category, bool isEnabled)
    {
        if (options.SyntaxTreeOptionsProvider is { } provider
            && (provider.TryGetDiagnosticValue(tree, id, default, out ReportDiagnostic report) || provider.TryGetGlobalDiagnosticValue(id, default, out report)))
        {
            return report;
        }
        // A setting for all rules, or for a category, applies to analyzers' rules that are on by default.
        AnalyzerConfigOptions config = project.AnalyzerOptions.AnalyzerConfigOptionsProvider.GetOptions(tree);
        if (!isEnabled || category == "Compiler"
            || !(config.TryGetValue($"dotnet_analyzer_diagnostic.category-{category}.severity", out string? bulk)
                || config.TryGetValue("dotnet_analyzer_diagnostic.severity", out bulk)))
        {
            return ReportDiagnostic.Default;
        }
        return bulk.ToLowerInvariant() switch
        {
            "error" => ReportDiagnostic.Error,
            "warning" => ReportDiagnostic.Warn,
            "suggestion" => ReportDiagnostic.Info,
            "silent" or "refactoring" => ReportDiagnostic.Hidden,
            "none" => ReportDiagnostic.Suppress,
            _ => ReportDiagnostic.Default,
        };
    }
}

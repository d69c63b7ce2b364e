using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.Diagnostics;
using Symbridge.CSharp.Checking;
using Symbridge.CSharp.Loading;

namespace Symbridge.CSharp.Fixing;

/// <summary>Finds the fixes for a rule: Roslyn's own, and those that come with the project's analyzers.</summary>
internal static class FixProviders
{
    public static readonly string[] RoslynAssemblies = ["Microsoft.CodeAnalysis.CSharp.Features", "Microsoft.CodeAnalysis.Features"];
    private static readonly ConditionalWeakTable<Assembly, CodeFixProvider[]> Known = [];

    /// <summary>Best first.</summary>
    public static IEnumerable<CodeFixProvider> For(string id, Project project, Toolbox toolbox) =>
        All(project, toolbox).Where(provider => provider.FixableDiagnosticIds.Contains(id)).OrderBy(Rank);

    public static IEnumerable<CodeFixProvider> All(Project project, Toolbox toolbox)
    {
        IEnumerable<Assembly> assemblies = AnalyzerChoice.AllReferences(project, toolbox)
            .OfType<AnalyzerFileReference>()
            // The fixes that come with the SDK's style rules are Roslyn's own again.
            .Where(reference => !reference.Display.Contains(".CodeStyle", StringComparison.Ordinal))
            .Select(TryLoad)
            .OfType<Assembly>()
            .Concat(RoslynAssemblies.Select(Assembly.Load));
        return assemblies.SelectMany(assembly => Known.GetValue(assembly, Create));
    }

    /// <summary>An unknown name more often lacks its <c>using</c> than a declaration, so fixes that invent code come last.</summary>
    private static int Rank(CodeFixProvider provider) => provider.GetType().Name switch
    {
        string name when name.Contains("AddImport", StringComparison.Ordinal) => 0,
        string name when name.Contains("Generate", StringComparison.Ordinal) => 2,
        _ => 1,
    };

    private static Assembly? TryLoad(AnalyzerFileReference reference)
    {
        try
        {
            return reference.GetAssembly();
        }
        catch (Exception error) when (error is IOException or BadImageFormatException)
        {
            // Its analyzers did not load either, which is reported.
            return null;
        }
    }

    private static CodeFixProvider[] Create(Assembly assembly)
    {
        return [.. LoadableTypes.In(assembly)
            .Where(type => type.IsSubclassOf(typeof(CodeFixProvider)) && !type.IsAbstract && !type.ContainsGenericParameters)
            .Where(type => type.GetCustomAttribute<ExportCodeFixProviderAttribute>()?.Languages.Contains(LanguageNames.CSharp) == true)
            // The few others need services that only an editor has.
            .Where(type => type.GetConstructor(Type.EmptyTypes) is not null)
            .Select(type => (CodeFixProvider)Activator.CreateInstance(type)!)];
    }
}

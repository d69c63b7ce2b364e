using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Symbridge.CSharp.Packages;

/// <summary>
/// <c>surface FILE...</c> prints, as JSON, what other code can use of the assemblies of one package. They are read as
/// the compiler reads references, so none of their code runs.
/// </summary>
internal static class SurfaceCommand
{
    public static int Run(string[] files)
    {
        var facts = new List<AssemblyFacts>();
        var assemblies = new List<AssemblyFile>();
        foreach (var file in files)
        {
            try
            {
                assemblies.Add(AssemblyFile.Open(file));
            }
            catch (Exception error)
            {
                facts.Add(Unreadable(file, error.Message));
            }
        }

        var compilation = Referencing(assemblies);
        foreach (var assembly in assemblies)
        {
            try
            {
                facts.Add(Describe(assembly, compilation));
            }
            catch (Exception error)
            {
                // Roslyn reads lazily, and damage can show as an exception of any type.
                facts.Add(Unreadable(assembly.Path, error.Message));
            }
        }

        using var output = Console.OpenStandardOutput();
        var options = new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };
        JsonSerializer.Serialize(output, facts, options);
        return 0;
    }

    private static CSharpCompilation Referencing(List<AssemblyFile> assemblies)
    {
        var references = assemblies.Select(assembly => assembly.Reference).ToList();

        // Without a framework Roslyn cannot tell a struct from a class, or read an attribute's arguments. The one that
        // runs this program has facades for all older ones. Types of other packages stay unresolved, but keep their names.
        var ownNames = assemblies.Select(assembly => assembly.Name).ToHashSet(StringComparer.OrdinalIgnoreCase);
        string[] framework = ["System.Private.CoreLib", "System.Runtime", "netstandard", "mscorlib"];
        foreach (var name in framework)
        {
            if (!ownNames.Contains(name))
            {
                var file = Path.Combine(RuntimeEnvironment.GetRuntimeDirectory(), name + ".dll");
                references.Add(MetadataReference.CreateFromFile(file));
            }
        }

        var options = new CSharpCompilationOptions(
            OutputKind.DynamicallyLinkedLibrary,
            assemblyIdentityComparer: DesktopAssemblyIdentityComparer.Default);
        return CSharpCompilation.Create("symbridge-surface", references: references, options: options);
    }

    private static AssemblyFacts Describe(AssemblyFile assembly, Compilation compilation)
    {
        if (compilation.GetAssemblyOrModuleSymbol(assembly.Reference) is not IAssemblySymbol symbol)
        {
            return Unreadable(assembly.Path, "the compiler does not accept it as a reference");
        }

        var types = new List<TypeFacts>();
        Collect(symbol.GlobalNamespace, types);
        return new AssemblyFacts(assembly.Path, Error: null, types, assembly.ForwardedTypes());
    }

    private static void Collect(INamespaceOrTypeSymbol container, List<TypeFacts> types)
    {
        if (container is INamespaceSymbol outer)
        {
            foreach (var inner in outer.GetNamespaceMembers())
            {
                Collect(inner, types);
            }
        }

        foreach (var type in container.GetTypeMembers())
        {
            if (SymbolFacts.IsVisible(type))
            {
                types.Add(SymbolFacts.OfType(type));
                Collect(type, types);
            }
        }
    }

    private static AssemblyFacts Unreadable(string file, string why)
    {
        return new AssemblyFacts(file, why.TrimEnd('.'), Types: [], Forwarded: []);
    }
}

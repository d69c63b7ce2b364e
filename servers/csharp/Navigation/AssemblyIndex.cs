using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Navigation;

/// <summary>An assembly's types and extension methods by name, in whatever namespace.</summary>
internal sealed class AssemblyIndex
{
    private static readonly ConditionalWeakTable<IAssemblySymbol, AssemblyIndex> Known = [];

    private readonly Lazy<ILookup<string, IMethodSymbol>> extensionMethods;

    private AssemblyIndex(IAssemblySymbol assembly)
    {
        List<INamedTypeSymbol> types = [.. TypesIn(assembly.GlobalNamespace)];
        Types = types.ToLookup(type => type.Name);
        extensionMethods = new(() => types
            .Where(type => type.IsStatic && type.MightContainExtensionMethods)
            .SelectMany(type => type.GetMembers().OfType<IMethodSymbol>())
            .Where(method => method.IsExtensionMethod)
            .ToLookup(method => method.Name));
    }

    /// <summary>Those that are not nested in another.</summary>
    public ILookup<string, INamedTypeSymbol> Types { get; }

    public ILookup<string, IMethodSymbol> ExtensionMethods => extensionMethods.Value;

    public static AssemblyIndex Of(IAssemblySymbol assembly) => Known.GetValue(assembly, it => new AssemblyIndex(it));

    /// <summary>The indexes of all that code in <paramref name="compilation"/> can refer to.</summary>
    public static IEnumerable<AssemblyIndex> VisibleFrom(Compilation compilation) =>
        compilation.SourceModule.ReferencedAssemblySymbols.Prepend(compilation.Assembly).Select(Of);

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceSymbol space) =>
        space.GetTypeMembers().Concat(space.GetNamespaceMembers().SelectMany(TypesIn));
}

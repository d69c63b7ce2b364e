using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Symbridge.CSharp.Loading;

namespace Symbridge.CSharp.Navigation;

/// <summary><c>symbridge/librarySymbols</c>: types and members of referenced assemblies by name, whether used or not.</summary>
internal static class LibrarySymbols
{
    /// <param name="Names">The last parts of a full name, such as <c>Json</c>, <c>JsonSerializer</c>, <c>Deserialize</c>.</param>
    public sealed record Params(string[] Names);

    /// <param name="Container">The full name of the type or namespace that it is in.</param>
    /// <param name="Members">For a type, all that other code can use of it.</param>
    private sealed record Entry(
        string Name,
        string Container,
        string Assembly,
        bool IsType,
        int Arity,
        string[]? Parameters,
        string Signature,
        bool IsObsolete,
        Documentation Documentation,
        Entry[]? Members);

    /// <summary>The names by which C# also knows some types.</summary>
    private static readonly Dictionary<string, string> Keywords = new()
    {
        ["bool"] = "Boolean",
        ["float"] = "Single",
        ["int"] = "Int32",
        ["long"] = "Int64",
        ["short"] = "Int16",
        ["uint"] = "UInt32",
        ["ulong"] = "UInt64",
        ["ushort"] = "UInt16",
        ["sbyte"] = "SByte",
        ["byte"] = "Byte",
        ["char"] = "Char",
        ["decimal"] = "Decimal",
        ["double"] = "Double",
        ["object"] = "Object",
        ["string"] = "String",
    };

    public static Task<object?> Find(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        string[] names = [Keywords.GetValueOrDefault(request.Names[0], request.Names[0]), .. request.Names[1..]];
        var found = new List<ISymbol>();
        var searched = new HashSet<string>();
        foreach (Project project in snapshot.Solution.Projects)
        {
            cancel.ThrowIfCancellationRequested();
            // Only the references are wanted, so no source is parsed and no generator is run.
            if (searched.Add(string.Join('\n', project.MetadataReferences.Select(reference => reference.Display))))
            {
                found.AddRange(In(CSharpCompilation.Create(null, references: project.MetadataReferences), names));
            }
        }
        IEnumerable<ISymbol> distinct = found.DistinctBy(symbol => symbol.OriginalDefinition.GetDocumentationCommentId());
        return Task.FromResult<object?>(distinct.Select(symbol => Describe(symbol, withMembers: true)).ToList());
    }

    private static IEnumerable<ISymbol> In(Compilation compilation, string[] names)
    {
        List<AssemblyIndex> assemblies = [.. AssemblyIndex.VisibleFrom(compilation)];
        var found = new List<ISymbol>();
        // Any of the names can be the outermost type. Those before it are its namespace, those after it members.
        for (int outermost = 0; outermost < names.Length; outermost++)
        {
            string space = "." + string.Join('.', names[..outermost]);
            string name = names[outermost];
            IEnumerable<ISymbol> symbols = assemblies.SelectMany(assembly => assembly.Types[name])
                .Where(type => Signatures.IsVisible(type) && (space == "." || $".{type.ContainingNamespace}".EndsWith(space, StringComparison.Ordinal)));
            foreach (string member in names[(outermost + 1)..])
            {
                symbols = symbols.OfType<INamedTypeSymbol>().SelectMany(type => MembersOf(type, member, assemblies));
            }
            found.AddRange(symbols);
        }
        if (names.Length == 1)
        {
            found.AddRange(assemblies.SelectMany(assembly => assembly.ExtensionMethods[names[0]]).Where(IsUsable));
        }
        return found;
    }

    /// <summary>All that can follow a value or the name of <paramref name="type"/> and a dot, and its constructors.</summary>
    private static IEnumerable<ISymbol> MembersOf(INamedTypeSymbol type, string name, List<AssemblyIndex> assemblies)
    {
        if (name == type.Name)
        {
            return type.InstanceConstructors.Where(Signatures.IsVisible);
        }
        List<INamedTypeSymbol> owners = type.TypeKind == TypeKind.Interface ? [type, .. type.AllInterfaces] : [];
        for (INamedTypeSymbol? owner = type; type.TypeKind != TypeKind.Interface && owner is not null; owner = owner.BaseType)
        {
            owners.Add(owner);
        }
        IEnumerable<ISymbol> members = owners.SelectMany(Signatures.VisibleMembers)
            .Where(member => member.Name == name || (name == "this" && member is IPropertySymbol { IsIndexer: true }));
        IEnumerable<ISymbol> extensions = assemblies.SelectMany(assembly => assembly.ExtensionMethods[name])
            .Where(method => !type.IsStatic && IsUsable(method) && method.ReduceExtensionMethod(type) is not null);
        return members.Concat(extensions);
    }

    private static bool IsUsable(IMethodSymbol method) => Signatures.IsVisible(method) && Signatures.IsVisible(method.ContainingType);

    private static Entry Describe(ISymbol symbol, bool withMembers)
    {
        var type = symbol as INamedTypeSymbol;
        var method = symbol as IMethodSymbol;
        return new Entry(
            method?.MethodKind == MethodKind.Constructor ? symbol.ContainingType.Name : symbol.Name,
            symbol.ContainingSymbol is INamespaceSymbol { IsGlobalNamespace: true } ? "" : symbol.ContainingSymbol.ToDisplayString(),
            symbol.ContainingAssembly.Name,
            type is not null,
            type?.Arity ?? method?.Arity ?? 0,
            method?.Parameters.Select(it => it.Type.ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat)).ToArray(),
            Signatures.Of(symbol),
            symbol.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == nameof(ObsoleteAttribute)),
            withMembers ? Documentation.Of(symbol) : new Documentation("", []),
            withMembers && type is not null ? [.. Signatures.VisibleMembers(type).Select(member => Describe(member, withMembers: false))] : null);
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Checking;

/// <summary>
/// How far changed declarations reach. Code can depend on a member in three ways: it names the member, it derives
/// from the member's type, or the language calls the member for it on a value of that type. And it can get such a
/// value only by naming the type, or something that has the type in its signature.
/// </summary>
internal sealed class Impact
{
    /// <summary>A file that has one of these identifiers is affected.</summary>
    public HashSet<string> Names { get; } = [];

    /// <summary>A file that has one of these is affected if it can also get at one of their <see cref="Owners"/>.</summary>
    public HashSet<string> Members { get; } = [];

    public Owners Owners { get; } = new();

    /// <summary>The types that behave differently even where none of their members is named.</summary>
    public HashSet<string> Types { get; } = [];

    /// <summary>The types with changed members, and their heirs. A file that declares a part or an heir of one is affected.</summary>
    public HashSet<string> Bases { get; } = [];

    /// <summary>The names of the declarations that differ themselves.</summary>
    public HashSet<string> Changed { get; } = [];

    public bool ReachesAll { get; set; }

    public bool IsEmpty => Size == 0;

    /// <summary>Grows with every addition.</summary>
    public int Size => Names.Count + Members.Count + Types.Count + Bases.Count + (ReachesAll ? 1 : 0) + Owners.Size;

    public IEnumerable<string> AllNames => Names.Union(Members);

    public void Add(Impact other)
    {
        Names.UnionWith(other.Names);
        Members.UnionWith(other.Members);
        Owners.Add(other.Owners);
        Types.UnionWith(other.Types);
        Bases.UnionWith(other.Bases);
        Changed.UnionWith(other.Changed);
        ReachesAll |= other.ReachesAll;
    }

    /// <summary>Whether a file with these identifiers can name something that has changed.</summary>
    public bool IsNamedBy(HashSet<string> identifiers) =>
        identifiers.Overlaps(Names) || (identifiers.Overlaps(Members) && Owners.AreAtHandWith(identifiers));

    /// <summary>For a declaration that only one of the two versions has.</summary>
    public void AddChanged(ISymbol symbol)
    {
        Changed.Add(symbol.Name);
        if (symbol is INamedTypeSymbol type)
        {
            // The compiler looks some types up by their full name, such as System.Index, which projects may declare.
            string space = type.ContainingNamespace.ToDisplayString() + ".";
            ReachesAll |= space.StartsWith("System.", StringComparison.Ordinal) || space == "Microsoft.CodeAnalysis.";
        }
        else if (!Usage.IsPrivate(symbol))
        {
            Bases.Add(symbol.ContainingType.Name);
        }
        AddUsersOf(symbol);
    }

    /// <summary>For a declaration that is the same in both versions, but may pass a change on.</summary>
    public void Follow(Declaration declaration)
    {
        if (declaration.Mentions.Overlaps(Types))
        {
            AddUsersOf(declaration.Symbol);
        }
        if (declaration.Symbol is INamedTypeSymbol type && IsHeir(type))
        {
            Bases.Add(type.Name);
        }
    }

    public bool IsHeir(INamedTypeSymbol type) =>
        Bases.Contains(type.Name) || Bases.Contains(type.BaseType?.Name ?? "") || type.Interfaces.Any(it => Bases.Contains(it.Name));

    private void AddUsersOf(ISymbol symbol)
    {
        if (symbol is INamedTypeSymbol type)
        {
            AddType(type);
            foreach (ISymbol extension in Usage.ExtensionsIn(type))
            {
                AddUsersOf(extension);
            }
            return;
        }
        // The other parts of its type are always checked together.
        if (Usage.IsPrivate(symbol))
        {
            return;
        }
        if (Usage.IsExtension(symbol))
        {
            // The values that it applies to can come from anywhere.
            Names.Add(symbol.Name);
            ReachesAll |= Usage.IsUsedUnnamed(symbol);
        }
        else if (Usage.IsUsedUnnamed(symbol))
        {
            AddType(symbol.ContainingType);
            // With `using static`, a static member is used without its type's name.
            if (symbol.IsStatic || symbol.ContainingType.TypeKind == TypeKind.Enum)
            {
                Names.Add(symbol.Name);
            }
        }
        else
        {
            Members.Add(symbol.Name);
            Owners.Add(symbol.ContainingType);
        }
    }

    private void AddType(INamedTypeSymbol type)
    {
        Types.Add(type.Name);
        Names.UnionWith(Usage.NamesOf(type));
    }
}

using System.Collections.Generic;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Checking;

/// <summary>The types that have changed members, and the names by which code can get at one of them.</summary>
internal sealed class Owners
{
    /// <summary>The owners, their heirs, and the types that hand one out unnamed, as through an indexer.</summary>
    public HashSet<string> Types { get; } = [];

    /// <summary>The names of those types, and of the members that have one in their signature.</summary>
    public HashSet<string> Names { get; } = [];

    /// <summary>Whether any file may have one at hand.</summary>
    public bool AreEverywhere { get; set; }

    /// <summary>Grows with every addition.</summary>
    public int Size => Types.Count + Names.Count + (AreEverywhere ? 1 : 0);

    public bool AreAtHandWith(HashSet<string> identifiers) => AreEverywhere || identifiers.Overlaps(Names);

    public void Add(Owners other)
    {
        Types.UnionWith(other.Types);
        Names.UnionWith(other.Names);
        AreEverywhere |= other.AreEverywhere;
    }

    public void Add(INamedTypeSymbol type)
    {
        Types.Add(type.Name);
        Names.UnionWith(Usage.NamesOf(type));
    }

    /// <summary>Adds a declaration that leads to one of the types.</summary>
    public void Follow(Declaration declaration)
    {
        ISymbol symbol = declaration.Symbol;
        if (!declaration.Mentions.Overlaps(Types))
        {
            return;
        }
        if (symbol is INamedTypeSymbol type)
        {
            Add(type);
            return;
        }
        // The one file that can use it names the type already.
        if (Usage.IsPrivate(symbol) && symbol.ContainingType.DeclaringSyntaxReferences.Length == 1)
        {
            return;
        }
        Names.Add(symbol.Name);
        if (Usage.IsUsedUnnamed(symbol))
        {
            Add(symbol.ContainingType);
            AreEverywhere |= Usage.IsExtension(symbol);
        }
    }
}

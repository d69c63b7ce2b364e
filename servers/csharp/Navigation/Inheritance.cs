using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Symbridge.CSharp.Navigation;

/// <summary>Follows overrides and implementations, upwards or downwards.</summary>
internal static class Inheritance
{
    public static ISymbol? Overridden(ISymbol member) => member switch
    {
        IMethodSymbol method => method.OverriddenMethod,
        IPropertySymbol property => property.OverriddenProperty,
        IEventSymbol @event => @event.OverriddenEvent,
        _ => null,
    };

    /// <summary>What a member overrides or implements, at any level.</summary>
    public static async Task<List<ISymbol>> Above(ISymbol member, Solution solution, CancellationToken cancel)
    {
        var all = new List<ISymbol>();
        for (ISymbol? current = member; current is not null; current = Overridden(current)?.OriginalDefinition)
        {
            all.Add(current);
            all.AddRange(await SymbolFinder.FindImplementedInterfaceMembersAsync(current, solution, cancellationToken: cancel));
        }
        return [.. all.Skip(1)];
    }

    /// <summary>What derives from a type, or implements or overrides a member, at any level.</summary>
    public static async Task<IEnumerable<ISymbol>> Below(ISymbol symbol, Solution solution, CancellationToken cancel)
    {
        if (symbol is INamedTypeSymbol type)
        {
            return type.TypeKind == TypeKind.Interface
                ? await SymbolFinder.FindImplementationsAsync(type, solution, transitive: true, cancellationToken: cancel)
                : await SymbolFinder.FindDerivedClassesAsync(type, solution, transitive: true, cancellationToken: cancel);
        }
        List<ISymbol> implementing = [.. await SymbolFinder.FindImplementationsAsync(symbol, solution, cancellationToken: cancel)];
        List<ISymbol> all = [.. implementing];
        foreach (ISymbol member in implementing.Append(symbol))
        {
            all.AddRange(await SymbolFinder.FindOverridesAsync(member, solution, cancellationToken: cancel));
        }
        return all;
    }
}

using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.FindSymbols;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary><c>textDocument/implementation</c>: what derives from a type, or implements or overrides a member.</summary>
internal static class Implementations
{
    public static async Task<object?> Find(Snapshot snapshot, PositionParams at, CancellationToken cancel)
    {
        var places = new HashSet<Place>();
        foreach ((_, ISymbol symbol) in await new Binder(snapshot, cancel).SymbolsAt(at.TextDocument.Path, at.Position))
        {
            foreach (ISymbol found in await Of(symbol, snapshot.Solution, cancel))
            {
                if (found.Locations.Any(location => location.IsInSource) && !found.IsImplicitlyDeclared)
                {
                    places.UnionWith(await Places.OfDeclarations(snapshot, found));
                }
            }
        }
        return places;
    }

    private static async Task<IEnumerable<ISymbol>> Of(ISymbol symbol, Solution solution, CancellationToken cancel)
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

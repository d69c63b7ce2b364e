using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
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
            foreach (ISymbol found in await Inheritance.Below(symbol, snapshot.Solution, cancel))
            {
                if (found.Locations.Any(location => location.IsInSource) && !found.IsImplicitlyDeclared)
                {
                    places.UnionWith(await Places.OfDeclarations(snapshot, found));
                }
            }
        }
        return places;
    }
}

using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.FindSymbols;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>The declarations and uses of some symbols, in every project and target. Each place is there once.</summary>
internal sealed class References(Snapshot snapshot, CancellationToken cancel)
{
    public sealed record Params(TextDocumentItem TextDocument, Position Position, Context Context);

    public sealed record Context(bool IncludeDeclaration);

    /// <summary>Those asked about, and the members that they override or implement, or that do so to them.</summary>
    public HashSet<ISymbol> Symbols { get; } = new(SymbolEqualityComparer.Default);

    public HashSet<Place> Declarations { get; } = [];

    public HashSet<Place> Uses { get; } = [];

    /// <summary><c>textDocument/references</c>.</summary>
    public static async Task<object?> Find(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        Prefetch.Begin(snapshot, request.TextDocument.Path, cancel);
        var references = new References(snapshot, cancel);
        foreach ((_, ISymbol symbol) in await new Binder(snapshot, cancel).SymbolsAt(request.TextDocument.Path, request.Position))
        {
            await references.Add(symbol);
        }
        return request.Context.IncludeDeclaration ? references.Uses.Union(references.Declarations).ToList() : references.Uses;
    }

    /// <summary>Searches for <paramref name="symbol"/>, unless an earlier search has covered it.</summary>
    public async Task Add(ISymbol symbol)
    {
        if (Symbols.Contains(symbol) || (symbol.Locations.Length > 0 && await IsDeclaredAtKnownPlace(symbol)))
        {
            return;
        }
        Symbols.Add(symbol);
        foreach (ReferencedSymbol found in await SymbolFinder.FindReferencesAsync(symbol, snapshot.Solution, cancel))
        {
            Symbols.Add(found.Definition);
            if (found.Definition.Locations.Any(location => location.IsInSource) && !found.Definition.IsImplicitlyDeclared)
            {
                Declarations.UnionWith(await Places.OfDeclarations(snapshot, found.Definition));
            }
            foreach (ReferenceLocation use in found.Locations.Where(it => it.Location.IsInSource))
            {
                Uses.UnionWith(await PlacesOfUse(use.Location, found.Definition));
            }
        }
    }

    /// <summary>Roslyn's search takes in the same declaration in other targets by itself.</summary>
    private async Task<bool> IsDeclaredAtKnownPlace(ISymbol symbol) =>
        symbol.Locations[0].IsInSource && Declarations.Contains(await Places.Of(snapshot, symbol.Locations[0]));

    private async Task<IEnumerable<Place>> PlacesOfUse(Location location, ISymbol symbol)
    {
        if (await Places.InFile(snapshot, location) is { } place)
        {
            return [place];
        }
        if (RazorMap.SourceOf(location.SourceTree!) is not { } path || await snapshot.Text(path) is not { } razor)
        {
            return [VirtualDocuments.PlaceOf(location)];
        }
        // Razor's scaffolding repeats names from the markup. Those that the file never spells out are uses of their own.
        string name = location.SourceTree!.GetText(cancel).ToString(location.SourceSpan);
        if (!Regex.IsMatch(razor.ToString(), $@"(?<!\w){Regex.Escape(name)}(?!\w)"))
        {
            return [VirtualDocuments.PlaceOf(location)];
        }
        var binder = new Binder(snapshot, cancel);
        var places = new List<Place>();
        foreach (TextSpan span in RazorMap.MarkupUses(razor, name, isTag: symbol is ITypeSymbol))
        {
            TextRange range = TextRange.Of(razor, span);
            if ((await binder.SymbolsAt(path, range.Start)).Any(it => it.Symbol.ToDisplayString() == symbol.ToDisplayString()))
            {
                places.Add(new Place(FileUri.Of(path), range));
            }
        }
        return places;
    }
}

using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Storing;

/// <summary>What one answer's numbers stand for. An answer has many thousands of names, and few different meanings.</summary>
/// <param name="Places">Each is a number in <paramref name="Documents"/>, an offset, a line and a column. The offset is 0 outside files.</param>
/// <param name="Meanings">Each lists the <paramref name="Places"/> where some symbols are declared.</param>
internal sealed record MeaningTable(List<string> Documents, List<int[]> Places, List<int[]> Meanings);

/// <summary>Fills a <see cref="MeaningTable"/>. Several threads may use it at once.</summary>
internal sealed class Meanings(Snapshot snapshot)
{
    private readonly ConcurrentDictionary<ISymbol, int[]> declarations = new(SymbolEqualityComparer.Default);
    private readonly Dictionary<string, int> documentNumbers = [];
    private readonly Dictionary<Place, int> placeNumbers = [];
    private readonly Dictionary<string, int> meaningNumbers = [];

    public MeaningTable Table { get; } = new([], [], []);

    /// <summary>The number of a name that means <paramref name="symbols"/>. Null if they are declared nowhere, as <c>dynamic</c> is.</summary>
    public async ValueTask<int?> Of(List<ISymbol> symbols)
    {
        var places = new List<int>();
        foreach (ISymbol symbol in symbols)
        {
            if (!declarations.TryGetValue(symbol, out int[]? declared))
            {
                declared = declarations[symbol] = await DeclarationsOf(symbol);
            }
            places.AddRange(declared.Except(places).ToArray());
        }
        if (places.Count == 0 && symbols.Count > 0)
        {
            return null;
        }
        lock (Table)
        {
            return Number(meaningNumbers, string.Join(',', places), Table.Meanings, [.. places]);
        }
    }

    /// <summary>The number of a place.</summary>
    public async ValueTask<int> Of(Place place)
    {
        Position start = place.Range.Start;
        SourceText? text = Places.IsInFile(place) ? await snapshot.Text(FileUri.ToPath(place.Uri)) : null;
        int offset = text is null ? 0 : start.OffsetIn(text) ?? 0;
        lock (Table)
        {
            int document = Number(documentNumbers, place.Uri, Table.Documents, place.Uri);
            return Number(placeNumbers, place, Table.Places, [document, offset, start.Line, start.Character]);
        }
    }

    private async Task<int[]> DeclarationsOf(ISymbol symbol)
    {
        bool isOfLibrary = symbol.Locations.FirstOrDefault() is { IsInSource: false };
        List<Place> places = isOfLibrary ? [InLibrary(symbol)] : await Places.OfDeclarations(snapshot, symbol);
        // An outline has the keyword for the name of a conversion, where Roslyn has the type after it.
        if (symbol is IMethodSymbol { MethodKind: MethodKind.Conversion, DeclaringSyntaxReferences: [var reference] }
            && await reference.GetSyntaxAsync() is ConversionOperatorDeclarationSyntax conversion)
        {
            places.Add(await Places.Of(snapshot, conversion.OperatorKeyword.GetLocation()));
        }
        var numbers = new List<int>();
        foreach (Place place in places)
        {
            numbers.Add(await Of(place));
        }
        return [.. numbers];
    }

    /// <summary>
    /// Listing a library's type, to learn the line of a member, takes far longer than binding. Nobody opens this place,
    /// so a hash of the symbol's full name stands in for its column.
    /// </summary>
    private static Place InLibrary(ISymbol symbol)
    {
        // This is FNV-1a. `string.GetHashCode` differs from one process to the next.
        uint hash = 2166136261;
        foreach (char character in symbol.GetDocumentationCommentId() ?? symbol.Name)
        {
            hash = (hash ^ character) * 16777619;
        }
        var position = new Position(0, (int)(hash >> 1));
        return new Place(VirtualDocuments.UriOf(symbol), new TextRange(position, position));
    }

    private static int Number<TKey, TItem>(Dictionary<TKey, int> numbers, TKey key, List<TItem> items, TItem item)
        where TKey : notnull
    {
        if (numbers.TryAdd(key, items.Count))
        {
            items.Add(item);
        }
        return numbers[key];
    }
}

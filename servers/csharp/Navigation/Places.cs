using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>Turns Roslyn's locations into places in the files that a person edits.</summary>
internal static class Places
{
    /// <summary>Where the symbol is declared.</summary>
    public static async Task<List<Place>> OfDeclarations(Snapshot snapshot, ISymbol symbol)
    {
        // A namespace is declared in every file that adds to it.
        IEnumerable<Location> locations = symbol is INamespaceSymbol ? symbol.Locations.Take(1) : symbol.Locations;
        if (symbol is IMethodSymbol method && (method.PartialImplementationPart ?? method.PartialDefinitionPart) is { } otherPart)
        {
            locations = locations.Concat(otherPart.Locations);
        }
        var places = new List<Place>();
        foreach (Location location in locations)
        {
            places.Add(location.IsInSource ? await Of(snapshot, location) : VirtualDocuments.PlaceOf(symbol));
        }
        // The generated half of a partial type or method is of no use beside the written one.
        if (places.Any(IsInFile))
        {
            places.RemoveAll(place => !IsInFile(place));
        }
        return places;
    }

    public static async Task<Place> Of(Snapshot snapshot, Location location) =>
        await InFile(snapshot, location) ?? VirtualDocuments.PlaceOf(location);

    /// <summary>Null for Razor's scaffolding where it repeats a name from the markup, without saying from where.</summary>
    public static async Task<Place?> OfUse(Snapshot snapshot, Location location)
    {
        if (await InFile(snapshot, location) is { } place)
        {
            return place;
        }
        SourceText? razor = RazorMap.SourceOf(location.SourceTree!) is { } path ? await snapshot.Text(path) : null;
        string name = (await location.SourceTree!.GetTextAsync()).ToString(location.SourceSpan);
        // The names that the file never spells out are uses of their own.
        bool isSpeltOut = razor is not null && Regex.IsMatch(razor.ToString(), $@"(?<!\w){Regex.Escape(name)}(?!\w)");
        return isSpeltOut ? null : VirtualDocuments.PlaceOf(location);
    }

    /// <summary>Null for generated code that no Razor file spells out.</summary>
    public static async Task<Place?> InFile(Snapshot snapshot, Location location)
    {
        SyntaxTree tree = location.SourceTree!;
        if (snapshot.Solution.GetDocumentIdsWithFilePath(tree.FilePath).Any(snapshot.Solution.ContainsDocument))
        {
            return new Place(FileUri.Of(tree.FilePath), TextRange.Of(location.GetLineSpan().Span));
        }
        if (RazorMap.MappedPath(tree, location.SourceSpan) is { } path
            && await snapshot.Text(path) is { } razor
            && RazorMap.MappedSpan(tree, location.SourceSpan, razor) is TextSpan span)
        {
            return new Place(FileUri.Of(path), TextRange.Of(razor, span));
        }
        return null;
    }

    public static bool IsInFile(Place place) => place.Uri.StartsWith("file:", StringComparison.Ordinal);
}
